package cli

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
	"github.com/hindcast/hindcast/internal/tools/listen"
	"github.com/hindcast/hindcast/ticket"
	"github.com/hindcast/hindcast/transport/ice"
)

func serveCommand(t *tool) *cobra.Command {
	s := serveSettings{tool: t}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a dedicated server",
		Long: "Host matches for native clients on UDP and for browsers on TCP, both at --listen.\n" +
			"A room opens when a client names it and closes when it is empty. SIGTERM or Ctrl-C refuses\n" +
			"new players and gives matches --drain to end; a second one stops at once.\n\n" +
			"Each flag can also come from the environment, as " + envName("max-players") + "=10, or from the\n" +
			"TOML file of --config, as max-players = 10. Flags win over variables, and those over the file.",
		Example: t.examples("serve --listen :7777 --bots 3 --key-file server.key"),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			s.from, err = loadSettings(cmd.Flags())
			if err != nil {
				return err
			}
			s.settleSaving(cmd.Flags())
			if err := s.validate(); err != nil {
				return err
			}
			if s.web != "" {
				if err := t.useBuilt(s.web); err != nil {
					return fmt.Errorf("%s %s: %w", s.from.of("web"), s.web, err)
				}
			}
			if err := s.rehearse(); err != nil {
				return err
			}
			logs := newLogQueue(cmd.ErrOrStderr())
			defer logs.close()
			log, _ := s.logger(logs) // validate has checked it
			service := newService(&s, log)
			if err := cmp.Or(service.loadTicketKeys(), service.checkSaves()); err != nil {
				return err
			}
			warn := func() {
				for _, name := range strayVariables(cmd.Flags()) {
					log.Warn("variable names no flag, and is ignored", "name", name)
				}
			}
			if s.check {
				warn()
				return printSettings(cmd.OutOrStdout(), cmd.Flags())
			}
			return service.serve(cmd.Context(), cmd.OutOrStdout(), warn)
		},
	}
	s.define(cmd.Flags())
	return cmd
}

// loadTicketKeys makes the ticket checker, if the settings ask for tickets.
func (s *service) loadTicketKeys() (err error) {
	if len(s.ticketKeys) == 0 {
		return nil
	}
	// Bots are admitted like anyone else, so they have an issuer of their own.
	botPublic, botKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	keys := []ed25519.PublicKey{}
	for _, path := range s.ticketKeys {
		found, err := readPublicKeys(path)
		if err != nil {
			return fmt.Errorf("%s: %w", s.from.of(ticketKeyFlag), err)
		}
		keys = append(keys, found...)
	}
	if s.bots > 0 && s.AddBots == nil {
		keys = append(keys, botPublic)
		s.botKey = botKey
	}
	s.tickets, err = ticket.NewChecker(ticket.Config{Keys: keys, Data: s.TicketData})
	if err == nil {
		s.audience = s.tickets.Audience()
	}
	return err
}

// serverConfig is the game's own config, with the settings laid over it.
func (s *service) serverConfig() hindcast.ServerConfig {
	config := s.Server
	config.TickRate = s.tickRate
	config.MaxPlayers = s.maxPlayers
	config.MaxPlayersPerAddress = s.playersPerIP
	config.MaxRewind = cmp.Or(s.maxRewind, -1)
	config.Workers = s.workers
	config.Grace = cmp.Or(s.grace, -1)
	config.Password = cmp.Or(s.password, config.Password)
	config.SaveEvery = s.saveEvery
	config.Logger = s.log
	if s.tickets != nil {
		config.Tickets = s.tickets
	}
	return config
}

// serve runs until the rooms have drained, which they start to do when stop ends. It calls started
// once nothing more can be wrong with the settings.
func (s *service) serve(stop context.Context, out io.Writer, started func()) (err error) {
	ctx := context.WithoutCancel(stop)
	config := s.serverConfig()
	closeSaves, err := s.openSaves(&config)
	if err != nil {
		return err
	}
	defer closeSaves(&err)
	if s.keyFile != "" {
		config.Key, err = hindcast.LoadServerKey(s.keyFile)
		if err != nil {
			return err
		}
	}
	if err := s.makeCertificateCache(); err != nil {
		return err
	}
	defer captureStandardLog(s.log)()
	s.listen.Logger = s.log
	s.listen.Page = s.page()
	listeners, err := listen.Listen(ctx, s.listen)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, listeners.Close()) }()
	guests, err := s.register(stop, s.rendezvous, &config.Key, listeners, s.log)
	if err != nil {
		return s.from.reword(err)
	}
	defer reloadOnHangup(listeners, s.log)()
	config.Endpoints = listeners.Endpoints
	rooms, err := hindcast.NewRooms(s.Rules, config, hindcast.RoomsConfig{MaxRooms: s.maxRooms, MaxRoomsPerAddress: s.roomsPerIP,
		OnOpen: s.open, OnDrain: s.warn, OnClose: s.close})
	if err != nil {
		return err
	}
	monitor, err := listenForMetrics(s.metrics, s.pprof, rooms, s.log)
	if err != nil {
		return fmt.Errorf("%s: %w", s.from.of("metrics"), err)
	}
	defer monitor.close()
	s.inspector, err = s.listenToInspect(ctx, s.inspect)
	if err != nil {
		return fmt.Errorf("%s: %w", s.from.of("inspect"), err)
	}
	defer func() { err = errors.Join(err, s.inspector.close()) }()
	s.recordings, err = newRecordings(s.record, s.log)
	if err != nil {
		return fmt.Errorf("%s: %w", s.from.of("record"), err)
	}

	started()
	s.announce(out, listeners, guests, rooms.PublicKey(), monitor.url)
	defer context.AfterFunc(stop, func() { rooms.Drain(s.drain) })()
	if s.agones {
		err = agones.Run(ctx, rooms, agones.Config{Audience: s.audience, Linger: s.agonesLinger, Drain: max(s.drain, time.Nanosecond),
			Logger: s.log, OnAllocated: s.allocated})
	} else {
		err = rooms.Run(ctx)
	}
	if err == nil {
		s.log.Info("stopped")
	}
	return err
}

// announce tells people, on standard output, and programs, at /server.json, how to join.
func (s *service) announce(out io.Writer, listeners *listen.Host, guests *ice.Host, key hindcast.PublicKey, metricsURL string) {
	addr, page := listeners.SharedAddr, listeners.SharedURL
	if public := s.sharedAddr(listeners); public != "" {
		scheme, _, _ := strings.Cut(page, "://")
		addr, page = public, scheme+"://"+public+"/"
	}
	invite := hindcast.Invite{Addr: addr, Key: key}
	if guests != nil {
		invite, page = guests.Invite(), guests.PageURL()
	}
	if s.Client == "" {
		page = ""
	}
	listeners.Handle("GET /server.json", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(map[string]string{"key": string(key), "audience": s.audience}) // the reader has gone
	}))
	var text strings.Builder
	for _, line := range [][2]string{{"url:", page}, {"invite:", invite.String()}, {"audience:", s.audience}, {"metrics:", metricsURL}} {
		if line[1] != "" {
			fmt.Fprintf(&text, "%-9s %s\n", line[0], line[1])
		}
	}
	if s.inspector != nil {
		fmt.Fprintf(&text, "%-9s %s\n", "inspect:", s.inspector.url)
	}
	_, _ = io.WriteString(out, text.String()) // the server is of use without it
	log := s.log.With(slog.String("addr", listeners.Addr.String()))
	if listeners.WebTransportAddr.IsValid() {
		log = log.With("webtransport", listeners.WebTransportAddr.String())
	}
	log.Info("listening")
}
