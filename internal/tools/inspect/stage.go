package inspect

import (
	"context"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A stage draws instants.
type stage struct {
	*Recording
	screen *record.Screen
	frame  view.Frame
	draw   Draw // nil without a picture of this game
}

func newStage(r *Recording, picture Picture) *stage {
	s := &stage{Recording: r, screen: record.NewScreen(r.file, r.file.Game)}
	if picture == nil {
		return s
	}
	if draw, err := picture(record.Opened{File: r.file}); err == nil {
		s.draw = draw
	}
	return s
}

type info struct {
	Summary
	Name string `json:"name"`
	Live bool   `json:"live"`
	// Fog says that a screen leaves out the entities that were hidden from its player.
	Fog bool `json:"fog"`
	// Withheld has, for each kind, the fields that not everyone is sent.
	Withheld [][]withheld `json:"withheld"`
}

type withheld struct {
	Field string `json:"field"`
	To    string `json:"to"`
}

var audiences = [...]string{schema.Everyone: "everyone", schema.Group: "group", schema.Owner: "owner", schema.Server: "server"}

func (s *stage) info(context.Context, question) (info, error) {
	i := info{Summary: s.Summary(), Name: s.name, Live: s.live, Withheld: [][]withheld{}}
	for _, k := range s.file.Game.Kinds {
		fields := []withheld{}
		for _, c := range fieldsOf(k.Layout) {
			if c.Audience > schema.Everyone {
				fields = append(fields, withheld{c.Name, audiences[c.Audience]})
			}
		}
		i.Withheld = append(i.Withheld, fields)
	}
	return i, nil
}

// An instant is the world at one time, and one player's screen.
type instant struct {
	Tick    float64  `json:"tick"`
	First   int64    `json:"first"`
	Last    int64    `json:"last"`
	Players []player `json:"players"`
	Truth   scene    `json:"truth"`
	// Screen is left out if that player is not in the match. BehindMs is how far behind it draws others.
	Screen   *scene  `json:"screen,omitempty"`
	BehindMs float64 `json:"behindMs"`
	// Fields are those of the entity that was asked about, if it exists.
	Fields []field `json:"fields"`
}

type player struct {
	ID   state.Player `json:"id"`
	Name string       `json:"name"`
}

type field struct {
	Name  string `json:"name"`
	Truth string `json:"truth"`
	// Screen is left out if the player is not sent the field or the entity.
	Screen *string `json:"screen,omitempty"`
}

// within holds a time in ticks within the recording.
func (r *Recording) within(tick float64) clock.Time {
	tick = min(max(tick, float64(r.file.Settings.First)), float64(r.file.Last))
	return clock.Time(tick * float64(clock.One))
}

func (r *Recording) ms(span clock.Time) float64 {
	return span.Float() * 1000 / float64(r.file.Settings.Rate)
}

func (s *stage) instant(_ context.Context, q question) (instant, error) {
	at := s.within(q.tick)
	now := instant{Tick: at.Float(), First: s.file.Settings.First, Last: s.file.Last, Players: []player{}, Fields: []field{}}
	var err error
	now.Truth, err = s.scene(at, 0)
	if err != nil {
		return now, err
	}
	if k, row := s.find(q.entity); k != nil {
		for i, c := range fieldsOf(k.Layout) {
			now.Fields = append(now.Fields, field{Name: c.Name, Truth: s.spell(k.Layout, row, i)})
		}
	}
	seats, err := s.screen.Seats(at.Tick())
	for _, seat := range seats {
		now.Players = append(now.Players, player{seat.ID, seat.Name})
	}
	if err != nil || !slices.ContainsFunc(seats, func(seat record.Seat) bool { return seat.ID == q.who }) {
		return now, err
	}
	screen, err := s.scene(at, q.who)
	now.Screen = &screen
	now.BehindMs = s.ms(at - s.frame.Picture.Render)
	s.addSent(now.Fields, q)
	return now, err
}

func (s *stage) scene(at clock.Time, who state.Player) (scene, error) {
	if err := s.screen.Draw(&s.frame, at, who); err != nil {
		return scene{}, err
	}
	drawn := sceneOf(s.file.Game, &s.frame.Picture)
	if s.draw == nil {
		return drawn, nil
	}
	shapes, err := s.draw(at.Float(), uint32(who))
	for _, shape := range shapes[:min(len(shapes), mostMarks)] {
		if shape.drawable() {
			drawn.Shapes = append(drawn.Shapes, shape)
		}
	}
	return drawn, err
}

// find returns an entity of the picture that was last drawn, or nil.
func (s *stage) find(id state.ID) (*schema.Kind, []int64) {
	for _, k := range s.file.Game.Kinds {
		table := s.frame.Picture.Table(k)
		if item := table.Find(id); item != nil {
			return k, coarse(k.Layout, table.Row(item))
		}
	}
	return nil, nil
}

// addSent adds to an entity's fields what the screen that was last drawn has of them.
func (s *stage) addSent(fields []field, q question) {
	k, row := s.find(q.entity)
	if k == nil || len(fields) == 0 {
		return
	}
	audience := s.screen.AudienceOf(k, q.entity)
	n := 0
	for i, c := range fieldsOf(k.Layout) {
		if c.Audience <= audience {
			fields[n].Screen = new(s.spell(k.Layout, row, i))
		}
		n++
	}
}

func (s *stage) spell(l *schema.Layout, row []int64, column int) string {
	if list := l.Columns[column].List; list != nil {
		return spellList(list, s.screen.Pages.Find(row[column]))
	}
	return spell(l, row, column)
}
