package record

import (
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// event codes what is needed to show an event or a message.
func (c coder) event(e *state.Event, tick int64) {
	stored.UpTo(c.Coder, &e.To.Reach, state.ToOnlookers)
	if c.version > 1 {
		stored.Number(c.Coder, &e.To.Source)
		stored.Number(c.Coder, &e.Veil[0])
		stored.Number(c.Coder, &e.Veil[1])
	}
	stored.Number(c.Coder, &e.To.Player)
	stored.Number(c.Coder, &e.To.Group)
	stored.Near(c.Coder, &e.Tick, tick)
	stored.Number(c.Coder, &e.Cause)
	c.Flags(&e.Flown, &e.Shared, &e.Predicted) // the last is never set before format 3
}

// packedRow codes a row that is kept packed. Format 1 has it whole.
func (c coder) packedRow(p *[]int64, l *schema.Layout) {
	if c.version == 1 {
		c.row(p, l, nil, nil)
		if !c.Failed() {
			*p = l.Pack(nil, *p)
		}
		return
	}
	n := c.Count(len(*p), l.Width())
	if c.Charge(8*n) && c.Reading() {
		*p = make([]int64, n)
	}
	for i := range *p {
		stored.Near(c.Coder, &(*p)[i], 0)
	}
}
