package main

import (
	"time"

	"github.com/hindcast/hindcast/transport"
)

// A queue holds datagrams in order of arrival and reuses their memory. When full it drops.
type queue struct {
	ring        []transport.Datagram
	first, size int
}

func newQueue(datagrams int) queue {
	q := queue{ring: make([]transport.Datagram, datagrams)}
	for i := range q.ring {
		q.ring[i].Data = make([]byte, 0, transport.MaxDatagram)
	}
	return q
}

func (q *queue) push(from transport.Addr, data []byte, at time.Time) {
	if q.size < len(q.ring) {
		d := &q.ring[(q.first+q.size)%len(q.ring)]
		*d = transport.Datagram{Addr: from, Data: append(d.Data[:0], data...), At: at}
		q.size++
	}
}

func (q *queue) pop(now time.Time) (transport.Datagram, bool) {
	d := q.ring[q.first]
	if q.size == 0 || d.At.After(now) {
		return transport.Datagram{}, false
	}
	q.first, q.size = (q.first+1)%len(q.ring), q.size-1
	return d, true
}

// A wire is a client's endpoint: a lossless link with a fixed delay each way.
type wire struct {
	addr     transport.Addr
	delay    time.Duration
	up, down queue
}

func (w *wire) Receive(now time.Time) (transport.Datagram, bool) { return w.down.pop(now) }

func (w *wire) Send(now time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		w.up.push(w.addr, d.Data, now.Add(w.delay))
	}
}

func (*wire) Close() error { return nil }

// A network is the server's endpoint. It costs the server one copy of each datagram that it sends.
type network struct {
	wires []*wire
	next  int // the wire being read
}

func (n *network) dial(roundTrip time.Duration) *wire {
	room := int(roundTrip.Seconds()*tickRate) + 8
	w := &wire{transport.Addr{Conn: uint64(len(n.wires) + 1)}, roundTrip / 2, newQueue(room), newQueue(room)}
	n.wires = append(n.wires, w)
	return w
}

func (n *network) Receive(now time.Time) (transport.Datagram, bool) {
	for ; n.next < len(n.wires); n.next++ {
		if d, ok := n.wires[n.next].up.pop(now); ok {
			return d, true
		}
	}
	n.next = 0
	return transport.Datagram{}, false
}

func (n *network) Send(now time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		if i := int(d.Addr.Conn) - 1; i < len(n.wires) {
			n.wires[i].down.push(transport.Addr{}, d.Data, now.Add(n.wires[i].delay))
		}
	}
}

func (*network) Close() error { return nil }
