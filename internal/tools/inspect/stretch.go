package inspect

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

const (
	// patience is the longest that one question reads for. A live match's recorder waits meanwhile.
	patience = time.Second
	// mostPoints bounds a field's line, and mostListed the shots and the news of a stretch.
	mostPoints = 600
	mostListed = 400
)

// A scanner reads many ticks for one question.
type scanner struct {
	*Recording
	cursor *record.Cursor
	screen *record.Screen
	frame  view.Frame
}

func newScanner(r *Recording) *scanner {
	return &scanner{Recording: r, cursor: r.file.Cursor(), screen: record.NewScreen(r.file, r.file.Game)}
}

// A stretch is what happened around a time.
type stretch struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Ticks are those at which the entity was sampled, and Lines has each field's value at them. A line is
	// empty for text, and has the length of a list.
	Ticks []int64     `json:"ticks"`
	Lines [][]float64 `json:"lines"`
	Shots []shot      `json:"shots"`
	// News is the events and messages that the player was shown, or with no player all of them.
	News []news `json:"news"`
}

type news struct {
	Tick   int64  `json:"tick"`
	Type   string `json:"type"`
	Values string `json:"values"`
}

func (s *scanner) stretch(ctx context.Context, q question) (stretch, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	middle := s.within(q.tick).Tick()
	length := int64(q.seconds * float64(s.file.Settings.Rate))
	from := max(min(middle-length/2, s.file.Last-length), s.file.Settings.First)
	out := stretch{From: from, Ticks: []int64{}, Lines: [][]float64{}, Shots: []shot{}}
	for tick := from; tick <= min(from+length, s.file.Last) && (tick == from || ctx.Err() == nil); tick++ {
		f, err := s.cursor.Frame(tick)
		if err != nil {
			return out, err
		}
		out.To = tick
		if tick%(length/(mostPoints+1)+1) == 0 {
			out.sample(s.file.Game, f, q.entity)
		}
		out.Shots = append(out.Shots, s.shotsOf(f, q.shooter)...)
		out.Shots = nearest(out.Shots, middle, func(s shot) int64 { return s.Tick })
	}
	var err error
	out.News, err = s.news(ctx, out.From, out.To, middle, q)
	return out, err
}

// nearest cuts a list that is in order of tick down to those nearest to one.
func nearest[T shot | news](list []T, to int64, tick func(T) int64) []T {
	for len(list) > mostListed {
		if last := len(list) - 1; to-tick(list[0]) > tick(list[last])-to {
			list = list[1:]
		} else {
			list = list[:last]
		}
	}
	return list
}

func (out *stretch) sample(game *schema.Game, f *record.Frame, id state.ID) {
	for _, k := range game.Kinds {
		e := f.Find(k, id)
		if e == nil {
			continue
		}
		out.Ticks = append(out.Ticks, f.Tick)
		n := 0
		for i, c := range fieldsOf(k.Layout) {
			if n == len(out.Lines) {
				out.Lines = append(out.Lines, []float64{})
			}
			if c.List != nil {
				out.Lines[n] = append(out.Lines[n], float64(e.Pages[slices.Index(k.Layout.Lists, i)].Len()))
			} else if c.Text == 0 {
				out.Lines[n] = append(out.Lines[n], number(k.Layout, e.Row, i))
			}
			n++
		}
		return
	}
}

// news plays a player's screen through a stretch. A message does not say when it came, so it is given the end
// of the step in which it did.
func (s *scanner) news(ctx context.Context, from, to, middle int64, q question) ([]news, error) {
	const stepsASecond = 10
	all, game := []news{}, s.file.Game
	step := max(int64(s.file.Settings.Rate)/stepsASecond, 1)
	for next := from; next < to+step && ctx.Err() == nil; next += step {
		tick := min(next, to)
		if err := s.screen.Draw(&s.frame, clock.At(tick), q.who); err != nil {
			return all, err
		}
		if tick == from {
			continue // what it delivers follows from some earlier question
		}
		for _, e := range s.frame.Events {
			l := game.Events[e.Type].Layout
			all = append(all, news{e.Tick, l.Name, spellAll(l, e.Row)})
		}
		for _, m := range s.frame.Messages {
			l := game.Messages[m.Type]
			all = append(all, news{tick, l.Name, spellAll(l, l.Unpack(nil, m.Row))})
		}
		slices.SortStableFunc(all, func(a, b news) int { return cmp.Compare(a.Tick, b.Tick) })
		all = nearest(all, middle, func(n news) int64 { return n.Tick })
	}
	return all, nil
}

// nextShot is where a search ended.
type nextShot struct {
	// Tick is that of the shot, or if there is none the last that was searched.
	Tick  int64 `json:"tick"`
	Shot  *shot `json:"shot,omitempty"`
	AtEnd bool  `json:"atEnd"`
}

// nextShot searches from a tick, which it leaves out. If it runs out of time, the page asks again.
func (s *scanner) nextShot(ctx context.Context, q question) (nextShot, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	step := int64(1)
	if q.back {
		step = -1
	}
	found := nextShot{Tick: s.within(q.tick).Tick()}
	for ctx.Err() == nil && found.Shot == nil {
		if next := found.Tick + step; next < s.file.Settings.First || next > s.file.Last {
			found.AtEnd = true
			break
		}
		found.Tick += step
		f, err := s.cursor.Frame(found.Tick)
		if err != nil {
			return found, err
		}
		if shots := s.shotsOf(f, q.shooter); len(shots) > 0 {
			found.Shot = &shots[0]
			if q.back {
				found.Shot = &shots[len(shots)-1]
			}
		}
	}
	return found, nil
}
