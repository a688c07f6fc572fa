package wire

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
)

type (
	parcel struct {
		Weight int64
		Label  string `net:"max=9"`
		Stamps []bool `net:"max=700"`
	}
	van struct {
		Parcels []parcel   `net:"max=40"`
		Doors   []struct{} `net:"max=600"`
		Dents   []uint8    `net:"max=900"`
	}
)

// A loader turns vans into rows.
type loader struct {
	layout *schema.Layout
	pages  schema.Pages
}

func newLoader(t testing.TB) *loader {
	layout, err := schema.Parse(reflect.TypeFor[van](), schema.State, schema.Special{})
	if err != nil {
		t.Fatal(err)
	}
	return &loader{layout: layout}
}

func (l *loader) row(v van) []int64 {
	row, binder := l.layout.Zero(), l.layout.Bind(reflect.ValueOf(&v))
	binder.UsePages(&l.pages)
	binder.Load(row)
	return row
}

func jumble[T any](random *rand.Rand, list []T, most int, draw func() T) []T {
	list = slices.Clone(list)
	for range random.IntN(4) {
		from := random.IntN(len(list) + 1)
		to := min(from+random.IntN(1+most/4), len(list))
		switch random.IntN(4) {
		case 0:
			list = slices.Delete(list, from, to)
		case 1:
			list = slices.Insert(list, random.IntN(len(list)+1), slices.Clone(list[from:to])...)
		case 2:
			list = slices.Insert(list, from, slices.Repeat([]T{draw()}, random.IntN(most/2))...)
		default:
			for range random.IntN(most / 2) {
				list = slices.Insert(list, from, draw())
			}
		}
	}
	return list[:min(len(list), most)]
}

func (v van) next(random *rand.Rand) van {
	stamps := func(old []bool) []bool { return jumble(random, old, 700, func() bool { return random.IntN(2) == 0 }) }
	v.Parcels = jumble(random, v.Parcels, 40, func() parcel {
		return parcel{random.Int64() >> random.IntN(64), "fragile!!"[:random.IntN(10)], stamps(nil)}
	})
	if len(v.Parcels) > 0 {
		v.Parcels[0].Stamps = stamps(v.Parcels[0].Stamps)
	}
	v.Doors = make([]struct{}, random.IntN(601))
	v.Dents = jumble(random, v.Dents, 900, func() uint8 { return uint8(random.IntN(256)) })
	return v
}

func TestAnyListIsSpelledOutFromAnyOther(t *testing.T) {
	sender, receiver, random := newLoader(t), newLoader(t), rand.New(rand.NewPCG(1, 1))
	var v van
	var base, held []int64
	var reader ListReader
	for i := range 400 {
		v = v.next(random)
		var w bits.Writer
		var r bits.Reader
		row, got := sender.row(v), receiver.layout.Zero()
		WriteLists(&w, &sender.pages, sender.layout, schema.Owner, row, base, math.MaxInt)
		r.Reset(w.AppendTo(nil))
		reader.Read(&r, &receiver.pages, receiver.layout, got, held)
		if r.Failed() || r.Left() >= 8 || !slices.Equal(got, row) {
			t.Fatalf("version %d was read as %v, want %v", i, got, row)
		}
		base, held = row, got
	}
}

func FuzzLists(f *testing.F) {
	l, random := newLoader(f), rand.New(rand.NewPCG(2, 2))
	v := van{}.next(random).next(random).next(random)
	base := l.row(v)
	for range 200 {
		var w bits.Writer
		WriteLists(&w, &l.pages, l.layout, schema.Owner, l.row(v.next(random)), base, math.MaxInt)
		data := w.AppendTo(nil)
		data[random.IntN(min(len(data), 12))] ^= 1 << random.IntN(8)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var r bits.Reader
		var got van
		r.Reset(data)
		row := l.layout.Zero()
		new(ListReader).Read(&r, &l.pages, l.layout, row, base)
		binder := l.layout.Bind(reflect.ValueOf(&got))
		binder.UsePages(&l.pages)
		binder.Store(row)
		if len(got.Parcels) > 40 || len(got.Doors) > 600 || len(got.Dents) > 900 {
			t.Fatalf("a list is over its limit: %+v", got)
		}
	})
}
