package main

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/agones"
	"github.com/hindcast/hindcast/internal/arena/host"
	"github.com/hindcast/hindcast/ticket"
)

func init() { commands = append(commands, serveCommand) }

func serveCommand() *cobra.Command {
	var s serveSettings
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a dedicated arena server",
		Long: "Host arena matches for native clients on UDP and for browsers on TCP, both at --listen.\n" +
			"A room opens when a client names it and closes when it is empty. SIGTERM or Ctrl-C refuses\n" +
			"new players and gives matches --drain to end; a second one stops at once.\n\n" +
			"Each flag can also come from the environment, as " + envName("max-players") + "=10, or from the\n" +
			"TOML file of --config, as max-players = 10. Flags win over variables, and those over the file.",
		Example: "  hindcast serve --listen :7777 --bots 3 --key-file server.key",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			s.from, err = loadSettings(cmd.Flags())
			if err != nil {
				return err
			}
			if err := s.validate(); err != nil {
				return err
			}
			logs := newLogQueue(cmd.ErrOrStderr())
			defer logs.close()
			log, _ := s.logger(logs) // validate has checked it
			arena := newArenaRooms(&s, log)
			if err := arena.loadTicketKeys(); err != nil {
				return err
			}
			warn := func() {
				for _, name := range strayVariables(cmd.Flags()) {
					log.Warn("variable names no flag, and is ignored", "name", name)
				}
			}
			if s.check {
				if err := s.rehearse(); err != nil {
					return err
				}
				warn()
				return printSettings(cmd.OutOrStdout(), cmd.Flags())
			}
			return arena.serve(cmd.Context(), cmd.OutOrStdout(), warn)
		},
	}
	s.define(cmd.Flags())
	return cmd
}

// loadTicketKeys makes the ticket checker, if the settings ask for tickets.
func (a *arenaRooms) loadTicketKeys() (err error) {
	if len(a.ticketKeys) == 0 {
		return nil
	}
	// Bots are admitted like anyone else, so they have an issuer of their own.
	botPublic, botKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	keys := []ed25519.PublicKey{}
	for _, path := range a.ticketKeys {
		key, err := readPEMKey(path, ticket.ParsePublicKey)
		if err != nil {
			return fmt.Errorf("%s: %w", a.from.of(ticketKeyFlag), err)
		}
		keys = append(keys, key)
	}
	if a.bots > 0 {
		keys = append(keys, botPublic)
		a.botKey = botKey
	}
	a.tickets, err = ticket.NewChecker(ticket.Config{Keys: keys})
	if err == nil {
		a.audience = a.tickets.Audience()
	}
	return err
}

// serve runs until the rooms have drained, which they start to do when stop ends. It calls started
// once nothing more can be wrong with the settings.
func (a *arenaRooms) serve(stop context.Context, out io.Writer, started func()) (err error) {
	ctx := context.WithoutCancel(stop)
	config := hindcast.ServerConfig{TickRate: a.tickRate, MaxPlayers: a.maxPlayers, Password: a.password, Logger: a.log,
		MaxRewind: cmp.Or(a.maxRewind, -1), Grace: cmp.Or(a.grace, -1)}
	if a.tickets != nil {
		config.Tickets = a.tickets
	}
	if a.keyFile != "" {
		config.Key, err = hindcast.LoadServerKey(a.keyFile)
		if err != nil {
			return err
		}
	}
	a.host.Logger = a.log
	listeners, err := host.Listen(ctx, a.host)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, listeners.Close()) }()
	config.Endpoints = listeners.Endpoints
	rooms, err := hindcast.NewRooms(a.arena.Game, config, hindcast.RoomsConfig{MaxRooms: a.maxRooms, OnOpen: a.open, OnDrain: a.warn, OnClose: a.close})
	if err != nil {
		return err
	}
	monitor, err := listenForMetrics(a.metrics, a.pprof, rooms, a.log)
	if err != nil {
		return fmt.Errorf("%s: %w", a.from.of("metrics"), err)
	}
	defer monitor.close()
	a.recordings, err = newRecordings(a.record, a.log)
	if err != nil {
		return fmt.Errorf("%s: %w", a.from.of("record"), err)
	}

	started()
	a.announce(out, listeners, rooms.PublicKey(), monitor.url)
	defer context.AfterFunc(stop, func() { rooms.Drain(a.drain) })()
	if a.agones {
		err = agones.Run(ctx, rooms, agones.Config{Audience: a.audience, Linger: a.agonesLinger, Drain: max(a.drain, time.Nanosecond),
			Logger: a.log, OnAllocated: a.allocated})
	} else {
		err = rooms.Run(ctx)
	}
	if err == nil {
		a.log.Info("stopped")
	}
	return err
}

// announce tells people, on standard output, and programs, at /server.json, how to join.
func (a *arenaRooms) announce(out io.Writer, listeners *host.Host, key hindcast.PublicKey, metricsURL string) {
	addr, page := listeners.SharedAddr, listeners.SharedURL
	if a.publicAddr != "" {
		scheme, _, _ := strings.Cut(page, "://")
		addr, page = a.publicAddr, scheme+"://"+a.publicAddr+"/"
	}
	listeners.Handle("GET /server.json", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(map[string]string{"key": string(key), "audience": a.audience}) // the reader has gone
	}))
	var text strings.Builder
	for _, line := range [][2]string{{"url:", page}, {"invite:", hindcast.Invite{Addr: addr, Key: key}.String()}, {"audience:", a.audience}, {"metrics:", metricsURL}} {
		if line[1] != "" {
			fmt.Fprintf(&text, "%-9s %s\n", line[0], line[1])
		}
	}
	_, _ = io.WriteString(out, text.String()) // the server is of use without it
	log := a.log.With(slog.String("addr", listeners.Addr.String()))
	if listeners.WebTransportAddr.IsValid() {
		log = log.With("webtransport", listeners.WebTransportAddr.String())
	}
	log.Info("listening")
}
