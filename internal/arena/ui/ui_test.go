package ui

import (
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/arena/gfx/gfxtest"
	"github.com/hindcast/hindcast/internal/arena/shell"
)

var box = Rect{100, 100, 214, 36}

func newUI(t *testing.T) *UI {
	u, err := New(new(gfxtest.Device))
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func (u *UI) frame(draw func()) {
	u.Begin(shell.Size{Width: 1600, Height: 1200, Scale: 2})
	draw()
	u.End()
}

func (u *UI) drag(from, to Point) {
	u.Event(shell.Event{Kind: shell.Cursor, X: float64(from.X), Y: float64(from.Y)})
	u.Event(shell.Event{Kind: shell.KeyDown, Key: shell.MouseLeft})
	u.Event(shell.Event{Kind: shell.Cursor, X: float64(to.X), Y: float64(to.Y)})
	u.Event(shell.Event{Kind: shell.KeyUp, Key: shell.MouseLeft})
}

func TestAClickBetweenTwoFramesCountsOnce(t *testing.T) {
	u, clicks := newUI(t), 0
	draw := func() {
		if u.Button(box, "Play") {
			clicks++
		}
	}
	u.drag(box.Center(), box.Center())
	u.frame(draw)
	u.frame(draw)
	u.drag(Point{}, box.Center())
	u.frame(draw)
	u.Event(shell.Event{Kind: shell.GrabChanged, On: true})
	u.Event(shell.Event{Kind: shell.KeyDown, Key: shell.MouseLeft})
	u.Event(shell.Event{Kind: shell.KeyUp, Key: shell.MouseLeft})
	u.frame(draw)
	if clicks != 1 {
		t.Errorf("%d clicks, want 1", clicks)
	}
}

func TestClicksWithinOneSlowFrameAllCount(t *testing.T) {
	u, on, changes := newUI(t), false, 0
	for range 3 {
		u.drag(box.Center(), box.Center())
	}
	for range 5 {
		u.frame(func() {
			if u.Toggle(box, "Rewind", &on) {
				changes++
			}
		})
	}
	if changes != 3 || !on {
		t.Errorf("%d changes, on %v", changes, on)
	}
}

func TestSliderSnapsAndClamps(t *testing.T) {
	u, v := newUI(t), 0.0
	for x, want := range map[float32]float64{209: 200, 900: 400, -50: 0} {
		u.drag(Point{150, 130}, Point{x, 500})
		u.frame(func() { u.Slider(box, "Latency", &v, Range{Max: 400, Step: 10}) })
		if v != want {
			t.Errorf("dragged to %v: %v, want %v", x, v, want)
		}
	}
}

func TestTextFieldEditsWholeRunes(t *testing.T) {
	u, text, entered := newUI(t), "", false
	u.frame(func() { u.TextField(box, &text, "", 10) })
	u.drag(box.Center(), box.Center())
	for _, r := range "añé界x界" {
		if !u.Event(shell.Event{Kind: shell.Text, Rune: r}) {
			t.Errorf("%c went to the game as well", r)
		}
	}
	for _, k := range []shell.Key{shell.ArrowLeft, shell.Backspace, shell.Home, shell.Delete, shell.Enter} {
		u.Event(shell.Event{Kind: shell.KeyDown, Key: k})
	}
	u.frame(func() { entered = u.TextField(box, &text, "", 10) })
	if text != "ñéx" || !entered || u.Typing() {
		t.Errorf("text %q, entered %v, typing %v", text, entered, u.Typing())
	}
}

func TestAFullFieldShowsItsLimit(t *testing.T) {
	u, name := newUI(t), ""
	quads := func(e shell.Event) int {
		u.Event(e)
		for range 2 {
			u.frame(func() { u.TextField(box, &name, "", 4) })
		}
		return len(u.quads)
	}
	u.Focus(&name)
	letter := shell.Event{Kind: shell.Text, Rune: 'я'}
	one, two, refused := quads(letter), quads(letter), quads(letter)
	if again := quads(shell.Event{Kind: shell.KeyDown, Key: shell.Backspace}); refused <= two || again != one || name != "я" {
		t.Errorf("drew %d, %d, %d and %d, and holds %q", one, two, refused, again, name)
	}
}

func TestWhichTextIsShapedAsAWhole(t *testing.T) {
	for text, want := range map[string]bool{"é Ω я · … ←": false, "e\u0301": true, "سلام": true, "שלום": true, "नमस्ते": true, "a 👍🏽": true} {
		if needsShaping(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestListDrawsOnlyRowsInView(t *testing.T) {
	u, scroll, selected, rows := newUI(t), Scroll{Offset: 1e9}, -1, 0
	u.drag(Point{110, 130}, Point{110, 130})
	u.frame(func() { u.List(box, &scroll, 1000, 18, &selected, func(int, Rect) { rows++ }) })
	if rows != 2 || selected != 999 {
		t.Errorf("drew %d rows and selected %d", rows, selected)
	}
}

func TestWrappingKeepsEveryWord(t *testing.T) {
	u := newUI(t)
	const text = "the quick brown\nfox \xff jumps overthelazydogagainandagain"
	for _, width := range []float32{-1, 30, 100, 1000} {
		got := ""
		for rest, line := text, ""; rest != ""; got += line {
			line, rest = u.breakLine(rest, Body, width)
		}
		if squeeze := strings.NewReplacer(" ", "", "\n", ""); squeeze.Replace(got) != squeeze.Replace(text) {
			t.Errorf("width %v: %q", width, got)
		}
	}
}

func TestAFullAtlasRecovers(t *testing.T) {
	u := newUI(t)
	u.frame(func() {
		for size := float32(60); size < 100; size++ {
			u.Text(Point{}, "WMQO", Body.Sized(size))
		}
	})
	if !u.atlas.full {
		t.Fatal("the atlas did not fill")
	}
	u.frame(func() {
		if u.glyph('a', Body).w == 0 {
			t.Error("no glyph in the next frame")
		}
	})
}
