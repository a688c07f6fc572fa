package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Mounts attaches entities to each other. An attachment is a column of the child's row, so it is predicted,
// rolled back, sent and recorded like any field.
type Mounts struct {
	sim      *Sim
	children []*Index[state.ID] // by parent, for each kind that is attachable
	carried  []*state.Entity
	// shifts are the server's late changes of owner, oldest first.
	shifts []shift
}

// A shift is a change of owner, which a screen takes some time to ease over.
type shift struct {
	tick int64
	id   state.ID
	kind *schema.Kind
	who  state.Player // whose screen
}

func newMounts(s *Sim) Mounts {
	m := Mounts{sim: s}
	for _, k := range s.World.Game.Kinds {
		if k.Layout.Mount.Attachable {
			m.children = append(m.children, NewIndex(s, k, func(e *state.Entity) (state.ID, bool) {
				parent := state.ParentIn(k.Layout, e.Row)
				return parent.ID(), parent != 0
			}))
		}
	}
	return m
}

// Find returns the living entity with an id, whatever its kind, for the rules to read.
func (m *Mounts) Find(id state.ID) *state.Entity {
	if k := m.sim.side.kindOf(id); k != nil {
		return m.sim.Get(k, id)
	}
	return nil
}

// Fetch makes sure that the world has all that an entity is attached to.
func (m *Mounts) Fetch(e *state.Entity) {
	for n := 0; e != nil && n < state.MaxParents; n++ {
		parent := state.ParentIn(e.Kind.Layout, e.Row)
		k := parent.Kind(m.sim.World.Game)
		if k == nil {
			return
		}
		e = m.sim.Get(k, parent.ID())
	}
}

// Place is World.Place for the rules.
func (m *Mounts) Place(e *state.Entity) [3]float64 {
	m.Fetch(e)
	return m.sim.World.Place(e)
}

// pose returns an entity's frame. A projectile behind the present finds it as it was.
func (m *Mounts) pose(e *state.Entity) schema.Pose {
	if p := m.sim.Views.Behind(); p != nil {
		if item := p.Table(e.Kind).Find(e.ID); item != nil {
			return schema.Numbers{Layout: e.Kind.Layout, Row: p.Table(e.Kind).Row(item), Fine: true}.Pose()
		}
	}
	m.Fetch(e)
	return schema.Numbers{Layout: e.Kind.Layout, Row: m.sim.World.InWorld(e)}.Pose()
}

var (
	errCycle = errors.New("hindcast: Attach was refused, as it would attach an entity to itself or to what it carries")
	errChain = fmt.Errorf("hindcast: Attach was refused, as a chain may have only %d parents", state.MaxParents)
)

func (m *Mounts) check(child, parent *state.Entity) error {
	switch {
	case !child.Kind.Layout.Mount.Attachable:
		return fmt.Errorf("hindcast: Attach was refused, as kind %s was not declared Attachable", child.Kind.Layout.Name)
	case parent.Kind.Layout.Dims == 0 || parent.Kind.IsGrid():
		return fmt.Errorf("hindcast: Attach was refused, as kind %s has no position", parent.Kind.Layout.Name)
	case parent.Origin == state.Local && child.Origin != state.Local:
		return errors.New("hindcast: Attach was refused, as only a Local entity may depend on a Local one")
	case parent.Kind.Audience == schema.Server && child.Kind.Audience != schema.Server,
		parent.Kind.Layout.Columns[parent.Kind.Layout.Position].Audience > schema.Everyone:
		return fmt.Errorf("hindcast: Attach was refused, as players are not sent where a %s is", parent.Kind.Layout.Name)
	}
	m.Fetch(parent)
	for n := 0; parent != nil; n++ {
		if parent == child {
			return errCycle
		}
		if n == state.MaxParents {
			return errChain
		}
		parent = m.sim.World.Parent(parent)
	}
	return nil
}

// Attach puts an entity that this side may change in another's frame, where it is, and reports whether it could.
func (m *Mounts) Attach(child, parent *state.Entity) bool {
	if err := m.check(child, parent); err != nil {
		m.sim.Mistake(err)
		return false
	}
	l, named := child.Kind.Layout, state.AsParent(parent.Kind, parent.ID)
	if state.ParentIn(l, child.Row) != named {
		m.Detach(child)
		m.pose(parent).Inverse().Carry(schema.Numbers{Layout: l, Row: child.Row})
		m.reparent(child, named)
	}
	return true
}

// Detach puts an entity that this side may change back in the world's frame, where it is.
func (m *Mounts) Detach(child *state.Entity) {
	if child.Kind.Layout.ParentOf(child.Row) == 0 {
		return
	}
	m.Fetch(child)
	if parent := m.sim.World.Parent(child); parent != nil {
		m.pose(parent).Carry(schema.Numbers{Layout: child.Kind.Layout, Row: child.Row})
	}
	m.reparent(child, 0)
}

func (m *Mounts) reparent(child *state.Entity, to state.Parent) {
	s := m.sim
	child.Row[child.Kind.Layout.Mount.Parent] = int64(to)
	outer := s.Scope.EnterEdit(child)
	s.Edited(child)
	s.Scope.Leave(outer)
}

func (m *Mounts) appendChildren(list []*state.Entity, parent state.ID) []*state.Entity {
	for _, index := range m.children {
		list = append(list, index.Of(parent)...)
	}
	return list
}

// AppendChildren implements replicate.Rules.
func (a *Authority) AppendChildren(list []*state.Entity, parent state.ID) []*state.Entity {
	return a.Sim.Mounts.appendChildren(list, parent)
}

// follow ends a tick. What is attached to an entity that has changed has moved too, and what was attached
// to one that has gone is left where it was.
func (m *Mounts) follow() {
	s := m.sim
	if !slices.ContainsFunc(m.children, func(x *Index[state.ID]) bool { return x.Keys() > 0 }) {
		return
	}
	s.writer.Commit(s.CatchingUp)
	s.Scope.start(Cause{server: s.authority != nil})
	for _, e := range s.World.Changes().Touched {
		m.carried = m.appendChildren(m.carried[:0], e.ID)
		for i := 0; i < len(m.carried) && !e.Alive(); i++ {
			if m.carried[i].Simulated() {
				m.Detach(m.carried[i])
			}
		}
		for i := 0; i < len(m.carried) && s.authority != nil; i++ {
			s.writer.Changed(m.carried[i])
			m.carried = m.appendChildren(m.carried, m.carried[i].ID)
		}
	}
}

func (m *Mounts) noteShift(e *state.Entity, who state.Player) {
	w := m.sim.World
	if oldest := w.Now - w.MaxRewind - 2*w.Rate.Ticks(view.LongestShift); len(m.shifts) > 0 && m.shifts[len(m.shifts)/2].tick < oldest {
		m.shifts = slices.DeleteFunc(m.shifts, func(s shift) bool { return s.tick < oldest })
	}
	m.shifts = append(m.shifts, shift{w.Now, e.ID, e.Kind, who})
}

// changedHands reports whether one of a kind's picks was lately given to or by a screen's player, who may then have had
// it on either timeline.
func (m *Mounts) changedHands(k *schema.Kind, screen *view.Screen, picks []view.Pick) bool {
	w := m.sim.World
	oldest := max(screen.At.Render.Tick()-w.Rate.Ticks(view.ShiftAllowance), w.MapTick)
	latest := max(view.OwnTick(screen.At.Own), screen.At.Newest) // an input delay may keep the first behind the second
	for _, s := range slices.Backward(m.shifts) {
		if s.tick <= oldest {
			return false
		}
		if s.kind == k && s.tick <= latest && s.who == screen.Seat.ID &&
			slices.ContainsFunc(picks, func(p view.Pick) bool { return p.ID == s.id }) {
			return true
		}
	}
	return false
}
