package cli_test

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/geom"
)

type controls struct{ Fire hindcast.Button }

type hunter struct{ Shots int }

type duck struct{ Pos geom.Vec2 }

type hit struct{ Duck hindcast.ID }

// gallery is a game in which a duck flies by, and each player shoots when it is overhead.
func gallery() cli.Game {
	g := hindcast.NewGame("gallery")
	input := hindcast.NewInput[controls](g)
	hunters, ducks := hindcast.NewKind[hunter](g), hindcast.NewKind[duck](g, hindcast.Rewound)
	hits := hindcast.NewEvent[hit](g)
	g.OnStart(func(t *hindcast.Tick) { ducks.Spawn(t, duck{}) })
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { hunters.Spawn(t, hunter{}, hindcast.OwnedBy(j.Who)) })
	ducks.Step(func(t *hindcast.Tick, d *duck) { d.Pos.X = math.Abs(float64(t.Now()%80)-40)/2 - 10 })
	hunters.Step(func(t *hindcast.Tick, h *hunter) {
		for press := range input.Of(t).Fire.Presses() {
			h.Shots++
			for id, d := range ducks.All(t.Seen(press)) {
				if math.Abs(d.Pos.X) < 1 {
					hits.Emit(t, hit{id})
				}
			}
		}
	})
	bot := func(c *hindcast.Client, _ uint64) func(*hindcast.View, time.Time) {
		return func(v *hindcast.View, now time.Time) {
			for _, d := range ducks.All(v) {
				input.Report(c, now, func(in *controls) { in.Fire.Set(math.Abs(d.Pos.X) < 0.9) })
			}
		}
	}
	return cli.Game{Name: "<gallery>", Rules: g, Bot: bot, Hits: cli.HitsOf(hits)}
}

func run(ctx context.Context, g cli.Game, out io.Writer, line string) error {
	root := cli.Command(g)
	root.SetArgs(strings.Fields(line))
	root.SetOut(out)
	root.SetErr(io.Discard)
	return root.ExecuteContext(ctx)
}

func result[T any](t *testing.T, g cli.Game, line string) (value T) {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), g, &out, line+" --json"); err != nil {
		t.Fatal(line, err)
	}
	if err := json.Unmarshal([]byte(out.String()), &value); err != nil {
		t.Fatal(line, err)
	}
	return value
}

// start runs a command until the test ends, and returns the last word of each of its first lines.
func start(t *testing.T, g cli.Game, line string, lines int) (words []string) {
	out, in := io.Pipe()
	go func() { _ = in.CloseWithError(run(t.Context(), g, in, line+" --listen 127.0.0.1:0")) }()
	t.Cleanup(func() {
		if _, err := io.Copy(io.Discard, out); err != nil {
			t.Error(err)
		}
	})
	for printed := bufio.NewScanner(out); len(words) < lines; {
		if !printed.Scan() {
			t.Fatal(printed.Err())
		}
		words = append(words, printed.Text()[strings.LastIndex(printed.Text(), " ")+1:])
	}
	return words
}

type keys = map[string]any

func TestAnyGameIsMeasuredAndReplayed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "match.hcr")
	r := result[keys](t, gallery(), "lab --players 010 --duration 6s --link rtt=150ms,loss=5% --check --record "+file+" --html "+file+".html")
	if r["players"] != 10.0 || r["hits_seen"].(float64) < 40 || r["hits_confirmed"] != r["hits_seen"] {
		t.Error(r)
	}
	if r := result[keys](t, gallery(), "replay "+file); r["ticks"].(float64) < 360 || r["mismatches"] != 0.0 {
		t.Error(r)
	}
	rows := result[[]map[string]float64](t, gallery(), "sweep --players 1 --duration 8s --pings 200ms --losses 0,5%")
	if len(rows) != 2 || rows[1]["loss_pct"] != 5 || rows[1]["confirmed_pct"] != 100 || rows[1]["confirmed_without_rewind_pct"] > 20 {
		t.Error(rows)
	}
}

func TestASweepWithoutHitsCountsRewinds(t *testing.T) {
	g := gallery()
	g.Hits = cli.Hits{}
	rows := result[[]map[string]float64](t, g, "sweep --players 1 --duration 8s --pings 200ms --losses 5")
	if r := rows[0]; r["rewinds_checked"] < 5 || r["exact_pct"] != 100 || r["exact_without_rewind_pct"] > 20 {
		t.Error(rows)
	}
}

func TestAnyGameIsServedWithItsPage(t *testing.T) {
	built := t.TempDir()
	for _, name := range []string{"client.wasm.gz", "wasm_exec.js"} {
		if err := os.WriteFile(filepath.Join(built, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	g := gallery()
	g.Client = "./client"
	printed := start(t, g, "serve --drain 0 --bots 1 --log-format JSON --web "+built, 2)
	for path, want := range map[string]string{"": "<h1>&lt;gallery&gt;</h1>", "loader.js": "hindcast.wasm", "server.json": `"key"`} {
		response, err := http.Get(printed[0] + path)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); !strings.Contains(string(body), want) {
			t.Errorf("/%s lacks %s: %s", path, want, body)
		}
	}
	r := result[keys](t, gallery(), "bots --players 2 --rooms 2 --duration 3s --link rtt=40ms --server "+printed[1])
	if r["players"] != 2.0 || r["rtt_ms"].(float64) < 39 || r["late_commands_pct"] != nil {
		t.Error(r)
	}
}

func TestPlayRunsATerminalClientAndTheRulesOwnBots(t *testing.T) {
	g := gallery()
	added := make(chan int, 1)
	g.Bot = nil
	g.AddBots = func(_ *hindcast.Server, n int) error {
		added <- n
		return nil
	}
	var trip time.Duration
	g.Terminal = func(c *hindcast.Client) error {
		for ; c.State() != hindcast.StateClosed && trip == 0; time.Sleep(time.Millisecond) {
			trip = c.Stats().RoundTrip
		}
		return nil
	}
	if err := run(t.Context(), g, io.Discard, "play --listen 127.0.0.1:0 --bots 3 --link rtt=60ms"); err != nil {
		t.Fatal(err)
	}
	if n := <-added; n != 3 || trip < 59*time.Millisecond {
		t.Errorf("played with %d bots at %v", n, trip)
	}
}

func TestAGameAddsItsOwnFlagsAndConfig(t *testing.T) {
	g := gallery()
	g.Server.TickRate = 20
	g.Flags = func(_ string, flags *flag.FlagSet) func(*cli.Game) error {
		flags.Float64("wind", 0, "")
		return nil
	}
	t.Setenv("HINDCAST_WIND", "1.5")
	var out strings.Builder
	err := run(t.Context(), g, &out, "serve --check")
	if text := strings.Join(strings.Fields(out.String()), " "); !strings.Contains(text, "wind 1.5") || !strings.Contains(text, "tick-rate 20") {
		t.Error(text, err)
	}
}

func TestWhatAGameLacksIsNamed(t *testing.T) {
	bare := cli.Game{Name: "bare", Rules: hindcast.NewGame("bare")}
	for line, want := range map[string]string{"lab": "Game.Bot", "serve --check --bots 1": "Game.Bot", "sweep": "Game.Bot"} {
		if err := run(t.Context(), bare, io.Discard, line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", line, err)
		}
	}
	if err := run(t.Context(), cli.Game{}, io.Discard, "lab"); err == nil || !strings.Contains(err.Error(), "Rules") {
		t.Errorf("no rules gave %v", err)
	}
}
