package state

import (
	"cmp"
	"slices"
)

// A population is the entities of one kind.
type population struct {
	all, owned roll
	free       []*Entity
	idle       int // how many of those have not been needed since the last review
	watches    []*Watch
	simulated  int
	living     int       // of all
	spawned    int       // since the world was last tidied
	killed     []*Entity // of all, since the last commit
	horizon    int64     // ticks of history
}

// A roll is a list in order of id. New entities wait beside it until it is next read, so that many
// spawns cost one merge, in whatever order their ids come.
type roll struct{ list, added []*Entity }

func byID(e *Entity, id ID) int { return cmp.Compare(e.ID, id) }

func (r *roll) add(e *Entity) { r.added = append(r.added, e) }

func (r *roll) sorted() []*Entity {
	if len(r.added) > 0 {
		r.merge()
	}
	return r.list
}

func (r *roll) merge() {
	slices.SortFunc(r.added, func(a, b *Entity) int { return cmp.Compare(a.ID, b.ID) })
	old := len(r.list)
	r.list = append(r.list, r.added...)
	for n, e := range slices.Backward(r.added) { // n more belong before it
		i, _ := slices.BinarySearchFunc(r.list[:old], e.ID, byID)
		copy(r.list[i+n+1:], r.list[i:old])
		r.list[i+n] = e
		old = i
	}
	r.added = r.added[:0]
}

func (r *roll) remove(e *Entity) {
	i, _ := slices.BinarySearchFunc(r.sorted(), e.ID, byID)
	r.list = slices.Delete(r.list, i, i+1)
}

func (p *population) add(e *Entity) {
	p.all.add(e)
	p.spawned++
	if e.Alive() {
		p.living++
	}
	if e.Owner != 0 {
		p.owned.add(e)
	}
	if e.Simulated() {
		p.simulated++
	}
	e.listed = true
}

func (p *population) remove(e *Entity) {
	p.all.remove(e)
	if e.Owner != 0 {
		p.owned.remove(e)
	}
	p.unlist(e)
}

func (p *population) unlist(e *Entity) {
	if e.Simulated() {
		p.simulated--
	}
	if e.Alive() {
		p.living--
	}
	e.listed = false
}

// fewKilled is how many are quicker to look up than to find by reading the whole kind.
const fewKilled = 16

// bury takes the dead out of the lists, and appends them to dead.
func (p *population) bury(dead []*Entity) []*Entity {
	killed := p.killed
	p.killed = p.killed[:0]
	if len(killed) <= fewKilled {
		slices.SortFunc(killed, func(a, b *Entity) int { return cmp.Compare(a.ID, b.ID) })
		for _, e := range killed {
			if e.listed && !e.Alive() {
				p.remove(e)
				dead = append(dead, e)
			}
		}
		return dead
	}
	p.owned.list = slices.DeleteFunc(p.owned.sorted(), func(e *Entity) bool { return !e.Alive() })
	p.all.list = slices.DeleteFunc(p.all.sorted(), func(e *Entity) bool {
		if e.Alive() {
			return false
		}
		p.unlist(e)
		dead = append(dead, e)
		return true
	})
	return dead
}
