package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A change of map may take many snapshots to arrive. Until an entity has been sent on the new map it is stale,
// and is neither drawn nor predicted nor read.

func (m *Mirror) stale(r *Replica) bool {
	return r.samples.NewestTick() < m.mapTick && !r.Kind.Singleton
}

// changeMap follows the server's change of map.
func (p *Predictor) changeMap(tick int64) {
	m := p.mirror
	m.mapTick = tick
	m.canvas = nil // what rests there is of the last
	// One that came on the new map in an earlier snapshot, which was not reconciled, is still predicted as on the last.
	for _, r := range m.predicted {
		r.late = r.late || !m.stale(r) && r.samples.NewestTick() < p.receipt.Tick
	}
	p.sim.ChangeMap(tick, func(e *state.Entity) bool {
		r := m.Find(e.ID)
		return r != nil && m.stale(r) && !e.Private() || r == nil && e.Born <= tick
	})
}

// HasSingletons reports whether the client has the present map's singletons, setups among them.
func (m *Mirror) HasSingletons(game *schema.Game) bool {
	current := func(r *Replica) bool { return r.samples.NewestTick() >= m.mapTick }
	return !slices.ContainsFunc(game.Kinds, func(k *schema.Kind) bool {
		return k.Singleton && !slices.ContainsFunc(m.kinds[k.Index].all, current)
	})
}
