package sim

import (
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// drawnBits of a hidden id are random. That is four times MaxEntities, so that a free name is soon found.
const drawnBits = 20

// A hiddenSpawn is the last entity that was given a hidden id.
type hiddenSpawn struct {
	id      state.ID
	kind    *schema.Kind
	options Spawn
	row     []int64
}

// hiddenID names an entity that some players may never be sent. A count would tell them how many they
// had missed. So the name follows from what anyone who is sent the entity learns of it anyway, and
// from the tick, which keeps the older ones first. Only copies of one entity that a match starts with
// are numbered in order: they come before any play, and so tell nothing of it.
func (a *Authority) hiddenID(k *schema.Kind, row []int64, spawn *Spawn) state.ID {
	w, last := a.Sim.World, &a.lastHidden
	id := last.id + 1
	alike := w.Now == w.First && last.kind == k && last.options == *spawn && slices.Equal(last.row, row)
	if !alike || id>>drawnBits != last.id>>drawnBits || w.Find(id) != nil {
		id = a.drawID(k, row, spawn.Owner)
	}
	*last = hiddenSpawn{id, k, *spawn, append(last.row[:0], row...)}
	return id
}

func (a *Authority) drawID(k *schema.Kind, row []int64, owner state.Player) state.ID {
	scope := &a.Sim.Scope
	use := mix(useHiddenID+uint64(k.Index), uint64(owner))
	for i, c := range k.Layout.Columns {
		if c.Audience == schema.Everyone {
			use = mix(use, uint64(row[i]))
		}
	}
	for {
		drawn := scope.secret.of(scope.next(use)) >> (64 - drawnBits)
		id := state.HiddenID | state.ID(scope.age()<<drawnBits|drawn)&(state.HiddenID-1)
		if a.Sim.World.Find(id) == nil {
			return id
		}
	}
}
