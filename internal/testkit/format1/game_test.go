package format1_test

import (
	"encoding/json"
	"hash/crc32"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A fair is the game that the samples were recorded with. Its rules make no sense as a game: they are
// there to call everything.
type fair struct {
	*hindcast.Game
	input    *hindcast.Input[Controls]
	pawns    *hindcast.Kind[Pawn]
	drones   *hindcast.Kind[Drone]
	rockets  *hindcast.Kind[Rocket]
	balls    *hindcast.Kind[Ball]
	clocks   *hindcast.Kind[Clock]
	letters  *hindcast.Kind[Letter]
	banners  *hindcast.Kind[Banner]
	ghosts   *hindcast.Kind[Ghost]
	coins    *hindcast.Kind[Coin]
	tally    *hindcast.Singleton[Tally]
	level    *hindcast.Setup[Map, float64] // builds half the map's size
	shove    *hindcast.Effect[Shove]
	bangs    *hindcast.Event[Bang]
	cheers   *hindcast.Event[Cheer]
	verdicts *hindcast.Event[Verdict]
	chat     *hindcast.Message[Chat]
	orders   *hindcast.Request[Order]
}

func newFair() *fair {
	g := hindcast.NewGame("fair", hindcast.Version("1"))
	f := &fair{
		Game:     g,
		input:    hindcast.NewInput[Controls](g),
		pawns:    hindcast.NewKind[Pawn](g, hindcast.Rewound, hindcast.Priority(4)),
		drones:   hindcast.NewKind[Drone](g, hindcast.Rewound, hindcast.Within(12)),
		rockets:  hindcast.NewKind[Rocket](g, hindcast.Projectile, hindcast.Rewound),
		balls:    hindcast.NewKind[Ball](g, hindcast.Shared),
		clocks:   hindcast.NewKind[Clock](g, hindcast.Latest, hindcast.Rewound),
		letters:  hindcast.NewKind[Letter](g, hindcast.OwnerOnly),
		banners:  hindcast.NewKind[Banner](g, hindcast.GroupOnly),
		ghosts:   hindcast.NewKind[Ghost](g, hindcast.NeverSent),
		coins:    hindcast.NewKind[Coin](g),
		tally:    hindcast.NewSingleton(g, Tally{Sum: 1}),
		level:    hindcast.NewSetup(g, Map{"yard", 40}, func(m Map) float64 { return m.Size / 2 }),
		bangs:    hindcast.NewEvent[Bang](g),
		cheers:   hindcast.NewEvent[Cheer](g, hindcast.Reliable),
		verdicts: hindcast.NewEvent[Verdict](g, hindcast.ConfirmedOnly),
		chat:     hindcast.NewMessage[Chat](g),
	}
	f.shove = hindcast.NewEffect(f.pawns, f.shoved)
	f.orders = hindcast.NewRequest(g, f.obey)
	f.coins.Filter(func(_ *hindcast.Tick, to hindcast.PlayerID, _ hindcast.ID, c Coin) bool {
		return (c.Life/4+int(to))%2 == 0
	})

	g.OnStart(f.start)
	g.OnJoin(f.join)
	g.OnResume(func(t *hindcast.Tick, j hindcast.Join) { f.note(t, "resume", j.Who, j.Name, j.Identity) })
	g.OnDrop(func(t *hindcast.Tick, l hindcast.Leave) { f.note(t, "drop "+l.Why.Reason.Label(), l.Who, l.Why.Detail) })
	g.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
		f.note(t, "leave "+l.Why.Reason.Label(), l.Who, l.Why.Detail)
	})
	g.OnViolation(f.violated)

	f.pawns.Step(f.walk)
	f.pawns.Step(f.shoot)
	f.drones.ServerStep(f.hover)
	f.rockets.Step(f.fly)
	f.coins.Step(func(t *hindcast.Tick, c *Coin) {
		c.Life--
		if c.Life <= 0 {
			t.Remove(t.Self())
		}
	})
	g.Step(func(t *hindcast.Tick) {
		f.balls.Each(t, func(_ hindcast.ID, b *Ball) {
			b.Pos.X += 0.1
			if t.Now()%16 == 0 {
				f.cheers.Emit(t, Cheer{t.Rand().Float64()})
			}
		})
	})
	g.ServerStep(f.referee)
	return f
}

// note folds values into the tally.
func (f *fair) note(t *hindcast.Tick, topic string, values ...any) {
	f.tally.Edit(t, func(tally *Tally) {
		tally.Sum = crc32.Update(tally.Sum, crc32.IEEETable, []byte(topic+spell(values)))
		tally.Notes++
	})
}

// spell writes a value with every digit of its floats.
func spell(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (f *fair) start(t *hindcast.Tick) {
	f.drones.Spawn(t, Drone{Pos: geom.Vec3{X: 5}, Spin: geom.AxisAngle(geom.Vec3{Z: 1}, 0)})
	f.balls.Spawn(t, Ball{})
	f.clocks.Spawn(t, Clock{})
	f.ghosts.Spawn(t, Ghost{Life: 7})
	f.banners.Spawn(t, Banner{Life: 1}, hindcast.InGroup(1))
}

func (f *fair) join(t *hindcast.Tick, j hindcast.Join) {
	f.note(t, "join", j.Who, j.Name, j.Identity)
	team := hindcast.Group(1 + j.Who%2)
	t.SetGroups(j.Who, team, 9)
	pawn := Pawn{Pos: geom.Vec3{X: float64(j.Who)}, Health: 100, Ammo: 200, Plan: -3, Luck: t.Secret().Uint32(), Name: j.Name}
	f.pawns.Spawn(t, pawn, hindcast.OwnedBy(j.Who), hindcast.InGroup(team))
	f.letters.Spawn(t, Letter{Life: int(j.Who)}, hindcast.OwnedBy(j.Who))
}

func (f *fair) violated(t *hindcast.Tick, v hindcast.Violation) {
	names := [...]string{"range", "early", "presses", "view", "requests", "malformed"}
	for i, broken := range [...]bool{v.OutOfRange, v.TooEarly, v.TooManyPresses, v.FalseView, v.TooManyRequests, v.Malformed} {
		if broken {
			f.note(t, "violation "+names[i], v.Who)
		}
	}
}

func (f *fair) walk(t *hindcast.Tick, p *Pawn) {
	in := f.input.Of(t)
	p.Vel = p.Vel.Scale(0.5).AddScaled(geom.Vec3{X: in.Move.X, Y: in.Move.Y}, 3)
	p.Pos = p.Pos.AddScaled(p.Vel, t.Dt())
	p.Pos.X = geom.Clamp(p.Pos.X, -f.level.Built(t), f.level.Built(t))
	p.Lean = float32(in.Lean)
	if in.Beam {
		f.judge(t, t.Seen(t.Moment()))
		f.note(t, "beam", in.Look.Delta(), in.Fire.Held(), f.input.Known(t))
	}
}

func (f *fair) shoot(t *hindcast.Tick, p *Pawn) {
	in := f.input.Of(t)
	for m := range in.Fire.Presses() {
		p.Ammo--
		f.judge(t, t.Seen(m))
		f.note(t, "shot", t.Rand().Uint32(), f.bangs.Emit(t, Bang{p.Pos, "all"}))
		t.Server(func() {
			p.Luck = t.Rand().Uint32()
			f.coins.Spawn(t, Coin{Life: 3}, hindcast.OwnedBy(0))
		})
	}
	for range in.Fire.Releases() {
		f.bangs.EmitTo(t, hindcast.Others, Bang{p.Pos, "others"})
	}
	for range in.Toss.Presses() {
		rocket := Rocket{Pos: p.Pos, Vel: p.Aim.Forward().Scale(10)}
		switch in.Weapon {
		case 0:
			p.Last = f.rockets.Spawn(t, rocket)
		case 1:
			p.Last = f.rockets.Spawn(t, rocket, hindcast.NoCatchUp)
		case 2:
			p.Last = f.rockets.Spawn(t, rocket, hindcast.PastImpact)
		case 3:
			p.Last = f.rockets.Spawn(t, rocket, hindcast.NotToOwner)
		case 4:
			f.rockets.Spawn(t, rocket, hindcast.Unpredicted)
		default:
			f.coins.Spawn(t, Coin{Life: 4}, hindcast.Local)
			p.Last = f.coins.Spawn(t, Coin{Life: 9})
		}
	}
}

// judge notes all of a rewound view, and hits whatever is in it.
func (f *fair) judge(t *hindcast.Tick, seen *hindcast.View) {
	topic := "seen"
	if seen.Clamped() {
		topic += " clamped"
	}
	if seen.Depth() == 0 {
		topic += " present"
	}
	f.note(t, topic, seen.Age(), seen.Depth(), f.entities(seen))
	for id := range f.pawns.All(seen) {
		if id == t.Self() {
			continue
		}
		f.pawns.Edit(t, id, func(p *Pawn) { p.Health -= 1 + t.Rand().IntN(3) })
		f.verdicts.EmitTo(t, hindcast.Only(t.Who()), Verdict{id})
	}
}

func (f *fair) fly(t *hindcast.Tick, r *Rocket) {
	r.Age++
	if !r.Stuck {
		r.Pos = r.Pos.AddScaled(r.Vel, t.Dt())
	}
	for _, p := range f.pawns.All(t) {
		f.note(t, "flight", t.Now(), p.Pos)
	}
	switch r.Age {
	case 2:
		shooter, _ := f.pawns.OwnedBy(t, t.Who())
		f.shove.Send(t, shooter, Shove{r.Pos})
		f.bangs.EmitTo(t, hindcast.Witnesses(t.Self()), Bang{r.Pos, "witnesses"})
	case 3:
		if r.Vel.X < 0 {
			r.Stuck = true
			t.Impact()
		}
	case 12:
		for id := range f.pawns.All(t) {
			f.shove.Send(t, id, Shove{r.Pos})
		}
		t.Remove(t.Self())
	}
}

func (f *fair) shoved(t *hindcast.Tick, p *Pawn, s Shove) {
	p.Vel = p.Vel.AddScaled(p.Pos.Sub(s.From), t.Rand().Float64())
	f.note(t, "shove", t.Now())
}

func (f *fair) hover(t *hindcast.Tick, d *Drone) {
	d.Heading += 25
	d.Pos.Y = geom.Mul(14, geom.Sin(float64(t.Now()%90*4)))
	if t.Now()%8 == 0 {
		d.Spin = geom.AxisAngle(geom.Vec3{Z: 1}, float64(d.Heading))
		d.Rotors[t.Now()/8%2] = Rotor{geom.Mul(9, t.Rand().Float64()), float32(t.Secret().IntN(100) - 50)}
		d.Awake = !d.Awake
	}
}

func (f *fair) referee(t *hindcast.Tick) {
	f.clocks.Each(t, func(_ hindcast.ID, c *Clock) { c.Pos.X += 0.5 })
	if t.Now()%10 != 0 {
		return
	}
	roles := map[hindcast.Role]string{hindcast.RoleDedicated: "dedicated", hindcast.RoleHost: "host", hindcast.RoleOffline: "offline"}
	f.note(t, "role "+roles[t.Role()])
	for _, ago := range []time.Duration{120 * time.Millisecond, time.Second} {
		past := t.Past(ago)
		f.note(t, "past", past.Clamped(), past.Depth(), f.entities(past))
	}
	for who := range t.Players() {
		f.note(t, "player", who, t.InGroup(who, 1), f.input.For(t, who).Weapon)
	}
}

// obey runs the calls that a match makes only now and then.
func (f *fair) obey(t *hindcast.Tick, from hindcast.PlayerID, o Order) {
	f.note(t, "order "+o.Verb, from, o.Who)
	pawn, _ := f.pawns.OwnedBy(t, o.Who)
	switch o.Verb {
	case "talk":
		f.talk(t, o.Who, pawn)
	case "flood":
		for range 300 {
			_ = f.chat.Send(t, hindcast.Only(o.Who), Chat{"one", strings.Repeat("x", 2000)})
		}
	case "announce":
		f.note(t, "announced", f.shove.Announce(t, pawn, Shove{geom.Vec3{Y: 2}}))
		f.shove.Announce(t, pawn, Shove{geom.Vec3{X: -3}})
	case "shove":
		f.shove.Send(t, pawn, Shove{})
	case "recall":
		f.pawns.Recall(t, t.Past(200*time.Millisecond), pawn, func(p *Pawn) { p.Health = 100 })
	case "teleport":
		f.pawns.Edit(t, pawn, func(p *Pawn) { p.Pos.Y += 6 })
		t.Teleport(pawn)
	case "give":
		for id := range f.balls.All(t) {
			t.Give(id, o.Who)
		}
		for id := range f.drones.All(t) {
			f.drones.Edit(t, id, func(d *Drone) { d.Chasing = o.Who })
			t.Give(id, o.Who)
		}
	case "regroup":
		t.SetGroups(o.Who, 1, 2)
		for id := range f.banners.All(t) {
			t.Regroup(id, 2)
		}
	case "watch":
		for id := range f.drones.All(t) {
			t.Watch(o.Who, id)
		}
	case "resync":
		t.Resync(o.Who)
	case "map":
		f.level.Change(t, Map{"cellar", 9})
	case "kick":
		t.Kick(o.Who, "by the rules")
	case "end":
		t.End("that is all")
	}
}

// talk sends an event and a message to each sort of audience.
func (f *fair) talk(t *hindcast.Tick, who hindcast.PlayerID, pawn hindcast.ID) {
	names := [...]string{"all", "one", "group", "others", "witnesses"}
	audiences := [...]hindcast.Audience{hindcast.Everyone, hindcast.Only(who), hindcast.Members(1), hindcast.Others, hindcast.Witnesses(pawn)}
	f.pawns.Each(t, func(id hindcast.ID, p *Pawn) {
		if id != pawn {
			return
		}
		for i, to := range audiences {
			f.bangs.EmitTo(t, to, Bang{p.Pos, names[i]})
			_ = f.chat.Send(t, to, Chat{names[i], "héllo"})
		}
	})
}

// entities lists every entity of a view, one to a line.
func (f *fair) entities(v *hindcast.View) string {
	return list("pawn", f.pawns, v) + list("drone", f.drones, v) + list("rocket", f.rockets, v) +
		list("ball", f.balls, v) + list("clock", f.clocks, v) + list("letter", f.letters, v) +
		list("banner", f.banners, v) + list("ghost", f.ghosts, v) + list("coin", f.coins, v)
}

func list[T any](name string, kind *hindcast.Kind[T], v *hindcast.View) string {
	var text strings.Builder
	for id, state := range kind.All(v) {
		text.WriteString(name + " " + spell([]any{id, kind.Owner(v, id), state}) + "\n")
	}
	return text.String()
}
