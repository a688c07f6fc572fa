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
	mayLack := func(k *schema.Kind) bool { return k.Switches() || k.Hideable() && (k.Shared || p.sim.Sim.WasRead(k)) }
	anothers := func(r *Replica) bool { return r.Owner != 0 && !p.sim.Relayed(r.Owner) }
	return slices.ContainsFunc(p.world.Game.Kinds, mayLack) || slices.ContainsFunc(p.mirror.predicted, anothers)
}

// latelyDisturbed reports whether something from outside has changed since the snapshot's tick was predicted. That
// was about as long ago as the client now runs ahead.
func (p *Predictor) latelyDisturbed() bool {
	ahead := p.log.Last - p.receipt.Tick + 1
	return p.receipt.Touched || p.disturbed >= p.confirmed-ahead
}

// followGuessedTwins ends a reconciliation. A correction may leave the last bits of floats guessed for a long time,
// and they can tip a comparison, as in a landing. So one that was no fault of the rules excuses one more
// misprediction while they are. Only one, or rules that are always wrong would never be blamed.
func (p *Predictor) followGuessedTwins(slack int64) {
	stillExcused := p.guessedTwins && slack > 0 && p.excusedAt != p.receipt.Tick
	p.guessedTwins = p.receipt.Late || p.latelyDisturbed() || stillExcused
}

// findErratic runs one tick twice, and blames the rules for each misprediction whose entity comes out in two ways.
// Rules that read what is always changing would otherwise have that for an excuse, whatever was wrong with them.
func (all *reports) findErratic(p *Predictor) {
	last := p.log.Find(p.present)
	if last == nil {
		return
	}
	all.command.Set(last)
	all.command.Tick++
	for _, again := range [...]bool{false, true} {
		p.tryTick(&all.command, func() {
			for i := range all.waiting {
				r := &all.waiting[i]
				var row []int64
				if e := p.world.Get(r.ID); e != nil && e.Simulated() {
					row = e.Row
				}
				if again && r.Cause == Outside && !slices.Equal(r.tried, row) {
					r.Cause = Nondeterminism
				}
				r.tried = append(r.tried[:0], row...)
			}
		})
	}
}
