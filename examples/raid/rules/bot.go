package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// botPause is the time between a bot's actions.
const botPause = 250 * time.Millisecond

// A recruitment asks for bots in the rules.
type recruitment struct{ Count int }

// AddBots adds team-mates to a match, as far as the squad has room.
func AddBots(server *hindcast.Server, n int) error {
	return recruits.Post(server, recruitment{Count: n})
}

func recruit(t *hindcast.Tick, from hindcast.PlayerID, r recruitment) {
	if from != 0 {
		return // only the server's own process may ask
	}
	names := [SquadSize]string{"Ash", "Brook", "Cass", "Dale"}
	for range min(r.Count, SquadSize-Raiders.Len(t)) {
		t.AddBot(names[freeColour(t)])
	}
}

// automatic reports whether the rules play for someone: a bot, or a person whose connection has dropped.
func automatic(t *hindcast.Tick, who hindcast.PlayerID) bool { return t.IsBot(who) || t.IsDropped(who) }

// driveBots plays the team-mates. They follow the first person who is standing, and otherwise wait for one.
func driveBots(t *hindcast.Tick) {
	var leader hindcast.ID
	for id, r := range Raiders.All(t.Borrowed()) {
		if leader == 0 && r.Health > 0 && !automatic(t, Raiders.Owner(t, id)) {
			leader = id
		}
	}
	for who := range t.Players() {
		if !automatic(t, who) {
			continue
		}
		seen := t.Seen(t.MomentOf(who))
		_, me := Raiders.OwnedBy(seen, who)
		p := follow(seen, me, leader)
		// Short bursts leave most of the fighting to people.
		p.fire = p.fire && (t.Now()/t.Ticks(botPause)+int64(me.Colour))%4 == 0
		Input.Drive(t, who, p.hold)
		if t.Now()%t.Ticks(botPause) != 0 {
			continue
		}
		switch p.action {
		case digging:
			Digs.Drive(t, who, p.dig)
		case taking:
			Moves.Drive(t, who, p.take)
		case sitting:
			Sits.Drive(t, who, p.sit)
		}
	}
}

// NewBot returns a player for a client, as the lab needs. It loots a little and drives to the exit.
func NewBot(c *hindcast.Client, _ uint64) func(*hindcast.View, time.Time) {
	var actsAt time.Time
	return func(v *hindcast.View, now time.Time) {
		_, me := Raiders.OwnedBy(v, v.Me())
		p := lead(v, me)
		Input.Report(c, now, p.hold)
		if now.Before(actsAt) {
			return
		}
		actsAt = now.Add(botPause)
		// An action that is refused is planned again.
		switch p.action {
		case digging:
			_ = Digs.Do(c, now, p.dig)
		case taking:
			_ = Moves.Do(c, now, p.take)
		case sitting:
			_ = Sits.Do(c, now, p.sit)
		}
	}
}

// hold sets the controls as the plan has them.
func (p plan) hold(in *Controls) {
	in.Move = p.move
	in.Fire.Set(p.fire)
	if p.aim != (geom.Vec2{}) {
		in.Look.Face(geom.Toward(p.aim.WithZ(0)))
	}
}
