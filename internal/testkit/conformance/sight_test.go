package conformance

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type (
	Deer struct {
		Pos    geom.Vec3
		InBush bool
		Health int `net:"owner"`
	}
	Hunt  struct{ Target hindcast.ID }
	Diary struct{ Pages int }
)

// A wood is a duel with deer, which are sent within 10 units unless they are in a bush.
type wood struct {
	*duel
	deer *hindcast.Kind[Deer]
	file bytes.Buffer
	// script holds the server's orders by tick, so that a re-run can give them again.
	script map[int64][]func(*hindcast.Tick)
	now    int64
}

func newWood(t *testing.T) *wood {
	w := &wood{duel: newDuel(t), script: map[int64][]func(*hindcast.Tick){}}
	w.deer = hindcast.NewKind[Deer](w.game, hindcast.Within(10), hindcast.Rewound)
	w.deer.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, d Deer) bool { return !d.InBush })
	w.game.ServerStep(func(t *hindcast.Tick) {
		w.now = t.Now()
		for _, f := range w.script[w.now] {
			f(t)
		}
	})
	return w
}

func (w *wood) open(config lab.Config) {
	w.startWith(config)
	must(w.Server.Record(&w.file))
}

// do runs f in the server's next tick, and in that tick of a re-run.
func (w *wood) do(f func(*hindcast.Tick)) {
	due := w.now + 1
	w.script[due] = append(w.script[due], f)
	w.RunUntil(second, func() bool { return w.now >= due })
}

func (w *wood) put(d Deer, options ...hindcast.SpawnOption) (id hindcast.ID) {
	w.do(func(t *hindcast.Tick) { id = w.deer.Spawn(t, d, options...) })
	return id
}

// rerun ends the match, and checks that its recording gives the same again.
func (w *wood) rerun() *hindcast.Replay {
	w.Helper()
	equal(w, "the error of closing", w.Server.Close(), nil)
	replay := must(hindcast.OpenReplay(w.game, bytes.NewReader(w.file.Bytes())))
	if v := must(replay.Verify(w.Context())); v.First != nil {
		w.Errorf("the re-run differs: %v", v.First)
	}
	return replay
}

// places lists where along X a source has deer.
func (w *wood) places(s hindcast.Source) string {
	var xs []float64
	for _, d := range w.deer.All(s) {
		xs = append(xs, d.Pos.X)
	}
	slices.Sort(xs)
	return fmt.Sprint(xs)
}

func deerAt(x float64) Deer { return Deer{Pos: geom.Vec3{X: x}, Health: 7} }

func TestARequestCannotNameATargetInTheFog(t *testing.T) {
	w := newWood(t)
	var view string
	hunts := hindcast.NewRequest(w.game, func(t *hindcast.Tick, from hindcast.PlayerID, h Hunt) {
		view = w.places(t.Seen(t.Moment()))
		if t.Sees(from, h.Target) {
			w.deer.Edit(t, h.Target, func(d *Deer) { d.Health = 0 })
		}
	})
	var herd []hindcast.ID
	var onClient []bool
	w.bodies.Step(func(t *hindcast.Tick, _ *Body) {
		if !onServer(t) {
			onClient = nil
			for _, id := range herd {
				onClient = append(onClient, t.Sees(t.Who(), id))
			}
		}
	})
	w.open(lab.Config{Link: "rtt=100ms,loss=5%"})
	p := w.join(lab.PlayerConfig{})
	herd = []hindcast.ID{w.put(deerAt(5)), w.put(deerAt(9)), w.put(deerAt(10.5)), w.put(Deer{InBush: true, Health: 7})}
	w.do(func(t *hindcast.Tick) { w.deer.Edit(t, herd[1], func(d *Deer) { d.Pos.X = 10.75 }) }) // where it lingers
	w.Run(second)
	for _, id := range herd {
		equal(t, "the error of sending", hunts.Send(p.Client, Hunt{id}), nil)
	}
	w.Run(second)
	var hit []bool
	w.Server.Inspect(func(v *hindcast.View) {
		for _, id := range herd {
			d, _ := w.deer.Get(v, id)
			hit = append(hit, d.Health == 0)
		}
	})
	equal(t, "the deer that were hit", fmt.Sprint(hit), "[true true false false]")
	equal(t, "the client's answers", fmt.Sprint(onClient), fmt.Sprint(hit))
	equal(t, "the handler's view", view, w.places(p.View()))
	w.rerun()
}

func TestADroppedPlayersViewIsThePresentInTheirInterest(t *testing.T) {
	w := newWood(t)
	var view string
	var who hindcast.PlayerID
	w.bodies.ServerStep(func(t *hindcast.Tick, b *Body) {
		who = t.Who()
		view = w.places(t.Seen(t.Moment()))
		b.Count = len(view)
	})
	dropped := false
	w.game.OnDrop(func(*hindcast.Tick, hindcast.Leave) { dropped = true })
	w.open(lab.Config{Link: "rtt=50ms", Server: hindcast.ServerConfig{Grace: 20 * second}})
	w.join(lab.PlayerConfig{}).Outage(time.Hour)
	w.RunUntil(30*second, func() bool { return dropped })
	near, far := w.put(deerAt(3)), w.put(deerAt(30))
	w.put(Deer{InBush: true})
	w.do(func(tick *hindcast.Tick) {
		equal(t, "seeing the near and the far", [2]bool{tick.Sees(who, near), tick.Sees(who, far)}, [2]bool{true, false})
	})
	equal(t, "the view", view, "[3]")
	w.Run(30 * second)
	w.do(func(tick *hindcast.Tick) {
		equal(t, "the view once they have left", w.places(tick.Seen(tick.MomentOf(who))), "[]")
	})
	w.rerun()
}

// The deer is in a bush at most ticks, and a view may be of any of them.
func TestNoViewHoldsAStateThatWasHidden(t *testing.T) {
	for name, config := range map[string]hindcast.ServerConfig{
		"clamped":       {MaxRewind: 100 * ms, MaxSnapshotRate: 20},
		"uncompensated": {MaxRewind: 100 * ms, MaxSnapshotRate: 20, NoClamp: true},
		"estimated":     {},
	} {
		w := newWood(t)
		w.deer.Step(func(t *hindcast.Tick, d *Deer) {
			d.InBush = t.Now()%40 > 25 || t.Now()%7 == 0
			d.Pos.X = 0
			if d.InBush {
				d.Pos.X = 5
			}
		})
		seen := 0
		w.bodies.ServerStep(func(tick *hindcast.Tick, _ *Body) {
			for _, d := range w.deer.All(tick.Seen(tick.Moment())) {
				seen++
				if d.InBush || d.Pos.X != 0 {
					t.Fatalf("%s: at tick %d the view has %+v", name, tick.Now(), d)
				}
			}
		})
		w.open(lab.Config{Link: "rtt=250ms,jitter=20ms,loss=10%", Server: config})
		w.join(lab.PlayerConfig{})
		w.put(deerAt(0))
		w.Run(10 * second)
		between(t, name+": the deer seen", seen, 150, 600)
		w.rerun()
	}
}

func TestAPlayerSeesFromEachOfTheirCentres(t *testing.T) {
	w := newWood(t)
	mistakes := w.startNotingMistakes()
	p := w.join(lab.PlayerConfig{})
	me := p.View().Me()
	ward, scout := w.put(Deer{Pos: geom.Vec3{X: 100}, InBush: true}), w.put(deerAt(200))
	for _, x := range []float64{5, 50, 105, 195} {
		w.put(deerAt(x))
	}
	after := func(want string, f func(*hindcast.Tick)) {
		t.Helper()
		w.do(f)
		w.Run(300 * ms)
		equal(t, "the deer on screen", w.places(p.View()), want)
	}
	after("[5 105 195 200]", func(t *hindcast.Tick) { t.SeeFrom(me, ward, scout) })
	after("[5 105 195 200]", func(t *hindcast.Tick) { t.SeeFrom(me, make([]hindcast.ID, 65)...) })
	_ = mistakes.take(t, "at most 64")
	after("[5 50 55 105]", func(t *hindcast.Tick) { w.deer.Edit(t, scout, func(d *Deer) { d.Pos.X = 55 }) })
	after("[5 50 55]", func(t *hindcast.Tick) { t.Remove(ward) })
	after("[5]", func(t *hindcast.Tick) { t.SeeFrom(me) })
}

func TestASpectatorHasAPlayersInterestAndTheirSecretsOnlyIfAsked(t *testing.T) {
	for _, private := range []bool{false, true} {
		w := newWood(t)
		diaries := hindcast.NewKind[Diary](w.game, hindcast.OwnerOnly)
		plans := hindcast.NewKind[Mark](w.game, hindcast.GroupOnly)
		bangs := hindcast.NewEvent[Bang](w.game, hindcast.Reliable)
		letters := hindcast.NewMessage[Bang](w.game)
		w.open(lab.Config{Link: "rtt=100ms,loss=5%"})
		var heard, read []int
		player := w.join(lab.PlayerConfig{})
		spectator := w.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
			for o := range bangs.All(v) {
				heard = append(heard, o.Value.N)
			}
			for b := range letters.All(v) {
				read = append(read, b.N)
			}
		}})
		them, me, body := player.View().Me(), spectator.View().Me(), w.id(player)
		w.put(deerAt(1))
		w.put(deerAt(101))
		pet := w.put(deerAt(500), hindcast.OwnedBy(them))
		w.do(func(t *hindcast.Tick) {
			w.bodies.Edit(t, body, func(b *Body) { b.Pos.X = 100 })
			diaries.Spawn(t, Diary{3}, hindcast.OwnedBy(them))
			plans.Spawn(t, Mark{}, hindcast.InGroup(4))
			t.SetGroups(them, 4)
			t.ViewAs(me, them, map[bool][]hindcast.ViewOption{true: {hindcast.WithPrivate}}[private]...)
		})
		w.do(func(t *hindcast.Tick) {
			for n, to := range []hindcast.Audience{hindcast.Members(4), hindcast.Only(them), hindcast.Only(me), hindcast.Witnesses(pet), hindcast.Members(5)} {
				bangs.EmitTo(t, to, Bang{n})
				_ = letters.Send(t, to, Bang{n})
			}
		})
		w.Run(second)
		spectator.Outage(8 * second) // a new connection is told again
		w.Run(15 * second)
		look := func(v *hindcast.View) string {
			d, _ := w.deer.Get(v, pet)
			return fmt.Sprint(v.ViewingAs(), plans.Len(v), diaries.Len(v), d.Health)
		}
		want, wantHeard := "1 1 0 0", "[0 2 3]"
		if private {
			want, wantHeard = "1 1 1 7", "[0 1 2 3]"
		}
		equal(t, "whom they view as, and the plans, diaries and health", look(spectator.View()), want)
		equal(t, "the deer", w.places(spectator.View()), "[101 500]")
		equal(t, "the events", fmt.Sprint(heard), wantHeard)
		equal(t, "the messages", fmt.Sprint(read), "[2 3]")
		viewed := w.now

		equal(t, "the error of leaving", player.Client.Close(), nil)
		w.Run(2 * second)
		equal(t, "the screen once the player has left", look(spectator.View())+w.places(spectator.View()), "0 0 0 0[1]")
		equal(t, "the replayed screen", look(must(w.rerun().View(float64(viewed-60), me))), want)
	}
}

func TestAChainOfSpectatorsEndsAtAPlayer(t *testing.T) {
	w := newWood(t)
	mistakes := w.startNotingMistakes()
	a, b, c := w.join(lab.PlayerConfig{}), w.join(lab.PlayerConfig{}), w.join(lab.PlayerConfig{})
	pet := w.put(deerAt(500), hindcast.OwnedBy(3))
	w.do(func(t *hindcast.Tick) {
		t.ViewAs(1, 2)
		t.ViewAs(2, 3, hindcast.WithPrivate)
		t.ViewAs(3, 1)
	})
	_ = mistakes.take(t, "in a circle")
	look := func() (all string) {
		w.Run(second)
		for _, p := range []*lab.Player{a, b, c} {
			d, there := w.deer.Get(p.View(), pet)
			all += fmt.Sprint(p.View().ViewingAs(), there, d.Health, "; ")
		}
		return all
	}
	equal(t, "the screens", look(), "3 true 0; 3 true 7; 0 true 7; ")
	w.do(func(t *hindcast.Tick) { t.ViewAs(2, 0) })
	equal(t, "the screens once the middle one stops", look(), "2 false 0; 0 false 0; 0 true 7; ")
}

func TestASpectatorDrawsSharedEntitiesOnThePlayersTimeline(t *testing.T) {
	w := newWood(t)
	type Clock struct{ Tick float64 }
	clocks := hindcast.NewKind[Clock](w.game, hindcast.Shared)
	clocks.Step(func(t *hindcast.Tick, c *Clock) { c.Tick = float64(t.Now()) })
	w.game.OnStart(func(t *hindcast.Tick) { clocks.Spawn(t, Clock{}) })
	w.start("rtt=200ms")
	w.join(lab.PlayerConfig{})
	spectator := w.join(lab.PlayerConfig{})
	for _, as := range []hindcast.PlayerID{1, 0} {
		w.do(func(t *hindcast.Tick) { t.ViewAs(2, as) })
		w.Run(2 * second)
		v := spectator.View()
		want := map[hindcast.PlayerID]float64{1: v.RenderTime(), 0: v.Now()}[as]
		equal(t, "the clocks", clocks.Len(v), 1)
		for _, c := range clocks.All(v) {
			between(t, "the time shown", c.Tick, want-0.1, want+0.1)
		}
	}
}

func TestAnAnswerThatAClientHasLateIsNotBlamedOnTheRules(t *testing.T) {
	w := newWood(t)
	var deer hindcast.ID
	w.deer.Step(func(t *hindcast.Tick, d *Deer) { d.InBush = t.Now()/60%2 == 0 })
	w.bodies.Step(func(t *hindcast.Tick, b *Body) {
		if t.Sees(t.Who(), deer) {
			b.Count++
		}
	})
	w.start("rtt=100ms")
	deer = w.put(deerAt(0))
	w.join(lab.PlayerConfig{})
	w.Run(5 * second)
	between(t, "the mispredictions", len(w.wrong), 1, 100)
	equal(t, "blaming the rules", slices.ContainsFunc(w.wrong, func(m hindcast.Misprediction) bool { return m.Cause == hindcast.CauseRules }), false)
}
