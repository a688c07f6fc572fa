package conformance

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// These tests combine features as a platform fighter does: relayed players who carry things and each other, in
// rounds that end with a killcam, on a server that is restarted.

func TestARestartOwesNoVerdictAndRepeatsNoKey(t *testing.T) {
	type Step struct{ N int }
	type Bell struct{}
	for name, restart := range map[string]func(*duel, *disk) error{
		"a crash":    func(d *duel, _ *disk) error { return d.Restart(second) },
		"a redeploy": func(d *duel, _ *disk) error { return d.Redeploy(d.game, second) },
		"a crash that undoes ten seconds": func(d *duel, store *disk) error {
			store.full = errors.New("no space left")
			d.Run(10 * second)
			return d.Restart(second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, store := newDuel(t), new(disk)
			steps, bells := hindcast.NewEvent[Step](d.game), hindcast.NewEvent[Bell](d.game)
			walking := true
			d.bodies.Step(func(t *hindcast.Tick, b *Body) {
				if walking {
					b.Count++
					steps.Emit(t, Step{b.Count})
				}
			})
			d.game.ServerStep(func(t *hindcast.Tick) { bells.Emit(t, Bell{}) })
			d.startWith(lab.Config{Link: "rtt=100ms", Server: hindcast.ServerConfig{Saves: store, Logger: slog.New(slog.DiscardHandler)}})
			shown, awaited := map[hindcast.EventKey]int{}, map[hindcast.EventKey]bool{}
			events := 0
			p := d.join(lab.PlayerConfig{FrameRate: 60, Frame: func(_ *lab.Player, v *hindcast.View) {
				for e := range bells.All(v) {
					events++
					shown[e.Key]++
				}
				for e := range steps.All(v) {
					events++
					shown[e.Key]++
					if e.Status == hindcast.StatusPredicted {
						awaited[e.Key] = true
					}
				}
				for e := range steps.Verdicts(v) {
					equal(t, "that a verdict was awaited", awaited[e.Key], true)
					delete(awaited, e.Key)
				}
			}})
			d.Run(second)
			must(0, restart(d, store))
			d.RunUntil(20*second, func() bool { return p.Client.Stats().Resumes == 1 })
			d.Run(second)
			walking = false
			d.Run(second)
			equal(t, "resumes", p.Client.Stats().Resumes, 1)
			equal(t, "predicted events with no verdict", len(awaited), 0)
			equal(t, "different keys", len(shown), events)
		})
	}
}

func TestAKillcamSentAsTheMapChangesShowsTheOldMap(t *testing.T) {
	type Stage struct{ N int }
	type Final struct{}
	d := newDuel(t)
	stage := hindcast.NewSetup(d.game, Stage{}, func(s Stage) int { return s.N })
	cams := hindcast.NewKillcam[Final](d.game, second)
	d.start("rtt=100ms")
	var cam *hindcast.Replay
	p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for _, cam = range cams.All(v) {
		}
	}})
	endRound := func() (ended int64) {
		d.order(func(t *hindcast.Tick) {
			ended = t.Now()
			must(cams.Send(t, hindcast.Everyone, Final{}))
			stage.Change(t, Stage{stage.Get(t).N + 1})
			d.bodies.Edit(t, d.id(p), func(b *Body) { b.Count++ })
		})
		d.Run(500 * ms)
		return ended
	}
	var began int64
	for round := range 2 { // the second is shorter than a killcam
		ended := endRound()
		equal(t, "the killcam's start", cam.Info().Start, max(ended-60, began))
		equal(t, "its end", cam.Info().End, ended-1)
		for _, at := range []int64{cam.Info().Start, cam.Info().End} {
			v := must(cam.View(float64(at), 0))
			equal(t, "its stage", stage.Built(v), round)
			equal(t, "the round that its body is in", first(d.bodies.Get(v, d.id(p))).Count, round)
		}
		began = ended
	}
}

func TestGivingASharedEntityIsNoFaultOfTheRules(t *testing.T) {
	for name, steered := range map[string]bool{"an item": false, "one that its owner steers": true} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t, hindcast.Relayed)
			items := hindcast.NewKind[token](d.game, hindcast.Relayed)
			var item hindcast.ID
			d.game.OnStart(func(t *hindcast.Tick) { item = items.Spawn(t, token{}) })
			items.Step(func(t *hindcast.Tick, i *token) {
				if steered {
					i.Pos.X += d.input.Of(t).Move.X
				}
			})
			d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { t.Give(item, t.Who()) })
			d.start("rtt=100ms")
			a, b := d.join2(lab.PlayerConfig{}, lab.PlayerConfig{})
			d.move(a, 1, 0)
			d.move(b, -1, 0)
			d.Run(second)
			d.wrong = nil
			for _, p := range []*lab.Player{a, b, a} {
				d.tap(p)
				d.Run(second)
				equal(t, "the item's owner", items.Owner(b.View(), item), p.View().Me())
			}
			equal(t, "that there were mispredictions", len(d.wrong) > 0, steered)
			for _, m := range d.wrong {
				equal(t, "the field and cause", fmt.Sprint(m.Field, m.Cause), fmt.Sprint("Pos.X", hindcast.CauseOutside))
			}
		})
	}
}

func TestWhatIsGrabbedIsSoonDrawnInTheHand(t *testing.T) {
	hand := geom.Vec3{Z: 1}
	for name, options := range map[string][]hindcast.KindOption{
		"predicted": {hindcast.Attachable, hindcast.Relayed},
		"drawn":     {hindcast.Attachable},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t, options...)
			var victim hindcast.ID
			d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
				t.Attach(victim, t.Self())
				d.bodies.Edit(t, victim, func(b *Body) { b.Pos = hand })
			})
			d.start("rtt=150ms")
			holder, held := d.join2(lab.PlayerConfig{}, lab.PlayerConfig{})
			watcher := d.join(lab.PlayerConfig{})
			victim = d.id(held)
			d.edit(held, func(b *Body) { b.Pos.X = 2 })
			d.Run(second)
			d.tap(holder)
			d.RunUntil(second, func() bool { return d.bodies.Parent(watcher.View(), victim) != 0 })
			offHand := func() float64 { return d.sees(watcher, held).Pos.Dist(hand) }
			between(t, "the distance from the hand at first", offHand(), 2, 2.3)
			d.Run(135 * ms)
			between(t, "the distance from the hand soon after", offHand(), 0, 0.002)
		})
	}
}

// A player runs for a ledge and turns back. Another's client guesses that they reach it, and for some
// distances learns better before it has drawn that.
func TestACorrectionThatUndoesAnAttachmentNeverLeaps(t *testing.T) {
	for ticks := range 8 {
		d := newDuel(t, hindcast.Attachable, hindcast.Relayed)
		ledges := hindcast.NewKind[token](d.game, hindcast.Shared)
		var ledge, runner hindcast.ID
		d.game.OnStart(func(t *hindcast.Tick) { ledge = ledges.Spawn(t, token{}) })
		d.bodies.Step(func(t *hindcast.Tick, b *Body) {
			if b.Pos.X >= float64(35+ticks)*d.speed {
				t.Attach(t.Self(), ledge)
			}
		})
		d.start("rtt=150ms")
		var path trace
		p, _ := d.join2(lab.PlayerConfig{}, lab.PlayerConfig{FrameRate: 50, Frame: func(_ *lab.Player, v *hindcast.View) {
			b, shown := d.bodies.Get(v, runner)
			path.add(b.Pos, shown)
		}})
		runner = d.id(p)
		d.move(p, 1, 0)
		d.Run(30 * tick)
		d.move(p, -1, 0)
		d.Run(second)
		between(t, fmt.Sprint("the longest step with the ledge at ", ticks), path.longest, d.speed, 0.75)
	}
}

// The shooter's client guesses that the target runs on to a ledge, which they never reach.
func TestAShotAtATargetThatWasOnlyGuessedToAttachIsNotTakenForExact(t *testing.T) {
	f := newFiringLine(t, hindcast.Attachable, hindcast.Relayed)
	ledges := hindcast.NewKind[token](f.game, hindcast.Shared)
	var ledge hindcast.ID
	f.game.OnStart(func(t *hindcast.Tick) { ledge = ledges.Spawn(t, token{}) })
	f.bodies.Step(func(t *hindcast.Tick, b *Body) {
		if b.Pos.X >= 34*f.speed {
			t.Attach(t.Self(), ledge)
		}
	})
	f.start("rtt=150ms")
	shooter, target := f.join2(lab.PlayerConfig{}, lab.PlayerConfig{})
	f.move(target, 1, 0)
	f.Run(30 * tick)
	f.move(target, -1, 0)
	f.volley(shooter, 40)
	equal(t, "what the target is attached to", f.bodies.Parent(target.View(), f.id(target)), 0)
	equal(t, "shots judged wrongly, and not flagged", f.wrong, 0)
	between(t, "shots judged as drawn", f.judged, 20, 39)
}

// A hop ends where it began but for its last bits, which a client that was corrected in the air has to guess.
func TestALandingThatHangsOnAFloatsLastBitsIsNoFaultOfTheRules(t *testing.T) {
	type Hopper struct {
		Landings     int
		Height, Rise float64
	}
	d := newDuel(t)
	flags := hindcast.NewKind[token](d.game, hindcast.Shared) // which use up the bytes that last bits may have
	hoppers := hindcast.NewKind[Hopper](d.game, hindcast.Relayed)
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		hoppers.Spawn(t, Hopper{}, hindcast.OwnedBy(j.Who))
		for range 10 {
			flags.Spawn(t, token{})
		}
	})
	flags.Step(func(t *hindcast.Tick, f *token) { f.Pos.X = float64(t.Now()) / 7 })
	hoppers.Step(func(t *hindcast.Tick, h *Hopper) {
		for range d.input.Of(t).Fire.Presses() {
			h.Rise = float64(8+h.Landings) / 2
		}
		if h.Height == 0 && h.Rise == 0 {
			return
		}
		h.Height += geom.Mul(h.Rise, t.Dt())
		h.Rise -= 0.5
		if h.Height <= 0 {
			*h = Hopper{Landings: h.Landings + 1}
		}
	})
	d.start("rtt=100ms")
	p, _ := d.join2(lab.PlayerConfig{}, lab.PlayerConfig{})
	for range 8 {
		d.tap(p)
		d.Run(second)
	}
	landings := 0
	for _, m := range d.wrong {
		equal(t, "the cause in "+m.String(), m.Cause, hindcast.CauseOutside)
		if m.Field == "Landings" {
			landings++
		}
	}
	between(t, "mispredicted landings", landings, 1, 8)
	equal(t, "other mispredictions, which should be one for each press", len(d.wrong)-landings, 8)
}
