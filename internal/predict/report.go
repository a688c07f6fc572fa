package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Cause is the likeliest reason for a misprediction.
type Cause uint8

// The causes.
const (
	LateCommand Cause = iota
	Outside
	Nondeterminism
)

// A Misprediction is one entity that a snapshot showed to be wrong.
type Misprediction struct {
	Tick int64
	ID   state.ID
	Kind *schema.Kind
	// Column is the first that differed, or -1 if Predicted or Actual is nil: it did not exist.
	Column            int
	Predicted, Actual []int64
	Cause             Cause
}

// noteMoved counts an entity that the snapshot agreed with, if the replay has changed it all the same: by news of
// what it reads, or of another player's input.
// slack is how far a float may have drifted in a tick, for want of twins.
func (all *reports) noteMoved(p *Predictor, e *state.Entity, before []int64, slack int64) {
	column := firstDifference(e.Kind.Layout, before, e.Row, e.AudienceOf(p.sim.Me), 1+slack*(p.present-p.receipt.Tick))
	if column < 0 || p.options.NoReplay {
		return
	}
	p.wrong = true
	m := Misprediction{Tick: p.world.Now, ID: e.ID, Kind: e.Kind, Column: column, Predicted: before, Actual: e.Row, Cause: Outside}
	if p.receipt.Late {
		m.Cause = LateCommand
	}
	all.add(m)
}

func (p *Predictor) mispredicted(id state.ID, k *schema.Kind, predicted, actual []int64, a schema.Audience) {
	r := &p.receipt
	p.wrong = true
	if p.reports.tell == nil {
		return
	}
	if p.disturbed != r.Tick && (k.Projectile || k.Shared && p.sharedInDoubt()) {
		p.disturbed = r.Tick // other players act on these, unseen
	}
	m := Misprediction{Tick: r.Tick, ID: id, Kind: k, Column: -1, Predicted: predicted, Actual: actual, Cause: p.reports.blame.cause(p)}
	if predicted != nil && actual != nil {
		m.Column = firstDifference(k.Layout, predicted, actual, a, 0)
	}
	p.reports.add(m)
}

// reports holds one snapshot's mispredictions, until their causes are settled.
type reports struct {
	tell    func(Misprediction)
	waiting []pendingReport
	blame   blame
	command input.Command // scratch
}

type pendingReport struct {
	Misprediction
	// rows are the memory of Predicted and Actual, and tried is the entity's row after a trial.
	rows  [2][]int64
	tried []int64
}

func (all *reports) add(m Misprediction) {
	if all.tell == nil {
		return
	}
	r := reuse.Next(&all.waiting)
	r.Misprediction = m
	for i, row := range [...]*[]int64{&r.Predicted, &r.Actual} {
		if *row != nil {
			r.rows[i] = append(r.rows[i][:0], *row...)
			*row = r.rows[i]
		}
	}
}

// flush tells of the snapshot's mispredictions.
func (all *reports) flush(p *Predictor) {
	if slices.ContainsFunc(all.waiting, func(r pendingReport) bool { return r.Cause == Outside && r.Column >= 0 }) {
		all.findErratic(p)
	}
	for i := range all.waiting {
		all.tell(all.waiting[i].Misprediction)
	}
	all.waiting = all.waiting[:0]
}
