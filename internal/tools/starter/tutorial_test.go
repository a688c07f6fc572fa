//go:build newgame

package starter

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// instruction matches a block of the tutorial with the line that says what to do with it.
var instruction = regexp.MustCompile("(?s)\n(Create|Change|Try in) `([a-z/]+\\.go)`:\n\n```(?:go|diff)\n(.*?\n)```\n")

// TestTheTutorial follows the page as a reader would. The game must compile at the end of each section,
// and pass its tests but for the mistake that the reader is asked to try.
func TestTheTutorial(t *testing.T) {
	p := newProject(t)
	page, blocks := read(t, "../../../docs/tutorial.md"), 0
	for section := range strings.SplitSeq(page, "\n## ") {
		steps := instruction.FindAllStringSubmatch(section, -1)
		for _, step := range steps {
			verb, path, code := step[1], filepath.Join(p.dir, step[2]), step[3]
			switch verb {
			case "Create":
				write(t, path, code)
			case "Change":
				write(t, path, patch(t, read(t, path), code))
			default:
				p.run("go", "test", "./rules")
				write(t, path, patch(t, read(t, path), code))
				if out, err := p.command("go", "test", "./rules", "-run", "BadLink").Output(); err == nil || !strings.Contains(string(out), "Player.Pos") {
					t.Errorf("the mistake gave %v: %s", err, out)
				}
			}
		}
		blocks += len(steps)
		if len(steps) > 0 {
			p.run("go", "vet", "./...")
		}
	}
	if all := strings.Count(page, "```go") + strings.Count(page, "```diff"); blocks != all || all == 0 {
		t.Errorf("only %d of %d blocks follow a line that names their file", blocks, all)
	}
}

func patch(t *testing.T, code, diff string) string {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	if n := strings.Count(code, before); n != 1 {
		t.Fatalf("this change fits in %d places:\n%s", n, diff)
	}
	return strings.Replace(code, before, after, 1)
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
