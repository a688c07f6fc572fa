package manual

import (
	"slices"
	"strings"
	"testing"
)

// compiled lists, for each language, the files that a snippet may quote. go test ./... compiles those
// in Go, but for raid's and backend's, which are modules that .ci/run tests. .ci/fronts compiles the rest.
var compiled = map[string][]string{
	"go": {
		"internal/testkit/manual/*/*.go",
		"internal/testkit/conformance/*page_test.go",
		"internal/testkit/lane/*.go",
		"transport/ice/example_test.go",
		"examples/minimal/main.go",
		"examples/trade/*.go",
		"examples/backend/*.go",
		"examples/raid/rules/*.go",
	},
	"ts":     {"internal/testkit/fronts/testdata/least.ts"},
	"c":      {"examples/c/main.c"},
	"csharp": {"examples/csharp/Program.cs"},
}

// notCode are the languages of the blocks that no compiler reads.
var notCode = []string{"text", "sh", "json", "toml", "csv", "nginx"}

// byteLayouts has blocks with no language, which lay out packets.
const byteLayouts = "docs/protocol.md"

// tutorial's blocks are changes to a new game. The tests of internal/tools/starter apply and compile each.
const tutorial = "docs/tutorial.md"

func TestEverySnippetIsAnExcerptOfCompiledCode(t *testing.T) {
	sources := map[string][]string{}
	for language, patterns := range compiled {
		for _, path := range glob(t, patterns...) {
			sources[language] = append(sources[language], trimmedLines(read(t, path)))
		}
	}
	for _, p := range manual(t) {
		for _, b := range p.blocks {
			switch {
			case slices.Contains(notCode, b.language):
			case p.path == byteLayouts && b.language == "":
			case p.path == tutorial && (b.language == "go" || b.language == "diff"):
			case sources[b.language] == nil:
				t.Errorf("%s: nothing checks a block in the language %q:\n%s", p.path, b.language, b.code)
			default:
				for _, piece := range unquoted(b.code, sources[b.language]) {
					t.Errorf("%s: no compiled file has this; add it to internal/testkit/manual/snippets:\n%s", p.path, piece)
				}
			}
		}
	}
}

// unquoted returns the pieces of a snippet, between its blank lines, that no source has as whole lines.
// The sources have been through trimmedLines.
func unquoted(snippet string, sources []string) (pieces []string) {
	for piece := range strings.SplitSeq(snippet, "\n\n") {
		want := trimmedLines(piece)
		quotes := func(source string) bool { return strings.Contains(source, want) }
		if !slices.ContainsFunc(sources, quotes) {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// trimmedLines drops indentation and alignment, and a literal's last comma, which all depend on what surrounds an excerpt.
func trimmedLines(code string) string {
	var b strings.Builder
	b.WriteByte('\n')
	for line := range strings.Lines(code) {
		b.WriteString(strings.TrimSuffix(strings.Join(strings.Fields(line), " "), ","))
		b.WriteByte('\n')
	}
	return b.String()
}

func TestOnlyWholeLinesOfCodeCountAsAnExcerpt(t *testing.T) {
	source := trimmedLines("func f() {\n\t// g(1)\n\tx   := h(2)\n\tk(3)\n\tm(4)\n}\n")
	for snippet, missing := range map[string]int{
		"x := h(2)\nk(3)\n":   0,
		"x := h(2)\n\nm(4)\n": 0,
		"x := h(2)\nm(4)\n":   1,
		"g(1)\n":              1,
		"h(2)\n\nk(5)\n":      2,
	} {
		if got := unquoted(snippet, []string{source}); len(got) != missing {
			t.Errorf("%q lacks %q, want %d pieces", snippet, got, missing)
		}
	}
}
