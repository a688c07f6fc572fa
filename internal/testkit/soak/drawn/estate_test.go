package drawn

import (
	"fmt"
	"log/slog"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/lab"
)

// An estate is a match of its own, as a change of map or a shipment of lists would upset the timing that the
// other features check. Its seed draws lists, a grid, riders, changes of owner and of map, spectators,
// relayed input and input delay. Its rules keep no books that they read, so it can also be saved, restored and run again.

type (
	Ware struct {
		Sort   uint16
		Weight float64
		Marks  []uint8 `net:"max=6"`
		Price  int     `net:"owner"`
		Origin int     `net:"server"`
	}
	Cart struct {
		Pos     geom.Vec2
		Heading geom.Angle `net:"facing"`
		Level   int
		Version int
		Wares   []Ware `net:"max=600"`
	}
	Walker struct {
		Pos    geom.Vec2   `net:"step=1/64"`
		Aim    geom.Angles `net:"aim"`
		Level  int
		Purse  []int `net:"max=50,owner"`
		Rank   Rank  `net:"server"`
		Orders int   `net:"server"`
	}
	Chore  struct{ What, Number uint8 }
	Level  struct{ Number int }
	Ground struct {
		Height uint8
		Gold   bool `net:"server"`
	}
)

const (
	fieldSide = 96
	// usualWareWork bounds the wares that the carts' steps are handed in a second, so that most seeds stay fast.
	usualWareWork = 8000
)

type estate struct {
	*lab.Match
	plan
	sundries
	keeping
	archive
	findings
	game    *hindcast.Game
	input   *hindcast.Input[Input]
	chores  *hindcast.Action[Chore]
	carts   *hindcast.Kind[Cart]
	walkers *hindcast.Kind[Walker]
	ground  *hindcast.Grid[Ground]
	level   *hindcast.Setup[Level, int]
	shared  bool
	role    hindcast.Role // that the server should have

	versions map[int][]Ware // a cart's version is drawn, so that no restore gives one twice
	clicks   map[click][]map[string]string
}

type click struct {
	who hindcast.PlayerID
	at  instant
}

func wares(t *hindcast.Tick, n int) (all []Ware) {
	for range n {
		r := t.Rand()
		all = append(all, Ware{uint16(r.IntN(999)), r.Float64(), slices.Repeat([]uint8{uint8(r.IntN(9))}, r.IntN(4)), 1 + r.IntN(99), 1 + r.IntN(99)})
	}
	return all
}

func spot(t *hindcast.Tick) geom.Vec2 {
	return geom.Vec2{X: float64(t.Rand().IntN(fieldSide)), Y: float64(t.Rand().IntN(fieldSide))}
}

func newEstate(seed uint64, flaw string) *estate {
	d := newDice(seed, "estate")
	e := &estate{plan: drawPlan(d), findings: newFindings(flaw), game: hindcast.NewGame("estate"), versions: map[int][]Ware{},
		clicks: map[click][]map[string]string{}, shared: d.oneIn(6), role: hindcast.RoleDedicated}
	e.limits = newDice(seed, "size limits")
	e.budget = max(e.budget, 16_000)
	e.tickRate = min(e.tickRate, 60)
	e.snapshotRate = min(e.snapshotRate, e.tickRate)
	var reach []hindcast.KindOption
	if d.oneIn(2) {
		reach = append(reach, hindcast.Within(pick(d, 20.0, 50)))
	}
	options := append(slices.Clone(reach), hindcast.Attachable, hindcast.Rewound)
	e.input = hindcast.NewInput[Input](e.game)
	e.chores = hindcast.NewAction[Chore](e.game)
	more := newDice(seed, "estate's extras")
	relay := pick(more, nil, nil, []hindcast.KindOption{hindcast.Relayed})
	e.walkers = hindcast.NewKind[Walker](e.game, append(relay, options...)...)
	if more.oneIn(2) && relay != nil {
		e.chores.Relay()
	}
	if e.shared {
		options = append(options, hindcast.Shared)
	}
	e.carts = hindcast.NewKind[Cart](e.game, options...)
	e.ground = hindcast.NewGrid[Ground](e.game, fieldSide, fieldSide, reach...)
	e.level = hindcast.NewSetup(e.game, Level{1}, func(l Level) int { return l.Number })
	if d.oneIn(3) {
		e.carts.Filter(func(t *hindcast.Tick, to hindcast.PlayerID, id hindcast.ID, _ Cart) bool {
			return mix(uint64(id)+uint64(to), uint64(min(t.Now(), e.stopTick())/e.ticks(2*time.Second)))%4 != 0
		})
	}
	e.declareWalkers()
	count, load := pick(d, 1, 4, 12), pick(d, 0, 3, 30, 300)
	e.declareCarts(min(count, 1+pick(more, 1, 1, 1, 5)*usualWareWork/(1+load*e.tickRate)), load, pick(d, 0.2, 3, 30))
	e.declareSundries(more)
	config := e.config()
	e.declareKeeping(more, &config)
	config.Admit = e.admit
	config.Logger = slog.New(slog.DiscardHandler) // the backend's failures are logged
	config.Grace = time.Hour
	e.Match = must(lab.New(e.game, lab.Config{Seed: seed, Server: config}))
	return e
}

func (e *estate) declareWalkers() {
	e.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		rank, _ := e.rank.Of(t, j.Who)
		if e.flaw == "ranks" {
			rank.Number++
		}
		e.walkers.Spawn(t, Walker{Pos: spot(t), Level: e.level.Built(t), Rank: rank}, hindcast.OwnedBy(j.Who))
	})
	e.walkers.Step(func(t *hindcast.Tick, w *Walker) {
		if e.playing(t.Now()) {
			w.Pos = w.Pos.AddScaled(e.input.Of(t).Move, 4*t.Dt())
		}
		for c := range e.chores.All(t) {
			here, _ := e.walkers.Get(t, t.Self())
			switch c.What {
			case 0:
				w.pocket(int(c.Number))
			case 1:
				e.ground.Set(t, int(here.Pos.X)+int(c.Number%5), int(here.Pos.Y), Ground{Height: c.Number})
			case 2:
				t.Detach(t.Self())
			default:
				for cart := range e.carts.Near(t, geom.Vec3{X: here.Pos.X, Y: here.Pos.Y}, 40) {
					t.Attach(t.Self(), cart)
					w.Pos = geom.Vec2{X: 1}
					break
				}
			}
		}
		for moment := range e.input.Of(t).Fire.Presses() {
			t.Server(func() { e.judge(t, t.Seen(moment)) })
		}
	})
}

// declareCarts has the server do so many things a second to so many carts, of about so many wares.
func (e *estate) declareCarts(count, load int, perSecond float64) {
	spawn := func(t *hindcast.Tick) {
		c := Cart{Pos: spot(t), Level: e.level.Built(t), Wares: wares(t, t.Rand().IntN(load+1))}
		e.stock(t.Rand(), &c)
		e.carts.Spawn(t, c)
	}
	plough := func(t *hindcast.Tick) {
		seed := t.Rand().Uint64()
		for i := range fieldSide * fieldSide / 2 {
			draw := mix(seed, uint64(i))
			e.ground.Set(t, i%fieldSide, i/fieldSide, Ground{uint8(draw % 3), draw>>8%9 == 0})
		}
	}
	e.game.OnStart(func(t *hindcast.Tick) {
		plough(t)
		for range count {
			spawn(t)
		}
	})
	e.carts.Step(func(t *hindcast.Tick, c *Cart) {
		if e.playing(t.Now()) && t.Self()%3 != 0 && e.carts.Parent(t, t.Self()) == 0 {
			c.Heading += geom.Angle(40 * t.Dt())
			c.Pos = c.Pos.AddScaled(geom.Vec2{X: geom.Cos(float64(c.Heading)), Y: geom.Sin(float64(c.Heading))}, 6*t.Dt())
		}
	})
	e.game.ServerStep(func(t *hindcast.Tick) {
		e.tick = t.Now()
		e.check("offline", t.Role() == e.role, func() string { return fmt.Sprint("the server's role is ", t.Role()) })
		for range int(perSecond*t.Dt() + t.Rand().Float64()) {
			if e.playing(t.Now()) {
				e.meddle(t, load, spawn, plough)
			}
		}
	})
}

// stock gives a cart a new version, and enters its wares under that.
func (e *estate) stock(r *rand.Rand, c *Cart) {
	c.Version = 1 + r.IntN(math.MaxInt32)
	kept := slices.Clone(c.Wares)
	for i := range kept {
		kept[i].Marks = slices.Clone(kept[i].Marks)
	}
	e.versions[c.Version] = kept
}

func (e *estate) meddle(t *hindcast.Tick, load int, spawn, plough func(*hindcast.Tick)) {
	r := t.Rand()
	ids, players := slices.Sorted(maps.Keys(maps.Collect(e.carts.All(t.Borrowed())))), append(slices.Collect(t.Players()), 0)
	if len(ids) == 0 {
		spawn(t)
		return
	}
	id, other, who := ids[r.IntN(len(ids))], ids[r.IntN(len(ids))], players[r.IntN(len(players))]
	edit := func(change func([]Ware) []Ware) {
		e.carts.Edit(t, id, func(c *Cart) {
			c.Wares = change(c.Wares)
			e.stock(r, c)
		})
	}
	switch n := r.IntN(100); {
	case n < 30:
		edit(func(w []Ware) []Ware {
			return slices.Insert(w[:min(len(w), 500)], r.IntN(min(len(w), 500)+1), wares(t, 1)...)
		})
	case n < 45:
		edit(func(w []Ware) []Ware { return w[min(len(w), 1):] })
	case n < 52:
		edit(func([]Ware) []Ware { return wares(t, load) })
	case n < 62:
		t.Give(id, who)
	case n < 68 && id < other: // so that there is no cycle
		t.Attach(other, id)
	case n < 72:
		t.Detach(id)
	case n < 76:
		t.Teleport(id)
	case n < 80:
		t.Remove(id)
		spawn(t)
	case n < 83 && who != 0:
		t.ViewAs(who, players[r.IntN(len(players))]%who) // an earlier player, so that there is no circle
	case n < 98:
		e.ground.Set(t, r.IntN(fieldSide), r.IntN(fieldSide), Ground{Height: uint8(r.IntN(9))})
	default:
		level := e.level.Built(t) + 1
		e.level.Change(t, Level{level})
		e.ground.Clear(t)
		plough(t)
		e.carts.Each(t, func(_ hindcast.ID, c *Cart) { c.Level = level })
		e.walkers.Each(t, func(_ hindcast.ID, w *Walker) { w.Level = level })
	}
}

// sketch copies what a view has that does not hang on the player's own prediction.
func (e *estate) sketch(v *hindcast.View) map[string]string {
	var predicted func(id hindcast.ID) bool
	predicted = func(id hindcast.ID) bool {
		_, cart := e.carts.Get(v.Borrowed(), id)
		return id != 0 && (cart && e.shared || e.carts.Owner(v, id) == v.Me() || e.walkers.Owner(v, id) == v.Me() ||
			predicted(e.carts.Parent(v, id)+e.walkers.Parent(v, id)))
	}
	all := map[string]string{}
	for id, c := range e.carts.All(v.Borrowed()) {
		if all[fmt.Sprint(id)] = ""; !predicted(id) {
			all[fmt.Sprint(id)] = fmt.Sprint(c.Pos, c.Heading, c.Version, len(c.Wares), c.Wares[:min(len(c.Wares), 2)])
		}
	}
	for id, w := range e.walkers.All(v) {
		if all[fmt.Sprint(id)] = ""; !predicted(id) {
			all[fmt.Sprint(id)] = fmt.Sprint(w)
		}
	}
	return all
}

func (e *estate) judge(t *hindcast.Tick, seen *hindcast.View) {
	if e.flaw == "rewind" {
		seen = t.Past(0)
	}
	judged := e.sketch(seen)
	frames := e.clicks[click{t.Who(), instant{seen.Now(), seen.RenderTime()}}]
	if seen.Clamped() && e.flaw != "rewind" {
		return
	}
	differs := func(drawn map[string]string) string {
		for id, got := range judged {
			if want, shown := drawn[id]; got != "" && (!shown && !e.shared || want != "" && want != got) {
				return fmt.Sprintf("%s was judged as %s and drawn as %q", id, got, want)
			}
		}
		for id, want := range drawn {
			if _, there := judged[id]; want != "" && !there {
				return fmt.Sprintf("%s was not judged, and drawn as %s", id, want)
			}
		}
		return ""
	}
	e.check("rewind", slices.ContainsFunc(frames, func(f map[string]string) bool { return differs(f) == "" }), func() string {
		if len(frames) == 0 {
			return "nobody clicked"
		}
		return fmt.Sprint("player ", t.Who(), " at ", seen.RenderTime(), ": ", differs(frames[0]))
	})
}

// sentAs reports whether wares are as much of the true ones as their owner is sent, or else another player.
func sentAs(got, truth []Ware, owner bool) bool {
	return slices.EqualFunc(got, truth, func(got, truth Ware) bool {
		truth.Origin = 0
		if !owner {
			truth.Price = 0
		}
		return sameWare(got, truth)
	})
}

func sameWare(a, b Ware) bool {
	return a.Sort == b.Sort && a.Weight == b.Weight && a.Price == b.Price && a.Origin == b.Origin && slices.Equal(a.Marks, b.Marks)
}

func (e *estate) frame(d dice, delayed bool) func(*hindcast.Client, time.Time, *hindcast.View) {
	owned := map[hindcast.ID]bool{}
	return func(client *hindcast.Client, now time.Time, v *hindcast.View) {
		level := e.level.Built(v)
		if e.flaw == "cut" {
			level = e.level.Built(client.Newest())
		}
		for id, c := range e.carts.All(v.Borrowed()) {
			want, mine := e.versions[c.Version], e.carts.Owner(v, id) == v.Me() || e.flaw == "whole"
			if mine {
				owned[id] = true
			}
			// An input delay draws a shared cart from before its change of owner.
			whole := sentAs(c.Wares, want, mine) || delayed && e.shared && owned[id] && sentAs(c.Wares, want, !mine)
			e.check("whole", whole, func() string { return fmt.Sprint(v.Me(), " has ", id, c, " for ", want) })
			e.check("cut", c.Level == level, func() string { return fmt.Sprint(v.Me(), " has cart ", id, " of map ", c.Level, " on ", level) })
		}
		for id, w := range e.walkers.All(v) {
			e.check("cut", w.Level == level, func() string { return fmt.Sprint(v.Me(), " has walker ", id, " of map ", w.Level, " on ", level) })
			e.check("whole", w.Purse == nil || e.walkers.Owner(v, id) == v.Me(), func() string { return "another's purse" })
		}
		e.watchTours(v)
		if v.Me() == 0 || !e.playing(e.tick+e.ticks(time.Second)) {
			return
		}
		switch n := d.IntN(30); {
		case n < 3:
			at := click{v.Me(), instant{v.Now(), v.RenderTime()}}
			e.clicks[at] = append(e.clicks[at], e.sketch(v))
			e.input.Report(client, now, func(in *Input) { in.Fire.Tap() })
		case n < 5:
			_ = e.chores.Do(client, now, Chore{pick[uint8](d, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2, 3), uint8(d.IntN(200))})
		case n < 7:
			e.input.Report(client, now, func(in *Input) {
				in.Move = geom.Vec2{X: 2*d.Float64() - 1, Y: 2*d.Float64() - 1}
				in.Look.Turn(10, 0)
			})
		case n < 8:
			e.ask(client, v.Me(), d)
		}
	}
}

// lacks names something that a player's screen does not have as the server does, once play has stopped.
func (e *estate) lacks(v, truth *hindcast.View) string {
	for id, want := range e.carts.All(truth) {
		got, shown := e.carts.Get(v, id)
		owed := e.carts.Owner(truth, id) == v.Me()
		if (shown || owed) && (got.Version != want.Version || got.Pos.Sub(want.Pos).Len() > 0.05) {
			return fmt.Sprint("cart ", id, " is ", shown, got.Version, got.Pos, " for ", want.Version, want.Pos)
		}
	}
	for id := range e.carts.All(v) {
		if _, real := e.carts.Get(truth, id); !real {
			return fmt.Sprint("cart ", id, " has been removed")
		}
	}
	id, want := e.walkers.OwnedBy(truth, v.Me())
	if got, _ := e.walkers.Get(v, id); got.Pos.Sub(want.Pos).Len() > 0.05 || !slices.Equal(got.Purse, want.Purse) {
		return fmt.Sprint("the walker is ", got, " for ", want)
	}
	if want.Orders != e.ordered[v.Me()] && !e.killed {
		return fmt.Sprint(want.Orders, " of ", e.ordered[v.Me()], " orders have run")
	}
	for r := range e.ground.Regions(v) {
		for i := range 32 * 32 {
			x, y := r.From[0]+i%32, r.From[1]+i/32
			if got, want := e.ground.Get(v, x, y), e.ground.Get(truth, x, y); got != (Ground{Height: want.Height, Gold: want.Gold && e.flaw == "converges"}) {
				return fmt.Sprint("tile ", x, y, " is ", got, " for ", want)
			}
		}
	}
	return ""
}

func playEstate(t *testing.T, seed uint64, flaw string) (found *findings) {
	e := newEstate(seed, flaw)
	found = &e.findings
	defer e.notePanic()
	players := e.storm(seed)
	if e.failures[flaw] == "" { // an estate with a flaw ends once it is noticed
		e.settle(players)
		e.rerunRecordings(t)
	}
	if seed%3 == 2 || flaw == "offline" {
		e.playOffline(newDice(seed, "offline"))
	}
	return found
}

// storm has the players join, and brings mishaps until play stops. One seed in three is recorded: from the start or
// from a mishap, and anew after others.
func (e *estate) storm(seed uint64) (players []*lab.Player) {
	d, more := newDice(seed, "weather"), newDice(seed, "estate's weather")
	recorded := seed%3 == 1 && slices.Contains([]string{"", "reruns", "size limits", "check mode"}, e.flaw)
	if recorded && more.oneIn(3) {
		e.record()
	}
	for range e.players {
		tuning := hindcast.Tuning{InputDelay: pick(more, 0, 0, 0, 100*ms), MaxInputDelay: pick(more, 0, 0, 0, 300*ms)}
		frame := e.frame(newDice(seed, fmt.Sprint(len(players))), tuning != hindcast.Tuning{})
		players = append(players, must(e.Join(lab.PlayerConfig{Link: anyLink(d).String(), FrameRate: pick(d, 15, 30, 60), FramesOnly: d.oneIn(3),
			Frame: func(p *lab.Player, v *hindcast.View) { frame(p.Client, p.Now(), v) }, Client: hindcast.ClientConfig{Timeout: e.timeout, Tuning: tuning}})))
		e.Run(d.upTo(time.Second))
	}
	for restarts := 0; e.playing(e.tick) && e.failures[e.flaw] == ""; {
		if e.restarts != "" && restarts < 2 && more.oneIn(3) {
			e.restart(more)
			restarts++
		}
		if recorded && (e.whole == nil || more.oneIn(3)) {
			e.record()
		}
		p, span := pick(d, players...), d.upTo(pick(d, 300*ms, 3*time.Second))
		pick(d, p.Outage, p.Hide, p.Freeze, func(time.Duration) {}, func(time.Duration) { must(0, p.SetLink(anyLink(d).String())) })(span)
		e.RunUntil(d.upTo(4*time.Second), func() bool { return !e.playing(e.tick) })
	}
	e.stopRecording()
	return players
}

// settle clears the links, and waits for each screen and the backend to have what the server does.
func (e *estate) settle(players []*lab.Player) {
	for _, p := range players {
		must(0, p.SetLink("rtt=50ms"))
	}
	e.Run(3 * time.Second)
	var lacks string
	var till Till
	for range 90 {
		e.Run(time.Second)
		lacks = ""
		e.Server.Inspect(func(truth *hindcast.View) {
			till = e.till.Get(truth)
			for _, p := range players {
				if p.Client.State() == hindcast.StatePlaying && lacks == "" {
					lacks = e.lacks(p.View(), truth)
				} else if p.View().Me() != 0 && lacks == "" {
					lacks = fmt.Sprint(p.Client.State(), ": ", p.Client.Err())
				}
			}
		})
		if lacks == "" && e.backend.till.Count >= till.Count {
			break
		}
	}
	e.check("converges", lacks == "", func() string { return lacks })
	e.check("outbox", e.backend.till == till, func() string { return fmt.Sprint("the backend has ", e.backend.till, " for ", till) })
}

var estateChecks = []string{"whole", "cut", "rewind", "converges", "reruns", "restores", "outbox", "orders", "ranks", "lookups", "tours",
	"heirs", "offline", "size limits", "check mode"}

func TestEstates(t *testing.T) { trial(playEstate).playSeeds(t, estateChecks) }

// In the first a player's cart comes on a new map in one snapshot, and waits for its list in the next, which arrives with it.
// In the second the map changes between the first snapshot and the first frame of a player with an input delay.
// In the third a rider is eased late, as its cart comes late.
func TestRareEstates(t *testing.T) {
	trial(playEstate).playEach(t, 1072, 5696, 13425)
}

func TestEachCheckOfAnEstateCanFail(t *testing.T) {
	long.Only(t)
	trial(playEstate).playFlaws(t, estateChecks)
}
