package bindings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/internal/tools/flat"
)

// cSharpReserved cannot name a parameter. Fields begin with a capital, and no keyword does.
const cSharpReserved = `abstract as base bool break byte case catch char checked class const continue decimal default delegate do double else
	enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is lock long namespace new null
	object operator out override params private protected public readonly ref return sbyte sealed short sizeof stackalloc static string struct
	switch this throw true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while r w connection result`

// inheritedMembers are those that a field of the same name hides.
var inheritedMembers = strings.Fields("Equals GetHashCode GetType MemberwiseClone ReferenceEquals ToString")

var cSharpScalars = map[flat.Sort]string{
	flat.Bool: "bool", flat.Int8: "sbyte", flat.Int16: "short", flat.Int32: "int", flat.Int64: "long", flat.Int: "long",
	flat.Uint8: "byte", flat.Uint16: "ushort", flat.Uint32: "uint", flat.Uint64: "ulong", flat.Uint: "ulong",
	flat.Float32: "float", flat.Float64: "double", flat.Text: "string",
}

// mostInlinedFields bounds the structs whose readers Mono is told to inline, which it would not by itself.
const mostInlinedFields = 8

type cSharp struct {
	page
	*model
}

func cSharpFiles(m *model) []File {
	g := &cSharp{model: m}
	g.line("// %s", notice)
	g.line("// The client and the rules of %s. It calls the library %s, which build-lib writes. Start with Client.Connect.", m.game.kebab(), LibraryName(m.Game))
	g.line("")
	g.line("#pragma warning disable 1591 // the game's own types are documented in Go")
	g.line("")
	g.block("namespace %s", m.game.pascal())
	shared := runtime("Runtime.cs")
	g.WriteString(strings.Replace(shared[strings.Index(shared, "{\n")+2:strings.LastIndex(shared, "}")], "\t\t// codes\n", cSharpCodes(), 1))
	for _, t := range m.Types {
		g.declare(t)
	}
	g.client()
	for _, p := range m.Parts {
		g.part(p)
	}
	g.codec()
	g.close("}")
	return []File{{m.game.pascal() + ".cs", g.String()}}
}

func cSharpCodes() string {
	g := cSharp{page: page{depth: 2}}
	for i, code := range flat.Codes {
		g.doc(code.Doc)
		g.line("%s = %d,", code.Name, i+1)
	}
	return g.String()
}

func (g *cSharp) doc(words string) { g.comment("/// <summary>%s</summary>", words) }

func (g *cSharp) block(format string, args ...any) {
	g.line(format, args...)
	g.open("{")
}

func (g *cSharp) spell(t *flat.Type) string {
	switch t.Sort {
	case flat.List, flat.Array:
		return "Slice<" + g.spell(t.Elem) + ">"
	case flat.Optional:
		return g.spell(t.Elem) + "?"
	case flat.Struct, flat.Enum:
		return g.types[t].pascal()
	}
	return cSharpScalars[t.Sort]
}

// field returns a field's name, which may not be that of its struct.
func (g *cSharp) field(of *flat.Type, f member) string { return escape(f.name.pascal(), g.spell(of)) }

func (g *cSharp) declare(t *flat.Type) {
	switch t.Sort {
	case flat.Enum:
		g.line("")
		g.doc(t.Doc)
		g.block("public enum %s : byte", g.spell(t))
		for _, v := range values(t) {
			g.line("%s,", v.pascal())
		}
		g.close("}")
	case flat.Struct:
		g.line("")
		g.doc(t.Doc)
		g.block("public struct %s", g.spell(t))
		for _, f := range members(t) {
			modifiers := "public"
			if slices.Contains(inheritedMembers, g.field(t, f)) {
				modifiers += " new"
			}
			g.doc(f.Doc)
			g.line("%s %s %s;", modifiers, g.spell(f.Type), g.field(t, f))
		}
		g.close("}")
	}
}

func (g *cSharp) partClass(p *flat.Part) string { return g.parts[p].with("calls").pascal() }

func (g *cSharp) client() {
	g.line("")
	g.doc("One player's end of a match, for one thread at a time. A failure is thrown as a HindcastException.")
	g.block("public sealed class Client : IDisposable")
	g.line("readonly Connection connection;")
	for _, p := range g.Parts {
		g.line("")
		g.doc(partDoc(p))
		g.line("public readonly %s %s;", g.partClass(p), g.parts[p].pascal())
	}
	g.line("")
	g.block("Client(Connection connection)")
	g.line("this.connection = connection;")
	for _, p := range g.Parts {
		g.line("%s = new %s(connection);", g.parts[p].pascal(), g.partClass(p))
	}
	g.close("}")
	g.line("")
	g.doc("Throws if these bindings do not match the library, as Connect does.")
	g.line("public static void Check() => new Connection().Call(%d);", flat.Check)

	connect := g.Calls[flat.Connect]
	g.line("")
	g.doc(connect.Doc)
	g.block("public static Client Connect(%s)", g.params(connect))
	g.line("var connection = new Connection();")
	g.writeArgs(connect)
	g.line("connection.Handle = connection.Call(%d).Uint32(0);", flat.Connect)
	g.line("return new Client(connection);")
	g.close("}")
	g.line("")
	g.doc("Leaves the match, and frees the client. Do so before the program ends or an editor reloads it.")
	g.line("public void Dispose() => connection.Close(%d);", flat.Close)
	for _, c := range g.Client {
		g.method(c)
	}
	g.close("}")
}

func (g *cSharp) part(p *flat.Part) {
	g.line("")
	g.doc(partDoc(p))
	g.block("public sealed class %s", g.partClass(p))
	g.line("readonly Connection connection;")
	g.line("")
	g.line("internal %s(Connection connection) { this.connection = connection; }", g.partClass(p))
	for _, c := range p.Calls {
		g.method(c)
	}
	g.close("}")
}

func (g *cSharp) params(c *flat.Call) string {
	var all []string
	for _, f := range members(c.Args) {
		param := g.spell(f.Type) + " " + escape(f.name.camel(), cSharpReserved)
		if f.Type.Sort == flat.Optional {
			param += " = null"
		}
		all = append(all, param)
	}
	return strings.Join(all, ", ")
}

func (g *cSharp) writeArgs(c *flat.Call) {
	if len(c.Args.Fields) > 0 {
		g.line("var w = connection.Begin(%d);", c.Args.Size)
	}
	for _, f := range members(c.Args) {
		g.line("%s;", g.write(f.Type, strconv.Itoa(f.Offset), escape(f.name.camel(), cSharpReserved), "Codec."))
	}
}

func (g *cSharp) method(c *flat.Call) {
	result := "void"
	if c.Result != nil {
		result = g.spell(c.Result)
	}
	g.line("")
	g.doc(c.Doc)
	g.block("public %s %s(%s)", result, words(c.Name).pascal(), g.params(c))
	g.writeArgs(c)
	if c.Result == nil {
		g.line("connection.Call(%d);", c.Number)
	} else {
		g.line("var r = connection.Call(%d);", c.Number)
	}
	if c.Number == flat.Frame {
		g.line("r.TakeSlicesBack();")
	}
	if c.Result != nil {
		g.line("var result = default(%s);", result)
		g.line("%s;", g.readInto("result", c.Result, "0", "Codec."))
		g.line("return result;")
	}
	g.close("}")
}

func (g *cSharp) codec() {
	g.line("")
	g.block("static class Codec")
	g.line("internal const string Library = %q;", LibraryName(g.Game))
	g.line("internal const uint Fingerprint = %#08x;", g.Fingerprint)
	g.line("internal const int Pools = %d;", len(g.Types))
	for pool, t := range g.Types {
		if g.read[t] && hasFunctions(t) {
			g.reader(t, pool)
		}
		if g.written[t] && hasFunctions(t) {
			g.writer(t)
		}
	}
	g.close("}")
}

// accessor names the methods of the runtime's reader and writer for a type that they know.
func accessor(t *flat.Type) string {
	switch {
	case isBytes(t):
		return "Bytes"
	case t.Sort == flat.Int || t.Sort == flat.Uint:
		return name{scalarNames[t.Sort] + "64"}.pascal()
	}
	return name{scalarNames[t.Sort]}.pascal()
}

// readInto returns the statement that sets a variable. Structs are filled where they lie, as Mono is slow to copy them.
func (g *cSharp) readInto(variable string, t *flat.Type, where, class string) string {
	switch {
	case t.Sort == flat.Enum:
		return fmt.Sprintf("%s = (%s)r.Uint8(%s)", variable, g.spell(t), where)
	case hasFunctions(t):
		return fmt.Sprintf("%sRead%s(r, %s, ref %s)", class, g.types[t].pascal(), where, variable)
	}
	return fmt.Sprintf("%s = r.%s(%s)", variable, accessor(t), where)
}

func (g *cSharp) reader(t *flat.Type, pool int) {
	g.line("")
	if t.Sort == flat.Struct && len(t.Fields) <= mostInlinedFields {
		g.line("[MethodImpl(MethodImplOptions.AggressiveInlining)]")
	}
	g.block("internal static void Read%s(FlatReader r, int at, ref %s value)", g.types[t].pascal(), g.spell(t))
	switch t.Sort {
	case flat.Struct:
		for _, f := range members(t) {
			g.line("%s;", g.readInto("value."+g.field(t, f), f.Type, at(f.Offset), ""))
		}
	case flat.Optional:
		g.line("value = null;")
		g.line("if (!r.Bool(at)) return;")
		g.line("var present = default(%s);", g.spell(t.Elem))
		g.line("%s;", g.readInto("present", t.Elem, at(valueOffset(t)), ""))
		g.line("value = present;")
	case flat.Array:
		g.readElements(t, pool, "at", strconv.Itoa(t.Len))
	case flat.List:
		g.line("int first = r.First(at);")
		g.readElements(t, pool, "first", "r.Count(at)")
	}
	g.close("}")
}

func (g *cSharp) readElements(t *flat.Type, pool int, first, count string) {
	g.line("value = r.Lend<%s>(%d, %s);", g.spell(t.Elem), pool, count)
	g.line("for (int i = 0; i < value.Count; i++) %s;", g.readInto("value.Items[value.Start + i]", t.Elem, fmt.Sprintf("%s + i * %d", first, t.Elem.Size), ""))
}

func (g *cSharp) write(t *flat.Type, where, value, class string) string {
	switch {
	case t.Sort == flat.Enum:
		return fmt.Sprintf("w.Uint8(%s, (byte)%s)", where, value)
	case hasFunctions(t):
		return fmt.Sprintf("%sWrite%s(w, %s, %s)", class, g.types[t].pascal(), where, value)
	}
	return fmt.Sprintf("w.%s(%s, %s)", accessor(t), where, value)
}

func (g *cSharp) writer(t *flat.Type) {
	g.line("")
	g.block("internal static void Write%s(FlatWriter w, int at, %s value)", g.types[t].pascal(), g.spell(t))
	switch t.Sort {
	case flat.Struct:
		for _, f := range members(t) {
			g.line("%s;", g.write(f.Type, at(f.Offset), "value."+g.field(t, f), ""))
		}
	case flat.Optional:
		g.line("w.Bool(at, value.HasValue);")
		g.line("if (value.HasValue) %s;", g.write(t.Elem, at(valueOffset(t)), "value.Value", ""))
	case flat.Array:
		g.line("FlatWriter.CheckLength(value.Count, %d, %q);", t.Len, g.types[t].pascal())
		g.writeElements(t, "at")
	case flat.List:
		g.line("int first = w.List(at, value.Count, %d);", t.Elem.Size)
		g.writeElements(t, "first")
	}
	g.close("}")
}

func (g *cSharp) writeElements(t *flat.Type, first string) {
	g.line("for (int i = 0; i < value.Count; i++) %s;", g.write(t.Elem, fmt.Sprintf("%s + i * %d", first, t.Elem.Size), "value[i]", ""))
}
