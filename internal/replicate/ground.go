package replicate

import (
	"math"

	"github.com/hindcast/hindcast/internal/schema"
)

// A ground divides the world into squares for one kind that has a radius. They are a little wider than the reach, so
// that all within reach is in the nine around a point however the division rounds. Far out they wrap, which costs only time.
type ground struct {
	kind           int32
	squaresPerUnit float64
	// plain says that where an entity is, and whether it has a spot, follow from its own position alone.
	plain  bool
	layout *schema.Layout
	// If the position is in whole steps: its first column, and the steps of each axis to a unit.
	position     int
	stepsPerUnit []float64
}

func groundsOf(game *schema.Game) []ground {
	grounds := make([]ground, len(game.Kinds))
	for i, k := range game.Kinds {
		if l := k.Layout; k.Radius > 0 {
			grounds[i] = ground{kind: int32(i), squaresPerUnit: 1 / float64(k.Radius*(linger+0.02)), layout: l, position: l.Position,
				stepsPerUnit: stepsPerUnit(l), plain: k.Audience < schema.Owner && !k.IsGrid() && !l.Mount.Attachable}
		}
	}
	return grounds
}

func stepsPerUnit(l *schema.Layout) (steps []float64) {
	for i := range l.Dims {
		c := &l.Columns[l.Position+i]
		if c.Twin != 0 || c.Exact || c.PerUnit == 0 {
			return nil
		}
		steps = append(steps, c.PerUnit)
	}
	return steps
}

// point is Layout.Place, in three numbers that stay in registers.
func (g *ground) point(row []int64) (x, y, z float64) {
	steps := g.stepsPerUnit
	if len(steps) < 2 {
		at := g.layout.Place(row)
		return at[0], at[1], at[2]
	}
	row = row[g.position:][:len(steps)]
	if len(steps) > 2 {
		z = float64(row[2]) / steps[2]
	}
	return float64(row[0]) / steps[0], float64(row[1]) / steps[1], z
}

func (g *ground) square(x, y float64) key {
	return key{g.kind, squareAlong(x * g.squaresPerUnit), squareAlong(y * g.squaresPerUnit)}
}

func squareAlong(squares float64) int32 {
	const far = 1 << 46
	if squares > -far && squares < far {
		return int32(int64(math.Floor(squares)))
	}
	return 0
}
