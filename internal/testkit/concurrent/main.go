// Concurrent lists the tests that can start a goroutine, which are those worth the race detector's
// time. For each package named on its command line that has any, it prints the package and a pattern
// for go test -run.
//
// It follows names: a test counts if it, or anything that it mentions in those packages, and so on,
// has a go statement. It does not follow calls through interfaces.
package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// goStatement stands in the graph for what a go statement mentions.
const goStatement = "go"

// starters are the ways to start a goroutine without a go statement of one's own.
var starters = []string{goStatement, "(*sync.WaitGroup).Go", "time.AfterFunc", "context.AfterFunc", "net/http/httptest.NewServer"}

// Every server could run a hook, a save or a worker on a goroutine, but does so only if it is asked to. So the
// types that start those are passed over, and a test counts if it sets one of the fields that ask.
var (
	onRequest = regexp.MustCompile(`(?i)/internal/host\.(errands|keeper|crew)\)`)
	requests  = []string{"Admit", "Tickets", "Ticket", "Saves", "Deliveries", "Workers"}
)

func main() {
	log.SetFlags(0)
	tests, err := find(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	if len(tests) == 0 {
		log.Fatal("no test starts a goroutine")
	}
	for _, path := range slices.Sorted(maps.Keys(tests)) {
		fmt.Printf("%s ^(%s)$\n", path, strings.Join(tests[path], "|"))
	}
}

// find returns the names of the tests that can start a goroutine, by package.
func find(patterns []string) (map[string][]string, error) {
	g := graph{users: map[string][]string{}, tests: map[string]test{}}
	if err := load(patterns, g.add); err != nil {
		return nil, err
	}
	found := map[string][]string{}
	for name := range g.reaching(starters) {
		if t, ok := g.tests[name]; ok {
			found[t.path] = append(found[t.path], t.name)
		}
	}
	for _, names := range found {
		slices.Sort(names)
	}
	return found, nil
}

// A graph says which functions and package variables mention which, by their full names.
type graph struct {
	users map[string][]string
	tests map[string]test
}

type test struct{ path, name string }

func (g graph) add(file *ast.File, info *types.Info) {
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok {
			object := info.Defs[f.Name]
			g.link(object, f, info)
			if f.Recv == nil && strings.HasPrefix(f.Name.Name, "Test") {
				g.tests[fullName(object)] = test{strings.TrimSuffix(object.Pkg().Path(), "_test"), f.Name.Name}
			}
			continue
		}
		for _, spec := range decl.(*ast.GenDecl).Specs {
			if v, ok := spec.(*ast.ValueSpec); ok {
				for _, name := range v.Names {
					g.link(info.Defs[name], v, info)
				}
			}
		}
	}
}

// link notes an object as a user of all that its declaration mentions.
func (g graph) link(user types.Object, declaration ast.Node, info *types.Info) {
	if onRequest.MatchString(fullName(user)) {
		return
	}
	for node := range ast.Preorder(declaration) {
		var used string
		switch node := node.(type) {
		case *ast.GoStmt:
			used = goStatement
		case *ast.Ident:
			used = fullName(info.Uses[node])
			if asks(user, info.Uses[node]) {
				used = goStatement
			}
		}
		if used != "" {
			g.users[used] = append(g.users[used], fullName(user))
		}
	}
}

// asks reports whether code outside the library's root and lab mentions a field that asks for a goroutine.
func asks(user, used types.Object) bool {
	field, ok := used.(*types.Var)
	return ok && user != nil && field.IsField() && field.Pkg().Name() == "hindcast" && slices.Contains(requests, field.Name()) &&
		user.Pkg().Name() != "hindcast" && user.Pkg().Name() != "lab"
}

// fullName is empty for anything but a function, a method or a package's variable.
func fullName(object types.Object) string {
	switch object := object.(type) {
	case *types.Func:
		return object.Origin().FullName()
	case *types.Var:
		if object.Kind() == types.PackageVar {
			return object.Pkg().Path() + "." + object.Name()
		}
	}
	return ""
}

// reaching returns the names from which any of the targets can be reached.
func (g graph) reaching(targets []string) map[string]bool {
	reached := map[string]bool{}
	queue := slices.Clone(targets)
	for i := 0; i < len(queue); i++ {
		for _, user := range g.users[queue[i]] {
			if !reached[user] {
				reached[user] = true
				queue = append(queue, user)
			}
		}
	}
	return reached
}
