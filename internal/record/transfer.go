package record

import (
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/conn/transfer"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
)

// upload codes an Uploaded happening. Its data went into the rules, so all of it is kept.
func (c coder) upload(h *sim.Happening, g *schema.Game) {
	stored.UpTo(c.Coder, &h.Request, len(g.Transfers)-1)
	if c.Failed() || !c.Require(g.Transfers[h.Request].Uploads) {
		return
	}
	of := g.Transfers[h.Request]
	c.row(&h.Row, of.Layout, nil, nil)
	if c.Reading() {
		h.Upload = new(sim.Upload)
	}
	u := h.Upload
	stored.Number(c.Coder, &u.ID)
	stored.UpTo(c.Coder, &u.Size, min(of.MaxBytes, transfer.MaxBytes))
	stored.UpTo(c.Coder, &u.Arrived, u.Size)
	if u.Arrived < u.Size || !c.Charge(u.Size) {
		return
	}
	if c.Reading() && u.Size > 0 && c.Require(u.Size <= len(c.Data())) {
		u.Data = make([]byte, u.Size)
	}
	c.Bytes(u.Data)
}

// addTransfers stands in for what the rules sent, which a re-run makes again and so need not be kept.
func (h *hash) addTransfers(t *sim.Transfers) {
	for i := range t.Sent {
		d := &t.Sent[i]
		h.add(int64(d.Type), int64(d.To.Reach), int64(d.To.Player), int64(d.To.Group), int64(d.To.Source))
		h.add(d.Row...)
		h.add(int64(len(d.Data)), int64(checksum(d.Data)))
	}
	for _, id := range t.Cancelled {
		h.add(int64(id))
	}
	for _, who := range t.Refused {
		h.add(-int64(who))
	}
}
