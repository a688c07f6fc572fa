package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/transport"
)

type Spell struct {
	Power int `net:"min=0,max=9"`
}

func (w *wood) addBot(name string) (bot hindcast.PlayerID) {
	w.do(func(t *hindcast.Tick) { bot = t.AddBot(name) })
	return bot
}

func (w *wood) bodyOf(who hindcast.PlayerID) (id hindcast.ID, b Body) {
	w.Server.Inspect(func(v *hindcast.View) { id, b = w.bodies.OwnedBy(v, who) })
	return id, b
}

// noteComings keeps a line for each player who joins or leaves.
func (w *wood) noteComings() *[]string {
	var log []string
	w.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		log = append(log, fmt.Sprint("+", j.Who, j.Name, t.IsBot(j.Who)))
	})
	w.game.OnLeave(func(_ *hindcast.Tick, l hindcast.Leave) {
		log = append(log, fmt.Sprint("-", l.Who, " ", l.Why.Reason.Label()))
	})
	return &log
}

func TestABotPlaysThroughAPlayersOwnStep(t *testing.T) {
	w := newWood(t)
	spells := hindcast.NewAction[Spell](w.game)
	var made []string
	w.bodies.Step(func(t *hindcast.Tick, b *Body) {
		in := w.input.Of(t)
		for p := range w.input.Presses(t) {
			spell, _ := spells.From(p)
			b.Count += 1 + spell.Power
			made = append(made, fmt.Sprint(in.Fire.Pressed(p), in.Fire.Released(p), in.Alt.Pressed(p), spell.Power, in.Fire.Held()))
		}
	})
	w.open(lab.Config{Link: "rtt=100ms,loss=5%", Server: hindcast.ServerConfig{MaxPlayers: 1}})
	bot := w.addBot("Ash")
	p := w.join(lab.PlayerConfig{}) // the bot has not taken the one place
	w.do(func(tick *hindcast.Tick) {
		w.input.Drive(tick, bot, func(in *Controls) {
			in.Move.X = 1
			in.Alt.Set(true)
			in.Fire.Tap()
			in.Look.Face(geom.Angles{Yaw: 90, Pitch: 45})
		})
		spells.Drive(tick, bot, Spell{7})
		w.input.Drive(tick, bot, func(in *Controls) { in.Look.Turn(45, 0) })
		human := p.View().Me()
		equal(t, "driving a human", w.input.Drive(tick, human, nil) || spells.Drive(tick, human, Spell{}), false)
	})
	from := w.now
	w.RunUntil(second, func() bool { return w.now == from+40 })
	w.do(func(t *hindcast.Tick) { w.input.Drive(t, bot, func(in *Controls) { in.Move.X = 0 }) })
	w.Run(second)
	equal(t, "the presses", fmt.Sprintf("%q", made), `["false false true 0 true" "true false false 0 true" "false true false 0 true" "false false false 7 true"]`)
	_, b := w.bodies.OwnedBy(p.View(), bot)
	equal(t, "the bot on a screen", b, Body{Pos: geom.Vec3{X: 41 * w.speed}, Aim: geom.Angles{Yaw: 135, Pitch: 45}, Height: 2, Count: 11})
	equal(t, "the connections", len(w.Server.Stats().Players), 1)
	equal(t, "the recorded players", fmt.Sprint(must(w.rerun().Players(w.now))), "[{1 Ash true} {2  false}]")
}

func TestABotSeesThePresentInItsInterest(t *testing.T) {
	w := newWood(t)
	w.deer.Step(func(t *hindcast.Tick, d *Deer) { d.Pos.Y = float64(t.Now() % 3) })
	arrows := hindcast.NewKind[Mark](w.game, hindcast.Projectile)
	shots := 0
	w.onFire(func(tick *hindcast.Tick, b *Body, click hindcast.Moment) {
		seen := tick.Seen(click)
		shots++
		equal(t, "the view", fmt.Sprint(w.places(seen), seen.Clamped(), seen.Depth()), "[4 104]false 0s")
		for id, d := range w.deer.All(seen) {
			now, _ := w.deer.Get(tick, id)
			equal(t, "a deer, less what is private", d, Deer{Pos: now.Pos})
			b.Count += int(d.Pos.Y)
		}
		arrows.Spawn(tick, Mark{})
	})
	w.open(lab.Config{})
	bot := w.addBot("Ash")
	w.put(deerAt(4))
	w.put(deerAt(104))
	far, ward := w.put(deerAt(40)), w.put(Deer{Pos: geom.Vec3{X: 100}, InBush: true})
	w.do(func(t *hindcast.Tick) { t.SeeFrom(bot, ward) })
	for range 5 {
		w.do(func(tick *hindcast.Tick) {
			w.input.Drive(tick, bot, func(in *Controls) { in.Fire.Tap() })
			equal(t, "seeing the far or the hidden", tick.Sees(bot, far) || tick.Sees(bot, ward), false)
		})
	}
	w.Run(second)
	equal(t, "shots", shots, 5)
	w.rerun()
}

// strides returns a Frame that keeps the longest step of a body between two frames of one connection.
func (w *wood) strides(of *hindcast.ID, longest, widestTurn *float64) func(*lab.Player, *hindcast.View) {
	var last Body
	had := false
	return func(p *lab.Player, v *hindcast.View) {
		b, there := w.bodies.Get(v, *of)
		there = there && p.Client.State() == hindcast.StatePlaying
		if there && had {
			*longest = max(*longest, b.Pos.Sub(last.Pos).Len())
			*widestTurn = max(*widestTurn, math.Abs(last.Aim.To(b.Aim).Yaw))
		}
		last, had = b, there
	}
}

func TestABotTakesOverUntilThePlayerResumes(t *testing.T) {
	w := newWood(t)
	bangs := hindcast.NewEvent[Bang](w.game)
	w.onFire(func(t *hindcast.Tick, b *Body, _ hindcast.Moment) {
		b.Count++
		bangs.Emit(t, Bang{b.Count})
	})
	drivenTicks := 0
	w.bodies.ServerStep(func(t *hindcast.Tick, _ *Body) {
		w.input.Drive(t, t.Who(), func(in *Controls) {
			drivenTicks++
			in.Move = geom.Vec2{Y: 1}
			in.Look.Turn(1, 0)
			in.Fire.Set(t.Now()%30 == 0)
		})
	})
	w.open(lab.Config{Link: "rtt=100ms,jitter=5ms,loss=2%", Server: hindcast.ServerConfig{Timeout: 2 * second}})
	var body hindcast.ID
	var longest, widest [2]float64
	var heard []int
	watch := w.strides(&body, &longest[0], &widest[0])
	p := w.join(lab.PlayerConfig{FrameRate: 60, Client: hindcast.ClientConfig{Timeout: 2 * second}, Frame: func(p *lab.Player, v *hindcast.View) {
		watch(p, v)
		for o := range bangs.All(v) {
			heard = append(heard, o.Value.N)
		}
	}})
	w.join(lab.PlayerConfig{FrameRate: 60, Frame: w.strides(&body, &longest[1], &widest[1])})
	w.turn(p, 30, 0)
	w.Run(second)
	body = w.id(p)
	p.Outage(22 * second)
	w.Run(30 * second)
	between(t, "the ticks driven", drivenTicks, 20*60, 25*60)
	left := w.real(p)
	between(t, "the way that it was driven", left.Pos.Y, float64(drivenTicks-2)*w.speed, float64(drivenTicks)*w.speed)
	between(t, "the turn", math.Abs(left.Aim.To(geom.Angles{Yaw: float64(30 + drivenTicks)}).Yaw), 0, 1.1)

	w.move(p, 1, 0)
	w.tap(p)
	w.Run(second)
	equal(t, "the body", w.id(p), body)
	equal(t, "the events heard", fmt.Sprint(heard), fmt.Sprint([]int{left.Count + 1}))
	equal(t, "the way along Y since", w.real(p).Pos.Y, left.Pos.Y)
	equal(t, "the aim", w.drawn(p).Aim, left.Aim)
	for screen := range longest {
		between(t, "the longest step on a screen", longest[screen], w.speed/2, 2*w.speed)
		between(t, "the widest turn on a screen", widest[screen], 0, 2)
	}
	w.rerun()
}

func TestABotGivesItsPlaceToAHuman(t *testing.T) {
	g := hindcast.NewGame("relay")
	w := &wood{duel: &duel{TB: t, game: g, input: hindcast.NewInput[Controls](g), bodies: hindcast.NewKind[Body](g), speed: 0.125}}
	comings := w.noteComings()
	plans := hindcast.NewKind[Mark](g, hindcast.GroupOnly)
	g.OnStart(func(t *hindcast.Tick) {
		t.SetGroups(t.AddBot("Ash"), 3)
		plans.Spawn(t, Mark{}, hindcast.InGroup(3))
	})
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		switch j.Name {
		case "Ash":
			w.bodies.Spawn(t, Body{}, hindcast.OwnedBy(j.Who))
		case "Ann":
			t.HandOver(1, j.Who)
		}
		w.input.Drive(t, j.Who, func(in *Controls) { in.Move.X = 1 })
	})
	g.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
		if errors.Is(l.Why, hindcast.ReasonLeft) {
			t.HandOver(l.Who, t.AddBot("Heir"))
		}
	})
	w.bodies.Step(func(t *hindcast.Tick, b *Body) { b.Pos.X += w.input.Of(t).Move.X * w.speed })
	w.open(lab.Config{Link: "rtt=100ms"})
	body, _ := w.bodyOf(1)
	var longest, widest float64
	w.join(lab.PlayerConfig{FrameRate: 60, Frame: w.strides(&body, &longest, &widest)})
	ann := w.join(lab.PlayerConfig{Client: hindcast.ClientConfig{Name: "Ann"}})
	equal(t, "her body", w.id(ann), body)
	equal(t, "her team's plans", plans.Len(ann.View()), 1)
	equal(t, "the error of leaving", ann.Client.Close(), nil)
	w.Run(second)
	heirs, _ := w.bodyOf(4)
	equal(t, "the heir's body", heirs, body)
	between(t, "the longest step on the onlooker's screen", longest, w.speed/2, 2*w.speed)
	equal(t, "who came and went", fmt.Sprint(*comings), "[+1Ashtrue +2false +3Annfalse -1 replaced -3 left +4Heirtrue]")
	w.rerun()
}

func TestEachWayThatABotLeaves(t *testing.T) {
	w := newWood(t)
	comings := w.noteComings()
	// Two humans come in one tick, and the first brings a bot before the second is seated.
	w.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if j.Who == 1 {
			t.AddBot("a")
		}
	})
	w.game.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
		if t.IsBot(l.Who) {
			t.RemoveBot(l.Who) // it is on its way already
		}
		if errors.Is(l.Why, hindcast.ReasonShutdown) {
			t.AddBot("too late")
		}
	})
	w.open(lab.Config{})
	w.arrive(lab.PlayerConfig{})
	w.join(lab.PlayerConfig{})
	bots := []hindcast.PlayerID{3, w.addBot("b"), w.addBot("c"), w.addBot("d"), w.addBot("e")}
	w.do(func(tick *hindcast.Tick) {
		var visited []hindcast.PlayerID
		for who := range tick.Players() {
			visited = append(visited, who)
			if who == bots[0] {
				tick.RemoveBot(who)
				tick.RemoveBot(bots[1])
			}
		}
		equal(t, "the players visited", fmt.Sprint(visited), "[1 2 3 5 6 7]")
		tick.Kick(bots[2], "bored")
	})
	w.Run(tick)
	w.Server.Kick(bots[3], "banned")
	w.Run(second)
	w.Server.Inspect(func(v *hindcast.View) { equal(t, "the bodies left", w.bodies.Len(v), 3) })
	*comings = (*comings)[7:]
	w.rerun()
	equal(t, "who left", fmt.Sprint((*comings)[:7]), "[-3 left -4 left -5 kicked -6 kicked -1 shutdown -2 shutdown -7 shutdown]")
}

func TestMistakesWithBotsAreNamed(t *testing.T) {
	w := newWood(t)
	spells := hindcast.NewAction[Spell](w.game)
	mistakes := w.startNotingMistakes()
	bot, human := w.addBot("Ash"), w.join(lab.PlayerConfig{}).View().Me()
	drive := func(change func(*Controls)) func(*hindcast.Tick) {
		return func(t *hindcast.Tick) { w.input.Drive(t, bot, change) }
	}
	for _, c := range []struct {
		want string
		rule func(*hindcast.Tick)
	}{
		{"not a bot", func(t *hindcast.Tick) { t.RemoveBot(human) }},
		{"control character", func(t *hindcast.Tick) { t.AddBot("a\nb") }},
		{"Drive was refused", func(t *hindcast.Tick) { w.input.Drive(t, 99, nil) }},
		{"HandOver was refused", func(t *hindcast.Tick) { t.HandOver(bot, 99) }},
		{"Spell.Power is out of range", func(t *hindcast.Tick) { spells.Drive(t, bot, Spell{10}) }},
		{"Move.X is out of range", drive(func(in *Controls) { in.Move.X = math.NaN() })},
		{"NaN or infinite", drive(func(in *Controls) { in.Look.Turn(math.Inf(1), 0) })},
		{"Cursor", drive(func(in *Controls) { in.Look.Cursor(1, 1, 1) })},
		{"300 a second", drive(func(in *Controls) {
			for range 128 {
				in.Fire.Tap()
			}
			in.Fire.Set(true)
		})},
		{"1024 bots", func(t *hindcast.Tick) {
			for t.AddBot("") != 0 {
			}
		}},
	} {
		w.do(c.rule)
		_ = mistakes.take(t, c.want)
	}
}

func TestBotsMakeNoGarbage(t *testing.T) {
	w := newWood(t)
	spells := hindcast.NewAction[Spell](w.game)
	var ward hindcast.ID
	w.game.OnStart(func(t *hindcast.Tick) {
		ward = w.deer.Spawn(t, deerAt(3))
		t.AddBot("Ash")
	})
	w.bodies.ServerStep(func(t *hindcast.Tick, b *Body) {
		t.SeeFrom(t.Who(), ward, t.Self())
		if t.Sees(t.Who(), ward) {
			b.Count += w.deer.Len(t.Seen(t.Moment()))
		}
		spells.Drive(t, t.Who(), Spell{1})
		w.input.Drive(t, t.Who(), func(in *Controls) {
			in.Fire.Tap()
			in.Look.Face(geom.Angles{Yaw: float64(t.Now() % 360)})
		})
	})
	server, now := must(hindcast.NewServer(w.game, hindcast.ServerConfig{})), time.Unix(1, 0)
	play := func() {
		for range 300 {
			now = now.Add(tick)
			server.Update(now)
		}
	}
	between(t, "allocations in 300 ticks", testing.AllocsPerRun(3, play), 0, 3)
	server.Inspect(func(v *hindcast.View) {
		_, b := w.bodies.OwnedBy(v, 1)
		between(t, "the deer seen", b.Count, 1100, 1300)
	})
}

// BenchmarkNineBots times the server's updates with one human, and nine bodies that walk, turn and fire:
// as bots, or as entities that a server step moves alike.
func BenchmarkNineBots(b *testing.B) {
	play := func(bots bool) func(ticks int) time.Duration {
		g := hindcast.NewGame("bots")
		input, bodies := hindcast.NewInput[Controls](g), hindcast.NewKind[Body](g, hindcast.Rewound)
		monsters := hindcast.NewKind[Body](g, hindcast.Rewound)
		think := func(t *hindcast.Tick, n int64) (move geom.Vec2, fire bool) {
			beat := t.Now() + n*7
			return geom.Vec2{X: float64(beat/40%3 - 1), Y: float64(beat/55%2*2 - 1)}, beat%30 == 0
		}
		g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { bodies.Spawn(t, Body{}, hindcast.OwnedBy(j.Who)) })
		g.OnStart(func(t *hindcast.Tick) {
			for range 9 {
				if bots {
					t.AddBot("")
				} else {
					monsters.Spawn(t, Body{})
				}
			}
		})
		monsters.ServerStep(func(t *hindcast.Tick, body *Body) {
			move, fire := think(t, int64(t.Self()))
			body.Pos = body.Pos.AddScaled(geom.Vec3{X: move.X, Y: move.Y}, 0.125)
			body.Aim.Yaw++
			if fire {
				body.Count++
			}
		})
		g.ServerStep(func(t *hindcast.Tick) {
			for who := range t.Players() {
				input.Drive(t, who, func(in *Controls) {
					move, fire := think(t, int64(who))
					in.Move = move
					in.Look.Turn(1, 0)
					in.Fire.Set(fire)
				})
			}
		})
		bodies.Step(func(t *hindcast.Tick, body *Body) {
			in := input.Of(t)
			body.Pos = body.Pos.AddScaled(geom.Vec3{X: in.Move.X, Y: in.Move.Y}, 0.125)
			for range in.Fire.Presses() {
				body.Count++
			}
		})
		door := transport.NewMemory()
		server := must(hindcast.NewServer(g, hindcast.ServerConfig{Endpoints: []transport.Endpoint{door}}))
		client := must(hindcast.NewClient(g, hindcast.ClientConfig{Endpoint: door.Dial()}))
		now := time.Unix(1, 0)
		return func(ticks int) (spent time.Duration) {
			for range ticks {
				now = now.Add(tick)
				client.Frame(now)
				began := time.Now()
				server.Update(now)
				spent += time.Since(began)
			}
			if client.State() != hindcast.StatePlaying {
				b.Fatalf("the human is not playing: %v", client.Err())
			}
			return spent
		}
	}
	// The two take turns, and the medians are compared, so that a busy machine slows both alike.
	const batch = 10
	withBots, withEntities := play(true), play(false)
	var bots, entities []time.Duration
	for b.Loop() {
		bots = append(bots, withBots(batch))
		entities = append(entities, withEntities(batch))
	}
	perTick := func(all []time.Duration) float64 {
		slices.Sort(all)
		return float64(all[len(all)/2]) / batch
	}
	b.ReportMetric(perTick(bots), "ns/tick-bots")
	b.ReportMetric(perTick(entities), "ns/tick-entities")
	b.ReportMetric(perTick(bots)/perTick(entities), "ratio")
}
