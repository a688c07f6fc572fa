package server

import (
	"time"

	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/control"
	"github.com/hindcast/hindcast/internal/world"
)

// skipAllowance is the further delay that a client may claim while its snapshots leave entities out.
const skipAllowance = 100 * time.Millisecond

func (m *Match) receive(p *Player, now time.Time) {
	if !p.online {
		return
	}
	for p.online && p.table != nil {
		packet, ok := p.conn.Receive()
		if !ok {
			break
		}
		if !m.read(p, packet, now) {
			p.fault |= command.Malformed
			m.Disconnect(p, admit.Ending{Reason: admit.Violation, Detail: "a packet was malformed"}, now)
		}
	}
	if e, ended := p.conn.Ended(now); ended && p.online {
		m.Disconnect(p, e, now)
	}
}

// read takes one packet, and reports false if it is malformed.
func (m *Match) read(p *Player, packet admit.Packet, now time.Time) bool {
	w, r := m.World, &m.reader
	r.Reset(packet.Data)
	if !p.link.ReadHeader(r, packet.Seq, packet.At, &p.session) {
		return !r.Failed()
	}
	p.started = true
	p.in.Read(r)
	for message, ok := p.in.Next(r); ok && p.online; message, ok = p.in.Next(r) {
		if !m.obey(p, message, now) {
			return false
		}
	}
	if m.bundle.Read(r, w.Game.Input, w.Now, p.buffer.Received); r.Failed() {
		return false
	}
	if w.Barrier > w.First && p.table.Acknowledged() < w.Barrier {
		for i := range m.bundle.Commands {
			w.Game.Input.Neutral(m.bundle.Commands[i].Row) // made for the last map
		}
	}
	p.judge.Slack = p.interval(w) + w.Rate.Ticks(p.settings.Delay)
	if p.table.Skipped >= 0 && w.Now-p.table.Skipped < w.Rate.Ticks(10*time.Second) {
		p.judge.Slack += w.Rate.Ticks(skipAllowance)
	}
	first, fault := p.buffer.Add(&m.bundle, w.Now, &p.judge)
	p.fault |= fault
	if early := m.due(first).Sub(packet.At); first != 0 && (p.receipt.Worst == 0 || early < p.receipt.Early) {
		p.receipt.Worst, p.receipt.Early = first, early
	}
	return true
}

// obey acts on a reliable message, and reports false if it is malformed.
func (m *Match) obey(p *Player, message []byte, now time.Time) bool {
	switch message[0] {
	case control.TagSettings:
		m.nested.Reset(message[1:])
		p.settings = m.config.Bounds.Grant(control.ReadSettings(&m.nested))
		return !m.nested.Failed()
	case control.TagValue:
		if !p.requests.push(message[1:]) {
			p.fault |= command.TooChatty
			m.Disconnect(p, admit.Ending{Reason: admit.Violation, Detail: "too many requests"}, now)
		}
		return true
	}
	return false
}

// Limits on one player's requests. Those beyond the rate wait their turn.
const (
	RequestsPerSecond = 60
	requestBurst      = 16
	maxRequests       = 1024
	maxRequestBytes   = 1 << 19
)

type requests struct {
	bytes []byte
	sizes []int
	spent int64 // requests served, times the tick rate, less what time has restored
	row   []int64
}

func (q *requests) push(request []byte) bool {
	if len(q.sizes) == maxRequests || len(q.bytes)+len(request) > maxRequestBytes {
		return false
	}
	q.bytes, q.sizes = append(q.bytes, request...), append(q.sizes, len(request))
	return true
}

func (m *Match) serveRequests(p *Player, now time.Time) {
	w, q := m.World, &p.requests
	q.spent = max(q.spent-RequestsPerSecond, 0)
	for len(q.sizes) > 0 && q.spent < requestBurst*int64(w.Rate) {
		m.nested.Reset(q.bytes[:q.sizes[0]])
		index, row, valid := control.ReadValue(&m.nested, w.Game.Requests, q.row)
		if m.nested.Failed() {
			*q, p.fault = requests{}, p.fault|command.Malformed
			m.Disconnect(p, admit.Ending{Reason: admit.Violation, Detail: "a request was malformed"}, now)
			return
		}
		if !valid {
			p.fault |= command.OutOfRange
		}
		m.happen(world.Happening{What: world.Requested, Who: p.ID, Request: index, Row: row})
		q.bytes, q.sizes = q.bytes[:copy(q.bytes, q.bytes[q.sizes[0]:])], q.sizes[:copy(q.sizes, q.sizes[1:])]
		q.row, q.spent = row, q.spent+int64(w.Rate)
	}
}
