package hindcast

import (
	"fmt"
	"io"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/state"
)

// A Recorder writes a match as it is played. Its methods are safe for concurrent use.
type Recorder struct{ host *host.Recorder }

// A RecordOption is a choice for [Server.Record].
type RecordOption struct{ maxBytes int64 }

// SizeLimit ends a recording cleanly before it would exceed a size. [Recorder.Full] then says so. With zero there
// is no limit.
func SizeLimit(bytes int64) RecordOption { return RecordOption{maxBytes: bytes} }

// Record writes the match to w from now on, for [OpenReplay]. If the match has begun, the recording starts
// with a checkpoint of it, so that it can still be re-run.
//
// Another goroutine does the writing, twice for each second of the match, so w needs no buffer and a
// crash loses less than a second. If w fails, or takes ten seconds over one write, the recording stops
// and the match goes on. [Server.Close] completes the recording and returns its error; close w after it.
//
// A recording holds no tickets, passwords or keys. It does hold all that the rules know: names,
// identities, requests, uploads, hidden fields and the seed of [Tick.Secret].
func (s *Server) Record(w io.Writer, options ...RecordOption) (*Recorder, error) {
	var maxBytes int64
	for _, o := range options {
		maxBytes = o.maxBytes
	}
	r, err := s.host.Record(w, maxBytes)
	if err != nil {
		return nil, err
	}
	return &Recorder{r}, nil
}

// Done returns a channel that is closed when the recording has failed or been completed.
func (r *Recorder) Done() <-chan struct{} { return r.host.Done() }

// Err returns why the recording failed, or nil if it has not. What was written before still opens.
func (r *Recorder) Err() error { return r.host.Err() }

// Full reports whether the recording was completed by its [SizeLimit], which is no failure.
func (r *Recorder) Full() bool { return r.host.Full() }

// Stop completes the recording, waits up to ten seconds for it to be written, and returns
// [Recorder.Err]. The match goes on.
func (r *Recorder) Stop() error { return r.host.Stop() }

// The errors of a [Replay]. They come wrapped, with the details.
var (
	// ErrDamaged says that a recording is not as it was written.
	ErrDamaged = record.ErrDamaged
	// ErrOtherRules says that the game's [Version], types or list of steps are not the recorded ones.
	// Such a recording can still be watched.
	ErrOtherRules = record.ErrOtherRules
	// ErrOtherLibrary says that the recording is from a release in which the same rules gave other
	// results. It can still be watched, and the error is an ErrOtherRules too.
	ErrOtherLibrary = record.ErrOtherLibrary
)

// A Replay is an open recording, to watch or to re-run. It is not safe for concurrent use.
type Replay struct {
	game   *Game
	file   *record.File
	screen *record.Screen
	view   *View
}

// OpenReplay opens what [Server.Record] wrote for a game of the same name, and checks its checksums. A
// recording that was cut short, or is still being written, opens as far as it goes. The replay reads
// from as it needs to, so a long recording takes no more memory than a short one.
func OpenReplay(g *Game, from io.ReaderAt) (*Replay, error) {
	if err := g.finish(); err != nil {
		return nil, err
	}
	file, err := record.Open(from)
	if err != nil {
		return nil, err
	}
	if name := file.Game.Name; name != g.def.Name {
		return nil, fmt.Errorf("the recording is of the game %.64q, not %q", name, g.def.Name)
	}
	return newReplay(g, file), nil
}

func newReplay(g *Game, file *record.File) *Replay {
	r := &Replay{game: g, file: file, screen: record.NewScreen(file, &g.def)}
	r.view = newView(g, r.screen.Pages)
	r.view.rate = file.Settings.Rate
	return r
}

// ReplayInfo describes a recording.
type ReplayInfo struct {
	// Version is the [Version] of the rules that made it.
	Version string
	// TickRate is in ticks a second.
	TickRate int
	// Start is the tick before the first that was recorded, and End the last.
	Start, End int64
	// Complete is false if the recording was cut short, as by a crash or a full disk.
	Complete bool
	// Library is the version of Hindcast that made it, or "(devel)". It is empty if the file does not say.
	Library string
}

// Info describes the recording.
func (r *Replay) Info() ReplayInfo {
	f := r.file
	return ReplayInfo{f.Game.Version, int(f.Settings.Rate), f.Settings.First, f.Last, f.Complete, f.Library}
}

// Unmatched has a line for each kind, event, message and field that only one of the recording and the game
// has. Views lack what only the recording has, and have zero for the rest. See [Named] and the tag was.
func (r *Replay) Unmatched() []string { return slices.Clone(r.screen.Unmatched) }

// A ReplayPlayer is someone in a recorded match.
type ReplayPlayer struct {
	Who  PlayerID
	Name string
	// Bot says that the rules added them, with [Tick.AddBot].
	Bot bool
}

// Players returns who was in the match at a tick, in order of joining. A killcam has only its
// recipient, with no name.
func (r *Replay) Players(tick int64) ([]ReplayPlayer, error) {
	seats, err := r.screen.Seats(tick)
	players := make([]ReplayPlayer, len(seats))
	for i, s := range seats {
		players[i] = ReplayPlayer{PlayerID(s.ID), s.Name, s.Presence == state.Bot}
	}
	return players, err
}

// View returns the match at a time in ticks, which may lie between two and is held within the
// recording. The view is valid until the next call. No rules are run: types and fields are found by
// name, and those that the recording lacks are zero; see [Replay.Unmatched].
//
// If who is zero, or not then in the match, the view has the whole world. Otherwise it is that
// player's screen: what they predicted at that time, and all else that they were sent, as far behind as
// they drew it. It is made from the server's states, so it has none of their mispredictions.
//
// Events, messages and departures are those since the last call, if that was for the same player and
// at most a second earlier. After any other jump there are none.
func (r *Replay) View(tick float64, who PlayerID) (*View, error) {
	at := clock.At(r.file.Settings.First)
	if tick >= float64(r.file.Last) {
		at = clock.At(r.file.Last)
	} else if tick > at.Float() {
		at = clock.Time(tick * float64(clock.One))
	}
	v := r.view
	if err := r.screen.Draw(&v.frame, at, state.Player(who)); err != nil {
		return nil, err
	}
	for i, setup := range r.game.setups {
		v.resources[i] = setup.build(r.screen.Singleton(setup.kind), r.screen.Pages, v.resources[i])
	}
	return v, nil
}
