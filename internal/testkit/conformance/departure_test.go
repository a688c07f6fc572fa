package conformance

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// A scene keeps a node for each entity, as a renderer would, and frees it only on a departure.
type scene struct {
	nodes map[hindcast.ID]bool
	left  []hindcast.Departure
}

func (s *scene) follow(t *testing.T, marks *hindcast.Kind[Mark]) lab.PlayerConfig {
	s.nodes = map[hindcast.ID]bool{}
	return lab.PlayerConfig{FrameRate: 60, Frame: func(_ *lab.Player, v *hindcast.View) {
		for id, why := range marks.Departures(v) {
			if _, drawn := marks.Get(v, id); drawn || !s.nodes[id] {
				t.Errorf("%d departs; drawn: %v, has a node: %v", id, drawn, s.nodes[id])
			}
			delete(s.nodes, id)
			s.left = append(s.left, why)
		}
		for id := range marks.All(v) {
			s.nodes[id] = true
		}
	}}
}

func TestWhateverWasDrawnDepartsOnce(t *testing.T) {
	for seed := range uint64(6) {
		d := newDuel(t)
		marks := hindcast.NewKind[Mark](d.game)
		marks.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, m Mark) bool { return m.Label == "" })
		marks.Step(func(t *hindcast.Tick, m *Mark) {
			if m.Value++; m.Value > 90 {
				t.Remove(t.Self())
			}
		})
		d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
			marks.Spawn(t, Mark{})
			marks.Spawn(t, Mark{}, hindcast.Local)
			marks.Spawn(t, Mark{}, hindcast.NotToOwner)
			if !onServer(t) {
				marks.Spawn(t, Mark{}) // a prediction that is withdrawn
			}
		})
		d.startWith(lab.Config{Link: "rtt=150ms,jitter=20ms,loss=10%", Seed: seed, Server: hindcast.ServerConfig{Timeout: 3 * second}})
		var s scene
		config := s.follow(t, marks)
		config.Client.Timeout = 3 * second
		p, random := d.join(config), rand.New(rand.NewPCG(seed, 0))
		for step := range 60 {
			d.tap(p)
			d.order(func(t *hindcast.Tick) {
				for id := range marks.All(t) {
					switch random.IntN(12) {
					case 0:
						t.Give(id, hindcast.PlayerID(random.IntN(2)))
					case 1:
						marks.Edit(t, id, func(m *Mark) { m.Label = map[string]string{"": "hidden"}[m.Label] })
					case 2:
						t.Remove(id)
					}
				}
				marks.Spawn(t, Mark{})
			})
			if step == 30 {
				[]func(time.Duration){p.Hide, p.Outage, func(after time.Duration) { _ = d.Restart(after) }}[seed%3](5 * second)
				d.Run(12 * second)
			}
			d.Run(time.Duration(random.IntN(100)) * ms)
		}
		d.Run(5 * second)
		equal(t, "nodes left over", len(s.nodes), 0)
		between(t, "departures", len(s.left), 100, 1000)
	}
}

func TestAnEntityRemovedJustAfterItChangedHandsIsNotHidden(t *testing.T) {
	for seed := range uint64(10) {
		d := newDuel(t)
		marks := hindcast.NewKind[Mark](d.game)
		d.startWith(lab.Config{Link: "rtt=150ms,jitter=20ms,loss=20%", Seed: seed})
		var s scene
		p := d.join(s.follow(t, marks))
		var id hindcast.ID
		d.order(func(t *hindcast.Tick) { id = marks.Spawn(t, Mark{}) })
		d.Run(second)
		d.order(func(t *hindcast.Tick) { t.Give(id, p.View().Me()) })
		d.order(func(t *hindcast.Tick) { t.Remove(id) })
		d.Run(second)
		if len(s.left) != 1 || s.left[0] != hindcast.Removed {
			t.Errorf("seed %d: the departures are %d", seed, s.left)
		}
	}
}
