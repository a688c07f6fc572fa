package drawn

import (
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// A feature is one part of the game, with its books. Its constructor draws it and declares it.
type feature interface {
	// frame checks what a player is shown, and acts for them.
	frame(p *player, v *hindcast.View)
	// owed describes something that has yet to reach a player, or to come from them, and is otherwise empty.
	owed(p *player) string
}

// features are made in this order, which is also the order of their steps.
var features = []struct {
	name string
	make func(*match, dice) feature
}{
	{"bodies", newBodies},
	{"crowds", newCrowds},
	{"shots", newShots},
	{"sights", newSights},
	{"bots", newBots},
	{"streams", newStreams},
	{"requests", newRequests},
	{"verdicts", newVerdicts},
	{"actions", newActions},
}

// A match is one run of a seed.
type match struct {
	*lab.Match
	plan
	seed     uint64
	flaw     flaw
	extras   []extra
	faults   dice
	game     *hindcast.Game
	features []feature
	bodies   *bodies
	crowds   *crowds
	shots    *shots
	actions  *actions
	ledger   ledger
	players  []*player
	joinData func(*player) hindcast.Values
	tune     func(*player) // changes a player's tuning before they join
	start    time.Time
	stepping bool  // the server is in a tick's steps
	tick     int64 // the one that the server is running, or ran last
	// easesUntil is when screens have eased an entity that was given away. Till then a view that has it is Clamped.
	easesUntil map[hindcast.ID]int64

	digest   uint64
	story    []string
	checked  map[check]int
	failures map[check]string // the first of each
}

func newMatch(seed uint64, f flaw, with []extra, workers int) *match {
	m := &match{plan: drawPlan(newDice(seed, "plan")), seed: seed, flaw: f, extras: with, faults: newDice(seed, "faults"),
		game: hindcast.NewGame("drawn"), tune: func(*player) {},
		checked: map[check]int{}, failures: map[check]string{}, easesUntil: map[hindcast.ID]int64{}}
	if f != sound {
		m.plan = lightPlan
	}
	if m.has("calm") {
		m.plan = m.calmed()
	}
	m.tick = m.startTick
	m.ledger = ledger{match: m, byID: map[hindcast.ID]*entry{}}
	m.note("%v", m.plan)
	m.declareSeats()
	m.game.ServerStep(func(t *hindcast.Tick) {
		m.tick = t.Now()
		m.stepping = true
	})
	for _, f := range features {
		m.features = append(m.features, f.make(m, newDice(seed, f.name)))
	}
	for _, x := range with {
		if x.make != nil {
			m.features = append(m.features, x.make(m, newDice(seed, x.name)))
		}
	}
	m.game.ServerStep(m.closeTick)
	config := m.config()
	config.Workers = workers
	if f == sameOnWorkers && workers > 1 {
		config.MaxSnapshotRate /= 2
	}
	config.Logger = slog.New(slog.DiscardHandler) // floods are logged as overloads
	config.NoRewind = f == seenHit
	if f == unclamped {
		config.MaxRewind = ms
	}
	m.Match = must(lab.New(m.game, lab.Config{Seed: seed, Server: config}))
	m.start = m.Now()
	return m
}

func play(seed uint64, f flaw, with []extra, workers int) (m *match) {
	if workers > runtime.GOMAXPROCS(0) { // a match takes no more workers than that
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
	}
	m = newMatch(seed, f, with, workers)
	defer func() {
		if r := recover(); r != nil {
			m.fail(noPanic, "%v\n%s", r, debug.Stack())
		}
	}()
	m.storm()
	m.clear()
	m.settle()
	m.rest()
	traffic := m.Report()
	m.digest = mix(mix(m.digest, math.Float64bits(traffic.DownBytesPerS)), math.Float64bits(traffic.UpBytesPerS))
	return m
}

// closeTick is the server's last step.
func (m *match) closeTick(*hindcast.Tick) {
	for _, p := range m.players {
		if p.seated() {
			m.ledger.survey(p, m.ledger.entries...)
			p.closeTick()
		}
	}
	m.ledger.forget()
	m.stepping = false
}

// run plays for a while, or until done says so after a tick. A match with a flaw ends once it is noticed.
func (m *match) run(limit time.Duration, done func() bool) {
	if m.failures[m.flaw] != "" {
		return
	}
	asked := m.tick
	m.RunUntil(limit, func() bool {
		for _, p := range m.players {
			if p.counted.IsZero() && p.Counted() {
				p.counted = m.Now()
			}
		}
		if asked == m.tick {
			return false
		}
		asked = m.tick
		return m.failures[m.flaw] != "" || done != nil && done()
	})
}

func (m *match) note(format string, args ...any) {
	var at time.Duration
	if m.Match != nil {
		at = m.Now().Sub(m.start)
	}
	m.story = append(m.story, fmt.Sprintf("%7.3f s, tick %d: ", at.Seconds(), m.tick)+fmt.Sprintf(format, args...))
}

// holds counts a check and returns its result. It is apart from fail so that words cost nothing until needed.
func (m *match) holds(name check, ok bool) bool {
	m.checked[name]++
	return ok
}

func (m *match) fail(name check, format string, args ...any) {
	if m.failures[name] == "" {
		m.note("FAILED: "+format, args...)
		m.failures[name] = m.story[len(m.story)-1]
	}
}

func onServer(t *hindcast.Tick) bool { return t.Role() != hindcast.RoleClient }

// predictor is the player whose client is running a tick. It is nil on the server, also where that runs a
// client's prediction again to judge a shot.
func (m *match) predictor(t *hindcast.Tick) *player {
	if onServer(t) || m.stepping {
		return nil
	}
	for who := range t.Players() { // a client knows only its own
		return m.player(who)
	}
	return nil
}
