package hindcast

import (
	"fmt"

	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/schema"
)

// Cause is the likeliest reason for a misprediction.
type Cause uint8

// The causes.
const (
	// CauseLateCommand: the server ran a tick without the player's command.
	CauseLateCommand = Cause(predict.LateCommand)
	// CauseOutside: another player or the server changed the entity, or something that it reads. A change
	// to a field that is never sent does not count.
	CauseOutside = Cause(predict.Outside)
	// CauseRules: no command was late and nothing outside changed, so the rules gave two results for the same state
	// and input.
	CauseRules = Cause(predict.Nondeterminism)
)

// String describes the cause.
func (c Cause) String() string {
	switch c {
	case CauseLateCommand:
		return "a late command"
	case CauseOutside:
		return "another player or the server"
	}
	return "rules that are not deterministic"
}

// A Misprediction is an entity whose state on the server differed from the client's prediction. If a snapshot
// agrees with the prediction of its own tick and still changes that of the newest, by news of another player's
// input or of what the rules read, Tick is the newest and Actual is the new prediction.
type Misprediction struct {
	Tick   int64
	Entity ID
	// Kind is the name of its struct. Field is the first that differed, such as "Pos.X", and is
	// empty if one side had no such entity.
	Kind, Field string
	// Predicted and Actual are the field's two values, or else "present" and "absent".
	Predicted, Actual string
	Cause             Cause
}

// String gives the whole report on one line.
func (m Misprediction) String() string {
	name := m.Kind
	if m.Field != "" {
		name += "." + m.Field
	}
	return fmt.Sprintf("tick %d: %s of entity %d was predicted %s and is %s; likely cause: %v", m.Tick, name, m.Entity, m.Predicted, m.Actual, m.Cause)
}

func misprediction(m predict.Misprediction, pages *schema.Pages) Misprediction {
	l := m.Kind.Layout
	out := Misprediction{Tick: m.Tick, Entity: ID(m.ID), Kind: l.Name, Predicted: "present", Actual: "absent", Cause: Cause(m.Cause)}
	if m.Column >= 0 {
		out.Field = l.Columns[m.Column].Name
		out.Predicted, out.Actual = l.Contrast(pages, m.Predicted, m.Actual, m.Column)
	} else if m.Predicted == nil {
		out.Predicted, out.Actual = out.Actual, out.Predicted
	}
	return out
}
