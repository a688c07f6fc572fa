package trial

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/lab"
)

var seeds = flag.Uint64("seeds", 0, "play every row at full length, with each seed up to this")

const (
	jittery = "rtt=150ms,jitter=20ms,loss=5%"
	traces  = "../../../../shared/data/links/"
)

func play(t testing.TB, config Config) Report {
	t.Helper()
	r, err := Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// A verdict holds a report to its bounds.
type verdict struct {
	*testing.T
	Report
}

func (v verdict) want(what string, ok bool) {
	if v.Helper(); !ok {
		v.Errorf("want %s", what)
	}
}

// fair is what every row with rewind must show.
func (v verdict) fair() {
	v.want("at least 100 seen hits", v.HitsSeen >= 100)
	v.want("no rewind error", v.RewindErrorMax == 0)
	v.want("no hit lost undisturbed", v.HitsLostUndisturbed == 0)
	v.confirmed(97)
	v.want("at most 5% clamped", v.Clamped*20 <= v.Judged)
	v.want("no disconnect", v.Disconnects == 0)
}

func (v verdict) confirmed(pct int) {
	v.want(fmt.Sprintf("%d%% of seen hits confirmed", pct), v.HitsSeen > 0 && v.HitsConfirmed*100 >= v.HitsSeen*pct)
}

func (v verdict) agreed() {
	v.confirmed(99)
	v.want("at most 1% unseen", v.HitsUnseen*100 <= v.HitsSeen)
	v.want("every shot judged or refused", v.Judged+v.Refused == v.Fired)
}

func (v verdict) smooth(delayMs, pct float64) {
	v.want(fmt.Sprintf("at most %v ms of added delay", delayMs), v.AddedDelayMs <= delayMs)
	v.want(fmt.Sprintf("at most %v%% late and starved", pct), v.LateCommandsPct <= pct && v.StarvedFramesPct <= pct)
}

func (v verdict) crowded() {
	v.want("32 players and no disconnect", v.Players == 32 && v.Disconnects == 0)
	v.want("no rewind error over 100 unclamped shots", v.RewindErrorMax == 0 && v.Judged-v.Clamped >= 100)
	v.want("no hit lost undisturbed", v.HitsLostUndisturbed == 0)
}

// outlasted is what a link must show that has long outages. Shots
// made in an outage are clamped or lost, and the rest are as exact as ever.
func (v verdict) outlasted() {
	v.want("8 players and no disconnect", v.Players == 8 && v.Disconnects == 0)
	v.want("no rewind error over 1,000 unclamped shots", v.RewindErrorMax == 0 && v.Judged-v.Clamped >= 1000)
	v.want("from 10% to 22% clamped", v.Clamped*10 >= v.Judged && v.Clamped*100 <= v.Judged*22)
	v.want("92% of shots judged or refused", (v.Judged+v.Refused)*100 >= v.Fired*92)
	v.want("78% of 600 seen hits confirmed", v.HitsSeen >= 600 && v.HitsConfirmed*100 >= v.HitsSeen*78)
	v.want("no hit lost undisturbed", v.HitsLostUndisturbed == 0)
	v.want("at most 5% unseen", v.HitsUnseen*20 <= v.HitsSeen)
	v.want("no duplicates", v.DuplicateSpawns == 0 && v.DuplicateEvents == 0)
	v.want("no look latency", v.LookLatencyFramesMax == 0)
	// The link queues, so what is not round trip is delay, and only their sum is how old a shot is.
	// That mean has the clicks of an outage, which are seconds old and are judged all the same.
	v.smooth(430-v.RoundTripMs, 22)
	v.want("under 2% of shots refused", v.Refused*50 < v.Fired)
}

type row struct {
	name, link, trace string
	// brief is how long the row plays by default, and full how long with -seeds, if not a minute.
	brief, full time.Duration
	change      func(*Config)
	check       func(verdict)
}

var rows = []row{
	{name: "steady", link: "rtt=100ms", brief: 25 * time.Second, check: func(v verdict) {
		v.fair()
		v.agreed()
		v.smooth(45, 0)
		v.want("nothing to wait", v.StaleMsMax == 0)
		v.want("no look latency", v.LookLatencyFramesMax == 0)
	}},
	{name: "solo", link: "rtt=200ms", change: func(c *Config) { c.Scenario = bot.Solo }, check: func(v verdict) {
		v.want("5 rocket jumps, no correction and no death", v.RocketJumps >= 5 && v.Corrections == 0 && v.Deaths == 0)
		v.want("every seen hit confirmed", v.HitsConfirmed == v.HitsSeen)
	}},
	{name: "jitter", link: jittery, check: func(v verdict) {
		v.fair()
		v.agreed()
		v.smooth(110, 2)
		v.want("at most 1% clamped", v.Clamped*100 <= v.Judged)
	}},
	{name: "no rewind", link: jittery, brief: 20 * time.Second, change: func(c *Config) { c.Lab.Server.NoRewind = true }, check: func(v verdict) {
		v.want("under 60% of 100 seen hits confirmed", v.HitsSeen >= 100 && v.HitsConfirmed*100 < v.HitsSeen*60)
		v.want("a rewind error, and hits lost undisturbed", v.RewindErrorMax > 1 && v.HitsLostUndisturbed > 0)
	}},
	{name: "heavy loss", link: "rtt=200ms,jitter=30ms,loss=40%", brief: 25 * time.Second, change: func(c *Config) { c.Lab.Server.MaxRewind = time.Second },
		check: func(v verdict) { v.fair(); v.smooth(250, 3) }},
	{name: "brawl", link: jittery, brief: 25 * time.Second, change: func(c *Config) { c.Scenario = bot.Brawl }, check: func(v verdict) {
		v.want("no duplicates", v.DuplicateSpawns == 0 && v.DuplicateEvents == 0)
		v.want("30 seen hits, exactly rewound", v.HitsSeen >= 30 && v.RewindErrorMax == 0 && v.HitsLostUndisturbed == 0)
		v.confirmed(93)
	}},
}

// longRows have 32 players, or play a recorded link through.
var longRows = []row{
	{name: "urban", trace: "5g-urban.csv", check: func(v verdict) { v.fair(); v.smooth(80, 2) }},
	{name: "starlink", trace: "starlink.csv", check: func(v verdict) { v.fair(); v.smooth(60, 1) }},
	{name: "narrow", link: "rtt=80ms,rate=128kbit", brief: 25 * time.Second, change: func(c *Config) { c.Players = 32 },
		check: func(v verdict) {
			v.crowded()
			v.confirmed(90)
			v.want("a round trip under 160 ms", v.RoundTripMs < 160)
		}},
	{name: "driving", trace: "lte-driving.mahimahi", brief: 8 * time.Second, change: func(c *Config) { c.Players = 32 },
		check: func(v verdict) { v.crowded(); v.confirmed(85) }},
	{name: "rural", trace: "5g-rural.csv", brief: 108 * time.Second, full: 108 * time.Second, check: verdict.outlasted},
}

// TestRows and TestLongRows hold the table in docs/lab.md.
func TestRows(t *testing.T) { playRows(t, rows) }

func TestLongRows(t *testing.T) {
	long.Only(t)
	playRows(t, longRows)
}

func playRows(t *testing.T, rows []row) {
	for _, row := range rows {
		for seed := uint64(1); seed <= max(*seeds, 1); seed++ {
			t.Run(fmt.Sprintf("%s/%d", row.name, seed), func(t *testing.T) {
				t.Parallel()
				if _, err := os.Stat(traces + row.trace); row.trace != "" && err != nil {
					t.Skipf("no recording: %v", err)
				}
				config := Config{Lab: lab.Config{Link: cmp.Or(row.link, traces+row.trace), Seed: seed}, Scenario: bot.Rifle, Duration: row.brief}
				if *seeds > 0 {
					config.Duration = row.full
				}
				if row.change != nil {
					row.change(&config)
				}
				r := play(t, config)
				t.Logf("\n%v", r)
				row.check(verdict{t, r})
			})
		}
	}
}
