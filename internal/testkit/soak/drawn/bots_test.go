package drawn

import (
	"slices"
	"time"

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

func (p Puppet) version() uint16  { return p.Version }
func (p Puppet) place() geom.Vec2 { return p.Pos }

// bots come and go, hand over to each other, and stand in for players who have dropped.
type bots struct {
	*tracked[Puppet]
	dice    dice
	count   int
	standIn bool
	badge   *hindcast.JoinData[Badge]
	chore   *hindcast.Action[Duty]
	seated  []hindcast.PlayerID
	due     map[hindcast.PlayerID][]Duty
}

func newBots(m *match, d dice) feature {
	b := &bots{dice: d, count: pick(d, 0, 0, 1, 4), standIn: d.oneIn(2),
		badge: hindcast.NewJoinData[Badge](m.game), chore: hindcast.NewAction[Duty](m.game),
		tracked: newTracked[Puppet](m, class{name: "Puppet", bytes: 12, priority: 1}),
		due:     map[hindcast.PlayerID][]Duty{}}
	m.note("%d bots; standing in %t", b.count, b.standIn)
	m.joinData = func(p *player) hindcast.Values { return b.badge.With(Badge{uint16(p.name[0])}) }
	m.game.OnJoin(b.join)
	m.game.OnResume(func(_ *hindcast.Tick, j hindcast.Join) { delete(b.due, j.Who) })
	m.game.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
		b.seated = slices.DeleteFunc(b.seated, func(who hindcast.PlayerID) bool { return who == l.Who })
		for _, e := range m.ledger.entries {
			if e.bot == l.Who {
				e.removed = t.Now()
			}
		}
	})
	b.kind.Step(b.walk)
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
	b.changed(t, t.Self(), *v)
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
		b.spawn(t, Puppet{}, b.add(t))
	case b.count > 0 && d.times(0.5*t.Dt()) > 0:
		t.RemoveBot(pick(d, b.seated...))
	case b.count > 0 && d.times(0.5*t.Dt()) > 0:
		from, to := pick(d, b.seated...), b.add(t)
		for _, e := range m.ledger.entries {
			if e.bot == from {
				e.bot = to
				e.given = t.Now()
				m.easesUntil[e.id] = t.Now() + t.Ticks(2*time.Second)
			}
		}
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
		if d.times(2*t.Dt()) > 0 && playing {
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
