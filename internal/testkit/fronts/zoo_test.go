//go:build fronts

package fronts

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each language tours the zoo with the same script, which has every type of field and every call. A tour also
// prints how long it takes to read 1,000 entities, beside the same read in Go. That is logged, and not judged.
func TestEachLanguageToursTheZoo(t *testing.T) {
	zoo := folder{t, t.TempDir()}
	source, tool := folder{t, checkout}, zoo.path("zoo")
	source.run("go", "build", "-o", tool, "./internal/testkit/zoo/tool")
	source.run(tool, "build-lib", "--out", zoo.dir)
	for _, language := range []string{"c", "csharp", "ts"} {
		zoo.run(tool, "bindings", "--lang", language, "--out", ".")
	}
	tour := func(t *testing.T, words ...string) {
		invite := zoo.in(t).start(tool, "play", "--no-open", "--listen", "127.0.0.1:0")()
		t.Log(strings.TrimSpace(zoo.in(t).run(append(words, invite)...)))
	}

	t.Run("C", func(t *testing.T) {
		f := zoo.in(t)
		for _, program := range []string{"tour", "churn"} {
			f.run(append([]string{"gcc", "-std=c99", "-I.", filepath.Join(testdata, program+".c"), "-L.", "-lzoo_client", "-pthread", "-o", program}, strictC...)...)
		}
		f.run(append([]string{"g++", "-std=c++11", "-fsyntax-only", "-x", "c++", "zoo.h"}, strictC...)...)
		tour(t, "./tour")
		tour(t, "./churn")
	})
	t.Run("C#", func(t *testing.T) {
		f := zoo.in(t)
		f.copyIn(filepath.Join(testdata, "Tour.cs"), filepath.Join(checkout, "examples/csharp/Player.csproj"))
		f.dotnetBuild()
		tour(t, "dotnet", "bin/Player.dll")
	})
	t.Run("Mono", func(t *testing.T) {
		f := zoo.in(t)
		f.run("mcs", "-langversion:7", "-warnaserror", "-optimize", "-out:tour.exe", "Zoo.cs", filepath.Join(testdata, "Tour.cs"))
		tour(t, "mono", "tour.exe")

		f.stale("Zoo.cs", "stale.txt")
		f.run("mcs", "-out:stale.exe", "stale.txt", filepath.Join(testdata, "Tour.cs"))
		if out, _ := f.command("mono", "stale.exe", "").CombinedOutput(); !strings.Contains(string(out), "do not match") {
			t.Errorf("stale bindings gave: %s", out)
		}
	})

	// The page is served from another origin than the match, by a plain file server, and with no bundler.
	page := zoo.sub("page")
	source.run(tool, "build-wasm", "--out", page.dir)
	zoo.copyIn(filepath.Join(testdata, "tour.ts"), filepath.Join(testdata, "tsconfig.json"))
	zoo.stale("zoo.ts", "stale.ts")
	zoo.run(tsc, "--outDir", "page")
	page.copyIn(filepath.Join(testdata, "index.html"), filepath.Join(testdata, "link.txt"))
	files := httptest.NewServer(http.FileServer(http.Dir(page.dir)))
	defer files.Close()
	for _, browser := range []string{"chromium", "firefox"} {
		t.Run(browser, func(t *testing.T) {
			f := zoo.in(t)
			line := f.start(tool, "serve", "--listen", "127.0.0.1:0", "--origin", files.URL)()
			server := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line)
			t.Log(strings.TrimSpace(f.inBrowser("tour.mjs", browser, files.URL, "http://"+server+"/connect")))
		})
	}
}

// stale copies bindings with another fingerprint, as though they were of an earlier version of the game.
func (f folder) stale(from, to string) {
	text, err := os.ReadFile(f.path(from))
	if err == nil {
		text = regexp.MustCompile(`(Fingerprint = |load\()0x[0-9a-f]+`).ReplaceAll(text, []byte("${1}0x1"))
		err = os.WriteFile(f.path(to), text, 0o666)
	}
	if err != nil {
		f.Fatal(err)
	}
}
