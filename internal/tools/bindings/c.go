package bindings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/tools/flat"
)

// cReserved are the keywords of C and C++, and macros in lower case that common headers define.
const cReserved = `alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class co_await co_return
	co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum
	errno explicit export extern false far float for friend goto hyper if imaginary inline int interface linux long mutable namespace near new noexcept
	noreturn not not_eq nullptr operator or or_eq pascal private protected public register reinterpret_cast requires restrict return short signed
	sizeof small static static_assert static_cast stderr stdin stdout struct switch template this thread_local throw true try typedef typeid
	typename typeof typeof_unqual union unix unsigned using virtual void volatile wchar_t while xor xor_eq
	size_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t hindcast_text`

var cScalars = map[flat.Sort]string{
	flat.Bool: "bool", flat.Int8: "int8_t", flat.Int16: "int16_t", flat.Int32: "int32_t", flat.Int64: "int64_t", flat.Int: "int64_t",
	flat.Uint8: "uint8_t", flat.Uint16: "uint16_t", flat.Uint32: "uint32_t", flat.Uint64: "uint64_t", flat.Uint: "uint64_t",
	flat.Float32: "float", flat.Float64: "double", flat.Text: "hindcast_text",
}

type cHeader struct {
	page
	*model
}

func cFiles(m *model) []File {
	g := &cHeader{model: m}
	g.line("/* %s */", notice)
	g.line("/* The client and the rules of %s, for C99 and C++. Link with -l%s, which build-lib writes. */", m.game.kebab(), LibraryName(m.Game))
	g.line("")
	g.line("#ifndef %s_BINDINGS_H", m.game.upper())
	g.line("#define %s_BINDINGS_H", m.game.upper())
	g.line("")
	g.WriteString(strings.Replace(runtime("hindcast.h.txt"), "/* codes */\n", cCodes(), 1))
	g.line("")
	g.line("#define %s_FINGERPRINT %#08xu", m.game.upper(), m.Fingerprint)
	for _, t := range m.Types {
		g.declare(t)
	}
	for _, c := range slices.Concat(m.Calls[:flat.Frame], m.Client) {
		g.function(c, nil)
	}
	for _, p := range m.Parts {
		g.line("")
		g.doc(partDoc(p))
		for _, c := range p.Calls {
			g.function(c, m.parts[p])
		}
	}
	g.line("")
	g.checkSizes()
	g.line("")
	g.line("#endif")
	return []File{{m.game.snake() + ".h", g.String()}}
}

func cCodes() string {
	p := page{depth: 1}
	for i, code := range flat.Codes {
		comma := ","
		if i == len(flat.Codes)-1 {
			comma = ""
		}
		p.line("HINDCAST_%s%s /* %s */", words(code.Name).upper(), comma, code.Doc)
	}
	return p.String()
}

func (g *cHeader) doc(words string) { g.comment("/* %s */", words) }

func (g *cHeader) spell(t *flat.Type) string {
	if scalar := cScalars[t.Sort]; scalar != "" {
		return scalar
	}
	return g.game.with(g.types[t]...).snake()
}

// variable declares a field, with the sizes of arrays in plain sight.
func (g *cHeader) variable(t *flat.Type, word string) string {
	if t.Sort == flat.Array {
		return g.variable(t.Elem, fmt.Sprintf("%s[%d]", word, t.Len))
	}
	return g.spell(t) + " " + word
}

func (g *cHeader) declare(t *flat.Type) {
	if cScalars[t.Sort] != "" {
		return
	}
	g.line("")
	g.doc(t.Doc)
	switch t.Sort {
	case flat.Enum:
		g.enum(t)
	case flat.Array:
		g.line("typedef %s;", g.variable(t, g.spell(t)))
	case flat.List:
		g.line("typedef struct { const %s *items; size_t count; } %s;", g.spell(t.Elem), g.spell(t))
	case flat.Optional:
		g.line("typedef struct { bool present; %s value; } %s;", g.spell(t.Elem), g.spell(t))
	default:
		g.open("typedef struct {")
		for _, f := range members(t) {
			g.doc(f.Doc)
			g.line("%s;", g.variable(f.Type, escape(f.name.snake(), cReserved)))
		}
		if len(t.Fields) == 0 {
			g.line("char unused;")
		}
		g.close("} %s;", g.spell(t))
	}
}

func (g *cHeader) enum(t *flat.Type) {
	var constants []string
	for _, v := range values(t) {
		constants = append(constants, g.game.with(g.types[t]...).with(v...).upper())
	}
	g.line("typedef uint8_t %s;", g.spell(t))
	g.open("enum {")
	g.line("%s", strings.Join(constants, ",\n\t"))
	g.close("};")
}

// cParam names a parameter apart from those that every function may have.
func cParam(f member) string { return escape(f.name.snake(), cReserved+" client arena out args") }

func (g *cHeader) params(c *flat.Call) string {
	var all []string
	if c.Number >= flat.Close {
		all = append(all, "hindcast_client client")
	}
	for _, f := range members(c.Args) {
		switch f.Type.Sort {
		case flat.Struct:
			all = append(all, "const "+g.spell(f.Type)+" *"+cParam(f))
		case flat.Optional:
			all = append(all, "const "+g.spell(f.Type.Elem)+" *"+cParam(f))
		default:
			all = append(all, g.variable(f.Type, cParam(f)))
		}
	}
	switch {
	case c.Number == flat.Check:
		all = []string{"void"}
	case c.Number == flat.Connect:
		all = append(all, "hindcast_client *out")
	case c.Result != nil && c.Result.Refers():
		all = append(all, "hindcast_arena *arena", g.spell(c.Result)+" *out")
	case c.Result != nil:
		all = append(all, g.spell(c.Result)+" *out")
	}
	return strings.Join(all, ", ")
}

func (g *cHeader) function(c *flat.Call, part name) {
	g.line("")
	g.doc(c.Doc)
	g.open("static inline hindcast_code %s(%s) {", g.game.with(part...).with(words(c.Name)...).snake(), g.params(c))
	client, args := "client", "NULL, 0"
	if c.Number < flat.Close {
		client = "0"
	}
	if len(c.Args.Fields) > 0 {
		g.fillArgs(members(c.Args))
		args = "&args, sizeof args"
	}
	call := fmt.Sprintf("%s_FINGERPRINT, %s, %d, %s", g.game.upper(), client, c.Number, args)
	switch {
	case c.Result == nil:
		g.line("return hindcast_into_value(%s, NULL, 0);", call)
	case c.Result.Refers():
		g.line("return hindcast_into_arena(%s, arena, out, sizeof *out);", call)
	default:
		g.line("return hindcast_into_value(%s, out, sizeof *out);", call)
	}
	g.close("}")
}

func (g *cHeader) fillArgs(params []member) {
	var fields []string
	for _, f := range params {
		fields = append(fields, g.variable(f.Type, cParam(f))+";")
	}
	g.line("struct { %s } args;", strings.Join(fields, " "))
	g.line("memset(&args, 0, sizeof args);")
	for _, f := range params {
		switch word := cParam(f); f.Type.Sort {
		case flat.Struct:
			g.line("if (%s) args.%[1]s = *%[1]s;", word)
		case flat.Optional:
			g.line("args.%s.present = %[1]s != NULL;", word)
			g.line("if (%s) args.%[1]s.value = *%[1]s;", word)
		default:
			g.line("args.%s = %[1]s;", word)
		}
	}
}

// checkSizes has the compiler refuse a layout that is not the library's, as under #pragma pack.
func (g *cHeader) checkSizes() {
	g.doc("If this fails, the target is not a 64-bit one, or a pragma has changed how structs are packed.")
	g.open("typedef char %s_layouts_must_match_the_library[", g.game.snake())
	for _, t := range g.Types {
		if t.Sort == flat.Struct || t.Sort == flat.Optional {
			g.line("sizeof(%s) == %d &&", g.spell(t), t.Size)
		}
	}
	g.line("sizeof(hindcast_text) == 16 ? 1 : -1];")
	g.depth--
}
