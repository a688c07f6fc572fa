package drawn

import (
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	punctual check = "4: an effect is applied once, in its tick"
	foreseen check = "2: an announced effect causes no correction"
)

// A Dummy takes blows for its owner. Its bruises depend on their order.
type Dummy struct {
	Bruises uint32
	Version uint16
}

func (d Dummy) version() uint16 { return d.Version }
func (Dummy) place() geom.Vec2  { return geom.Vec2{} }

// A Blow is an effect.
type Blow struct{ Number uint32 }

// effects are blows that the server sends or announces, and that players deal themselves with a press.
type effects struct {
	*tracked[Dummy]
	dice      dice
	blow      *hindcast.Effect[Blow]
	rate      float64 // a second, from the server
	announced float64 // the share of those
	of        [maxPlayers]*entry
	due       map[Blow]blow
}

// A blow is the books' entry for one that has yet to land.
type blow struct {
	on         *entry
	sent, tick int64
	foreseen   bool
}

const blowBytes = 24

func newEffects(m *match, d dice) feature {
	f := &effects{dice: d, rate: pick(d, 0.5, 3, 20), announced: pick(d, 0, 0.8, 1, 1), due: map[Blow]blow{}}
	f.tracked = newTracked[Dummy](m, class{name: "Dummy", bytes: 12, priority: 1})
	var options []hindcast.EffectOption
	if d.oneIn(2) {
		options = append(options, hindcast.AfterSteps)
	}
	f.blow = hindcast.NewEffect(f.kind, f.land, options...)
	m.note("%v blows a second, %v of them announced; after the steps %t", f.rate, f.announced, len(options) > 0)
	m.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if p := m.player(j.Who); p != nil {
			f.of[p.index] = f.spawn(t, Dummy{}, j.Who)
		}
	})
	m.bodies.kind.Step(func(t *hindcast.Tick, _ *Body) {
		for range m.bodies.input.Of(t).Throw.Presses() {
			f.send(t, m.player(t.Who()), Blow{t.Rand().Uint32()}, true)
		}
	})
	m.game.ServerStep(f.direct)
	return f
}

func (f *effects) send(t *hindcast.Tick, to *player, b Blow, foreseen bool) {
	if to == nil {
		return // a client that has left
	}
	if onServer(t) {
		f.due[b] = blow{f.of[to.index], t.Now(), t.Now(), foreseen}
	}
	f.blow.Send(t, f.of[to.index].id, b)
}

func (f *effects) direct(t *hindcast.Tick) {
	m, d := f.match, f.dice
	defer f.noteLate(t)
	for range d.times(f.rate * t.Dt()) {
		p, b := m.anyone(d), Blow{d.Uint32()}
		switch {
		case p == nil || !m.playing(t.Now()):
		case d.Float64() >= f.announced:
			f.send(t, p, b, false)
		default:
			f.announce(t, p, b)
		}
	}
}

// noteLate enters a cause for each announcement that a mishap may keep from coming in time. A client that has run past its
// tick, as it does while the server stalls, is corrected when it hears, which may be before the blow lands.
func (f *effects) noteLate(t *hindcast.Tick) {
	for _, due := range f.due {
		if due.tick > due.sent && due.on.owner.troubled >= due.sent-f.match.ticks(recovery) {
			due.on.touched = t.Now()
		}
	}
}

func (f *effects) announce(t *hindcast.Tick, to *player, b Blow) {
	m := f.match
	tick := f.blow.Announce(t, f.of[to.index].id, b)
	if !m.holds(punctual, tick > t.Now() && tick <= t.Now()+1+m.ticks(time.Second)) {
		m.fail(punctual, "a blow was announced for tick %d", tick)
	}
	if m.flaw == punctual {
		tick--
	}
	f.due[b] = blow{f.of[to.index], t.Now(), tick, true}
	to.demand(blowBytes * float64(tick-t.Now()))
}

func (f *effects) land(t *hindcast.Tick, v *Dummy, b Blow) {
	m := f.match
	*v = Dummy{uint32(mix(uint64(v.Bruises), uint64(b.Number))), v.Version + 1}
	if !onServer(t) {
		if m.flaw == foreseen {
			v.Bruises++
		}
		return
	}
	due, ok := f.due[b]
	delete(f.due, b)
	if !m.holds(punctual, ok && due.tick == t.Now()) {
		m.fail(punctual, "a blow that was due in tick %d landed in %d", due.tick, t.Now())
	}
	if !ok {
		return
	}
	f.changed(t, due.on.id, *v)
	announced := due.tick > due.sent
	if !due.foreseen || announced && !due.on.owner.easySince(due.sent) {
		due.on.touched = t.Now()
	} else if announced {
		m.checked[foreseen]++
	}
}

func (f *effects) owed(p *player) string {
	for _, due := range f.due {
		if due.on.owner == p {
			return fmt.Sprintf("has yet to take the blow of tick %d", due.tick)
		}
	}
	return ""
}
