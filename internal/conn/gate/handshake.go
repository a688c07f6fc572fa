package gate

import (
	"crypto/subtle"
	"encoding/binary"
	"hash"
	"io"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/secure"
)

// A cookie is good in the period that issued it and the next.
const cookiePeriod = 30 * time.Second

// What a signature is for, so that none can stand in for another.
const (
	signCookie = iota
	signPath
	signSource
)

// An opening names a first message, so that a repeat gets the same reply and costs no key work.
type opening struct {
	from      route
	ephemeral [32]byte
}

// A signer makes MACs under the gate's secret, without allocating.
type signer struct {
	mac    hash.Hash
	buffer [128]byte
}

func (s *signer) sign(purpose byte, r route, n uint64, extra [32]byte) [16]byte {
	ip := r.addr.IP.Addr().As16()
	b := append(append(s.buffer[:0], purpose), ip[:]...)
	b = binary.BigEndian.AppendUint16(b, r.addr.IP.Port())
	for _, v := range [...]uint64{uint64(r.endpoint), r.addr.Conn, n} {
		b = binary.BigEndian.AppendUint64(b, v)
	}
	s.mac.Reset()
	s.mac.Write(append(b, extra[:]...))
	return [16]byte(s.mac.Sum(b[:0]))
}

// handshake answers a first message, and returns false if it is junk.
func (g *Gate) handshake(from route, first secure.Init) bool {
	if first.Version != secure.Version {
		g.count.refusals[admit.WrongProtocol].Add(1)
		g.answer(from, first.AppendAnswer(g.message[:0], secure.TypeVersion, []byte{secure.Version}))
		return true
	}
	period := uint64(g.clock.age() / cookiePeriod)
	cookie := g.signer.sign(signCookie, from, period, first.Ephemeral)
	if !same(cookie, first.Cookie) && !same(g.signer.sign(signCookie, from, period-1, first.Ephemeral), first.Cookie) {
		g.count.cookies.Add(1)
		g.answer(from, first.AppendAnswer(g.message[:0], secure.TypeCookie, cookie[:]))
		return true
	}
	key := opening{from, first.Ephemeral}
	if reply, ok := g.replies[key]; ok {
		g.answer(from, reply)
		return true
	}
	if !g.limits.allowHandshake(g.source(from), g.clock.age()) {
		g.count.limited.Add(1)
		return true
	}
	g.count.handshakes.Add(1)
	if _, err := io.ReadFull(g.config.Rand, g.message[:4]); err != nil {
		return false
	}
	id := binary.BigEndian.Uint32(g.message[:])
	for g.conns[id] != nil { // ends within len(g.conns) steps
		id++
	}
	session, reply, err := secure.Respond(first, g.config.Key, id, g.config.Rand, g.config.Audit)
	if err != nil {
		return false
	}
	c := &Conn{gate: g, id: id, opening: key, session: session, route: from, heard: g.clock.now}
	g.conns[id] = c
	g.replies[key] = reply
	g.count.conns.Add(1)
	g.schedule(halfOpen, c)
	g.answer(from, reply)
	return true
}

func same(a, b [16]byte) bool { return subtle.ConstantTimeCompare(a[:], b[:]) == 1 }

func (g *Gate) answer(to route, datagram []byte) {
	g.out.add(g, to, append(g.out.reserve(len(datagram)), datagram...))
}
