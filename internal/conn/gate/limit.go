package gate

import (
	"encoding/binary"
	"net/netip"
	"time"
)

// sources is the size of the tables of limits. Sources are spread over it by a keyed hash, so it
// never grows, and nobody can choose whose allowance to share.
const sources = 4096

// A rate allows a burst of events and then one every so often.
type rate struct {
	every time.Duration
	burst int
}

var (
	sourceHandshakes = rate{10 * time.Millisecond, 64}
	allHandshakes    = rate{2 * time.Millisecond, 256}
	sourceGuesses    = rate{2 * time.Second, 10}
)

// A bucket is the age of the gate at which its whole burst will be available again.
type bucket time.Duration

// used returns how much of the burst is spent.
func (b bucket) used(r rate, age time.Duration) int {
	return int((max(time.Duration(b)-age, 0) + r.every - 1) / r.every)
}

func (b *bucket) spend(r rate, age time.Duration) {
	*b = bucket(max(time.Duration(*b), age) + r.every)
}

type limits struct {
	all                 bucket
	handshakes, guesses [sources]bucket
}

// allowHandshake spends one handshake if the source may have it. The second half of the overall
// burst is kept for sources that have been quiet, so that a few busy ones cannot shut them out.
func (l *limits) allowHandshake(source int, age time.Duration) bool {
	own, all := l.handshakes[source].used(sourceHandshakes, age), l.all.used(allHandshakes, age)
	if own >= sourceHandshakes.burst || all >= allHandshakes.burst ||
		all >= allHandshakes.burst/2 && time.Duration(l.handshakes[source]) > max(age-time.Second, 0) {
		return false
	}
	l.handshakes[source].spend(sourceHandshakes, age)
	l.all.spend(allHandshakes, age)
	return true
}

// source returns the place in the tables of r's IPv4 address, IPv6 /64 or in-process peer.
func (g *Gate) source(r route) int {
	if ip := r.addr.IP.Addr().Unmap(); ip.IsValid() {
		r = route{}
		r.addr.IP = netip.AddrPortFrom(netip.PrefixFrom(ip, min(ip.BitLen(), 64)).Masked().Addr(), 0)
	}
	sum := g.signer.sign(signSource, r, 0, [32]byte{})
	return int(binary.BigEndian.Uint16(sum[:]) % sources)
}
