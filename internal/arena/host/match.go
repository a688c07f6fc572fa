package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/transport"
)

// The default and the largest number of bots in a [Match]. The largest still leaves seats for
// people.
const (
	DefaultBots = 5
	MaxBots     = 60
)

// MatchConfig is the settings of a [Match].
type MatchConfig struct {
	Config
	Bots int
	// Password, if set, is needed to join.
	Password string
}

// A Match is one game among friends and bots, in which any player's panel may switch rewind.
type Match struct {
	*Host
	// Invite leads native clients to the match.
	Invite hindcast.Invite

	config MatchConfig
	arena  *rules.Arena
	server *hindcast.Server
	local  *transport.Memory
	rewind chan bool // holds the latest request
}

// NewMatch listens as [Listen] does, and returns a match that is ready to run.
func NewMatch(ctx context.Context, c MatchConfig) (*Match, error) {
	if c.Bots < 0 || c.Bots > MaxBots {
		return nil, fmt.Errorf("--bots must be from 0 to %d, not %d", MaxBots, c.Bots)
	}
	h, err := Listen(ctx, c.Config)
	if err != nil {
		return nil, err
	}
	m := &Match{Host: h, config: c, local: transport.NewMemory(), rewind: make(chan bool, 1)}
	m.arena = rules.New(rules.Options{SwitchRewind: m.switchRewind})
	m.server, err = hindcast.NewServer(m.arena.Game, hindcast.ServerConfig{
		Endpoints: append([]transport.Endpoint{m.local}, h.Endpoints...),
		Password:  c.Password,
		MaxRewind: time.Second, // the panel's worst link and longest delay fit in it
	})
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	m.Invite = hindcast.Invite{Addr: h.SharedAddr, Key: m.server.PublicKey()}
	return m, nil
}

// switchRewind runs inside a tick, where it cannot call the server. Ticks never overlap, so the
// send finds room.
func (m *Match) switchRewind(on bool) {
	select {
	case <-m.rewind:
	default:
	}
	m.rewind <- on
}

// Record writes w a recording of the match, which is complete when Run returns. Call it before Run.
func (m *Match) Record(w io.Writer) error {
	_, err := m.server.Record(w)
	return err
}

// Dial returns the endpoint of a client in this process.
func (m *Match) Dial() transport.Endpoint { return m.local.Dial() }

// Run plays the match until ctx ends, which is no error, and closes it.
func (m *Match) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	var botErr error
	helpers.Go(func() {
		botErr = bot.Fill(ctx, m.arena, m.config.Bots, m.connectBot, bot.Config{Seed: uint64(time.Now().UnixNano())})
	})
	helpers.Go(func() {
		for {
			select {
			case on := <-m.rewind:
				m.server.SetRewind(on)
			case <-ctx.Done():
				return
			}
		}
	})
	err := m.server.Run(ctx)
	stop()
	helpers.Wait()
	return errors.Join(err, botErr, m.Close())
}

func (m *Match) connectBot(c hindcast.ClientConfig) (*hindcast.Client, error) {
	c.Endpoint, c.Password = m.Dial(), m.config.Password
	return hindcast.NewClient(m.arena.Game, c)
}
