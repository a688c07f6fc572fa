package hindcast

import (
	"math"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// rules is a game's typed code as one simulation calls it.
type rules struct{ *Tick }

// end follows each rule.
func (r rules) end() {
	for _, p := range r.lenders {
		p.recall(r.Tick)
	}
	r.lenders = r.lenders[:0]
	r.phase = between
}

func (r rules) Step(step int, e *state.Entity) {
	r.phase = ruling
	r.game.steps[step](r.Tick, e)
	r.end()
}

func (r rules) Apply(effect int, e *state.Entity, value []int64) {
	outer := r.phase // an effect that is sent runs inside its sender's rule
	r.phase = ruling
	r.game.effects[effect].apply(r.Tick, e, value)
	if outer == between {
		r.end()
	}
}

func (r rules) Start() {
	r.phase = ruling
	defer r.end()
	for _, list := range [][]func(*Tick){r.game.on.firsts, r.game.on.start} {
		for _, f := range list {
			f(r.Tick)
		}
	}
}

func (r rules) Happen(h *sim.Happening, s *state.Seat) {
	nested := r.phase != between && s != nil && s.Presence == state.Bot // it comes or goes inside another rule
	if !nested {
		defer r.end()
	}
	r.phase = ruling
	g, who := r.game, PlayerID(h.Who)
	switch h.What {
	case sim.Joined:
		call(r.Tick, g.on.join, Join{who, s.Name, s.Identity})
	case sim.Resumed:
		call(r.Tick, g.on.resume, Join{who, s.Name, s.Identity})
	case sim.Dropped:
		call(r.Tick, g.on.drop, Leave{who, disconnect(h.Ending)})
	case sim.Left:
		call(r.Tick, g.on.leave, Leave{who, disconnect(h.Ending)})
	case sim.Requested:
		g.requests[h.Request](r.Tick, who, h.Row)
	case sim.Uploaded:
		g.transfers.uploads[h.Request](r.Tick, h)
	case sim.Violated:
		f := h.Fault
		call(r.Tick, g.on.violation, Violation{who, f&input.OutOfRange != 0, f&input.TooEarly != 0, f&input.TooMany != 0,
			f&input.FalseView != 0, f&input.TooChatty != 0, f&input.Malformed != 0})
	}
}

func call[T any](t *Tick, list []func(*Tick, T), v T) {
	for _, f := range list {
		f(t, v)
	}
}

func (r rules) Visible(e *state.Entity, s *state.Seat) bool {
	outer := r.phase // a rule may be asking what a player sees
	r.phase = filtering
	defer func() { r.phase = outer }()
	return r.game.kinds[e.Kind.Index].filter(r.Tick, e, PlayerID(s.ID))
}

func (r rules) Distance(k *schema.Kind, a, b []int64) float64 {
	if own := r.game.kinds[k.Index].distance; own != nil {
		return own(r.Tick, a, b)
	}
	var sum float64
	from, to := k.Layout.Place(a), k.Layout.Place(b)
	for i := range from {
		sum += float64((to[i] - from[i]) * (to[i] - from[i]))
	}
	return math.Sqrt(sum)
}
