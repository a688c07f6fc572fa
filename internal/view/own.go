package view

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Own fills a fine row with an entity's state on the viewer's own timeline, which lies between the
// last two ticks that they had predicted. The aim is not blended: it is the newer tick's, turned by
// all the mouse motion since, and then by the view's offset.
func Own(out []int64, e *state.Entity, viewer *state.Seat, at *input.ViewTime) {
	l, tick := e.Kind.Layout, OwnTick(at.Own)
	newer := e.Track.Nearest(tick)
	Between(out, l, e.Track.Nearest(tick-1), newer, at.Own)
	if e.Owner == viewer.ID {
		TurnAim(out, l, newer, viewer.AppliedAt(tick).Look, at.Look)
		offsetAim(out, e, at)
	}
}

func offsetAim(out []int64, e *state.Entity, at *input.ViewTime) {
	if aim := e.Kind.Layout.Aim; aim >= 0 {
		angles := [2]int64{out[aim] >> schema.FineBits, out[aim+1] >> schema.FineBits}
		at.OffsetAim(angles[:], uint16(e.ID))
		out[aim], out[aim+1] = angles[0]<<schema.FineBits, angles[1]<<schema.FineBits
	}
}

// OwnTick is the newer of the two ticks that an own time lies between.
func OwnTick(own clock.Time) int64 { return own.Tick() + 1 }

// TurnAim gives a fine row the aim of a row, turned from one look to another.
func TurnAim(out []int64, l *schema.Layout, row []int64, from, to input.Look) {
	if l.Aim >= 0 {
		angles := [2]int64{row[l.Aim], row[l.Aim+1]}
		input.Turn(angles[:], from, to)
		out[l.Aim], out[l.Aim+1] = angles[0]<<schema.FineBits, angles[1]<<schema.FineBits
	}
}

// TurnOwnAims turns the viewer's aims in a finished picture, from one look to another.
func (p *Picture) TurnOwnAims(from, to input.Look) {
	for i, k := range p.game.Kinds {
		table, aim := &p.tables[i], k.Layout.Aim
		for j := range table.Moving {
			if item := &table.Moving[j]; aim >= 0 && item.Owner == p.Viewer {
				row := table.row(item)
				angles := [2]int64{row[aim] >> schema.FineBits, row[aim+1] >> schema.FineBits}
				input.Turn(angles[:], from, to)
				row[aim], row[aim+1] = angles[0]<<schema.FineBits, angles[1]<<schema.FineBits
				table.Keep(item, row)
			}
		}
	}
}
