package conformance

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// A tally keeps what is left on a screen, as the manual's loop does, and a line for each thing that it was told.
type tally[T comparable] struct {
	t     *testing.T
	left  map[hindcast.EventKey]T
	open  map[hindcast.EventKey]bool
	shown map[T]int
	told  []string
}

func newTally[T comparable](t *testing.T, event *hindcast.Event[T]) (*tally[T], lab.PlayerConfig) {
	s := &tally[T]{t: t, left: map[hindcast.EventKey]T{}, open: map[hindcast.EventKey]bool{}, shown: map[T]int{}}
	return s, lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for e := range event.All(v) {
			s.show(e)
		}
		for e := range event.Verdicts(v) {
			s.judge(e)
		}
	}}
}

func (s *tally[T]) show(e hindcast.Occurrence[T]) {
	if _, used := s.open[e.Key]; used {
		s.t.Errorf("%+v has the key of another", e)
	}
	s.left[e.Key] = e.Value
	s.open[e.Key] = e.Status == hindcast.StatusPredicted
	s.shown[e.Value]++
	if !s.open[e.Key] {
		s.told = append(s.told, fmt.Sprint("new ", e.Value))
	}
}

func (s *tally[T]) judge(e hindcast.Occurrence[T]) {
	shown := s.left[e.Key]
	if !s.open[e.Key] || e.Changed != (e.Value != shown) || e.Changed && e.Was != shown {
		s.t.Errorf("%v was shown, and the verdict is %+v", shown, e)
	}
	s.open[e.Key] = false
	switch {
	case e.Status == hindcast.StatusRetracted:
		delete(s.left, e.Key)
		s.told = append(s.told, fmt.Sprint("retracted ", e.Value))
	case e.Changed:
		s.left[e.Key] = e.Value
		s.told = append(s.told, fmt.Sprint(e.Was, " became ", e.Value))
	}
}

type impact struct {
	On    hindcast.ID
	Sound string `net:"max=12"`
	Force int
	At    float64
}

// Each case runs from a press and from a tick, with and without a replay that learns the truth first.
func TestVerdictsFallOnTheRightEvents(t *testing.T) {
	on := func(ids ...hindcast.ID) (all []impact) {
		for _, id := range ids {
			all = append(all, impact{On: id})
		}
		return all
	}
	for _, c := range []struct {
		name              string
		predicted, actual []impact
		want              string
	}{
		{"the first is missing", on(1, 2, 3), on(2, 3), "[retracted {1  0 0}]"},
		{"the middle is missing", on(1, 2, 3), on(1, 3), "[retracted {2  0 0}]"},
		{"another order", on(1, 2, 3), on(3, 1, 2), "[]"},
		{"one of equals", on(1, 1, 1), on(1, 1), "[retracted {1  0 0}]"},
		{"another target", on(1, 2), on(4, 2), "[new {4  0 0} retracted {1  0 0}]"},
		{"one more in front", on(2, 3), on(1, 2, 3), "[new {1  0 0}]"},
		{"a miss", on(1), on(0), "[{1  0 0} became {0  0 0}]"},
		{"another sound", []impact{{Sound: "swing"}}, []impact{{Sound: "recovered"}}, "[new {0 recovered 0 0} retracted {0 swing 0 0}]"},
		{"another force", []impact{{On: 1, Force: 5}}, []impact{{On: 1, Force: 2}}, "[{1  5 0} became {1  2 0}]"},
		{"the first is missing and the other has moved", []impact{{Force: 1}, {Force: 2}}, []impact{{Force: 2, At: 1}},
			"[retracted {0  1 0} {0  2 0} became {0  2 1}]"},
	} {
		for way := range 4 {
			pressed, warned := way&1 != 0, way&2 != 0
			t.Run(fmt.Sprintf("%s, pressed %t, replayed %t", c.name, pressed, warned), func(t *testing.T) {
				d := newDuel(t)
				impacts := hindcast.NewEvent[impact](d.game)
				strike := func(t *hindcast.Tick, b *Body) {
					list := c.predicted
					if b.Height == 0 || onServer(t) {
						list = c.actual
					}
					for _, v := range list {
						impacts.Emit(t, v)
					}
				}
				d.bodies.Step(func(t *hindcast.Tick, b *Body) {
					if b.Count--; b.Count == 0 {
						strike(t, b)
					}
				})
				d.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) {
					if pressed {
						strike(t, b)
					} else {
						b.Count = 1
					}
				})
				d.start("rtt=200ms")
				screen, config := newTally(t, impacts)
				p := d.join(config)
				d.tap(p)
				if warned {
					d.edit(p, func(b *Body) { b.Height = 0 })
				}
				d.Run(second)
				if warned { // what the replay adds is shown as predicted
					for _, v := range screen.left {
						if screen.shown[v] > 0 && !slices.Contains(c.predicted, v) {
							screen.told = append(screen.told, fmt.Sprint("new ", v))
						}
					}
				}
				slices.Sort(screen.told)
				equal(t, "what the game was told", fmt.Sprint(screen.told), c.want)
				equal(t, "the events left", len(screen.left), len(c.actual))
			})
		}
	}
}

func TestALaterEventIsTakenOnlyForOneLikeIt(t *testing.T) {
	for actual, want := range map[impact]string{
		{Force: 1}:        "[]",
		{Force: 1, At: 2}: "[{0  1 0} became {0  1 2}]",
		{Force: 2}:        "[new {0  2 0} retracted {0  1 0}]",
	} {
		d := newDuel(t)
		impacts := hindcast.NewEvent[impact](d.game)
		d.bodies.Step(func(t *hindcast.Tick, _ *Body) {
			if t.Now() == 400 && !onServer(t) {
				impacts.Emit(t, impact{Force: 1})
			}
			if t.Now() == 408 && onServer(t) {
				impacts.Emit(t, actual)
			}
		})
		d.start("rtt=100ms")
		screen, config := newTally(t, impacts)
		d.join(config)
		d.Run(8 * second)
		equal(t, fmt.Sprint("what was told of ", actual), fmt.Sprint(screen.told), want)
	}
}

func TestARunOfFootstepsThatACorrectionMovesIsHeardOnce(t *testing.T) {
	for _, shift := range []int{-4, -2, 2, 4} {
		d := newDuel(t)
		steps := hindcast.NewEvent[Bang](d.game)
		d.onFire(func(_ *hindcast.Tick, b *Body, _ hindcast.Moment) { b.Count = 35 + int(b.Height) })
		d.bodies.Step(func(t *hindcast.Tick, b *Body) {
			if b.Count--; b.Count > 0 && b.Count <= 30 && b.Count%6 == 0 {
				steps.Emit(t, Bang{})
			}
		})
		d.start("rtt=500ms")
		screen, config := newTally(t, steps)
		p := d.join(config)
		d.tap(p)
		d.Run(240 * ms)
		d.edit(p, func(b *Body) { b.Height += float64(shift) })
		d.Run(3 * second)
		equal(t, fmt.Sprint("steps heard and taken back, moved by ", shift), fmt.Sprint(screen.shown[Bang{}], screen.told), "5 []")
	}
}

// The hits fill many datagrams, and the first has the key of a prediction that only the last bears out.
func TestAVolleyIsJudgedWhole(t *testing.T) {
	const volley = 700
	d := newDuel(t)
	hits := hindcast.NewEvent[Bang](d.game, hindcast.Reliable)
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) {
		if onServer(t) {
			hits.Emit(t, Bang{-1})
		}
		for n := range volley {
			if onServer(t) {
				n = (n + 1) % volley
			}
			hits.Emit(t, Bang{n})
		}
	})
	d.startWith(lab.Config{Link: "rtt=100ms,loss=10%", Server: hindcast.ServerConfig{MaxBytesPerSecond: 16_000}})
	screen, config := newTally(t, hits)
	d.tap(d.join(config))
	d.Run(10 * second)
	equal(t, "what the game was told", fmt.Sprint(screen.told), "[new {-1}]")
}

func TestABacklogOfReliableEventsRetractsNoShot(t *testing.T) {
	d := newDuel(t)
	shots, notices := hindcast.NewEvent[Bang](d.game), hindcast.NewEvent[Mark](d.game, hindcast.Reliable)
	d.onFire(func(t *hindcast.Tick, _ *Body, _ hindcast.Moment) { shots.Emit(t, Bang{}) })
	d.startWith(lab.Config{Link: "rtt=100ms", Server: hindcast.ServerConfig{MaxBytesPerSecond: 20_000}})
	screen, config := newTally(t, shots)
	p := d.join(config)
	d.order(func(t *hindcast.Tick) {
		for n := range 8000 {
			notices.Emit(t, Mark{Value: n})
		}
	})
	d.tap(p)
	d.Run(15 * second)
	equal(t, "shots left, and without a verdict", fmt.Sprint(len(screen.left), slices.Collect(maps.Values(screen.open))), "1 [false]")
}

// Two machines count aloud while they pass between two players and nobody, and a third player looks on.
// One counts in its own step, and the other is edited by a whole-world step.
func TestAChangeOfOwnerRepeatsNoEventAndLosesNone(t *testing.T) {
	type Machine struct{ Ticks, Base int }
	const beeps = 200
	for _, link := range []string{"rtt=200ms", "rtt=60ms", "rtt=200ms,jitter=20ms,loss=15%"} {
		for _, held := range []time.Duration{tick, 3 * tick, 150 * ms, 700 * ms} {
			d := newDuel(t)
			machines, sounds := hindcast.NewKind[Machine](d.game), hindcast.NewEvent[Bang](d.game)
			run := func(t *hindcast.Tick, m *Machine) {
				if m.Ticks++; m.Ticks%2 == 0 && m.Ticks <= 2*beeps {
					sounds.Emit(t, Bang{m.Base + m.Ticks/2})
				}
			}
			var stepped, edited hindcast.ID
			machines.Step(func(t *hindcast.Tick, m *Machine) {
				if m.Base == 0 {
					run(t, m)
				}
			})
			d.game.Step(func(t *hindcast.Tick) { machines.Edit(t, edited, func(m *Machine) { run(t, m) }) })
			d.start(link)
			var screens [3]*tally[Bang]
			for i := range screens {
				var config lab.PlayerConfig
				screens[i], config = newTally(t, sounds)
				d.join(config)
			}
			d.order(func(t *hindcast.Tick) {
				stepped = machines.Spawn(t, Machine{})
				edited = machines.Spawn(t, Machine{Base: beeps})
			})
			owners := []hindcast.PlayerID{1, 2, 1, 0, 1, 1, 2, 0, 2}
			for i := 0; time.Duration(i)*held < 2*beeps*tick; i++ {
				d.order(func(t *hindcast.Tick) {
					t.Give(stepped, owners[i%len(owners)])
					t.Give(edited, owners[(i+1)%len(owners)])
				})
				d.Run(held - tick)
			}
			d.Run(3 * second)
			for i, s := range screens {
				name := fmt.Sprintf("on %s, held for %v, player %d's", link, held, i+1)
				equal(t, name+" beeps, different ones and those left", fmt.Sprint(len(s.open), len(s.shown), len(s.left)), "400 400 400")
			}
		}
	}
}
