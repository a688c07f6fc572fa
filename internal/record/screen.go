package record

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
	"github.com/hindcast/hindcast/internal/view"
)

// lagTicks is how many ticks a player's delay is averaged over. Each tick's is that of whichever
// frame they last drew, so alone it would make slow motion judder.
const lagTicks = 8

// A Screen draws a recording for a game, without running its rules.
type Screen struct {
	// Pages has the contents of the lists in the last Draw.
	Pages *schema.Pages

	picture                 *view.Picture
	game                    *schema.Game
	singletons              [][]int64 // by kind, as of the last Draw
	file                    *File
	present, past           *Cursor // for own time and for render time
	kinds, events, messages []adapter
	viewer                  state.Seat
	shown                   instant
	drawn                   bool
	rows                    [2][]int64
	err                     error
}

// An instant is one screen's two times.
type instant struct {
	who         state.Player
	own, render clock.Time
}

// NewScreen returns a screen that shows a file in the types of a game.
func NewScreen(f *File, g *schema.Game) *Screen {
	return &Screen{Pages: new(schema.Pages), game: g, singletons: make([][]int64, len(g.Kinds)), file: f, present: f.Cursor(), past: f.Cursor(),
		kinds:    adapt(f.Game.KindLayouts(), g.KindLayouts()),
		events:   adapt(f.Game.EventLayouts(), g.EventLayouts()),
		messages: adapt(f.Game.Messages, g.Messages)}
}

// Singleton returns a singleton's row as of the last Draw, or nil if the recording lacks it.
func (s *Screen) Singleton(k *schema.Kind) []int64 { return s.singletons[k.Index] }

// MarkPages implements schema.Holder.
func (s *Screen) MarkPages(store *schema.Pages) {
	s.picture.MarkPages(store)
	for _, k := range s.game.Kinds {
		store.Mark(k.Layout, s.singletons[k.Index])
	}
}

// Seats returns the players at a tick.
func (s *Screen) Seats(tick int64) ([]Seat, error) {
	f, err := s.present.Frame(tick)
	if err != nil {
		return nil, err
	}
	return f.Seats, nil
}

// frame returns an empty frame once any has failed, and leaves the error for Draw.
func (s *Screen) frame(c *Cursor, tick int64) *Frame {
	if s.err == nil {
		var f *Frame
		f, s.err = c.Frame(tick)
		if s.err == nil {
			return f
		}
	}
	return &Frame{Kinds: make([][]Entity, len(s.kinds))}
}

// Draw fills out with the world at a time within the recording, or with a player's screen when their
// own entities were drawn at that time. If the last Draw was of the same screen and a little earlier,
// it adds what happened in between.
func (s *Screen) Draw(out *view.Frame, at clock.Time, who state.Player) error {
	s.err = nil
	now, last := s.locate(at, who), s.shown
	playing := s.drawn && last.who == now.who && now.own >= last.own && now.own-last.own <= clock.At(int64(s.file.Settings.Rate))
	if playing && now.render < last.render && last.render-now.render < clock.At(lagTicks) {
		now.render = last.render
	}
	p := &out.Picture
	p.Reset(s.game, now.own, now.render, now.who)
	p.ViewAs(s.viewer.ViewingAs())
	s.paint(p, s.present, now.own, true)
	if now.who != 0 {
		s.paint(p, s.past, now.render, false)
		s.paintTrails(p, now)
	}
	p.Finish()
	s.picture = p
	s.Pages.Hold(s)
	s.Pages.Sweep()
	out.ClearNews()
	if playing {
		s.deliver(out, last, now)
	}
	s.shown, s.drawn = now, s.err == nil
	return s.err
}

// locate finds the viewer and their render time. A player who is not in the match sees the world.
func (s *Screen) locate(at clock.Time, who state.Player) instant {
	seats := s.frame(s.present, at.Tick()).Seats
	i := slices.IndexFunc(seats, func(seat Seat) bool { return seat.ID == who })
	if i < 0 || who == 0 {
		s.viewer = state.Seat{}
		return instant{0, at, at}
	}
	s.viewer = seats[i].viewer(seats)
	// The command of a tick closes when own time is a tick less.
	var sum, weight clock.Time
	part := at - clock.At(at.Tick())
	for n := range int64(lagTicks + 1) {
		w := clock.One
		switch n {
		case 0:
			w -= part
		case lagTicks:
			w = part
		}
		intents := s.frame(s.present, at.Tick()+1-lagTicks/2+n).Intents
		if j, ok := slices.BinarySearchFunc(intents, who, func(t Intent, who state.Player) int { return cmp.Compare(t.Who, who) }); ok {
			if at := &intents[j].Command.ViewTime; at.Newest > s.file.Settings.First {
				sum, weight = sum+w*min(max(at.Own-at.Render, 0), s.maxLag()), weight+w
			}
		}
	}
	return instant{who, at, max(at-sum/max(weight, 1), clock.At(s.file.Settings.First))}
}

func (s *Screen) maxLag() clock.Time { return clock.At(4 * int64(s.file.Settings.Rate)) }

// paint adds the entities that the viewer draws on their own timeline, or else those that they do not.
func (s *Screen) paint(p *view.Picture, c *Cursor, at clock.Time, own bool) {
	from, to := s.frame(c, at.Tick()), s.frame(c, at.Ceil())
	for i := range s.kinds {
		a := &s.kinds[i]
		if a.index < 0 {
			continue
		}
		k, next := s.game.Kinds[a.index], to.Kinds[i]
		for j := range from.Kinds[i] {
			e := &from.Kinds[i][j]
			if s.predicts(k, e) != own {
				continue
			}
			for len(next) > 0 && next[0].ID < e.ID {
				next = next[1:]
			}
			after := e.Row
			if len(next) > 0 && next[0].ID == e.ID && !k.Latest {
				after = next[0].Row
			}
			s.add(p, a, e, after, at)
		}
	}
}

func (s *Screen) predicts(k *schema.Kind, e *Entity) bool {
	return s.viewer.ID == 0 || k.Shared && s.viewer.Viewed == nil || k.Latest || e.Owner == s.viewer.ID && !k.Projectile
}

// paintTrails adds the viewer's projectiles that the server had yet to hear of at render time.
func (s *Screen) paintTrails(p *view.Picture, now instant) {
	for tick := now.render.Tick() + 1; tick <= min(now.own.Tick()+1, s.file.Last); tick++ {
		for _, t := range s.frame(s.past, tick).Trails {
			a, age := &s.kinds[t.Kind.Index], now.render.Tick()-t.Born
			if t.Owner == now.who && a.index >= 0 && age >= 0 && age < int64(len(t.Rows))-1 {
				s.add(p, a, &Entity{ID: t.ID, Owner: t.Owner, Row: t.Rows[age]}, t.Rows[age+1], now.render)
			}
		}
	}
}

// adaptParent has a converted row name its parent's kind as the watching game does.
func (s *Screen) adaptParent(l *schema.Layout, row []int64) {
	parent := state.ParentIn(l, row)
	if i := int(parent >> schema.ParentBits); parent != 0 && i < len(s.kinds) && s.kinds[i].index >= 0 {
		row[l.Mount.Parent] = int64(state.AsParent(s.game.Kinds[s.kinds[i].index], parent.ID()))
	}
}

// add adds an entity on its way to the next tick's row, as much of it as the viewer was sent.
func (s *Screen) add(p *view.Picture, a *adapter, e *Entity, after []int64, at clock.Time) {
	k, audience := s.game.Kinds[a.index], schema.Server
	s.rows = [2][]int64{a.row(s.rows[0], e.Row), a.row(s.rows[1], after)}
	a.addLists(s.rows[0], s.Pages, e.Pages)
	for _, row := range s.rows {
		s.adaptParent(k.Layout, row)
	}
	if k.Singleton {
		s.singletons[k.Index] = append(s.singletons[k.Index][:0], s.rows[0]...)
	}
	if s.viewer.ID != 0 {
		audience = s.viewer.Audience(e.Owner, e.Group)
	}
	if k.Audience > audience {
		return
	}
	out := p.Table(k).Add(e.ID, e.Owner, 0)
	view.Interpolate(out, &s.file.Settings, k.Layout,
		view.Span{At: history.Sample{Tick: at.Tick(), Row: s.rows[0]}, After: history.Sample{Tick: at.Tick() + 1, Row: s.rows[1]}}, at)
	if s.predicts(k, e) {
		view.MaskOwn(out, k.Layout, audience)
	} else {
		view.Mask(out, k.Layout, audience)
	}
}
