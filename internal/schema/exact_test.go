package schema_test

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
)

func parseField(t reflect.Type, name, tag string, use schema.Use) (*schema.Layout, reflect.Value, error) {
	whole := reflect.StructOf([]reflect.StructField{{Name: name, Type: t, Tag: reflect.StructTag(tag)}})
	l, err := schema.Parse(whole, use, schema.Special{})
	return l, reflect.New(whole), err
}

// FuzzTwins stores any float in state, under any tag. With no step it must keep every bit within its
// range, and reach a reader who has only the steps. Any bits must read as twins that are in range.
func FuzzTwins(f *testing.F) {
	for _, tag := range []string{"", "min=0.1,max=0.7", "min=-1e-7,max=1e-7", "min=5", "max=-1e200", "owner,snap"} {
		for i, v := range []float64{0, 1.0 / 3, -0.25, 5e-324, -1e-12, 359.999, 1 << 33, -1.234e18, math.MaxFloat64, math.Inf(-1), math.NaN()} {
			for field := range byte(3) {
				f.Add(tag, field, v, binary.AppendUvarint([]byte{byte(37*i) | 1, 0xff}, math.Float64bits(v)))
			}
		}
	}
	types := []reflect.Type{reflect.TypeFor[float64](), reflect.TypeFor[float32](), reflect.TypeFor[geom.Angle]()}
	f.Fuzz(func(t *testing.T, tag string, field byte, v float64, junk []byte) {
		l, pointer, err := parseField(types[int(field)%len(types)], "A", "net:"+strconv.Quote(tag), schema.State)
		if err != nil || len(l.Twinned) == 0 || l.Columns[0].Audience == schema.Server {
			return
		}
		value, binder, row, c := pointer.Elem().Field(0), l.Bind(pointer), l.Zero(), l.Columns[0]
		value.SetFloat(v)
		v = value.Float()
		binder.Load(row)
		if !l.Clamp(slices.Clone(row), schema.Server) {
			t.Fatalf("%v became %v, outside %+v", v, row, l.Columns)
		}
		binder.Store(row)
		if v > c.Least && v < c.Most && value.Float() != v {
			t.Fatalf("%v was kept as %v", v, value.Float())
		}

		var w bits.Writer
		l.WriteTwins(&w, row, schema.Owner)
		got := slices.Clone(row)
		l.DropTwins(got)
		var r bits.Reader
		r.Reset(w.AppendTo(nil))
		l.ReadTwins(&r, got, schema.Owner)
		if !slices.Equal(got, row) || w.Len() > schema.MaxTwinBits {
			t.Fatalf("%v took %d bits, and read back as %v", row, w.Len(), got)
		}

		r.Reset(junk)
		l.ReadTwins(&r, got, schema.Owner)
		binder.Store(got)
		if !l.Clamp(got, schema.Server) || math.IsNaN(value.Float()) {
			t.Fatalf("junk read as %v, which is %v", got, value.Float())
		}
	})
}

func TestOnlyAValueThatIsDyingAwayBecomesZero(t *testing.T) {
	l, pointer, _ := parseField(reflect.TypeFor[float64](), "A", "", schema.State)
	value, binder := pointer.Elem().Field(0), l.Bind(pointer)
	for _, c := range []struct{ from, to, want float64 }{{0, 1e-12, 1e-12}, {1e-12, 2e-12, 2e-12}, {1, 1e-12, 1e-12}, {2e-9, 1.5e-9, 1.5e-9}, {1e-9, -0.9e-9, 0}} {
		row := l.Zero()
		for _, v := range []float64{c.from, c.to} {
			value.SetFloat(v)
			binder.Load(row)
		}
		if got := l.Value(row, 0); got != c.want {
			t.Errorf("from %v to %v gave %v, want %v", c.from, c.to, got, c.want)
		}
	}
}

func TestTwinsOfPrivateFieldsAreNotWritten(t *testing.T) {
	l, pointer, _ := parseField(reflect.TypeFor[float64](), "A", `net:"owner"`, schema.State)
	pointer.Elem().Field(0).SetFloat(0.1)
	row := l.Zero()
	l.Bind(pointer).Load(row)
	var w bits.Writer
	l.WriteTwins(&w, row, schema.Group)
	if w.Len() != 0 || l.HasTwins(row, schema.Group) || l.DigestTwinned(row, schema.Group) != l.DigestTwinned(l.Zero(), schema.Group) {
		t.Errorf("an owner's field shows to a group, in %d bits", w.Len())
	}
}

func TestAMistypedTagIsRefused(t *testing.T) {
	for _, tag := range []string{`net:owner`, `net: "owner"`, `net:"owner`, `net="owner"`, `net:'owner'`, `owner`, `"owner"`, `Net:"owner"`,
		`NET:"owner"`, `nte:"owner"`, `ner:"owner"`, `network:"server"`, `hindcast:"owner"`, `net:"onwer"`, `net:"Owner"`, `net:"owner;snap"`,
		`net:"owner snap"`, `net:"owner=false"`, `net:"snap" net:"owner"`, `json:"gold",net:"owner"`, `json:"gold" net:owner`,
		`nett:"step=1/64"`, `nt:"max=5"`, `owner:"true"`, `net:"max"`, `net:"max=ten"`} {
		if _, _, err := parseField(reflect.TypeFor[float64](), "Gold", tag, schema.State); err == nil || !strings.Contains(err.Error(), "Gold") {
			t.Errorf("`%s` gives %v", tag, err)
		}
	}
}

func TestOtherPackagesTagsAreLeftAlone(t *testing.T) {
	for tag, want := range map[string]schema.Audience{
		`json:"owner"`:                  schema.Everyone,
		`json:"gold,omitempty" ui:"x"`:  schema.Everyone,
		`validate:"min=0,max=5"`:        schema.Everyone,
		`json:"gold" net:"owner"`:       schema.Owner,
		`net:"server, snap"  db:"gold"`: schema.Server,
	} {
		l, _, err := parseField(reflect.TypeFor[float64](), "Gold", tag, schema.State)
		if err != nil || l.Columns[0].Audience != want {
			t.Errorf("`%s` gives %+v and %v", tag, l, err)
		}
	}
}
