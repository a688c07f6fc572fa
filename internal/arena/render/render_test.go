package render

import (
	"math"
	"testing"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/gfx/gfxtest"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

var screen = shell.Size{Width: 2560, Height: 1440, Scale: 2}

// rig draws a busy match on a counting device.
type rig struct {
	*Renderer
	device *gfxtest.Device
	ui     *ui.UI
	scene  Scene
	slider float64
}

func newRig(t testing.TB) *rig {
	g := &rig{device: new(gfxtest.Device)}
	var err error
	if g.Renderer, err = New(g.device); err != nil {
		t.Fatal(err)
	}
	if g.ui, err = ui.New(g.device); err != nil {
		t.Fatal(err)
	}
	g.Quality = High
	g.scene = Scene{Map: level.Get(0), Camera: Camera{Pos: vec{X: -25, Y: -25, Z: 3}, Aim: geom.Angles{Yaw: 45}}}
	return g
}

func (g *rig) frame() {
	s := &g.scene
	s.Reset()
	s.Seconds += 1.0 / 60
	s.Hands = Hands{Shown: true, SinceShot: 0.01}
	for i := range 32 {
		pose := body.Pose{Pos: s.Map.Spawns[i].Pos, Aim: geom.Angles{Pitch: float64(i%3-1) * 90}}
		s.Players = append(s.Players, Player{Pose: pose, Color: PlayerColor(i), Weapon: Weapon(i % 5), SinceShot: 0.01, SinceDeath: float64(i%4) / 2})
		bones := pose.Figure()
		s.AddGhost(bones[:], GhostStyle{Color: ui.Bad, XRay: i%2 == 0})
		s.Lines = append(s.Lines, Line{From: pose.Pos, Color: ui.Good, XRay: i%2 == 0})
	}
	for k := range Bolt + 1 {
		s.Projectiles = append(s.Projectiles, Projectile{ID: uint64(k), Kind: k, Pos: vec{X: math.Mod(20*s.Seconds, 20), Z: 5}})
	}
	s.Monsters = append(s.Monsters, Monster{})
	g.Trigger(Effect{Kind: EffectKind(g.effects.count) % effectKinds})
	g.Draw(time.Time{}, screen, s)
	panel := g.ui.Panel(g.ui.Begin(screen))
	g.ui.Slider(panel.Row(ui.SliderHeight), "Latency", &g.slider, ui.Range{Max: 400, Unit: " ms"})
	g.ui.Paragraph(&panel, "Some words to wrap", ui.Body)
	g.ui.End()
}

func TestABusyFrameTakesFewDrawCallsAndNoMemory(t *testing.T) {
	g := newRig(t)
	for range 400 {
		g.frame()
	}
	g.device.Draws, g.device.Instances = 0, 0
	g.frame()
	t.Logf("%d draw calls, %d instances", g.device.Draws, g.device.Instances)
	if d := g.device; d.Draws >= 30 || d.Instances < 32*body.FigureBones || d.NotFinite > 0 {
		t.Errorf("%+v", *d)
	}
	if n := testing.AllocsPerRun(30, g.frame); n > 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func TestEffectsEndPauseAndCancel(t *testing.T) {
	g := newRig(t)
	drawn := func(seconds float64) int {
		g.scene.Seconds, g.device.Instances = seconds, 0
		g.Draw(time.Time{}, screen, &g.scene)
		return g.device.Instances
	}
	before, later := drawn(1), drawn(9)
	g.Trigger(Effect{Kind: Explosion, Key: 7})
	one := drawn(1)
	g.Trigger(Effect{Kind: Explosion, Key: 8})
	g.Cancel(8)
	if paused := drawn(1); one <= before || paused != one {
		t.Errorf("instances: %d with no explosion, %d with one, %d with another cancelled", before, one, paused)
	}
	if n := drawn(9); n != later {
		t.Errorf("%d instances after the explosion, want %d", n, later)
	}
}

func TestProjectAgreesWithTheShaders(t *testing.T) {
	g := newRig(t)
	g.frame()
	p := vec{X: 3, Y: -8, Z: 7}
	var clip [4]float32
	for i := range clip {
		row := g.uniforms[4*(uClip+i):]
		clip[i] = row[0]*3 - row[1]*8 + row[2]*7 + row[3]
	}
	x, y, ok := g.Project(p)
	if dx, dy := x-640*(1+clip[0]/clip[3]), y-360*(1-clip[1]/clip[3]); !ok || dx*dx+dy*dy > 0.01 || x <= 640 || y >= 360 {
		t.Errorf("projected to %v, %v, %v; clip space %v", x, y, ok, clip)
	}
	if _, _, ok := g.Project(vec{X: -40, Y: -40}); ok {
		t.Error("a point behind the camera is in view")
	}
}

func TestTheDeadLieOnTheFloor(t *testing.T) {
	bones, _ := collapse(body.Pose{Pos: vec{Z: 5}, Crouch: 1, Speed: 7}, vec{Z: 4}, 2)
	for i, b := range bones {
		if min(b.A.Z, b.B.Z) < 3.95 || max(b.A.Z, b.B.Z) > 4.5 {
			t.Errorf("bone %d is at %v", i, b.Capsule)
		}
	}
}

func TestEveryMapFitsItsLightmap(t *testing.T) {
	for i := range level.Count {
		var patches []patch
		for _, f := range level.Get(i).Faces() {
			patches = append(patches, newPatch(f))
		}
		if !pack(level.Get(i), patches, texelsPerMetre) {
			t.Errorf("map %d does not fit at full density", i)
		}
	}
}

func TestQualityFollowsTheFrameRate(t *testing.T) {
	for name, c := range map[string]struct {
		frame func(tier) time.Duration
		want  int
	}{
		"fast":           {func(tier) time.Duration { return 16667 * time.Microsecond }, 0},
		"held to 30 Hz":  {func(tier) time.Duration { return 33333 * time.Microsecond }, 0},
		"bound by fill":  {func(t tier) time.Duration { return time.Duration(t.maxPixels * 22) }, 3},
		"slow at a size": {func(t tier) time.Duration { return time.Duration(t.maxPixels * 900) }, len(tiers) - 1},
	} {
		g, now := newGovernor(false), time.Unix(0, 0)
		for range 3000 {
			now = now.Add(c.frame(g.choose(Auto, now)))
		}
		if g.index != c.want {
			t.Errorf("%s: tier %d, want %d", name, g.index, c.want)
		}
	}
}

func BenchmarkFrame(b *testing.B) {
	g := newRig(b)
	g.frame()
	for b.Loop() {
		g.frame()
	}
}
