// Package zoo is a game with every type of field and every sort of part, for the tests of front ends.
package zoo

import (
	"fmt"
	"reflect"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Controls has buttons in an array too.
type Controls struct {
	Move   geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Look   hindcast.Look
	Fire   hindcast.Button
	Hotbar [2]hindcast.Button
	Emote  string `net:"max=8"`
}

// A Keeper is a player, who shows what their input has been.
type Keeper struct {
	Pos                    geom.Vec2
	Aim                    geom.Angles `net:"aim"`
	Secret                 string      `net:"server,max=8"`
	Fired, Released, Slots int
	Emote                  string `net:"max=8"`
	Hero                   Hero
	Bag                    []Item `net:"owner,max=8"`
}

// A Hero is what a player joins with.
type Hero struct {
	Name  string `net:"max=8"`
	Level uint8  `net:"min=0,max=9"`
}

// A Hat is attached to a keeper.
type Hat struct{ Pos geom.Vec2 }

// A Sheep has the fields of the starter game's player.
type Sheep struct {
	Pos, Vel            geom.Vec2
	Aim                 geom.Angles
	Health, Score       int
	LoadedAt, RespawnAt int64
	Name                string `net:"max=64"`
}

// Stats has the name of a client's call.
type Stats struct {
	Motto string `net:"max=16"`
	// Samples counts the specimens that were sent to the server, and equal to [Sample].
	Samples int
}

// Stow puts an item in the bag, and its amount in both grids.
type Stow struct{ Item Item }

// Stowed is predicted with the amount, and confirmed with one more.
type Stowed struct{ Amount int }

// Trip makes the rules panic on a client.
type Trip struct{}

// Herd replaces the sheep with so many.
type Herd struct{ Count int }

// A Photo is sent back to whoever uploads it.
type Photo struct {
	Title string `net:"max=8"`
}

// A Voxel is a cell with fields.
type Voxel struct {
	Solid  bool
	Height int16
}

// The definition, and the handles that tests read through.
var (
	Game      = hindcast.NewGame("zoo")
	Keepers   = hindcast.NewKind[Keeper](Game)
	Hats      = hindcast.NewKind[Hat](Game, hindcast.Attachable)
	Specimens = hindcast.NewKind[Specimen](Game)
	Flock     = hindcast.NewKind[Sheep](Game)
	Tally     = hindcast.NewSingleton(Game, Stats{Motto: "do not feed"})
	Tiles     = hindcast.NewGrid[uint8](Game, 64, 64)
	Voxels    = hindcast.NewVolume[Voxel](Game, 32, 32, 8)
	Stowings  = hindcast.NewEvent[Stowed](Game)
	Echoes    = hindcast.NewMessage[Specimen](Game)
	Herds     = hindcast.NewRequest(Game, herd)

	input  = hindcast.NewInput[Controls](Game)
	heroes = hindcast.NewJoinData[Hero](Game)
	stows  = hindcast.NewAction[Stow](Game)
	trips  = hindcast.NewAction[Trip](Game)
)

func init() {
	hindcast.NewRequest(Game, echo)
	var photos *hindcast.Transfer[Photo]
	photos = hindcast.NewTransfer(Game, 1<<16, func(t *hindcast.Tick, from hindcast.PlayerID, p Photo, data []byte) {
		_, _ = photos.Send(t, hindcast.Only(from), p, data) // the test is waiting for it
	})
	Game.OnStart(func(t *hindcast.Tick) { Specimens.Spawn(t, Sample()) })
	Game.OnJoin(join)
	Keepers.Step(keep)
}

func join(t *hindcast.Tick, j hindcast.Join) {
	hero, _ := heroes.Of(t, j.Who)
	keeper := Keepers.Spawn(t, Keeper{Hero: hero, Secret: "hidden"}, hindcast.OwnedBy(j.Who))
	t.Attach(Hats.Spawn(t, Hat{}, hindcast.OwnedBy(j.Who)), keeper)
}

func keep(t *hindcast.Tick, k *Keeper) {
	in := input.Of(t)
	k.Pos = k.Pos.AddScaled(in.Move, t.Dt())
	k.Emote = in.Emote
	for range in.Fire.Presses() {
		k.Fired++
	}
	for range in.Fire.Releases() {
		k.Released++
	}
	for range in.Hotbar[1].Presses() {
		k.Slots++
	}
	for s := range stows.All(t) {
		stow(t, k, s.Item)
	}
	for range trips.All(t) {
		var safe *Keeper
		t.Server(func() { safe = k })
		safe.Slots++
	}
}

func stow(t *hindcast.Tick, k *Keeper, item Item) {
	k.Bag = append(k.Bag, item)
	Tiles.Set(t, 33, 2, uint8(item.Amount))
	Voxels.Set(t, 1, 2, 5, Voxel{Solid: true, Height: int16(-item.Amount)})
	event := Stowed{item.Amount}
	t.Server(func() { event.Amount++ })
	Stowings.Emit(t, event)
}

func echo(t *hindcast.Tick, from hindcast.PlayerID, s Specimen) {
	if reflect.DeepEqual(s, Sample()) {
		Tally.Edit(t, func(s *Stats) { s.Samples++ })
	}
	_ = Echoes.Send(t, hindcast.Only(from), s) // the test is waiting for it
}

func herd(t *hindcast.Tick, _ hindcast.PlayerID, h Herd) {
	for id := range Flock.All(t) {
		t.Remove(id)
	}
	for i := range h.Count {
		Flock.Spawn(t, Sheep{Pos: geom.Vec2{X: float64(i), Y: 1}, Health: 100, LoadedAt: int64(i), Name: fmt.Sprint("Sheep ", i)})
	}
}
