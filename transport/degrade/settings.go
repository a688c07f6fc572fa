package degrade

import (
	"errors"
	"time"

	"github.com/hindcast/hindcast/internal/conn/netsim"
)

// Conditions are the parts of a link that a settings panel shows. With a trace file they come on
// top of what it recorded.
type Conditions struct {
	// RoundTrip is the added delay, half in each direction.
	RoundTrip time.Duration
	// Jitter is the most that one direction's delay strays either way.
	Jitter time.Duration
	// Loss is the share of datagrams lost in each direction, from 0 to 1.
	Loss float64
}

// Set replaces the link, from the next datagram on. Datagrams already held keep their times.
// After an error the link is as it was.
func (e *Endpoint) Set(link string) error {
	parsed, err := netsim.Parse(link)
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.setLink(parsed)
	return nil
}

// Conditions returns the link's round trip, jitter and loss.
func (e *Endpoint) Conditions() Conditions {
	e.mu.Lock()
	defer e.mu.Unlock()
	return Conditions{RoundTrip: e.link.RTT, Jitter: e.link.Jitter, Loss: e.link.Loss}
}

// SetConditions is like Set, but changes the round trip, jitter and loss and keeps the rest.
func (e *Endpoint) SetConditions(c Conditions) error {
	if min(c.RoundTrip, c.Jitter) < 0 || max(c.RoundTrip, c.Jitter) > netsim.MaxDelay {
		return errors.New("round trip and jitter must be from 0 to 10 minutes")
	}
	if inRange := c.Loss >= 0 && c.Loss <= 1; !inRange {
		return errors.New("loss must be a share from 0 to 1")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.setLink(e.link.With(c.RoundTrip, c.Jitter, c.Loss))
	return nil
}

func (e *Endpoint) setLink(link netsim.Link) {
	e.link = link
	for _, p := range e.peers {
		p.setLink(e.latest, link)
	}
	if e.crowd != nil {
		e.crowd.setLink(e.latest, link)
	}
}
