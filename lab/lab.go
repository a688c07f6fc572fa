// Package lab runs a game's real server and clients, encryption included, on simulated links and in
// virtual time. A minute of play takes a moment, and the same seed gives the same match.
//
//	match, err := lab.New(game, lab.Config{Link: "rtt=150ms,jitter=20ms,loss=5%"})
//	player, err := match.Join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
//		input.Report(p.Client, p.Now(), func(in *Input) { in.Move.X = 1 })
//	}})
//	match.Run(time.Minute)
//	report := match.Report()
//
// [Play] audits a game in one call: that shots are judged on what was drawn, that nothing is shown twice,
// that clients end up with the server's world, and that the rules are deterministic.
//
// A link is a list such as "rtt=150ms,jitter=20ms,loss=5%,dup=1%,reorder=2%,rate=256kbit", the name
// of a profile, or the path of a recording. Nothing here is safe for concurrent use.
package lab

import (
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/client"
	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/transport"
)

// Config describes a match.
type Config struct {
	// Link is each player's own link, unless they are given another. Empty is a perfect one.
	Link string
	// Seed decides every random draw, of the links and of the game.
	Seed uint64
	// Server is the server's config. The lab sets its Endpoints and Rand. If it has no OnMistake, a
	// mistake in the rules panics, so that a test finds it; an overload is only logged.
	Server hindcast.ServerConfig
	// Audit gathers what [Match.Audit] needs. It changes nothing in the match.
	Audit bool
}

// A Match is a server and its players.
type Match struct {
	// Server is the match's server. Restart replaces it.
	Server *hindcast.Server

	game      *hindcast.Game
	config    Config
	link      netsim.Link
	network   *netsim.Network
	rand      *rand.Rand
	now       time.Time
	server    task
	tasks     tasks
	scheduled int       // counts the tasks that there have been
	players   []*Player // whose clients are not closed
	departed  sums      // of the others
	auditor   *auditor
	check     *Check
	running   bool
	overloads []error // that have been logged
}

// start is when every match begins.
var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// New makes a match with no players.
func New(game *hindcast.Game, config Config) (*Match, error) {
	link, err := netsim.Parse(config.Link)
	if err != nil {
		return nil, err
	}
	m := &Match{game: game, config: config, link: link, network: netsim.NewNetwork(config.Seed),
		rand: rand.New(rand.NewPCG(config.Seed, 1)), now: start}
	if config.Audit {
		m.auditor = newAuditor(m)
	}
	if config.Server.Saves != nil && config.Server.Key == (hindcast.ServerKey{}) {
		var secret [32]byte
		_, _ = m.entropy().Read(secret[:]) // which cannot fail
		m.config.Server.Key = hindcast.ServerKeyFrom(secret)
	}
	m.server.run = func() time.Time { return m.Server.Update(m.now) }
	m.schedule(&m.server, m.now)
	return m, m.serve(m.network.Server())
}

func (m *Match) serve(endpoint transport.Endpoint) error {
	config := m.config.Server
	config.Endpoints = []transport.Endpoint{endpoint}
	entropy := m.entropy()
	config.Rand = entropy
	if m.auditor != nil {
		config.Rand = serverProbe{entropy, m.auditor}
	}
	if config.OnMistake == nil {
		config.OnMistake = m.mistake
	}
	server, err := hindcast.NewServer(m.game, config)
	if err == nil {
		m.Server = server
	}
	return err
}

func (m *Match) mistake(err error) {
	if !errors.Is(err, hindcast.ErrOverload) {
		panic(err)
	}
	if !slices.Contains(m.overloads, err) {
		m.overloads = append(m.overloads, err)
		cmp.Or(m.config.Server.Logger, slog.Default()).Error("mistake in the rules", "error", err.Error())
	}
}

// entropy returns a stream of bytes that no other part of the match has.
func (m *Match) entropy() audited {
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], m.rand.Uint64())
	return audited{rand.NewChaCha8(seed), secure.AuditOf(m.config.Server.Rand)}
}

// audited carries the soak test's check of keys and nonces to every session.
type audited struct {
	io.Reader
	audit *secure.Audit
}

func (a audited) Audit() *secure.Audit { return a.audit }

// A serverProbe and a clientProbe carry the books to where package hindcast looks for them.
type serverProbe struct {
	audited
	auditor *auditor
}

func (p serverProbe) ServerProbe(bind func(*sim.Sim) sim.Rules) sim.Probe {
	p.auditor.bind = bind
	return p.auditor
}

type clientProbe struct {
	audited
	screen *screen
}

func (p clientProbe) ClientProbe() client.Probe { return p.screen }

// Now is the virtual time.
func (m *Match) Now() time.Time { return m.now }

// Run plays for a span of virtual time.
func (m *Match) Run(d time.Duration) { m.RunUntil(d, nil) }

// RunUntil plays until done returns true or the limit has passed, and reports which. It asks after
// every update, frame and mouse report.
func (m *Match) RunUntil(limit time.Duration, done func() bool) bool {
	if m.running {
		panic("lab: Run was called from inside Run, as from a rule or a Frame")
	}
	m.running = true
	defer func() { m.running = false }()
	end := m.now.Add(limit)
	for m.tasks[0].at.Before(end) {
		t := m.tasks[0]
		m.now = t.at
		next := t.run()
		if !next.IsZero() && !next.After(m.now) {
			next = m.now.Add(time.Microsecond)
		}
		m.schedule(t, next)
		if done != nil && done() {
			return true
		}
	}
	m.now = end
	return false
}

// Stall stops the server for a while, from now, as an overloaded machine would.
func (m *Match) Stall(d time.Duration) { m.schedule(&m.server, m.now.Add(d)) }

// Restart kills the server without telling its players, and starts a new one after a while. If the server's config
// has Saves, such as a saves.Memory, that one takes up the last.
func (m *Match) Restart(after time.Duration) error {
	m.Stall(after)
	return m.serve(m.network.Restart())
}

// Redeploy stops the server in order, as a drain with no time to spare does, and after a while starts another build of
// the game in its place. Players keep the build that they have, and later ones get the new. It plays until the old
// server has stopped.
func (m *Match) Redeploy(build *hindcast.Game, after time.Duration) error {
	m.Server.Drain(0)
	m.schedule(&m.server, m.now)
	m.RunUntil(time.Minute, func() bool { return m.server.at.Equal(never) })
	m.game = build
	return errors.Join(m.Server.Close(), m.Restart(after))
}

// A task is something that runs at a virtual time, and returns the next, or zero for never.
type task struct {
	run          func() time.Time
	at           time.Time
	order, index int // order is from 1, and 0 until it is first scheduled
	ended        bool
}

var never = start.AddDate(200, 0, 0)

func (m *Match) schedule(t *task, at time.Time) {
	t.at = at
	if at.IsZero() {
		t.at = never
	}
	switch {
	case t.ended:
	case t.order == 0:
		m.scheduled++
		t.order = m.scheduled
		heap.Push(&m.tasks, t)
	default:
		heap.Fix(&m.tasks, t.index)
	}
}

// end takes a task away for good. It may be the one that is running.
func (m *Match) end(t *task) {
	if t.order != 0 && !t.ended {
		heap.Remove(&m.tasks, t.index)
	}
	t.ended = true
}

// tasks is a heap by time and then by order of creation. The server's task never leaves it.
type tasks []*task

func (h tasks) Len() int { return len(h) }

func (h tasks) Less(i, j int) bool {
	return cmp.Or(h[i].at.Compare(h[j].at), cmp.Compare(h[i].order, h[j].order)) < 0
}

func (h tasks) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *tasks) Push(x any) {
	t, _ := x.(*task)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *tasks) Pop() any {
	*h = slices.Delete(*h, len(*h)-1, len(*h))
	return nil
}
