package drawn

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/lab"
)

// A quarry is a match with volumes, and with the options that the other games leave at their defaults: of spawns,
// of fields, of input, of rewind and of a client's tuning.
type quarry struct {
	*lab.Match
	plan
	findings
	diggings
	warren
	toolshed
	game     *hindcast.Game
	input    *hindcast.Input[Handles]
	miners   *hindcast.Kind[Miner]
	settings hindcast.ServerConfig
	crew     []*hand
	trace    trace
}

type (
	Handles struct {
		Move        geom.Vec2
		Look        hindcast.Look
		Fire, Lever hindcast.Button
	}
	Miner struct {
		Pos   geom.Vec3
		Aim   geom.Angles `net:"aim"`
		Lever bool
	}
)

// A hand is the books of one player of a quarry.
type hand struct {
	*lab.Player
	dice   dice
	who    hindcast.PlayerID
	link   link
	tuning hindcast.Tuning
	calm   bool // their link only delays, no mishap comes to them, and their tuning is the usual
	lost   bool // they have had to reconnect
	silent struct{ from, to time.Time }
	trace  trace
	digger
	handling
}

var quarryChecks = []string{"voxels", "regions", "versions", "reach", "digs", "rewound voxels", "lives", "depth", "blends", "filters",
	"spawns", "darts", "others", "levers", "looks", "holds", "quarry reruns", "traces"}

func newQuarry(seed uint64, flaw string) *quarry {
	d := newDice(seed, "quarry")
	q := &quarry{plan: drawPlan(d), findings: newFindings(flaw), game: hindcast.NewGame("quarry")}
	q.budget = max(q.budget, 16_000)
	q.tickRate = min(q.tickRate, pick(d, 10, 20, 20, 30, 60))
	q.snapshotRate = min(q.snapshotRate, q.tickRate)
	q.settings = q.config()
	q.settings.Grace = time.Hour
	q.settings.NoClamp, q.settings.NoRewind = d.oneIn(3), d.oneIn(8)
	q.settings.HoldInput = pick(d, 250*ms, 50*ms, time.Second)
	q.settings.MaxExtrapolation = pick(d, 0, -1, 300*ms)
	q.settings.MaxCommandRate = pick(d, 0, 0, 10)
	q.settings.MinRate = pick(d, 0, 5)
	q.settings.MaxDelay = pick(d, 0, 50*ms)
	if seed%2 == 0 {
		q.settings.Trace = q.trace.add
	}
	q.input = hindcast.NewInput[Handles](q.game)
	q.miners = hindcast.NewKind[Miner](q.game)
	q.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		q.miners.Spawn(t, Miner{Pos: q.anyPoint(t)}, hindcast.OwnedBy(j.Who))
		if p := q.handNamed(j.Name); !q.rerun {
			p.who = j.Who
		}
	})
	q.game.ServerStep(func(t *hindcast.Tick) {
		if !q.rerun {
			q.tick = t.Now()
		}
	})
	q.declareHandling()
	q.declareDiggings(d)
	q.declareWarren(d)
	q.declareToolshed()
	q.Match = must(lab.New(q.game, lab.Config{Seed: seed, Server: q.settings}))
	return q
}

func (q *quarry) handNamed(name string) *hand { return q.crew[len(name)] }

// handOf returns the books of the player whose step is running, or nil if it is a client or a re-run that runs it.
func (q *quarry) handOf(t *hindcast.Tick) *hand {
	if !q.live(t) {
		return nil
	}
	return q.crew[slices.IndexFunc(q.crew, func(p *hand) bool { return p.who == t.Who() })]
}

func (q *quarry) live(t *hindcast.Tick) bool { return t.Role() != hindcast.RoleClient && !q.rerun }

// chance reports whether something that happens so often a second, while play lasts, does in this tick.
func (q *quarry) chance(t *hindcast.Tick, perSecond float64) bool {
	return q.playing(t.Now()) && t.Rand().Float64() < perSecond*t.Dt()
}

func (q *quarry) hire(d dice) {
	p := &hand{dice: newDice(d.Uint64(), "hand"), link: anyLink(d), calm: d.oneIn(3), digger: newDigger()}
	if p.calm {
		p.link = link{rtt: d.upTo(120 * ms)}
	} else if d.oneIn(2) {
		p.tuning = hindcast.Tuning{NoPrediction: d.oneIn(4), NoReconciliation: d.oneIn(4), NoSmoothing: d.oneIn(4), NoInterpolation: d.oneIn(4),
			NoRelay: d.oneIn(4), Smoothing: pick(d, 0, 300*ms), Delay: pick(d, 0, 200*ms), SnapshotRate: pick(d, 0, 5)}
	}
	name := string(bytes.Repeat([]byte("i"), len(q.crew)))
	config := hindcast.ClientConfig{Name: name, Timeout: q.timeout, Tuning: p.tuning}
	if q.settings.Trace != nil {
		config.Trace = p.trace.add
	}
	q.crew = append(q.crew, p)
	p.Player = must(q.Join(lab.PlayerConfig{Link: p.link.String(), FrameRate: pick(d, 10, 15, 30), FramesOnly: !p.calm && d.oneIn(3),
		Frame: func(_ *lab.Player, v *hindcast.View) { q.frame(p, v) }, Client: config}))
}

func (q *quarry) frame(p *hand, v *hindcast.View) {
	p.lost = p.lost || p.Client.Err() != nil
	if v.Me() == 0 {
		return
	}
	q.watchVoxels(p, v)
	q.watchMoles(p, v)
	q.watchTools(p, v)
	q.watchLook(p, v)
	body, _ := q.miners.OwnedBy(v, v.Me())
	if body != 0 && p.Client.State() == hindcast.StatePlaying && q.playing(q.tick+q.ticks(time.Second)) {
		pick(p.dice, q.walk, q.pull, q.look, q.fire, q.dig, q.dig, q.throw, q.yell, rest, rest, rest, rest, rest, rest, rest, rest)(p, v)
	}
}

func rest(*hand, *hindcast.View) {}

func (q *quarry) storm(d dice) {
	for range q.players {
		q.hire(d)
		q.Run(d.upTo(time.Second))
	}
	for q.playing(q.tick) && q.failures[q.flaw] == "" {
		p, span := pick(d, q.crew...), d.upTo(pick(d, 300*ms, 4*time.Second))
		switch n := d.IntN(8); {
		case n == 0:
			q.switchRewind()
		case p.calm || q.Now().Before(p.silent.to):
		case n < 4:
			p.Outage(span)
			p.silent.from, p.silent.to = q.Now(), q.Now().Add(span)
		default:
			pick(d, p.Hide, p.Freeze)(span)
		}
		q.RunUntil(d.upTo(3*time.Second), func() bool { return !q.playing(q.tick) })
	}
}

// settle clears the links and the tuning, and waits for each screen to have what it should.
func (q *quarry) settle() {
	for _, p := range q.crew {
		must(0, p.SetLink("rtt=50ms"))
		p.tuning = hindcast.Tuning{}
		p.Client.Tune(p.tuning)
	}
	owed := map[string]func(p *hand, truth *hindcast.View) string{
		"reach": q.lacksVoxels, "filters": q.lacksMoles, "others": q.lacksEchoes, "levers": q.lacksPulls, "looks": q.lacksTurns}
	lacks := map[string]string{}
	q.Run(2 * time.Second)
	for range 60 {
		q.Run(time.Second)
		clear(lacks)
		q.Server.Inspect(func(truth *hindcast.View) {
			for _, p := range q.crew {
				for name, lack := range owed {
					if p.View().Me() == 0 && p.Client.State() == hindcast.StateClosed { // a bad link kept them out
						continue
					}
					if what := lack(p, truth); what != "" {
						lacks[name] = fmt.Sprint("player ", p.who, ": ", what)
					}
				}
			}
		})
		if len(lacks) == 0 || lacks[q.flaw] != "" {
			break
		}
	}
	for name := range owed {
		q.check(name, lacks[name] == "", func() string { return lacks[name] })
	}
}

func (q *quarry) rerunRecording(file []byte) {
	if q.flaw == "quarry reruns" {
		q.startTick -= q.ticks(clearFor) // play then stops earlier
	}
	replay := must(hindcast.OpenReplay(q.game, bytes.NewReader(file)))
	q.rerun = true
	result, err := replay.Verify(context.Background())
	q.rerun = false
	q.check("quarry reruns", err == nil && result.First == nil && result.Ticks > 0, func() string { return fmt.Sprint(err, result.First) })
}

func playQuarry(_ *testing.T, seed uint64, flaw string) (found *findings) {
	q := newQuarry(seed, flaw)
	found = &q.findings
	defer q.notePanic()
	var file bytes.Buffer
	var recorder *hindcast.Recorder
	if seed%3 == 1 {
		recorder = must(q.Server.Record(&file))
	}
	q.storm(newDice(seed, "quarry's weather"))
	if recorder != nil {
		must(0, recorder.Stop())
	}
	if q.failures[flaw] == "" {
		q.settle()
		q.compareTraces()
	}
	if recorder != nil && q.failures[flaw] == "" {
		q.rerunRecording(file.Bytes())
	}
	return found
}

func TestQuarries(t *testing.T) { trial(playQuarry).playSeeds(t, quarryChecks) }

// In these a player shoots while they dig in a region that has just left their interest.
func TestARegionOutOfReachIsJudgedAsDrawn(t *testing.T) {
	trial(playQuarry).playEach(t, 546, 561)
}

func TestEachCheckOfAQuarryCanFail(t *testing.T) {
	long.Only(t)
	trial(playQuarry).playFlaws(t, quarryChecks)
}
