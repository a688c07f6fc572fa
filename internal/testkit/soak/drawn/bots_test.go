package drawn

import (
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const drivenOnce check = "4: what the rules drive runs once, in order, in the next tick"

// A Badge is what each player and bot brings.
type Badge struct{ Number uint16 }

// A Duty is an action of bots and dropped players.
type Duty struct{ Number uint32 }

// A Puppet is a bot's entity.
type Puppet struct {
	Pos     geom.Vec2 `net:"step=1/16,min=-128,max=128"`
	Version uint16
}

// bots come and go, hand over to each other, and stand in for players who have dropped.
type bots struct {
	class
	match    *match
	dice     dice
	count    int
	standIn  bool
	badge    *hindcast.JoinData[Badge]
	chore    *hindcast.Action[Duty]
	puppets  *hindcast.Kind[Puppet]
	seated   []hindcast.PlayerID
	entries  map[hindcast.PlayerID]*entry
	versions map[hindcast.ID][]Puppet
	due      map[hindcast.PlayerID][]Duty
}

func newBots(m *match, d dice) feature {
	b := &bots{match: m, dice: d, class: class{name: "Puppet", bytes: 12, priority: 1}, count: pick(d, 0, 0, 1, 4), standIn: d.oneIn(2),
		badge: hindcast.NewJoinData[Badge](m.game), chore: hindcast.NewAction[Duty](m.game), puppets: hindcast.NewKind[Puppet](m.game),
		entries: map[hindcast.PlayerID]*entry{}, versions: map[hindcast.ID][]Puppet{}, due: map[hindcast.PlayerID][]Duty{}}
	m.note("%d bots; standing in %t", b.count, b.standIn)
	m.joinData = func(p *player) hindcast.Values { return b.badge.With(Badge{uint16(p.name[0])}) }
	m.game.OnJoin(b.join)
	m.game.OnResume(func(_ *hindcast.Tick, j hindcast.Join) { delete(b.due, j.Who) })
	m.game.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
		b.seated = slices.DeleteFunc(b.seated, func(who hindcast.PlayerID) bool { return who == l.Who })
		if e := b.entries[l.Who]; e != nil {
			e.removed = t.Now()
		}
	})
	b.puppets.Step(b.walk)
	m.game.ServerStep(b.direct)
	return b
}

func (b *bots) join(t *hindcast.Tick, j hindcast.Join) {
	m := b.match
	want := hindcast.FromClient
	if t.IsBot(j.Who) {
		want = hindcast.FromRules
		b.seated = append(b.seated, j.Who)
	}
	if badge, giver := b.badge.Of(t, j.Who); !m.holds(truthful, badge.Number == uint16(j.Name[0]) && giver == want) {
		m.fail(truthful, "%s brought %v, given by %d", j.Name, badge, giver)
	}
}

func (b *bots) walk(t *hindcast.Tick, v *Puppet) {
	if !b.match.playing(t.Now()) {
		return
	}
	to := v.Pos.AddScaled(b.match.bodies.input.Of(t).Move, stride)
	*v = Puppet{geom.Vec2{X: geom.Clamp(to.X, -side, side), Y: geom.Clamp(to.Y, -side, side)}, v.Version + 1}
	b.versions[t.Self()] = append(b.versions[t.Self()], *v)
	b.match.ledger.byID[t.Self()].change(t.Now(), v.Pos)
}

func (b *bots) direct(t *hindcast.Tick) {
	m, d := b.match, b.dice
	for who := range t.Players() {
		if ran := slices.Collect(b.chore.For(t, who)); !m.holds(drivenOnce, slices.Equal(ran, b.due[who])) {
			m.fail(drivenOnce, "player %d ran %v, and was given %v", who, ran, b.due[who])
		}
		delete(b.due, who)
		if t.IsBot(who) || b.standIn {
			b.drive(t, who)
		}
	}
	switch {
	case !m.playing(t.Now()):
	case len(b.seated) < b.count:
		bot := b.add(t)
		id := b.puppets.Spawn(t, Puppet{}, hindcast.OwnedBy(bot))
		b.entries[bot] = m.ledger.add(&b.class, id, nil, 0, geom.Vec2{})
		b.versions[id] = []Puppet{{}}
	case b.count > 0 && d.times(0.5*t.Dt()) > 0:
		t.RemoveBot(pick(d, b.seated...))
	case b.count > 0 && d.times(0.5*t.Dt()) > 0:
		from, to := pick(d, b.seated...), b.add(t)
		b.entries[to] = b.entries[from]
		b.entries[to].given = t.Now()
		delete(b.entries, from)
		t.HandOver(from, to)
	}
}

func (b *bots) add(t *hindcast.Tick) hindcast.PlayerID {
	return t.AddBot("bot", b.badge.With(Badge{'b'}))
}

func (b *bots) drive(t *hindcast.Tick, who hindcast.PlayerID) {
	m, d := b.match, b.dice
	playing := m.playing(t.Now() + 1)
	driven := m.bodies.input.Drive(t, who, func(in *Input) {
		if d.times(2*t.Dt()) > 0 {
			in.Move = geom.Vec2{X: pick(d, -1.0, 0, 1), Y: pick(d, -1.0, 0, 1)}
		}
		if playing {
			in.Look.Turn(d.Float64(), 0)
		}
	})
	if p := m.player(who); p != nil && driven {
		m.bodies.of[p.index].disturbed = t.Now() + 1
	}
	for range d.times(10 * t.Dt()) {
		chore := Duty{d.Uint32()}
		if b.chore.Drive(t, who, chore) && m.flaw != drivenOnce {
			b.due[who] = append(b.due[who], chore)
		}
	}
}

type puppetCopy struct{ got, truth Puppet }

func (c puppetCopy) is(access) bool { return c.got == c.truth }

func (b *bots) frame(p *player, v *hindcast.View) {
	m := b.match
	if !p.auditing {
		return
	}
	for id, got := range b.puppets.All(p.newest()) {
		if e := m.ledger.holds(p, id, int(got.Version)); e != nil {
			m.ledger.verify(p, e, puppetCopy{got, b.versions[id][got.Version]})
		}
	}
	for id := range b.puppets.All(v) {
		m.ledger.draws(p, id)
	}
}

func (b *bots) owed(*player) string { return "" } // the ledger has the puppets
