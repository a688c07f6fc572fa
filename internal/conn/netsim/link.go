// Package netsim simulates bad networks. It has no clock and no goroutine: time is a parameter
// and chance comes from a seed, so a run gives the same result on every CPU.
//
// A [Link] describes a network, a [Pipe] applies it to one direction of one client's traffic,
// and a [Queue] holds the packets of any number of pipes until they arrive. A [Network] joins
// them into a server's endpoint and its clients'.
package netsim

import "time"

// MaxDelay is the longest round trip or jitter that a link may have.
const MaxDelay = 10 * time.Minute

// A Link describes the network between one client and the server. Each direction suffers it
// independently. The zero Link is perfect. Copies may be shared between goroutines.
type Link struct {
	// RTT is the round trip, half in each direction. It adds to a round-trip trace's.
	RTT time.Duration
	// Jitter is the most that one packet's delay strays either way. No delay goes below zero.
	Jitter time.Duration
	// Loss, Dup and Reorder are the shares of packets, from 0 to 1, that are lost, delivered
	// twice, and held back for later ones to pass.
	Loss, Dup, Reorder float64
	// Burst is the mean length of a run of lost packets. Loss stays the overall share. Zero, or
	// a length that independent losses reach anyway, leaves them independent.
	Burst float64
	// RateBitsPerS limits throughput, IP and UDP headers included. Zero is no limit.
	RateBitsPerS int64

	delays   *delayTrace
	capacity *capacityTrace
}

// Perfect reports whether the link delivers every packet once and at once.
func (l Link) Perfect() bool {
	l.Burst = 0
	return l == Link{}
}

// With returns the link with another round trip, jitter and loss.
func (l Link) With(rtt, jitter time.Duration, loss float64) Link {
	l.RTT, l.Jitter = rtt, jitter
	l.Loss = loss
	return l
}
