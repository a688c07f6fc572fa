package drawn

import (
	"time"

	"github.com/hindcast/hindcast"
)

const delayed check = "1: an input delay is as long as was asked"

// longestDelay is the server's bound on an input delay.
const longestDelay = 500 * ms

// delays gives players input delays, fixed or following the round trip, and changes them in play.
type delays struct {
	idle
	match   *match
	dice    dice
	changes float64 // a second, for each player
}

func newDelays(m *match, d dice) feature {
	s := &delays{match: m, dice: d, changes: pick(d, 0, 0, 0.3)}
	m.tune = s.draw
	m.bodies.kind.ServerStep(s.measure)
	return s
}

func (s *delays) draw(p *player) {
	m, d := s.match, s.dice
	before := p.delay()
	p.tuning.InputDelay = pick(d, 0, 0, 30*ms, 100*ms, 300*ms, 450*ms)
	p.tuning.MaxInputDelay = pick(d, 0, 0, 100*ms, time.Second)
	p.tuning.NoRelay = d.oneIn(8)
	// A delay changes by an eighth of the time that passes.
	p.tuned = max(p.tuned, m.tick+m.ticks(8*max(before, p.delay())+time.Second))
	p.everDelayed = p.everDelayed || p.delay() > 0
	m.note("%s has a delay of %v to %v; no relay %t", p.name, p.tuning.InputDelay, p.delay(), p.tuning.NoRelay)
}

// delay is the longest input delay that the player's tuning allows.
func (p *player) delay() time.Duration {
	return min(max(p.tuning.InputDelay, p.tuning.MaxInputDelay), longestDelay)
}

// covered reports whether, since a tick, the player's input delay has been longer than any wait for a snapshot.
func (p *player) covered(since int64) bool {
	wait := p.link.rtt + p.interval() + 2*time.Second/time.Duration(p.frameRate) + p.match.span(2)
	if p.tuning.CommandRate > 0 {
		wait += time.Second / time.Duration(p.tuning.CommandRate)
	}
	return p.tuned < since && p.easySince(since) && p.tuning.InputDelay > wait
}

// measure compares the tick for which a click was made with the time of the frame that it was made on.
func (s *delays) measure(t *hindcast.Tick, _ *Body) {
	m := s.match
	p := m.player(t.Who())
	for click := range m.bodies.input.Of(t).Fire.Presses() {
		seen := t.Seen(click)
		if seen.Clamped() || p.tuned >= click.Tick()-m.ticks(time.Second) || !p.easySince(click.Tick()) {
			continue
		}
		// With no delay a frame lies in the tick before the open one.
		delay := float64(click.Tick()-1) - seen.Now()
		if m.flaw == delayed {
			delay += 2
		}
		least, most := float64(m.ticks(p.tuning.InputDelay)), float64(m.ticks(p.delay()))
		if !m.holds(delayed, delay >= least && delay <= most+1) {
			m.fail(delayed, "%s's click was drawn %.2f ticks late, and not %v to %v", p.name, delay, least, most)
		}
	}
}

func (s *delays) frame(p *player, _ *hindcast.View) {
	if p.wants(s.dice, s.changes) > 0 {
		s.draw(p)
		p.Client.Tune(p.tuning)
	}
}
