package hindcast

import (
	"math"

	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/world"
)

// rules is a game's typed code as one world calls it.
type rules struct{ *Tick }

// bind gives a world its rules, and returns the Tick that they are run with.
func (g *Game) bind(w *world.World) *Tick {
	t := newTick(g, w)
	w.Rules = rules{t}
	return t
}

func (r rules) Step(step int, e *world.Entity) { r.game.steps[step](r.Tick, e) }

func (r rules) Apply(effect int, e *world.Entity, value []int64) {
	r.game.effects[effect](r.Tick, e, value)
}

func (r rules) Start() {
	for _, list := range [][]func(*Tick){r.game.firsts, r.game.start} {
		for _, f := range list {
			f(r.Tick)
		}
	}
}

func (r rules) Happen(h *world.Happening, s *world.Seat) {
	g, who := r.game, PlayerID(h.Who)
	switch h.What {
	case world.Joined:
		call(r.Tick, g.join, Join{who, s.Name, s.Identity})
	case world.Resumed:
		call(r.Tick, g.resume, Join{who, s.Name, s.Identity})
	case world.Dropped:
		call(r.Tick, g.drop, Leave{who, disconnect(h.Ending)})
	case world.Left:
		call(r.Tick, g.leave, Leave{who, disconnect(h.Ending)})
	case world.Requested:
		g.requests[h.Request](r.Tick, who, h.Row)
	case world.Violated:
		f := h.Fault
		call(r.Tick, g.violation, Violation{who, f&command.OutOfRange != 0, f&command.TooEarly != 0, f&command.TooMany != 0,
			f&command.FalseView != 0, f&command.TooChatty != 0, f&command.Malformed != 0})
	}
}

func call[T any](t *Tick, list []func(*Tick, T), v T) {
	for _, f := range list {
		f(t, v)
	}
}

func (r rules) Visible(e *world.Entity, s *world.Seat) bool {
	return r.game.kinds[e.Kind.Index].filter(r.Tick, e, PlayerID(s.ID))
}

func (r rules) Distance(k *world.Kind, a, b []int64) float64 {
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
