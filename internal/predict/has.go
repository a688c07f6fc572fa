package predict

import "github.com/hindcast/hindcast/internal/state"

// Has implements sim.Samples.
func (m *Mirror) Has(id state.ID) bool {
	r := m.byID[id]
	return r != nil && r.live()
}
