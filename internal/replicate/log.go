package replicate

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/wire"
)

// maxUnsettled bounds what a client that never acknowledges can make the server remember.
const maxUnsettled = 2048

// A sentLog remembers recent packets. With the slots that each carried and the shared history of
// rows, it is all that the server needs to rebuild a client's screen.
type sentLog struct {
	records []record   // in order of sequence number, with none missing
	runs    []wire.Run // of all of them, end to end
	// firstSeq and trimAt spare a look at records that have long left the cache: the first, and the middle one.
	firstSeq, trimAt int64
	trimmed          bool  // it no longer starts with the connection
	unknown          int64 // the newest tick of a packet whose fate will never be known
}

// acks are the ticks of the newest two snapshots of which the client has taken a part.
type acks struct{ last, before int64 }

// A record is one part of a snapshot.
type record struct {
	seq, tick     int64
	from, to      int32 // in the log's runs, in order of section and slot
	part          uint8
	settled, held bool
}

// find returns the run of a record that has a slot, or nil.
func (l *sentLog) find(rec *record, number wire.Section, slot int32) *wire.Run {
	low, high := rec.from, rec.to
	for low < high {
		middle := (low + high) / 2
		switch run := &l.runs[middle]; {
		case run.Section < number, run.Section == number && run.To <= slot:
			low = middle + 1
		case run.Section == number && run.From <= slot:
			return run
		default:
			high = middle
		}
	}
	return nil
}

// Wrote notes that a part of the snapshot has been written, with those runs.
func (t *Table) Wrote(part wire.Part, runs []wire.Run) {
	t.trimLog()
	l, from := &t.log, len(t.log.runs)
	if len(l.records) == 0 {
		l.firstSeq = part.Seq
	}
	l.runs = append(reuse.Room(l.runs, len(runs)), runs...)
	l.records = append(l.records, record{seq: part.Seq, tick: t.now, part: uint8(part.Index), from: int32(from), to: int32(len(l.runs))})
	for i := range runs {
		t.sections[runs[i].Section].convoy.carry(&runs[i])
	}
}

// trimLog drops the older half of the log once no view can need it.
func (t *Table) trimLog() {
	records := t.log.records
	half := len(records) / 2
	if half == 0 || t.now < t.log.trimAt {
		return
	}
	t.log.trimAt = records[half].tick + t.enc.world.Horizon.Long + 1
	if t.now < t.log.trimAt || !records[half].settled && half < maxUnsettled {
		return
	}
	for i := range half {
		t.Settle(records[i].seq, link.Unknown)
	}
	t.log.trimmed = true
	t.log.firstSeq = records[half].seq
	dropped := records[half].from
	t.log.runs = slices.Delete(t.log.runs, 0, int(dropped))
	t.log.records = slices.Delete(records, 0, half)
	for i := range t.log.records {
		t.log.records[i].from -= dropped
		t.log.records[i].to -= dropped
	}
}

// Settle notes the fate of packet seq.
func (t *Table) Settle(seq int64, fate link.Fate) {
	place := seq - t.log.firstSeq
	if place < 0 || place >= int64(len(t.log.records)) {
		return
	}
	rec := &t.log.records[place]
	if rec.settled {
		return
	}
	rec.settled = true
	rec.held = fate == link.Taken
	if fate == link.Unknown {
		t.log.unknown = max(t.log.unknown, rec.tick)
	}
	for i := rec.from; i < rec.to; i++ {
		run := &t.log.runs[i]
		c := t.sections[run.Section]
		if !rec.held {
			c.lost(run, rec.tick)
			continue
		}
		if t.skipped >= rec.tick { // each slot may have a row to keep
			c.convoy.disband()
		}
		c.convoy.take(run, rec.tick, rec.part)
	}
	if rec.held && rec.tick > t.acks.last {
		t.acks = acks{rec.tick, t.acks.last}
	}
}

// Acknowledged returns the tick of the newest snapshot of which the client has taken a part.
func (t *Table) Acknowledged() int64 { return t.acks.last }

// Held reports whether the client took a part of the snapshot of a tick. One too old to look up passes:
// it is beyond any rewind.
func (t *Table) Held(tick int64) bool {
	for i := len(t.log.records) - 1; i >= 0; i-- {
		if rec := &t.log.records[i]; rec.tick < tick || rec.tick == tick && rec.held {
			return rec.tick == tick
		}
	}
	return tick < t.now-t.enc.world.Horizon.Long && tick <= t.acks.last
}
