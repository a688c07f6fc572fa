package layout

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/testkit/long"
)

// The core is handed the time, its packets and its seeds, and runs on its caller's goroutine. That is
// what lets a test play it in virtual time and get the same match again. The host is the shell around it.
func TestTheCoreHasNoClockSocketOrGoroutine(t *testing.T) {
	wantAPureCore(t, nil)
}

func TestTheCoreIsAsPureInABrowser(t *testing.T) {
	long.Only(t)
	wantAPureCore(t, wasm)
}

func wantAPureCore(t *testing.T, target []string) {
	t.Helper()
	for _, s := range load(t, target, within("base", "client")...) {
		for _, found := range s.impurities() {
			t.Errorf("%s/%s", relative(s.Path()), found)
		}
	}
}

func TestEachImpurityIsFound(t *testing.T) {
	text, err := os.ReadFile("testdata/impure/impure.go")
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for i, line := range strings.Split(string(text), "\n") {
		if _, what, ok := strings.Cut(line, "// want "); ok {
			want = append(want, fmt.Sprintf("impure.go:%d: %s", i+1, what))
		}
	}
	got := load(t, nil, samples+"impure")[0].impurities()
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("found\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// impurities lists each place that starts a goroutine, or that mentions something impure under any name.
func (s source) impurities() (found []string) {
	report := func(node ast.Node, what string) {
		at := s.positions.Position(node.Pos())
		found = append(found, fmt.Sprintf("%s:%d: %s", filepath.Base(at.Filename), at.Line, what))
	}
	for _, file := range s.files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.GoStmt:
				report(node, "go statement")
			case *ast.Ident:
				if object := s.info.Uses[node]; object != nil && impure(object) {
					report(node, object.Pkg().Path()+"."+object.Name())
				}
			}
		}
	}
	return found
}

func impure(object types.Object) bool {
	if object.Pkg() == nil {
		return false
	}
	name := object.Name()
	named := func(names string) bool { return slices.Contains(strings.Fields(names), name) }
	f, callable := object.(*types.Func)
	function := callable && f.Signature().Recv() == nil // time.After reads the clock, and Time.After does not

	switch path := object.Pkg().Path(); path {
	case "time":
		return function && named("Now Since Until Sleep After AfterFunc NewTimer NewTicker Tick")
	case "context":
		return named("WithDeadline WithDeadlineCause WithTimeout WithTimeoutCause AfterFunc")
	case "sync":
		return name == "Go"
	case "math/rand", "math/rand/v2":
		return function && !strings.HasPrefix(name, "New")
	case "net":
		hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		return slices.ContainsFunc([]string{"Dial", "Listen", "Lookup", "Resolve", "DefaultResolver", "File", "Interface"}, hasPrefix)
	case "os/signal", "os/exec", "crypto/tls", "syscall", "golang.org/x/sys/unix", "golang.org/x/sync/errgroup":
		return true
	default:
		return strings.HasPrefix(path, "net/http")
	}
}
