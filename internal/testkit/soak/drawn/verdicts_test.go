package drawn

import (
	"fmt"

	"github.com/hindcast/hindcast"
)

// A Strike is one of several events of one cause. Each field makes it differ from a prediction in another way.
type Strike struct {
	Cause   uint32
	On      hindcast.ID `net:"max=7"`
	Blocked bool
	At      float64 `net:"step=1,min=0,max=7"`
}

// A Beat is emitted by the drum, for whoever owns it.
type Beat struct {
	Drum hindcast.ID
	Tick int64
}

// A Drum passes from hand to hand.
type Drum struct{}

// Luck decides the strikes. The server changes it, so a client often predicts by one that is out of date.
type Luck struct{ Draw uint16 }

const trueVerdicts check = "4: what is left on a screen is what the server emitted"

const strikeBytes = 24

// verdicts are events whose predictions go wrong, and those of a thing that changes hands.
type verdicts struct {
	match   *match
	strikes *account[Strike]
	beats   *account[Beat]
}

// An account holds what the server has emitted of one type of event, and what each screen has made of it.
type account[T comparable] struct {
	match    *match
	event    *hindcast.Event[T]
	reliable bool
	of       [maxPlayers]sheet[T]
}

// A sheet is one player's part of an account.
type sheet[T comparable] struct {
	owed  map[T]int // emitted, and not yet confirmed
	own   map[T]int // those of them that the player's own body emitted, and that no reliable data held up
	open  map[hindcast.EventKey]T
	keys  map[hindcast.EventKey]bool
	shown map[T]int
}

func newAccount[T comparable](m *match, reliable bool) *account[T] {
	var options []hindcast.EventOption
	if reliable {
		options = append(options, hindcast.Reliable)
	}
	a := &account[T]{match: m, event: hindcast.NewEvent[T](m.game, options...), reliable: reliable}
	for i := range a.of {
		a.of[i] = sheet[T]{map[T]int{}, map[T]int{}, map[hindcast.EventKey]T{}, map[hindcast.EventKey]bool{}, map[T]int{}}
	}
	return a
}

func newVerdicts(m *match, d dice) feature {
	v := &verdicts{match: m, strikes: newAccount[Strike](m, !d.oneIn(3)), beats: newAccount[Beat](m, true)}
	luck, drums := hindcast.NewSingleton(m.game, Luck{}), hindcast.NewKind[Drum](m.game)
	changes, gives := pick(d, 0.5, 3, 10), pick(d, 0.3, 2, 10)
	m.note("luck changes %v times a second, and the drum's owner %v times", changes, gives)
	m.bodies.kind.Step(func(t *hindcast.Tick, _ *Body) {
		draw := uint64(luck.Get(t).Draw)
		for range m.bodies.input.Of(t).Fire.Presses() {
			v.volley(t, t.Rand().Uint32(), draw)
		}
		// Luck moves these by a few ticks, too.
		period := int64(m.tickRate)
		if m.playing(t.Now()) && (t.Now()+int64(draw%3))%period == 0 {
			v.volley(t, uint32(t.Who()), draw)
		}
	})
	drums.Step(func(t *hindcast.Tick, _ *Drum) {
		if m.playing(t.Now()) && t.Now()%m.ticks(200*ms) == 0 {
			v.beats.emit(t, Beat{t.Self(), t.Now()}, nil)
		}
	})
	var drum hindcast.ID
	m.game.ServerStep(func(t *hindcast.Tick) {
		if !m.playing(t.Now()) {
			return
		}
		if d.times(changes*t.Dt()) > 0 {
			luck.Edit(t, func(l *Luck) { l.Draw = uint16(d.Uint32()) })
		}
		if _, there := drums.Get(t, drum); !there { // it leaves with its owner
			drum = drums.Spawn(t, Drum{})
		}
		if d.times(gives*t.Dt()) > 0 {
			t.Give(drum, pick(d, 0, m.anyone(d).id(), m.anyone(d).id()))
		}
	})
	return v
}

// volley emits up to four strikes, of which some may be equal.
func (v *verdicts) volley(t *hindcast.Tick, cause uint32, luck uint64) {
	for i := range uint64(4) {
		draw := mix(luck, i)
		if draw%3 != 0 {
			strike := Strike{cause, hindcast.ID((i + draw>>8%2) % 4), draw>>16%4 == 0, float64(draw >> 24 % 2)}
			v.strikes.emit(t, strike, v.match.player(t.Who()))
		}
	}
}

func (a *account[T]) emit(t *hindcast.Tick, v T, by *player) {
	if a.event.Emit(t, v) == 0 || !onServer(t) {
		return
	}
	for _, p := range a.match.players {
		if !p.seated() {
			continue
		}
		p.demand(strikeBytes)
		a.of[p.index].owed[v]++
		if p == by && p.reliable == 0 {
			a.of[p.index].own[v]++
		}
	}
}

func (v *verdicts) frame(p *player, view *hindcast.View) {
	m := v.match
	v.strikes.frame(p, view)
	v.beats.frame(p, view)
	for e := range v.beats.event.All(view) {
		if !m.holds(once, v.beats.of[p.index].shown[e.Value] == 1) {
			m.fail(once, "%s was given the drum's %+v again", p.name, e)
		}
	}
}

func (a *account[T]) frame(p *player, v *hindcast.View) {
	m, s := a.match, &a.of[p.index]
	for e := range a.event.All(v) {
		if !m.holds(once, !s.keys[e.Key]) {
			m.fail(once, "%s was given %+v under a key that was in use", p.name, e)
		}
		s.keys[e.Key] = true
		s.shown[e.Value]++
		if e.Status == hindcast.StatusPredicted {
			s.open[e.Key] = e.Value
		} else {
			a.confirm(p, e.Value)
		}
	}
	for e := range a.event.Verdicts(v) {
		left, open := s.open[e.Key]
		delete(s.open, e.Key)
		if !m.holds(trueVerdicts, open && (!e.Changed || e.Was == left && e.Value != left)) {
			m.fail(trueVerdicts, "%s, who was shown %+v, was given the verdict %+v", p.name, left, e)
		}
		if e.Changed && m.flaw != trueVerdicts {
			left = e.Value
		}
		if e.Status == hindcast.StatusConfirmed {
			a.confirm(p, left)
		}
	}
}

// confirm takes a value that stays on a player's screen.
func (a *account[T]) confirm(p *player, v T) {
	s := &a.of[p.index]
	if !a.match.holds(trueVerdicts, s.owed[v] > 0) {
		a.match.fail(trueVerdicts, "%s is left with a %+v that the server did not emit", p.name, v)
	}
	for _, counts := range []map[T]int{s.owed, s.own} {
		counts[v]--
		if counts[v] <= 0 {
			delete(counts, v)
		}
	}
}

// owed counts every reliable event. Of the others, a player who has had no mishap is owed their own.
func (a *account[T]) owed(p *player) string {
	s := &a.of[p.index]
	switch {
	case len(s.open) > 0:
		return fmt.Sprintf("lacks the verdicts on %d events of type %T", len(s.open), *new(T))
	case a.reliable && len(s.owed) > 0:
		return fmt.Sprintf("lacks the events %v", s.owed)
	case len(s.own) > 0 && p.interrupted == 0 && !p.mayTimeOut() && a.match.load < 1:
		return fmt.Sprintf("lacks their own events %v", s.own)
	}
	return ""
}

func (v *verdicts) owed(p *player) string { return v.strikes.owed(p) + v.beats.owed(p) }
