package drawn

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	wellGuessed check = "2: another's entity is corrected only when their input changes"
	unguessed   check = "2: nothing is guessed under a delay that covers the round trip"
	switched    check = "2: a player predicts what is near and chosen, and nothing else"
	seenRacers  check = "3: a predicted target is judged as it was drawn"
)

// A Racer is an entity that others predict from its owner's input.
type Racer struct {
	Pos     geom.Vec2 `net:"step=1/16,min=-128,max=128"`
	Version uint16
}

func (r Racer) version() uint16  { return r.Version }
func (r Racer) place() geom.Vec2 { return r.Pos }

// A Honk is the event of a relayed press.
type Honk struct {
	By   hindcast.PlayerID
	Draw uint32
}

// racers are one Relayed entity for each player and bot. They may be targets, switch timelines, and go into a fog.
type racers struct {
	*tracked[Racer]
	dice    dice
	relays  *relays
	honks   *account[Honk]
	thrown  anyCrowd      // what their presses spawn, if anything
	reach   float64       // within which they are predicted, or zero
	choice  time.Duration // how long PredictIf keeps its answer, or zero
	guesses bool          // a guess is other than a repeat
	all     []*racer
}

// A racer is the books of one.
type racer struct {
	*entry
	steer    float64 // as the server last ran it
	restless int64   // the last tick at which a guess at its input could be wrong
	by       [maxPlayers]timeline
}

// A timeline is how one player is to have a racer.
type timeline struct {
	must, may bool  // they predict it; PredictWithin leaves a band in which they only may
	since     int64 // the last tick at which either changed, or they differed
	stepped   int64 // the server's tick when their client last ran its step
}

func newRacers(m *match, d dice) feature {
	r := &racers{dice: d, reach: pick(d, 0, 0, 8.0, 20), choice: pick(d, 0, 0, 0, 300*ms, 4*time.Second)}
	c := class{name: "Racer", bytes: 12, priority: 1, shared: true, relayed: true, cause: r.mispredicted}
	options := []hindcast.KindOption{hindcast.Relayed}
	rewound := !d.oneIn(3)
	if rewound && m.flaw != seenRacers {
		options = append(options, hindcast.Rewound)
	}
	if r.reach > 0 {
		options = append(options, hindcast.PredictWithin(r.reach))
	}
	if d.oneIn(3) {
		c.radius = pick(d, 10.0, 25)
		options = append(options, hindcast.Within(c.radius))
	}
	r.tracked = newTracked[Racer](m, c, options...)
	if r.choice > 0 {
		r.kind.PredictIf(func(t *hindcast.Tick, by hindcast.PlayerID, id hindcast.ID, _ Racer) bool {
			return r.chosen(id, by, t.Now()) != (m.flaw == switched)
		})
	}
	if rewound {
		m.shots.racers = r.sketch
	}
	if thrown := pick(d, m.crowds.all...); thrown.public() && d.oneIn(2) {
		r.thrown = thrown
	}
	r.honks = newAccount[Honk](m, r.radius == 0 && d.oneIn(2))
	r.relays = newRelays(m, d, r)
	m.note("racers: rewound %t, within %v, predicted within %v, chosen for %v, throwing %t", rewound, r.radius, r.reach, r.choice, r.thrown != nil)
	m.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		r.all = append(r.all, &racer{entry: r.spawn(t, Racer{Pos: geom.Vec2{Y: float64(d.IntN(9))}}, j.Who)})
	})
	r.kind.Step(r.step)
	m.game.ServerStep(r.survey)
	return r
}

func (r *racers) find(id hindcast.ID) *racer {
	return r.all[slices.IndexFunc(r.all, func(c *racer) bool { return c.id == id })]
}

func (r *racers) chosen(id hindcast.ID, by hindcast.PlayerID, tick int64) bool {
	m := r.match
	return r.choice == 0 || mix(uint64(id)+uint64(by), uint64(min(tick, m.stopTick())/m.ticks(r.choice)))%3 != 0
}

func (r *racers) step(t *hindcast.Tick, v *Racer) {
	m := r.match
	in := m.bodies.input.Of(t)
	if p := m.predictor(t); p != nil {
		r.find(t.Self()).by[p.index].stepped = m.tick
	}
	for range in.Fire.Presses() {
		r.honks.emit(t, Honk{t.Who(), t.Rand().Uint32()}, nil)
	}
	for range in.Throw.Presses() {
		if r.thrown != nil {
			r.thrown.throw(t)
		}
	}
	if !m.playing(t.Now()) {
		return
	}
	if !onServer(t) && (m.flaw == wellGuessed || m.flaw == unguessed) {
		v.Pos.Y++
	}
	v.Pos.X = geom.Clamp(v.Pos.X+in.Steer*stride, -side, side)
	v.Version++
	r.changed(t, t.Self(), *v)
	if onServer(t) {
		r.ran(t, in.Steer)
	}
}

// ran enters the input with which the server has stepped a racer.
func (r *racers) ran(t *hindcast.Tick, steer float64) {
	c := r.find(t.Self())
	if steer != c.steer || c.owner != nil && r.relays.turnsFrom(c.owner, steer) {
		c.restless = t.Now()
	}
	c.steer = steer
}

// survey works out who is to predict each racer. It also steers the bots'.
func (r *racers) survey(t *hindcast.Tick) {
	m, d := r.match, r.dice
	for _, c := range r.all {
		if c.removed != 0 {
			continue
		}
		if c.bot != 0 && m.playing(t.Now()) && d.times(t.Dt()) > 0 {
			m.bodies.input.Drive(t, c.bot, func(in *Input) { in.Steer = pick(d, -1.0, 0, 1) })
		}
		for _, p := range m.players {
			if p.seated() {
				r.place(c, p)
			}
		}
	}
}

func (r *racers) place(c *racer, p *player) {
	m, line := r.match, &c.by[p.index]
	sight := m.ledger.accessOf(c.entry, p, p.foci())
	if r.reach > 0 {
		sight &= reachOf(c.pos, r.reach, p.foci())
	}
	if p.viewed != nil || !r.chosen(c.id, p.who, m.tick) {
		sight = 0
	}
	if c.owner == p {
		sight = may | owes
	}
	if must, may := sight&owes != 0, sight&may != 0; must != line.must || may != line.may || must != may {
		*line = timeline{must, may, m.tick, line.stepped}
		// A switch may wait for half a second, and is then blended.
		m.easesUntil[c.id] = m.tick + m.ticks(3*time.Second)
	}
}

// mispredicted looks for the cause of a correction to another's racer, since the tick at which the player had it.
func (r *racers) mispredicted(p *player, e *entry, since int64, wrong hindcast.Misprediction) {
	m, c := r.match, r.find(e.id)
	if !p.easySince(since) || p.tuning.NoRelay || p.tuned >= since || e.removed != 0 || e.given >= since ||
		c.by[p.index].since+m.ticks(time.Second) >= since {
		return
	}
	if p.covered(since) {
		m.fail(unguessed, "%s, whose delay is %v: %v; %v", p.name, p.tuning.InputDelay, wrong, e)
	} else if c.restless < since && (!r.guesses || c.steer == 0) {
		m.fail(wellGuessed, "%s: %v; the input of %v has been the same since tick %d", p.name, wrong, e, c.restless)
	}
}

func (r *racers) sketch(v *hindcast.View, to []target) []target {
	for id, value := range r.kind.All(v) {
		to = append(to, targetOf(id, value.Version, value, r.kind.Owner(v, id) == v.Me()))
	}
	return to
}

func (r *racers) frame(p *player, v *hindcast.View) {
	m := r.match
	r.tracked.frame(p, v)
	r.relays.frame(p)
	r.honks.frame(p, v)
	for e := range r.honks.event.All(v) {
		if !m.holds(once, r.honks.of[p.index].shown[e.Value] == 1) {
			m.fail(once, "%s was given the racer's %+v again", p.name, e)
		}
	}
	if p.auditing && m.playing(m.tick) {
		r.auditTimelines(p)
	}
}

func (r *racers) auditTimelines(p *player) {
	m := r.match
	lately := m.tick - m.ticks(time.Second/2)
	since := lately - m.ticks(time.Second/2+p.allow(0))
	for _, c := range r.all {
		line := c.by[p.index]
		if c.removed != 0 || c.owner == p || max(line.since, c.changes[0], p.tuned) >= since || !p.easySince(since) {
			continue
		}
		// A client whose delay covers the round trip may have no tick to predict.
		if !m.holds(switched, line.stepped >= lately == line.must || line.must && p.everDelayed) {
			m.fail(switched, "%s last stepped %v at tick %d; since %d they are to predict it: %t", p.name, c.entry, line.stepped, line.since, line.must)
		}
		if line.must && p.covered(since) {
			m.checked[unguessed]++
		} else if line.must && c.restless < lately {
			m.checked[wellGuessed]++
		}
	}
}

func (r *racers) owed(p *player) string { return r.honks.owed(p) }
