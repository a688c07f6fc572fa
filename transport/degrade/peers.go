package degrade

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/transport"
)

const (
	maxPeers   = 4096
	peerIdle   = time.Minute
	sweepEvery = 10 * time.Second
)

type peer struct {
	in, out    *netsim.Pipe[transport.Addr]
	made, seen time.Time
}

// peer returns the link to addr. Past maxPeers, newcomers share one link rather than go unserved.
func (e *Endpoint) peer(now time.Time, addr transport.Addr) *peer {
	p := e.peers[addr]
	switch {
	case p != nil:
	case len(e.peers) < maxPeers:
		p = e.newPeer(e.traceStart(now))
		e.peers[addr] = p
	default:
		if e.crowd == nil {
			e.crowd = e.newPeer(now)
		}
		p = e.crowd
	}
	p.seen = now
	return p
}

// traceStart returns when a new peer's trace starts. A client may send to the zero address and
// hear from the server's real one, and those two directions must keep in step.
func (e *Endpoint) traceStart(now time.Time) time.Time {
	if server := e.peers[transport.Addr{}]; server != nil && len(e.peers) == 1 {
		return server.made
	}
	return now
}

func (e *Endpoint) newPeer(now time.Time) *peer {
	return &peer{
		in:   netsim.NewPipe(now, e.link, e.seeds.Uint64(), &e.in, nil),
		out:  netsim.NewPipe(now, e.link, e.seeds.Uint64(), &e.out, nil),
		made: now,
	}
}

func (p *peer) setLink(now time.Time, link netsim.Link) {
	p.in.SetLink(now, link)
	p.out.SetLink(now, link)
}

// advance notes the time and forgets idle peers. What they still have in flight arrives.
func (e *Endpoint) advance(now time.Time) {
	if !now.After(e.latest) {
		return
	}
	e.latest = now
	if len(e.peers) == 0 || now.Sub(e.swept) < sweepEvery {
		return
	}
	e.swept = now
	for addr, p := range e.peers {
		if now.Sub(p.seen) > peerIdle {
			delete(e.peers, addr)
		}
	}
}
