package degrade

import (
	"time"

	"github.com/hindcast/hindcast/transport"
)

// Room implements [transport.Limiter] with the inner endpoint's answer. The simulated link stands
// for the network, whose queues no sender is told of, so what it holds does not count.
func (e *Endpoint) Room(now time.Time, to transport.Addr) (bytes int) {
	return transport.Room(e.inner, now, to)
}
