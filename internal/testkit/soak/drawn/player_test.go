package drawn

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

const (
	// recovery is how long after a mishap, a join or a change of link nothing is timed.
	recovery = 2 * time.Second
	// After a link has queued or dropped, or looked as if it did, a sender may for regrowth keep to leastBudget.
	regrowth    = 8 * time.Second
	leastBudget = 3000
	// datagramBytes is about what a snapshot takes with nothing in it, IP headers included.
	datagramBytes = 64
	// auditEvery is how often all of a player's entities are read.
	auditEvery = 100 * ms
)

// A player is one client, with the books that all features share.
type player struct {
	*lab.Player
	match        *match
	index        int
	name         string
	link         link
	frameRate    int
	snapshotRate int
	tuning       hindcast.Tuning
	tuned        int64 // the tick by which its last change has taken full effect
	everDelayed  bool

	who       hindcast.PlayerID // zero without a seat
	group     hindcast.Group
	regrouped int64 // the last tick at which it changed
	outlook
	left    bool
	counted time.Time // since when the lab has counted their traffic
	closed  time.Time // and until when

	frames    int
	drawnAt   time.Time
	frameSpan float64 // seconds since the frame before
	snapshot  *hindcast.View
	auditedAt time.Time
	audits    int
	auditing  bool // this frame is audited

	interrupted time.Duration // in all
	harsh       bool          // a link of theirs could fall silent by itself
	drops       int
	troubleEnds time.Time
	congested   time.Time // when their link last was
	troubled    int64     // the last tick of a mishap, or without a connection

	backlog  float64 // bytes that would be waiting, if only half of the budget were used
	reliable float64 // bytes accepted for them that have yet to arrive
	bulk     float64 // bytes of transfers, to them or from them, that have yet to end
	requests int     // accepted from them, and yet to run
	short    int64   // the last tick at which the budget may have been short
}

func (m *match) join() {
	d := m.faults
	p := &player{match: m, index: len(m.players), name: string(rune('A' + len(m.players))), link: anyLink(d),
		audits: 1, frameRate: pick(d, 15, 30, 30, 30, 60, 144), snapshotRate: min(m.snapshotRate, pick(d, 10, 256, 256, 256))}
	if !m.has("vast") && m.crowds.count > 100 {
		p.frameRate = min(p.frameRate, 30)
	}
	if m.has("calm") {
		p.link = cleanLink(d)
	}
	p.harsh = p.link.burst > 0 || p.link.kbit > 0
	config := lab.PlayerConfig{Link: p.link.String(), FrameRate: p.frameRate, FramesOnly: d.oneIn(3), Drift: pick(d, 0, 0.001, -0.001),
		Frame: p.frame, Client: hindcast.ClientConfig{Name: p.name, JoinData: m.joinData(p), Timeout: m.timeout,
			OnMistake:       func(error) {}, // the devices report nonsense on purpose
			OnMisprediction: func(wrong hindcast.Misprediction) { m.bodies.mispredicted(p, wrong) }}}
	p.tuning = hindcast.Tuning{SnapshotRate: p.snapshotRate, CommandRate: pick(d, 0, 0, 20)}
	m.tune(p)
	config.Client.Tuning = p.tuning
	m.note("%s joins on %v: %d frames/s, frames only %t, drift %v, %d snapshots/s, command rate %d", p.name, p.link, p.frameRate,
		config.FramesOnly, config.Drift, p.snapshotRate, config.Client.Tuning.CommandRate)
	p.Player = must(m.Join(config))
	m.players = append(m.players, p)
}

// declareSeats keeps the books of who has a seat, and of why a connection ended.
func (m *match) declareSeats() {
	m.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if t.IsBot(j.Who) {
			return
		}
		p := m.players[j.Name[0]-'A']
		m.tick = t.Now()
		if !m.holds(connected, p.who == 0) {
			m.fail(connected, "%s has a second seat", p.name)
		}
		p.who = j.Who
		p.setGroup(t, hindcast.Group(1+p.index%2))
	})
	m.game.OnDrop(func(_ *hindcast.Tick, l hindcast.Leave) { m.player(l.Who).dropped(l.Why) })
	m.game.OnResume(func(_ *hindcast.Tick, j hindcast.Join) {
		p := m.player(j.Who)
		m.note("%s resumes", p.name)
		if p.delay() > 0 { // a new connection takes up its delay as gradually as the first did
			p.tuned = max(p.tuned, m.tick+m.ticks(8*p.delay()+time.Second))
		}
		p.troubled = m.tick
		p.demand(m.ledger.bytesInSight(p))
	})
	m.game.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
		if t.IsBot(l.Who) {
			return
		}
		p := m.player(l.Who)
		m.tick = t.Now()
		if !m.holds(connected, p.gone()) {
			m.fail(connected, "%s lost their seat: %v", p.name, l.Why)
		}
		p.left = true
		p.who = 0
		m.ledger.removeOwnedBy(p)
	})
}

// player finds a seat's player, or nil for nobody.
func (m *match) player(who hindcast.PlayerID) *player {
	i := slices.IndexFunc(m.players, func(p *player) bool { return p.who == who })
	if who == 0 || i < 0 {
		return nil
	}
	return m.players[i]
}

// anyone is a player with a seat, or nil.
func (m *match) anyone(d dice) *player {
	if p := pick(d, m.players...); p.seated() {
		return p
	}
	return nil
}

func (p *player) id() hindcast.PlayerID {
	if p == nil {
		return 0
	}
	return p.who
}

func (p *player) seated() bool { return p.who != 0 }

// gone reports whether the player has left, or gave up on a first call that their link kept from being answered.
func (p *player) gone() bool {
	return p.left || p.frames == 0 && p.mayTimeOut() && errors.Is(p.Client.Err(), hindcast.ReasonNoAnswer)
}

func (p *player) mayTimeOut() bool {
	return p.harsh || p.link.loss > 5 || p.interrupted+p.link.slowest() > p.match.timeout/2
}

func (p *player) dropped(why error) {
	p.drops++
	p.match.note("%s drops: %v", p.name, why)
	silence := errors.Is(why, hindcast.ReasonTimeout) || errors.Is(why, hindcast.ReasonReplaced)
	if !p.match.holds(connected, p.left || silence && p.mayTimeOut()) {
		p.match.fail(connected, "%s was disconnected: %v", p.name, why)
	}
}

func (p *player) setGroup(t *hindcast.Tick, g hindcast.Group) {
	p.group = g
	p.regrouped = t.Now()
	for _, other := range p.match.players {
		if eye, _ := other.eye(); eye == p {
			other.regrouped = t.Now()
		}
	}
	t.SetGroups(p.who, g)
}

func (p *player) setLink(l link) {
	p.match.note("%s is now on %v", p.name, l)
	p.trouble(p.link.slowest())
	p.harsh = p.harsh || p.link.loss > 5 || l.burst > 0 || l.kbit > 0
	if l.rtt > p.link.rtt { // a longer route looks like a queue
		p.congested = p.match.Now().Add(time.Second + l.rtt)
	}
	p.link = l
	must(0, p.SetLink(l.String()))
}

func (p *player) interrupt(span time.Duration) {
	p.interrupted += span
	p.trouble(span)
}

func (p *player) trouble(span time.Duration) {
	p.troubled = p.match.tick
	if end := p.match.Now().Add(span); end.After(p.troubleEnds) {
		p.troubleEnds = end
	}
}

// demand enters bytes that the server has to send to the player.
func (p *player) demand(bytes float64) { p.backlog += bytes }

// budget is the bytes a second that the player can count on.
func (p *player) budget() float64 {
	if p.match.Now().Sub(p.congested) < regrowth {
		return leastBudget
	}
	return float64(p.match.budget)
}

// capacity is the bytes a second that the budget leaves for what snapshots carry. Where
// their headers would take more than half, snapshots must come less often.
func (p *player) capacity() float64 {
	budget := p.budget()
	return max(budget/2, budget*0.94-float64(datagramBytes*p.snapshotRate))
}

// closeTick brings the player's books up to the server's tick.
func (p *player) closeTick() {
	m := p.match
	state := p.Client.State()
	if state != hindcast.StatePlaying || m.Now().Before(p.troubleEnds) {
		p.troubled = m.tick
	}
	if !p.gone() && !m.holds(connected, state != hindcast.StateClosed && (state != hindcast.StateReconnecting || p.mayTimeOut())) {
		m.fail(connected, "%s is %v: %v", p.name, state, p.Client.Err())
	}
	// A budget that has been cut cannot grow while nothing is acknowledged.
	stillCut := m.Now().Before(p.troubleEnds) && m.Now().After(p.congested) && p.budget() < float64(m.budget)
	if p.link.congests() || stillCut {
		p.congested = m.Now()
	}
	spare := p.budget()/2 - float64(datagramBytes*p.snapshotRate)
	if p.troubled < m.tick {
		p.backlog = max(0, p.backlog-max(spare, 0)/float64(m.tickRate))
	}
	if spare <= 0 || p.backlog > spare*p.interval().Seconds() {
		p.short = m.tick
	}
}

// interval is the time between snapshots, which fall on ticks.
func (p *player) interval() time.Duration {
	return p.match.span(p.match.ticks(time.Second / time.Duration(p.snapshotRate)))
}

// steadyFrom is the tick from which the player's link is all that can delay things.
func (p *player) steadyFrom() int64 { return p.troubled + p.match.ticks(recovery) }

// easySince reports whether, from a second before a tick until now, the player has had a clean link and bytes to spare.
func (p *player) easySince(tick int64) bool {
	return p.link.clean() && p.steadyFrom() < tick && p.short+p.match.ticks(time.Second) < tick
}

// allow is the time in which something reaches the player, if it waits for its turn each time it is sent.
func (p *player) allow(turn time.Duration) time.Duration {
	tries := time.Duration(p.link.tries(p.interval()))
	return tries*(turn+p.link.slowest()+2*p.interval()) + time.Second/time.Duration(p.frameRate)
}

// timeToCatchUp is the time that all which is owed to the player, and from them, can take.
func (p *player) timeToCatchUp() time.Duration {
	bytes := p.reliable + p.bulk + p.match.ledger.bytesInSight(p)
	wait := max(0, p.troubleEnds.Sub(p.match.Now()), p.congested.Add(regrowth).Sub(p.match.Now()))
	return wait + seconds(6*bytes/float64(p.match.budget)+float64(p.requests)/10)
}

// active reports whether the player still acts. They stop a little before the game does.
func (p *player) active() bool { return p.match.playing(p.match.tick + p.match.ticks(time.Second/2)) }

// wants is how often, in this frame, the player does something that they do so many times a second.
func (p *player) wants(d dice, perSecond float64) int {
	if !p.active() {
		return 0
	}
	return d.times(perSecond * p.frameSpan)
}

// newest is the client's newest snapshot, which is costly enough to fetch only once in a frame.
func (p *player) newest() *hindcast.View {
	if p.snapshot == nil {
		p.snapshot = p.Client.Newest()
	}
	return p.snapshot
}

func (p *player) frame(_ *lab.Player, v *hindcast.View) {
	m := p.match
	if p.Client.State() == hindcast.StateClosed {
		p.closed = m.Now()
	}
	if p.gone() || !p.seated() || v.Me() == 0 {
		return
	}
	if p.frames == 0 && p.Client.State() != hindcast.StatePlaying {
		return
	}
	p.frames++
	p.snapshot = nil
	p.frameSpan = min(m.Now().Sub(p.drawnAt), 100*ms).Seconds()
	p.drawnAt = m.Now()
	p.auditing = m.Now().Sub(p.auditedAt) >= auditEvery && p.Client.State() == hindcast.StatePlaying
	if p.auditing {
		p.auditedAt = m.Now()
		p.audits++
		m.ledger.strays[p.index] = nil
	}
	m.digest = mix(m.digest, math.Float64bits(v.Now())^math.Float64bits(v.RenderTime())<<1)
	for _, f := range m.features {
		f.frame(p, v)
	}
	if p.auditing {
		m.ledger.audit(p)
	}
}
