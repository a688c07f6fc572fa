package state

import (
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state/history"
)

// A Writer changes a world.
type Writer struct {
	// World is what the writer changes, and all that a reader should be given.
	World *World

	dirty   []*Entity
	drafts  drafts
	history history.Store
	spares  spares
	forgot  int64 // the latest tick at which it did
}

// New returns the writer of an empty world.
func New(game *schema.Game, settings Settings, horizon Horizon, pages *schema.Pages) *Writer {
	w := &World{Settings: settings, Game: game, Horizon: horizon, Pages: pages, Now: settings.First, MapTick: settings.First,
		kinds: make([]population, len(game.Kinds)), byID: map[ID]*Entity{}}
	for i, k := range game.Kinds {
		w.kinds[i].horizon = horizon.Short
		if k.Rewound || k.Shared || k.Projectile {
			w.kinds[i].horizon = horizon.Long
		}
	}
	return &Writer{World: w}
}

// KeepLongHistory has a kind keep as much history as a rewind can need, from now on.
func (w *Writer) KeepLongHistory(k *schema.Kind) {
	p, long := &w.World.kinds[k.Index], w.World.Horizon.Long
	if p.horizon == long {
		return
	}
	p.horizon = long
	for _, e := range p.all.sorted() {
		e.Track.Extend(int(long) + 2)
	}
}

// SetNow moves the world to a tick.
func (w *Writer) SetNow(tick int64) {
	w.World.Now = tick
	w.World.changes.Touched = w.World.changes.Touched[:0]
}

// SetMapTick notes a change of map.
func (w *Writer) SetMapTick(tick int64) { w.World.MapTick = tick }

// A Birth is what an entity starts with. Its fields are the Entity's; a nil Row is all zeros.
type Birth struct {
	ID                   ID
	Kind                 *schema.Kind
	Row                  []int64
	Owner                Player
	Group                Group
	Motion               Motion
	Origin               Origin
	Born, Spawned, Press int64
	Shooter              ID
}

// Add makes a living entity, in place of any other with its id.
func (w *Writer) Add(like *Birth) *Entity {
	world := w.World
	if old := world.byID[like.ID]; old != nil {
		w.Drop(old)
	}
	k := like.Kind
	p := &world.kinds[k.Index]
	e := w.spares.obtain(world, k)
	world.serial++
	*e = Entity{ID: like.ID, Kind: k, Owner: like.Owner, Group: like.Group, Motion: like.Motion, Origin: like.Origin,
		Born: like.Born, Spawned: like.Spawned, Press: like.Press, Shooter: like.Shooter,
		Row: e.Row, Track: e.Track, Index: e.Index, Died: Never, serial: world.serial}
	clear(e.Row[copy(e.Row, like.Row):])
	e.Track.Reset(&w.history, len(e.Row), int(p.horizon)+2)
	world.byID[e.ID] = e
	world.changes.note(e.Index, world.Now, schema.Everyone, schema.Everyone)
	p.add(e)
	w.Changed(e)
	return e
}

// Give changes a living entity's owner.
func (w *Writer) Give(e *Entity, to Player) {
	p := &w.World.kinds[e.Kind.Index]
	switch {
	case e.Owner == 0 && to != 0:
		p.owned.add(e)
	case e.Owner != 0 && to == 0:
		p.owned.remove(e)
	}
	e.Owner = to
	w.Changed(e)
}

// Regroup changes an entity's group.
func (w *Writer) Regroup(e *Entity, to Group) {
	e.Group = to
	w.Changed(e)
}

// DisownPrediction notes that no client has the copy that it spawned, so each must be sent the server's.
func (w *Writer) DisownPrediction(e *Entity) {
	if e.SpawnPredicted() {
		e.Origin = FromServer
	}
}

// SetSpawned moves a client's flight to the tick in which a replay fired it.
func (w *Writer) SetSpawned(e *Entity, tick int64) { e.Spawned = tick }

// Changed notes that an entity's row must be recorded at the commit.
func (w *Writer) Changed(e *Entity) {
	w.Stir(e)
	if !e.dirty && e.Simulated() {
		e.dirty = true
		w.dirty = append(w.dirty, e)
	}
}

// Teleport cuts an entity's path at this tick.
func (w *Writer) Teleport(e *Entity) {
	count := &e.Row[e.Kind.Layout.Teleport]
	*count = (*count + 1) & 0xff
	e.recalls = 0
	w.Changed(e)
}

// Recall is a Teleport that begins no new life.
func (w *Writer) Recall(e *Entity) {
	const most = 127 // so that a later life is not taken for an earlier
	recalls := min(e.recalls+1, most)
	w.Teleport(e)
	e.recalls = recalls
}

// Kill ends an entity's life at a tick. It stays listed until the commit, so that walks are not upset.
func (w *Writer) Kill(e *Entity, tick int64) {
	p := &w.World.kinds[e.Kind.Index]
	if e.listed && e.Alive() {
		p.living--
	}
	e.Died = tick
	w.Changed(e)
	p.killed = append(p.killed, e)
}

// Revive brings back an entity that a client wrongly removed.
func (w *Writer) Revive(e *Entity) {
	if !e.listed {
		w.Detach(e)
		w.World.byID[e.ID] = e
		w.World.kinds[e.Kind.Index].add(e)
	}
	if !e.Alive() {
		w.World.kinds[e.Kind.Index].living++
	}
	e.Died = Never
	w.Stir(e)
}

// Record puts a row in an entity's history, in place of any from that tick on.
func (w *Writer) Record(e *Entity, tick int64, row []int64) {
	e.Track.Put(tick, row)
	w.Stir(e)
}

// Restore takes an entity back to how it was after a tick.
func (w *Writer) Restore(e *Entity, tick int64) {
	copy(e.Row, e.Track.Nearest(tick))
	w.Stir(e)
	e.Track.Truncate(tick)
	if e.Track.Len() == 0 {
		e.Track.Put(tick, e.Row)
	}
}

// Bend has a detached entity's path leave its history after one tick, and lead to a row at another.
func (w *Writer) Bend(e *Entity, after, tick int64, row []int64) {
	e.Track.Truncate(after)
	e.Track.Put(tick, row)
	e.Died = Never
}

// Detach takes an entity out of the world and leaves it intact, for the caller to Release.
func (w *Writer) Detach(e *Entity) {
	world := w.World
	if world.byID[e.ID] != e {
		return
	}
	delete(world.byID, e.ID)
	w.Stir(e)
	if e.listed {
		world.kinds[e.Kind.Index].remove(e)
		return
	}
	world.dead.remove(e)
}

// DropBornAfter drops, in one pass, the entities of a kind that this side simulates and that were born after a tick.
func DropBornAfter(w *Writer, k *schema.Kind, tick int64) {
	p, dropped := &w.World.kinds[k.Index], false
	p.owned.sorted() // while they have their ids
	for _, e := range slices.Backward(p.all.sorted()) {
		if e.Simulated() && e.Born > tick {
			delete(w.World.byID, e.ID)
			w.Stir(e)
			p.unlist(e)
			w.Release(e)
			dropped = true
		}
	}
	if dropped {
		unlisted := func(e *Entity) bool { return !e.listed }
		p.all.list = slices.DeleteFunc(p.all.list, unlisted)
		p.owned.list = slices.DeleteFunc(p.owned.list, unlisted)
	}
}

// Drop erases an entity as though it had never been. One that is Flown is only detached, because it
// is still drawn for a while: whoever flies it releases it.
func (w *Writer) Drop(e *Entity) {
	w.Detach(e)
	if e.Motion != Flown {
		w.Release(e)
	}
}

// Commit records this tick's rows, and buries what it removed. behind says which projectiles' rows
// are still of an earlier tick, and so must not be recorded under this one.
func (w *Writer) Commit(behind func(*Entity) bool) {
	world := w.World
	w.CloseDrafts()
	for _, e := range w.dirty {
		if !e.dirty {
			continue
		}
		e.dirty = false
		world.changes.Touched = append(world.changes.Touched, e)
		if e.Motion == CaughtUp && behind(e) {
			continue
		}
		if e.Track.Len() > 0 {
			steps, exact := e.Kind.Layout.Changes(e.Track.Back(0), e.Row)
			world.changes.note(e.Index, world.Now, steps, exact)
		}
		e.Track.Spare(world.Now - world.kinds[e.Kind.Index].horizon)
		e.Track.Put(world.Now, e.Row)
	}
	w.dirty = w.dirty[:0]
	for i := range world.kinds {
		p := &world.kinds[i]
		if len(p.killed) > 0 {
			buried := len(world.dead.entities)
			world.dead.entities = p.bury(world.dead.entities)
			world.dead.noteBuried()
			for _, e := range world.dead.entities[buried:] {
				e.Track.Compact()
			}
		}
		p.all.sorted() // here, so that reading a committed world writes nothing
		p.owned.sorted()
	}
}

// Forget releases the dead that no view or replay can reach any more.
func (w *Writer) Forget() {
	world := w.World
	if world.Now <= w.forgot { // a replay
		return
	}
	w.forgot = world.Now
	world.dead.clear(world.Now-world.Horizon.Short, func(e *Entity) bool {
		if world.Now-e.Died <= world.kinds[e.Kind.Index].horizon || e.Motion == Flown {
			return false
		}
		delete(world.byID, e.ID)
		w.Release(e)
		return true
	})
	w.spares.review(world, &w.history)
}
