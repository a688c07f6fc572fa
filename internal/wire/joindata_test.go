package wire

import (
	"reflect"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// FuzzJoinData checks that whatever is accepted is within its tags, and survives being written again.
func FuzzJoinData(f *testing.F) {
	l, err := schema.Parse(reflect.TypeFor[struct {
		Level int    `net:"min=1,max=5"`
		Name  string `net:"max=9"`
	}](), schema.Value, schema.Special{})
	if err != nil {
		f.Fatal(err)
	}
	game := &schema.Game{JoinData: []*schema.Layout{l, l}}
	for b := range 256 {
		f.Add(string([]byte{byte(b), byte(b * 7), 'a', 'b', 'c'}[:1+b%5]))
	}
	f.Fuzz(func(t *testing.T, encoded string) {
		data, err := ReadJoinData(game, encoded, state.ByClient)
		if err != nil {
			return
		}
		for _, given := range data {
			if level, length := given.Row[0], given.Row[1]; level < 1 || level > 5 || length > 9 {
				t.Errorf("%q was read as %v", encoded, given.Row)
			}
		}
		again, err := ReadJoinData(game, WriteJoinData(game, data), state.ByClient)
		if err != nil || !slices.EqualFunc(data, again, func(a, b state.Given) bool { return a.Type == b.Type && slices.Equal(a.Row, b.Row) }) {
			t.Errorf("%v came back as %v: %v", data, again, err)
		}
	})
}
