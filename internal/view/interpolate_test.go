package view

import (
	"reflect"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
)

// A drawing has ten ticks to the second, and two of extrapolation.
type drawing struct {
	layout *schema.Layout
	track  history.Track
}

func newDrawing(l *schema.Layout, samples map[int64][]int64) *drawing {
	d := &drawing{layout: l}
	d.track.Reset(nil, l.Width(), 64)
	for tick := range int64(64) {
		if row, ok := samples[tick]; ok {
			d.track.Put(tick, row)
		}
	}
	return d
}

// at returns the row that is drawn, in steps.
func (d *drawing) at(tick float64, newest int64) (row []float64) {
	render, fine := clock.Time(tick*float64(clock.One)), make([]int64, d.layout.Width())
	Interpolate(fine, &state.Settings{Rate: 10, Extrapolation: clock.At(2)}, d.layout, Around(&d.track, render, newest), render)
	for i, v := range fine {
		row = append(row, float64(v))
		if d.layout.Columns[i].Blend {
			row[i] /= 1 << schema.FineBits
		}
	}
	return row
}

func TestWhatIsDrawnBetweenAndBeyondSamples(t *testing.T) {
	l, err := schema.Parse(reflect.TypeFor[struct {
		X    float64 `net:"step=1,min=0,max=100,extrapolate"`
		Ammo int
	}](), schema.State, schema.Special{})
	if err != nil {
		t.Fatal(err)
	}
	// The last column counts teleports.
	d := newDrawing(l, map[int64][]int64{10: {0, 9, 0}, 12: {10, 8, 0}, 14: {50, 7, 1}, 24: {60, 6, 1}, 35: {80, 5, 1}, 36: {95, 5, 1}})
	for _, c := range []struct {
		name    string
		render  float64
		newest  int64
		x, ammo float64
	}{
		{"before the first sample", 8, 36, 0, 9},
		{"floats blend and integers snap", 11.5, 36, 7.5, 9},
		{"on a sample", 12, 36, 10, 8},
		{"a lone sample stands still", 11, 10, 0, 9},
		{"extrapolated, as the next is not held yet", 13, 12, 15, 8},
		{"extrapolation is bounded", 30, 12, 20, 8},
		{"extrapolation stays in range", 37, 36, 100, 5},
		{"no blend into a teleport", 13.5, 36, 10, 8},
		{"no speed from a teleport", 15, 14, 50, 7},
		{"a gap of a second is blended", 19, 36, 55, 7},
		{"a longer gap is not", 25, 36, 80, 5},
		{"no speed from a longer gap", 36, 35, 80, 5},
	} {
		if got := d.at(c.render, c.newest); got[0] != c.x || got[1] != c.ammo {
			t.Errorf("%s: drew %v, want %v and %v", c.name, got[:2], c.x, c.ammo)
		}
	}
}

func TestAnglesAndRotationsGoTheShortWay(t *testing.T) {
	angle := schema.Column{Blend: true, Wrap: schema.AngleBits, Max: 1<<schema.AngleBits - 1}
	part := schema.Column{Blend: true, Min: -100, Max: 100}
	l := &schema.Layout{Columns: []schema.Column{angle, part, part, part, part, {}}, Quats: []int{1}, Teleport: 5}
	d := newDrawing(l, map[int64][]int64{0: {65526, 100, 0, 0, 0, 0}, 2: {30, -80, -60, 0, 0, 0}, 4: {65486, -60, -80, 0, 0, 0}})
	for render, want := range map[float64][]float64{1: {10, 90, 30, 0, 0, 0}, 3: {65526, -70, -70, 0, 0, 0}} {
		if got := d.at(render, 4); !slices.Equal(got, want) {
			t.Errorf("at %v drew %v, want %v", render, got, want)
		}
	}
}
