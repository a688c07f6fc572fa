package predict

import (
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

func (p *Predictor) mispredicted(id state.ID, k *schema.Kind, predicted, actual []int64, a schema.Audience) {
	r := &p.receipt
	p.wrong = true
	if p.report == nil {
		return
	}
	if p.disturbed != r.Tick && (k.Projectile || k.Shared && p.sharedInDoubt()) {
		p.disturbed = r.Tick // other players act on these, unseen
	}
	m := Misprediction{Tick: r.Tick, ID: id, Kind: k, Column: -1, Predicted: predicted, Actual: actual, Cause: Nondeterminism}
	if predicted != nil && actual != nil {
		m.Column = firstDifference(k.Layout, predicted, actual, a, 0)
	}
	// The tick in question was predicted about as long ago as the client now runs ahead.
	switch ahead := p.log.Last - r.Tick + 1; {
	case r.Late:
		m.Cause = LateCommand
	case r.Touched || p.disturbed >= p.confirmed-ahead:
		m.Cause = Outside
	}
	p.report(m)
}
