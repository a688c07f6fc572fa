package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/rogue"
	"github.com/hindcast/hindcast/lab"
)

type Order struct {
	Serial int    `net:"min=0,max=9999"`
	Note   string `net:"max=200"`
}

// An office is a duel in which each order is folded into its body's count, and emits its serial.
type office struct {
	*duel
	placed *hindcast.Action[Order]
	filled *hindcast.Event[Bang]
	run    []Order // on the server
}

func newOffice(t testing.TB) *office {
	o := &office{duel: newDuel(t)}
	o.placed = hindcast.NewAction[Order](o.game)
	o.filled = hindcast.NewEvent[Bang](o.game, hindcast.Reliable)
	o.bodies.Step(func(t *hindcast.Tick, b *Body) {
		for order := range o.placed.All(t) {
			b.Count = (b.Count*31 + order.Serial + t.Rand().IntN(1000)) % 1_000_003
			o.filled.Emit(t, Bang{order.Serial})
			if onServer(t) {
				o.run = append(o.run, order)
			}
		}
	})
	return o
}

func (o *office) place(p *lab.Player, order Order) {
	o.Helper()
	if err := o.placed.Do(p.Client, p.Now(), order); err != nil {
		o.Fatal(err)
	}
}

// recordMatch records from now on, and returns a function that checks that the recording re-runs.
func (d *duel) recordMatch() (verify func()) { return d.recordOn(d.Server) }

func (d *duel) recordOn(server *hindcast.Server) (verify func()) {
	var file bytes.Buffer
	recorder := must(server.Record(&file))
	return func() {
		d.Helper()
		equal(d, "the error of stopping", recorder.Stop(), nil)
		v := must(must(hindcast.OpenReplay(d.game, bytes.NewReader(file.Bytes()))).Verify(d.Context()))
		equal(d, "the first mismatch", v.First, nil)
	}
}

func TestEachActionRunsOnceWithItsOwnArguments(t *testing.T) {
	o := newOffice(t)
	o.start("mobile")
	verify := o.recordMatch()
	var heard []int
	p := o.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for e := range o.filled.All(v) {
			heard = append(heard, e.Value.N)
		}
	}})
	var placed []Order
	var serials []int
	for n := range 1000 {
		order := Order{n, strings.Repeat("x", n*n%41)}
		o.place(p, order)
		placed = append(placed, order)
		serials = append(serials, n)
		if n == 500 {
			p.Outage(4 * second) // longer than a button's press may wait
			o.Run(second)
		}
		if n%3 != 0 {
			o.Run(47 * ms)
		}
	}
	o.Run(3 * second)
	equal(t, "whether the server ran what was done", slices.Equal(o.run, placed), true)
	equal(t, "whether each was heard once, in order", slices.Equal(heard, serials), true)
	equal(t, "the count drawn", o.drawn(p).Count, o.real(p).Count)
	equal(t, "violations", o.Server.Stats().Violations, 0)
	verify()
}

func TestAnActionShowsInTheFrameOfItsClick(t *testing.T) {
	o := newOffice(t)
	o.start("rtt=150ms")
	heard := 0
	p := o.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for range o.filled.All(v) {
			heard++
		}
	}})
	for n := range 20 {
		before := o.drawn(p).Count
		o.place(p, Order{Serial: n})
		o.nextFrame(p)
		equal(t, "events heard", heard, n+1)
		equal(t, "whether the state has changed", o.drawn(p).Count != before, true)
		o.Run(103 * ms)
	}
	o.wantCorrections(0)
}

func TestABurstOfActionsIsRefusedOrRun(t *testing.T) {
	for _, link := range []string{"", "rtt=100ms,loss=5%"} {
		for _, note := range []string{"", strings.Repeat("long", 50)} {
			o := newOffice(t)
			o.start(link)
			p := o.join(lab.PlayerConfig{})
			var placed []Order
			for n := range 2000 {
				err := o.placed.Do(p.Client, p.Now(), Order{n, note})
				if err == nil {
					placed = append(placed, Order{n, note})
				} else if !errors.Is(err, hindcast.ErrQueueFull) {
					t.Fatal(err)
				}
				o.Run(ms)
			}
			o.RunUntil(60*second, func() bool { return len(o.run) >= len(placed) })
			between(t, "actions accepted", len(placed), 256, 256+2*330)
			equal(t, "whether the server ran those", slices.Equal(o.run, placed), true)
			equal(t, "violations", o.Server.Stats().Violations, 0)
		}
	}
}

func TestAnActionThatCannotBeKeptIsRefused(t *testing.T) {
	o := newOffice(t)
	o.start("rtt=50ms")
	p := o.arrive(lab.PlayerConfig{})
	refused := func(order Order, want error) {
		t.Helper()
		if err := o.placed.Do(p.Client, p.Now(), order); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	refused(Order{}, hindcast.ErrNotConnected)
	o.Run(2 * second)
	refused(Order{Serial: 10_000}, hindcast.ErrOutOfRange)
	refused(Order{Note: strings.Repeat("x", 201)}, hindcast.ErrTooLong)
	o.Run(second)
	equal(t, "actions run", len(o.run), 0)

	g := hindcast.NewGame("wordy")
	hindcast.NewAction[struct {
		Essay string `net:"max=300"`
	}](g)
	_, err := hindcast.NewServer(g, hindcast.ServerConfig{})
	equal(t, "whether a large type is refused", strings.Contains(fmt.Sprint(err), "the limit is 256"), true)

	stranger := o.arrive(lab.PlayerConfig{Game: newDuel(t).game})
	o.Run(second)
	equal(t, "the state of a client without the action", stranger.Client.State(), hindcast.StateClosed)
}

func TestPressesAndActionsKeepTheirOrderAndTicks(t *testing.T) {
	o := newOffice(t)
	read := map[bool]map[uint64]string{false: {}, true: {}} // by side, and by the key of the press
	var order []string
	o.bodies.Step(func(t *hindcast.Tick, _ *Body) {
		in := o.input.Of(t)
		for p := range o.input.Presses(t) {
			name := "up"
			if placed, ok := o.placed.From(p); ok {
				name = fmt.Sprint(placed.Serial)
			} else if in.Fire.Pressed(p) {
				name = "fire"
			} else if in.Alt.Pressed(p) {
				name = "alt"
			}
			read[onServer(t)][t.Rand().Uint64()] = fmt.Sprint(name, t.Moment().Tick())
			if onServer(t) {
				order = append(order, name)
			}
		}
	})
	o.start("rtt=100ms")
	p := o.join(lab.PlayerConfig{})
	p.Outage(400 * ms) // so that they all run in one tick
	o.report(p, func(in *Controls) {
		in.Alt.Set(true)
		in.Fire.Tap()
		in.Alt.Set(false)
	})
	o.place(p, Order{Serial: 7})
	o.Run(100 * ms)
	o.place(p, Order{Serial: 8})
	o.tap(p)
	o.Run(second)
	equal(t, "the order", strings.Join(order, " "), "alt fire up up 7 8 fire up")
	equal(t, "what the server read", fmt.Sprint(read[true]), fmt.Sprint(read[false]))
}

func TestAPressKeepsItsMomentInsideEach(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game)
	d.game.OnStart(func(t *hindcast.Tick) { marks.Spawn(t, Mark{}) })
	visits := 0
	d.onFire(func(now *hindcast.Tick, _ *Body, click hindcast.Moment) {
		visit := func() {
			visits++
			equal(t, "the moment", now.Moment(), click)
			equal(t, "whose screen it is", now.Seen(now.Moment()).Me(), now.Seen(click).Me())
		}
		marks.Each(now, func(hindcast.ID, *Mark) { visit() })
		d.bodies.Each(now, func(hindcast.ID, *Body) { visit() })
	})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.join(lab.PlayerConfig{})
	d.tap(p)
	d.Run(second)
	equal(t, "visits to what nobody owns, and to another's body", visits, 2)
}

func TestALiarsActionsAreBounded(t *testing.T) {
	s := newSiege(t)
	placed := hindcast.NewAction[Order](s.game)
	run := 0
	s.bodies.Step(func(now *hindcast.Tick, _ *Body) {
		for order := range placed.All(now) {
			run++
			equal(t, "the serial", order.Serial, 9999)
		}
	})
	s.serve(hindcast.ServerConfig{})
	verify := s.recordOn(s.server)
	l := s.liar()
	s.play(second)
	args := rogue.Definition(s.game).Actions[0].Zero()
	args[0] = 16_000
	l.instead = func() {
		for range 10 {
			l.Log.Act(0, args, l.ViewTime(2))
		}
		l.command()
		l.Flush(s.now)
	}
	s.play(6 * second)
	between(t, "actions run", run, 6*300, 256+6*300)
	between(t, "reports", s.violations[hindcast.Violation{Who: 1, OutOfRange: true, TooManyPresses: true}], 1, 61)
	verify()
}

// The frame that shows an action early is the one exception to Seen, and a limit is none.
func TestTheAuditAllowsForActionsAndLimits(t *testing.T) {
	o := newOffice(t)
	o.bodies.Step(func(_ *hindcast.Tick, b *Body) { b.Aim.Yaw = geom.Clamp(signedYaw(b.Aim), -30, 30) })
	o.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) { o.bodies.Get(t.Seen(click), t.Self()) })
	o.startWith(lab.Config{Link: "rtt=100ms", Seed: 1, Audit: true})
	p := o.join(lab.PlayerConfig{})
	for n := range 200 {
		o.place(p, Order{Serial: n})
		o.turn(p, float64(n*37%140-70), 0)
		o.nextFrame(p)
		o.turn(p, float64(n%3*(n*53%140-70)), 0)
		o.tap(p)
		o.nextFrame(p)
	}
	audit := o.Audit()
	equal(t, "the audit's error", audit.Err(), nil)
	equal(t, "rewinds checked", audit.RewindsChecked, 200)
}
