package bindings

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast/internal/tools/flat"
)

const typeScriptRuntime = "hindcast-runtime.ts"

// typeScriptReserved cannot name a parameter. Any word may name a field.
const typeScriptReserved = `arguments await break case catch class const continue debugger default delete do else enum eval export extends
	false finally for function if implements import in instanceof interface let new null package private protected public
	return static super switch this throw true try typeof undefined var void while with yield w runtime connection module`

type typeScript struct {
	page
	*model
}

func typeScriptFiles(m *model) []File {
	g := &typeScript{model: m}
	g.line("// %s", notice)
	g.line("// The client and the rules of %s. Start with load.", m.game.kebab())
	g.line("")
	g.line(`import * as runtime from "./hindcast-runtime.js";`)
	g.line("")
	g.line(`export type { ErrorCode, ModuleSource } from "./hindcast-runtime.js";`)
	g.line(`export { HindcastError, lockPointer, pageOptions, watchVisibility } from "./hindcast-runtime.js";`)
	for _, t := range m.Types {
		g.declare(t)
	}
	g.loader()
	g.client()
	for _, t := range m.Types {
		if m.read[t] && hasFunctions(t) {
			g.reader(t)
		}
		if m.written[t] && hasFunctions(t) {
			g.writer(t)
		}
	}
	return []File{{ModuleName(m.Game) + ".ts", g.String()}, {typeScriptRuntime, "// " + notice + "\n" + runtime(typeScriptRuntime)}}
}

func (g *typeScript) doc(words string) { g.comment("/** %s */", words) }

func (g *typeScript) spell(t *flat.Type) string {
	switch {
	case t.Sort == flat.Bool:
		return "boolean"
	case t.Sort == flat.Int64 || t.Sort == flat.Uint64:
		return "bigint"
	case t.Sort == flat.Text:
		return "string"
	case isBytes(t):
		return "Uint8Array"
	case t.Sort == flat.List || t.Sort == flat.Array:
		return g.spell(t.Elem) + "[]"
	case t.Sort == flat.Optional:
		return g.spell(t.Elem) + " | undefined"
	case t.Sort == flat.Struct || t.Sort == flat.Enum:
		return g.types[t].pascal()
	}
	return "number"
}

// spellGiven is spell for what a caller gives.
func (g *typeScript) spellGiven(t *flat.Type) string {
	if t.Loose {
		return "Partial<" + g.spell(t) + ">"
	}
	return g.spell(t)
}

func (g *typeScript) declare(t *flat.Type) {
	if t.Sort != flat.Struct && t.Sort != flat.Enum {
		return
	}
	g.line("")
	g.doc(t.Doc)
	switch {
	case t.Sort == flat.Enum:
		g.line("export type %s = (typeof %sValues)[number];", g.spell(t), g.types[t].camel())
		g.open("const %sValues = [", g.types[t].camel())
		for _, v := range values(t) {
			g.line("%q,", v.camel())
		}
		g.close("] as const;")
	case len(t.Fields) == 0:
		g.line("export type %s = { [field: string]: never };", g.spell(t))
	default:
		g.open("export interface %s {", g.spell(t))
		for _, f := range members(t) {
			g.doc(f.Doc)
			spell := g.spell
			if t.Builtin {
				spell = g.spellGiven
			}
			g.line("%s: %s;", f.name.camel(), spell(f.Type))
		}
		g.close("}")
	}
}

func (g *typeScript) loader() {
	connect := g.Calls[flat.Connect]
	g.line("")
	g.doc("A module that has been loaded.")
	g.open("export interface Game {")
	g.doc(connect.Doc)
	g.line("connect(%s): Client;", strings.Replace(g.params(connect), ":", "?:", 1))
	g.close("}")
	g.line("")
	g.doc("Fetches and starts the module. It fails if that does not match these bindings.")
	g.open("export async function load(source: runtime.ModuleSource = {}): Promise<Game> {")
	g.line("const module = await runtime.Module.load(%#08x, source);", g.Fingerprint)
	g.open("return {")
	g.open("connect(%s) {", strings.Replace(g.params(connect), ">", "> = {}", 1))
	g.writeArgs(connect, "module")
	g.line("return new Client(module.connect());")
	g.close("},")
	g.close("};")
	g.close("}")
}

func (g *typeScript) client() {
	g.line("")
	g.doc("One player's end of a match. What its calls return is the caller's to keep. A failure is thrown as a HindcastError.")
	g.open("export class Client {")
	g.line("readonly #connection: runtime.Connection;")
	g.line("")
	g.doc("Use Game.connect.")
	g.open("constructor(connection: runtime.Connection) {")
	g.line("this.#connection = connection;")
	g.close("}")
	g.line("")
	g.doc("Leaves the match, and frees the client. A page that is closed does so by itself.")
	g.open("close(): void {")
	g.line("this.#connection.close();")
	g.close("}")
	for _, c := range g.Client {
		g.line("")
		g.method(c, "%s(%s): %s {", "}")
	}
	for _, p := range g.Parts {
		g.line("")
		g.doc(partDoc(p))
		g.open("readonly %s = {", g.parts[p].camel())
		for _, c := range p.Calls {
			g.method(c, "%s: (%s): %s => {", "},")
		}
		g.close("};")
	}
	g.close("}")
}

func (g *typeScript) params(c *flat.Call) string {
	var all []string
	for _, f := range members(c.Args) {
		word := escape(f.name.camel(), typeScriptReserved)
		if f.Type.Sort == flat.Optional {
			word += "?"
		}
		all = append(all, word+": "+g.spellGiven(f.Type))
	}
	return strings.Join(all, ", ")
}

func (g *typeScript) writeArgs(c *flat.Call, from string) {
	if len(c.Args.Fields) > 0 {
		g.line("const w = %s.begin(%d);", from, c.Args.Size)
	}
	for _, f := range members(c.Args) {
		word := escape(f.name.camel(), typeScriptReserved)
		g.line("%s;", g.write(f.Type, strconv.Itoa(f.Offset), word, word))
	}
}

func (g *typeScript) method(c *flat.Call, head, tail string) {
	result := "void"
	if c.Result != nil {
		result = g.spell(c.Result)
	}
	g.doc(c.Doc)
	g.open(head, words(c.Name).camel(), g.params(c), result)
	g.writeArgs(c, "this.#connection")
	if c.Result == nil {
		g.line("this.#connection.call(%d);", c.Number)
	} else {
		g.line("const r = this.#connection.call(%d);", c.Number)
		g.line("return %s;", g.readAt(c.Result, "r.start"))
	}
	g.close("%s", tail)
}

var dataViewGetters = map[flat.Sort]string{
	flat.Int16: "Int16", flat.Int32: "Int32", flat.Int64: "BigInt64", flat.Uint16: "Uint16", flat.Uint32: "Uint32", flat.Uint64: "BigUint64",
	flat.Float32: "Float32", flat.Float64: "Float64",
}

// readAt returns the expression of the value that the reader r has at an address.
func (g *typeScript) readAt(t *flat.Type, where string) string {
	switch {
	case dataViewGetters[t.Sort] != "":
		return fmt.Sprintf("r.view.get%s(%s, true)", dataViewGetters[t.Sort], where)
	case t.Sort == flat.Enum:
		return fmt.Sprintf("r.choice(%s, %sValues)", where, g.types[t].camel())
	case isBytes(t):
		return fmt.Sprintf("r.bytes(%s)", where)
	case hasFunctions(t):
		return fmt.Sprintf("read%s(r, %s)", g.types[t].pascal(), where)
	}
	return fmt.Sprintf("r.%s(%s)", scalarNames[t.Sort], where)
}

func (g *typeScript) reader(t *flat.Type) {
	g.line("")
	if t.Sort == flat.Struct && len(t.Fields) == 0 {
		g.open("function read%s(_r: runtime.Reader, _at: number): %s {", g.types[t].pascal(), g.spell(t))
		g.line("return {};")
		g.close("}")
		return
	}
	g.open("function read%s(r: runtime.Reader, at: number): %s {", g.types[t].pascal(), g.spell(t))
	switch t.Sort {
	case flat.Struct:
		g.open("return {")
		for _, f := range members(t) {
			g.line("%s: %s,", f.name.camel(), g.readAt(f.Type, at(f.Offset)))
		}
		g.close("};")
	case flat.Optional:
		g.line("return r.bool(at) ? %s : undefined;", g.readAt(t.Elem, at(valueOffset(t))))
	case flat.Array:
		g.readElements(t, "at", strconv.Itoa(t.Len))
	case flat.List:
		g.line("const first = r.first(at);")
		g.line("const count = r.count(at);")
		g.readElements(t, "first", "count")
	}
	g.close("}")
}

func (g *typeScript) readElements(t *flat.Type, first, count string) {
	g.line("const list: %s = [];", g.spell(t))
	g.line("for (let i = 0; i < %s; i++) list.push(%s);", count, g.readAt(t.Elem, fmt.Sprintf("%s + i * %d", first, t.Elem.Size)))
	g.line("return list;")
}

// write returns the call that gives the writer w a value. what names the value in an error.
func (g *typeScript) write(t *flat.Type, where, value, what string) string {
	switch {
	case t.Sort == flat.Enum:
		return fmt.Sprintf("w.choice(%s, %s, %sValues, %q)", where, value, g.types[t].camel(), what)
	case isBytes(t):
		return fmt.Sprintf("w.bytes(%s, %s, %q)", where, value, what)
	case hasFunctions(t):
		return fmt.Sprintf("write%s(w, %s, %s)", g.types[t].pascal(), where, value)
	case t.Sort == flat.Int64 || t.Sort == flat.Uint64:
		return fmt.Sprintf("w.bigint(%s, %s, %t, %q)", where, value, t.Sort == flat.Int64, what)
	case t.Sort >= flat.Int8 && t.Sort <= flat.Uint:
		return fmt.Sprintf("w.integer(%s, %s, %d, %t, %q)", where, value, t.Size, t.Sort <= flat.Int64 || t.Sort == flat.Int, what)
	}
	return fmt.Sprintf("w.%s(%s, %s, %q)", scalarNames[t.Sort], where, value, what)
}

func (g *typeScript) writer(t *flat.Type) {
	own := g.types[t].pascal()
	g.line("")
	if t.Sort == flat.Struct && len(t.Fields) == 0 {
		g.line("function write%s(_w: runtime.Writer, _at: number, _value: %s): void {}", own, g.spell(t))
		return
	}
	g.open("function write%s(w: runtime.Writer, at: number, value: %s): void {", own, g.spellGiven(t))
	switch t.Sort {
	case flat.Struct:
		for _, f := range members(t) {
			value, guard := "value."+f.name.camel(), ""
			if t.Loose {
				guard = "if (" + value + " !== undefined) "
			}
			g.line("%s%s;", guard, g.write(f.Type, at(f.Offset), value, own+"."+f.name.camel()))
		}
	case flat.Optional:
		g.line("if (value === undefined) return;")
		g.line("w.bool(at, true, %q);", own)
		g.line("%s;", g.write(t.Elem, at(valueOffset(t)), "value", own))
	case flat.Array:
		g.line("w.checkLength(value.length, %d, %q);", t.Len, own)
		g.writeElements(t, "at")
	case flat.List:
		g.line("const first = w.list(at, value.length, %d);", t.Elem.Size)
		g.writeElements(t, "first")
	}
	g.close("}")
}

func (g *typeScript) writeElements(t *flat.Type, first string) {
	where := fmt.Sprintf("%s + i * %d", first, t.Elem.Size)
	g.line("for (const [i, each] of value.entries()) %s;", g.write(t.Elem, where, "each", "an element of "+g.types[t].pascal()))
}
