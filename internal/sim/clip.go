package sim

import (
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A Clip is the rules' request for a killcam. It is cut after the tick, from what its recipient was sent. That
// depends on the network, so the rules learn nothing of the result and a re-run need not make it.
type Clip struct {
	Ticks int64
	// Reveal has the entities that are shown whether or not the recipient was sent them.
	Reveal []state.ID
}

// Film is Transfer for a clip.
func (a *Authority) Film(transferType int, to state.Audience, row []int64, clip *Clip) (id uint64) {
	id = a.Transfer(transferType, to, row, nil)
	if sent := a.Sim.Output.Transfers.Sent; id != 0 {
		sent[len(sent)-1].Clip = clip
	}
	return id
}

// A Dig is a cell that was set by code which a client runs too, and so was on that screen at once.
type Dig struct {
	Who    state.Player // or 0, for everyone
	Kind   *schema.Kind
	Chunk  state.ID
	Offset int
}

// AppendDigs appends those of the tick that has just run.
func (g *Grids) AppendDigs(digs []Dig) []Dig {
	first := len(g.foreseen)
	for first > 0 && g.foreseen[first-1].tick == g.sim.World.Now {
		first--
	}
	for _, set := range g.foreseen[first:] {
		digs = append(digs, Dig{set.who, set.kind, set.chunk, set.offset})
	}
	return digs
}
