package conformance

import (
	"errors"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

func TestWitnessesAreThoseWhoAreSentTheEntity(t *testing.T) {
	for from, want := range map[float64]int{9: 1, 20: 0} {
		d := newDuel(t)
		marks, pings := hindcast.NewKind[Mark](d.game, hindcast.Within(10)), hindcast.NewEvent[Mark](d.game)
		d.start("rtt=100ms")
		heard := 0
		p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
			for range pings.All(v) {
				heard++
			}
		}})
		var id hindcast.ID
		d.order(func(t *hindcast.Tick) { id = marks.Spawn(t, Mark{Pos: geom.Vec2{X: from}}) })
		d.order(func(t *hindcast.Tick) { marks.Edit(t, id, func(m *Mark) { m.Pos.X = 10.5 }) })
		d.order(func(t *hindcast.Tick) { pings.EmitTo(t, hindcast.Witnesses(id), Mark{}) })
		d.Run(second)
		equal(t, "marks drawn", count(marks, p.View()), want)
		equal(t, "events heard", heard, want)
	}
}

func TestEveryFilterHoldsAndNoneComesLate(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game)
	for refused := range 2 {
		marks.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, m Mark) bool { return m.Value != refused })
	}
	d.start("")
	p := d.join(lab.PlayerConfig{})
	for value := range 3 {
		d.order(func(t *hindcast.Tick) { marks.Spawn(t, Mark{Value: value}) })
	}
	d.Run(second)
	equal(t, "marks drawn", count(marks, p.View()), 1)
	for _, late := range []func(){func() { marks.Filter(nil) }, func() { marks.Distance(nil) }} {
		func() {
			defer func() { equal(t, "a late addition panics", recover() != nil, true) }()
			late()
		}()
	}
}

func TestNoGroupAndNoPositionGiveNothingAway(t *testing.T) {
	d := newDuel(t)
	marks, cards := hindcast.NewKind[Mark](d.game, hindcast.Within(10)), hindcast.NewKind[struct{ Suit int }](d.game)
	d.start("")
	p := d.join(lab.PlayerConfig{})
	d.edit(p, func(b *Body) { b.Pos.X = 100 })
	d.order(func(tick *hindcast.Tick) {
		marks.Spawn(tick, Mark{})
		tick.Watch(p.View().Me(), cards.Spawn(tick, struct{ Suit int }{}))
		tick.SetGroups(p.View().Me(), 0)
		equal(t, "in group zero", tick.InGroup(p.View().Me(), 0), false)
	})
	d.Run(second)
	equal(t, "marks drawn at the origin", count(marks, p.View()), 0)
}

func TestAResumedOwnerIsSentWhatTheyHadOnlyPredicted(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game)
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { marks.Spawn(t, Mark{}, hindcast.NotToOwner) })
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{FrameRate: 30})
	d.tap(p)
	d.Run(second)
	p.Outage(13 * second)
	d.Run(20 * second)
	equal(t, "connections lost", p.Client.Stats().Disconnects, 1)
	equal(t, "marks drawn", count(marks, p.View()), 1)
}

func TestTheTickThatEndsOrKicksIsStillShown(t *testing.T) {
	for _, last := range []func(*hindcast.Tick){func(t *hindcast.Tick) { t.End("over") }, func(t *hindcast.Tick) { t.Kick(1, "bye") }} {
		d := newDuel(t)
		score, told, horn := hindcast.NewSingleton(d.game, Mark{}), hindcast.NewMessage[Mark](d.game), hindcast.NewEvent[Mark](d.game)
		d.start("rtt=150ms")
		heard := 0
		p := d.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: hindcast.Tuning{SnapshotRate: 10}}, Frame: func(_ *lab.Player, v *hindcast.View) {
			for range told.All(v) {
				heard++
			}
			for range horn.All(v) {
				heard += 10
			}
		}})
		d.order(func(tick *hindcast.Tick) {
			score.Edit(tick, func(m *Mark) { m.Value = 9 })
			equal(t, "the error of sending", told.Send(tick, hindcast.Everyone, Mark{}), nil)
			horn.Emit(tick, Mark{})
			last(tick)
		})
		d.Run(second)
		equal(t, "the state", p.Client.State(), hindcast.StateClosed)
		equal(t, "messages, and ten for each event", heard, 11)
		equal(t, "the final score", score.Get(p.View()).Value, 9)
	}
}

func TestAnEventOutlastsAReconnectionWhileHidden(t *testing.T) {
	d := newDuel(t)
	horn := hindcast.NewEvent[Mark](d.game, hindcast.Reliable)
	d.start("rtt=150ms")
	heard := 0
	p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for range horn.All(v) {
			heard++
		}
	}})
	p.Hide(25 * second)
	d.order(func(t *hindcast.Tick) { horn.Emit(t, Mark{}) })
	d.Run(second)
	p.Outage(12 * second)
	d.Run(26 * second)
	equal(t, "connections lost", p.Client.Stats().Disconnects, 1)
	equal(t, "events heard", heard, 1)
}

func TestAnOfflineGameCanPauseAndThenEnd(t *testing.T) {
	d := newDuel(t)
	command := hindcast.NewRequest(d.game, func(*hindcast.Tick, hindcast.PlayerID, Mark) {})
	server := must(hindcast.NewServer(d.game, hindcast.ServerConfig{}))
	client, now := must(server.Connect(hindcast.ClientConfig{})), time.Unix(1000, 0)
	for range 2 {
		for range 180 {
			now = now.Add(tick)
			client.Frame(now)
		}
		now = now.Add(time.Hour)
	}
	equal(t, "connections lost", client.Stats().Disconnects, 0)
	equal(t, "the error of closing", server.Close(), nil)
	equal(t, "a late request is refused", errors.Is(command.Post(server, Mark{}), hindcast.ReasonShutdown), true)
}
