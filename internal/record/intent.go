package record

import (
	"math"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// An Intent is one player's input.
type Intent struct {
	Who     state.Player
	Command input.Command
	Presses []input.Press
	Lead    int64
	Backlog input.Backlog
}

// captureInput copies what a tick depends on, but for its rewinds.
func (f *Frame) captureInput(w *state.World, out *sim.Outside) {
	f.Role = out.Role
	f.RewindOff = out.RewindOff
	for i := range f.Happenings {
		f.Happenings[i].Upload = nil // the spare slots would keep its data
	}
	f.Happenings = f.Happenings[:0]
	f.Intents = f.Intents[:0]
	f.Rewinds = f.Rewinds[:0]
	f.Answers.reset()
	for _, h := range out.Happenings {
		if h.Upload != nil {
			h.Upload = h.Upload.Clone()
		}
		sim.AppendHappening(&f.Happenings, h)
	}
	for _, seat := range w.Seats {
		if seat.Presence == state.Bot {
			continue // its input comes from the rules
		}
		in := &out.Intents[len(f.Intents)]
		slot := reuse.Next(&f.Intents)
		*slot = Intent{seat.ID, slot.Command, slot.Presses[:0], in.Lead, in.Backlog}
		input.AppendPresses(&slot.Presses, in.Presses...)
		slot.Command.Set(in.Command)
	}
}

func (c coder) intents(f *Frame, g *schema.Game, old []Intent) {
	var who state.Player
	stored.List(c.Coder, &f.Intents, maxSeats, func(t *Intent) {
		stored.Near(c.Coder, &t.Who, who)
		c.Require(t.Who > who)
		who = t.Who
		for len(old) > 0 && old[0].Who < who {
			old = old[1:]
		}
		var was Intent
		if len(old) > 0 && old[0].Who == who {
			was = old[0]
		}
		now, guess := &t.Command, was.Command.ViewTime
		stored.Near(c.Coder, &t.Lead, was.Lead)
		for i := 0; i < len(t.Backlog) && c.version > 1; i++ {
			stored.Near(c.Coder, &t.Backlog[i], was.Backlog[i])
		}
		stored.Near(c.Coder, &now.Tick, f.Tick)
		c.Flags(&now.HasViewTime)
		c.row(&now.Row, g.Input, was.Command.Row, nil)
		c.look(&now.Look, was.Command.Look)
		c.viewTime(&now.ViewTime, input.ViewTime{Own: guess.Own + clock.One, Render: guess.Render + clock.One, Newest: guess.Newest + 1, Look: now.Look})
		stored.List(c.Coder, &t.Presses, input.MaxPerTick, func(p *input.Press) {
			stored.Number(c.Coder, &p.Number)
			stored.Near(c.Coder, &p.Tick, f.Tick)
			c.button(p, g)
			c.Flags(&p.Release)
			c.viewTime(&p.ViewTime, now.ViewTime)
		})
	})
}

// button codes what was pressed: a button, an action with its arguments, or nothing, for a press that was refused.
func (c coder) button(p *input.Press, g *schema.Game) {
	if c.version < 3 {
		stored.UpTo(c.Coder, &p.Button, schema.MaxButtons-1)
		return
	}
	p.Button = c.Count(p.Button+1, input.FirstAction+len(g.Actions)) - 1
	if action, ok := p.Action(); ok && !c.Failed() {
		c.row(&p.Args, g.Actions[action], nil, nil)
		if !c.Failed() {
			g.Actions[action].Clamp(p.Args, schema.Server) // as the server did, whatever the file holds
		}
	}
}

func (c coder) look(l *input.Look, base input.Look) {
	yaw, pitch := l.Since(base)
	l.Yaw = base.Yaw + uint16(c.Int(yaw))
	l.Pitch = base.Pitch + uint16(c.Int(pitch))
}

func (c coder) viewTime(s *input.ViewTime, guess input.ViewTime) {
	hasForecast := s.Forecast != input.Forecast{}
	c.Flags(&s.Doubted, &hasForecast)
	if hasForecast {
		c.forecast(&s.Forecast)
	}
	c.look(&s.Look, guess.Look)
	stored.Near(c.Coder, &s.Own, guess.Own)
	stored.Near(c.Coder, &s.Render, guess.Render)
	stored.Near(c.Coder, &s.Newest, guess.Newest)
	if c.version > 1 {
		s.Lacking = ^c.Uint(^s.Lacking)
	}
	if c.version > 2 {
		c.aimOffsets(s)
	}
}

func (c coder) forecast(f *input.Forecast) {
	stored.UpTo(c.Coder, &f.Digest, 1<<input.DigestBits-1)
	stored.UpTo(c.Coder, &f.Count, input.MaxMends)
	for i := range f.Count {
		m := &f.Mends[i]
		*m = input.Mend{Ago: uint16(c.Count(int(m.Ago), math.MaxUint16)), From: uint8(c.Count(int(m.From), math.MaxUint8)),
			To: uint8(c.Count(int(m.To), math.MaxUint8))}
	}
}

func (c coder) aimOffsets(s *input.ViewTime) {
	n := len(s.Aims)
	for n > 0 && s.Aims[n-1].Zero() {
		n--
	}
	for i := range c.Count(n, len(s.Aims)) {
		o := &s.Aims[i]
		entity := c.Count(int(o.Entity), math.MaxUint16)
		*o = input.AimOffset{Entity: uint16(entity), Yaw: int16(c.Int(int64(o.Yaw))), Pitch: int16(c.Int(int64(o.Pitch)))}
	}
}
