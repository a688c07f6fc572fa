package main

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "write this folder's files from the tutorial")

// instruction matches a block of the tutorial with the line that says what to do with it.
var instruction = regexp.MustCompile("(?s)\n(Create|Change) `([a-z_]+\\.go)`:\n\n```(?:go|diff)\n(.*?\n)```\n")

// TestTheTutorial follows the page as a reader would. The program must compile at the end of each
// section once it has a main, and must end up as the files of this folder.
func TestTheTutorial(t *testing.T) {
	page := read(t, "../../docs/tutorial.md")
	files, blocks := map[string]string{}, 0
	for section := range strings.SplitSeq(page, "\n## ") {
		steps := instruction.FindAllStringSubmatch(section, -1)
		for _, step := range steps {
			verb, name, code := step[1], step[2], step[3]
			if verb == "Change" {
				code = patch(t, files[name], code)
			}
			files[name] = code
		}
		blocks += len(steps)
		if len(steps) > 0 && files["main.go"] != "" && !*rewrite {
			compile(t, files)
		}
	}
	if all := strings.Count(page, "```go") + strings.Count(page, "```diff"); blocks != all || all == 0 {
		t.Errorf("only %d of %d blocks follow a line that names their file", blocks, all)
	}
	for name, code := range files {
		if *rewrite {
			write(t, name, code)
		} else if read(t, name) != code {
			t.Errorf("%s is not as the tutorial leaves it; run this test with -rewrite", name)
		}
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

// compile compiles this package, without linking it, with the given files in place of its own.
func compile(t *testing.T, files map[string]string) {
	dir, replace := t.TempDir(), map[string]string{}
	own, _ := filepath.Glob("*.go")
	for _, name := range own {
		replace[name] = "" // hidden
	}
	for name, code := range files {
		replace[name] = filepath.Join(dir, name)
		write(t, replace[name], code)
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	path := filepath.Join(dir, "overlay.json")
	write(t, path, string(overlay))
	if out, err := exec.Command("go", "list", "-export", "-buildvcs=false", "-overlay", path).CombinedOutput(); err != nil {
		t.Errorf("a stage does not compile: %v\n%s", err, out)
	}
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
