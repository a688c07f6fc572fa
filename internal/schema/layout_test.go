package schema

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/geom"
)

func layoutOf[T any](t *testing.T) *Layout {
	t.Helper()
	l, err := Parse(reflect.TypeFor[T](), State, Special{})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestPackingKeepsOnlyTheWordsInUse(t *testing.T) {
	l := layoutOf[struct {
		A    int
		Text string `net:"max=80"`
		B    int
	}](t)
	r := rand.New(rand.NewPCG(1, 2))
	text := slices.IndexFunc(l.Columns, func(c Column) bool { return c.Text > 0 })
	var back []int64
	for length := range 81 {
		row, words := make([]int64, l.Width()), (length+7)/8
		for i := range row {
			row[i] = r.Int64()
		}
		row[text] = int64(length)
		clear(row[text+1+words : text+11])
		packed := l.Pack(nil, row)
		back = l.Unpack(back, packed)
		if !slices.Equal(back, row) || len(packed) != l.Width()-10+words {
			t.Fatalf("%v packs to %v, and unpacks to %v", row, packed, back)
		}
	}
	for range 1000 {
		forged := make([]int64, r.IntN(20))
		for i := range forged {
			forged[i] = int64(r.Uint64()) >> r.IntN(64)
		}
		if got := l.Unpack(nil, forged); len(got) != l.Width() {
			t.Fatalf("%v unpacks to %v", forged, got)
		}
	}
}

func TestAProjectionHasWhatItsAudienceIsSent(t *testing.T) {
	l := layoutOf[struct {
		Secret int `net:"server"`
		Ammo   int `net:"owner"`
		Turn   geom.Quat
		Speed  float64
		Name   string `net:"max=16,owner"`
	}](t)
	for a := range Server {
		sent, from := l.Project(a)
		for i, c := range l.Columns {
			if slices.Contains(from, i) != (c.Audience <= a) {
				t.Errorf("audience %d is sent columns %v, and column %d is for %d", a, from, i, c.Audience)
			}
		}
		if len(from) != sent.Width() || from[sent.Teleport] != l.Teleport || from[sent.Teleport-1] != -1 || from[sent.Quats[0]] != l.Quats[0] {
			t.Errorf("audience %d: columns %v, with teleports at %d and rotations at %v", a, from, sent.Teleport, sent.Quats)
		}
		for i, c := range sent.Columns[:sent.Fields] {
			whole := l.Columns[from[i]]
			if c.Min != whole.Min || c.Max != whole.Max || c.Twin > 0 && from[c.Twin] != whole.Twin {
				t.Errorf("audience %d: column %d is %+v, from %+v", a, i, c, whole)
			}
		}
	}
}
