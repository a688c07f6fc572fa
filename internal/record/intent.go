package record

import (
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
	for i, in := range out.Intents {
		slot := reuse.Next(&f.Intents)
		*slot = Intent{w.Seats[i].ID, slot.Command, append(slot.Presses[:0], in.Presses...), in.Lead, in.Backlog}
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
			stored.UpTo(c.Coder, &p.Button, schema.MaxButtons-1)
			c.Flags(&p.Release)
			c.viewTime(&p.ViewTime, now.ViewTime)
		})
	})
}

func (c coder) look(l *input.Look, base input.Look) {
	yaw, pitch := l.Since(base)
	l.Yaw = base.Yaw + uint16(c.Int(yaw))
	l.Pitch = base.Pitch + uint16(c.Int(pitch))
}

func (c coder) viewTime(s *input.ViewTime, guess input.ViewTime) {
	c.Flags(&s.Doubted)
	c.look(&s.Look, guess.Look)
	stored.Near(c.Coder, &s.Own, guess.Own)
	stored.Near(c.Coder, &s.Render, guess.Render)
	stored.Near(c.Coder, &s.Newest, guess.Newest)
	if c.version > 1 {
		s.Lacking = ^c.Uint(^s.Lacking)
	}
}
