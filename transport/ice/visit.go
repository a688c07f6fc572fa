package ice

import (
	"context"
	"net/netip"
	"time"

	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/tools/meetsocket"
	"github.com/hindcast/hindcast/transport"
)

const (
	// visitLimit is how long a guest may take to find a path. A page may be busy starting.
	visitLimit = 30 * time.Second
	// leftGrace is how long a route may take to show here, after the guest has left the service.
	leftGrace = 2 * time.Second
	// idleLimit ends a link on which not even ICE's keepalives come.
	idleLimit = 20 * time.Second
	// doubtAfter is a silence that may mean that the host's own address has changed.
	doubtAfter = time.Second
	// settleTime is how long a browser may take to move from the relay to a direct path, or back.
	settleTime = 3 * time.Second
)

// A visit is the host's side of one introduction, and of the link that comes of it.
type visit struct {
	host    *Host
	standIn netip.Addr
	// messages is closed when the guest has left the service.
	messages <-chan meet.Message
	link     *link
	// fingerprint is that of a browser's certificate, or empty for a native guest.
	fingerprint string
}

// startVisit returns where to put the guest's messages. The guest's place is reserved.
func (h *Host) startVisit(conn meetsocket.Conn, number uint64, in meet.Introduction) chan<- meet.Message {
	messages := make(chan meet.Message, meet.MaxMessages)
	v := &visit{host: h, standIn: in.StandIn, messages: messages}
	in.RelayOnly = in.RelayOnly || h.config.RelayOnly
	tell := func(m meet.Message) {
		m.Guest = number
		conn.Write(m)
	}
	h.workers.Go(func() {
		defer h.release(in.StandIn)
		ctx, cancel := context.WithTimeout(h.ctx, attemptLimit)
		l, err := openLink(ctx, linkConfig{service: h.service, in: in, fingerprint: h.certificate.fingerprint, tell: tell})
		cancel()
		if err != nil {
			h.warn("cannot open a socket to a guest", err)
			tell(meet.Message{Failure: meet.HostBlocked})
			return
		}
		defer l.close()
		v.link = l
		v.run()
	})
	return messages
}

func (v *visit) run() {
	h := v.host
	if !v.awaitRoute() {
		if seen := v.link.findings(); h.ctx.Err() == nil && seen.Answered {
			h.warn("a guest found no path", seen.Verdict())
		}
		return
	}
	ctx, stop := context.WithCancel(h.ctx)
	defer stop()
	addr := v.link.currentRoute().addr
	if v.link.path() == transport.Relayed {
		addr = netip.AddrPortFrom(v.standIn, 0)
	}
	if v.fingerprint == "" {
		deliver, detach := h.attach(addr, v.link)
		defer detach()
		v.link.deliverTo(deliver)
		v.watch(ctx)
		return
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer stop()
		v.serveBrowser(ctx, addr)
	}()
	v.watch(ctx)
	stop()
	<-ended
}

// awaitRoute reports whether ICE found one.
func (v *visit) awaitRoute() bool {
	limit := time.After(visitLimit)
	for {
		select {
		case <-v.link.up:
			return true
		case m, ok := <-v.messages:
			if !ok {
				limit = time.After(leftGrace)
			}
			if !v.take(m, ok) {
				return false
			}
		case <-limit:
			return false
		case <-v.host.ctx.Done():
			return false
		}
	}
}

// take reports whether the visit may go on.
func (v *visit) take(m meet.Message, isOpen bool) bool {
	if !isOpen {
		v.messages = nil
		return true
	}
	if m.Credentials != nil && !v.link.findings().Answered {
		v.fingerprint = m.Credentials.Fingerprint
	}
	return v.link.take(m) == nil
}

// watch returns when the link is of no more use.
func (v *visit) watch(ctx context.Context) {
	ticker := time.NewTicker(doubtAfter / 2)
	defer ticker.Stop()
	relayedAt := time.Now()
	doubted := false
	for {
		select {
		case <-ctx.Done():
			return
		case m, ok := <-v.messages:
			v.take(m, ok) // a late candidate may give a browser a better path
		case now := <-ticker.C:
			silence := now.Sub(v.link.lastHeard())
			if silence > idleLimit {
				return
			}
			if silence > doubtAfter && !doubted {
				select {
				case v.host.doubt <- struct{}{}:
				default:
				}
			}
			doubted = silence > doubtAfter
			if v.link.path() == transport.Relayed {
				relayedAt = now
			} else if now.Sub(relayedAt) > settleTime {
				v.link.releaseRelay()
			}
		}
	}
}
