package conformance

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// A flywheel is an engine that remembers what no row holds: it is spun up by the input and coasts. It also keeps its
// own copy of where the body is, as a physics world does.
type flywheel struct{ at, spin float64 }

func (w *flywheel) step(push float64) float64 {
	w.spin = w.spin*0.75 + push/32
	w.at += w.spin
	return w.at
}

func TestAResourceFollowsEveryRollback(t *testing.T) {
	for _, broken := range []string{"", "Restore", "Correct"} {
		d := newDuel(t)
		made := 0
		config := hindcast.ResourceConfig[*flywheel, flywheel]{
			New: func() *flywheel {
				made++
				return new(flywheel)
			},
			Correct: func(t *hindcast.Tick, w *flywheel) {
				for _, b := range d.bodies.All(t) {
					w.at = b.Height
				}
			},
			Save:    func(w, to *flywheel) { *to = *w },
			Restore: func(w, from *flywheel) { *w = *from },
		}
		switch broken {
		case "Restore":
			config.Restore = func(_, _ *flywheel) {}
		case "Correct":
			config.Correct = nil
		}
		wheels := hindcast.NewResource(d.game, config)
		d.bodies.Step(func(t *hindcast.Tick, b *Body) { b.Height = wheels.Of(t).step(d.input.Of(t).Move.X) })
		d.start("rtt=150ms")
		p := d.join(lab.PlayerConfig{})
		d.move(p, 1, 0)
		d.Run(second)
		d.order(func(t *hindcast.Tick) { // one true correction, of what the engine has a copy of
			wheels.Of(t).at += 5
			d.bodies.Edit(t, d.id(p), func(b *Body) { b.Height += 5 })
		})
		for i := range 20 { // each press runs a tick early, and each large turn tries one
			d.move(p, float64(i%3-1), 0)
			d.tap(p)
			d.turn(p, 20, 0)
			d.Run(70 * ms)
		}
		equal(t, "resources made", made, 2)
		if corrections := d.Report().Corrections; broken == "" {
			equal(t, "corrections", corrections, 1)
		} else {
			between(t, "corrections without "+broken, corrections, 20, 500)
		}
	}
}

func TestAResourcesCorrectMayOnlyRead(t *testing.T) {
	d := newDuel(t)
	hindcast.NewResource(d.game, hindcast.ResourceConfig[int, int]{New: func() int { return 0 },
		Correct: func(t *hindcast.Tick, _ int) { d.bodies.Spawn(t, Body{}) }})
	d.start("")
	defer func() {
		equal(t, "the panic", recover(), any("hindcast: a resource's Correct called Spawn, but it may only read"))
	}()
	d.Run(second)
}

func TestCheckModeNamesStateThatIsKeptInASetup(t *testing.T) {
	type Engine struct{ Seed int }
	for _, keeps := range []string{"a setup", "a cache", "a resource"} {
		synctest.Test(t, func(t *testing.T) {
			d := newDuel(t)
			setup := hindcast.NewSetup(d.game, Engine{}, func(Engine) *flywheel { return new(flywheel) })
			wheels := hindcast.NewResource(d.game, hindcast.ResourceConfig[*flywheel, struct{}]{New: func() *flywheel { return new(flywheel) }})
			d.bodies.Step(func(t *hindcast.Tick, b *Body) {
				w := setup.Built(t)
				switch keeps {
				case "a cache":
					*w = flywheel{at: b.Height}
				case "a resource":
					w = wheels.Of(t)
				}
				b.Height = w.step(d.input.Of(t).Move.X)
			})
			d.start("rtt=100ms")
			check := must(d.Check())
			d.move(d.join(lab.PlayerConfig{}), 1, 0)
			d.Run(second)
			err := check.Finish()
			if keeps != "a setup" {
				equal(t, "the error of keeping state in "+keeps, err, nil)
			} else if m, ok := errors.AsType[*hindcast.Mismatch](err); !ok || m.Setup != "Engine" || !strings.Contains(m.Error(), "make it a Resource") {
				t.Errorf("got %v, want a mismatch that names the setup", err)
			}
		})
	}
}
