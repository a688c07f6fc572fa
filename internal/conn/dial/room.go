package dial

import (
	"time"

	"github.com/hindcast/hindcast/transport"
)

// Room returns how many bytes of sealed datagrams the transport can take now without queueing, or
// transport.Unlimited.
func (c *Client) Room(now time.Time) (wireBytes int) {
	return transport.Room(c.config.Endpoint, now, transport.Addr{})
}
