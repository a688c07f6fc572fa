package inspect

import (
	"io"
	"math"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// mostMarks bounds the entities of one kind in one picture, and the shapes.
const mostMarks = 10_000

// A Picture is a game's own drawing. It opens a recording, and fails if that is of another game.
type Picture func(recording io.ReaderAt) (Draw, error)

// Draw returns what lies under the marks at a time: in the world, or on a player's screen.
type Draw func(tick float64, who uint32) ([]Shape, error)

// A Shape is a circle round one point, a line between two, or a polygon.
type Shape struct {
	Points [][2]float64 `json:"points"`
	Radius float64      `json:"radius"`
	// Color is as CSS has it.
	Color string `json:"color"`
	Label string `json:"label"`
}

// drawable reports whether JSON can hold the shape.
func (s Shape) drawable() bool {
	sum := s.Radius
	for _, p := range s.Points {
		sum += p[0] + p[1]
	}
	return len(s.Points) > 0 && !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

// A scene is one plot.
type scene struct {
	Marks  []mark  `json:"marks"`
	Shapes []Shape `json:"shapes"`
	// Counts has the number of entities of each kind, of which Marks may have only the first.
	Counts []int `json:"counts"`
}

// A mark is one entity in a plot.
type mark struct {
	ID    state.ID     `json:"id"`
	Kind  int          `json:"kind"`
	Owner state.Player `json:"owner"`
	// At is left out if it has no position, or the viewer is not sent it. Aim is a yaw and a pitch.
	At  []float64 `json:"at,omitempty"`
	Aim []float64 `json:"aim,omitempty"`
}

func markOf(k *schema.Kind, item *view.Item, fine []int64, masked bool) mark {
	l, row := k.Layout, coarse(k.Layout, fine)
	m := mark{ID: item.ID, Kind: k.Index, Owner: item.Owner}
	if hidden := masked && l.HidesPosition(row); l.Dims > 0 && !hidden {
		m.At = placeOf(l, row)
	}
	if l.Aim >= 0 {
		m.Aim = []float64{number(l, row, l.Aim), number(l, row, l.Aim+1)}
	}
	return m
}

func placeOf(l *schema.Layout, row []int64) []float64 {
	at := make([]float64, 3)
	for i := range l.Dims {
		at[i] = number(l, row, l.Position+i)
	}
	return at
}

func sceneOf(game *schema.Game, p *view.Picture) scene {
	s := scene{Marks: []mark{}, Shapes: []Shape{}, Counts: make([]int, len(game.Kinds))}
	for _, k := range game.Kinds {
		table := p.Table(k)
		var c view.Cursor
		for item := table.Next(&c); item != nil; item = table.Next(&c) {
			s.Counts[k.Index]++
			if s.Counts[k.Index] <= mostMarks {
				s.Marks = append(s.Marks, markOf(k, item, table.Row(item), p.Viewer != 0))
			}
		}
	}
	return s
}
