// Package flat is a game's client as numbered calls on plain bytes, for front ends in other languages.
//
// Each call takes one struct and returns one value, laid out as C lays them out on a 64-bit machine.
// [Describe] lists a game's calls and types, from which package bindings writes typed wrappers. A
// [Module] runs the calls, and package front exports it as WebAssembly or as a C library.
package flat

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/admit"
)

// A Sort is what a [Type] is made of.
type Sort uint8

// The sorts. Numbers are little-endian.
const (
	Bool Sort = iota
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	// Int and Uint have 64 bits too, but are counts, which JavaScript holds as numbers.
	Int
	Uint
	Float32
	Float64
	// Enum is a byte that is an index of Values.
	Enum
	// Text and List are 8 bytes that say where the contents are, and 8 of their length. A text
	// that is returned is UTF-8, and is followed by zeros up to a multiple of 8 bytes, one at least.
	Text
	List
	Array
	Struct
	// Optional has the fields Present and Value.
	Optional
)

// A Type is the layout of one value.
type Type struct {
	Sort        Sort
	Size, Align int
	// Name and Package are those of a struct or an enum in Go.
	Name, Package string
	Doc           string
	// Builtin marks a type that every game has.
	Builtin bool
	// Loose marks a struct whose fields a caller may leave out, as zero.
	Loose  bool
	Fields []Field
	Elem   *Type
	Len    int
	Values []string

	goType reflect.Type
	plan   []step
}

// A Field is one part of a struct, or one parameter of a call.
type Field struct {
	Name, Doc string
	Type      *Type
	Offset    int

	index int // in the Go struct
}

// Refers reports whether a value has texts or lists, which lie outside its own bytes.
func (t *Type) Refers() bool {
	return t.Sort == Text || t.Sort == List || t.Sort == Array && t.Elem.Refers() ||
		slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Refers() })
}

var (
	buttonType   = reflect.TypeFor[hindcast.Button]()
	lookType     = reflect.TypeFor[hindcast.Look]()
	durationType = reflect.TypeFor[time.Duration]()
)

var scalars = map[reflect.Kind]struct {
	sort Sort
	size int
}{
	reflect.Bool: {Bool, 1}, reflect.Int: {Int, 8}, reflect.Uint: {Uint, 8},
	reflect.Int8: {Int8, 1}, reflect.Int16: {Int16, 2}, reflect.Int32: {Int32, 4}, reflect.Int64: {Int64, 8},
	reflect.Uint8: {Uint8, 1}, reflect.Uint16: {Uint16, 2}, reflect.Uint32: {Uint32, 4}, reflect.Uint64: {Uint64, 8},
	reflect.Float32: {Float32, 4}, reflect.Float64: {Float64, 8}, reflect.String: {Text, 16},
}

// A catalogue makes each type once.
type catalogue struct {
	known map[typeKey]*Type
	all   []*Type // each after those that it holds
}

// A typeKey is a Go type, or else a type that is made of another.
type typeKey struct {
	goType  reflect.Type
	builtin bool
	role    string
	of      *Type
}

func (c *catalogue) once(key typeKey, build func() *Type) *Type {
	t := c.known[key]
	if t == nil {
		t = build()
		c.known[key] = t
		c.all = append(c.all, t)
	}
	return t
}

// game describes one of a game's types. If it is a struct with no name, it is given that one.
func (c *catalogue) game(t reflect.Type, name string) *Type { return c.describe(t, name, false) }

// builtin describes one of the library's types, in which a Duration is milliseconds and an int64 is a count.
func builtin[T any](c *catalogue) *Type { return c.describe(reflect.TypeFor[T](), "", true) }

func (c *catalogue) describe(t reflect.Type, name string, builtin bool) *Type {
	return c.once(typeKey{goType: t, builtin: builtin}, func() *Type {
		made := c.build(t, name, builtin)
		made.goType = t
		made.Builtin = builtin
		made.plan = planOf(made)
		if own, ok := builtinTypes[t]; ok && builtin {
			made.Name = own.name
			made.Doc = own.doc
			made.Loose = own.loose
		}
		return made
	})
}

func (c *catalogue) build(t reflect.Type, name string, builtin bool) *Type {
	scalar, isScalar := scalars[t.Kind()]
	switch {
	case t == buttonType:
		return &Type{Sort: Bool, Size: 1, Align: 1}
	case builtin && t == durationType:
		return &Type{Sort: Float64, Size: 8, Align: 8}
	case builtin && t.Kind() == reflect.Int64:
		return &Type{Sort: Int, Size: 8, Align: 8}
	case builtin && builtinTypes[t].values != nil:
		return &Type{Sort: Enum, Size: 1, Align: 1, Values: builtinTypes[t].values}
	case isScalar:
		return &Type{Sort: scalar.sort, Size: scalar.size, Align: min(scalar.size, 8)}
	case t.Kind() == reflect.Slice:
		return listOf(c.describe(t.Elem(), name, builtin))
	case t.Kind() == reflect.Array && t.Len() > 0:
		elem := c.describe(t.Elem(), name, builtin)
		return &Type{Sort: Array, Size: t.Len() * elem.Size, Align: elem.Align, Elem: elem, Len: t.Len()}
	case t.Kind() == reflect.Struct:
		return c.structure(t, name, builtin)
	}
	return record(name)
}

func (c *catalogue) structure(t reflect.Type, name string, builtin bool) *Type {
	if t.Name() != "" {
		name = t.Name()
	}
	var fields []Field
	for i := range t.NumField() {
		f := t.Field(i)
		if f.Type == lookType || onlyOnServer(f) || builtin && !f.IsExported() {
			continue
		}
		field := Field{Name: f.Name, Type: c.describe(f.Type, name+f.Name, builtin), index: i}
		if builtin {
			field.Doc = f.Tag.Get("doc")
		}
		if builtin && f.Type == durationType {
			field.Name += "Ms"
		}
		fields = append(fields, field)
	}
	made := record(name, fields...)
	made.Package = t.PkgPath()[strings.LastIndex(t.PkgPath(), "/")+1:]
	return made
}

func onlyOnServer(f reflect.StructField) bool {
	return slices.ContainsFunc(strings.Split(f.Tag.Get("net"), ","), func(word string) bool { return strings.TrimSpace(word) == "server" })
}

// record lays fields out as C does. With none it has one byte, as C has no empty struct.
func record(name string, fields ...Field) *Type {
	t := &Type{Sort: Struct, Name: name, Align: 1, Fields: fields}
	for i := range fields {
		f := &fields[i]
		f.Offset = roundUp(t.Size, f.Type.Align)
		t.Size = f.Offset + f.Type.Size
		t.Align = max(t.Align, f.Type.Align)
	}
	t.Size = roundUp(max(t.Size, 1), t.Align)
	return t
}

func roundUp(n, to int) int { return (n + to - 1) &^ (to - 1) }

func listOf(elem *Type) *Type { return &Type{Sort: List, Size: 16, Align: 8, Elem: elem} }

func (c *catalogue) list(elem *Type) *Type {
	return c.once(typeKey{role: "list", of: elem}, func() *Type { return listOf(elem) })
}

func (c *catalogue) optional(value *Type) *Type {
	return c.once(typeKey{role: "optional", of: value}, func() *Type {
		t := record("", Field{Name: "Present", Type: builtin[bool](c)}, Field{Name: "Value", Type: value})
		t.Sort = Optional
		t.Elem = value
		return t
	})
}

// wrapper returns a struct of the library's around one of the game's: the fields of Head, and then more.
func wrapper[Head any](c *catalogue, role string, value *Type, more ...Field) *Type {
	return c.once(typeKey{role: role, of: value}, func() *Type {
		head := c.structure(reflect.TypeFor[Head](), "", true)
		head.goType = reflect.TypeFor[Head]()
		t := record(value.Name+role, append(slices.Clone(head.Fields), more...)...)
		t.Package = value.Package
		t.plan = planOf(head)
		return t
	})
}

// last returns the field that is so many from the end of a struct.
func (t *Type) last(back int) *Field { return &t.Fields[len(t.Fields)-1-back] }

type builtinType struct {
	name, doc string
	loose     bool
	values    []string
}

var builtinTypes = map[reflect.Type]builtinType{
	reflect.TypeFor[Options]():         {name: "ConnectOptions", doc: "Where and how to join. Every field may be left zero.", loose: true},
	reflect.TypeFor[hindcast.Tuning](): {name: "Tuning", doc: "What a player may change during a match. Zero is right for most.", loose: true},
	reflect.TypeFor[frameInfo]():       {name: "FrameInfo", doc: "What a frame shows."},
	reflect.TypeFor[clientStatus]():    {name: "ClientStatus", doc: "How far a client is connected, and what has gone wrong."},
	reflect.TypeFor[hindcast.Stats]():  {name: "ClientStats", doc: "A client's measurements, as hindcast.Stats describes them."},
	reflect.TypeFor[hindcast.Region](): {name: "GridRegion", doc: "A block of a grid, from its first cell to the one beyond its last. Its version changes with its contents."},
	reflect.TypeFor[departure]():       {name: "Departure", doc: "An entity that has left the screen."},
	reflect.TypeFor[hindcast.State]():  {name: "ClientState", doc: "How far a client is connected.", values: []string{"Connecting", "Playing", "Reconnecting", "Closed"}},
	reflect.TypeFor[hindcast.Status](): {name: "EventStatus", doc: "What is known of an event.", values: []string{"Predicted", "Confirmed", "Retracted"}},
	reflect.TypeFor[hindcast.Reason](): {name: "DisconnectReason", doc: "Why a connection failed or ended.", values: reasons()},
}

func reasons() (labels []string) {
	for r := range admit.Reason(admit.Reasons) {
		labels = append(labels, r.Label())
	}
	return labels
}
