// Package host is the shell around matches: who is let in and how long their seat lasts, rooms,
// draining, vitals and recording. It is the only part of a server with locks, clocks and goroutines.
package host

import (
	"errors"
	"iter"
	"log/slog"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/match"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/state"
)

// maxLinger is how long a match that the rules have ended waits for its players to have its last tick.
const maxLinger = 3 * time.Second

// Config is a server's settings, with every default filled in.
type Config struct {
	Match      match.Config
	MaxPlayers int
	// Workers is the most cores for the match, or 0 for as many as pay.
	Workers int
	// Share is of the seats.
	Share Share
	// Grace is how long a seat waits for its player to resume.
	Grace time.Duration
	// Books may be nil. Saved, if set, is the match to take up.
	Books *Books
	Saved *record.SavedMatch
}

// A Place is where a server stands.
type Place struct {
	Door *Door
	Log  *slog.Logger
	// InRoom says that a Rooms owns the door and updates the server, and Room names the room.
	InRoom bool
	Room   string
	// First is the client that asked for the room.
	First  gate.Applicant
	opened time.Time
}

// A Server runs one match. Its methods are safe for concurrent use, but not from inside the rules.
type Server struct {
	Place Place

	tally tally

	guard     Guard
	match     *match.Match
	seats     seats
	drain     drain
	ending    admit.Ending // why the match is over
	endedAt   time.Time    // when the rules ended it
	repeatAt  time.Time    // when its last tick is next sent
	now       time.Time
	closed    bool
	recorders []*Recorder
	books     *Books
}

// NewServer starts a match.
func NewServer(config Config, place Place) *Server {
	config.Match.Crew = newCrew(config.Workers)
	s := &Server{Place: place, now: place.opened, books: config.Books}
	defer func() {
		if s.match == nil && config.Saved == nil { // the rules panicked
			s.books.close(admit.MatchEnded)
		}
	}()
	if config.Saved != nil {
		config.Match.Saved = &config.Saved.World
	}
	s.match = match.New(config.Match)
	s.seats = seats{match: s.match, log: place.Log, limit: config.MaxPlayers, share: config.Share, grace: config.Grace}
	s.tally.start(s.match.World.Rate.Duration(1))
	if config.Saved != nil {
		s.restoreSeats(config.Saved)
	}
	return s
}

// Update reads the door, runs the ticks that are due, sends, and returns when it should next be
// called: the zero time once the match is over. In a room it only says whether it is.
func (s *Server) Update(now time.Time) (next time.Time) {
	s.locked(func() { next = s.update(now) })
	if !s.Place.InRoom && s.Place.Door.runErrands(now) && !next.IsZero() {
		return admit.Sooner(next, s.Place.Door.gate.Wake())
	}
	return next
}

func (s *Server) locked(f func()) { s.guard.Do(OfServer, f) }

func (s *Server) update(now time.Time) (next time.Time) {
	switch {
	case s.closed:
		return time.Time{}
	case s.Place.InRoom:
		return now.Add(s.tally.interval)
	}
	door := s.Place.Door
	s.advance(now)
	door.gate.Poll(s.now, s.admit)
	next = s.step()
	if next.IsZero() {
		door.gate.Close(s.now) // which repeats the goodbyes now, as there will be no later call
		return next
	}
	return admit.Sooner(next, door.gate.Wake())
}

func (s *Server) advance(now time.Time) {
	if now.After(s.now) {
		s.now = now
	}
}

func (s *Server) over() bool { return s.ending.Reason != admit.None }

// admit seats or refuses a client that the door has let in.
func (s *Server) admit(c *gate.Conn) {
	switch {
	case s.over():
		c.End(s.now, s.ending)
	case !s.endedAt.IsZero():
		c.End(s.now, s.endedByRules())
	case !s.drain.settledBy.IsZero():
		c.End(s.now, restarting)
	case s.drain.begun && !c.Applicant().Resumed:
		c.End(s.now, admit.Ending{Reason: admit.Draining})
	default:
		s.seats.admit(c, s.Place.Door.isLocal(c), s.now)
	}
}

// step runs the ticks that are due and returns when the next is, or zero if the match is over.
func (s *Server) step() (next time.Time) {
	if !s.over() && s.endedAt.IsZero() && s.drain.settledBy.IsZero() && s.match.Due(s.now) {
		s.play()
	}
	next = s.match.NextTick()
	if !s.over() && !s.endedAt.IsZero() {
		next = s.linger()
	}
	switch {
	case s.over() || s.drain.settledBy.IsZero() && !s.drain.over(s.now, s.seats.count()):
	case s.willBeRestored(drained.Reason):
		next = s.settle()
	default:
		s.end(drained)
	}
	if s.over() {
		return time.Time{}
	}
	s.tendBooks()
	s.publish(next)
	return admit.Sooner(next, s.match.SendWaves(s.now))
}

func (s *Server) play() {
	busyCores.Add(1)
	defer busyCores.Add(-1)
	m := s.match
	m.Receive(s.now)
	for m.Due(s.now) && !m.Authority.Ended {
		s.seats.beforeTick(s.now)
		m.Tick(s.now)
		s.seats.afterTick(s.now)
	}
	if m.Authority.Ended {
		s.endedAt = s.now
	} else {
		m.Send(s.now)
	}
}

func (s *Server) endedByRules() admit.Ending {
	return admit.Ending{Reason: admit.MatchEnded, Detail: s.match.Authority.EndReason}
}

// linger sends the last tick until it has arrived, and then ends the match.
func (s *Server) linger() (next time.Time) {
	m := s.match
	m.Receive(s.now)
	if m.Delivered() || s.now.Sub(s.endedAt) >= maxLinger {
		s.end(s.endedByRules())
	} else if !s.now.Before(s.repeatAt) {
		m.Send(s.now)
		s.repeatAt = s.now.Add(s.tally.interval)
	}
	return s.repeatAt
}

// end disconnects everyone and tells the rules, if that has not been done. The first reason stands.
func (s *Server) end(why admit.Ending) {
	if s.over() {
		return
	}
	defer func() { s.books.close(s.ending.Reason) }() // even if the rules panic as the players leave
	if s.willBeRestored(why.Reason) {
		s.suspend()
		return
	}
	s.ending = why
	if why == restarting { // there is nothing to restore
		s.ending.Reason = admit.Shutdown
	}
	if !s.endedAt.IsZero() {
		s.ending = s.endedByRules()
	}
	s.seats.close(s.ending, s.now)
	s.publish(time.Time{})
	s.match.Finish(s.ending, s.now)
}

// Close ends the match and completes its recordings. Outside a room it closes the door too.
func (s *Server) Close() error {
	if s.Place.InRoom {
		return s.closeRoom()
	}
	return s.close(admit.Ending{Reason: admit.Shutdown})
}

// closeRoom keeps a panic in the rules from the caller, in whose goroutine it would end every room.
func (s *Server) closeRoom() (err error) {
	err = errors.New("hindcast: the rules panicked as the room was closed; the log has the stack")
	defer logPanic(s.Place.Log, "match panicked")
	return s.close(admit.Ending{Reason: admit.MatchEnded, Detail: "the room was closed"})
}

func (s *Server) close(why admit.Ending) (err error) {
	first := false
	defer func() {
		if first && !s.Place.InRoom { // outside the guard, as what is called may call the server
			err = errors.Join(err, s.Place.Door.keeper.close())
		}
	}()
	s.locked(func() {
		if !s.closed {
			s.closed, first = true, true
			defer func() { err = s.release() }() // even if the rules panic as the players leave
			s.end(why)
		}
	})
	return err
}

func (s *Server) release() (err error) {
	for _, r := range s.recorders {
		r.writer.Close()
		err = errors.Join(err, r.sink.wait())
	}
	if !s.Place.InRoom {
		err = errors.Join(err, s.Place.Door.close(s.now))
	}
	return err
}

// Ending returns why the match is over, or the zero Ending.
func (s *Server) Ending() (why admit.Ending) {
	s.Pause(func(p Paused) { why = p.Ending })
	return why
}

// Kick disconnects a player and tells them why.
func (s *Server) Kick(who state.Player, reason string) {
	s.locked(func() { s.seats.kick(who, reason, s.now) })
}

// A Paused is a server between two ticks.
type Paused struct {
	Match *match.Match
	// Players are in order of joining.
	Players iter.Seq[*match.Player]
	Now     time.Time
	// Ending is why the match is over, or the zero Ending.
	Ending admit.Ending
}

// Pause calls f while no tick runs.
func (s *Server) Pause(f func(Paused)) {
	s.locked(func() {
		p := Paused{s.match, s.seats.players, s.now, s.ending}
		if !s.endedAt.IsZero() {
			p.Ending = s.endedByRules()
		}
		f(p)
	})
}
