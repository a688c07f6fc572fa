package state

import (
	"cmp"
	"slices"
)

// A population is the entities of one kind. Both lists are in order of id.
type population struct {
	list      []*Entity
	owned     []*Entity
	free      []*Entity
	simulated int
	thinned   bool // some of list have died
}

func byID(e *Entity, id ID) int { return cmp.Compare(e.ID, id) }

func insert(list []*Entity, e *Entity) []*Entity {
	i, _ := slices.BinarySearchFunc(list, e.ID, byID)
	return slices.Insert(list, i, e)
}

func remove(list []*Entity, e *Entity) []*Entity {
	i, _ := slices.BinarySearchFunc(list, e.ID, byID)
	return slices.Delete(list, i, i+1)
}

func (p *population) add(e *Entity) {
	p.list = insert(p.list, e)
	if e.Owner != 0 {
		p.owned = insert(p.owned, e)
	}
	if e.Simulated() {
		p.simulated++
	}
	e.listed = true
}

func (p *population) remove(e *Entity) {
	p.list = remove(p.list, e)
	if e.Owner != 0 {
		p.owned = remove(p.owned, e)
	}
	p.unlist(e)
}

func (p *population) unlist(e *Entity) {
	if e.Simulated() {
		p.simulated--
	}
	e.listed = false
}

// bury takes the dead out of the lists, and appends them to dead.
func (p *population) bury(dead []*Entity) []*Entity {
	p.thinned = false
	p.owned = slices.DeleteFunc(p.owned, func(e *Entity) bool { return !e.Alive() })
	p.list = slices.DeleteFunc(p.list, func(e *Entity) bool {
		if e.Alive() {
			return false
		}
		p.unlist(e)
		dead = append(dead, e)
		return true
	})
	return dead
}
