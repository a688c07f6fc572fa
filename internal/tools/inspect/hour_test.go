package inspect

import (
	"bufio"
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// An hour of 64 clients would take the lab half an hour. So a crowd stands in for them: it drives a real
// simulation and a real recorder, with every player moving and turning in every tick, and firing twice a second.
type crowd struct {
	sim.Rules
	sim  *sim.Sim
	rand *rand.Rand
	out  *bufio.Writer
	pack record.Packer
	err  error
}

type runner struct {
	Pos, Vel geom.Vec3 `net:"step=1/1024"`
	Aim      geom.Angles
	Health   int
	Ammo     [4]int `net:"owner"`
}

func (c *crowd) Start() {}

func (c *crowd) Happen(h *sim.Happening, _ *state.Seat) {
	k := c.sim.World.Game.Kinds[0]
	c.sim.Spawn(k, k.Layout.Zero(), sim.Spawn{Owner: h.Who, Owned: true})
}

func (c *crowd) Step(_ int, e *state.Entity) {
	const velocity, aim = 3, 6
	for axis := range 2 {
		e.Row[velocity+axis] += c.rand.Int64N(801) - 400 - e.Row[velocity+axis]/50 - e.Row[axis]/500
		e.Row[axis] += e.Row[velocity+axis] / 60
		e.Row[aim+axis] = (e.Row[aim+axis] + c.rand.Int64N(200)) & 0xffff
	}
	c.sim.Stepped(e)
}

func (c *crowd) Put(b record.Block) []byte {
	var packed bytes.Buffer
	c.Fail(c.pack.Pack(&packed, b))
	_, err := packed.WriteTo(c.out)
	c.Fail(err)
	return b.Data[:0]
}

func (c *crowd) Fail(err error) {
	if err != nil {
		c.err = err
	}
}

func (c *crowd) Stopped() bool { return c.err != nil }

func recordCrowd(b *testing.B, path string, players int, ticks int64) {
	layout, err := schema.Parse(reflect.TypeFor[runner](), schema.State, schema.Special{})
	must(b, err)
	controls, err := schema.Parse(reflect.TypeFor[struct{ X, Y int8 }](), schema.Input, schema.Special{})
	must(b, err)
	kind := &schema.Kind{Layout: layout}
	game := &schema.Game{Name: "crowd", Input: controls, Kinds: []*schema.Kind{kind}, Steps: []schema.Step{{Kind: kind}}}
	file, err := os.Create(path)
	must(b, err)
	c := &crowd{rand: rand.New(rand.NewPCG(1, 1)), out: bufio.NewWriter(file)}
	server := sim.NewAuthority(sim.Config{Game: game, Settings: state.Settings{Rate: 60, MaxRewind: 30}, Bind: func(s *sim.Sim) sim.Rules {
		c.sim = s
		return c
	}}, nil)
	outside := sim.Outside{Role: sim.Dedicated}
	server.Start(&outside)
	w := record.NewWriter(c, server, &outside, "")
	w.Start()
	for i := range players {
		outside.Happenings = append(outside.Happenings, sim.Happening{What: sim.Joined, Who: state.Player(i + 1)})
	}
	for tick := int64(1); tick <= ticks; tick++ {
		c.press(&outside, tick)
		w.Begin(&outside)
		c.pick(w, &outside, tick)
		server.Run(&outside)
		w.End()
		outside.Happenings = nil
	}
	w.Close()
	must(b, c.err)
	must(b, c.out.Flush())
	must(b, file.Close())
}

func (c *crowd) press(outside *sim.Outside, tick int64) {
	outside.Intents = outside.Intents[:0]
	for _, seat := range c.sim.World.Seats {
		look := input.Look{Yaw: uint16(tick*100 + c.rand.Int64N(50)), Pitch: uint16(c.rand.IntN(50))}
		at := input.ViewTime{Own: clock.At(tick - 2), Render: clock.At(tick-12) + clock.Time(c.rand.IntN(200)), Newest: tick - 9, Look: look}
		in := input.Intent{Command: &input.Command{Tick: tick, Row: []int64{c.rand.Int64N(3), c.rand.Int64N(3)}, Look: look, ViewTime: at}}
		if tick > 30 && (tick+int64(seat.ID))%30 == 0 {
			in.Presses = []input.Press{{Number: tick, Tick: tick, ViewTime: at}}
		}
		outside.Intents = append(outside.Intents, in)
	}
}

func (c *crowd) pick(w *record.Writer, outside *sim.Outside, tick int64) {
	world := c.sim.World
	for i, in := range outside.Intents {
		if len(in.Presses) == 0 {
			continue
		}
		var picks []view.Pick
		for _, e := range world.Of(world.Game.Kinds[0]) {
			arrival := view.Arrival{ID: e.ID, Kind: e.Kind, Owner: e.Owner, Audience: e.AudienceOf(world.Seats[i])}
			picks = append(picks, view.Pick{Arrival: arrival, Before: -1, At: tick - 12, After: tick - 11})
		}
		w.Picked(view.Part{Screen: i}, picks, true)
	}
}

// BenchmarkAnHourOf64Players times a seek, and reports what else docs/inspect.md quotes. Writing the
// recording takes about a minute; $HOUR names a file to keep it in.
func BenchmarkAnHourOf64Players(b *testing.B) {
	const ticks = 60 * 60 * 60
	path := os.Getenv("HOUR")
	if path == "" {
		path = filepath.Join(b.TempDir(), "hour.hcr")
	}
	if _, err := os.Stat(path); err != nil {
		recordCrowd(b, path, 64, ticks)
	}
	file, err := os.Open(path)
	must(b, err)
	defer file.Close()

	started := time.Now()
	r, err := Open("hour", file)
	must(b, err)
	in := New(nil)
	in.Show("", r)
	get[instant](b, in, "/instant?tick=60&who=1")
	first := time.Since(started)

	var slowest time.Duration
	seeks := rand.New(rand.NewPCG(2, 2))
	for b.Loop() {
		started = time.Now()
		get[instant](b, in, "/instant?tick=%d&who=7&entity=7", seeks.IntN(ticks))
		slowest = max(slowest, time.Since(started))
	}
	get[stretch](b, in, "/stretch?tick=100000&seconds=60&who=7&entity=7")
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	runtime.KeepAlive(in)
	b.ReportMetric(float64(first.Milliseconds()), "first-ms")
	b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
	b.ReportMetric(float64(memory.HeapAlloc>>20), "heap-MB")
}
