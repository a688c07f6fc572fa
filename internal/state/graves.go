package state

import "slices"

// graves holds the entities that died lately, in the order in which they were buried. With many short lives
// they far outnumber the living, so their ticks of death lie beside them, and a search reads no entity.
type graves struct {
	entities []*Entity
	died     []int64
}

// noteBuried follows appending to entities.
func (g *graves) noteBuried() {
	for _, e := range g.entities[len(g.died):] {
		g.died = append(g.died, e.Died)
	}
}

func (g *graves) remove(e *Entity) {
	for i, dead := range slices.Backward(g.entities) { // a rollback takes the latest
		if dead == e {
			g.entities = slices.Delete(g.entities, i, i+1)
			g.died = slices.Delete(g.died, i, i+1)
			return
		}
	}
}

// after returns all from the first that died after a tick.
func (g *graves) after(tick int64) []*Entity {
	i := 0
	for i < len(g.died) && g.died[i] <= tick {
		i++
	}
	return g.entities[i:]
}

// clear offers each entity that died before a tick, and drops those that are taken.
func (g *graves) clear(before int64, take func(*Entity) bool) {
	kept := 0
	for i, died := range g.died {
		if died < before && take(g.entities[i]) {
			continue
		}
		if kept < i {
			g.entities[kept], g.died[kept] = g.entities[i], died
		}
		kept++
	}
	clear(g.entities[kept:])
	g.entities, g.died = g.entities[:kept], g.died[:kept]
}
