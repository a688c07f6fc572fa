package link

import (
	"slices"
	"time"
)

// payloads are the sizes that are tried, from one that fits the smallest datagram that IPv4 promises to
// carry up to one that fits inside QUIC in a tunnel.
var payloads = [...]int{LeastPayload, 700, 940, MaxPayload}

// The sizes of a packet, in bytes.
const (
	// LeastPayload passes every path, and MaxPayload nearly every one.
	LeastPayload = 500
	MaxPayload   = 1100
	// OverheadBytes is the most that IP, UDP, our framing and the encryption add to a payload.
	OverheadBytes = 28 + 23

	// A size is given up when so many of it in a row are lost and a smaller one is then taken. An
	// outage looks the same, so larger sizes are tried again at once, and then ever more seldom.
	giveUpAfter = 12
	firstProbe  = 100 * time.Millisecond
	lastProbe   = 5 * time.Second
	// hopelessAfter is how often a size must fail, among smaller ones that pass, to be called blocked.
	hopelessAfter = 50
)

// Size finds the largest payload that the path carries. The zero value starts from the largest.
type Size struct {
	givenUp int // how many of the payloads, from the top
	// By size: those lost since one as large was taken, and how often a smaller was then taken.
	lost, failures [len(payloads)]int
	suspect        [len(payloads)]bool

	probes  int
	probeAt time.Time
}

// Payload is the most bytes that a packet should have.
func (s *Size) Payload() int { return payloads[len(payloads)-1-s.givenUp] }

func sizeOf(payload int) int {
	i, _ := slices.BinarySearch(payloads[:len(payloads)-1], payload)
	return i
}

func (s *Size) settle(wireBytes int, fate Fate, sentAt time.Time) {
	size := sizeOf(wireBytes - OverheadBytes)
	if fate != Taken {
		s.lost[size]++
		s.suspect[size] = true
		return
	}
	clear(s.lost[:size+1])
	clear(s.failures[:size+1])
	top := len(payloads) - 1
	s.givenUp = min(s.givenUp, top-size)
	for larger := size + 1; larger <= top; larger++ {
		if s.suspect[larger] {
			s.failures[larger]++
		}
		if s.lost[larger] >= giveUpAfter && larger <= top-s.givenUp {
			s.givenUp = top - size
			s.probes = 0
			s.probeAt = sentAt
		}
	}
	clear(s.suspect[:])
}

// Probe returns the size of a payload to send only to see whether it passes, or 0 if none is due.
func (s *Size) Probe(now time.Time) int {
	if s.givenUp == 0 || now.Before(s.probeAt) {
		return 0
	}
	s.probeAt = now.Add(min(firstProbe<<min(s.probes/len(payloads), 10), lastProbe))
	s.probes++
	return payloads[len(payloads)-1-(s.probes-1)%s.givenUp]
}

// Blocked reports whether payloads of a size have kept failing on a path that carries smaller ones.
func (s *Size) Blocked(payload int) bool { return s.failures[sizeOf(payload)] >= hopelessAfter }
