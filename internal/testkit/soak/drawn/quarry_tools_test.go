package drawn

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

type (
	// A Throw spawns a chip in each way that one can be, and a dart likewise.
	Throw struct{}
	// A Chip is marked by a step that only the server runs.
	Chip struct {
		Way, Age int
		Marked   bool
	}
	// A Dart that strikes does so in its second step.
	Dart struct {
		Pos        geom.Vec2
		Way, Steps int
	}
	// A Wisp is of a kind that is never sent.
	Wisp struct{ Age int }
	// A Yell is a request, which is echoed to the other players.
	Yell struct{}
	Echo struct{ From hindcast.PlayerID }
)

// The ways of spawning a chip, and then a dart.
const (
	usual = iota
	local
	unpredicted
	notToOwner

	noCatchUp
	striking
	pastImpact
)

var spawnOptions = map[int][]hindcast.SpawnOption{local: {hindcast.Local}, unpredicted: {hindcast.Unpredicted}, notToOwner: {hindcast.NotToOwner},
	noCatchUp: {hindcast.NoCatchUp}, pastImpact: {hindcast.PastImpact}}

// A toolshed is what a quarry's players throw and say.
type toolshed struct {
	throws *hindcast.Action[Throw]
	chips  *hindcast.Kind[Chip]
	darts  *hindcast.Kind[Dart]
	wisps  *hindcast.Kind[Wisp]
	yells  *hindcast.Request[Yell]
	echoes *hindcast.Message[Echo]

	spawned          map[hindcast.ID]bool  // the chips that the server has made
	volleys          []map[int]hindcast.ID // the darts of each throw of this tick
	echoed, received map[hindcast.PlayerID]int
}

func (q *quarry) declareToolshed() {
	q.spawned, q.echoed, q.received = map[hindcast.ID]bool{}, map[hindcast.PlayerID]int{}, map[hindcast.PlayerID]int{}
	q.throws = hindcast.NewAction[Throw](q.game)
	q.chips = hindcast.NewKind[Chip](q.game)
	q.darts = hindcast.NewKind[Dart](q.game, hindcast.Projectile)
	q.wisps = hindcast.NewKind[Wisp](q.game, hindcast.NeverSent)
	q.echoes = hindcast.NewMessage[Echo](q.game)
	q.yells = hindcast.NewRequest(q.game, q.echo)
	q.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { q.wisps.Spawn(t, Wisp{}, hindcast.OwnedBy(j.Who)) })
	q.wisps.Step(func(_ *hindcast.Tick, w *Wisp) { w.Age++ })
	q.game.ServerStep(q.checkVolleys)
	q.miners.Step(func(t *hindcast.Tick, _ *Miner) {
		for range q.throws.All(t) {
			q.spawnTools(t)
		}
	})
	q.chips.Step(func(t *hindcast.Tick, c *Chip) {
		q.check("spawns", c.Way != local || t.Role() == hindcast.RoleClient, func() string { return "the server steps a local chip" })
		q.check("spawns", c.Way != unpredicted || t.Role() != hindcast.RoleClient, func() string { return "a client steps an unpredicted chip" })
		if c.Age++; int64(c.Age) > t.Ticks(700*ms) {
			t.Remove(t.Self())
		}
	})
	q.chips.ServerStep(func(_ *hindcast.Tick, c *Chip) { c.Marked = c.Way != usual })
	q.darts.Step(func(t *hindcast.Tick, d *Dart) {
		if d.Steps++; d.Steps == 2 && d.Way >= striking && q.flaw != "darts" {
			t.Impact()
		}
		if int64(d.Steps) > t.Ticks(q.maxRewind)+4 {
			t.Remove(t.Self())
		}
	})
}

func (q *quarry) spawnTools(t *hindcast.Tick) {
	for _, way := range []int{usual, local, unpredicted, notToOwner} {
		options := spawnOptions[way]
		if q.flaw == "spawns" {
			options = nil
		}
		if id := q.chips.Spawn(t, Chip{Way: way}, options...); q.live(t) {
			q.spawned[id] = true
		}
	}
	if q.flaw != "traces" || q.live(t) {
		t.Rand().Uint64()
	}
	volley := map[int]hindcast.ID{}
	for _, way := range []int{usual, noCatchUp, striking, pastImpact} {
		volley[way] = q.darts.Spawn(t, Dart{Way: way}, spawnOptions[way]...)
	}
	if q.live(t) {
		q.volleys = append(q.volleys, volley)
	}
}

// checkVolleys compares how far the darts of each throw caught up in the last tick.
func (q *quarry) checkVolleys(t *hindcast.Tick) {
	if !q.live(t) {
		return
	}
	for _, volley := range q.volleys {
		steps := map[int]int{}
		for way, id := range volley {
			dart, _ := q.darts.Get(t, id)
			steps[way] = dart.Steps
		}
		all := steps[usual]
		q.check("darts", steps[noCatchUp] == 0 && steps[striking] == min(all, 2) && steps[pastImpact] == all, func() string { return fmt.Sprint(steps) })
	}
	q.volleys = nil
}

func (q *quarry) throw(p *hand, _ *hindcast.View) {
	if p.dice.oneIn(2) {
		_ = q.throws.Do(p.Client, p.Now(), Throw{})
	}
}

func (q *quarry) watchTools(p *hand, v *hindcast.View) {
	var mine []hindcast.ID
	for id, c := range q.chips.All(v) {
		own, fair := q.chips.Owner(v, id) == p.who, q.spawned[id]
		if own {
			mine = append(mine, id)
		}
		switch c.Way {
		case usual:
			fair = fair || own
		case local:
			fair = own && !c.Marked
		case notToOwner:
			fair = own && (!c.Marked || p.lost || p.Client.Stats().Resumes > 0) || !own && fair
		}
		q.check("spawns", fair, func() string { return fmt.Sprint(p.who, " is shown ", id, c, ", their own: ", own) })
	}
	slices.Sort(mine)
	owned := slices.Sorted(maps.Keys(maps.Collect(q.chips.AllOwnedBy(v, p.who))))
	q.check("spawns", slices.Equal(owned, mine) && q.wisps.Len(v) == 0, func() string { return fmt.Sprint(p.who, " owns ", owned, " for ", mine, q.wisps.Len(v)) })
	for echo := range q.echoes.All(v) {
		q.received[p.who]++
		q.check("others", echo.From != p.who, func() string { return fmt.Sprint(p.who, " hears their own yell") })
	}
}

func (q *quarry) yell(p *hand, _ *hindcast.View) { must(0, q.yells.Send(p.Client, Yell{})) }

func (q *quarry) echo(t *hindcast.Tick, from hindcast.PlayerID, _ Yell) {
	to := hindcast.Others
	if q.flaw == "others" {
		to = hindcast.Everyone
	}
	must(0, q.echoes.Send(t, to, Echo{from}))
	for who := range t.Players() {
		if who != from && q.live(t) {
			q.echoed[who]++
		}
	}
}

func (q *quarry) lacksEchoes(p *hand, _ *hindcast.View) string {
	if v := p.View(); q.received[p.who] != q.echoed[p.who] || q.chips.Len(v)+q.darts.Len(v) > 0 {
		return fmt.Sprint(q.received[p.who], " of ", q.echoed[p.who], " echoes have come, and ", q.chips.Len(v), " chips and ", q.darts.Len(v), " darts stay")
	}
	return ""
}
