// Package trial plays the arena with bots and measures it: in virtual time for `hindcast lab`, and
// against a real server for `hindcast bots`. docs/lab.md defines the figures.
package trial

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/lab"
)

// drainLimit is how long shots in flight are given to arrive: longer than the library keeps a press.
const drainLimit = 4 * time.Second

// Config describes a match in virtual time.
type Config struct {
	// Lab has the link, the seed and the server's settings.
	Lab lab.Config
	// Scenario is how the bots play. Solo has one player, and a round that never ends.
	Scenario bot.Style
	// Players is 8 by default, and Duration a minute.
	Players  int
	Duration time.Duration
	// Player is what every player starts from. Its Frame and Mouse are called after the bot's.
	Player lab.PlayerConfig
	// Rules are the arena's options. Their Observe is called after the trial's own.
	Rules rules.Options

	// Start, if set, is handed the match once its players are made, before it runs.
	Start func(*Match) error
	// Progress, if set, is called after each second of play.
	Progress func(played time.Duration)
}

// A Match is a lab match with its arena and players.
type Match struct {
	*lab.Match
	Arena   *rules.Arena
	Players []*lab.Player

	seats    []*seat
	byPlayer map[hindcast.PlayerID]*seat
	shots    shotBook
	over     bool
}

// A seat is a bot and what is measured of it.
type seat struct {
	player      *lab.Player
	bot         *bot.Bot
	screen      screen
	corrections correctionLog
	// drawn is the last frame on which the bot fired.
	drawn *picture
}

// Run plays a match and reports on it. The same config gives the same report.
func Run(ctx context.Context, config Config) (Report, error) {
	m, err := New(config)
	if err == nil && config.Start != nil {
		err = config.Start(m)
	}
	if err != nil {
		return Report{}, err
	}
	for played, all := time.Duration(0), cmp.Or(config.Duration, time.Minute); played < all; {
		if ctx.Err() != nil {
			return Report{}, fmt.Errorf("stopped after %v of %v", played, all)
		}
		step := min(time.Second, all-played)
		m.Run(step)
		played += step
		if config.Progress != nil {
			config.Progress(played)
		}
	}
	return m.Finish(), nil
}

// New makes a match and seats its bots, for a caller that runs it. It ignores Duration, Start and Progress.
func New(config Config) (m *Match, err error) {
	m = &Match{byPlayer: map[hindcast.PlayerID]*seat{}, shots: shotBook{open: map[shotName]*shot{}}}
	players := cmp.Or(config.Players, 8)
	options := config.Rules
	if config.Scenario == bot.Solo {
		players = 1
		options.RoundTime = cmp.Or(options.RoundTime, -1)
	}
	options.Observe = func(t *hindcast.Tick, j rules.Judgement) {
		m.observe(t, j)
		if config.Rules.Observe != nil {
			config.Rules.Observe(t, j)
		}
	}
	m.Arena = rules.New(options)
	config.Lab.Server.MaxPlayers = max(config.Lab.Server.MaxPlayers, players)
	m.Match, err = lab.New(m.Arena.Game, config.Lab)
	if err != nil {
		return nil, err
	}
	for i := 0; i < players && err == nil; i++ {
		err = m.join(i, &config)
	}
	return m, err
}

func (m *Match) join(index int, config *Config) (err error) {
	s := &seat{screen: screen{arena: m.Arena}, corrections: newCorrectionLog(config.Player.Client.Tuning)}
	theirs := config.Player
	ours := theirs
	ours.Client.Name = bot.Name(index)
	ours.Client.OnMisprediction = func(wrong hindcast.Misprediction) {
		s.corrections.mispredicted(wrong)
		if theirs.Client.OnMisprediction != nil {
			theirs.Client.OnMisprediction(wrong)
		}
	}
	ours.Frame = func(p *lab.Player, v *hindcast.View) {
		stats := p.Client.Stats()
		body, _ := m.Arena.Players.OwnedBy(v, v.Me())
		s.corrections.frame(m.Now(), body, heardTick(v, stats), stats)
		if m.over {
			return
		}
		m.byPlayer[v.Me()] = s
		s.screen.watch(p.Now(), v, stats, p.Counted())
		if s.bot.Frame(p.Now(), v) {
			s.drawn = capture(m.Arena, v)
		}
		if theirs.Frame != nil {
			theirs.Frame(p, v)
		}
	}
	ours.Mouse = func(p *lab.Player) {
		if m.over {
			return
		}
		s.screen.look.report(s.bot.Mouse(p.Now()).Yaw)
		if theirs.Mouse != nil {
			theirs.Mouse(p)
		}
	}
	s.player, err = m.Join(ours)
	if err != nil {
		return err
	}
	s.bot = bot.New(m.Arena, s.player.Client, config.Scenario, config.Lab.Seed<<20+uint64(index))
	m.seats = append(m.seats, s)
	m.Players = append(m.Players, s.player)
	return nil
}

func (m *Match) observe(t *hindcast.Tick, j rules.Judgement) {
	s := m.byPlayer[j.Shooter]
	switch {
	case s == nil || s.drawn == nil || j.Pellet > 0:
	case t.Role() == hindcast.RoleClient:
		m.shots.predict(m.Now(), j, s, s.player.Counted() && !m.over)
	default:
		m.shots.judge(m.Arena, t, j)
	}
}

// Finish stops the bots, lets the shots in flight arrive, and sums up.
func (m *Match) Finish() Report {
	r := Report{Report: m.Report()}
	m.over = true
	for _, s := range m.seats {
		m.Arena.Input.Report(s.player.Client, s.player.Now(), func(in *rules.Input) { in.Fire.Set(false) })
		r.add(s.screen.Screens)
	}
	for end := m.Now().Add(drainLimit); m.shots.inFlight() && m.Now().Before(end); {
		m.Run(50 * time.Millisecond)
	}
	r.Shots = m.shots.total(r.RoundTripMs)
	return r
}
