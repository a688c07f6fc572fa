package layout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// rows are the folders of internal/. Each row may import only the rows before it.
var rows = [][]string{
	{"base"}, {"schema"}, {"conn"}, {"input"}, {"state"}, {"view"}, {"sim"}, {"codec"}, {"wire"},
	{"replicate"}, {"predict"}, {"record"}, {"match", "client"}, {"host"}, {"tools"}, {"testkit"}, {"arena"},
}

const (
	maxFolders   = 18 // in internal/
	maxRootFiles = 42 // of Go, tests included
)

// rowOf returns the index of a folder's row, or -1.
func rowOf(folder string) int {
	return slices.IndexFunc(rows, func(row []string) bool { return slices.Contains(row, folder) })
}

// folderOf returns the folder of internal/ that a package is in, or "".
func folderOf(path string) string {
	rest, ok := strings.CutPrefix(path, "./internal/")
	if !ok {
		return ""
	}
	folder, _, _ := strings.Cut(rest, "/")
	return folder
}

// within returns patterns for the packages of the rows from one folder's to another's.
func within(first, last string) (patterns []string) {
	for _, folder := range slices.Concat(rows[rowOf(first) : rowOf(last)+1]...) {
		patterns = append(patterns, "./internal/"+folder+"/...")
	}
	return patterns
}

// mayImport says whether a package of internal/ may import another package of this module.
func mayImport(path, imported string) bool {
	from, to := folderOf(path), folderOf(imported)
	switch {
	case to != "":
		return to == from || rowOf(to) < rowOf(from)
	case rowOf(from) <= rowOf("host"): // the public packages are built on these rows
		return imported == "./geom" || imported == "./transport"
	}
	return true
}

func TestEachRowImportsOnlyRowsAboveIt(t *testing.T) {
	for _, line := range imports(t, "./internal/...") {
		for _, imported := range line[1:] {
			if strings.HasPrefix(imported, ".") && !mayImport(line[0], imported) {
				t.Errorf("%s imports %s, which is not in a row above it", line[0], imported)
			}
		}
	}
}

func TestWhatARowMayImport(t *testing.T) {
	for _, c := range []struct {
		path, imported string
		want           bool
	}{
		{"./internal/sim", "./internal/base/clock", true},
		{"./internal/conn/gate", "./internal/conn/admit", true},
		{"./internal/host", "./transport", true},
		{"./internal/testkit/rogue", ".", true},
		{"./internal/state", "./internal/sim", false},
		{"./internal/match", "./internal/client", false},
		{"./internal/tools/site", "./internal/arena/rules", false},
		{"./internal/host", ".", false},
		{"./internal/host", "./transport/udp", false},
	} {
		if mayImport(c.path, c.imported) != c.want {
			t.Errorf("that %s may import %s should be %t", c.path, c.imported, c.want)
		}
	}
}

func TestTheFoldersAreTheRows(t *testing.T) {
	entries, err := os.ReadDir(filepath.Join(root, "internal"))
	if err != nil {
		t.Fatal(err)
	}
	var folders []string
	for _, entry := range entries {
		folders = append(folders, entry.Name())
	}
	if want := slices.Sorted(slices.Values(slices.Concat(rows...))); !slices.Equal(folders, want) {
		t.Errorf("internal/ has\n\t%v\nand the rows have\n\t%v", folders, want)
	}
	if len(folders) > maxFolders {
		t.Errorf("internal/ has %d folders, and may have %d", len(folders), maxFolders)
	}
}

func TestTheRootHasFewFiles(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(root, "*.go"))
	if err != nil || len(files) == 0 || len(files) > maxRootFiles {
		t.Errorf("the root has %d Go files, and may have %d; error: %v", len(files), maxRootFiles, err)
	}
}
