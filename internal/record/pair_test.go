package record_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Blow struct{ Amount int }

type (
	Coin struct{ Worth int }
	Box  struct {
		Pos    geom.Vec2
		Stats  struct{ HP, Armour int }
		Weight int
		Label  string `net:"max=20"`
		Coins  []Coin `net:"max=9"`
		Dents  [3]Coin
		Owner  string `net:"max=8"`
		Gone   bool
	}
	Piece struct {
		Value int `net:"was=Worth"`
	}
	Crate struct {
		Place  geom.Vec2 `net:"was=Where,was=Pos"`
		Health int       `net:"was=Stats.HP,max=100"`
		Stats  struct {
			Armour int
			Mass   float64 `net:"was=.Weight"`
		}
		Label  string   `net:"max=6"`
		Purse  []Piece  `net:"max=2,was=Coins"`
		Dents  [2]Piece `net:"owner"`
		Owner  int
		Weight int
	}
	Cell struct {
		Depth int `net:"was=Worth"`
	}
)

// oldMatch records a box, a tile, and in each tick a kill of 1 and a heal of 2.
func oldMatch(t *testing.T) (*hindcast.Game, [2]*hindcast.Event[Blow], []byte) {
	g := hindcast.NewGame("depot")
	boxes, tiles := hindcast.NewKind[Box](g), hindcast.NewGrid[Coin](g, 4, 4)
	kills, heals := hindcast.NewEvent[Blow](g), hindcast.NewEvent[Blow](g)
	g.OnStart(func(t *hindcast.Tick) {
		boxes.Spawn(t, Box{Pos: geom.Vec2{X: 3, Y: 4}, Stats: struct{ HP, Armour int }{250, 7}, Weight: 12, Label: "añejo ñandú",
			Coins: []Coin{{1}, {2}, {3}}, Dents: [3]Coin{{4}, {5}, {6}}, Owner: "red"})
		tiles.Set(t, 1, 2, Coin{9})
	})
	g.ServerStep(func(t *hindcast.Tick) {
		kills.Emit(t, Blow{1})
		heals.Emit(t, Blow{2})
	})
	var file bytes.Buffer
	m := must(lab.New(g, lab.Config{}))
	must(m.Server.Record(&file))
	m.Run(time.Second)
	if err := m.Server.Close(); err != nil {
		t.Fatal(err)
	}
	return g, [2]*hindcast.Event[Blow]{kills, heals}, file.Bytes()
}

func amounts(r *hindcast.Replay, events ...*hindcast.Event[Blow]) string {
	must(r.View(5, 0))
	v := must(r.View(6, 0))
	got := make([][]int, len(events))
	for i, e := range events {
		for o := range e.All(v) {
			got[i] = append(got[i], o.Value.Amount)
		}
	}
	return fmt.Sprint(got)
}

func TestRenamedTypesAndFieldsAreFound(t *testing.T) {
	_, _, file := oldMatch(t)
	g := hindcast.NewGame("depot")
	newBoxes := hindcast.NewKind[Box](g)
	crates := hindcast.Named("Crate", hindcast.NewKind[Crate](g), "Carton", "Box")
	tiles := hindcast.Named("Ground", hindcast.NewGrid[Cell](g, 4, 4), "Grid[Coin]")
	heals := hindcast.Named("Heal", hindcast.NewEvent[Blow](g), "Blow#2")
	kills := hindcast.Named("Kill", hindcast.NewEvent[Blow](g), "Blow#1")
	r := must(hindcast.OpenReplay(g, bytes.NewReader(file)))

	want := Crate{Place: geom.Vec2{X: 3, Y: 4}, Health: 100, Label: "añejo", Purse: []Piece{{1}, {2}}, Dents: [2]Piece{{4}, {5}}}
	want.Stats.Armour, want.Stats.Mass = 7, 12
	v := must(r.View(5, 0))
	if crates.Len(v) != 1 || newBoxes.Len(v) != 0 || tiles.Get(v, 1, 2).Depth != 9 {
		t.Fatal(crates.Len(v), newBoxes.Len(v), tiles.Get(v, 1, 2))
	}
	for _, got := range crates.All(v) {
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if got := amounts(r, kills, heals); got != "[[1] [2]]" {
		t.Error(got)
	}
	if got, want := r.Unmatched(), []string{
		"kind Box is not in the recording",
		"field Crate.Dents[2].Worth is only in the recording",
		"field Crate.Owner has another type in the recording",
		"field Crate.Gone is only in the recording",
		"field Crate.Weight is not in the recording",
	}; !slices.Equal(got, want) {
		t.Errorf("unmatched:\n%s", strings.Join(got, "\n"))
	}
}

func TestANarrowedStringIsCutBetweenCharacters(t *testing.T) {
	type Box struct {
		Label string `net:"max=8"`
	}
	_, _, file := oldMatch(t)
	g := hindcast.NewGame("depot")
	boxes := hindcast.NewKind[Box](g)
	var got []string
	for _, box := range boxes.All(must(must(hindcast.OpenReplay(g, bytes.NewReader(file))).View(5, 0))) {
		got = append(got, box.Label)
	}
	if !slices.Equal(got, []string{"añejo "}) {
		t.Errorf("%q", got)
	}
}

func TestTypesThatShareAStructAreNotPairedByOrder(t *testing.T) {
	old, events, file := oldMatch(t)
	r := must(hindcast.OpenReplay(old, bytes.NewReader(file)))
	if got := amounts(r, events[0], events[1]); got != "[[1] [2]]" || len(r.Unmatched()) > 0 {
		t.Error("the game that recorded them has", got, r.Unmatched())
	}
	for _, count := range []int{1, 2, 3} {
		g := hindcast.NewGame("depot")
		var events []*hindcast.Event[Blow]
		for range count {
			events = append(events, hindcast.NewEvent[Blow](g))
		}
		r := must(hindcast.OpenReplay(g, bytes.NewReader(file)))
		if got := amounts(r, events...); strings.ContainsAny(got, "12") || !strings.Contains(fmt.Sprint(r.Unmatched()), "event Blow#2 of the recording") {
			t.Error("a game with", count, "has", got, r.Unmatched())
		}
	}
}

func TestBadNamesAreRefused(t *testing.T) {
	type Bare struct {
		N int `net:"was"`
	}
	for want, define := range map[string]func(*hindcast.Game){
		"former name":         func(g *hindcast.Game) { hindcast.NewKind[Bare](g) },
		"empty name":          func(g *hindcast.Game) { hindcast.Named("", hindcast.NewKind[Coin](g)) },
		`be named "big coin"`: func(g *hindcast.Game) { hindcast.Named("big coin", hindcast.NewKind[Coin](g)) },
	} {
		g := hindcast.NewGame("depot")
		define(g)
		if _, err := lab.New(g, lab.Config{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A game's programmer knows a grid by the name of its cell's struct, which a kind may have too.
func TestAGridIsFoundByTheNameOfItsCells(t *testing.T) {
	type Nested struct {
		Seam struct {
			Depth int `net:"was=.Worth"`
		}
	}
	record := func(name string) []byte {
		g := hindcast.NewGame("depot")
		tiles := hindcast.NewGrid[Coin](g, 4, 4)
		if name != "" {
			hindcast.Named(name, tiles)
		} else {
			hindcast.NewKind[Coin](g)
		}
		g.OnStart(func(t *hindcast.Tick) { tiles.Set(t, 1, 2, Coin{9}) })
		var file bytes.Buffer
		m := must(lab.New(g, lab.Config{}))
		must(m.Server.Record(&file))
		m.Run(time.Second)
		must(0, m.Server.Close())
		return file.Bytes()
	}
	type reader func(*hindcast.View) int
	cells := func(name string, formerly ...string) func(*hindcast.Game) reader {
		return func(g *hindcast.Game) reader {
			tiles := hindcast.Named(name, hindcast.NewGrid[Cell](g, 4, 4), formerly...)
			return func(v *hindcast.View) int { return tiles.Get(v, 1, 2).Depth }
		}
	}
	coins := func(g *hindcast.Game) reader {
		tiles := hindcast.NewGrid[Coin](g, 4, 4)
		return func(v *hindcast.View) int { return tiles.Get(v, 1, 2).Worth }
	}
	for name, c := range map[string]struct {
		stored string
		build  func(*hindcast.Game) reader
	}{
		"as a former name":               {"", cells("Ground", "Coin")},
		"as its own name":                {"", cells("Coin")},
		"as a former name that it chose": {"Floor", cells("Ground", "Floor")},
		"once its struct has the name":   {"Coin", coins},
		"beside a new grid that takes the name": {"", func(g *hindcast.Game) reader {
			cells("Coin")(g)
			return coins(g)
		}},
		"with a field's path from the cell": {"", func(g *hindcast.Game) reader {
			tiles := hindcast.Named("Ground", hindcast.NewGrid[Nested](g, 4, 4), "Coin")
			return func(v *hindcast.View) int { return tiles.Get(v, 1, 2).Seam.Depth }
		}},
	} {
		g := hindcast.NewGame("depot")
		read := c.build(g)
		r := must(hindcast.OpenReplay(g, bytes.NewReader(record(c.stored))))
		if got := read(must(r.View(5, 0))); got != 9 {
			t.Errorf("%s: the cell is %d, and %q", name, got, r.Unmatched())
		}
	}
}
