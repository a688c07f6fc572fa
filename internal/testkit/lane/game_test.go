package lane

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

type Choice struct {
	Hero string `net:"max=16"`
}

type Team struct {
	Side hindcast.Group `net:"min=1,max=2"`
}

type Map struct {
	Name string `net:"max=16"`
}

type Hero struct {
	Pos    geom.Vec2
	Name   string `net:"max=16"`
	Team   hindcast.Group
	InBush bool
	Swings int
	Goal   geom.Vec2   `net:"owner"`
	Target hindcast.ID `net:"owner"`
}

type Ward struct {
	Pos  geom.Vec2
	Team hindcast.Group
}

type Order struct {
	Goal   geom.Vec2 `net:"step=1/16,min=-100,max=100"`
	Target hindcast.ID
}

type Pad struct{ Swing hindcast.Button }

// A lane is the game with its handles. Each method adds one of the page's recipes.
type lane struct {
	game   *hindcast.Game
	pad    *hindcast.Input[Pad]
	heroes *hindcast.Kind[Hero]
	wards  *hindcast.Kind[Ward]
	orders *hindcast.Action[Order]
	level  *hindcast.Setup[Map, int]
	choice *hindcast.JoinData[Choice]
	team   *hindcast.JoinData[Team]
}

func newLane() *lane {
	game := hindcast.NewGame("lane")
	l := &lane{game: game, pad: hindcast.NewInput[Pad](game)}
	l.level = hindcast.NewSetup(game, Map{"river"}, func(m Map) int { return len(m.Name) })
	l.fog()
	l.chase()
	l.door()
	l.bots()
	return l
}

func (l *lane) fog() {
	game := l.game
	heroes := hindcast.NewKind[Hero](game, hindcast.Within(12), hindcast.Rewound)
	wards := hindcast.NewKind[Ward](game, hindcast.GroupOnly)
	heroes.Filter(func(t *hindcast.Tick, to hindcast.PlayerID, _ hindcast.ID, h Hero) bool {
		return !h.InBush || t.InGroup(to, h.Team)
	})
	game.ServerStep(func(t *hindcast.Tick) {
		for who := range t.Players() {
			eyes := make([]hindcast.ID, 0, 64)
			for id, h := range heroes.All(t) {
				if t.InGroup(who, h.Team) {
					eyes = append(eyes, id)
				}
			}
			for id, w := range wards.All(t) {
				if t.InGroup(who, w.Team) {
					eyes = append(eyes, id)
				}
			}
			t.SeeFrom(who, eyes...)
		}
	})
	l.heroes, l.wards = heroes, wards
}

func (l *lane) chase() {
	game, heroes := l.game, l.heroes
	orders := hindcast.NewAction[Order](game)
	heroes.Step(func(t *hindcast.Tick, h *Hero) {
		for order := range orders.All(t) {
			h.Goal, h.Target = order.Goal, order.Target
		}
		if h.Target != 0 {
			if target, seen := heroes.Get(t.Seen(t.Moment()), h.Target); seen {
				h.Goal = target.Pos
			} else {
				h.Target = 0 // go on to where it was last seen
			}
		}
		if way := h.Goal.Sub(h.Pos); way.Len() > 0 {
			h.Pos = h.Pos.AddScaled(way, min(1, 6*t.Dt()/way.Len()))
		}
	})
	heroes.Step(func(t *hindcast.Tick, h *Hero) {
		for range l.pad.Of(t).Swing.Presses() {
			h.Swings++
		}
	})
	l.orders = orders
}

func (l *lane) door() {
	game := l.game
	choice := hindcast.NewJoinData[Choice](game)
	team := hindcast.NewJoinData[Team](game, hindcast.TicketOnly)
	l.choice, l.team = choice, team
}

func (l *lane) bots() {
	game, heroes, orders, pad := l.game, l.heroes, l.orders, l.pad
	choice, team := l.choice, l.team
	game.OnStart(func(t *hindcast.Tick) {
		t.AddBot("Ash", team.With(Team{1}))
		t.AddBot("Elm", team.With(Team{2}))
	})
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		mine, _ := team.Of(t, j.Who)
		for who := range t.Players() {
			if t.IsBot(who) && !t.IsBot(j.Who) && t.InGroup(who, mine.Side) {
				t.HandOver(who, j.Who)
				return
			}
		}
		chosen, _ := choice.Of(t, j.Who)
		t.SetGroups(j.Who, mine.Side)
		heroes.Spawn(t, Hero{Name: chosen.Hero, Team: mine.Side}, hindcast.OwnedBy(j.Who))
	})
	heroes.ServerStep(func(t *hindcast.Tick, h *Hero) {
		who := t.Who()
		if !t.IsBot(who) && !t.IsDropped(who) {
			return
		}
		near := false
		for id, other := range heroes.All(t.Seen(t.Moment())) {
			if other.Team != h.Team && h.Target == 0 {
				orders.Drive(t, who, Order{Goal: other.Pos, Target: id})
			}
			near = near || id == h.Target && other.Pos.Sub(h.Pos).Len() < 2
		}
		pad.Drive(t, who, func(in *Pad) { in.Swing.Set(near && t.Now()%30 == 0) })
	})
}
