package drawn

import (
	"bytes"
	"time"

	"github.com/hindcast/hindcast"
)

const (
	recorded      check = "6: a recording from mid-match has the world of each tick"
	foggedScreens check = "9: a recorded screen has nothing that was hidden from its player"
)

// recordings make one of a part of the match, and watch it against the ledger. These rules keep books and throw
// dice, so they cannot be run again; an estate's can.
type recordings struct {
	idle
	match    *match
	dice     dice
	from, to int64
	recorder *hindcast.Recorder
	file     bytes.Buffer
	watched  bool
}

func newRecordings(m *match, d dice) feature {
	r := &recordings{match: m, dice: d, from: m.startTick + m.ticks(d.upTo(stormFor+clearFor/2))}
	r.to = r.from + m.ticks(d.upTo(3*time.Second))
	m.note("a recording of ticks %d to %d", r.from, r.to)
	return r
}

// frame is only a moment between two ticks.
func (r *recordings) frame(*player, *hindcast.View) {
	m := r.match
	switch {
	case r.recorder == nil && m.tick >= r.from:
		r.recorder = must(m.Server.Record(&r.file))
		r.to += m.tick - r.from
		r.from = m.tick
	case r.recorder != nil && m.tick >= r.to && !r.watched:
		must(0, r.recorder.Stop())
		r.watched = true
		r.watch(must(hindcast.OpenReplay(m.game, bytes.NewReader(r.file.Bytes()))))
	}
}

func (r *recordings) watch(replay *hindcast.Replay) {
	m, d := r.match, r.dice
	if info := replay.Info(); !m.holds(recorded, info.Complete && info.Start == r.from && info.End == m.tick) {
		m.fail(recorded, "the recording from tick %d is %+v", r.from, info)
		return
	}
	for range 3 {
		tick := m.tick - d.Int64N(m.tick-r.from)
		r.inspectWorld(replay, tick)
		p := m.anyone(d)
		if p != nil && m.bodies.of[p.index].entry.livedIn(tick) {
			r.inspectScreen(replay, p, float64(tick)+pick(d, 0, d.Float64()))
		}
	}
}

func (r *recordings) inspectWorld(replay *hindcast.Replay, tick int64) {
	m := r.match
	asked := tick
	if m.flaw == recorded {
		asked--
	}
	missing := 0
	for _, e := range m.ledger.byID {
		if e.serial != 0 && e.livedIn(tick) {
			missing++
		}
	}
	m.crowds.each(must(replay.View(float64(asked), 0)), recorded, func(e replayed) {
		missing--
		if !m.holds(recorded, e.livedIn(tick) && e.from <= tick && tick <= e.to && e.is(ofGroup|ofOwner|ofServer)) {
			m.fail(recorded, "the recording has in tick %d %v: %+v", tick, e, e.copyOf)
		}
	})
	if !m.holds(recorded, missing == 0) {
		m.fail(recorded, "the recording lacks %d entities in tick %d", missing, tick)
	}
}

func (r *recordings) inspectScreen(replay *hindcast.Replay, p *player, at float64) {
	m, who := r.match, p.who
	if m.flaw == foggedScreens {
		who = 0
	}
	m.crowds.each(must(replay.View(at, who)), foggedScreens, func(e replayed) {
		// A screen has each tick of what its last snapshot had, and a player goes on predicting what has gone into the fog.
		lag := p.interval()
		if e.shared {
			lag += p.allow(100 * ms)
		}
		if !p.easySince(int64(at) - m.ticks(time.Second)) {
			lag = 3 * time.Second
		}
		if p.regrouped >= int64(at)-m.ticks(time.Second) { // the groups of the time asked for apply to all of the screen
			e.needs &^= ofGroup | ofOwner
		}
		if sight := &e.sights[p.index]; !m.holds(foggedScreens, sight.had(e.from-m.ticks(lag), e.to, e.entitles)) {
			m.fail(foggedScreens, "%s's screen at %.2f has %v; their access was %v", p.name, at, e, sight.periods)
		}
	})
}
