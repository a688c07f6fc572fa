package record

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Screen draws a recording for a game, without running its rules.
type Screen struct {
	// Pages has the contents of the lists in the last Draw.
	Pages *schema.Pages
	// Unmatched has a line for each type and field that only one of the file and the game has.
	Unmatched []string

	picture                 *view.Picture
	game                    *schema.Game
	singletons              [][]int64 // by kind, as of the last Draw
	file                    *File
	present, past           *Cursor // for own time and for render time
	kinds, events, messages []adapter
	viewer                  state.Seat
	shown                   instant
	drawn                   bool
	roster                  [][]state.ID // by recorded kind: what a player's last picture had
	rows                    [2][]int64
	draft                   schema.Draft
	err                     error
}

// NewScreen returns a screen that shows a file in the types of a game.
func NewScreen(f *File, g *schema.Game) *Screen {
	s := &Screen{Pages: new(schema.Pages), game: g, singletons: make([][]int64, len(g.Kinds)), file: f, present: f.Cursor(), past: f.Cursor(),
		roster: make([][]state.ID, len(f.Game.Kinds))}
	p := newPairing("the recording", f.Game, g)
	s.kinds = p.adapt("kind", f.Game.KindLayouts(), g.KindLayouts())
	s.events = p.adapt("event", f.Game.EventLayouts(), g.EventLayouts())
	s.messages = p.adapt("message", f.Game.Messages, g.Messages)
	s.Unmatched = p.unmatched
	return s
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
	playing := s.drawn && last.who == now.who && at >= last.asked && at-last.asked <= clock.At(int64(s.file.Settings.Rate))
	if playing {
		now.steady(&last)
	}
	s.keepToOneMap(&now)
	out.ClearNews()
	if playing && now.mapTick > last.mapTick {
		s.shown = s.finishMap(out, &last, &now)
		if len(out.Events) > 0 { // they get one more frame of their own map
			last.asked = at
			s.show(&out.Picture, &last)
			return s.err
		}
	}
	s.show(&out.Picture, &now)
	if playing {
		s.deliver(out, &s.shown, &now)
		if now.who == 0 || s.file.version < 3 {
			s.departFromWorld(out, &last, &now)
		} else {
			s.departFromScreen(out, &last, &now)
		}
	}
	s.callRoll(&out.Picture)
	s.shown = now
	s.drawn = s.err == nil
	return s.err
}

func (s *Screen) show(p *view.Picture, now *instant) {
	s.paint(p, now)
	s.picture = p
	s.Pages.Hold(s)
	s.Pages.Sweep()
}
