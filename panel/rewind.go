package panel

import (
	"sync/atomic"
	"time"

	"github.com/hindcast/hindcast"
)

// A Switch is the request with which a panel asks the server to turn rewind on or off. The server ignores it until
// [Switch.Attach] is called.
type Switch struct {
	request *hindcast.Request[rewindWish]
	set     atomic.Pointer[func(on bool)]
}

type rewindWish struct{ On bool }

// NewSwitch adds the switch's request to a game.
func NewSwitch(g *hindcast.Game) *Switch {
	s := new(Switch)
	s.request = hindcast.NewRequest(g, func(_ *hindcast.Tick, _ hindcast.PlayerID, wish rewindWish) {
		if set := s.set.Load(); set != nil {
			(*set)(wish.On)
		}
	})
	return s
}

// Attach has the server call set for each request. It is called inside a tick, so it must call
// [hindcast.Server.SetRewind] from another goroutine. With package cli, give this method as Game.RewindSwitch,
// which sees to that.
func (s *Switch) Attach(set func(on bool)) { s.set.Store(&set) }

// noticeTime is how long the panel says that a wish was ignored.
const noticeTime = 8 * time.Second

// A rewindRequest is the latest wish that the server has not granted.
type rewindRequest struct {
	on bool
	// dueAt is when it should have been granted, and zero if there is none.
	dueAt time.Time
}

func (p *Panel) askRewind(on bool) {
	if p.config.Rewind.request.Send(p.config.Client, rewindWish{on}) == nil {
		p.rewind = rewindRequest{on, p.now.Add(time.Second + 2*p.stats.RoundTrip)}
	}
}

// followRewind forgets a wish once it is granted, so that another player's is not taken for a refusal.
func (p *Panel) followRewind() {
	if p.stats.Rewind == p.rewind.on || p.now.Sub(p.rewind.dueAt) > noticeTime {
		p.rewind = rewindRequest{}
	}
}

func (p *Panel) rewindIsOn() bool {
	if p.now.Before(p.rewind.dueAt) {
		return p.rewind.on
	}
	return p.stats.Rewind || p.stats.TickRate == 0
}

func (p *Panel) rewindWasRefused() bool {
	return !p.rewind.dueAt.IsZero() && !p.now.Before(p.rewind.dueAt)
}
