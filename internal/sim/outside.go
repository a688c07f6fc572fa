package sim

import (
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A SharedChange is a change to a Shared entity that no client but one player's could predict.
type SharedChange struct {
	Entity *state.Entity
	// By is that player, or 0 if only the server ran the code.
	By state.Player
}

// outsideChanges finds the changes that a client cannot foresee, so that it does not blame them on the rules.
type outsideChanges struct {
	read []bool // by kind: a step that clients run has read it
	// secretive says, by kind, that it has fields that are never sent.
	secretive []bool
	// last holds, by Index, the row of such an entity as this tick's last change left it.
	last []changedRow
	// blindAt is the last tick at which a client's rules asked for another player's input.
	blindAt int64
}

type changedRow struct {
	id   state.ID
	tick int64
	row  []int64
}

func newOutsideChanges(game *schema.Game) outsideChanges {
	o := outsideChanges{read: make([]bool, len(game.Kinds)), secretive: make([]bool, len(game.Kinds))}
	for i, k := range game.Kinds {
		o.secretive[i] = slices.ContainsFunc(k.Layout.Columns[:k.Layout.Fields], func(c schema.Column) bool { return c.Audience == schema.Server })
	}
	return o
}

// noteChange follows a change to an entity by the running code.
func (s *Sim) noteChange(e *state.Entity) {
	if s.authority == nil || !e.PredictedBy(e.Owner) || s.outside.unseen(e, s.World.Now) {
		return
	}
	if s.Scope.cause.server {
		s.writer.Touch(s.World.Seat(e.Owner))
	}
	s.noteShared(e)
}

// noteShared lists a change to a Shared entity, unless every client runs the code that made it.
func (s *Sim) noteShared(e *state.Entity) {
	c := &s.Scope.cause
	if s.authority == nil || !e.Kind.Shared || e.Origin == state.Unpredicted || c.everyone && !c.server {
		return
	}
	change := SharedChange{Entity: e}
	if !c.server {
		change.By = s.Scope.Who()
	}
	s.Output.SharedChanges = append(s.Output.SharedChanges, change)
}

// unseen reports whether an entity's latest change was only to fields that are never sent. A change that
// is not in its row, such as its removal, counts as seen.
func (o *outsideChanges) unseen(e *state.Entity, now int64) bool {
	if !o.secretive[e.Kind.Index] {
		return false
	}
	for len(o.last) <= int(e.Index) {
		o.last = append(o.last, changedRow{})
	}
	last, before := &o.last[e.Index], e.Track.Newest().Row
	if last.id == e.ID && last.tick == now {
		before = last.row
	}
	unseen := false
	if before != nil && e.Alive() && !slices.Equal(before, e.Row) {
		_, widest := e.Kind.Layout.Changes(before, e.Row)
		unseen = widest == schema.Server
	}
	*last = changedRow{e.ID, now, append(last.row[:0], e.Row...)}
	return unseen
}

// LackedInputSince reports whether the rules have asked for another player's input in or after a tick.
func (p *Prediction) LackedInputSince(tick int64) bool {
	return p.Sim.outside.blindAt != 0 && p.Sim.outside.blindAt >= tick
}
