package sim

import (
	"fmt"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
)

// MaxBots bounds the bots of one match.
const MaxBots = 1024

var errTooManyBots = fmt.Errorf("%w: AddBot added nobody, as there are %d bots", ErrOverload, MaxBots)

// AddBot seats a player who has no connection, tells the rules at once, and returns their id. It returns 0
// if there are too many, or the match is over.
func (a *Authority) AddBot(name string, data []state.Given) state.Player {
	s, r := a.Sim, &a.roster
	switch {
	case r.closing:
		return 0
	case r.bots == MaxBots:
		s.Mistake(errTooManyBots)
		return 0
	}
	if err := admit.CheckText("name given to AddBot", name, admit.MaxName); err != nil {
		s.Mistake(fmt.Errorf("hindcast: %w", err))
	}
	r.bots++
	r.last++
	seat := s.writer.AddSeat(r.last, admit.Clean(name, admit.MaxName), "", state.Applied{})
	s.writer.SetPresence(seat, state.Bot)
	s.writer.SetJoinData(seat, data)
	a.happen(&Happening{What: Joined, Who: seat.ID})
	return seat.ID
}

// RemoveBot has a bot leave at once.
func (a *Authority) RemoveBot(seat *state.Seat, why admit.Ending) {
	a.happen(&Happening{What: Left, Who: seat.ID, Ending: why})
}

func (a *Authority) removeKickedBots() {
	w := a.Sim.World
	for i := 0; i < len(w.Seats) && a.roster.bots > 0; i++ {
		if seat := w.Seats[i]; seat.Kicked && seat.Presence == state.Bot {
			a.Sim.Scope.start(Cause{})
			a.RemoveBot(seat, admit.Ending{Reason: admit.Kicked, Detail: seat.KickReason})
			i = -1 // its OnLeave may have changed the seats
		}
	}
}

// HandOver gives one player all that another has: entities, groups, centres and spectators. A bot then leaves.
func (a *Authority) HandOver(from, to *state.Seat) {
	writer := a.Sim.writer
	a.eachOwned(from, func(e *state.Entity) { a.Give(e.ID, to.ID) })
	writer.SetGroups(to, from.Groups)
	writer.Watch(to, from.Watch)
	writer.SetCentres(to, from.Centres)
	writer.ViewAs(to, nil, false)
	for _, spectator := range a.Sim.World.Seats {
		if spectator.Viewed == from {
			writer.ViewAs(spectator, to, spectator.Private)
		}
	}
	writer.SetGroups(from, nil)
	writer.Watch(from, 0)
	writer.SetCentres(from, nil)
	if from.Presence == state.Bot {
		a.RemoveBot(from, admit.Ending{Reason: admit.Replaced})
	}
}

// Driver returns what the rules give a player's input to, or nil if the player has a connection.
func (a *Authority) Driver(seat *state.Seat) *input.Driver {
	if w := a.Sim.World; seat.Driver == nil && seat.Presence != state.Connected {
		a.Sim.writer.SetDriver(seat, input.NewDriver(w.Game.Input, w.Rate, max(a.roster.drivenAt, w.First)))
	}
	return seat.Driver
}

// drive gives each driven player this tick's input.
func (a *Authority) drive() {
	w := a.Sim.World
	a.roster.drivenAt = w.Now
	for _, seat := range w.Seats {
		if seat.Driver != nil {
			command, presses := seat.Driver.Next()
			a.Sim.writer.SetDriven(seat, command, presses)
		}
	}
}

// DrivenDirection returns a direction of the world in the frame of the aim that DrivenAim has just found.
func (a *Authority) DrivenDirection(seat *state.Seat, to geom.Angles) geom.Angles {
	w := a.Sim.World
	if parent := w.Parent(w.Get(a.roster.aimed[seat.ID])); parent != nil {
		return a.Sim.Mounts.pose(parent).Within(to)
	}
	return to
}

// DrivenAim returns a driven player's aim, in steps, with the turns that have yet to be run. It is that
// of their oldest entity which has one.
func (a *Authority) DrivenAim(seat *state.Seat) (yaw, pitch int64, aimed bool) {
	w := a.Sim.World
	oldest := w.Get(a.roster.aimed[seat.ID])
	if oldest == nil || oldest.Owner != seat.ID {
		oldest = nil
		a.eachOwned(seat, func(e *state.Entity) {
			if e.Alive() && e.Kind.Layout.Aim >= 0 && (oldest == nil || e.Born < oldest.Born) {
				oldest = e
				a.roster.aimed[seat.ID] = e.ID
			}
		})
	}
	if oldest == nil {
		return 0, 0, false
	}
	aim := oldest.Row[oldest.Kind.Layout.Aim:]
	yaw, pitch = seat.Driver.Look().Since(seat.Driver.After)
	return aim[0] + yaw, int64(int16(aim[1])) + pitch, true
}
