package manual

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	goTest    = regexp.MustCompile("go test ([^`#\n]*)")
	selection = regexp.MustCompile(`-(run|bench|fuzz) '?([A-Z][\w|]*)`)
	testFunc  = regexp.MustCompile(`(?m)^func (Test|Benchmark|Fuzz)\w*`)
	longTest  = regexp.MustCompile(`(?m)^func (Test\w*).*\n(?:\t.*\n|\n)*?\tlong\.Only\(`)
	selects   = map[string]string{"run": "Test", "bench": "Benchmark", "fuzz": "Fuzz"}
)

// A command that selects no test still passes, so a figure's method could go stale unseen.
func TestEveryTestThatACommandSelectsExists(t *testing.T) {
	for _, p := range manual(t) {
		for _, command := range goTest.FindAllStringSubmatch(read(t, p.path), -1) {
			for _, flag := range selection.FindAllStringSubmatch(command[1], -1) {
				tests := testsIn(t, folderOf(strings.Fields(command[1])), selects[flag[1]])
				for name := range strings.SplitSeq(flag[2], "|") {
					if !slices.ContainsFunc(tests, func(test string) bool { return strings.Contains(test, name) }) {
						t.Errorf("%s: nothing matches %s in %s", p.path, name, command[0])
					}
				}
			}
		}
	}
}

func TestACommandThatSelectsALongTestAsksForIt(t *testing.T) {
	for _, p := range manual(t) {
		for _, command := range goTest.FindAllStringSubmatch(read(t, p.path), -1) {
			flag := selection.FindStringSubmatch(command[1])
			if flag == nil || flag[1] != "run" || strings.Contains(command[1], "-tags long") {
				continue
			}
			for _, file := range glob(t, path.Join(folderOf(strings.Fields(command[1])), "*_test.go")) {
				for _, test := range longTest.FindAllStringSubmatch(read(t, file), -1) {
					if regexp.MustCompile(flag[2]).MatchString(test[1]) {
						t.Errorf("%s: %s skips %s", p.path, command[0], test[1])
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

func testsIn(t *testing.T, folder, prefix string) (declarations []string) {
	for _, file := range glob(t, path.Join(folder, "*_test.go")) {
		for _, match := range testFunc.FindAllStringSubmatch(read(t, file), -1) {
			if match[1] == prefix {
				declarations = append(declarations, match[0])
			}
		}
	}
	return declarations
}
