package panel_test

import (
	"image/color"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/panel"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

type walker struct{ X float64 }

// A rig is a match of one player, who works the panel by what it draws.
type rig struct {
	*testing.T
	*panel.Panel
	server *hindcast.Server
	client *hindcast.Client
	now    time.Time
	wish   *bool
	rows   map[string]float64 // where each text was drawn
}

func (r *rig) Rect(x, y, width, height float64, _ color.NRGBA) {
	if x < 0 || y < 0 || x+width > panel.Width || y+height > r.Height() {
		r.Errorf("%v, %v by %v, %v is off the panel", x, y, width, height)
	}
}

func (r *rig) Text(_, y float64, text string, _ bool, _ color.NRGBA) { r.rows[text] = y }

func newRig(t *testing.T, attached bool) *rig {
	game := hindcast.NewGame("walk")
	walkers, rewind := hindcast.NewKind[walker](game), panel.NewSwitch(game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { walkers.Spawn(t, walker{}, hindcast.OwnedBy(j.Who)) })
	walkers.Step(func(_ *hindcast.Tick, w *walker) { w.X++ })
	r := &rig{T: t, now: time.Unix(1e9, 0)}
	if attached {
		rewind.Attach(func(on bool) { r.wish = &on })
	}
	memory := transport.NewMemory()
	link, _ := degrade.Wrap(memory.Dial(), "rtt=40ms", degrade.Seed(1))
	r.server, _ = hindcast.NewServer(game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{memory}})
	r.client, _ = hindcast.NewClient(game, hindcast.ClientConfig{Endpoint: link})
	r.Panel = panel.New(panel.Config{Client: r.client, Link: link, Rewind: rewind})
	r.Open = true
	r.play(2 * time.Second)
	return r
}

func (r *rig) play(d time.Duration) {
	for end := r.now.Add(d); r.now.Before(end); r.now = r.now.Add(2 * time.Millisecond) {
		r.server.Update(r.now)
		if r.wish != nil {
			r.server.SetRewind(*r.wish)
			r.wish = nil
		}
		r.client.Frame(r.now)
		r.Update(r.now, panel.Input{X: -1})
	}
	r.rows = map[string]float64{}
	r.Draw(r)
}

// click presses on the row of a label, at a share of the panel's width.
func (r *rig) click(label string, share float64) {
	r.Helper()
	y, ok := r.rows[label]
	if !ok || !r.Update(r.now, panel.Input{X: share * panel.Width, Y: y + 5, Down: true}) {
		r.Fatalf("%s cannot be clicked", label)
	}
	r.play(3 * time.Second)
}

func (r *rig) shows(part string) bool {
	for text := range r.rows {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func TestSlidersChangeTheLinkAndTheRates(t *testing.T) {
	r := newRig(t, false)
	r.click("Round trip", 0.5)
	r.click("Snapshots", 0)
	if s := r.client.Stats(); s.RoundTrip < 245*time.Millisecond || s.RoundTrip > 260*time.Millisecond || s.SnapshotRate != 10 || !r.shows("250 ms") {
		t.Errorf("%+v is drawn as %v", s, r.rows)
	}
	r.Update(r.now, panel.Input{X: -1, Key: panel.KeyUp})
	r.Update(r.now, panel.Input{X: -1, Key: panel.KeyLeft})
	r.play(time.Second)
	if rate := r.client.Stats().CommandRate; rate != 59 || r.Height() > 640 {
		t.Errorf("the keys left the command rate at %d, on a panel %v high", rate, r.Height())
	}
}

func TestOnlyAnOpenPanelTakesAClickThatStartsOnIt(t *testing.T) {
	r := newRig(t, false)
	on := panel.Input{X: 100, Y: r.rows["Prediction"] + 5, Down: true}
	if r.Update(r.now, panel.Input{X: -5, Down: true}) || r.Update(r.now, on) {
		t.Error("a shot that was dragged over the panel was taken")
	}
	r.play(time.Second)
	r.Open = false
	if r.Update(r.now, on) {
		t.Error("a closed panel took a click")
	}
	r.Open = true
	r.play(time.Second)
	if r.shows("off") {
		t.Error("one of them flipped a switch")
	}
	r.click("Prediction", 0.9)
	if !r.shows("off") {
		t.Error("a real click did not")
	}
}

func TestRewindIsSwitchedOnlyWhereTheServerLetsIt(t *testing.T) {
	for _, attached := range []bool{true, false} {
		r := newRig(t, attached)
		r.click("Rewind", 0.9)
		if r.client.Stats().Rewind == attached || r.shows("keeps the switch") == attached {
			t.Errorf("attached %t: %v", attached, r.rows)
		}
		r.server.SetRewind(true) // as another player might
		r.play(time.Second)
		if attached && (r.shows("keeps the switch") || r.shows("off")) {
			t.Errorf("another's wish is drawn as %v", r.rows)
		}
	}
}
