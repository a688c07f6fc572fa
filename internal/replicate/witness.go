package replicate

import "github.com/hindcast/hindcast/internal/state"

// A Witness is told what players are sent.
type Witness interface {
	// Selected comes as a player's snapshot is begun, and Sighted for each entity that it gains or loses.
	Selected(who state.Player)
	Sighted(state.Sighting)
}

// SetWitness sets the one witness, or with nil none.
func (x *Interest) SetWitness(w Witness) { x.witness = w }

// tell tells the witness that a replica has begun or ended.
func (t *Table) tell(h handle, sent bool) {
	if w := t.outlook.interest.witness; w != nil && state.MayHide(t.sectionOf(h).kind) {
		w.Sighted(t.sighting(h, sent))
	}
}

func (t *Table) sighting(h handle, sent bool) state.Sighting {
	s := t.slotOf(h)
	return state.Sighting{Who: t.seat.ID, ID: s.id, Index: s.index, Sent: sent}
}

// Recount gives a witness who has come late all that the client is being sent.
func (t *Table) Recount(to Witness) {
	for index := range t.byIndex.sent.all {
		if h := t.byIndex.get(int32(index)); state.MayHide(t.sectionOf(h).kind) {
			to.Sighted(t.sighting(h, true))
		}
	}
}

func (t *Table) tellClosed() {
	for index := range t.byIndex.sent.all {
		t.tell(t.byIndex.get(int32(index)), false)
	}
}
