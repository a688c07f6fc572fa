package manual

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// exported returns the names that the files of a folder export: "Name", or "Type.Member" for a method or a field.
func exported(t *testing.T, folder string) (names []string) {
	add := func(owner string, ids ...*ast.Ident) {
		for _, id := range ids {
			if id.IsExported() && (owner == "" || token.IsExported(owner)) {
				names = append(names, strings.TrimPrefix(owner+"."+id.Name, "."))
			}
		}
	}
	addMembers := func(owner string, members *ast.FieldList) {
		for _, member := range members.List {
			add(owner, member.Names...)
		}
	}
	for _, path := range glob(t, folder+"/*.go") {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, path), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				add(receiver(n), n.Name)
			case *ast.ValueSpec:
				add("", n.Names...)
			case *ast.TypeSpec:
				add("", n.Name)
				switch body := n.Type.(type) {
				case *ast.StructType:
					addMembers(n.Name.Name, body.Fields)
				case *ast.InterfaceType:
					addMembers(n.Name.Name, body.Methods)
				}
			default:
				return true
			}
			return false
		})
	}
	return names
}

// receiver is the name of a method's type, and empty for a function.
func receiver(f *ast.FuncDecl) string {
	if f.Recv != nil {
		for n := range ast.Preorder(f.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}

var word = regexp.MustCompile(`\w+`)

// A member counts as shown if one page has both its name and its type's, in code. A handle's type may be
// shown by its constructor.
func TestEveryExportedNameIsInAPage(t *testing.T) {
	var pages [][]string
	for _, p := range manual(t) {
		code := p.spans()
		for _, b := range p.blocks {
			code = append(code, b.code)
		}
		pages = append(pages, word.FindAllString(strings.Join(code, " "), -1))
	}
	for _, name := range exported(t, ".") {
		owner, member, isMember := strings.Cut(name, ".")
		shows := func(words []string) bool {
			hasOwner := slices.Contains(words, owner) || slices.Contains(words, "New"+owner)
			return hasOwner && (!isMember || slices.Contains(words, member))
		}
		if !slices.ContainsFunc(pages, shows) && !slices.Contains([]string{"String", "Error", "Unwrap"}, member) {
			t.Errorf("no page shows %s", name)
		}
	}
}

// packages maps the name of each public package to its folder.
var packages = map[string]string{
	"hindcast": ".", "agones": "agones", "cli": "cli", "connect": "cli/connect", "front": "front", "geom": "geom",
	"lab": "lab", "metrics": "metrics", "panel": "panel", "saves": "saves", "ticket": "ticket",
	"transport": "transport", "browser": "transport/browser", "degrade": "transport/degrade", "ice": "transport/ice",
	"udp": "transport/udp", "web": "transport/web", "webtransport": "transport/web/webtransport",
}

var selector = regexp.MustCompile(`(?:^|[^\w./])(\w+)\.([A-Z]\w*(?:\.[A-Z]\w*)?)`)

// This checks `package.Name` and `Type.Member` in prose, where no compiler does. A t is a Tick.
func TestEveryQualifiedNameExists(t *testing.T) {
	inPackage := map[string][]string{}
	var all []string
	for name, folder := range packages {
		inPackage[name] = exported(t, folder)
		all = append(all, inPackage[name]...)
	}
	for _, p := range manual(t) {
		for _, match := range selector.FindAllStringSubmatch(strings.Join(p.spans(), " "), -1) {
			owner, rest := match[1], match[2]
			member, _, _ := strings.Cut(rest, ".")
			if owner == "t" {
				owner = "Tick"
			}
			names, isPackage := inPackage[owner]
			isType := slices.Contains(inPackage["hindcast"], owner) || slices.Contains(inPackage["lab"], owner)
			gone := isPackage && !slices.Contains(names, rest) || isType && !slices.Contains(all, owner+"."+member)
			if gone && !slices.Contains(gamesOwn, owner+"."+member) {
				t.Errorf("%s: there is no %s.%s", p.path, owner, rest)
			}
		}
	}
}

// gamesOwn are names in the manual's games that look like the library's.
var gamesOwn = []string{"Player.Pos"}

func TestEveryFlagOfTheToolIsInAPage(t *testing.T) {
	flag := regexp.MustCompile(`--[a-z][a-z-]*`)
	var shown []string
	for _, p := range manual(t) {
		shown = append(shown, flag.FindAllString(read(t, p.path), -1)...)
	}
	flags := flag.FindAllString(read(t, "api/cli.txt"), -1)
	slices.Sort(flags)
	for _, name := range slices.Compact(flags) {
		if !slices.Contains(shown, name) {
			t.Errorf("no page shows %s", name)
		}
	}
}
