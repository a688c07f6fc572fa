package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
)

// sharedInDoubt reports whether the steps of Shared entities depend on something that this client lacks:
// another player's input, or entities that it may not have been sent. The server reports every other way
// in which they are changed from outside, so without these a misprediction is the fault of the rules.
func (p *Predictor) sharedInDoubt() bool {
	if p.known < p.receipt.Tick || p.sim.LackedInputSince(p.confirmed) {
		return true
	}
	mayLack := func(k *schema.Kind) bool { return k.Hideable() && (k.Shared || p.sim.Sim.WasRead(k)) }
	anothers := func(r *Replica) bool { return r.Owner != 0 && r.Owner != p.sim.Me.ID }
	return slices.ContainsFunc(p.world.Game.Kinds, mayLack) || slices.ContainsFunc(p.mirror.predicted, anothers)
}
