package record

import (
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A Difference is the first thing in which a re-run tick is not the recorded one.
type Difference struct {
	Entity          state.ID
	Kind, Field     string
	Recorded, Rerun string
}

func compareWorld(recorded *Frame, w *state.World) *Difference {
	for i, k := range w.Game.Kinds {
		if d := compareEntities(k.Layout, recorded.Kinds[i], w.Of(k)); d != nil {
			return d
		}
	}
	return nil
}

func compareOutput(g *schema.Game, recorded, rerun *Frame) *Difference {
	if d := compareEvents(func(i int) *schema.Layout { return g.Events[i].Layout }, recorded.Events, rerun.Events); d != nil {
		return d
	}
	if d := compareEvents(func(i int) *schema.Layout { return g.Messages[i] }, unpacked(g, recorded.Messages), unpacked(g, rerun.Messages)); d != nil {
		return d
	}
	if recorded.Hash != rerun.Hash {
		return &Difference{Recorded: fmt.Sprintf("%08x", recorded.Hash), Rerun: fmt.Sprintf("%08x", rerun.Hash)}
	}
	return nil
}

func unpacked(g *schema.Game, messages []state.Event) []state.Event {
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Row = g.Messages[messages[i].Type].Unpack(nil, messages[i].Row)
	}
	return messages
}

func missing(l *schema.Layout, id state.ID) *Difference {
	return &Difference{Entity: id, Kind: l.Name, Recorded: "present", Rerun: "absent"}
}

func extra(l *schema.Layout, id state.ID) *Difference {
	return &Difference{Entity: id, Kind: l.Name, Recorded: "absent", Rerun: "present"}
}

func compareEntities(l *schema.Layout, recorded []Entity, rerun []*state.Entity) *Difference {
	for i := range max(len(recorded), len(rerun)) {
		switch {
		case i == len(rerun) || i < len(recorded) && recorded[i].ID < rerun[i].ID:
			return missing(l, recorded[i].ID)
		case i == len(recorded) || recorded[i].ID > rerun[i].ID:
			return extra(l, rerun[i].ID)
		}
		a, b := &recorded[i], rerun[i]
		switch d := compareRows(l, a.ID, a.Row, b.Row); {
		case d != nil:
			return d
		case a.Owner != b.Owner:
			return &Difference{a.ID, l.Name, "(owner)", fmt.Sprint(a.Owner), fmt.Sprint(b.Owner)}
		case a.Group != b.Group:
			return &Difference{a.ID, l.Name, "(group)", fmt.Sprint(a.Group), fmt.Sprint(b.Group)}
		}
	}
	return nil
}

func compareEvents(layout func(int) *schema.Layout, recorded, rerun []state.Event) *Difference {
	for i := range max(len(recorded), len(rerun)) {
		switch {
		case i == len(rerun) || i < len(recorded) && recorded[i].Type != rerun[i].Type && len(recorded) >= len(rerun):
			return missing(layout(recorded[i].Type), 0)
		case i == len(recorded) || recorded[i].Type != rerun[i].Type:
			return extra(layout(rerun[i].Type), rerun[i].Source)
		}
		if d := compareRows(layout(rerun[i].Type), rerun[i].Source, recorded[i].Row, rerun[i].Row); d != nil {
			return d
		}
	}
	return nil
}

func compareRows(l *schema.Layout, id state.ID, recorded, rerun []int64) *Difference {
	column := l.Differs(recorded, rerun, schema.Server)
	if column < 0 {
		return nil
	}
	return &Difference{id, l.Name, l.Columns[column].Name, l.Format(clamped(l, recorded), column), l.Format(rerun, column)}
}
