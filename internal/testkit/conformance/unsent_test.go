package conformance

import (
	"runtime"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// These tests hold that a client pays nothing for the fields that it is not sent, and draws the rest as they are.

// A crowding is how a thousand entities of one kind behave.
type crowding struct{ move, attached bool }

const crowdSize = 1000

// defineCrowd defines a kind that has a crowd if it is the chosen one, and returns a count of those in a view.
func defineCrowd[T any](d *duel, how crowding, chosen bool, place func(*T) *geom.Vec3) func(hindcast.Source) int {
	var options []hindcast.KindOption
	if how.attached {
		options = append(options, hindcast.Attachable)
	}
	kind := hindcast.NewKind[T](d.game, options...)
	if chosen {
		d.game.OnStart(func(tk *hindcast.Tick) {
			leader := kind.Spawn(tk, *new(T))
			for range crowdSize - 1 {
				if id := kind.Spawn(tk, *new(T)); how.attached {
					tk.Attach(id, leader)
				}
			}
		})
	}
	if how.move {
		kind.Step(func(_ *hindcast.Tick, v *T) { place(v).X += 0.25 })
	}
	return kind.Len
}

// clientBytesForEach returns what a second client costs for each entity of a crowd. It draws two pictures:
// the frame, and Client.Newest. The game has the same kinds whichever is chosen, as each costs something once.
func clientBytesForEach(t *testing.T, how crowding, chosen string) int64 {
	type Plain struct{ Pos geom.Vec3 }
	type Guard struct {
		Route [400]int32 `net:"server"`
		Pos   geom.Vec3
	}
	type Chest struct {
		Pos   geom.Vec3
		Loot  [200]bool `net:"owner"`
		Marks [200]bool `net:"group"`
	}
	d := newDuel(t)
	d.quiet = true
	count := map[string]func(hindcast.Source) int{
		"plain": defineCrowd(d, how, chosen == "plain", func(v *Plain) *geom.Vec3 { return &v.Pos }),
		"guard": defineCrowd(d, how, chosen == "guard", func(v *Guard) *geom.Vec3 { return &v.Pos }),
		"chest": defineCrowd(d, how, chosen == "chest", func(v *Chest) *geom.Vec3 { return &v.Pos }),
	}[chosen]
	d.startWith(lab.Config{Link: "rtt=50ms", Seed: 1, Server: hindcast.ServerConfig{TickRate: 20}})
	d.join(lab.PlayerConfig{FrameRate: 20})
	d.Run(3 * second) // until the server's history is full
	before := liveBytes()
	p := d.join(lab.PlayerConfig{FrameRate: 20})
	equal(t, "entities drawn", count(p.View()), crowdSize)
	each := (liveBytes() - before) / crowdSize
	runtime.KeepAlive(d)
	return each
}

func TestAClientHoldsNothingOfAFieldThatItIsNotSent(t *testing.T) {
	const slack = 200 // one row of the hidden fields takes 3,200 bytes
	for name, how := range map[string]crowding{"resting": {}, "moving": {move: true}, "attached": {attached: true}} {
		t.Run(name, func(t *testing.T) {
			plain, guard, chest := clientBytesForEach(t, how, "plain"), clientBytesForEach(t, how, "guard"), clientBytesForEach(t, how, "chest")
			t.Log("bytes for each:", plain, guard, chest)
			between(t, "the bytes for each with a server field", guard, 0, plain+slack)
			between(t, "the bytes for each with another's private fields", chest, 0, plain+slack)
		})
	}
}

func TestEachEntityOfAKindShowsWhatItsViewerIsSent(t *testing.T) {
	type Plan [40]int32
	type Crate struct {
		Plan  Plan `net:"server"`
		Pos   geom.Vec3
		Coins int32 `net:"owner"`
		Paint int32
	}
	d := newDuel(t)
	crates := hindcast.NewKind[Crate](d.game, hindcast.Attachable)
	d.start("rtt=50ms")
	p := d.join(lab.PlayerConfig{})
	var mine, base, middle, top hindcast.ID
	d.order(func(tk *hindcast.Tick) {
		mine = crates.Spawn(tk, Crate{Plan{1}, geom.Vec3{X: 1}, 2, 3}, hindcast.OwnedBy(1))
		top = crates.Spawn(tk, Crate{Plan{4}, geom.Vec3{X: 5, Z: 2}, 5, 6})
		middle = crates.Spawn(tk, Crate{Plan{7}, geom.Vec3{X: 5, Z: 1}, 8, 9})
		base = crates.Spawn(tk, Crate{Plan{10}, geom.Vec3{X: 5}, 11, 12})
		tk.Attach(top, middle)
		tk.Attach(middle, base)
	})
	d.Run(2 * second)
	equal(t, "the player's own", first(crates.Get(p.View(), mine)), Crate{Plan{}, geom.Vec3{X: 1}, 2, 3})
	equal(t, "one at rest", first(crates.Get(p.View(), base)), Crate{Plan{}, geom.Vec3{X: 5}, 0, 12})
	equal(t, "one that rides on it", first(crates.Get(p.View(), middle)), Crate{Plan{}, geom.Vec3{X: 5, Z: 1}, 0, 9})
	equal(t, "one that rides on that", first(crates.Get(p.View(), top)), Crate{Plan{}, geom.Vec3{X: 5, Z: 2}, 0, 6})
}

func TestAnEntityWithALargeServerFieldIsDrawnAsOneWithout(t *testing.T) {
	type Light struct{ Pos geom.Vec3 }
	type Heavy struct {
		Route [40]int32 `net:"server"`
		Pos   geom.Vec3
	}
	for name, options := range map[string][]hindcast.KindOption{"free": nil, "attachable": {hindcast.Attachable}} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			lights, heavies := hindcast.NewKind[Light](d.game, options...), hindcast.NewKind[Heavy](d.game, options...)
			lights.Step(func(_ *hindcast.Tick, v *Light) { v.Pos.X += 0.125 })
			heavies.Step(func(_ *hindcast.Tick, v *Heavy) { v.Pos.X += 0.125 })
			d.start("rtt=150ms")
			p := d.join(lab.PlayerConfig{})
			var light, heavy hindcast.ID
			d.order(func(tk *hindcast.Tick) { light, heavy = lights.Spawn(tk, Light{}), heavies.Spawn(tk, Heavy{}) })
			d.Run(second)
			for _, owner := range []hindcast.PlayerID{1, 0} { // each change of hands is eased
				d.order(func(tk *hindcast.Tick) {
					tk.Give(light, owner)
					tk.Give(heavy, owner)
				})
				for range 150 {
					d.Run(10 * ms)
					equal(t, "the place", first(heavies.Get(p.View(), heavy)).Pos, first(lights.Get(p.View(), light)).Pos)
				}
			}
			between(t, "how far it has come", first(heavies.Get(p.View(), heavy)).Pos.X, 10, 100)
		})
	}
}
