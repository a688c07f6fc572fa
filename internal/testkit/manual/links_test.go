package manual

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var link = regexp.MustCompile(`\]\(([^)]+)\)`)

// follow returns the section that a link names, or with no anchor the whole page. It is empty for any other file.
func follow(t *testing.T, from page, target string) (string, error) {
	file, anchor, _ := strings.Cut(target, "#")
	to := from
	if file != "" {
		file = path.Join(path.Dir(from.path), file)
		if _, err := os.Stat(filepath.Join(root, file)); err != nil {
			return "", err
		}
		to = page{path: file}
	}
	if strings.HasSuffix(file, ".md") {
		to = parse(file, read(t, file))
	}
	if anchor == "" {
		return to.prose, nil
	}
	text, found := to.section(anchor)
	if !found {
		return "", fmt.Errorf("%s has no heading for #%s", to.path, anchor)
	}
	return text, nil
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, p := range append(manual(t), parse("CHANGELOG.md", read(t, "CHANGELOG.md"))) {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, ""), -1) {
			if strings.HasPrefix(match[1], "https://") {
				continue
			}
			if _, err := follow(t, p, match[1]); err != nil {
				t.Errorf("%s: %v", p.path, err)
			}
		}
	}
}

// The page for contributors gives paths from the root, or from internal.
func TestEveryFileThatTheArchitectureNamesExists(t *testing.T) {
	exists := func(file string) bool {
		_, err := os.Stat(filepath.Join(root, file))
		return err == nil
	}
	for _, span := range parse("", read(t, "docs/architecture.md")).spans() {
		isPath := strings.HasPrefix(span, "internal/") || strings.Contains(span, "/") && strings.HasSuffix(span, ".go")
		if isPath && !exists(span) && !exists("internal/"+span) {
			t.Errorf("there is no %s", span)
		}
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	readme := read(t, "README.md")
	for _, file := range glob(t, "docs/*.md") {
		if !strings.Contains(readme, "("+file+")") {
			t.Errorf("the README does not link to %s", file)
		}
	}
}

func TestEveryPictureIsShown(t *testing.T) {
	var prose string
	for _, p := range manual(t) {
		prose += p.prose
	}
	for _, file := range glob(t, "docs/images/*") {
		if !strings.Contains(prose, strings.TrimPrefix(file, "docs/")+")") {
			t.Errorf("no page shows %s", file)
		}
	}
}
