package rules

import (
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// How many items a bag and a chest hold, and how near a raider must be to open a chest.
const (
	BagSize    = 8
	ChestSize  = 8
	ChestReach = 2.0
)

// A Ware is a sort of item.
type Ware uint8

// The wares.
const (
	Scrap Ware = iota
	Medkit
	Gold
	Gem
)

// An Item is one thing to carry. Actions name it by its serial and not by its place in a list, where
// something else may be by the time that the server hears of the click.
type Item struct {
	Serial uint32
	Ware   Ware `net:"max=3"`
}

// Worth is what items pay once they are out of the canyon.
func Worth(items ...Item) (sum int) {
	prices := [...]int{Scrap: 10, Medkit: 5, Gold: 50, Gem: 120}
	for _, item := range items {
		sum += prices[item.Ware]
	}
	return sum
}

// A Chest holds items for anyone to take. Every client predicts it, so a click shows at once.
type Chest struct {
	Pos   geom.Vec2
	Items []Item `net:"max=8"`
	// Dropped says that it is the bag of a raider who fell.
	Dropped bool
}

// A Move takes an item from a chest, or puts one into it.
type Move struct {
	Chest  hindcast.ID
	Serial uint32
	Put    bool
}

// A Use spends a medkit from the bag.
type Use struct{ Serial uint32 }

// ChestInReach returns the chest that a raider has open, or a zero ID.
func ChestInReach(s hindcast.Source, r Raider) (open hindcast.ID, nearest Chest) {
	for id, c := range Chests.Near(s, r.Pos.WithZ(0), ChestReach) {
		if canOpen(s, r, c) && (open == 0 || c.Pos.Dist(r.Pos) < nearest.Pos.Dist(r.Pos)) {
			open, nearest = id, c
		}
	}
	return open, nearest
}

func canOpen(s hindcast.Source, r Raider, c Chest) bool {
	return r.Health > 0 && r.Seat == OnFoot && c.Pos.Dist(r.Pos) <= ChestReach && inSight(s, r.Pos, c.Pos)
}

// move changes both lists in one rule, so no item is doubled or lost. Of two raiders who click on one
// item, the server finds it for the first, and the other is corrected.
func move(t *hindcast.Tick, r *Raider, m Move) {
	Chests.Edit(t, m.Chest, func(c *Chest) {
		switch {
		case !canOpen(t, *r, *c):
		case m.Put:
			transfer(m.Serial, &r.Bag, &c.Items, ChestSize)
		default:
			transfer(m.Serial, &c.Items, &r.Bag, BagSize)
		}
	})
}

// clearAway removes a dropped bag once it is empty, so that it does not hide another beneath it.
func clearAway(t *hindcast.Tick, c *Chest) {
	if c.Dropped && len(c.Items) == 0 {
		t.Remove(t.Self())
	}
}

func transfer(serial uint32, from, to *[]Item, room int) {
	i := find(*from, serial)
	if i < 0 || len(*to) == room {
		return
	}
	*to = append(*to, (*from)[i])
	*from = slices.Delete(*from, i, i+1)
}

func use(r *Raider, u Use) {
	i := find(r.Bag, u.Serial)
	if i < 0 || r.Bag[i].Ware != Medkit || r.Health == MaxHealth {
		return
	}
	r.Bag = slices.Delete(r.Bag, i, i+1)
	r.Health = min(r.Health+60, MaxHealth)
}

func find(items []Item, serial uint32) int {
	return slices.IndexFunc(items, func(item Item) bool { return item.Serial == serial })
}

// stockChest makes a chest with the first of some wares in it, and a few drawn from them all.
func stockChest(t *hindcast.Tick, at geom.Vec2, wares ...Ware) {
	items := []Item{mint(t, wares[0])}
	for range 3 + t.Rand().IntN(3) {
		items = append(items, mint(t, wares[t.Rand().IntN(len(wares))]))
	}
	Chests.Spawn(t, Chest{Pos: at, Items: items})
}

func mint(t *hindcast.Tick, w Ware) Item {
	Raids.Edit(t, func(r *Raid) { r.LastSerial++ })
	return Item{Serial: Raids.Get(t).LastSerial, Ware: w}
}
