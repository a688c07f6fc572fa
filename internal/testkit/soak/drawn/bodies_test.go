package drawn

import (
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	turnStep = 360.0 / 65536
	stride   = 0.25
	side     = 24
)

// Input is what a player holds and presses.
type Input struct {
	Move        geom.Vec2 `net:"step=1/4,min=-1,max=1"`
	Look        hindcast.Look
	Fire, Throw hindcast.Button
	// Beat changes with every report, so that the books can tell a command from the repeat of the one before.
	Beat uint8
	// These are for racers. Stamp counts their reports, and Aside is not for others to know.
	Steer float64 `net:"step=1/4,min=-1,max=1"`
	Stamp uint32
	Aside uint8 `net:"owner"`
}

// Body is a player.
type Body struct {
	Pos     geom.Vec2   `net:"step=1/16,min=-128,max=128"`
	Aim     geom.Angles `net:"aim"`
	Fuel    float64
	Version uint16
}

// bodies are the players' own entities: their input, their prediction and its corrections.
type bodies struct {
	class
	match *match
	dice  dice
	input *hindcast.Input[Input]
	kind  *hindcast.Kind[Body]
	of    [maxPlayers]body
}

// A body is one player's books.
type body struct {
	entry     *entry
	versions  []Body
	fuel      float64
	predicted map[int64]command // by tick
	ran       map[int64]command // likewise, for a client with an input delay, which may run a tick after the server
	disturbed int64             // the last tick with a cause for a correction
	confirmed int64             // a tick of which the client has had its body

	drawn      bool
	drops      int     // at the last frame
	yaw        float64 // what the next frame must show
	now        float64 // of the last frame
	connection int64   // that drew it, counted by those lost
}

// A command is enough of a tick's input to tell whether both sides ran the same.
type command struct {
	beat    uint8
	presses int
	ran     bool
}

func newBodies(m *match, d dice) feature {
	b := &bodies{match: m, dice: d, class: class{name: "Body", bytes: 24, priority: 1},
		input: hindcast.NewInput[Input](m.game), kind: hindcast.NewKind[Body](m.game, hindcast.Rewound)}
	m.bodies = b
	m.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if t.IsBot(j.Who) {
			return
		}
		p := m.player(j.Who)
		id := b.kind.Spawn(t, Body{}, hindcast.OwnedBy(j.Who))
		b.of[p.index] = body{entry: m.ledger.add(&b.class, id, p, 0, geom.Vec2{}), versions: []Body{{}},
			predicted: map[int64]command{}, ran: map[int64]command{}, disturbed: t.Now()}
	})
	b.kind.Step(b.walk)
	b.kind.ServerStep(b.record)
	return b
}

func commandOf(in Input) command {
	c := command{beat: in.Beat, ran: true}
	for range in.Fire.Presses() {
		c.presses++
	}
	for range in.Throw.Presses() {
		c.presses += 100
	}
	return c
}

func (b *bodies) walk(t *hindcast.Tick, v *Body) {
	m := b.match
	in := b.input.Of(t)
	if p := m.predictor(t); p != nil {
		book := &b.of[p.index]
		book.predicted[t.Now()] = commandOf(in)
		if ran, late := book.ran[t.Now()]; late && ran != commandOf(in) {
			book.disturbed = max(book.disturbed, t.Now())
		}
	}
	if !m.playing(t.Now()) && in.Look.Delta() == (geom.Angles{}) {
		return
	}
	speed := stride
	switch {
	case m.flaw == turning:
		v.Aim = geom.Angles{}
	case m.flaw == cause && !onServer(t):
		v.Pos.X++
	case m.flaw == distrust:
		speed *= 4
	case m.flaw == arithmetic:
		v.Fuel = float64(float32(v.Fuel))
	case m.flaw == repeats && onServer(t):
		m.digest += uint64(time.Now().UnixNano())
	}
	to := v.Pos.AddScaled(in.Move, speed)
	v.Pos = geom.Vec2{X: geom.Clamp(to.X, -side, side), Y: geom.Clamp(to.Y, -side, side)}
	v.Fuel += geom.Mul(0.02, t.Dt())
	v.Version++
}

// record enters what the server's step has done, and now and then moves the player.
func (b *bodies) record(t *hindcast.Tick, v *Body) {
	m := b.match
	p := m.player(t.Who())
	book := &b.of[p.index]
	in := b.input.Of(t)
	book.ran[t.Now()] = commandOf(in)
	predicted := book.predicted[t.Now()]
	awaited := !predicted.ran && p.everDelayed && p.steadyFrom() < t.Now()
	if !awaited && predicted != commandOf(in) {
		book.disturbed = t.Now()
	}
	delete(book.predicted, t.Now())
	if int(v.Version) < len(book.versions) {
		return
	}
	step := v.Pos.Sub(book.entry.pos)
	if !m.holds(distrust, max(math.Abs(step.X), math.Abs(step.Y)) <= stride) {
		m.fail(distrust, "%s moved by %v on %v", p.name, step, in.Move)
	}
	book.fuel += geom.Mul(0.02, t.Dt())
	if !m.holds(arithmetic, v.Fuel == book.fuel) {
		m.fail(arithmetic, "%s has %v of fuel, not %v", p.name, v.Fuel, book.fuel)
	}
	if b.dice.oneIn(15 * m.tickRate) {
		v.Pos = geom.Vec2{X: float64(b.dice.IntN(2*side) - side)}
		t.Teleport(t.Self())
		book.disturbed = t.Now()
	}
	book.versions = append(book.versions, *v)
	book.entry.change(t.Now(), v.Pos)
}

// mispredicted looks in the books for a cause since the client last had the entity. It does not take the client's word for one.
func (b *bodies) mispredicted(p *player, wrong hindcast.Misprediction) {
	m := b.match
	book := &b.of[p.index]
	e := m.ledger.byID[wrong.Entity]
	if p.left {
		return
	}
	since := min(book.confirmed, wrong.Tick)
	if !p.link.clean() {
		// A client reconciles with the newest tick, of which the part with the entity may be lost.
		since -= m.ticks(p.link.slowest() + 4*p.interval())
	}
	if p.harsh && p.steadyFrom() > m.tick { // and the link that they were on until lately may have had a second of queue
		since -= m.ticks(time.Second)
	}
	caused := false
	if e != nil && e != book.entry {
		// The server alone spawns and removes these, and chooses who has them.
		s := &e.sights[p.index]
		since = min(since, e.changes[s.version])
		caused = e.touched >= since || p.regrouped >= since || len(s.periods) > 0 && s.periods[len(s.periods)-1].from >= since
		// One that switches timelines arrives anew. If a later snapshot's part with it is still on its way, the
		// client starts from the sample that it has.
		caused = caused || !p.link.clean() && s.resentBy-m.ticks(recovery) >= since
		if e.cause != nil && e.owner != p && !caused {
			e.cause(p, e, since, wrong)
			return
		}
	}
	if wrong.Kind == "Drum" && wrong.Actual == "absent" { // it is not in the ledger, and leaves with whoever was given it next
		caused = slices.ContainsFunc(m.players, func(other *player) bool { return other.left })
	}
	name := cause
	if wrong.Kind == "Dummy" {
		name = foreseen
	}
	if !m.holds(name, caused || book.disturbed >= since) {
		m.fail(name, "%s, undisturbed since tick %d: %v; %v", p.name, book.disturbed, wrong, e)
	}
}

// A bodyCopy is a decoded body beside the true one. Snapshots may carry its fuel to the nearest 1/1024.
type bodyCopy struct{ got, truth Body }

func (c bodyCopy) is(access) bool {
	if math.Abs(c.got.Fuel-c.truth.Fuel) <= 0.5/1024 {
		c.got.Fuel = c.truth.Fuel
	}
	return c.got == c.truth
}

func (b *bodies) frame(p *player, v *hindcast.View) {
	m := b.match
	book := &b.of[p.index]
	me, drawn := b.kind.Get(v, book.entry.id)
	drawn = drawn && p.Client.State() == hindcast.StatePlaying
	resumed := book.resumes(p, v)
	if drawn && book.drawn && book.drops == p.drops && !resumed && !m.holds(turning, math.Abs(math.Remainder(me.Aim.Yaw-book.yaw, 360)) < turnStep/2) {
		m.fail(turning, "%s is drawn at yaw %v, not %v", p.name, me.Aim.Yaw, book.yaw)
	}
	book.drawn = drawn
	book.drops = p.drops
	book.yaw = me.Aim.Yaw
	if drawn && book.disturbed < book.confirmed {
		m.checked[cause]++
	}
	if p.auditing {
		b.audit(p, v)
	}
	if drawn && p.active() {
		b.steer(p)
	}
}

// resumes reports whether a frame is the first that a new connection has drawn. Its aim lacks the turns that were never
// sent. Until then the last connection's picture stays, and its time with it.
func (book *body) resumes(p *player, v *hindcast.View) bool {
	moved := v.Now() != book.now
	book.now = v.Now()
	if !moved || p.Client.State() != hindcast.StatePlaying {
		return false
	}
	last := book.connection
	book.connection = p.Client.Stats().Disconnects
	return book.connection != last
}

func (b *bodies) audit(p *player, v *hindcast.View) {
	m := b.match
	for id, got := range b.kind.All(p.newest()) {
		e := m.ledger.holds(p, id, int(got.Version))
		if e == nil {
			continue
		}
		book := &b.of[e.owner.index]
		m.ledger.verify(p, e, bodyCopy{got, book.versions[got.Version]})
		if e.owner == p {
			book.confirmed = e.changes[got.Version]
		}
	}
	for id := range b.kind.All(v) {
		m.ledger.draws(p, id)
	}
}

// steer turns and walks. Now and then the device reports nonsense.
func (b *bodies) steer(p *player) {
	d := b.dice
	turn := float64(d.IntN(2001)-1000) * turnStep
	b.of[p.index].yaw += turn
	b.input.Report(p.Client, p.Now(), func(in *Input) {
		in.Beat++
		in.Look.Turn(turn, 0)
		if p.wants(d, 2) > 0 {
			in.Move = geom.Vec2{X: pick(d, -1, 0, 0.5, 1, 1e9, math.Inf(-1), math.NaN()), Y: 2*d.Float64() - 1}
		}
	})
}

func (b *bodies) owed(*player) string { return "" } // the ledger has the bodies
