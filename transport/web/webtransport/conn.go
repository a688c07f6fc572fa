package webtransport

import (
	"errors"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	wt "github.com/quic-go/webtransport-go"
)

// flushTime is what a closing session gives its last datagrams.
const flushTime = 50 * time.Millisecond

// A conn implements hub.Conn.
type conn struct {
	session *wt.Session
	quic    *quic.Conn
	window  *window
}

func (c conn) Read() ([]byte, error) { return c.session.ReceiveDatagram(c.session.Context()) }

func (c conn) Room(now time.Time) int { return c.window.room(now, c.quic.ConnectionStats()) }

func (c conn) Ready() error {
	ctx := c.session.Context()
	for !c.window.open(c.quic.ConnectionStats()) {
		select {
		case <-c.window.changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (c conn) Write(data []byte) error {
	c.window.add(time.Now(), len(data), c.quic.ConnectionStats())
	err := c.session.SendDatagram(data)
	if _, lost := errors.AsType[*quic.DatagramTooLargeError](err); lost {
		c.window.remove()
		return nil
	}
	return err
}

func (c conn) Finish() { time.Sleep(flushTime) }

func (c conn) Abort() { _ = c.quic.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "") }
