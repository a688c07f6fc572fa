package match

import (
	"slices"

	"github.com/hindcast/hindcast/internal/replicate"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// An Observer is told of each tick, and then of who is sent what of it.
type Observer interface {
	replicate.Witness
	// End comes after the tick.
	End()
	// Heard comes for each player whom an event reaches, if that depends on their sight. The tick's messages
	// are numbered after its events.
	Heard(who state.Player, item int)
}

// A Camera remembers the last moments of a match, for killcams.
type Camera interface {
	Observer
	// Cut returns a clip for one player, or nil if it cannot be sent.
	Cut(clip *sim.Clip, who state.Player) []byte
}

// observers are a match's journals and its camera.
type observers []Observer

func (all *observers) Selected(who state.Player) {
	for _, o := range *all {
		o.Selected(who)
	}
}

func (all *observers) Sighted(s state.Sighting) {
	for _, o := range *all {
		o.Sighted(s)
	}
}

func (all *observers) end() {
	for _, o := range *all {
		o.End()
	}
}

func (all *observers) heard(p *Player, e *state.Event, item int) {
	for i := 0; i < len(*all) && e.DependsOnSight(); i++ {
		(*all)[i].Heard(p.ID, item)
	}
}

// Observe adds a journal, and tells it what each player is being sent. The function that it returns takes it away.
func (m *Match) Observe(j Journal) (stop func()) {
	m.journals = append(m.journals, j)
	m.screens.observe(j)
	for _, p := range m.players {
		p.table.Recount(j)
	}
	return func() {
		m.journals = slices.DeleteFunc(m.journals, func(other Journal) bool { return other == j })
		m.screens.observers = slices.DeleteFunc(m.screens.observers, func(other Observer) bool { return other == j })
	}
}

func (x *screens) observe(o Observer) {
	x.observers = append(x.observers, o)
	x.match.interest.SetWitness(&x.observers)
}

func (x *screens) startCamera() {
	if m := x.match; m.config.NewCamera != nil {
		x.camera = m.config.NewCamera(m.Authority)
		x.observe(x.camera)
	}
}

// download queues a transfer for a player. A killcam is cut for each anew.
func (x *screens) download(p *Player, d *sim.Download) {
	data := d.Data
	if d.Clip != nil {
		data = x.camera.Cut(d.Clip, p.ID)
	}
	if d.Clip == nil || data != nil {
		p.transfers.Send(d.ID, d.Type, d.Row, data)
	}
}
