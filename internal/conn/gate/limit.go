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

	// A join with a password is four times the work, so fewer fit in the same share of a core.
	passwordHandshakes = rate{8 * time.Millisecond, 128}
	// Exchanges have a limit of their own, or handshakes could be saved up and finished together.
	allExchanges = rate{8 * time.Millisecond, 64}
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

// guesses is one source's allowance of wrong passwords.
type guesses struct {
	bucket    bucket
	undecided int // exchanges that were charged, and may yet end in a proof
}

func (g *guesses) spent(age time.Duration) bool {
	return g.bucket.used(sourceGuesses, age) >= sourceGuesses.burst
}

func (g *guesses) charge(age time.Duration) {
	g.bucket.spend(sourceGuesses, age)
	g.undecided++
}

// decide settles a charge, and gives it back if the password was right.
func (g *guesses) decide(right bool) {
	g.undecided--
	if right {
		g.bucket -= bucket(sourceGuesses.every)
	}
}

type limits struct {
	overall        rate // of handshakes
	all, exchanges bucket
	handshakes     [sources]bucket
	guesses        []guesses // by source, and nil without a password
}

func newLimits(password bool) limits {
	if password {
		return limits{overall: passwordHandshakes, guesses: make([]guesses, sources)}
	}
	return limits{overall: allHandshakes}
}

// allowExchange spends one password exchange, if there is one to spend.
func (l *limits) allowExchange(age time.Duration) bool {
	if l.exchanges.used(allExchanges, age) >= allExchanges.burst {
		return false
	}
	l.exchanges.spend(allExchanges, age)
	return true
}

// allowHandshake spends one handshake if the source may have it. The second half of the overall
// burst is kept for sources that have been quiet, so that a few busy ones cannot shut them out.
func (l *limits) allowHandshake(source int, age time.Duration) bool {
	own, all := l.handshakes[source].used(sourceHandshakes, age), l.all.used(l.overall, age)
	if own >= sourceHandshakes.burst || all >= l.overall.burst ||
		all >= l.overall.burst/2 && time.Duration(l.handshakes[source]) > max(age-time.Second, 0) {
		return false
	}
	l.handshakes[source].spend(sourceHandshakes, age)
	l.all.spend(l.overall, age)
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
