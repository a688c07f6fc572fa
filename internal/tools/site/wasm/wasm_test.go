package wasm

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/testkit/long"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestCacheIsReusedButNeverStale(t *testing.T) {
	long.Only(t)
	dir, c := t.TempDir(), cache(t.TempDir())
	write(t, dir+"/go.mod", "module m\ngo 1.26\n")
	write(t, dir+"/main.go", `package main; import "m/a"; func main() { a.A() }`)
	write(t, dir+"/a/a.go", "package a\nimport \"m/b\"\n//go:noinline\nfunc A() { b.B() }")
	edit := func(text string) {
		write(t, dir+"/b/b.go", "package b\n//go:noinline\nfunc B() { println(\""+text+"\") }")
	}
	expect := func(text string) {
		t.Helper()
		p, err := buildIn(t.Context(), dir, Main{Package: "."}, c)
		if module, _ := p.Unpack(); err != nil || !bytes.Contains(module, []byte(text)) {
			t.Fatalf("the build lacks %q: %v", text, err)
		}
	}
	edit("edition-one")
	expect("edition-one")
	key, _ := fingerprint(t.Context(), dir, []string{"."})
	first, _ := os.Stat(c.path(key))
	expect("edition-one")
	if second, _ := os.Stat(c.path(key)); !os.SameFile(first, second) {
		t.Error("an unchanged program was built again")
	}
	write(t, c.path(key), "damaged")
	expect("edition-one")
	edit("edition-two")
	expect("edition-two")
	c = ""
	expect("edition-two")
	edit(`" +`)
	if _, err := buildIn(t.Context(), dir, Main{Package: "."}, c); err == nil || !strings.Contains(err.Error(), "b.go") {
		t.Errorf("a broken source gave %v", err)
	}
}

func TestCacheIsBounded(t *testing.T) {
	c := cache(t.TempDir())
	for i := range 2 * maxCached {
		c.put(fmt.Sprint(i), nil)
	}
	if files, _ := os.ReadDir(string(c)); len(files) != maxCached {
		t.Errorf("%d files are kept", len(files))
	}
}

func TestSourceIsFoundFromAnotherFolder(t *testing.T) {
	want, _ := os.Stat("../../../..")
	file, _ := filepath.Abs("wasm.go")
	t.Chdir(t.TempDir())
	dir, err := FindSource(t.Context(), file)
	if got, _ := os.Stat(dir); err != nil || !os.SameFile(got, want) {
		t.Errorf("found %q: %v", dir, err)
	}
}

func TestALibraryStaysWholeForAProgramThatMayUseTheRest(t *testing.T) {
	for _, library := range trims {
		exchange := library.module + "|crypto|" + library.version + "|/library\n" +
			"github.com/bytemare/opaque|" + library.module + "|v0.18.0|/opaque\n" +
			ours + "internal/conn/secure|github.com/bytemare/opaque|\n"
		for packages, want := range map[string]string{
			exchange: "/library",
			exchange + "game|fmt " + library.module + "|":           "",
			exchange + "game|" + library.module + "/part|":          "",
			exchange + "game|github.com/bytemare/opaque|":           "",
			strings.Replace(exchange, library.version, "v9.0.0", 1): "",
		} {
			if got := library.source(packages); got != want {
				t.Errorf("the source is %q, want %q, for\n%s", got, want, packages)
			}
		}
	}
}
