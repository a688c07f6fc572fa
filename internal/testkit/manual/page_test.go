package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../../.."

// A page is a Markdown file, with its fenced blocks taken out of its prose.
type page struct {
	path   string // from the repository's root
	prose  string
	blocks []block
}

type block struct {
	language string
	code     string
}

var fence = regexp.MustCompile("(?ms)^ *```(\\S*)\n(.*?)^ *```$")

func parse(path, text string) page {
	p := page{path: path, prose: fence.ReplaceAllString(text, "")}
	for _, match := range fence.FindAllStringSubmatch(text, -1) {
		p.blocks = append(p.blocks, block{language: match[1], code: match[2]})
	}
	return p
}

// manual returns the pages that describe today's product, which the changelog does not.
func manual(t *testing.T) (pages []page) {
	for _, path := range glob(t, "README.md", "examples/README.md", "docs/*.md") {
		pages = append(pages, parse(path, read(t, path)))
	}
	return pages
}

// glob takes and returns paths from the repository's root. Each pattern must match something.
func glob(t *testing.T, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(matches) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, match := range matches {
			paths = append(paths, strings.TrimPrefix(filepath.ToSlash(match), root+"/"))
		}
	}
	return paths
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

var codeSpan = regexp.MustCompile("`([^`]+)`")

// spans returns what the prose has between backquotes.
func (p page) spans() (spans []string) {
	for _, match := range codeSpan.FindAllStringSubmatch(p.prose, -1) {
		spans = append(spans, match[1])
	}
	return spans
}

var (
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// section returns the prose from the heading that GitHub gives an anchor, up to the next heading.
func (p page) section(anchor string) (text string, found bool) {
	bodies := heading.Split(p.prose, -1)[1:]
	for i, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return bodies[i], true
		}
	}
	return "", false
}
