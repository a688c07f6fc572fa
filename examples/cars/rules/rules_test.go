package rules

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

const ms = time.Millisecond

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func asBot() lab.PlayerConfig {
	var play func(*hindcast.View, time.Time)
	return lab.PlayerConfig{FrameRate: 60, Frame: func(p *lab.Player, v *hindcast.View) {
		if play == nil {
			play = NewBot(p.Client, 0)
		}
		play(v, p.Now())
	}}
}

// asPerson drives to one place after another, as a person does: they look five times a second or so, and hold what
// they then decide. On keys that is full lock or none. A thumb takes a tenth of a second to move a stick.
func asPerson(seed uint64, stick bool) lab.PlayerConfig {
	chance := rand.New(rand.NewPCG(seed, 0))
	var place geom.Vec2
	var looksAt time.Time
	var want, held Controls
	return lab.PlayerConfig{FrameRate: 60, Frame: func(p *lab.Player, v *hindcast.View) {
		_, me := Cars.OwnedBy(v, v.Me())
		if p.Now().After(looksAt) {
			looksAt = p.Now().Add(time.Duration(120+chance.IntN(200)) * ms)
			if place.Dist(me.Body.Pos) < 7 || me.Body.Vel.Len() < 1 {
				place = geom.Vec2{X: 30*chance.Float64() - 15, Y: 16*chance.Float64() - 8}
			}
			bearing := me.Body.Bearing(place) - me.Body.Spin/6
			want = Controls{Throttle: 1, Steer: geom.Clamp(bearing/40, -1, 1)}
			if !stick {
				want.Steer = math.Round(want.Steer)
			}
			if me.Body.Vel.Len() < 1 && chance.IntN(2) == 0 {
				want.Throttle = -1
			}
		}
		held.Steer = toward(held.Steer, want.Steer, 1.0/6)
		if !stick {
			held.Steer = want.Steer
		}
		Input.Report(p.Client, p.Now(), func(in *Controls) { in.Throttle, in.Steer = want.Throttle, held.Steer })
	}}
}

// An onlooker notes where each frame has the first player's car.
type onlooker struct {
	*lab.Player
	at    []float64
	drawn []geom.Vec2
}

func watch(m *lab.Match, tuning hindcast.Tuning) *onlooker {
	o := new(onlooker)
	o.Player = must(m.Join(lab.PlayerConfig{FrameRate: 60, Client: hindcast.ClientConfig{Tuning: tuning}, Frame: func(_ *lab.Player, v *hindcast.View) {
		_, car := Cars.OwnedBy(v, 1)
		o.at = append(o.at, v.Now())
		o.drawn = append(o.drawn, car.Body.Pos)
	}}))
	return o
}

// p95 is the distance from where the car was drawn to where the server had it at the time that was drawn.
func (o *onlooker) p95(truth map[int64]Car) float64 {
	var errors []float64
	for i, at := range o.at {
		from, known := truth[int64(at)]
		if to, ok := truth[int64(at)+1]; ok && known && from.Body.Pos.Dist(to.Body.Pos) < 2 {
			errors = append(errors, o.drawn[i].Dist(from.Body.Pos.Lerp(to.Body.Pos, at-math.Floor(at))))
		}
	}
	slices.Sort(errors)
	return errors[len(errors)*95/100]
}

func TestRelayingHalvesTheErrorInAnOpponentsCar(t *testing.T) {
	for _, rtt := range []time.Duration{100 * ms, 200 * ms} {
		for _, stick := range []bool{false, true} {
			m := must(lab.New(Game, lab.Config{Link: fmt.Sprint("rtt=", rtt), Seed: 1}))
			must(m.Join(asPerson(1, stick)))
			m.Run(time.Second)
			off, on := watch(m, hindcast.Tuning{NoRelay: true}), watch(m, hindcast.Tuning{})
			some, covered := watch(m, hindcast.Tuning{InputDelay: 50 * ms}), watch(m, hindcast.Tuning{MaxInputDelay: 300 * ms})
			m.Run(4 * time.Second)
			before, truth := covered.Client.Stats().Corrections, map[int64]Car{}
			for range 2 * 20 * 60 {
				m.Run(time.Second / 120)
				m.Server.Inspect(func(v *hindcast.View) { _, truth[int64(v.Now())] = Cars.OwnedBy(v, 1) })
			}
			corrections := covered.Client.Stats().Corrections - before
			t.Logf("%v, stick %t: p95 %.3f m without relaying, %.3f with, %.3f with a delay of 50 ms; %.3f and %d corrections with one of %v",
				rtt, stick, off.p95(truth), on.p95(truth), some.p95(truth), covered.p95(truth), corrections, covered.Client.Stats().InputDelay.Round(ms))
			if on.p95(truth) > off.p95(truth)/2 {
				t.Error("relaying did not halve the error")
			}
			if corrections != 0 || covered.p95(truth) > 0.001 {
				t.Error("a delay that covers the round trip left an error")
			}
		}
	}
}

func TestALoneCarPushesTheBallAndEveryCrateWithNoCorrection(t *testing.T) {
	m := must(lab.New(Game, lab.Config{Link: "rtt=200ms", Seed: 1}))
	var mind Mind
	pushed, kicked := map[int]bool{}, false
	config := lab.PlayerConfig{FrameRate: 60, Frame: func(p *lab.Player, v *hindcast.View) {
		_, me := Cars.OwnedBy(v, v.Me())
		Input.Report(p.Client, p.Now(), func(in *Controls) {
			mind.play(in, v, me, int64(v.Now()))
			for _, c := range Crates.All(v) {
				pushed[c.Number] = pushed[c.Number] || c.Body.Pos.Dist(c.home().Pos) > 0.5
				if !pushed[c.Number] && int64(v.Now()) >= mind.BackUntil {
					bearing := me.Body.Bearing(c.Body.Pos)
					in.Steer = geom.Clamp(bearing/25, -1, 1)
					in.Throttle = max(0.8-math.Abs(bearing)/100, 0.25)
				}
			}
		})
		kicked = kicked || TheBall(v).Body.Vel.Len() > 5
	}}
	config.Client.OnMisprediction = func(wrong hindcast.Misprediction) {
		if wrong.Cause != hindcast.CauseLateCommand || wrong.Tick > 120 { // a connection's first commands may be late
			t.Fatal(wrong)
		}
	}
	p := must(m.Join(config))
	m.RunUntil(3*time.Minute, func() bool { return TheBall(p.View()).KickOffAt != 0 })
	m.Run(3 * time.Second)
	for n := range CrateCount {
		if !pushed[n] {
			t.Errorf("crate %d was never pushed", n)
		}
	}
	score := Scores.Get(p.View())
	t.Logf("%d corrections; the score is %v", p.Client.Stats().Corrections, score.Goals)
	if !kicked || score.Goals[0] == 0 || m.Report().Corrections != 0 {
		t.Errorf("the ball was kicked: %t; %d corrections", kicked, m.Report().Corrections)
	}
}

// A client's engine has been through other ticks than the server's, and must not show it.
func TestTheEngineRemembersNothing(t *testing.T) {
	chance := rand.New(rand.NewPCG(1, 1))
	heap := make([]Body, 30)
	step := func(e *engine, bodies []Body) []Body {
		bodies = slices.Clone(bodies)
		e.begin()
		for i := range bodies {
			e.add(shape(min(i/3, 2)), &bodies[i])
		}
		e.step(1.0 / 60)
		return bodies
	}
	used := newEngine()
	for range 200 {
		for i := range heap {
			heap[i].Pos = geom.Vec2{X: 22 + 10*chance.Float64(), Y: 2 + 10*chance.Float64()}
			heap[i].Vel = geom.Vec2{X: 10 * chance.NormFloat64() * float64(chance.IntN(4)/3)} // most are at rest
			heap[i].Spin = 0
		}
		if heap = step(used, heap); !slices.Equal(step(used, heap), step(newEngine(), heap)) {
			t.Fatal("a used engine and a new one differ")
		}
	}
}

func TestSixCarsPlayOnABadLinkAndPassTheAudit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := must(lab.New(Game, lab.Config{Link: "rtt=150ms,jitter=20ms,loss=5%", Seed: 1, Audit: true}))
		check := must(m.Check())
		var goals [2]int
		dashes := map[hindcast.EventKey]int{}
		config := asBot()
		play := config.Frame
		config.Frame = func(p *lab.Player, v *hindcast.View) {
			play(p, v)
			for goal := range Goals.All(v) {
				goals[goal.Value.Team]++
			}
			for dash := range Dashes.All(v) {
				dashes[dash.Key]++
			}
		}
		p := must(m.Join(config))
		must(m.Join(asBot()))
		if err := AddBots(m.Server, 4); err != nil {
			t.Fatal(err)
		}
		if !m.RunUntil(2*time.Minute, func() bool { return goals != [2]int{} }) {
			t.Errorf("after two minutes the score is %v", goals)
		}
		m.Run(time.Second)
		if score := Scores.Get(p.View()); score.Goals != goals || Cars.Len(p.View()) != 6 || len(dashes) < 4 {
			t.Errorf("the player has the score %v, the goals %v, %d cars and %d dashes", score, goals, Cars.Len(p.View()), len(dashes))
		}
		t.Logf("%v after %d ticks, with %d dashes; %.0f bytes a second down", goals, m.Server.Stats().Ticks, len(dashes), m.Report().DownBytesPerS)
		if err := check.Finish(); err != nil {
			t.Error(err)
		}
		if err := m.Audit().Err(); err != nil {
			t.Error(err)
		}
	})
}

func TestAPersonTakesOverFromABotOnAFullPitch(t *testing.T) {
	m := must(lab.New(Game, lab.Config{Link: "rtt=100ms"}))
	if err := AddBots(m.Server, 20); err != nil {
		t.Fatal(err)
	}
	m.Run(time.Second)
	p := must(m.Join(lab.PlayerConfig{FrameRate: 30}))
	m.Run(time.Second)
	if id, _ := Cars.OwnedBy(p.View(), p.View().Me()); id == 0 || Cars.Len(p.View()) != MaxCars {
		t.Errorf("the player has the car %d, of %d", id, Cars.Len(p.View()))
	}
}

// BenchmarkFrame times one client's frames among six cars at 200 ms, with no input delay. Bots steer in nearly every
// tick, so nearly every frame replays a round trip.
func BenchmarkFrame(b *testing.B) {
	m := must(lab.New(Game, lab.Config{Link: "rtt=200ms", Seed: 1}))
	if err := AddBots(m.Server, 5); err != nil {
		b.Fatal(err)
	}
	// The lab draws once a second, and the rest of the frames are drawn here.
	p := must(m.Join(lab.PlayerConfig{FrameRate: 1, FramesOnly: true}))
	play := NewBot(p.Client, 0)
	frame := func() time.Duration {
		m.Run(time.Second / 60)
		began := time.Now()
		v := p.Client.Frame(p.Now())
		took := time.Since(began)
		play(v, p.Now())
		return took
	}
	for range 300 {
		frame()
	}
	var took []time.Duration
	var total time.Duration
	before := p.Client.Stats().Steps
	for b.Loop() {
		took = append(took, frame())
		total += took[len(took)-1]
	}
	slices.Sort(took)
	b.ReportMetric(float64(total)/float64(len(took)), "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "ms-median")
	b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "ms-p95")
	b.ReportMetric(float64(p.Client.Stats().Steps-before)/float64(len(took)), "ticks/op")
}
