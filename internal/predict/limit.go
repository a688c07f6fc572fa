package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A turn shows in the next frame, before the tick that it belongs to has run. If the rules would not allow it, that
// frame must not show it either. So the client tries the open tick with the turn and without it, and takes back
// both. What the turn failed to do was refused, and is never drawn. Whatever else the rules do to an aim is a kick,
// and is spread over its tick like any other motion.

// untriedTurn is the largest turn, of one degree, that is drawn untried while the rules have never moved an aim.
const untriedTurn = 182

// angles are a yaw and a pitch, or a change of them. They wrap, so a difference goes the short way.
type angles [2]int16

func (a angles) plus(b angles) angles  { return angles{a[0] + b[0], a[1] + b[1]} }
func (a angles) minus(b angles) angles { return angles{a[0] - b[0], a[1] - b[1]} }

// aimOf returns the aim in one of an entity's rows, turned from one look to another.
func aimOf(e *state.Entity, row []int64, from, to input.Look) angles {
	aim := [2]int64(row[e.Kind.Layout.Aim:])
	input.Turn(aim[:], from, to)
	return angles{int16(aim[0]), int16(aim[1])}
}

// A trial is what the rules made of one tick's turn of one entity.
type trial struct {
	id   state.ID
	tick int64
	look input.Look
	// turned is the aim as the turn alone would leave it, and allowed as the rules did.
	turned, allowed angles
	// refused is the part of the turn that they undid.
	refused angles
}

// aimLimits is what a client has found out about the limits on its aims.
type aimLimits struct {
	ruled    bool    // the rules have moved an aim
	refusals []trial // of the ticks that a view can still name, oldest first
	// retimed is the last tick to which a replay has put off a late press. Its kick has been drawn already.
	retimed int64
	// tried is the command of the last trial, if its Tick is not 0.
	tried input.Command
	aimer state.ID        // the entity that the mouse turns
	aimed []*state.Entity // scratch
}

// AimIsRuled reports whether the rules have ever limited or kicked one of the player's aims.
func (p *Predictor) AimIsRuled() bool { return p.limits.ruled }

// ownAims lists the player's entities that have an aim, until the next call.
func (p *Predictor) ownAims() []*state.Entity {
	l := &p.limits
	l.aimed = l.aimed[:0]
	for _, k := range p.world.Game.Kinds {
		if k.Layout.Aim < 0 {
			continue
		}
		for _, e := range p.world.Owned(k) {
			if e.Alive() && e.Simulated() && e.Owner == p.sim.Me.ID {
				l.aimed = append(l.aimed, e)
			}
		}
	}
	return l.aimed
}

// tryTurn finds out how much of a command's turn the rules will refuse. The command is the next to be run.
func (p *Predictor) tryTurn(c *input.Command) {
	l := &p.limits
	if !p.world.Game.Input.HasLook || p.options.NoPrediction || l.tried.Tick == c.Tick && l.tried.Look == c.Look {
		return
	}
	oldest := c.Tick - p.world.Rate.Ticks(input.FrameAllowance) - 2
	l.refusals = slices.DeleteFunc(l.refusals, func(t trial) bool { return t.tick < oldest || t.tick >= c.Tick })
	l.tried.Set(c)
	before := p.sim.Me.AppliedAt(c.Tick - 1).Look
	yaw, pitch := c.Look.Since(before)
	size := max(yaw, -yaw, pitch, -pitch)
	if size == 0 || size <= untriedTurn && !l.ruled || len(p.ownAims()) == 0 {
		return
	}
	p.undoEarlyTick()
	if c.Tick != p.world.Now+1 { // a snapshot has overtaken the client's clock
		return
	}

	earlier := len(l.refusals)
	for _, e := range p.ownAims() {
		turned := aimOf(e, e.Row, before, c.Look)
		l.refusals = append(l.refusals, trial{id: e.ID, tick: c.Tick, look: c.Look, turned: turned, allowed: turned,
			refused: turned.minus(aimOf(e, e.Row, before, before))})
	}
	trials := l.refusals[earlier:]
	moved := false
	p.try(trials, func(t *trial, aim angles) {
		t.allowed = aim
		moved = moved || aim != t.turned
	})
	if !moved {
		l.refusals = l.refusals[:earlier]
		return
	}
	l.tried.Look = before
	p.try(trials, func(t *trial, unturned angles) { t.refused = t.refused.minus(t.allowed.minus(unturned)) })
	l.tried.Look = c.Look
	l.ruled = true
}

// try runs the tried command without its presses, shows visit where each aim ends, and takes it all back.
// The aim of an entity that ends or teleports counts as having gone where it was turned.
func (p *Predictor) try(trials []trial, visit func(*trial, angles)) {
	c := &p.limits.tried
	p.tally.Steps++
	p.tryTick(c, func() {
		for i := range trials {
			if e := p.world.Get(trials[i].id); e != nil && continues(e, c.Tick) {
				visit(&trials[i], aimOf(e, e.Row, c.Look, c.Look))
			} else {
				trials[i].refused = angles{}
			}
		}
	})
}

// tryTick runs the next tick without its presses, lets look see the result, and takes it all back.
func (p *Predictor) tryTick(c *input.Command, look func()) {
	applied := p.sim.Me.Applied()
	p.sim.Run(input.Intent{Command: c}, false)
	look()
	p.sim.RollBack(c.Tick-1, applied)
	out := &p.sim.Sim.Output
	p.ledger.withdraw(out.Withdrawn)
	out.Clear()
}

// continues reports whether an entity came into a tick from the one before, without a teleport.
func continues(e *state.Entity, tick int64) bool {
	older, teleports := e.Track.At(tick-1), e.Kind.Layout.Teleport
	return older != nil && older[teleports] == e.Track.Nearest(tick)[teleports]
}

// LimitAims gives a view, whose look has every turn so far, the offsets that keep the player's aims within what the
// rules allow, and that smooth their kicks.
func (p *Predictor) LimitAims(at *input.ViewTime) {
	at.Aims = [input.MaxAimOffsets]input.AimOffset{}
	if !p.world.Game.Input.HasLook || p.options.NoPrediction {
		return
	}
	next := *p.log.Open(*at)
	if delayed := p.log.Find(p.present + 1); delayed != nil && p.present < p.log.Last {
		// The turns of all the commands that an input delay holds back are tried as one.
		next = *delayed
		next.Look = p.log.Look()
	}
	p.tryTurn(&next)
	n := 0
	for _, e := range p.ownAims() {
		if offset := p.aimOffset(e, at); offset != (angles{}) && n < len(at.Aims) {
			at.Aims[n] = input.AimOffset{Entity: uint16(e.ID), Yaw: offset[0], Pitch: offset[1]}
			n++
		}
	}
}

// aimOffset returns how far an entity's aim is to be drawn from where the mouse alone would have it.
func (p *Predictor) aimOffset(e *state.Entity, at *input.ViewTime) (offset angles) {
	tick, me := view.OwnTick(at.Own), p.sim.Me
	row, look := e.Track.At(tick), me.AppliedAt(tick).Look
	if row == nil {
		return offset
	}
	var kick angles
	blended := continues(e, tick) && tick != p.limits.retimed
	if blended {
		kick = aimOf(e, row, look, look).minus(aimOf(e, e.Track.At(tick-1), me.AppliedAt(tick-1).Look, look))
		p.limits.ruled = p.limits.ruled || kick != angles{}
	}
	var last *trial
	for i := range p.limits.refusals {
		switch t := &p.limits.refusals[i]; {
		case t.id != e.ID || t.tick < tick:
		case t.tick > tick:
			offset = offset.minus(t.refused)
			last = t
		case blended:
			kick = kick.plus(t.refused)
			last = t
		}
	}
	unlimited := aimOf(e, row, look, at.Look)
	for axis := range offset {
		offset[axis] -= int16(clock.Time(kick[axis]) * (clock.At(tick) - at.Own) / clock.One)
		if last == nil || last.look != at.Look {
			continue
		}
		// While the player pushes at a limit, a kick that is only partly drawn must not carry the aim past it.
		if past := unlimited[axis] + offset[axis] - last.allowed[axis]; int(past)*int(last.refused[axis]) > 0 {
			offset[axis] -= past
		}
	}
	return offset
}
