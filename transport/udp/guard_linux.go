package udp

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// chargedBytes is how much of its buffer the kernel counts for a full datagram.
	chargedBytes = 2304
	// floodPerMs is the datagrams that must not overflow the buffer during a nap.
	floodPerMs = 200
	maxNap     = 8 * time.Millisecond
	// restFor is how often a guard at rest looks whether the server is still reading.
	restFor = 100 * time.Millisecond
	// alertFor is how long it stays up after the buffer has been crowded.
	alertFor = 10 * time.Second
)

// A guard keeps a flood from overflowing a server's buffer in the kernel, where datagrams are dropped without regard to
// who sent them. Waking it costs as much as a small match's tick, so it rests while the server's own reads leave
// the buffer nearly empty.
type guard struct {
	running sync.WaitGroup
	crowd   int           // datagrams, that take a quarter of the buffer if they are full
	nap     time.Duration // between two reads of its own
	read    atomic.Bool   // the server has, since the guard last looked
	alarm   chan struct{}
}

func newGuard(bufferBytes int) *guard {
	nap := time.Duration(bufferBytes) * time.Millisecond / (floodPerMs * chargedBytes)
	return &guard{crowd: bufferBytes / chargedBytes / 4, nap: min(max(nap, time.Millisecond/2), maxNap), alarm: make(chan struct{}, 1)}
}

// serverRead notes that the server has emptied the buffer of so many datagrams.
func (g *guard) serverRead(datagrams int) {
	g.read.Store(true)
	if datagrams > g.crowd {
		g.rouse()
	}
}

func (g *guard) rouse() {
	select {
	case g.alarm <- struct{}{}:
	default:
	}
}

// watch runs until the socket is closed.
func (g *guard) watch(s *linuxSocket) {
	readable := []unix.PollFd{{Fd: int32(s.fd), Events: unix.POLLIN}}
	timer := time.NewTimer(restFor)
	defer timer.Stop()
	var alertUntil time.Time
	for !s.e.in.Closed() {
		if time.Now().After(alertUntil) && g.read.Swap(false) {
			timer.Reset(restFor)
			select {
			case <-g.alarm:
				alertUntil = time.Now().Add(alertFor)
			case <-timer.C:
			}
			continue
		}
		_, _ = unix.Poll(readable, 1000)
		if s.drain() > floodPerMs/4*int(g.nap/time.Microsecond)/1000 {
			alertUntil = time.Now().Add(alertFor)
			runtime.Gosched()
		} else {
			time.Sleep(g.nap)
		}
	}
}
