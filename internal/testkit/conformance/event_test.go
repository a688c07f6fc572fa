package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

type Bang struct{ N int }

// hearing counts what a player's frames deliver of one type of event.
type hearing[T any] struct {
	events   []hindcast.Occurrence[T]
	verdicts map[hindcast.Status]int
	at       []float64 // the render time of each event's frame, and of the frame before it
	last     float64
}

func (h *hearing[T]) frame(e *hindcast.Event[T]) func(*lab.Player, *hindcast.View) {
	h.verdicts = map[hindcast.Status]int{}
	return func(_ *lab.Player, v *hindcast.View) {
		for o := range e.All(v) {
			h.events, h.at = append(h.events, o), append(h.at, v.RenderTime(), h.last)
		}
		for o := range e.Verdicts(v) {
			if slices.ContainsFunc(h.events, func(first hindcast.Occurrence[T]) bool { return first.Key == o.Key }) {
				h.verdicts[o.Status]++
			}
		}
		h.last = v.RenderTime()
	}
}

func (h *hearing[T]) String() string {
	return fmt.Sprintf("%d heard, %d confirmed, %d retracted", len(h.events), h.verdicts[hindcast.StatusConfirmed], h.verdicts[hindcast.StatusRetracted])
}

func TestAShotSoundsOnceHoweverOftenItIsReplayed(t *testing.T) {
	for refused, want := range map[bool]string{false: "1 heard, 1 confirmed, 0 retracted", true: "1 heard, 0 confirmed, 1 retracted"} {
		d := newDuel(t)
		bangs := hindcast.NewEvent[Bang](d.game)
		runs := 0
		d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
			if runs++; !refused || !onServer(t) {
				bangs.Emit(t, Bang{})
			}
		})
		d.bodies.ServerStep(func(_ *hindcast.Tick, b *Body) { b.Count++ }) // so that every snapshot is replayed
		d.start("rtt=200ms")
		var h hearing[Bang]
		p := d.join(lab.PlayerConfig{FrameRate: 1000, Frame: h.frame(bangs)})
		d.tap(p)
		d.nextFrame(p)
		equal(t, "events in the frame of the click", len(h.events), 1)
		d.Run(5 * second)
		between(t, "runs of the shot", runs, 10, 20)
		equal(t, "the shot", h.String(), want)
		equal(t, "its first status", h.events[0].Status, hindcast.StatusPredicted)
	}
}

func TestALandingThatACorrectionMovesIsHeardOnce(t *testing.T) {
	for _, shift := range []float64{-1, -0.25, 0.25, 1} {
		for wait := range 16 {
			d := newDuel(t)
			landings := hindcast.NewEvent[Bang](d.game)
			d.onFire(func(_ *hindcast.Tick, b *Body, _ hindcast.Moment) { b.Pos.Z, b.Vel.Z = 2.5, -0.125 })
			d.bodies.Step(func(t *hindcast.Tick, b *Body) {
				if b.Pos.Z <= 0 && b.Vel.Z < 0 {
					b.Pos.Z, b.Vel.Z = 0, 0
					landings.Emit(t, Bang{})
				}
			})
			d.start("rtt=100ms")
			var h hearing[Bang]
			p := d.join(lab.PlayerConfig{Frame: h.frame(landings)})
			d.tap(p)
			d.Run(time.Duration(6+wait) * tick)
			d.edit(p, func(b *Body) { b.Pos.Z += shift })
			d.Run(2 * second)
			if len(h.events) != 1 || h.verdicts[hindcast.StatusRetracted] != 0 {
				t.Errorf("moved by %v after %d ticks: %v", shift, wait, &h)
			}
		}
	}
}

func TestEventsReachTheirAudienceAtRenderTime(t *testing.T) {
	d := newDuel(t, hindcast.Within(10))
	bangs := hindcast.NewEvent[Bang](d.game)
	late := hindcast.NewEvent[Mark](d.game, hindcast.ConfirmedOnly)
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
		for n, to := range []hindcast.Audience{hindcast.Everyone, hindcast.Others, hindcast.Only(3), hindcast.Members(7), hindcast.Witnesses(t.Self())} {
			bangs.EmitTo(t, to, Bang{n})
		}
		late.Emit(t, Mark{})
	})
	d.start("rtt=100ms")
	var heard [3]hearing[Bang]
	var confirmed hearing[Mark]
	var players []*lab.Player
	for i := range heard {
		hear, hearLate := heard[i].frame(bangs), confirmed.frame(late)
		players = append(players, d.join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
			if hear(p, v); i == 0 {
				hearLate(p, v)
			}
		}}))
	}
	d.order(func(t *hindcast.Tick) { t.SetGroups(2, 7) })
	d.edit(players[2], func(b *Body) { b.Pos.X = 100 })
	d.tap(players[0])
	d.Run(second)
	for i, want := range []string{"[0 4]", "[0 1 3 4]", "[0 2]"} {
		var got []int
		for j, e := range heard[i].events {
			if got = append(got, e.Value.N); i > 0 && !(heard[i].at[2*j] >= float64(e.Tick) && heard[i].at[2*j+1] < float64(e.Tick)) {
				t.Errorf("an event of tick %d came between render times %v", e.Tick, heard[i].at[2*j:][:2])
			}
		}
		equal(t, fmt.Sprint("what player ", i+1, " heard"), fmt.Sprint(got), want)
	}
	equal(t, "a ConfirmedOnly event's status", confirmed.events[0].Status, hindcast.StatusConfirmed)
}

func TestOnlyReliableEventsOutlastAnOutage(t *testing.T) {
	for want, options := range [][]hindcast.EventOption{nil, {hindcast.Reliable}} {
		d := newDuel(t)
		bangs := hindcast.NewEvent[Bang](d.game, options...)
		d.start("rtt=100ms,dup=50%")
		var h hearing[Bang]
		p := d.join(lab.PlayerConfig{Frame: h.frame(bangs)})
		p.Outage(3 * second)
		d.order(func(t *hindcast.Tick) { bangs.Emit(t, Bang{}) })
		d.Run(6 * second)
		equal(t, "events", len(h.events), want)
	}
}

func TestRandomDrawsAgreeAndSecretOnesDoNot(t *testing.T) {
	for _, secret := range []bool{false, true} {
		d := newDuel(t)
		marks := hindcast.NewKind[Mark](d.game)
		d.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) {
			t.Server(func() { marks.Spawn(t, Mark{Value: t.Rand().IntN(9)}, hindcast.OwnedBy(0)) })
			if b.Count = t.Rand().IntN(1 << 30); secret {
				b.Count = t.Secret().IntN(1 << 30)
			}
			marks.Spawn(t, Mark{Value: t.Rand().IntN(1 << 30)})
		})
		var lines [2][]string
		trace := func(side int) func(string) {
			return func(line string) {
				if strings.Contains(line, "predicted=true") {
					lines[side] = append(lines[side], line)
				}
			}
		}
		d.startWith(lab.Config{Link: "rtt=100ms", Server: hindcast.ServerConfig{Trace: trace(0)}})
		p := d.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Trace: trace(1)}})
		counts := map[int]bool{}
		for range 10 {
			d.tap(p)
			d.Run(300 * ms)
			counts[d.real(p).Count] = true
		}
		equal(t, "distinct draws", len(counts), 10)
		d.wantCorrections(map[bool]int64{true: 10}[secret])
		equal(t, "lines traced", len(lines[0]), 30)
		equal(t, "the client's trace", strings.Join(lines[1], "\n"), strings.Join(lines[0], "\n"))
	}
}

func TestRequestsAndMessagesArriveOnceAndInOrder(t *testing.T) {
	type Line struct {
		N    int
		Text string `net:"max=5000"`
	}
	d := newDuel(t)
	echo := hindcast.NewMessage[Line](d.game)
	say := hindcast.NewRequest(d.game, func(tk *hindcast.Tick, from hindcast.PlayerID, l Line) {
		l.N += 1000 * int(from)
		equal(t, "the error", echo.Send(tk, hindcast.Everyone, l), nil)
	})
	d.start("rtt=100ms,jitter=30ms,loss=30%,dup=10%")
	var got, want []Line
	p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) { got = slices.AppendSeq(got, echo.All(v)) }})
	equal(t, "the error", say.Post(d.Server, Line{Text: "<b>"}), nil)
	want = append(want, Line{Text: "<b>"})
	for n := range 50 {
		text := strings.Repeat("é", n*n)
		equal(t, "the error", say.Send(p.Client, Line{n, text}), nil)
		want = append(want, Line{1000 + n, text})
	}
	d.Run(30 * second)
	if !slices.Equal(got, want) {
		t.Errorf("%d of %d lines came back, or they differ", len(got), len(want))
	}
}
