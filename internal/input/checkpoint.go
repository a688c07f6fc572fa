package input

import (
	"math"

	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/schema"
)

// A RowCoder writes a row, or reads one into new memory.
type RowCoder func(*[]int64, *schema.Layout)

// Checkpoint writes or reads the look.
func (l *Look) Checkpoint(c *stored.Coder) {
	stored.Number(c, &l.Yaw)
	stored.Number(c, &l.Pitch)
}

// checkpoint codes the view time of a player who has no screen.
func (v *ViewTime) checkpoint(c *stored.Coder) {
	stored.Number(c, &v.Own)
	stored.Near(c, &v.Render, v.Own)
	stored.Number(c, &v.Newest)
	v.Look.Checkpoint(c)
}

// Checkpoint writes or reads as much of a command as a driven player's has.
func (cmd *Command) Checkpoint(c *stored.Coder, l *schema.Layout, row RowCoder) {
	stored.Number(c, &cmd.Tick)
	row(&cmd.Row, l)
	cmd.Look.Checkpoint(c)
	cmd.ViewTime.checkpoint(c)
}

// Checkpoint writes the driver, or reads it into one that is new.
func (d *Driver) Checkpoint(c *stored.Coder, actions []*schema.Layout, row RowCoder) {
	for _, n := range [...]*int64{&d.Last, &d.applied, &d.lastPress, &d.allowance.spent, &d.allowance.tick} {
		stored.Number(c, n)
	}
	d.Before.Checkpoint(c)
	d.After.Checkpoint(c)
	d.open.Look.Checkpoint(c)
	row(&d.held, d.layout)
	stored.Number(c, &d.tapped)
	c.Float(&d.yaw)
	c.Float(&d.pitch)
	c.Require(math.Abs(d.yaw) <= 1 && math.Abs(d.pitch) <= 1)
	stored.List(c, &d.presses, MaxWaiting, func(p *Press) {
		stored.Near(c, &p.Number, d.lastPress)
		stored.Near(c, &p.Tick, d.Last)
		stored.UpTo(c, &p.Button, FirstAction+len(actions)-1)
		c.Flags(&p.Release)
		p.ViewTime.checkpoint(c)
		if action, ok := p.Action(); ok {
			row(&p.Args, actions[action])
		}
	})
}
