//go:build fronts

package fronts

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const link = "rtt=150ms"

// A player joins a match, plays for up to so many seconds, and returns what it printed.
type player func(f folder, url, invite, seconds string) string

func TestTheStarterGameIsPlayedFromEachLanguage(t *testing.T) {
	game := folder{t, filepath.Join(t.TempDir(), "duel")}
	folder{t, checkout}.run("go", "run", "./cmd/hindcast", "new", game.dir, "--client", "three", "--library", ".")
	game.sub("witness").copyIn(filepath.Join(testdata, "witness", "main.go"))
	game.run("go", "build", "-o", "duel", ".")
	game.run("go", "build", "-o", "witness/witness", "./witness")
	game.run("./duel", "build-web", "--out", "web")

	native := game.sub("native")
	game.run("./duel", "build-lib", "--out", "native")
	t.Run("C", func(t *testing.T) {
		f := native.in(t)
		f.run("../duel", "bindings", "--lang", "c", "--out", ".")
		f.run(append([]string{"gcc", "-std=c99", "-I.", filepath.Join(checkout, "examples/c/main.c"), "-L.", "-lduel_client", "-lm", "-o", "player"}, strictC...)...)
		playBoth(game.in(t), func(f folder, _, invite, seconds string) string {
			return native.in(f.T).run("./player", invite, link, seconds)
		})
	})
	t.Run("C#", func(t *testing.T) {
		f := native.in(t)
		f.run("../duel", "bindings", "--lang", "csharp", "--out", ".")
		f.copyIn(filepath.Join(checkout, "examples/csharp/Program.cs"), filepath.Join(checkout, "examples/csharp/Player.csproj"))
		f.dotnetBuild()
		playBoth(game.in(t), func(f folder, _, invite, seconds string) string {
			return f.run("dotnet", "native/bin/Player.dll", invite, link, seconds)
		})
	})

	t.Run("the manual", func(t *testing.T) { compileSnippet(game.in(t).sub("snippet")) })
	t.Run("the download", func(t *testing.T) { checkDownload(game.in(t)) })
	for _, browser := range []string{"chromium", "firefox"} {
		t.Run(browser, func(t *testing.T) {
			playBoth(game.in(t), func(f folder, url, _, seconds string) string {
				return f.inBrowser("starter.mjs", browser, url+"?name=Page&link="+link, seconds)
			})
		})
	}
}

// compileSnippet compiles the page that docs/front-ends.md quotes.
func compileSnippet(f folder) {
	f.copyIn(filepath.Join(testdata, "least.ts"))
	f.run("../duel", "bindings", "--lang", "ts", "--out", ".")
	f.run(tsc, "--strict", "--noEmit", "least.ts")
}

func checkDownload(game folder) {
	module, err := os.Stat(game.path("web/client.wasm.gz"))
	if err != nil {
		game.Fatal(err)
	}
	game.run("client/node_modules/.bin/esbuild", "client/main.ts", "--bundle", "--minify", "--format=esm", "--external:three", "--outfile=own.js")
	rest := len(game.run("gzip", "-c", "own.js", "client/index.html", "web/wasm_exec.js"))
	total := float64(module.Size()+int64(rest)) / 1e6
	game.Logf("%.2f MB gzipped without three.js, of which the module is %.2f", total, float64(module.Size())/1e6)
	if total > 2.5 {
		game.Error("that is over 2.5 MB")
	}
}

// playBoth plays alone, on a server that has neither Go nor Node.js, and then against Go clients under play.
func playBoth(game folder, play player) {
	// On a machine so busy that a command leaves late, any client is corrected. So there are several tries.
	// A page that draws in software may stall in all of them, and is then allowed a few. Wrong rules cause over a hundred.
	var alone result
	for try := 0; try == 0 || try < 3 && alone.corrections > 0; try++ {
		game.Run("alone", func(t *testing.T) {
			f := game.in(t)
			url, invite := f.host("env", "PATH=", "./duel", "serve", "--web", "web")
			alone = parseResult(f, play(f, url, invite, "2"))
			t.Log(alone.summary)
		})
	}
	allowed := 0
	if alone.stallMs > 17 { // a tick
		allowed = 30
	}
	if alone.flown < 2 || alone.shots < 3 || alone.corrections > allowed || alone.roundTripMs < 140 {
		game.Errorf("it should have flown and fired at 150 ms, with at most %d corrections", allowed)
	}

	url, invite := game.host("./duel", "play", "--no-open", "--bots", "0")
	witness := game.start("witness/witness", invite)
	witness()
	got := parseResult(game, play(game, url, invite, "120"))
	game.Logf("with others: %s", got.summary)
	if got.hits < 3 {
		game.Error("it should have landed three hits")
	}
	compareShips(game, got.ships, parseShips(game, strings.Split(witness(), ";")))
}

type result struct {
	summary                     string
	flown, roundTripMs, stallMs float64
	shots, hits, corrections    int
	ships                       []ship
}

type ship struct {
	id            uint64
	owner, health int
	x, y, yaw     float64
	name          string
}

func parseResult(f folder, printed string) (r result) {
	lines := strings.Split(strings.TrimSpace(printed), "\n")
	r.summary = lines[0]
	_, err := fmt.Sscanf(r.summary, "flew %f m, fired %d shots, landed %d hits, with %d corrections at %f ms", &r.flown, &r.shots, &r.hits, &r.corrections, &r.roundTripMs)
	if err != nil {
		f.Fatal(err, printed)
	}
	if _, stall, ok := strings.Cut(r.summary, "stalled for up to "); ok {
		r.stallMs, _ = strconv.ParseFloat(strings.TrimSuffix(stall, " ms"), 64)
	}
	r.ships = parseShips(f, lines[1:])
	return r
}

func parseShips(f folder, lines []string) (ships []ship) {
	for _, line := range lines {
		var s ship
		if _, err := fmt.Sscanf(line, "ship %d of %d at %g %g facing %g health %d name %s", &s.id, &s.owner, &s.x, &s.y, &s.yaw, &s.health, &s.name); err != nil {
			f.Fatal(err, line)
		}
		ships = append(ships, s)
	}
	return ships
}

// compareShips holds a front end's last frame against a Go client's, when all were at rest. The target's ship is
// neither's own, so it must be the same to the bit. An owner has its own position to more places than others do.
func compareShips(f folder, got, want []ship) {
	if len(got) != 3 || len(want) != 3 {
		f.Fatalf("the front end has %v, and Go %v", got, want)
	}
	for i, g := range got {
		w := want[i]
		if w.name != "Target" && math.Hypot(g.x-w.x, g.y-w.y) < 1.0/512 {
			g.x, g.y = w.x, w.y
		}
		if g != w {
			f.Errorf("the front end has %+v, and Go %+v", g, w)
		}
	}
}
