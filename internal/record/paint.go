package record

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
	"github.com/hindcast/hindcast/internal/view"
)

// paint fills a picture with a screen at an instant.
func (s *Screen) paint(p *view.Picture, now *instant) {
	p.Reset(s.game, now.asked, now.render, now.who)
	p.ViewAs(s.viewer.ViewingAs())
	s.paintTimeline(p, now, atOwn, s.present)
	if now.who != 0 {
		s.paintTimeline(p, now, atRender, s.past)
		s.paintTimeline(p, now, atNewest, s.past)
		s.paintTrails(p, now)
		s.paintDigs(p, now)
	}
	p.Finish()
}

// knowsSight reports whether the file says what the viewer was sent. A bot is sent nothing, and a clip has
// already been cut.
func (s *Screen) knowsSight() bool {
	return s.viewer.ID != 0 && s.file.version > 2 && !s.file.clip && s.viewer.Presence != state.Bot
}

// sent reports whether the viewer had an entity of a recorded kind.
func (s *Screen) sent(kind int, e *Entity) bool {
	recorded := s.file.Game.Kinds[kind]
	switch {
	case s.viewer.ID == 0 || s.file.clip:
		return true
	case !s.knowsSight():
		return max(recorded.Audience, s.game.Kinds[s.kinds[kind].index].Audience) <= s.viewer.Audience(e.Owner, e.Group)
	case e.Owner == s.viewer.ID || !state.MayHide(recorded):
		return recorded.Audience != schema.Server
	}
	_, listed := slices.BinarySearch(e.SentTo, s.viewer.ID)
	return listed && s.viewer.Presence == state.Connected
}

// predicts reports whether the viewer ran an entity's steps on their own timeline. The world has no other.
func (s *Screen) predicts(k *schema.Kind, e *Entity) bool {
	flies := e.Flies || s.file.version < 3 && k.Projectile
	return s.viewer.ID == 0 || !flies && !e.Unpredicted && (e.Owner == s.viewer.ID || k.Shared && s.viewer.Viewed == nil)
}

// A stage is the frames of one kind at the times of an instant.
type stage struct {
	kind        int
	watching    *schema.Kind
	own, newest []Entity
}

// shows reports whether the viewer drew an entity on a timeline, given its state there.
func (s *Screen) shows(on *stage, line timeline, e *Entity) bool {
	predicted := s.predicts(on.watching, e)
	switch {
	case line != atOwn && predicted: // one that is being given away is predicted no longer
		later := findIn(on.own, e.ID)
		return s.file.version > 2 && later != nil && !s.predicts(on.watching, later) && s.sent(on.kind, e)
	case line != atOwn:
		return s.sent(on.kind, e)
	case !predicted || s.viewer.ID == 0:
		return predicted
	}
	// A client predicts only what it has heard of, or has spawned itself.
	if known := findIn(on.newest, e.ID); known != nil {
		return s.predicts(on.watching, known) && s.sent(on.kind, known)
	}
	return e.Foreseen && (e.Owner == s.viewer.ID || e.Owner == 0) && s.sent(on.kind, e)
}

func (s *Screen) paintTimeline(p *view.Picture, now *instant, line timeline, c *Cursor) {
	at := now.on(line)
	from, to := s.frame(c, at.Tick()), s.frame(c, at.Ceil())
	own, newest := from, from
	if now.who != 0 {
		own, newest = s.frame(s.present, now.own.Tick()), s.frame(s.past, now.newest.Tick())
	}
	for i := range s.kinds {
		a := &s.kinds[i]
		if a.index < 0 {
			continue
		}
		k, next := s.game.Kinds[a.index], to.Kinds[i]
		if line != atOwn && k.Latest != (line == atNewest) {
			continue
		}
		on := stage{i, k, own.Kinds[i], newest.Kinds[i]}
		for j := range from.Kinds[i] {
			e := &from.Kinds[i][j]
			if !s.shows(&on, line, e) {
				continue
			}
			for len(next) > 0 && next[0].ID < e.ID {
				next = next[1:]
			}
			after := e.Row
			if len(next) > 0 && next[0].ID == e.ID && !k.Latest && (line == atOwn || s.sent(i, &next[0])) && next[0].withheld == e.withheld {
				after = next[0].Row
			}
			s.add(p, a, e, after, at, line)
		}
	}
}

// paintTrails adds the viewer's projectiles that the server had yet to hear of at render time.
func (s *Screen) paintTrails(p *view.Picture, now *instant) {
	for tick := now.render.Tick() + 1; tick <= min(now.own.Tick()+1, s.file.Last); tick++ {
		f := s.frame(s.past, tick)
		for _, t := range f.Trails {
			a, age := &s.kinds[t.Kind.Index], now.render.Tick()-t.Born
			e := Entity{ID: t.ID, Standing: Standing{Owner: t.Owner}}
			if t.Owner != now.who || f.MapTick != now.mapTick || a.index < 0 || age < 0 || age >= int64(len(t.Rows))-1 || !s.sent(t.Kind.Index, &e) {
				continue
			}
			e.Row = t.Rows[age]
			if s.file.clip {
				e.withheld = schema.Server
			}
			s.add(p, a, &e, t.Rows[age+1], now.render, atRender)
		}
	}
}

// paintDigs sets the cells that the viewer had predicted, and that were in no snapshot yet.
func (s *Screen) paintDigs(p *view.Picture, now *instant) {
	for tick := now.newest.Tick() + 1; tick <= now.own.Tick(); tick++ {
		f := s.frame(s.past, tick)
		for digs := f.Digs; len(digs) > 0; {
			n := 1
			for n < len(digs) && digs[n].Chunk == digs[0].Chunk && digs[n].Who == digs[0].Who {
				n++
			}
			if digs[0].Who == 0 || digs[0].Who == now.who {
				s.paintChunk(p, f, digs[:n])
			}
			digs = digs[n:]
		}
	}
}

func (s *Screen) paintChunk(p *view.Picture, f *Frame, digs []sim.Dig) {
	a, dug := &s.kinds[digs[0].Kind.Index], findIn(f.Kinds[digs[0].Kind.Index], digs[0].Chunk)
	if a.index < 0 || dug == nil || s.game.Kinds[a.index].CellLayout() == nil {
		return
	}
	k, chunk := s.game.Kinds[a.index], state.ChunkOf(dug.ID)
	s.rows[0] = a.row(s.rows[0], dug.Row)
	a.addLists(s.rows[0], s.Pages, dug.Pages)
	shown, cell := p.Table(k).Amend(state.ChunkID(k, chunk)), k.CellLayout().Zero()
	k.PlaceChunk(shown, chunk)
	s.draft.Open(k.Layout, s.Pages, shown)
	for _, dig := range digs {
		k.Layout.Cell(cell, s.Pages, s.rows[0], dig.Offset)
		s.draft.Set(dig.Offset, cell)
	}
	s.draft.Close(s.Pages, shown)
	view.Mask(shown, k.Layout, schema.Everyone)
}

// adaptParent has a converted row name its parent's kind as the watching game does.
func (s *Screen) adaptParent(l *schema.Layout, row []int64) {
	parent := state.ParentIn(l, row)
	if i := int(parent >> schema.ParentBits); parent != 0 && i < len(s.kinds) && s.kinds[i].index >= 0 {
		row[l.Mount.Parent] = int64(state.AsParent(s.game.Kinds[s.kinds[i].index], parent.ID()))
	}
}

// add adds an entity on its way to the next tick's row, as much of it as the viewer was sent.
func (s *Screen) add(p *view.Picture, a *adapter, e *Entity, after []int64, at clock.Time, line timeline) {
	k, id := s.game.Kinds[a.index], e.ID
	s.rows = [2][]int64{a.row(s.rows[0], e.Row), a.row(s.rows[1], after)}
	a.addLists(s.rows[0], s.Pages, e.Pages)
	for _, row := range s.rows {
		s.adaptParent(k.Layout, row)
	}
	if k.Singleton {
		s.singletons[k.Index] = append(s.singletons[k.Index][:0], s.rows[0]...)
	}
	if k.IsGrid() {
		id = state.ChunkID(k, state.ChunkOf(id))
	}
	var rank int64
	if line == atOwn {
		rank = state.Never
	}
	out := p.Table(k).Add(id, e.Owner, rank)
	view.Interpolate(out, &s.file.Settings, k.Layout,
		view.Span{At: history.Sample{Tick: at.Tick(), Row: s.rows[0]}, After: history.Sample{Tick: at.Tick() + 1, Row: s.rows[1]}}, at)
	audience := schema.Server - e.withheld
	if s.viewer.ID != 0 && !s.file.clip {
		audience = s.viewer.Audience(e.Owner, e.Group)
	}
	if line == atOwn || line == atNewest && s.file.version < 3 {
		view.MaskOwn(out, k.Layout, audience)
	} else {
		view.Mask(out, k.Layout, audience)
	}
}
