package drawn

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
)

const (
	cutKillcam  check = "9: a killcam has only what its recipient may know"
	fullKillcam check = "9: a killcam has its whole span, and all that was sent or revealed"
)

// A Death is the header of a killcam.
type Death struct{ Number uint32 }

// killcams are sent now and then, and watched against the ledger.
type killcams struct {
	match   *match
	dice    dice
	killcam *hindcast.Killcam[Death]
	length  time.Duration
	joined  [maxPlayers]int64
	waiting [maxPlayers][]film
	sent    uint32
}

// A film is the books of a killcam that has yet to arrive.
type film struct {
	death    Death
	end      int64
	revealed []*entry
	bytes    float64
}

func newKillcams(m *match, d dice) feature {
	k := &killcams{match: m, dice: d, length: pick(d, 100*ms, time.Second, 3*time.Second)}
	if m.load > 1 {
		k.length = min(k.length, time.Second) // or it would be most of a minute in coming
	}
	k.killcam = hindcast.NewKillcam[Death](m.game, k.length)
	m.note("killcams of %v", k.length)
	m.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if p := m.player(j.Who); p != nil {
			k.joined[p.index] = t.Now()
		}
	})
	m.game.ServerStep(k.direct)
	return k
}

func (k *killcams) direct(t *hindcast.Tick) {
	m, d := k.match, k.dice
	p := m.anyone(d)
	if p == nil || !m.playing(t.Now()) || d.times(0.5*t.Dt()) == 0 || len(k.waiting[p.index]) > 1 {
		return
	}
	k.sent++
	f := film{death: Death{k.sent}, end: t.Now()}
	// It has every tick, where snapshots may have only some.
	f.bytes = m.ledger.bytesInSight(p) + m.bytes(k.length.Seconds()*float64(m.tickRate)/float64(m.snapshotRate))
	f.bytes += k.thrownBytes(t.Now() - m.ticks(k.length))
	var ids []hindcast.ID
	for range d.IntN(4) {
		if e := pick(d, m.ledger.entries...); e.removed == 0 {
			f.revealed = append(f.revealed, e)
			ids = append(ids, e.id)
		}
	}
	switch m.flaw {
	case cutKillcam:
		f.revealed = nil
	case fullKillcam:
		ids = nil
	}
	must(k.killcam.Send(t, hindcast.Only(p.who), f.death, ids...))
	k.waiting[p.index] = append(k.waiting[p.index], f)
	p.bulk += f.bytes
}

// thrownBytes is what the changes to thrown entities have taken since a tick. They are no part of the planned load.
func (k *killcams) thrownBytes(since int64) (bytes float64) {
	for _, e := range k.match.ledger.byID {
		if first, _ := slices.BinarySearch(e.changes, since); e.serial&thrown != 0 {
			bytes += math.Ceil(e.bytes) * float64(len(e.changes)-first) // whole, so that the order of the sum is of no account
		}
	}
	return bytes
}

func (k *killcams) frame(p *player, v *hindcast.View) {
	m := k.match
	for death, replay := range k.killcam.All(v) {
		waiting := k.waiting[p.index]
		if !m.holds(delivered, len(waiting) > 0 && waiting[0].death == death) {
			m.fail(delivered, "%s was given killcam %d, and is owed %v", p.name, death.Number, waiting)
			return
		}
		k.waiting[p.index] = waiting[1:]
		p.bulk -= waiting[0].bytes
		k.watch(p, waiting[0], replay)
	}
}

func (k *killcams) watch(p *player, f film, replay *hindcast.Replay) {
	m, info := k.match, replay.Info()
	start := max(f.end-m.ticks(k.length), k.joined[p.index]-1)
	if !m.holds(fullKillcam, info.End == f.end && info.Start >= start-1 && info.Start <= start+k.firstSnapshot(p, start)) {
		m.fail(fullKillcam, "%s's killcam is from tick %d to %d, and not %d to %d", p.name, info.Start, info.End, start, f.end)
		return
	}
	for range 3 {
		tick := info.End - k.dice.Int64N(max(info.End-info.Start, 1))
		k.inspect(p, f, must(replay.View(float64(tick), 0)), tick)
	}
}

// firstSnapshot is the most ticks from one to the player's next snapshot, with which a killcam starts.
func (k *killcams) firstSnapshot(p *player, tick int64) int64 {
	if p.easySince(tick) {
		return k.match.ticks(p.interval())
	}
	return k.match.ticks(k.length)
}

// inspect checks one tick of a killcam.
func (k *killcams) inspect(p *player, f film, v *hindcast.View, tick int64) {
	m := k.match
	shown := map[*entry]bool{}
	before := tick - m.ticks(time.Second)
	m.crowds.each(v, cutKillcam, func(e replayed) {
		shown[e.entry] = true
		sight, revealed := &e.sights[p.index], slices.Contains(f.revealed, e.entry)
		// What is revealed has its public fields of this tick, and the others of a snapshot.
		if !m.holds(cutKillcam, sight.had(e.from, e.to, e.entitles) || revealed && (e.needs == 0 || sight.had(before, tick, e.entitles))) {
			m.fail(cutKillcam, "%s's killcam has in tick %d %v; their access was %v", p.name, tick, e, sight.periods)
		}
		// What can hide is drawn between the player's snapshots.
		exact := e.is(e.needs) && e.to >= tick
		between := !e.public() && (e.to >= tick-m.ticks(p.interval()) || !p.easySince(before))
		if !m.holds(fullKillcam, e.from <= tick && (exact || between)) {
			m.fail(fullKillcam, "%s's killcam has in tick %d %v: %+v", p.name, tick, e, e.copyOf)
		}
	})
	for _, e := range slices.Concat(m.ledger.entries, f.revealed) {
		sight := &e.sights[p.index]
		sent := sight.access&owes != 0 && max(sight.owedAt, e.given, p.regrouped) < before && p.easySince(before)
		if e.serial != 0 && e.livedIn(tick) && (sent || slices.Contains(f.revealed, e)) && !m.holds(fullKillcam, shown[e]) {
			m.fail(fullKillcam, "%s's killcam lacks %v in tick %d; it was sent: %t", p.name, e, tick, sent)
		}
	}
}

func (k *killcams) owed(p *player) string {
	if waiting := k.waiting[p.index]; len(waiting) > 0 {
		return fmt.Sprintf("lacks the killcam of tick %d", waiting[0].end)
	}
	return ""
}
