package soak

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/internal/testkit/soak/yard"
	"github.com/hindcast/hindcast/lab"
)

const (
	ms        = time.Millisecond
	playFor   = 8 * time.Second
	calmLimit = 30 * time.Second
	maxBots   = 5
)

// A match is one run of a seed.
type match struct {
	*lab.Match
	game  *yard.Game
	audit *secure.Audit
	rand  *rand.Rand
	start time.Time
	rate  int64
	bots  []*bot
	calm  bool  // the bots have stopped pressing
	tick  int64 // the last that the server ran

	digest   uint64
	story    []string
	checked  map[string]int
	failures map[string]string // the first of each check
}

// audited carries an audit to the lab's server and clients.
type audited struct {
	io.Reader
	audit *secure.Audit
}

func (a audited) Audit() *secure.Audit { return a.audit }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func pick[T any](m *match, from ...T) T { return from[m.rand.IntN(len(from))] }

func (m *match) upTo(d time.Duration) time.Duration {
	return time.Duration(m.rand.Int64N(int64(d/ms))+1) * ms
}

func (m *match) note(format string, args ...any) {
	m.story = append(m.story, fmt.Sprintf("%8.3f s, tick %d: ", m.Now().Sub(m.start).Seconds(), m.tick)+fmt.Sprintf(format, args...))
}

func (m *match) check(name string, ok bool, format string, args ...any) {
	if m.checked[name]++; !ok && m.failures[name] == "" {
		m.note("FAILED: "+format, args...)
		m.failures[name] = m.story[len(m.story)-1]
	}
}

func newMatch(seed uint64, flaw yard.Flaw, audit *secure.Audit) *match {
	m := &match{audit: audit, rand: rand.New(rand.NewPCG(seed, 0x50a4)), checked: map[string]int{}, failures: map[string]string{}}
	m.game = yard.New(m, flaw)
	config := hindcast.ServerConfig{TickRate: pick(m, 10, 20, 20, 30, 30, 30, 60, 60, 64, 128), StartTick: pick[int64](m, 0, 0, 1<<16-200, 1<<32-200),
		MaxRewind: pick(m, 0, 0, 200*ms, time.Second), MaxBytesPerSecond: pick(m, 0, 0, 0, 4000), Timeout: pick(m, 0, 2*time.Second),
		Grace: pick(m, 0, 0, time.Second)}
	text := fmt.Sprintf("%d Hz from tick %d, rewind %v, %d B/s, timeout %v, grace %v",
		config.TickRate, config.StartTick, config.MaxRewind, config.MaxBytesPerSecond, config.Timeout, config.Grace)
	config.Rand = audited{audit: audit}
	m.Match = must(lab.New(m.game.Game, lab.Config{Seed: seed, Server: config}))
	m.start, m.rate = m.Now(), int64(config.TickRate)
	m.note("%s", text)
	return m
}

func play(seed uint64, flaw yard.Flaw, audit *secure.Audit) (m *match) {
	m = newMatch(seed, flaw, audit)
	defer func() {
		if r := recover(); r != nil {
			m.check("nothing panics", false, "%v\n%s", r, debug.Stack())
		}
	}()
	m.join()
	m.join()
	for between := pick(m, time.Second, 2*time.Second, 6*time.Second); m.Now().Sub(m.start) < playFor; m.mishap() {
		m.run(min(m.upTo(between), playFor-m.Now().Sub(m.start)), nil)
	}
	m.finish()
	return m
}

// run plays until done, if given, noting after each of the server's updates whose commands were late.
func (m *match) run(limit time.Duration, done func() bool) bool {
	seen := m.tick
	return m.RunUntil(limit, func() bool {
		if seen == m.tick {
			return false
		}
		seen = m.tick
		for _, p := range m.Server.Stats().Players {
			b := m.bot(p.Name)
			if p.LateCommands != b.late || p.Commands == b.commands {
				b.disturbed = m.tick
			}
			b.late, b.commands = p.LateCommands, p.Commands
		}
		return done != nil && done()
	})
}

func (m *match) link() string {
	if m.rand.IntN(3) == 0 {
		return fmt.Sprintf("rtt=%v", m.upTo(250*ms))
	}
	return fmt.Sprintf("rtt=%v,jitter=%v,loss=%d%%,dup=%d%%,reorder=%d%%%s", m.upTo(pick(m, 100*ms, 200*ms, 700*ms)), m.upTo(pick(m, 5*ms, 40*ms)),
		pick(m, 0, 1, 5, 25), pick(m, 0, 0, 10), pick(m, 0, 0, 10), pick(m, "", "", "", ",rate=128kbit"))
}

func (m *match) join() {
	if len(m.bots) == maxBots {
		return
	}
	b := &bot{match: m, game: m.game, name: strconv.Itoa(len(m.bots)), clicks: map[click]int{}, cheat: len(m.bots) > 0 && m.rand.IntN(5) == 0}
	b.forget()
	config := lab.PlayerConfig{Link: m.link(), FrameRate: pick(m, 15, 30, 30, 60, 60, 144), FramesOnly: m.rand.IntN(3) == 0,
		Drift: pick(m, 0, 0.0001, -0.0001, 0.001, -0.001), Frame: b.frame,
		Client: hindcast.ClientConfig{Name: b.name, Timeout: pick(m, 2*time.Second, 4*time.Second), Tuning: m.tuning(), OnMisprediction: b.mispredicted}}
	if b.cheat {
		b.game = yard.New(nil, yard.Sprint)
		config.Game, config.Drift = b.game.Game, 0.05
	}
	m.note("%s joins on %s: %d frames/s, frames only %t, drift %v, cheat %t, %+v", b.name, config.Link, config.FrameRate, config.FramesOnly,
		config.Drift, b.cheat, config.Client.Tuning)
	b.Player, m.bots = must(m.Join(config)), append(m.bots, b)
}

func (m *match) tuning() hindcast.Tuning {
	return hindcast.Tuning{CommandRate: pick(m, 0, 0, 10, 33), SnapshotRate: pick(m, 0, 0, 10, 20), Delay: pick(m, 0, 0, 0, 100*ms)}
}

func (m *match) bot(name string) *bot { return m.bots[must(strconv.Atoi(name))] }

func (m *match) mishap() {
	b, span := pick(m, m.bots...), m.upTo(pick(m, 300*ms, 1500*ms, 5*time.Second))
	what := pick(m, "join", "join", "leave", "stall", "freeze", "hide", "outage", "port", "address", "link", "tune", "restart")
	m.note("%s: player %s, %v", what, b.name, span)
	switch what {
	case "join":
		m.join()
	case "leave":
		if b != m.bots[0] {
			b.left = b.Client.Close() == nil
		}
	case "stall":
		m.Stall(span)
		m.interrupt(span, m.bots...)
	case "freeze":
		b.Freeze(span)
		m.interrupt(span, b)
	case "hide":
		b.Hide(span)
		m.interrupt(span, b)
	case "outage":
		b.Outage(span)
		m.interrupt(span, b)
	case "port", "address":
		b.Rebind(what == "address")
		m.interrupt(time.Second, b)
	case "link":
		link := m.link()
		m.note("to %s", link)
		must(0, b.SetLink(link))
	case "tune":
		tuning := m.tuning()
		m.note("to %+v", tuning)
		b.Client.Tune(tuning)
	case "restart":
		must(0, m.Restart(span))
		for _, b := range m.bots {
			b.walked, b.interrupted = 0, calmLimit
		}
	}
}

func (m *match) interrupt(span time.Duration, bots ...*bot) {
	for _, b := range bots {
		b.interrupted += span
	}
}

// finish calms the network, and checks what must hold in the end.
func (m *match) finish() {
	m.note("calm")
	m.calm = true
	for _, b := range m.bots {
		b.Intercept(nil)
		must(0, b.SetLink("rtt=40ms"))
	}
	inPlay := func(b *bot) bool { return b.gone() || b.steady > m.rate }
	m.run(calmLimit, func() bool {
		for _, b := range m.bots {
			if b.steady++; b.Client.State() != hindcast.StatePlaying || m.tick-b.walked > 1 || !b.cheat && b.disturbed >= m.tick {
				b.steady = 0
			}
		}
		return !slices.ContainsFunc(m.bots, func(b *bot) bool { return !inPlay(b) })
	})
	for _, b := range m.bots {
		m.check(recovery, inPlay(b), "player %s is %v: %v; %+v", b.name, b.Client.State(), b.Client.Err(), b.Client.Stats())
		// Nothing but a long silence or a new map drops a press or a request.
		if !b.gone() && b.Client.Stats().Disconnects == 0 && b.interrupted <= time.Second && !b.touched {
			m.check(once, b.ran == b.pressed, "player %s pressed %v and the server ran %v", b.name, b.pressed, b.ran)
			m.check(once, b.heard == b.said, "player %s sent %d requests and the server heard %d", b.name, b.said, b.heard)
		}
	}
	m.check(nonces, m.audit.Err() == nil && (m.audit.Seals() > 0 || m.tick == 0), "after %d seals: %v", m.audit.Seals(), m.audit.Err())
}
