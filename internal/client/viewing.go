package client

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/state"
)

// viewing follows whom a spectator views as. A change shows when render time reaches the snapshot
// that began it, since the new player's entities are not drawn before.
type viewing struct {
	shown, next state.Player
	from        int64
}

func (v *viewing) at(render clock.Time) state.Player {
	if render >= clock.At(v.from) {
		v.shown = v.next
	}
	return v.shown
}

func (in inbound) ViewingAs(who state.Player, tick int64) {
	v := &in.session.news.viewing
	v.next = who
	v.from = tick
	in.session.sim.ViewAs(who)
}
