package record

import (
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/world"
)

// A Rerun is a second world, which is given what a recorded one was.
type Rerun struct {
	world   *world.World
	rewinds []Rewind // those of this tick that are yet to be asked for
	joined  world.Player
	result  Frame
}

// NewRerun takes a new world with the recording's config, whose Rules are set and whose game is
// Rerunnable.
func NewRerun(w *world.World) *Rerun {
	r := &Rerun{world: w}
	w.Seer = &view.Rewinder{World: w, Picker: r}
	return r
}

// Run runs a recording's next frame, and returns how the result differs from it, or nil. After an
// error the world cannot go on.
func (r *Rerun) Run(f *Frame) (d *Difference, err error) {
	// The rules may be at fault, or a forged file may have given them what no server would.
	defer func() {
		if cause := recover(); cause != nil {
			d, err = nil, fmt.Errorf("re-running tick %d panicked: %v", f.Tick, cause)
		}
	}()
	w := r.world
	w.RewindOff = f.RewindOff
	if f.Tick == w.First {
		w.Start()
		w.ClearOutput()
	} else {
		happenings, ok := r.admit(f.Happenings)
		if !ok || !r.seat(f.Turns) {
			return nil, fmt.Errorf("%w: tick %d has the wrong players", ErrDamaged, f.Tick)
		}
		w.Role, r.rewinds = f.Role, f.Rewinds
		w.ClearOutput()
		w.Run(happenings)
	}
	r.result.captureOutput(w)
	return compare(w.Game, f, &r.result), nil
}

// admit checks what a server would have: that players come in order, and requests are in range.
func (r *Rerun) admit(recorded []world.Happening) (happenings []world.Happening, ok bool) {
	happenings, seats := slices.Clone(recorded), len(r.world.Seats)
	for i := range happenings {
		switch h := &happenings[i]; h.What {
		case world.Joined:
			if seats++; h.Who <= r.joined || seats > maxSeats {
				return nil, false
			}
			r.joined = h.Who
		case world.Requested:
			h.Row = clamped(r.world.Game.Requests[h.Request], h.Row)
		}
	}
	return happenings, true
}

func (r *Rerun) seat(turns []Turn) bool {
	w := r.world
	if !slices.EqualFunc(w.Seats, turns, func(s *world.Seat, t Turn) bool { return s.ID == t.Who }) {
		return false
	}
	for i, t := range turns {
		t.Command.Row = clamped(w.Game.Input, t.Command.Row)
		w.Seats[i].Turn = world.Turn{Command: &t.Command, Presses: t.Presses, Lead: t.Lead}
	}
	return true
}

func clamped(l *schema.Layout, row []int64) []int64 {
	row = slices.Clone(row)
	l.Clamp(row, schema.Server)
	return row
}

// Pick implements view.Picker.
func (r *Rerun) Pick(picks []view.Pick, _ *world.Seat, _ command.Sight, _ world.Fidelity) (all []view.Pick, exact bool) {
	if len(r.rewinds) == 0 {
		return picks, false
	}
	next := r.rewinds[0]
	r.rewinds = r.rewinds[1:]
	for _, p := range next.Picks {
		p.Kind = r.world.Game.Kinds[p.Kind.Index]
		picks = append(picks, p)
	}
	return picks, next.Exact
}
