package conformance

import (
	"slices"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/saves"
)

// A town is a world that takes many snapshots to send, and what one player's frames have had of it.
type town struct {
	*duel
	player *lab.Player
	// The fewest marks and regions in a frame since it was all there, and the departures.
	marks, regions, departures int
}

const townMarks, townRegions = 600, 4

func newTown(t *testing.T, link string) *town {
	w := &town{duel: newDuel(t)}
	marks := hindcast.NewKind[Mark](w.game)
	ground := hindcast.NewGrid[uint8](w.game, 64, 64)
	w.game.OnStart(func(t *hindcast.Tick) {
		for i := range townMarks {
			marks.Spawn(t, Mark{Value: i})
		}
		for i := range 64 * 64 {
			ground.Set(t, i%64, i/64, uint8(t.Rand().IntN(16)))
		}
	})
	w.startWith(lab.Config{Link: link, Server: hindcast.ServerConfig{Timeout: second, Saves: new(saves.Memory)}})
	w.player = w.join(lab.PlayerConfig{FrameRate: 60, Client: hindcast.ClientConfig{Timeout: second}, Frame: func(_ *lab.Player, v *hindcast.View) {
		regions := 0
		for range ground.Regions(v) {
			regions++
		}
		w.marks, w.regions = min(w.marks, marks.Len(v)), min(w.regions, regions)
		for range marks.Departures(v) {
			w.departures++
		}
	}})
	w.marks, w.regions = townMarks, townRegions
	return w
}

func TestAWorldStaysOnTheScreenThroughAResume(t *testing.T) {
	for name, interrupt := range map[string]func(*town) error{
		"an outage":  func(w *town) error { w.player.Outage(2 * second); return nil },
		"a crash":    func(w *town) error { return w.Restart(second) },
		"a redeploy": func(w *town) error { return w.Redeploy(w.game, second) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newTown(t, "rtt=100ms")
			w.Run(second) // so that a save has the player
			equal(t, "the error", interrupt(w), nil)
			w.Run(5 * second)
			equal(t, "resumes", w.player.Client.Stats().Resumes, 1)
			equal(t, "the fewest marks in a frame", w.marks, townMarks)
			equal(t, "the fewest regions in a frame", w.regions, townRegions)
			equal(t, "departures", w.departures, 0)
			w.move(w.player, 1, 0)
			w.Run(10 * tick)
			between(t, "how far the player is then drawn to go", w.drawn(w.player).Pos.X, 1, 1.5)
		})
	}
}

// A frame may come after the whole of one snapshot, and a part of the next that lacks what the player predicts.
func TestThePlayerStaysOnTheScreenThroughAResume(t *testing.T) {
	d := newDuel(t)
	marks := hindcast.NewKind[Mark](d.game)
	d.game.OnStart(func(t *hindcast.Tick) {
		for i := range 320 {
			marks.Spawn(t, Mark{Value: i})
		}
	})
	d.startWith(lab.Config{Link: "rtt=100ms,jitter=25ms,loss=10%", Server: hindcast.ServerConfig{TickRate: 30, Timeout: second}})
	without := 0
	p := d.join(lab.PlayerConfig{FrameRate: 15, FramesOnly: true, Client: hindcast.ClientConfig{Timeout: second},
		Frame: func(_ *lab.Player, v *hindcast.View) { without += 1 - d.bodies.Len(v) }})
	without = 0
	for range 60 {
		p.Outage(1100 * ms)
		d.Run(5*second + 7*ms)
	}
	equal(t, "resumes", p.Client.Stats().Resumes, 60)
	equal(t, "frames without the player's body", without, 0)
}

func TestAResumeWaitsHalfASecondForItsWorld(t *testing.T) {
	w := newTown(t, "rtt=100ms")
	client := w.player.Client
	w.turn(w.player, 45, 0)
	w.Run(second)
	w.player.Outage(2 * second)
	w.Run(1500 * ms)
	equal(t, "the error", w.player.SetLink("rtt=100ms,rate=32kbit"), nil)
	w.RunUntil(10*second, func() bool { return client.State() == hindcast.StatePlaying })
	resumed := w.Now()
	w.turn(w.player, 45, 0)
	w.Run(2 * tick)
	equal(t, "the aim in the picture that is kept", w.drawn(w.player).Aim.Yaw, 90)
	w.nextFrame(w.player)
	between(t, "the wait for a new picture", w.Now().Sub(resumed), 500*ms-tick, 500*ms+2*tick)
}

// A game may pass over frames with no picture. Here three packets are lost, the next arrives with news, and the
// connection fails. If those were the first snapshots, they had every copy of the singleton that a picture needs.
func TestNothingIsToldBeforeTheFirstPicture(t *testing.T) {
	type Weather struct{ Rain int }
	lostUnseen := 0
	for lost := 1; lost < 10; lost++ {
		d := newDuel(t)
		hindcast.NewSingleton(d.game, Weather{1})
		notes, bangs := hindcast.NewMessage[Mark](d.game), hindcast.NewEvent[Bang](d.game, hindcast.Reliable)
		d.startWith(lab.Config{Link: "rtt=100ms", Server: hindcast.ServerConfig{Timeout: second}})
		packets, told := 0, 0
		p := d.arrive(lab.PlayerConfig{Client: hindcast.ClientConfig{Timeout: second}, Frame: func(_ *lab.Player, v *hindcast.View) {
			if v.Me() != 0 {
				told += len(slices.Collect(notes.All(v))) + len(slices.Collect(bangs.All(v)))
			}
		}})
		p.Intercept(func(up bool) (copies int) {
			if !up {
				packets++
			}
			if !up && packets >= lost && packets != lost+3 {
				return 0
			}
			return 1
		})
		d.RunUntil(second, func() bool { return packets >= lost+2 })
		d.order(func(t *hindcast.Tick) {
			must(0, notes.Send(t, hindcast.Everyone, Mark{}))
			bangs.EmitTo(t, hindcast.Everyone, Bang{})
		})
		d.Run(1500 * ms)
		if p.Client.Stats().Snapshots == 0 {
			continue
		}
		if p.View().Me() == 0 {
			lostUnseen++
		}
		p.Intercept(nil)
		d.Run(5 * second)
		equal(t, "messages and events in frames with a picture", told, 2)
	}
	between(t, "connections lost with a snapshot and no picture", lostUnseen, 1, 8)
}
