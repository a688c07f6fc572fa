package hindcast

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/state"
)

const defaultSaveEvery = 2 * time.Second

// A SaveStore keeps the last save of each room, for [ServerConfig.Saves]. Package saves has one in files and one in
// memory. The default room, and a lone server's match, have the empty name.
//
// Its methods are called away from the tick, with contexts that end after 30 s: one at a time for a room, and at once
// for different rooms. Only one server may use a store at a time.
type SaveStore interface {
	// Load returns every room's save. It is called once, when the server is made.
	Load(ctx context.Context) (map[string][]byte, error)
	// Store replaces a room's save. It returns nil only once that would survive a crash, and whatever happens it
	// leaves either the old save or the new one. The bytes are valid until it returns.
	Store(ctx context.Context, room string, save []byte) error
	// Delete removes a room's save, if it has one.
	Delete(ctx context.Context, room string) error
	// Keep copies a room's save, if it has one, to where Load does not look. The label says why: "older" before a
	// build with other types replaces it, and "failed" before it is deleted after a panic in the rules.
	Keep(ctx context.Context, room, label string) error
}

// A SaveError says why a room's save cannot be restored: it is damaged, or it is of another game, tick rate or
// format. The server is then not made, and no save is changed.
type SaveError struct {
	Room string
	Err  error
}

// Error names the room and the cause.
func (e *SaveError) Error() string {
	return fmt.Sprintf("hindcast: the save of room %q cannot be restored: %v", e.Room, e.Err)
}

// Unwrap returns the cause.
func (e *SaveError) Unwrap() error { return e.Err }

func refuseSave(room string, err error) error { return &SaveError{room, err} }

// CheckSave returns an error if a server with this game and config could not restore a save. Use it to try a new
// build before deploying it. It runs no rules. Unmatched has a line for each type or field that is only in the save
// or only in the game.
func CheckSave(g *Game, config ServerConfig, save []byte) (unmatched []string, err error) {
	resolved, err := config.resolve()
	keeping, badKeeping := config.keeping(g, resolved)
	if err := errors.Join(err, badKeeping); err != nil {
		return nil, err
	}
	opened, err := keeping.Open(save)
	if err != nil {
		return nil, err
	}
	return opened.Unmatched, nil
}

// OnRestore adds a function that the server runs in place of [Game.OnStart] when it takes a match from a save, such as
// to fill in a field that this build has added. Such a field is otherwise zero, or in a singleton has its first value.
// At the next tick [Game.OnDrop] runs for each player who was connected.
func (g *Game) OnRestore(f func(*Tick)) { add(g, &g.on.restore, f) }

// Restored reports whether the match came from a save.
func (s *Server) Restored() bool { return s.host.Restored() }

func (r rules) MakeSingletons() { r.runAll(r.game.on.firsts) }

func (r rules) Restored() { r.runAll(r.game.on.restore) }

func (r rules) runAll(hooks []func(*Tick)) {
	r.phase = ruling
	defer r.end()
	for _, f := range hooks {
		f(r.Tick)
	}
}

// keeping checks what the config says of saves and outboxes, and the game.
func (c *ServerConfig) keeping(g *Game, resolved host.Config) (host.KeeperConfig, error) {
	if err := g.finish(); err != nil {
		return host.KeeperConfig{}, err
	}
	deliver, err := deliveries(g, c.Deliveries)
	config := host.KeeperConfig{Types: record.SaveTypes(&g.def, g.outboxes), Rate: resolved.Match.Sim.Settings.Rate, Store: c.Saves,
		Every: cmp.Or(c.SaveEvery, defaultSaveEvery), Deliver: deliver, Log: c.logger(), Faults: cmp.Or(c.Logger, slog.Default())}
	return config, errors.Join(err, within("SaveEvery", config.Every, 10*time.Millisecond, time.Hour))
}

// keep gives a door a keeper, if there is anything to keep, and returns the matches that its store has.
func (c *ServerConfig) keep(g *Game, resolved host.Config, door *host.Door, rooms bool) (*host.Keeper, []host.Restored, error) {
	config, err := c.keeping(g, resolved)
	if err != nil || c.Saves == nil && len(g.outboxes) == 0 {
		return nil, nil, err
	}
	if c.Saves != nil && private.Of(c.Key).IsZero() {
		return nil, nil, errors.New("hindcast: ServerConfig.Saves needs a Key that lasts, as from LoadServerKey, or no player could resume")
	}
	keeper := door.Keep(config)
	restored, err := keeper.Load(rooms, refuseSave)
	return keeper, restored, err
}

// matchID names a new match by a hash of its secret, of which it tells nothing.
func matchID(s *state.Settings) string {
	sum := sha256.Sum256(append([]byte("hindcast match id "), s.Secret[:]...))
	return fmt.Sprintf("%x", sum[:16])
}
