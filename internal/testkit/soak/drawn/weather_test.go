package drawn

import (
	"cmp"
	"time"

	"github.com/hindcast/hindcast"
)

const (
	// settleFor is the time that settling may take beside that of the bytes owed: a timeout, and a resume.
	settleFor = 15 * time.Second
	// floorBytes is the most that a snapshot of a world at rest may take, encryption included.
	floorBytes = 50
	// restingRelayBytes is what it takes besides to say that one player's relayed input is as it was.
	restingRelayBytes = 6
	// Where snapshots are many ticks apart it takes more: a head, and so many bits for each tick.
	relayHeadBytes, restingRelayBits = 3, 3
)

// storm has the players join, on any links, and brings mishaps.
func (m *match) storm() {
	d := m.faults
	m.join()
	for len(m.players) < m.plan.players && !d.oneIn(4) {
		m.join()
	}
	between := pick(d, time.Second, 3*time.Second, 8*time.Second)
	end := m.start.Add(stormFor)
	for m.Now().Before(end) && m.failures[m.flaw] == "" {
		m.run(min(d.upTo(between), end.Sub(m.Now())), nil)
		if len(m.players) < m.plan.players {
			m.join()
		} else if m.Now().Before(end) && !m.has("calm") {
			m.mishap(pick(d, m.players...))
		}
	}
}

func (m *match) mishap(p *player) {
	d := m.faults
	what := pick(d, "outage", "outage", "long outage", "long outage", "hide", "hide", "freeze", "stall", "address", "link", "leave")
	span := d.upTo(pick(d, 300*ms, 1500*ms))
	if what == "long outage" || what == "hide" && d.oneIn(2) {
		span += m.timeout
	}
	if !p.seated() || p.gone() || p.frames == 0 {
		return
	}
	m.note("%s: %s, %v", p.name, what, span)
	switch what {
	case "outage", "long outage":
		p.Outage(span)
		p.interrupt(span)
	case "hide":
		p.Hide(span)
		p.interrupt(span)
	case "freeze":
		p.Freeze(span)
		p.interrupt(span)
	case "stall":
		m.Stall(span)
		for _, p := range m.players {
			p.interrupt(span)
		}
	case "address":
		p.Rebind(true)
		p.interrupt(2 * p.link.slowest())
	case "link":
		p.setLink(anyLink(d))
	case "leave":
		if p.index > 0 {
			p.left = true
			must(0, p.Client.Close())
		}
	}
}

// clear mends the worst links, so that what is timed is checked under every load, and plays to the end.
func (m *match) clear() {
	for _, p := range m.players {
		if !p.link.clean() {
			p.setLink(p.link.mild(m.faults))
		}
	}
	if m.flaw == connected {
		m.Server.Kick(m.players[0].who, "a flaw")
	}
	m.run(time.Minute, func() bool { return !m.playing(m.tick) })
	m.note("play stops")
}

// settle waits for all that is owed, for as long as its bytes can take.
func (m *match) settle() {
	limit := settleFor
	for _, p := range m.players {
		limit = max(limit, settleFor+p.timeToCatchUp())
	}
	m.run(limit, func() bool { return m.tick%m.ticks(250*ms) == 0 && m.owed() == "" })
	if owed := m.owed(); !m.holds(converges, owed == "") {
		m.fail(converges, "after %v, %s", limit, owed)
	}
}

func (m *match) owed() string {
	for _, p := range m.players {
		if p.gone() {
			continue
		}
		if p.Client.State() != hindcast.StatePlaying || m.Now().Before(p.troubleEnds) {
			return p.name + " is not back in play"
		}
		for _, f := range m.features {
			if owed := f.owed(p); owed != "" {
				return p.name + " " + owed
			}
		}
	}
	return ""
}

// rest measures the traffic of a world in which nothing changes. It may take a few seconds to fall: until
// what has arrived is acknowledged, and what may be shed has expired.
func (m *match) rest() {
	if m.failures[converges] != "" {
		return
	}
	m.note("settled")
	floor := 0.0
	for _, p := range m.players {
		if !p.gone() {
			relayBytes := max(restingRelayBytes, relayHeadBytes+restingRelayBits*m.tickRate/p.snapshotRate/8)
			floor += float64((floorBytes + relayBytes*m.relayedOwners()) * p.snapshotRate)
		}
	}
	m.run(3*time.Second, func() bool {
		for _, p := range m.players {
			if !p.gone() && !p.Counted() {
				return false
			}
		}
		return true
	})
	sent := 0.0
	for range 4 {
		before := m.bytesDown()
		m.run(time.Second, nil)
		sent = m.bytesDown() - before
		if sent <= floor+1 {
			break
		}
	}
	if !m.holds(quiet, sent <= floor+1) {
		m.fail(quiet, "%.0f bytes were sent in a second of rest, where %.0f would do", sent, floor)
	}
}

// relayedOwners is the most players and bots whose input one player is sent.
func (m *match) relayedOwners() int {
	owners := map[hindcast.PlayerID]bool{}
	for _, e := range m.ledger.entries {
		if who := cmp.Or(e.bot, e.owner.id()); e.relayed && e.removed == 0 && who != 0 {
			owners[who] = true
		}
	}
	return len(owners)
}

// bytesDown is what the simulated links have been given for all players. The lab reports it as a rate.
func (m *match) bytesDown() float64 {
	var counted time.Duration
	for _, p := range m.players {
		if !p.counted.IsZero() {
			counted += cmp.Or(p.closed, m.Now()).Sub(p.counted)
		}
	}
	return m.Report().DownBytesPerS * counted.Seconds()
}
