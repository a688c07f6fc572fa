package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/listen"
	"github.com/hindcast/hindcast/transport"
)

const (
	defaultMaxPlayers = 64
	defaultBots       = 5
)

// HostConfig is the settings of a [Match]. Every field may be left zero.
type HostConfig struct {
	// Addr is the host:port for both native clients and the page. The default is 127.0.0.1:7777, or
	// another port if that is taken.
	Addr string
	// Bots is how many play from the start.
	Bots int
	// Password, if set, is needed to join.
	Password string
	// Link is a bad network for each browser.
	Link string
	// Rendezvous, if set, is what the invite and the shared URL go through.
	Rendezvous Rendezvous
}

// A Match is one game among friends and bots, as play hosts it.
type Match struct {
	// Server is the match's server, which Run drives.
	Server *hindcast.Server
	// URL is the page as reached from this computer, and SharedURL as reached from others.
	URL, SharedURL string
	// Invite leads native clients to the match.
	Invite hindcast.Invite

	tool      *tool
	config    HostConfig
	listeners *listen.Host
	local     *transport.Memory
	rewind    chan bool // holds the latest request
}

// Host opens a match that is ready to run, for a native client whose player hosts. The page is served
// until the context ends or the match is closed.
func Host(ctx context.Context, g Game, config HostConfig) (*Match, error) {
	t := newTool(g)
	if err := t.configure(); err != nil {
		return nil, err
	}
	return t.host(ctx, config, slog.Default())
}

func (t *tool) host(ctx context.Context, c HostConfig, log *slog.Logger) (*Match, error) {
	if err := cmp.Or(within("--bots", c.Bots, 0, t.maxPlayers()-1), t.checkBots(c.Bots), c.Rendezvous.check(nil)); err != nil {
		return nil, err
	}
	h, err := listen.Listen(ctx, listen.Config{Addr: c.Addr, AnyPortIfTaken: c.Addr == "", Link: c.Link, Page: t.page(), Logger: log})
	if err != nil {
		return nil, err
	}
	m := &Match{URL: h.URL, SharedURL: h.SharedURL, tool: t, config: c, listeners: h, local: transport.NewMemory(), rewind: make(chan bool, 1)}
	if t.RewindSwitch != nil {
		t.RewindSwitch(m.switchRewind)
	}
	server := t.Server
	if t.Terminal == nil { // whose screen a warning would spoil
		log = slog.Default()
	}
	guests, err := t.register(ctx, c.Rendezvous, &server.Key, h, log)
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	server.Endpoints = append([]transport.Endpoint{m.local}, h.Endpoints...)
	m.config.Password = cmp.Or(c.Password, server.Password)
	server.Password = m.config.Password
	server.MaxRewind = cmp.Or(server.MaxRewind, time.Second) // a panel's worst link and longest delay fit in it
	m.Server, err = hindcast.NewServer(t.Rules, server)
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	m.Invite = hindcast.Invite{Addr: h.SharedAddr, Key: m.Server.PublicKey()}
	if guests != nil {
		m.Invite = guests.Invite()
		m.SharedURL = cmp.Or(guests.PageURL(), m.SharedURL)
	}
	return m, nil
}

func (t *tool) maxPlayers() int { return cmp.Or(t.Server.MaxPlayers, defaultMaxPlayers) }

// switchRewind runs inside a tick, where it cannot call the server. Ticks never overlap, so the
// send finds room.
func (m *Match) switchRewind(on bool) {
	select {
	case <-m.rewind:
	default:
	}
	m.rewind <- on
}

// Dial returns the endpoint of a client in this process.
func (m *Match) Dial() transport.Endpoint { return m.local.Dial() }

// Run plays the match until the context ends, which is no error, and closes it.
func (m *Match) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	var botErr error
	helpers.Go(func() {
		botErr = m.tool.fill(ctx, m.Server, m.config.Bots, m.connectBot)
		if botErr != nil {
			stop()
		}
	})
	helpers.Go(func() {
		for {
			select {
			case on := <-m.rewind:
				m.Server.SetRewind(on)
			case <-ctx.Done():
				return
			}
		}
	})
	err := m.Server.Run(ctx)
	stop()
	helpers.Wait()
	return errors.Join(err, botErr, m.listeners.Close())
}

// Close gives up a match that will not be run.
func (m *Match) Close() error { return errors.Join(m.Server.Close(), m.listeners.Close()) }

func (m *Match) connectBot(c hindcast.ClientConfig) (*hindcast.Client, error) {
	c.Endpoint = m.Dial()
	c.Password = m.config.Password
	return hindcast.NewClient(m.tool.Rules, c)
}
