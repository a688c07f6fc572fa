package gate

import (
	"time"

	"github.com/hindcast/hindcast/transport"
)

// Room returns how many bytes of sealed datagrams the client's transport can take now without
// queueing, or transport.Unlimited. Datagrams in a Batch count only once it has been flushed.
func (c *Conn) Room(now time.Time) (wireBytes int) {
	c.mu.Lock()
	to := c.route
	c.mu.Unlock()
	return transport.Room(c.gate.config.Endpoints[to.endpoint], now, to.addr)
}
