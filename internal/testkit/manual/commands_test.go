package manual

import (
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	goTest    = regexp.MustCompile("go test ([^`#\n]*)")
	selection = regexp.MustCompile(`-(run|bench|fuzz) '?([A-Z][\w|]*)`)
	testFunc  = regexp.MustCompile(`(?m)^func ((?:Test|Benchmark|Fuzz)\w*).*\n(?:\t.*\n|\n)*`)
	longCall  = regexp.MustCompile(`\n\tlong\.Only\(`)
	selects   = map[string]string{"run": "Test", "bench": "Benchmark", "fuzz": "Fuzz"}
)

// A command that selects no test, or skips it, still passes. So a figure's method could go stale unseen.
func TestEveryCommandRunsTheTestsThatItSelects(t *testing.T) {
	for _, p := range manual(t) {
		for _, command := range goTest.FindAllStringSubmatch(read(t, p.path), -1) {
			for _, flag := range selection.FindAllStringSubmatch(command[1], -1) {
				for name := range strings.SplitSeq(flag[2], "|") {
					found, long := findTests(t, folderOf(strings.Fields(command[1])), selects[flag[1]], name)
					if !found {
						t.Errorf("%s: nothing matches %s in %s", p.path, name, command[0])
					}
					if long && !strings.Contains(command[1], "-tags long") {
						t.Errorf("%s: %s skips %s", p.path, command[0], name)
					}
				}
			}
		}
	}
}

// folderOf returns the package that the arguments of go test name.
func folderOf(args []string) (folder string) {
	for i, arg := range args {
		if strings.HasPrefix(arg, ".") || i > 0 && args[i-1] == "-C" {
			folder = path.Join(folder, arg)
		}
	}
	return folder
}

// findTests reports whether a folder has a test whose name has a prefix and a part, and whether one of them is long.
func findTests(t *testing.T, folder, prefix, part string) (found, long bool) {
	for _, file := range glob(t, path.Join(folder, "*_test.go")) {
		for _, test := range testFunc.FindAllStringSubmatch(read(t, file), -1) {
			if strings.HasPrefix(test[1], prefix) && strings.Contains(test[1], part) {
				found = true
				long = long || longCall.MatchString(test[0])
			}
		}
	}
	return found, long
}
