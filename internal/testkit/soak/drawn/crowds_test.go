package drawn

import (
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
)

// maxWork bounds the changes a second of one crowd, each weighed by its size, so that a seed stays fast.
const maxWork = 6000

// crowds are the drawn kinds.
type crowds struct {
	match *match
	all   []anyCrowd
	count int // of their entities
	// relayed says that one of them brings players each other's input.
	relayed bool
}

// anyCrowd is a crowd of whatever shape.
type anyCrowd interface {
	audit(p *player, v *hindcast.View)
	throw(t *hindcast.Tick)
	public() bool
	each(v *hindcast.View, name check, visit func(replayed))
	sketch(v *hindcast.View, to []target) []target
}

func newCrowds(m *match, d dice) feature {
	c := &crowds{match: m}
	m.crowds = c
	n := 1 + d.IntN(4)
	for i := range n {
		declare := pick(d, newCrowd[Dot], newCrowd[Plain], newCrowd[Spy], newCrowd[Spy], newCrowd[Crate], newCrowd[Hulk])
		c.all = append(c.all, declare(m, newDice(d.Uint64(), ""), i, m.bytes(0.7/float64(n))))
	}
	m.game.ServerStep(func(t *hindcast.Tick) {
		p := m.anyone(d)
		if p != nil && m.playing(t.Now()) && d.oneIn(10*m.tickRate) {
			p.setGroup(t, 3-p.group)
		}
	})
	return c
}

func (c *crowds) frame(p *player, v *hindcast.View) {
	for _, crowd := range c.all {
		crowd.audit(p, v)
	}
}

// A replayed is an entity in a replay's view.
type replayed struct {
	*entry
	copyOf
	from, to int64  // the ticks of its version
	needs    access // for its private fields
}

func (r replayed) String() string {
	return fmt.Sprintf("%v, as it was from tick %d to %d, with the fields of access %d", r.entry, r.from, r.to, r.needs)
}

// entitles reports whether an access is enough for the entity's private fields.
func (r replayed) entitles(a access) bool { return a&r.needs == r.needs }

// each visits the entities of a replay's view. One that never was fails a check.
func (c *crowds) each(v *hindcast.View, name check, visit func(replayed)) {
	for _, crowd := range c.all {
		crowd.each(v, name, visit)
	}
}

func (c *crowds) owed(p *player) string { return c.match.ledger.owed(p) }

// habits are how a crowd behaves. Rates are a second, for the whole crowd.
type habits struct {
	timeline   string
	stepped    bool // it moves by a step that its predictors run too, and not by the server's edits
	count      int
	moving     float64       // the share that moves at any time
	spell      time.Duration // how long each moves or rests before it may switch
	owned      float64       // the share that players own
	churn      float64       // spawns, and as many removals
	gifts      float64       // changes of owner or group
	disasters  float64       // half are removed at once, and then made again
	filterSpan time.Duration // how long a filter keeps its answer
}

// A crowd is a kind with drawn options and habits.
type crowd[T shape[T]] struct {
	class
	habits
	match    *match
	dice     dice
	kind     *hindcast.Kind[T]
	living   []*entry
	departed [maxPlayers]map[hindcast.ID]bool
}

func newCrowd[T shape[T]](m *match, d dice, index int, bytesPerSecond float64) anyCrowd {
	var zero T
	c := &crowd[T]{match: m, dice: d}
	c.class = class{name: fmt.Sprintf("%T#%d", zero, index)[len("drawn."):], bytes: zero.bytes(), priority: pick(d, 1, 1, 1, 0.25, 4)}
	targets := newDice(m.seed, c.name)
	c.drawHabits(bytesPerSecond, m.has("targets") && targets.oneIn(2))
	options := c.drawOptions()
	if c.shared && m.has("targets") {
		options = append(options, c.foresee(targets)...)
	}
	c.kind = hindcast.NewKind[T](m.game, options...)
	if c.filterSpan > 0 {
		c.filter = func(e *entry, p *player, tick int64) bool { return c.passes(e.serial, p.who, tick) }
		c.kind.Filter(func(t *hindcast.Tick, to hindcast.PlayerID, _ hindcast.ID, v T) bool {
			return c.passes(v.head().Serial, to, t.Now())
		})
	}
	if m.flaw == fresh || m.flaw == converges {
		c.kind.Filter(func(*hindcast.Tick, hindcast.PlayerID, hindcast.ID, T) bool { return false })
	}
	if c.stepped {
		c.kind.Step(c.step)
	}
	m.game.ServerStep(c.direct)
	m.note("%s: %+v, priority %v, within %v, owner only %t, group only %t", c.name, c.habits, c.priority, c.radius, c.ownerOnly, c.groupOnly)
	return c
}

func (c *crowd[T]) drawHabits(bytesPerSecond float64, shared bool) {
	m, d := c.match, c.dice
	c.habits = habits{
		timeline:   pick(d, "plain", "plain", "rewound", "rewound", "shared", "latest", "projectile"),
		stepped:    d.oneIn(2),
		moving:     pick(d, 1, 1, 0.5, 0.1, 0.01),
		spell:      pick(d, 100*ms, time.Second, 4*time.Second),
		owned:      pick(d, 0, 0, 0.05, 0.5),
		gifts:      pick(d, 0, 0, 1.0, 10),
		disasters:  pick(d, 0, 0, 0, 0.2),
		filterSpan: pick(d, 0, 0, 0, 0, 300*ms, 3*time.Second),
	}
	if shared {
		c.timeline = "shared"
	}
	if m.noGifts {
		c.gifts = 0
	}
	if c.timeline == "projectile" {
		c.stepped = true
		c.owned = 0
		c.gifts = 0
	}
	// What a client predicts it runs again for each tick of a round trip.
	work := (1 + c.bytes/100) * float64(m.tickRate)
	if c.timeline == "shared" || c.owned > 0.1 {
		work *= 3
	}
	churning := pick(d, 0, 0.05, 0.5)
	c.churn = min(churning*bytesPerSecond/c.bytes, 300)
	movers := min((1-churning)*bytesPerSecond/c.bytes/float64(m.snapshotRate), maxWork/work)
	most := min(1500, 10*float64(m.budget)/c.bytes, 8*maxWork/float64(m.tickRate))
	if c.stepped {
		most = min(most, 2*maxWork/work)
	}
	if !m.has("vast") {
		most = min(most, 100)
	}
	c.count = 1 + int(max(movers, min(movers/c.moving, most)))
	m.crowds.count += c.count
	c.moving = movers / float64(c.count)
}

func (c *crowd[T]) drawOptions() []hindcast.KindOption {
	d := c.dice
	options := []hindcast.KindOption{hindcast.Priority(c.priority)}
	switch c.timeline {
	case "rewound":
		options = append(options, hindcast.Rewound)
	case "shared":
		c.shared = true
		options = append(options, hindcast.Shared)
	case "latest":
		options = append(options, hindcast.Latest)
	case "projectile":
		options = append(options, hindcast.Projectile)
	}
	switch d.IntN(10) {
	case 0:
		c.ownerOnly = true
		options = append(options, hindcast.OwnerOnly)
	case 1:
		c.groupOnly = true
		options = append(options, hindcast.GroupOnly)
	}
	if d.oneIn(4) {
		c.radius = pick(d, 10.0, 25, 40)
		options = append(options, hindcast.Within(c.radius))
	}
	if c.match.flaw == secret {
		return nil
	}
	return options
}

// epoch numbers the spans of an entity's life. Entities are out of step with each other.
func (c *crowd[T]) epoch(serial uint32, tick int64, span time.Duration) uint64 {
	return uint64((tick + int64(serial>>8)) / c.match.ticks(span))
}

func (c *crowd[T]) passes(serial uint32, who hindcast.PlayerID, tick int64) bool {
	tick = min(tick, c.match.stopTick())
	return mix(uint64(serial)<<8|uint64(who), c.epoch(serial, tick, c.filterSpan))%4 != 0
}

func (c *crowd[T]) moves(serial uint32, tick int64) bool {
	return c.match.playing(tick) && unit(mix(uint64(serial), c.epoch(serial, tick, c.spell))) < c.moving
}

// advance takes an entity to its next version.
func (c *crowd[T]) advance(t *hindcast.Tick, id hindcast.ID, v *T) {
	h := (*v).head()
	h = headOf(h.Serial, h.Version+1)
	*v = (*v).of(h)
	if c.match.flaw == truthful {
		*v = (*v).of(Head{Serial: h.Serial, Version: h.Version})
	}
	if h.jumped() {
		t.Teleport(id)
	}
	if onServer(t) {
		e := c.match.ledger.byID[id]
		e.change(c.match.tick, h.Pos)
		c.match.ledger.amend(e)
	}
}

// thrown marks the serial of what a press has spawned. It always moves, and removes itself.
const (
	thrown     = 1 << 31
	thrownLife = 600 * ms
)

func (c *crowd[T]) step(t *hindcast.Tick, v *T) {
	h := (*v).head()
	switch {
	case h.Serial&thrown != 0 && int64(h.Version) >= c.match.ticks(thrownLife):
		t.Remove(t.Self())
		if onServer(t) {
			c.match.ledger.byID[t.Self()].removed = c.match.tick
		}
	case h.Serial&thrown != 0 || c.moves(h.Serial, t.Now()):
		c.advance(t, t.Self(), v)
	}
}

// throw is a predicted spawn, in the step of a player's body.
func (c *crowd[T]) throw(t *hindcast.Tick) {
	if c.stepped {
		c.spawn(t, t.Rand().Uint32()|thrown, c.match.player(t.Who()), 1)
	}
}

func (c *crowd[T]) spawn(t *hindcast.Tick, serial uint32, owner *player, group hindcast.Group) *entry {
	var zero T
	h := headOf(serial, 0)
	id := c.kind.Spawn(t, zero.of(h), hindcast.OwnedBy(owner.id()), hindcast.InGroup(group))
	if !onServer(t) {
		return nil
	}
	e := c.match.ledger.add(&c.class, id, owner, group, h.Pos)
	e.serial = serial
	return e
}

// direct is what the server alone does to the crowd.
func (c *crowd[T]) direct(t *hindcast.Tick) {
	m, d := c.match, c.dice
	if !m.playing(t.Now()) {
		return
	}
	c.living = slices.DeleteFunc(c.living, func(e *entry) bool { return e.removed != 0 })
	for _, e := range c.living {
		if !c.stepped && c.moves(e.serial, t.Now()) {
			c.kind.Edit(t, e.id, func(v *T) { c.advance(t, e.id, v) })
			e.touched = t.Now()
		}
	}
	for len(c.living) < c.count {
		c.living = append(c.living, c.spawn(t, d.Uint32()&^thrown, c.drawOwner(), hindcast.Group(d.IntN(3))))
	}
	for range d.times(c.gifts * t.Dt()) {
		c.give(t, pick(d, c.living...))
	}
	for range d.times(c.churn*t.Dt()) + d.times(c.disasters*t.Dt())*c.count/2 {
		if e := pick(d, c.living...); e.removed == 0 {
			c.remove(t, e)
		}
	}
}

func (c *crowd[T]) remove(t *hindcast.Tick, e *entry) {
	e.removed = t.Now()
	e.touched = t.Now()
	if c.match.flaw != removals {
		t.Remove(e.id)
	}
}

func (c *crowd[T]) drawOwner() *player {
	if c.dice.Float64() < c.owned {
		return c.match.anyone(c.dice)
	}
	return nil
}

func (c *crowd[T]) give(t *hindcast.Tick, e *entry) {
	e.touched = t.Now()
	e.given = t.Now()
	if c.dice.oneIn(3) {
		e.group = hindcast.Group(c.dice.IntN(3))
		t.Regroup(e.id, e.group)
		return
	}
	e.owner = nil
	if c.dice.oneIn(2) {
		e.owner = c.match.anyone(c.dice)
	}
	t.Give(e.id, e.owner.id())
	c.match.easesUntil[e.id] = t.Now() + t.Ticks(2*time.Second)
}

// A crowdCopy is a decoded entity beside the value that its head stands for.
type crowdCopy[T shape[T]] struct{ got, truth T }

func (c *crowdCopy[T]) is(a access) bool { return c.got.sentAs(c.truth, a) }

func (c *crowd[T]) audit(p *player, v *hindcast.View) {
	m := c.match
	c.auditDepartures(p, v)
	if !p.auditing {
		return
	}
	var decoded crowdCopy[T]
	for id, got := range c.kind.All(p.newest()) {
		version := got.head().Version
		if e := m.ledger.holds(p, id, int(version)); e != nil {
			decoded = crowdCopy[T]{got, got.of(headOf(e.serial, version))}
			m.ledger.verify(p, e, &decoded)
		}
	}
	for id := range c.kind.All(v) {
		m.ledger.draws(p, id)
	}
}

func (c *crowd[T]) auditDepartures(p *player, v *hindcast.View) {
	m := c.match
	if c.departed[p.index] == nil {
		c.departed[p.index] = map[hindcast.ID]bool{}
	}
	for id, why := range c.kind.Departures(v) {
		e := m.ledger.byID[id]
		if why != hindcast.Removed || e == nil || e.serial&thrown != 0 {
			continue // a predicted spawn may be withdrawn, and then made after all by a late press
		}
		if !m.holds(once, !c.departed[p.index][id]) {
			m.fail(once, "%s was told again of the removal of %v", p.name, e)
		}
		if !m.holds(truthful, e.removed != 0) {
			m.fail(truthful, "%s was told of the removal of %v", p.name, e)
		}
		c.departed[p.index][id] = true
	}
}

// public reports whether everyone is sent all of the crowd.
func (c *class) public() bool {
	return !c.ownerOnly && !c.groupOnly && c.radius == 0 && c.filter == nil
}

func (c *crowd[T]) each(v *hindcast.View, name check, visit func(replayed)) {
	m := c.match
	for id, got := range c.kind.All(v) {
		e, version := m.ledger.byID[id], got.head().Version
		if e == nil || int(version) >= len(e.changes) {
			m.fail(name, "a replay has version %d of entity %d, which never was", version, id)
			continue
		}
		from, to := e.lasted(int(version), m.tick)
		visit(replayed{e, &crowdCopy[T]{got, got.of(headOf(e.serial, version))}, from, to, got.needs()})
	}
}

// sketch copies what a shot could be aimed at. Shots at Shared entities are exact only if those are Rewound too.
func (c *crowd[T]) sketch(v *hindcast.View, to []target) []target {
	if c.shared && !c.forecast {
		return to
	}
	for id, value := range c.kind.All(v) {
		to = append(to, targetOf(id, value.head().Version, value, c.kind.Owner(v, id) == v.Me()))
	}
	return to
}
