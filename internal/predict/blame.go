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

// A blame finds the likeliest cause of a snapshot's mispredictions.
//
// A correction may leave the last bits of floats guessed for a long time, and they can tip a comparison, as in a
// landing. So one that was no fault of the rules excuses one more misprediction while they are. Only one, or rules
// that are always wrong would never be blamed.
type blame struct {
	guessedTwins bool  // the prediction may rest on twins that were guessed after a change from outside
	excusedAt    int64 // the last snapshot whose mispredictions were put down to that
}

// evidentCause is the cause that the snapshot and those just before it show, or else the rules.
func evidentCause(p *Predictor) Cause {
	// The tick in question was predicted about as long ago as the client now runs ahead.
	r := &p.receipt
	ahead := p.log.Last - r.Tick + 1
	switch {
	case r.Late:
		return LateCommand
	case r.Touched || p.disturbed >= p.confirmed-ahead:
		return Outside
	}
	return Nondeterminism
}

func (b *blame) cause(p *Predictor) Cause {
	cause := evidentCause(p)
	if cause == Nondeterminism && b.guessedTwins {
		b.excusedAt = p.receipt.Tick
		return Outside
	}
	return cause
}

// follow ends a reconciliation, which had slack if any twins were guessed.
func (b *blame) follow(p *Predictor, slack int64) {
	stillExcused := b.guessedTwins && slack > 0 && b.excusedAt != p.receipt.Tick
	b.guessedTwins = stillExcused || evidentCause(p) != Nondeterminism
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
