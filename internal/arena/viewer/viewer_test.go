package viewer

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/gfx/gfxtest"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/internal/arena/trial"
	"github.com/hindcast/hindcast/internal/arena/viewer/match"
	"github.com/hindcast/hindcast/lab"
)

// A bench is a viewer of a short brawl, and its host.
type bench struct {
	*Viewer
	shell.Host
	width int
}

func (*bench) Device() gfx.Device { return new(gfxtest.Device) }

func newBench(t *testing.T) *bench {
	var file bytes.Buffer
	var played *trial.Match
	_, err := trial.Run(t.Context(), trial.Config{Scenario: bot.Brawl, Duration: 10 * time.Second, Lab: lab.Config{Link: "rtt=150ms", Seed: 1},
		Player: lab.PlayerConfig{FrameRate: 60, MouseRate: 125},
		Start: func(m *trial.Match) error {
			played = m
			_, err := m.Server.Record(&file)
			return err
		}})
	if err != nil || played.Server.Close() != nil {
		t.Fatal(err)
	}
	b := &bench{Viewer: New("brawl", file.Bytes()), width: 1280}
	if err := b.Start(b); err != nil {
		t.Fatal(err)
	}
	for !b.survey.done {
		b.survey.findings = <-b.survey.news
	}
	b.refilter()
	return b
}

func (b *bench) frame() { b.Frame(b.last, shell.Size{Width: b.width, Height: 500, Scale: 1}) }

func (b *bench) press(key shell.Key) {
	b.Event(shell.Event{Kind: shell.KeyDown, Key: key})
	b.Event(shell.Event{Kind: shell.KeyUp, Key: key})
	b.frame()
}

// open inspects the first shot of a sort, and returns it.
func (b *bench) open(t *testing.T, wanted func(*match.Shot) bool) *match.Shot {
	row := slices.IndexFunc(b.list.rows, func(i int) bool { return wanted(&b.survey.shots[i]) })
	if row < 0 {
		t.Fatal("the brawl has no such shot")
	}
	b.openShot(row)
	b.frame()
	return &b.survey.shots[b.list.rows[row]]
}

func TestViewer(t *testing.T) {
	b := newBench(t)
	isHit := func(s *match.Shot) bool { return s.Hits > 0 }

	t.Run("a held Space pauses once", func(t *testing.T) {
		b.press(shell.Space)
		b.Event(shell.Event{Kind: shell.KeyDown, Key: shell.Space, Repeat: true})
		if b.Status().Playing {
			t.Error("it plays again")
		}
	})
	t.Run("someone who has yet to join keeps their name", func(t *testing.T) {
		b.press(shell.End)
		b.press("KeyE")
		name, _ := b.stage.Credit(b.follow)
		b.press(shell.Home)
		if len(b.players) > 0 || b.followName != name || name == "Someone" {
			t.Errorf("%q became %q among %v", name, b.followName, b.players)
		}
		b.watch(0)
	})
	t.Run("a missile has no Judged picture", func(t *testing.T) {
		b.open(t, isHit)
		b.press("Digit2")
		b.open(t, func(s *match.Shot) bool { return !s.Weapon.Hitscan() })
		b.press("Digit2")
		if side := b.Status().Side; side != "Real" {
			t.Errorf("it shows %s", side)
		}
	})
	t.Run("the target is outlined through walls", func(t *testing.T) {
		b.open(t, isHit)
		b.press("Digit3")
		if !slices.ContainsFunc(b.stage.Scene.Ghosts, func(g render.Ghost) bool { return g.Style.XRay && g.Style.Color.R == sideColors[sideReal].R }) {
			t.Error("a wall would hide it")
		}
	})
	t.Run("a hit on a grenade names no bystander", func(t *testing.T) {
		shot := b.open(t, isHit)
		shot.Hits, shot.Surface = 0, rules.MetGrenade
		b.openShot(b.list.selected)
		if facts := b.Status().Facts; !strings.HasPrefix(facts["Target"], "a grenade") || facts["Nearest"] != "" {
			t.Errorf("it says %v", facts)
		}
	})
	t.Run("the help lists the keys that do something", func(t *testing.T) {
		labels := map[shell.Key]string{shell.Space: "Space", shell.ArrowLeft: "←", shell.ArrowRight: "→", shell.ArrowUp: "↑",
			shell.ArrowDown: "↓", shell.Home: "Home", shell.End: "End", shell.Escape: "Esc", shell.Enter: "Enter", shell.Tab: "Tab",
			"Comma": ",", "Period": ".", "Minus": "-", "Equal": "=", "Slash": "/", "ShiftLeft": "Shift"}
		for letter := 'A'; letter <= 'Z'; letter++ {
			labels[shell.Key("Key"+string(letter))] = string(letter)
		}
		for digit := '0'; digit <= '9'; digit++ {
			labels[shell.Key("Digit"+string(digit))] = string(digit)
		}
		var listed []string
		for _, line := range keyHelp {
			listed = append(listed, strings.Fields(strings.Replace(line[0], "WASD", "W A S D", 1))...)
		}
		// acts presses a key with a shot open, on one of its pictures.
		acts := func(key shell.Key, side int) bool {
			b.watch(0)
			b.openShot(1 + slices.IndexFunc(b.list.rows[1:], func(i int) bool { return b.survey.shots[i].Weapon.Hitscan() }))
			b.showSide(side)
			b.clock.speed, b.hidePanels = 1, false
			before := b.Status()
			b.Event(shell.Event{Kind: shell.KeyDown, Key: key})
			defer b.Event(shell.Event{Kind: shell.KeyUp, Key: key})
			return !reflect.DeepEqual(b.Status(), before) || b.hidePanels || b.camera.held[key]
		}
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			does := acts(key, 0) || acts(key, 1)
			if does != slices.Contains(listed, labels[key]) {
				t.Errorf("that %s does something is %v, and the help has %v", key, does, listed)
			}
		}
	})
	t.Run("a narrow window leaves the middle free", func(t *testing.T) {
		b.width = 700
		b.press(shell.Escape)
		b.frame()
		turned := func(x float64) bool {
			before := b.camera.Aim
			b.Event(shell.Event{Kind: shell.Cursor, X: x, Y: 200})
			b.Event(shell.Event{Kind: shell.KeyDown, Key: shell.MouseLeft})
			b.frame()
			b.Event(shell.Event{Kind: shell.Cursor, X: x - 9, Y: 200})
			b.Event(shell.Event{Kind: shell.KeyUp, Key: shell.MouseLeft})
			b.frame()
			b.frame()
			return b.camera.Aim != before
		}
		if !turned(350+80) || !turned(350-80) {
			t.Error("a panel lies within 80 pixels of the middle")
		}
	})
}
