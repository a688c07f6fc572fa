package view

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// An attached entity is painted in its parent's frame, on its own timeline. The picture then carries it to
// wherever it shows the parent, on whichever timeline that is. Frames, rewinds and replays all do it here.

// LongestShift is the most time over which a frame spreads a change of timeline.
const LongestShift = time.Second

// ShiftAllowance is how long after such a change the server supposes that a screen may still be easing it.
const ShiftAllowance = LongestShift + LongestShift/4

// An Easer hides changes of timeline in a frame.
type Easer interface {
	// Ease may move an attachable entity that has been carried to the world's frame, before its own children
	// are. It reports whether to show it, as by default one is not whose parent is missing.
	Ease(k *schema.Kind, item *Item, row []int64, orphan bool) (shown bool)
}

// A mounting is how far an item is on its way to the world's frame.
type mounting uint8

const (
	unmounted mounting = iota
	waiting            // for its parent
	mounted
	orphaned
)

// Predicted reports whether the item is on the viewer's own timeline.
func (item *Item) Predicted() bool { return item.rank == state.Never }

// InPresent reports whether an item that is being eased moves with the viewer's own timeline: whether the end of
// its chain of parents is predicted.
func (item *Item) InPresent() bool { return item.inPresent }

// Rests reports whether the item's row is kept for later frames.
func (item *Item) Rests() bool { return item.rank == rankResting }

// mount carries a kind's attached entities, and takes out those whose parents the picture lacks.
func (p *Picture) mount(k *schema.Kind, easer Easer) {
	t := &p.tables[k.Index]
	if !k.Layout.Mount.Attachable || t.mounted {
		return
	}
	t.mounted = true
	for i := range t.Moving {
		p.carry(k, &t.Moving[i], easer)
	}
	all := len(t.Moving)
	t.Moving = slices.DeleteFunc(t.Moving, func(item Item) bool { return item.mounting == orphaned })
	// A frame keeps an orphan where it was for a while, which no rewind can.
	p.Inexact = p.Inexact || p.painter != nil && len(t.Moving) < all
}

// carry reports whether an item is in the world's frame.
func (p *Picture) carry(k *schema.Kind, item *Item, easer Easer) bool {
	if !k.Layout.Mount.Attachable || item.Rests() { // what is attached never rests
		item.inPresent = item.Predicted()
		return true
	}
	if item.mounting != unmounted {
		return item.mounting == mounted // one that is still waiting is its own ancestor
	}
	item.mounting = waiting
	t := &p.tables[k.Index]
	row := t.Row(item)
	shown := true
	item.inPresent = item.Predicted()
	if parent := state.ParentIn(k.Layout, row); parent != 0 {
		carrier, pose := p.poseOf(parent, easer)
		shown = carrier != nil
		row = t.Row(item) // the parent's may have taken its place
		if shown {
			pose.Carry(schema.Numbers{Layout: k.Layout, Row: row, Fine: true})
			item.inPresent = carrier.inPresent
		}
	}
	if easer != nil {
		shown = easer.Ease(k, item, row, !shown)
	}
	t.Keep(item, row)
	item.mounting = orphaned
	if shown {
		item.mounting = mounted
	}
	return shown
}

// poseOf returns a parent's item and frame, or nil if it is not shown.
func (p *Picture) poseOf(parent state.Parent, easer Easer) (*Item, schema.Pose) {
	k := parent.Kind(p.game)
	if k == nil {
		return nil, schema.Pose{}
	}
	t := p.paint(k)
	item := t.Find(parent.ID())
	if item == nil || !p.carry(k, item, easer) {
		return nil, schema.Pose{}
	}
	return item, schema.Numbers{Layout: k.Layout, Row: t.Row(item), Fine: true}.Pose()
}

// PoseOf returns the frame of an entity in a picture that is finished, and whether it is there.
func (p *Picture) PoseOf(parent state.Parent) (schema.Pose, bool) {
	item, pose := p.poseOf(parent, nil)
	return pose, item != nil
}
