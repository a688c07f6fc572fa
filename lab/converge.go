package lab

import (
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

const (
	// quiet is how long the last presses, verdicts and corrections are given to arrive.
	quiet = 2 * time.Second
	// patience is how long after that an entity may take to agree.
	patience = 10 * time.Second
	// still is how long an entity must be unchanged on the server for a frame to be held to it.
	still = time.Second
)

// A straggler is an entity in which a client differs from the server.
type straggler struct {
	id state.ID
	difference
}

// settle stops play, and counts the entities that never come to agree. A world may go on moving by
// itself, so an entity need not agree at the end: it must at some time.
func (a *auditor) settle() {
	a.stopped = true
	for _, s := range a.screens {
		s.judgeSuspects()
		s.client.LetGo()
	}
	a.match.Run(quiet)
	screens := slices.Clone(a.screens)
	left := make([][]straggler, len(screens))
	for i, s := range screens {
		left[i] = s.stragglers()
	}
	waiting := func(list []straggler) bool { return len(list) > 0 }
	for end := a.match.now.Add(patience); slices.ContainsFunc(left, waiting) && a.match.now.Before(end); {
		a.match.Run(a.server.World.Rate.Duration(1))
		for i, s := range screens {
			left[i] = s.stillDiffering(left[i])
		}
	}
	for _, s := range slices.Concat(left...) {
		a.result.Unconverged++
		a.find(Unconverged, a.server.World.Now, s.difference)
	}
}

func (s *screen) stillDiffering(earlier []straggler) []straggler {
	if len(earlier) == 0 {
		return nil
	}
	differing := map[state.ID]bool{}
	for _, now := range s.stragglers() {
		differing[now.id] = true
	}
	return slices.DeleteFunc(earlier, func(e straggler) bool { return !differing[e.id] })
}

// stragglers compares what the client was last sent with the server's state at that tick, and its frame
// with what has been at rest on the server. A player who is not playing has none.
func (s *screen) stragglers() (found []straggler) {
	if !s.client.Playing() || !s.current() {
		return nil
	}
	world := s.auditor.server.World
	seat := world.Seat(s.frame.Picture.Viewer)
	if seat == nil {
		return nil
	}
	var sent view.Picture
	s.client.DrawNewest(&sent, false)
	c := comparison{world: world, seat: seat, predicted: s.predictions.all, found: map[state.ID]bool{}}
	for _, k := range world.Game.Kinds {
		c.compareSent(k, copyTable(sent.Table(k)), sent.Render.Tick())
		if !s.player.paused() {
			c.compareDrawn(k, copyTable(s.frame.Picture.Table(k)))
		}
	}
	return c.stragglers
}

// A comparison is of one client with the server.
type comparison struct {
	world      *state.World
	seat       *state.Seat
	predicted  map[state.ID]*followed
	found      map[state.ID]bool
	stragglers []straggler
}

func (c *comparison) add(id state.ID, where place, example string) {
	if !c.found[id] {
		c.found[id] = true
		c.stragglers = append(c.stragglers, straggler{id, difference{where, fmt.Sprintf("entity %d %s", id, example)}})
	}
}

// owed reports whether the player must have an entity. Of what a radius, a filter or a parent may hide,
// the books can be sure only of the player's own.
func (c *comparison) owed(e *state.Entity) bool {
	own := e.Owner == c.seat.ID
	hidden := e.Kind.Audience > e.AudienceOf(c.seat) || !own && (e.Kind.Hideable() || e.Kind.Layout.ParentOf(e.Row) != 0)
	unsent := own && e.Private()
	return !hidden && !unsent
}

func (c *comparison) compareSent(k *schema.Kind, sent items, tick int64) {
	whole := place{kind: k.Layout.Name}
	for _, it := range sent {
		if e := c.world.Find(it.id); e != nil && e.ExistsAt(tick) {
			c.compareRow(e, it.row, e.Track.Nearest(tick))
		} else {
			c.add(it.id, whole, "is on a client, and not on the server")
		}
	}
	for _, e := range c.world.Of(k) {
		if e.Spawned <= tick && c.owed(e) && sent.find(e.ID) == nil {
			c.add(e.ID, whole, "is on the server, and not on a client")
		}
	}
}

func (c *comparison) compareDrawn(k *schema.Kind, drawn items) {
	whole := place{kind: k.Layout.Name}
	since := c.world.Now - c.world.Rate.Ticks(still)
	resting := func(e *state.Entity) bool { return e.Alive() && e.Track.Len() > 0 && e.Track.NewestTick() < since }
	for _, it := range drawn {
		switch e, p := c.world.Find(it.id), c.predicted[it.id]; {
		case p != nil && p.private:
		case e == nil || e.Died < since:
			c.add(it.id, whole, "is drawn, and is not on the server")
		case resting(e):
			c.compareRow(e, it.row, e.Row)
		}
	}
	for _, e := range c.world.Of(k) {
		if resting(e) && c.owed(e) && drawn.find(e.ID) == nil {
			c.add(e.ID, whole, "is on the server, and is not drawn")
		}
	}
}

func (c *comparison) compareRow(e *state.Entity, fine, truth []int64) {
	l := e.Kind.Layout
	want := make([]int64, len(truth))
	view.Refine(want, l, truth)
	for i := range l.Fields {
		if l.ParentOf(truth) != 0 && l.Posed(i) {
			want[i] = fine[i] // a picture has it in the world's frame, and the server in its parent's
		}
	}
	if columns := differingFields(l, fine, want, e.AudienceOf(c.seat)); len(columns) > 0 {
		first := columns[0]
		c.add(e.ID, fieldOf(l, first), fmt.Sprintf("has %s on a client, and %s on the server", formatFine(l, fine, first), formatFine(l, want, first)))
	}
}
