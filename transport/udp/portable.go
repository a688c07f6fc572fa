package udp

import (
	"errors"
	"net"
	"time"

	"github.com/hindcast/hindcast/transport"
)

const (
	// sendLimit bounds a batch's wait on a system that blocks when its send buffer is full.
	sendLimit = 20 * time.Millisecond
	// errorsBeforePause is how many reads may fail in a row before the reader stops spinning.
	errorsBeforePause = 1000
)

// A portableSocket uses only package net: a goroutine wakes for each datagram and stamps it.
type portableSocket struct {
	conn *net.UDPConn
	e    *Endpoint
}

func newPortableSocket(conn *net.UDPConn, e *Endpoint) (socket, error) {
	s := &portableSocket{conn, e}
	go s.read()
	return s, nil
}

// read carries on after any error until the socket is closed: Windows reports long datagrams and
// ICMP answers as errors.
func (s *portableSocket) read() {
	buf := make([]byte, transport.MaxDatagram+1)
	for failed := 0; ; {
		n, from, err := s.conn.ReadFromUDPAddrPort(buf)
		switch {
		case err == nil:
			failed = 0
			s.e.deliver(unmap(from), buf[:n], time.Now())
		case errors.Is(err, net.ErrClosed):
			return
		case failed < errorsBeforePause:
			failed++
		default:
			failed = 0
			time.Sleep(time.Millisecond)
		}
	}
}

func (s *portableSocket) collect(time.Time) {}

func (s *portableSocket) send(batch []transport.Datagram) {
	if s.conn.SetWriteDeadline(time.Now().Add(sendLimit)) != nil {
		return
	}
	for i := range batch {
		if to, ok := s.e.destination(&batch[i]); ok {
			_, _ = s.conn.WriteToUDPAddrPort(batch[i].Data, to) // a failure is a lost datagram
		}
	}
}

func (s *portableSocket) close() error { return s.conn.Close() }
