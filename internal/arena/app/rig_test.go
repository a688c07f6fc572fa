package app

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/app/apptest"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/gfx/gfxtest"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/transport"
)

const (
	step      = 2 * time.Millisecond
	frameTime = 14 * time.Millisecond
)

// A rig is a server, the app under test and other players, in virtual time.
type rig struct {
	*App
	t      *testing.T
	now    time.Time
	rules  *rules.Arena
	server *hindcast.Server
	line   *transport.Memory
	others []*hindcast.Client

	device            gfxtest.Device
	kept, query       map[string]string
	wantGrab          bool
	hidden, serverOff bool
	rewindAsked       []bool
	idleAt, frameAt   time.Time
}

func newRig(t *testing.T, config hindcast.ServerConfig, options Options) *rig {
	r := &rig{t: t, now: time.Unix(1e9, 0), line: transport.NewMemory(), kept: map[string]string{}, query: map[string]string{"name": "Ann"}}
	r.rules = apptest.Rules(rules.Options{SwitchRewind: func(on bool) { r.rewindAsked = append(r.rewindAsked, on) }})
	config.Endpoints = []transport.Endpoint{r.line}
	var err error
	r.server, err = hindcast.NewServer(r.rules.Game, config)
	r.must(err)
	options.Dial = func() (transport.Endpoint, error) { return r.line.Dial(), nil }
	options.Carrier = func() (string, error) { return "Memory", nil }
	r.App = New(options)
	r.must(r.Start(r))
	t.Cleanup(func() {
		if r.device.NotFinite > 0 {
			t.Errorf("%d values drawn were not finite", r.device.NotFinite)
		}
	})
	return r
}

// playing returns a rig whose app has joined at 200 ms, after one other player.
func playing(t *testing.T) *rig {
	r := newRig(t, hindcast.ServerConfig{}, Options{Link: "rtt=200ms"})
	r.addOther("Bob")
	r.run(100 * time.Millisecond)
	r.tap(shell.Enter)
	r.run(2500 * time.Millisecond)
	if s := r.Status(); s.State != "playing" || !s.Grabbed || len(s.Players) != 2 {
		t.Fatalf("after Enter: %+v", s)
	}
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) Device() gfx.Device           { return &r.device }
func (r *rig) Grab(on bool)                 { r.wantGrab = on }
func (r *rig) Setting(key string) string    { return r.kept[key] }
func (r *rig) SetSetting(key, value string) { r.kept[key] = value }
func (r *rig) Query(name string) string     { return r.query[name] }
func (r *rig) SetVSync(bool)                {}
func (r *rig) Copy(string)                  {}
func (r *rig) Quit()                        {}

func (r *rig) addOther(name string) {
	c, err := hindcast.NewClient(r.rules.Game, hindcast.ClientConfig{Endpoint: r.line.Dial(), Name: name})
	r.must(err)
	r.others = append(r.others, c)
}

// control reports input for the first of the other players.
func (r *rig) control(change func(*rules.Input)) { r.rules.Input.Report(r.others[0], r.now, change) }

func (r *rig) run(d time.Duration) {
	for end := r.now.Add(d); r.now.Before(end); {
		r.now = r.now.Add(step)
		if !r.serverOff {
			r.server.Update(r.now)
		}
		if r.wantGrab != r.grabbed {
			r.send(shell.Event{Kind: shell.GrabChanged, On: r.wantGrab})
		}
		if !r.now.Before(r.idleAt) {
			if r.idleAt = r.Idle(r.now); r.hidden {
				r.idleAt = r.now.Add(time.Second)
			}
		}
		if !r.now.Before(r.frameAt) {
			for _, c := range r.others {
				c.Frame(r.now)
			}
			if r.frameAt = r.now.Add(frameTime); !r.hidden {
				r.frame()
			}
		}
	}
}

func (r *rig) frame() { r.Frame(r.now, shell.Size{Width: 1280, Height: 720, Scale: 1}) }

func (r *rig) send(e shell.Event) {
	e.Time = r.now
	r.Event(e)
}

func (r *rig) tap(key shell.Key) {
	r.send(shell.Event{Kind: shell.KeyDown, Key: key})
	r.send(shell.Event{Kind: shell.KeyUp, Key: key})
}

func (r *rig) write(text string) {
	for _, letter := range text {
		r.send(shell.Event{Kind: shell.Text, Rune: letter})
	}
}

func (r *rig) click(x, y float64) {
	r.send(shell.Event{Kind: shell.Cursor, X: x, Y: y})
	r.tap(shell.MouseLeft)
	r.run(3 * frameTime)
}

func (r *rig) player(name string) PlayerStatus {
	r.t.Helper()
	for _, p := range r.Status().Players {
		if p.Name == name {
			return p
		}
	}
	r.t.Fatalf("%s is not drawn", name)
	return PlayerStatus{}
}

func (r *rig) aimAt(p geom.Vec3) {
	camera, scale := r.Status().Camera, degreesPerCount*r.settings.sensitivity
	turn := camera.Aim.To(geom.Toward(p.Sub(camera.Pos)))
	r.send(shell.Event{Kind: shell.Look, DX: -turn.Yaw / scale, DY: -turn.Pitch / scale})
}
