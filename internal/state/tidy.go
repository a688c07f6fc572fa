package state

import (
	"cmp"
	"slices"
)

// tidyFrom is how many entities of a kind one tick must spawn, for their order in memory to matter.
const tidyFrom = 256

// Tidy moves the entities that this tick spawned in bulk so that their memory is in order of id, which is
// the order in which every tick reads them. Hidden ids are drawn at random, so it would not be. Call it
// after the last commit, while nothing outside the world points to them.
func (w *Writer) Tidy() {
	world := w.World
	for i := range world.kinds {
		if p := &world.kinds[i]; p.spawned >= tidyFrom {
			w.tidy(p)
		}
		world.kinds[i].spawned = 0
	}
}

func (w *Writer) tidy(p *population) {
	var places []int
	var homes []*Entity
	var values []Entity
	for i, e := range p.all.list {
		if e.Spawned == w.World.Now && !e.Flies() {
			places = append(places, i)
			homes = append(homes, e)
			values = append(values, *e)
			values[len(values)-1].Row = slices.Clone(e.Row)
		}
	}
	slices.SortFunc(homes, func(a, b *Entity) int { return cmp.Compare(a.Index, b.Index) })
	for n, home := range homes {
		v := &values[n]
		v.Row = append(home.Row[:0], v.Row...)
		v.Index = home.Index
		*home = *v
		p.all.list[places[n]] = home
		w.World.byID[home.ID] = home
		w.Stir(home)
	}
	p.owned.list = p.owned.list[:0]
	for _, e := range p.all.list {
		if e.Owner != 0 {
			p.owned.list = append(p.owned.list, e)
		}
	}
}
