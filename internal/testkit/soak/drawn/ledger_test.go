package drawn

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// An access is what a player is entitled to of an entity.
type access uint8

const (
	may  access = 1 << iota // it may be sent
	owes                    // it must be sent; Within leaves a band in which it only may
	ofGroup
	ofOwner
	ofServer // only a recording has it
)

// A class is what the ledger knows of a kind.
type class struct {
	name      string
	bytes     float64 // at least what one update takes
	priority  float64
	radius    float64
	ownerOnly bool
	groupOnly bool
	shared    bool
	forecast  bool // it is shared, and shots at it are judged as it was predicted
	relayed   bool
	// switchesAt is the radius of a crowd's PredictWithin, or zero.
	switchesAt float64
	// cause, if set, takes over the search for why a player who does not own an entity mispredicted it.
	cause  func(p *player, e *entry, since int64, wrong hindcast.Misprediction)
	filter func(e *entry, p *player, tick int64) bool
}

// An entry is the life of one entity. Its state carries a version, which counts its changes.
type entry struct {
	*class
	id      hindcast.ID
	serial  uint32
	owner   *player
	bot     hindcast.PlayerID // that owns it, if one does
	group   hindcast.Group
	pos     geom.Vec2
	changes []int64 // the tick of each version
	touched int64   // the last tick at which the server did what its predictors could not foresee
	given   int64   // the last change of owner or group, after which it is sent as if it were new
	removed int64   // the tick, or zero
	sights  [maxPlayers]sight
}

// A sight is one player's part of an entry.
type sight struct {
	periods []period
	access  access // the last period's
	owedAt  int64  // since when it must be sent
	lostAt  int64  // since when it may not
	charged int64  // the last tick at which it was entered as demand
	near    access // what PredictWithin leaves it
	// resentBy is the tick by which it has been sent whole for its last switch of timeline. No snapshot shows when.
	resentBy int64

	version  int   // that the player holds
	outdated bool  // it has the fields of an earlier access
	heldAt   int   // the last audit that found it with the player
	heldTick int64 // and its tick
	drawnAt  int   // likewise, in the frame
}

// A period is an access that lasts from a tick until the next period.
type period struct {
	from int64
	access
}

// The ledger says, from what the rules did, which entities each player should have, and audits what they do have.
type ledger struct {
	match    *match
	byID     map[hindcast.ID]*entry
	entries  []*entry // those that a player has, or could have
	surveyed int64    // the last tick whose steps are over
	rivals   [maxPlayers][]rivalry
	strays   [maxPlayers]*entry // one that the last audit found with a player, who should not have it so
}

// A rivalry is the entities that were waiting for one player's bytes at an audit.
type rivalry struct {
	tick     int64
	weight   float64 // the sum of their bytes times their priorities
	arrivals float64 // the bytes of those that were to be sent whole
	capacity float64
}

func (l *ledger) add(c *class, id hindcast.ID, owner *player, group hindcast.Group, pos geom.Vec2) *entry {
	e := &entry{class: c, id: id, owner: owner, group: group, pos: pos, changes: []int64{l.match.tick}, touched: l.match.tick}
	l.byID[id] = e
	l.entries = append(l.entries, e)
	return e
}

func (e *entry) change(tick int64, pos geom.Vec2) {
	e.changes = append(e.changes, tick)
	e.pos = pos
}

// lasted returns the first and last ticks of a version, so far.
func (e *entry) lasted(version int, now int64) (from, to int64) {
	from = e.changes[version]
	if version+1 < len(e.changes) {
		return from, max(from, e.changes[version+1]-1)
	}
	return from, now
}

// livedIn reports whether the entity was there at the end of a tick.
func (e *entry) livedIn(tick int64) bool {
	return e.changes[0] <= tick && (e.removed == 0 || e.removed > tick)
}

func (e *entry) String() string {
	return fmt.Sprintf("%s %d of player %d, spawned at %d, last changed at %d and removed at %d",
		e.name, e.id, e.owner.id(), e.changes[0], e.changes[len(e.changes)-1], e.removed)
}

func (l *ledger) removeOwnedBy(p *player) {
	for _, e := range l.entries {
		if e.owner == p && e.removed == 0 {
			e.removed = l.match.tick
		}
	}
}

// forget takes out of the passes over all entities those that are gone.
func (l *ledger) forget() {
	m := l.match
	if m.tick%int64(m.tickRate) != 0 {
		return
	}
	l.entries = slices.DeleteFunc(l.entries, func(e *entry) bool { return e.removed != 0 && e.removed < m.tick })
}

// accessOf works out a player's access at the end of the running tick.
func (l *ledger) accessOf(e *entry, p *player, foci []geom.Vec2) access {
	if e.removed != 0 {
		return 0
	}
	eye, private := p.eye()
	if e.owner == p || e.owner == eye && private {
		return may | owes | ofGroup | ofOwner
	}
	a := may | owes
	if e.group == eye.group {
		a |= ofGroup
	}
	switch {
	case e.ownerOnly, e.groupOnly && a&ofGroup == 0:
		return 0
	case e.owner == eye:
		return a
	case e.filter != nil && !e.filter(e, eye, l.match.tick):
		return 0
	}
	if e.radius > 0 {
		reach := reachOf(e.pos, e.radius, foci)
		if reach == 0 {
			return 0
		}
		a &= reach | ofGroup
	}
	return a
}

// reachOf is the access that a radius leaves to a place.
func reachOf(pos geom.Vec2, radius float64, foci []geom.Vec2) access {
	squared := math.Inf(1)
	for _, focus := range foci {
		d := pos.Sub(focus)
		squared = min(squared, (d.X*d.X+d.Y*d.Y)/(radius*radius))
	}
	switch {
	case squared > 1.2101:
		return 0
	case squared > 0.9999:
		return may
	}
	return may | owes
}

// survey enters a tick's access to some entities, and the bytes that it calls for.
func (l *ledger) survey(p *player, entries ...*entry) {
	tick := l.match.tick
	l.surveyed = tick
	foci := p.foci()
	between := int64(l.match.tickRate / p.snapshotRate)
	for _, e := range entries {
		s := &e.sights[p.index]
		a := l.accessOf(e, p, foci)
		changed := a != 0 && e.changes[len(e.changes)-1] > s.charged && tick-s.charged >= between
		if changed || a&^s.access != 0 {
			p.demand(e.bytes)
			s.charged = tick
		}
		if e.switchesAt > 0 && a != 0 && reachOf(e.pos, e.switchesAt, foci) != s.near {
			s.near = reachOf(e.pos, e.switchesAt, foci)
			s.resentBy = tick + l.match.ticks(recovery)
			p.demand(e.bytes)
		}
		if a == s.access {
			continue
		}
		if a&^s.access&owes != 0 {
			s.owedAt = tick
		}
		if a == 0 {
			s.lostAt = tick
		}
		s.access = a
		if n := len(s.periods); n > 0 && s.periods[n-1].from == tick {
			s.periods = s.periods[:n-1]
		}
		s.periods = append(s.periods, period{tick, a})
	}
}

// amend follows a change that may come after the tick's last step, as a projectile's catching up does.
func (l *ledger) amend(e *entry) {
	for _, p := range l.match.players {
		if l.surveyed == l.match.tick && p.seated() {
			l.survey(p, e)
		}
	}
}

func (l *ledger) bytesInSight(p *player) float64 {
	bytes := 0.0
	for _, e := range l.entries {
		if e.sights[p.index].access != 0 {
			bytes += e.bytes
		}
	}
	return bytes
}

// had reports whether a player had, at some tick from one to another, an access that passes a test.
func (s *sight) had(from, to int64, passes func(access) bool) bool {
	for i := len(s.periods) - 1; i >= 0; i-- {
		p := s.periods[i]
		if p.from <= to && p.access != 0 && passes(p.access) {
			return true
		}
		if p.from <= from {
			break
		}
	}
	return false
}

func anyAccess(access) bool { return true }

// A copyOf is an entity as a client has decoded it.
type copyOf interface {
	// is reports whether it equals its version as that is sent with an access.
	is(a access) bool
}

// holds enters an entity of a player's newest snapshot. It returns its entry if the value should be verified.
func (l *ledger) holds(p *player, id hindcast.ID, version int) *entry {
	m := l.match
	e := l.byID[id]
	if e == nil || version >= len(e.changes) {
		m.fail(truthful, "%s has version %d of entity %d, which never was", p.name, version, id)
		return nil
	}
	s := &e.sights[p.index]
	known := s.heldAt == p.audits-1 && s.version == version
	if s.heldAt == p.audits-1 && version < s.version {
		m.fail(truthful, "%s went back from version %d to %d of %v", p.name, s.version, version, e)
	}
	s.heldAt = p.audits
	s.heldTick = m.tick
	s.version = version
	m.digest = mix(m.digest, uint64(id)+uint64(version))
	if s.access == 0 {
		l.lingers(p, e, "has", 0)
	}
	// Who may read its fields can change while its version does not.
	if known && p.audits%8 != 0 && len(s.periods) == 1 {
		return nil
	}
	return e
}

// verify checks that a copy was true, and that the player was entitled to it while it was.
func (l *ledger) verify(p *player, e *entry, c copyOf) {
	m := l.match
	s := &e.sights[p.index]
	from, to := e.lasted(s.version, m.tick)
	entitled := s.had(from, to, c.is)
	s.outdated = s.access != 0 && !c.is(s.access)
	if s.outdated {
		l.strays[p.index] = e
	}
	m.holds(secret, entitled)
	if m.holds(truthful, entitled) {
		return
	}
	name := truthful
	if !s.had(from, to, anyAccess) || c.is(ofGroup) || c.is(ofGroup|ofOwner) {
		name = secret
	}
	m.fail(name, "%s has %v, from ticks %d to %d, as %+v; their access was %v", p.name, e, from, to, c, s.periods)
}

// draws enters an entity of a player's frame.
func (l *ledger) draws(p *player, id hindcast.ID) {
	e := l.byID[id]
	if e == nil {
		return // a predicted spawn
	}
	s := &e.sights[p.index]
	s.drawnAt = p.audits
	if s.access == 0 {
		const renderDelay = 500 * ms
		l.lingers(p, e, "draws", renderDelay)
	}
}

// lingers checks an entity that a player has, though it is removed or hidden from them.
func (l *ledger) lingers(p *player, e *entry, verb string, extra time.Duration) {
	m := l.match
	s := &e.sights[p.index]
	l.strays[p.index] = e
	age := m.span(m.tick - max(cmp.Or(s.lostAt, e.removed), p.steadyFrom()))
	if age > 0 && !m.holds(removals, age <= time.Second+extra+p.allow(0)) {
		m.fail(removals, "%s still %s %v, %v after they lost it at %d", p.name, verb, e, age, s.lostAt)
	}
}

// waitingSince is the tick of the oldest news of an entity that a player lacks, if they lack any.
func (e *entry) waitingSince(p *player) (tick int64, waiting bool) {
	s := &e.sights[p.index]
	if s.heldAt != p.audits {
		if p.link.clean() { // the end of one stay and the start of the next may come in two waves
			return max(s.owedAt, min(s.heldTick, max(p.regrouped, e.given))), true
		}
		return max(s.owedAt, s.heldTick), true // and loss may part them for longer
	}
	if s.version+1 < len(e.changes) {
		return max(s.owedAt, e.changes[s.version+1]), true
	}
	return max(s.owedAt, e.given, p.regrouped), s.outdated
}

// arrives reports whether an entity is to be sent whole: the player lacks it, or has it from before its
// audience changed.
func (e *entry) arrives(p *player) bool {
	s := &e.sights[p.index]
	return s.heldAt != p.audits || s.outdated || s.resentBy > p.match.tick || max(e.given, p.regrouped) >= e.changes[s.version]
}

// audit checks that nothing has waited for more than twice its turn. Entities go in order of priority
// times wait, so each one's turn comes round in the time that the bytes of all that are waiting take, each
// weighed by its priority against this one's. Entities are sure of half of the bytes, and arrivals of half of that.
func (l *ledger) audit(p *player) {
	m := l.match
	now := rivalry{tick: m.tick, capacity: p.capacity()}
	for _, e := range l.entries {
		s := &e.sights[p.index]
		// A spectator predicts no Shared kind, so those are all sent anew when they begin or cease to be one.
		resent := s.resentBy > m.tick || e.shared && p.eyeSince+m.ticks(recovery) > m.tick
		if _, waiting := e.waitingSince(p); (waiting || resent) && s.access != 0 {
			now.weight += e.bytes * e.priority
			if e.arrives(p) {
				now.arrivals += e.bytes
			}
		}
	}
	l.rivals[p.index] = append(l.rivals[p.index], now)
	least := m.ticks(p.allow(0))
	for _, e := range l.entries {
		since, waiting := e.waitingSince(p)
		since = max(since, p.steadyFrom())
		if !waiting || e.sights[p.index].access&owes == 0 || since >= m.tick {
			continue
		}
		m.checked[fresh]++
		if m.tick-since <= least {
			continue
		}
		turn := l.turn(p, e, since)
		if age := m.span(m.tick - since); age > p.allow(2*turn) {
			s := e.sights[p.index]
			m.fail(fresh, "%s has waited %v for %v, whose turn should come in %v; held %t, version %d of %d",
				p.name, age, e, turn, s.heldAt == p.audits, s.version, len(e.changes)-1)
		}
	}
}

// turn is the longest that an entity's turn can have taken to come, at any time since a tick.
func (l *ledger) turn(p *player, e *entry, since int64) time.Duration {
	// However small it is, it may find the bytes spent on one whole datagram.
	const fullDatagram = 1200
	longest := 0.0
	for _, r := range slices.Backward(l.rivals[p.index]) {
		bytes := r.weight / e.priority
		share := r.capacity / 2
		if r.arrivals > 0 {
			share /= 2
		}
		if e.arrives(p) {
			bytes = max(bytes, r.arrivals) // priority does not help an arrival
		}
		longest = max(longest, (bytes+fullDatagram)/share)
		if r.tick < since {
			break
		}
	}
	return seconds(longest)
}

// owed describes a difference between the player's last audit and the server's world.
func (l *ledger) owed(p *player) string {
	if e := l.strays[p.index]; e != nil {
		return fmt.Sprintf("still has %v", e)
	}
	for _, e := range l.entries {
		s := &e.sights[p.index]
		_, waiting := e.waitingSince(p)
		if waiting && (s.access&owes != 0 || s.heldAt == p.audits) {
			return fmt.Sprintf("lacks the last of %v", e)
		}
		if s.access&owes != 0 && s.drawnAt != p.audits {
			return fmt.Sprintf("does not draw %v", e)
		}
	}
	return ""
}
