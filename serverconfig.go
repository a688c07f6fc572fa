package hindcast

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/match"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
	"github.com/hindcast/hindcast/transport"
)

const (
	defaultTickRate = 60
	maxPlayers      = 4096
)

// ServerConfig is a server's settings. Every field may be left zero. Where zero means a default,
// and the thing can also be done without, a negative value means none.
type ServerConfig struct {
	// Endpoints are where clients come in. The server closes them when it is closed.
	Endpoints []transport.Endpoint

	// TickRate is in ticks a second, from 10 to 256. The default is 60.
	TickRate int
	// MaxPlayers is at most 4,096, and 64 by default. The bots of [Tick.AddBot] do not count.
	MaxPlayers int
	// MaxPlayersPerAddress is how many of a match's seats one IPv4 address or IPv6 /64 may have. By default there
	// is a limit only where anyone can join, with no Password or Tickets: a public address may then have three
	// quarters of the seats of a lone server, of the default room, or of the only room.
	MaxPlayersPerAddress int
	// Start replaces what setups and singletons start with, before [Game.OnStart] runs. Make it with
	// [Setup.With] and [Singleton.With].
	Start Values
	// StartTick is the tick before the first, for tests of a server that has run for long.
	StartTick int64

	// MaxRewind is how far back a shot may be judged: 500 ms by default, and at most 2 s.
	MaxRewind time.Duration
	// NoClamp judges a shot from beyond MaxRewind against the present, and not at the limit.
	NoClamp bool
	// NoRewind starts with rewind switched off. See [Server.SetRewind].
	NoRewind bool
	// MaxExtrapolation is how long clients move an entity on after its last snapshot: 100 ms by
	// default, and at most 500 ms.
	MaxExtrapolation time.Duration
	// HoldInput is how long held input is repeated when commands stop, 250 ms by default.
	HoldInput time.Duration

	// MinRate, MaxSnapshotRate and MaxCommandRate bound the rates that clients ask for, in snapshots
	// or bundles of commands a second. The defaults are 10 and the tick rate.
	MinRate, MaxSnapshotRate, MaxCommandRate int
	// MaxDelay bounds a client's fixed [Tuning.Delay], and its input delay: 500 ms by default, and at most 1 s.
	MaxDelay time.Duration
	// MaxBytesPerSecond is the most that one client is sent, IP headers included: 128,000 by default,
	// and at least 3,000. A snapshot is as many datagrams as that allows. The server sends less when
	// the link queues or drops.
	MaxBytesPerSecond int
	// Workers is the most cores that one match uses for its players' packets and snapshots, up to 256. By
	// default it takes one for about every 100 players. It takes only those that other matches leave idle, the
	// rules always run on one, and what is sent is the same with any number.
	Workers int

	// Timeout is how long a client may be silent, 10 s by default.
	Timeout time.Duration
	// Grace is how long after a timeout a player may still resume, 60 s by default. Their seat is
	// kept for all of it, so a full match stays full.
	Grace time.Duration

	// Key is the server's identity.
	Key ServerKey
	// Password, if set, is needed to join. Each side proves it to the other, and it is never sent.
	Password string
	// Tickets, if set, admits only clients with a ticket that it accepts.
	Tickets TicketChecker
	// Admit, if set, accepts or refuses each applicant after the password and ticket are checked, including one who
	// resumes. The values that it returns for a newcomer, from [JoinData.With], are trusted as a ticket's are, and
	// overrule those.
	//
	// It runs on a goroutine of its own and may block, as on a database. The client is told its error, as
	// [ReasonBanned] unless that wraps a [Disconnect] or a [Reason]. Words past 255 bytes are cut, and that is
	// logged. The reason is [ReasonUnavailable] if it panics, if its time runs out, or if 1,024 applicants are
	// already waiting, or 256 from one address.
	//
	// In virtual time, as in package lab, Update calls it and waits, so that runs repeat. Time counts as virtual
	// if Rand is set, or if it is over 100 ms ahead of the real clock or a minute behind.
	Admit func(context.Context, Applicant) (Values, error)
	// AdmitTimeout is how long Tickets and Admit together may take for one applicant: 5 s by default, and at
	// most a minute. Their context ends then, or sooner if the applicant gives up.
	AdmitTimeout time.Duration

	// Deliveries say where the items of the game's outboxes go. Make each with [Outbox.To].
	Deliveries []Delivery
	// Saves, if set, is where matches are saved, and restored from when the server is made. It needs a Key. A match is
	// saved every SaveEvery, 2 s by default, and when the server is closed or drained; its players are then told
	// [ReasonRestarting], and resume their seats in the next process. Its save is deleted when it ends. The default
	// room of a [Rooms] then stays open when it is empty.
	Saves     SaveStore
	SaveEvery time.Duration

	// Logger, if set, is told of joins, leaves, rooms and up to ten refusals every ten seconds. It is
	// called from the tick, so its handler should not block.
	Logger *slog.Logger

	// OnMistake is told, from the tick, of what the rules did that could not be done as they asked: a
	// NaN stored, an event outside its ranges or that could reach nobody, a 17th group, or a limit reached
	// ([ErrOverload]). The match goes on, since a player may be able to bring these about. By default
	// each different one is logged as an error, to Logger or else to slog's default. In package lab the
	// default is to panic, but for an overload.
	OnMistake func(error)

	// Trace, if set, is given a line for each spawn and random draw. Those that say predicted=true
	// are the same in [ClientConfig.Trace] for that player, so the two can be sorted and compared.
	Trace func(line string)
	// Rand is the source of keys and seeds, crypto/rand by default. Set it only in a simulation.
	Rand io.Reader
}

func (c *ServerConfig) logger() *slog.Logger {
	if c.Logger == nil {
		return slog.New(slog.DiscardHandler)
	}
	return c.Logger
}

// share is how much one address may have, given the setting and the default.
func (c *ServerConfig) share(most, quarters int) host.Share {
	if most != 0 || c.Password != "" || c.Tickets != nil {
		return host.Share{Most: most}
	}
	return host.Share{Quarters: quarters}
}

// orNone gives a setting its default, and turns a negative one into zero.
func orNone(d, byDefault time.Duration) time.Duration { return max(cmp.Or(d, byDefault), 0) }

func within[T int | int64 | time.Duration](name string, v, least, most T) error {
	if v < least || v > most {
		return fmt.Errorf("hindcast: %s is %v, and must be from %v to %v", name, v, least, most)
	}
	return nil
}

type setting struct {
	name  string
	value time.Duration
}

// hasUnits catches a duration written as a bare number, which Go takes for nanoseconds.
func hasUnits(settings ...setting) error {
	for _, s := range settings {
		if s.value > 0 && s.value < 100*time.Microsecond {
			return fmt.Errorf("hindcast: %s is %v; give it a unit, as in %d*time.Millisecond", s.name, s.value, s.value)
		}
	}
	return nil
}

// resolve checks the config and fills in its defaults. The game and the seeds are left out.
func (c *ServerConfig) resolve() (host.Config, error) {
	perSecond := cmp.Or(c.TickRate, defaultTickRate)
	if err := within("TickRate", perSecond, int(clock.MinRate), int(clock.MaxRate)); err != nil {
		return host.Config{}, err
	}
	rate := clock.Rate(perSecond)
	rewind := orNone(c.MaxRewind, 500*time.Millisecond)
	extrapolation := orNone(c.MaxExtrapolation, 100*time.Millisecond)
	settings := state.Settings{Rate: rate, First: c.StartTick, Unclamped: c.NoClamp, MaxRewind: rate.Ticks(rewind), Extrapolation: rate.Time(extrapolation)}
	bounds := wire.Bounds{MinRate: cmp.Or(c.MinRate, 10), MaxSnapshotRate: cmp.Or(c.MaxSnapshotRate, perSecond),
		MaxCommandRate: cmp.Or(c.MaxCommandRate, perSecond), MaxDelay: orNone(c.MaxDelay, 500*time.Millisecond)}
	m := match.Config{Sim: sim.Config{Settings: settings, Trace: c.Trace, Mistake: c.OnMistake}, Role: sim.Dedicated, RewindOff: c.NoRewind, Bounds: bounds,
		HoldInput: orNone(c.HoldInput, 250*time.Millisecond), MaxBytesPerSecond: cmp.Or(c.MaxBytesPerSecond, 128_000)}
	if c.OnMistake == nil {
		m.Sim.Mistake = logMistakes(c.Logger)
	}
	if len(c.Endpoints) == 0 {
		m.Role = sim.Offline
	}
	h := host.Config{Match: m, Workers: c.Workers, MaxPlayers: cmp.Or(c.MaxPlayers, 64), Share: c.share(c.MaxPlayersPerAddress, 3), Grace: orNone(c.Grace, time.Minute)}
	return h, errors.Join(
		within("MaxPlayers", h.MaxPlayers, 1, maxPlayers),
		within("Workers", c.Workers, 0, 256),
		within("StartTick", c.StartTick, 0, state.MaxFirstTick),
		within("MaxRewind", rewind, 0, state.MaxRewind),
		within("MaxExtrapolation", extrapolation, 0, state.MaxExtrapolation),
		within("MinRate", bounds.MinRate, 5, perSecond),
		within("MaxSnapshotRate", bounds.MaxSnapshotRate, bounds.MinRate, perSecond),
		within("MaxCommandRate", bounds.MaxCommandRate, bounds.MinRate, perSecond),
		within("MaxDelay", bounds.MaxDelay, 0, wire.MaxDelay),
		within("MaxBytesPerSecond", m.MaxBytesPerSecond, link.MinRate, 1<<30),
		within("Timeout", c.Timeout, 0, 2*time.Minute),
		within("AdmitTimeout", c.AdmitTimeout, 0, time.Minute),
		hasUnits(setting{"AdmitTimeout", c.AdmitTimeout}, setting{"MaxRewind", rewind}, setting{"MaxExtrapolation", extrapolation}, setting{"HoldInput", c.HoldInput},
			setting{"MaxDelay", c.MaxDelay}, setting{"Timeout", c.Timeout}, setting{"Grace", c.Grace}))
}

// seed draws a match's two seeds.
func seed(w *state.Settings, from io.Reader) error {
	if from == nil {
		from = rand.Reader
	}
	var b [8 + len(w.Secret)]byte
	if _, err := io.ReadFull(from, b[:]); err != nil {
		return fmt.Errorf("hindcast: drawing a seed: %w", err)
	}
	w.Seed = binary.LittleEndian.Uint64(b[:])
	w.Secret = [32]byte(b[8:])
	return nil
}
