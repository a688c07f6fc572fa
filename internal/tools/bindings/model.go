package bindings

import (
	"slices"
	"strconv"
	"unicode"

	"github.com/hindcast/hindcast/internal/tools/flat"
)

// A model is an interface with its names chosen, so that they agree between the languages.
type model struct {
	*flat.Interface
	// Types are those of the interface, with each shape once.
	Types []*flat.Type
	game  name
	types map[*flat.Type]name
	parts map[*flat.Part]name
	// taken has the names of all types, and in C of functions.
	taken scope
	// read has the types that calls return, and written those that they take, with all that those hold.
	read, written map[*flat.Type]bool
}

// reservedTypes are the names that generated code needs for itself, in one language or another.
const reservedTypes = `Client Game Partial Promise Uint8Array Array Readonly System IDisposable Slice Native Codec Connection
	FloatBits MethodImpl MethodImplOptions StructLayout LayoutKind FieldOffset List IEnumerator Out FlatReader FlatWriter FlatTexts HindcastException HindcastError ErrorCode ModuleSource Runtime ArgumentException
	Int Uint Int8 Int16 Int32 Int64 Uint8 Uint16 Uint32 Uint64 Float32 Float64 Arena Text Bool Number String Object Encoding BitConverter Buffer Marshal IntPtr UIntPtr Math Exception
	Dictionary IEnumerable IEnumerator IReadOnlyList DllImport CallingConvention ArgumentOutOfRangeException Connect Close Check Fingerprint`

// reservedParts are the members that a client has in some language, besides its calls.
const reservedParts = `Client Connect Close Check Dispose Codec Connection Constructor Then Equals ToString GetHashCode GetType Finalize
	MemberwiseClone ReferenceEquals`

var scalarNames = map[flat.Sort]string{
	flat.Bool: "bool", flat.Int8: "int8", flat.Int16: "int16", flat.Int32: "int32", flat.Int64: "int64", flat.Int: "int",
	flat.Uint8: "uint8", flat.Uint16: "uint16", flat.Uint32: "uint32", flat.Uint64: "uint64", flat.Uint: "uint",
	flat.Float32: "float32", flat.Float64: "float64", flat.Text: "text",
}

func newModel(in *flat.Interface) *model {
	m := &model{Interface: in, game: gameName(in.Game), types: map[*flat.Type]name{}, parts: map[*flat.Part]name{},
		taken: newScope(reservedTypes), read: map[*flat.Type]bool{}, written: map[*flat.Type]bool{}}
	m.nameParts()
	for _, c := range in.Client {
		m.taken.claim(words(c.Name))
	}
	for _, p := range in.Parts {
		m.taken.claim(m.parts[p].with("calls"))
		for _, c := range p.Calls {
			m.taken.claim(m.parts[p].with(words(c.Name)...))
		}
	}
	for _, c := range in.Calls {
		mark(m.read, c.Result)
		for _, f := range c.Args.Fields {
			mark(m.written, f.Type)
		}
	}
	m.nameTypes()
	return m
}

func mark(set map[*flat.Type]bool, t *flat.Type) {
	if t == nil || set[t] {
		return
	}
	set[t] = true
	mark(set, t.Elem)
	for _, f := range t.Fields {
		mark(set, f.Type)
	}
}

// nameParts gives a part its type's name, and its role too if another part or a call has that name.
func (m *model) nameParts() {
	members := newScope(reservedParts)
	for _, c := range m.Client {
		members.claim(words(c.Name))
	}
	uses := map[string]int{}
	for _, p := range m.Parts {
		uses[declaredName(p.Name).key()]++
	}
	for _, p := range m.Parts {
		plain := declaredName(p.Name)
		choices := []name{plain, plain.with(words(p.Role)...)}
		switch {
		case p.Role == "Grid" && plain[len(plain)-1] == "grid":
			choices = choices[:1]
		case uses[plain.key()] > 1:
			choices = choices[1:]
		}
		m.parts[p] = members.claim(choices...)
	}
}

func declaredName(text string) name {
	n := typeName(text)
	if len(n) == 0 || unicode.IsDigit([]rune(n[0])[0]) {
		return name{"value"}.with(n...)
	}
	return n
}

// nameTypes serves the library's types first, as programs for any game use them, and then those that the game named.
func (m *model) nameTypes() {
	declared := func(t *flat.Type) bool { return t.Sort == flat.Struct || t.Sort == flat.Enum }
	for _, builtin := range []bool{true, false} {
		for _, t := range m.Interface.Types {
			if declared(t) && t.Builtin == builtin {
				plain := declaredName(t.Name)
				m.types[t] = m.taken.claim(plain, words(t.Package).with(plain...))
			}
		}
	}
	for _, t := range m.Interface.Types {
		if declared(t) || m.nameByShape(t) {
			m.Types = append(m.Types, t)
		}
	}
}

// nameByShape names a type that has no name, and reports whether it is the first of its shape. Go tells a list of
// ids from a list of uint64s, and the other languages need not.
func (m *model) nameByShape(t *flat.Type) (isFirst bool) {
	for _, earlier := range m.Types {
		if earlier.Sort == t.Sort && earlier.Len == t.Len && slices.Equal(m.types[earlier.Elem], m.types[t.Elem]) {
			m.types[t] = m.types[earlier]
			m.read[earlier] = m.read[earlier] || m.read[t]
			m.written[earlier] = m.written[earlier] || m.written[t]
			return false
		}
	}
	switch t.Sort {
	case flat.List:
		m.types[t] = m.taken.claim(m.types[t.Elem].with("list"))
	case flat.Array:
		m.types[t] = m.taken.claim(m.types[t.Elem].with("array" + strconv.Itoa(t.Len)))
	case flat.Optional:
		m.types[t] = m.taken.claim(m.types[t.Elem].with("optional"))
	default:
		m.types[t] = name{scalarNames[t.Sort]}
	}
	return true
}

// A member is a field or a parameter with its name.
type member struct {
	flat.Field
	name name
}

func members(t *flat.Type) (all []member) {
	names := scope{}
	for _, f := range t.Fields {
		all = append(all, member{f, names.claim(declaredName(f.Name))})
	}
	return all
}

func values(enum *flat.Type) (all []name) {
	names := scope{}
	for _, v := range enum.Values {
		all = append(all, names.claim(words(v)))
	}
	return all
}

func isBytes(t *flat.Type) bool { return t.Sort == flat.List && t.Elem.Sort == flat.Uint8 }

// hasFunctions reports whether a type is read and written by functions of its own, and not by the runtime's.
func hasFunctions(t *flat.Type) bool { return t.Sort >= flat.List && !isBytes(t) }

// valueOffset is where an optional has its value.
func valueOffset(optional *flat.Type) int { return optional.Fields[1].Offset }

// partDoc says what a part is.
func partDoc(p *flat.Part) string {
	return "The " + words(p.Role).snake() + " " + declaredName(p.Name).pascal() + "."
}
