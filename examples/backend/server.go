package main

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
	"github.com/hindcast/hindcast/saves"
	"github.com/hindcast/hindcast/ticket"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/udp"
)

type settings struct {
	data, game, public, web string
	bots                    int
	saveEvery               time.Duration
}

// serve runs the game and the accounts' API until stop ends, and then saves the matches.
func serve(stop context.Context, s settings, out io.Writer) error {
	if err := os.MkdirAll(s.data, 0o700); err != nil {
		return err
	}
	store, err := saves.Open(filepath.Join(s.data, "raid.save"))
	if err != nil {
		return err
	}
	defer store.Close()
	key, err := hindcast.LoadServerKey(filepath.Join(s.data, "server.key"))
	if err != nil {
		return err
	}
	db, err := openDatabase(filepath.Join(s.data, "accounts.db"))
	if err != nil {
		return err
	}
	defer db.Close()

	// Tickets are issued and checked in one process here, so their key need not outlast it.
	public, issuer, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	checker, err := ticket.NewChecker(ticket.Config{Keys: []ed25519.PublicKey{public}})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", s.web)
	if err != nil {
		return err
	}
	defer listener.Close()
	socket, err := udp.Listen(s.game)
	if err != nil {
		return err
	}
	defer socket.Close()

	config := hooks(db)
	config.Endpoints = []transport.Endpoint{socket}
	config.Tickets = checker
	config.Key = key
	config.Saves = store
	config.SaveEvery = s.saveEvery
	rooms, err := hindcast.NewRooms(rules.Game, config, hindcast.RoomsConfig{OnOpen: func(room hindcast.Room) error {
		if room.Server.Restored() { // its bots are in the save
			return nil
		}
		return rules.AddBots(room.Server, s.bots)
	}})
	if err != nil {
		return err
	}

	invite := hindcast.Invite{Addr: cmp.Or(s.public, socket.Addr().String()), Key: key.Public()}
	web := &http.Server{Handler: newAPI(db, issuer, checker.Audience(), invite), ReadTimeout: 10 * time.Second, MaxHeaderBytes: 8 << 10}
	defer web.Close()
	go func() {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("accounts are no longer served", "error", err)
		}
	}()
	_, _ = fmt.Fprintf(out, "accounts: http://%s\ngame:     %s\n", listener.Addr(), socket.Addr()) // it serves all the same
	defer context.AfterFunc(stop, func() { rooms.Drain(0) })()
	return rooms.Run(context.WithoutCancel(stop))
}

// hooks are all that the game and the database know of each other.
func hooks(db *database) hindcast.ServerConfig {
	return hindcast.ServerConfig{
		MaxPlayers: rules.SquadSize,
		Logger:     slog.Default(),
		Admit: func(ctx context.Context, a hindcast.Applicant) (hindcast.Values, error) {
			id, _ := strconv.ParseInt(a.Identity, 10, 64) // our own ticket gave it
			account, err := db.account(ctx, id)
			if err != nil {
				slog.Error("account not loaded", "error", err)
				return hindcast.Values{}, hindcast.ReasonUnavailable
			}
			if account.Banned {
				return hindcast.Values{}, hindcast.ReasonBanned
			}
			return rules.Loadouts.With(rules.Loadout{Account: id, Bag: account.Bag}), nil
		},
		Deliveries: []hindcast.Delivery{rules.Results.To(db.storeResult)},
	}
}
