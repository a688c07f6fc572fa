// Package match is the order of calls in an authoritative match: receive, run the ticks that are due,
// send. It notices when a connection ends; what that means for the player's seat is up to the host.
package match

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/jobs"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/replicate"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// MaxCatchUp is the most lost time that a match makes up at once. Beyond it the match slips.
const MaxCatchUp = 250 * time.Millisecond

// Config is a match's settings, with every default filled in.
type Config struct {
	Sim               sim.Config
	Role              sim.Role
	RewindOff         bool
	HoldInput         time.Duration
	Bounds            wire.Bounds
	MaxBytesPerSecond int
	// Crew shares out the work between ticks. It may be nil.
	Crew jobs.Crew
	// NewCamera is set if the game has killcams.
	NewCamera func(*sim.Authority) Camera
	// Saved, if set, is the world to take up in place of starting one.
	Saved *sim.Saved
}

// A Journal is told everything that a tick depends on besides the world itself.
type Journal interface {
	Observer
	// Begin comes before a tick.
	Begin(*sim.Outside)
	// Picked comes for each kind of a rewound screen that is read, or is declared Rewound or Shared.
	Picked(part view.Part, picks []view.Pick, exact bool)
	// Answered comes each time that the rules have asked whether a player is sent an entity.
	Answered(sent bool)
}

// Counters are a match's totals.
type Counters struct {
	// Ticks were run, and Slipped were due and given up.
	Ticks, Slipped int64
	// Commands is how many were due from connected players, and Late how many of those were missing.
	Commands, Late int64
	// Rewinds is how many screens were rebuilt, and RewoundFor how far back in all.
	Rewinds    int64
	RewoundFor time.Duration
	Violations int64
	// ForecastSteps is how many ticks of clients' predictions were run again.
	ForecastSteps int64
}

// Add adds another match's totals.
func (c *Counters) Add(o Counters) {
	*c = Counters{c.Ticks + o.Ticks, c.Slipped + o.Slipped, c.Commands + o.Commands, c.Late + o.Late,
		c.Rewinds + o.Rewinds, c.RewoundFor + o.RewoundFor, c.Violations + o.Violations, c.ForecastSteps + o.ForecastSteps}
}

// A Match is one simulation and its players. It is not safe for concurrent use.
type Match struct {
	World     *state.World
	Authority *sim.Authority
	Encoder   *replicate.Encoder
	Counters  Counters

	config     Config
	players    []*Player // in order of id
	spectators []*Player // those of them who view as another
	lastPlayer state.Player
	interest   *replicate.Interest
	outside    sim.Outside // of the next tick
	journals   []Journal
	epoch      time.Time // when the world's first tick was due; zero until Due is called
	work       work
	buffers    wire.Buffers
	posted     int // bytes, for the next tick
	uploaded   int // bytes, likewise
	screens    screens
}

// New starts a match.
func New(config Config) *Match {
	saved := config.Saved
	config.Saved = nil // so that its memory is let go
	if saved != nil {
		config.Sim.Settings.First = saved.First
	}
	m := &Match{config: config, outside: sim.Outside{Role: config.Role, RewindOff: config.RewindOff}}
	m.work = work{match: m, crew: cmp.Or[jobs.Crew](config.Crew, jobs.Alone{})}
	m.screens = screens{match: m, picked: map[view.Part]bool{}}
	m.Authority = sim.NewAuthority(config.Sim, &m.screens)
	m.World = m.Authority.Sim.World
	m.screens.tapes = tapes{world: m.World, of: map[state.Player]*tape{}}
	m.screens.forecaster.shadow = shadow{match: m, tapes: &m.screens.tapes}
	m.Encoder = replicate.NewEncoder(m.World, m.Authority.Sim)
	m.interest = replicate.NewInterest(m.World, m.Authority)
	if saved != nil {
		sim.Restore(m.Authority, saved, &m.outside)
	} else {
		m.Authority.Start(&m.outside)
	}
	m.interest.Sort()
	m.screens.startCamera()
	return m
}

// Started returns what the rules were started with.
func (m *Match) Started() *sim.Outside {
	return &sim.Outside{Role: m.config.Role, RewindOff: m.config.RewindOff}
}

// NextTick is when the next tick is due.
func (m *Match) NextTick() time.Time { return m.dueAt(m.World.Now + 1) }

func (m *Match) dueAt(tick int64) time.Time {
	return m.epoch.Add(m.World.Rate.Duration(tick - m.World.First))
}

// Due reports whether a tick is due, after giving up those that are too late to make up.
func (m *Match) Due(now time.Time) bool {
	rate := m.World.Rate
	if m.epoch.IsZero() {
		m.epoch = now.Add(-rate.Duration(m.World.Now + 1 - m.World.First))
	}
	behind := now.Sub(m.NextTick())
	if behind > MaxCatchUp {
		lost := rate.Ticks(behind - MaxCatchUp) // whole ticks, so that staggered matches stay so
		m.epoch = m.epoch.Add(rate.Duration(lost))
		m.Counters.Slipped += lost
	}
	return behind >= 0
}

// Tick runs the next tick, and queues its events and messages for the players.
func (m *Match) Tick(now time.Time) {
	mapTick := m.World.MapTick
	m.outside.Intents = m.outside.Intents[:0]
	for p := range toPrepare.over(m.players) {
		m.prepare(p, now)
	}
	clear(m.screens.picked)
	for _, j := range m.journals {
		j.Begin(&m.outside)
	}
	m.run()
	if len(m.journals) > 0 {
		m.screens.pickUnread()
	}
	m.screens.observers.end()
	m.findSeats()
	m.interest.Sort()
	for _, p := range m.players {
		if m.World.MapTick != mapTick {
			p.buffer.Void()
		}
	}
	if g := m.World.Game; g.Relays || g.Forecasts {
		m.screens.tapes.record(m)
	}
	m.queueOutput(now)
	m.queueTransfers(now)
}

// findSeats follows a tick's joining and leaving, and forgets those who have left.
func (m *Match) findSeats() {
	clear(m.spectators)
	m.spectators = m.spectators[:0]
	for _, p := range m.players {
		p.seat = m.World.Seat(p.ID)
		if p.seat != nil && p.seat.Viewed != nil {
			m.spectators = append(m.spectators, p)
		}
	}
	m.players = slices.DeleteFunc(m.players, func(p *Player) bool { return p.seat == nil })
}

func (m *Match) run() {
	// If the rules panic, Finish must not give them the same happenings again.
	defer func() { m.outside.Happenings = m.outside.Happenings[:0] }()
	m.posted = 0
	m.Authority.Run(&m.outside)
	views := &m.Authority.Sim.Views
	m.Counters.Ticks++
	m.Counters.Rewinds = views.Rewinds
	m.Counters.RewoundFor = m.World.Rate.Duration(views.RewoundTicks)
}

// Finish tells the rules of what came too late for the last tick, and then that each player has left.
func (m *Match) Finish(why admit.Ending, now time.Time) {
	for _, p := range m.players {
		m.serveRequests(p, true, now)
		m.serveUploads(p, true)
		m.happen(sim.Happening{What: sim.Left, Who: p.ID, Ending: p.leaving})
	}
	for _, seat := range m.World.Seats {
		m.KickBot(seat.ID, why)
	}
	m.players = nil
	m.close(m.outside.Happenings)
}

func (m *Match) close(rest []sim.Happening) {
	// If the rules panic over one player, the others' progress is still to be stored.
	defer func() {
		if len(rest) > 0 {
			m.close(rest)
		}
	}()
	for len(rest) > 0 {
		next := &rest[0]
		rest = rest[1:]
		m.Authority.Close(next)
	}
}

func (m *Match) happen(h sim.Happening) { sim.AppendHappening(&m.outside.Happenings, h) }

// AddLocalPlayer notes that the server's own process plays too.
func (m *Match) AddLocalPlayer() {
	if m.outside.Role == sim.Dedicated {
		m.outside.Role = sim.Host
	}
}

// SetRewind switches rewind for the whole match.
func (m *Match) SetRewind(on bool) {
	if m.outside.RewindOff != on {
		return
	}
	m.outside.RewindOff = !on
	for _, p := range m.players {
		if p.online() {
			p.peer.SendRewind(!on)
		}
	}
}

func (m *Match) player(who state.Player) *Player {
	if i, ok := slices.BinarySearchFunc(m.players, who, func(p *Player, who state.Player) int { return cmp.Compare(p.ID, who) }); ok {
		return m.players[i]
	}
	return nil
}
