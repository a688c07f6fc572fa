package sim

import (
	"errors"
	"slices"

	"github.com/hindcast/hindcast/internal/state"
)

type departure struct {
	who  state.Player
	tick int64
}

func errAbsent(call string) error {
	return errors.New("hindcast: " + call + " was refused, as its player is not in the match")
}

func (a *Authority) noteDeparture(who state.Player) {
	a.roster.departures = slices.DeleteFunc(a.roster.departures, func(d departure) bool { return !a.recent(d) })
	a.roster.departures = append(a.roster.departures, departure{who, a.Sim.World.Now})
}

// recent reports whether a rewound view could still show the player.
func (a *Authority) recent(d departure) bool {
	w := a.Sim.World
	return w.Now-d.tick <= w.MaxRewind
}

// absent reports whether a player is named, and is not in the match.
func (a *Authority) absent(who state.Player) bool { return who != 0 && a.Sim.World.Seat(who) == nil }

// CheckPresent reports a mistake if a call names a player who is not in the match, unless they have
// only just left. The rules may have found such a one in a rewound view, and what the call did would
// have gone with them had it come a moment sooner.
func (a *Authority) CheckPresent(call string, who state.Player) {
	if a.absent(who) && !slices.ContainsFunc(a.roster.departures, func(d departure) bool { return d.who == who && a.recent(d) }) {
		a.Sim.Mistake(errAbsent(call))
	}
}
