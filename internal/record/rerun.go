package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Rerun is a second simulation, which is given what a recorded one was.
type Rerun struct {
	sim     *sim.Authority
	header  *Header
	rewinds map[view.Part]Rewind // this tick's
	answers Answers              // likewise
	asked   int
	joined  state.Player
	result  Frame
}

// NewRerun returns a re-run of a recording by a game that is Rerunnable.
func NewRerun(h *Header, game *schema.Game, bind func(*sim.Sim) sim.Rules) *Rerun {
	r := &Rerun{header: h, rewinds: map[view.Part]Rewind{}}
	settings := h.Settings
	settings.First = h.matchFirst
	r.sim = sim.NewAuthority(sim.Config{Game: game, Settings: settings, Start: h.Start, Bind: bind}, r)
	return r
}

// Run runs a recording's next frame, and returns how the result differs from it, or nil. After an
// error the re-run cannot go on.
func (r *Rerun) Run(f *Frame) (d *Difference, err error) {
	// The rules may be at fault, or a forged file may have given them what no server would.
	defer func() {
		if cause := recover(); cause != nil {
			d, err = nil, fmt.Errorf("re-running tick %d panicked: %v", f.Tick, cause)
		}
	}()
	w := r.sim.Sim.World
	switch f.Tick {
	case w.First:
		r.sim.Start(&sim.Outside{Role: r.header.Role, RewindOff: f.RewindOff})
	case r.header.Settings.First:
		if err := r.restore(); err != nil {
			return nil, err
		}
		return compareWorld(f, w), nil
	default:
		out, ok := r.outside(f)
		if !ok {
			return nil, fmt.Errorf("%w: tick %d has the wrong players", ErrDamaged, f.Tick)
		}
		clear(r.rewinds)
		for _, rewind := range f.Rewinds {
			r.rewinds[rewind.Part] = rewind
		}
		r.answers = f.Answers
		r.asked = 0
		r.sim.Run(out)
	}
	r.result.captureOutput(r.sim)
	return cmp.Or(compareWorld(f, w), compareOutput(w.Game, f, &r.result)), nil
}

// restore starts the re-run from the recording's checkpoint.
func (r *Rerun) restore() error {
	if r.header.checkpoint == nil {
		return fmt.Errorf("%w: it starts in mid-match, and has no checkpoint", ErrDamaged)
	}
	c, err := r.header.checkpoint()
	if err != nil {
		return err
	}
	r.sim.Checkpoint(&c)
	if c.Failed() || len(c.Data()) > 0 || r.sim.Sim.World.Now != r.header.Settings.First {
		return fmt.Errorf("%w: its checkpoint cannot be read", ErrDamaged)
	}
	return nil
}

// outside checks what a server would have: that players come in order, and values are in range.
func (r *Rerun) outside(f *Frame) (out *sim.Outside, ok bool) {
	w := r.sim.Sim.World
	out = &sim.Outside{Role: f.Role, RewindOff: f.RewindOff, Happenings: slices.Clone(f.Happenings)}
	seats := len(w.Seats)
	for i := range out.Happenings {
		switch h := &out.Happenings[i]; h.What {
		case sim.Joined:
			seats++
			if h.Who <= max(r.joined, r.sim.LastPlayer()) || seats > maxSeats {
				return nil, false
			}
			r.joined = h.Who
		case sim.Requested:
			h.Row = clamped(w.Game.Requests[h.Request], h.Row)
		case sim.Uploaded:
			h.Row = clamped(w.Game.Transfers[h.Request].Layout, h.Row)
			h.Upload = h.Upload.Clone()
		}
	}
	for _, in := range f.Intents {
		in.Command.Row = clamped(w.Game.Input, in.Command.Row)
		out.Intents = append(out.Intents, input.Intent{Command: &in.Command, Presses: in.Presses, Lead: in.Lead, Backlog: in.Backlog})
	}
	humans := slices.DeleteFunc(slices.Clone(w.Seats), func(s *state.Seat) bool { return s.Presence == state.Bot })
	return out, slices.EqualFunc(humans, f.Intents, func(s *state.Seat, in Intent) bool { return s.ID == in.Who })
}

func clamped(l *schema.Layout, row []int64) []int64 {
	row = slices.Clone(row)
	l.Clamp(row, schema.Server)
	return row
}

// Sends implements sim.Screens.
func (r *Rerun) Sends(*state.Seat, *state.Entity) bool {
	r.asked++
	return r.answers.get(r.asked - 1)
}

// Pick implements sim.Screens.
func (r *Rerun) Pick(picks []view.Pick, k *schema.Kind, s *view.Screen) (all []view.Pick, exact bool) {
	rewind := r.rewinds[view.Part{Screen: s.Number, Kind: k.Index}]
	for _, p := range rewind.Picks {
		p.Kind = r.sim.Sim.World.Game.Kinds[p.Kind.Index]
		picks = append(picks, p)
	}
	return picks, rewind.Exact
}
