package schema_test

import (
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
)

var fieldTypes = []reflect.Type{reflect.TypeFor[float64](), reflect.TypeFor[float32](), reflect.TypeFor[int](), reflect.TypeFor[int8](),
	reflect.TypeFor[uint16](), reflect.TypeFor[uint64](), reflect.TypeFor[bool](), reflect.TypeFor[string](), reflect.TypeFor[[3]string](),
	reflect.TypeFor[geom.Vec3](), reflect.TypeFor[geom.Angles](), reflect.TypeFor[geom.Quat](), reflect.TypeFor[[]int]()}

// FuzzTagsAndRows puts any tag on each type of field. If the struct is accepted, any bits must read
// as a row in range, which is written within MaxBits and reads back the same.
func FuzzTagsAndRows(f *testing.F) {
	for i, tag := range []string{"step=1/64,min=-1,max=1", "step=0.5,owner", "min=3,max=4", "blend,max=100", "keep,min=1", "min=0", "",
		"max=20", "max=9,group", "position,snap", "aim", "step=1/256", "server"} {
		f.Add(tag, byte(i), byte(0), []byte("\xff\x13some bytes to read as a row"))
		f.Add(tag, byte(i), byte(1+i%2), []byte{0x55, 0, 0, 0x80, 0xff, 0xff, 0xff, 0xff, 0xff})
	}
	f.Fuzz(func(t *testing.T, tag string, field, use byte, data []byte) {
		l, err := schema.Parse(reflect.StructOf([]reflect.StructField{{Name: "A", Type: fieldTypes[int(field)%len(fieldTypes)],
			Tag: reflect.StructTag("net:" + strconv.Quote(tag))}}), schema.Use(use%3), schema.Special{})
		if err != nil {
			return
		}
		read := func(data []byte, changes bool) []int64 {
			var r bits.Reader
			row := l.Zero()
			if r.Reset(data); changes {
				l.ReadChanges(&r, row)
			} else {
				l.Read(&r, row)
			}
			return row
		}
		for _, changes := range []bool{false, true} {
			if changes && slices.ContainsFunc(l.Columns, func(c schema.Column) bool { return c.Gate.Length > 0 }) {
				continue // only a value has its slices in its row, and none is sent as changes
			}
			row := read(data, changes)
			if !l.Clamp(slices.Clone(row), schema.Server) {
				t.Fatalf("read %v, outside %+v", row, l.Columns)
			}
			var w bits.Writer
			if changes {
				l.WriteChanges(&w, row, l.Zero())
			} else {
				l.Write(&w, row)
			}
			if again := read(w.AppendTo(nil), changes); !slices.Equal(again, row) || w.Len() > l.MaxBits() {
				t.Fatalf("%v took %d of at most %d bits, and read back as %v", row, w.Len(), l.MaxBits(), again)
			}
			l.Format(row, 0)
		}
	})
}
