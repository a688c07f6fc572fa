package hindcast_test

import (
	"fmt"
	"log"
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// playOnBadLink starts a match in the lab, and returns once its one player has settled in.
func playOnBadLink(game *hindcast.Game, frame func(*lab.Player, *hindcast.View)) (*lab.Match, *lab.Player) {
	match, err := lab.New(game, lab.Config{Link: "rtt=200ms,loss=5%"})
	if err != nil {
		log.Fatal(err)
	}
	player, err := match.Join(lab.PlayerConfig{Frame: frame})
	if err != nil {
		log.Fatal(err)
	}
	match.Run(3 * time.Second)
	return match, player
}

// A client predicts what its player owns, so a key shows before the server has heard of it.
func Example() {
	type Controls struct {
		Move geom.Vec2 `net:"min=-1,max=1"`
	}
	type Walker struct{ Pos geom.Vec2 }

	game := hindcast.NewGame("walk")
	input := hindcast.NewInput[Controls](game)
	walkers := hindcast.NewKind[Walker](game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		walkers.Spawn(t, Walker{}, hindcast.OwnedBy(j.Who))
	})
	walkers.Step(func(t *hindcast.Tick, w *Walker) {
		w.Pos = w.Pos.AddScaled(input.Of(t).Move, 5*t.Dt())
	})

	match, player := playOnBadLink(game, nil)
	input.Report(player.Client, player.Now(), func(in *Controls) { in.Move.X = 1 })
	match.Run(50 * time.Millisecond)
	for _, w := range walkers.All(player.View()) {
		fmt.Println("moved on the screen:", w.Pos.X > 0)
	}
	match.Server.Inspect(func(v *hindcast.View) {
		for _, w := range walkers.All(v) {
			fmt.Println("moved on the server:", w.Pos.X > 0)
		}
	})
	// Output:
	// moved on the screen: true
	// moved on the server: false
}

// Tags bound a kind's fields, and say who is sent them.
func ExampleKind() {
	type Tower struct {
		Name   string `net:"max=16"`
		Height int    `net:"min=0,max=10"`
		Gold   int    `net:"server"`
	}

	game := hindcast.NewGame("towers")
	towers := hindcast.NewKind[Tower](game)
	game.OnStart(func(t *hindcast.Tick) {
		towers.Spawn(t, Tower{Name: "north", Gold: 500})
	})
	towers.Step(func(_ *hindcast.Tick, tower *Tower) { tower.Height++ })

	_, player := playOnBadLink(game, nil)
	for _, tower := range towers.All(player.View()) {
		fmt.Printf("%+v\n", tower)
	}
	// Output: {Name:north Height:10 Gold:0}
}

// Reports within one tick fold into one command. A button keeps every press, and for a plain field
// the last report wins.
func ExampleInput() {
	type Controls struct {
		Weapon int `net:"min=0,max=9,keep"`
		Fire   hindcast.Button
	}
	type Gunner struct{ Weapon, Shots int }

	game := hindcast.NewGame("range")
	input := hindcast.NewInput[Controls](game)
	gunners := hindcast.NewKind[Gunner](game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		gunners.Spawn(t, Gunner{}, hindcast.OwnedBy(j.Who))
	})
	gunners.Step(func(t *hindcast.Tick, g *Gunner) {
		in := input.Of(t)
		g.Weapon = in.Weapon
		for range in.Fire.Presses() {
			g.Shots++
		}
	})

	match, player := playOnBadLink(game, nil)
	for _, weapon := range []int{1, 2, 7} {
		input.Report(player.Client, player.Now(), func(in *Controls) {
			in.Weapon = weapon
			in.Fire.Tap()
		})
	}
	match.Run(time.Second)
	for _, g := range gunners.All(player.Client.Newest()) {
		fmt.Printf("%+v\n", g)
	}
	// Output: {Weapon:7 Shots:3}
}

// A shot is judged against the shooter's screen, although the target has long since moved on.
func ExampleTick_Seen() {
	type Controls struct{ Fire hindcast.Button }
	type Hunter struct{ Pos geom.Vec3 }
	type Duck struct{ Pos geom.Vec3 }

	game := hindcast.NewGame("ducks")
	input := hindcast.NewInput[Controls](game)
	hunters := hindcast.NewKind[Hunter](game)
	ducks := hindcast.NewKind[Duck](game, hindcast.Rewound)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		hunters.Spawn(t, Hunter{}, hindcast.OwnedBy(j.Who))
		ducks.Spawn(t, Duck{Pos: geom.Vec3{X: -20, Z: 15}}, hindcast.OwnedBy(0))
	})
	ducks.Step(func(t *hindcast.Tick, d *Duck) { d.Pos.X += geom.Mul(10, t.Dt()) })
	hunters.Step(func(t *hindcast.Tick, _ *Hunter) {
		for press := range input.Of(t).Fire.Presses() {
			seen := t.Seen(press)
			me, _ := hunters.Get(seen, t.Self())
			up := geom.Ray{From: me.Pos, Dir: geom.Vec3{Z: 1}}
			for id, d := range ducks.All(seen) {
				if _, hit := (geom.Sphere{Center: d.Pos, Radius: 0.2}).Hit(up); hit {
					t.Remove(id)
				}
			}
		}
	})

	shots := 0
	_, player := playOnBadLink(game, func(p *lab.Player, v *hindcast.View) {
		for _, d := range ducks.All(v) {
			if math.Abs(d.Pos.X) < 0.1 && shots == 0 {
				shots++
				input.Report(p.Client, p.Now(), func(in *Controls) { in.Fire.Tap() })
			}
		}
	})
	fmt.Println("shots:", shots, "ducks left:", ducks.Len(player.View()))
	// Output: shots: 1 ducks left: 0
}

// A player's own event comes at once, and the server's verdict on it a round trip later.
func ExampleEvent() {
	type Controls struct{ Ring hindcast.Button }
	type Bell struct{ Note int }
	type Chime struct{ Note int }

	game := hindcast.NewGame("bells")
	input := hindcast.NewInput[Controls](game)
	bells := hindcast.NewKind[Bell](game)
	chimes := hindcast.NewEvent[Chime](game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		bells.Spawn(t, Bell{Note: 69}, hindcast.OwnedBy(j.Who))
	})
	bells.Step(func(t *hindcast.Tick, b *Bell) {
		for range input.Of(t).Ring.Presses() {
			chimes.Emit(t, Chime{Note: b.Note})
		}
	})

	match, player := playOnBadLink(game, func(_ *lab.Player, v *hindcast.View) {
		for chime := range chimes.All(v) {
			fmt.Println("play note", chime.Value.Note)
		}
		for chime := range chimes.Verdicts(v) {
			fmt.Println("confirmed:", chime.Status == hindcast.StatusConfirmed)
		}
	})
	input.Report(player.Client, player.Now(), func(in *Controls) { in.Ring.Tap() })
	match.Run(time.Second)
	// Output:
	// play note 69
	// confirmed: true
}

// Only the server decides when the wind blows, yet the player predicts the shove.
func ExampleEffect() {
	type Sailor struct{ Pos geom.Vec2 }
	type Gust struct{ Push geom.Vec2 }

	game := hindcast.NewGame("wind")
	sailors := hindcast.NewKind[Sailor](game)
	gusts := hindcast.NewEffect(sailors, func(_ *hindcast.Tick, s *Sailor, g Gust) {
		s.Pos = s.Pos.Add(g.Push)
	})
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		sailors.Spawn(t, Sailor{}, hindcast.OwnedBy(j.Who))
	})
	sailors.ServerStep(func(t *hindcast.Tick, _ *Sailor) {
		if t.Now() == t.Ticks(4*time.Second) {
			gusts.Announce(t, t.Self(), Gust{Push: geom.Vec2{X: 3}})
		}
	})

	match, player := playOnBadLink(game, nil)
	match.Run(3 * time.Second)
	for _, s := range sailors.All(player.View()) {
		fmt.Println("at", s.Pos, "with", match.Report().Corrections, "corrections")
	}
	// Output: at {3 0} with 0 corrections
}

// Only a small description is sent, and each side builds the level from it.
func ExampleSetup() {
	type Map struct {
		Pillars int `net:"min=0,max=100"`
	}

	game := hindcast.NewGame("halls")
	level := hindcast.NewSetup(game, Map{Pillars: 2}, func(m Map) (pillars []geom.Vec2) {
		for i := range m.Pillars {
			pillars = append(pillars, geom.Vec2{X: float64(5 * i)})
		}
		return pillars
	})
	game.ServerStep(func(t *hindcast.Tick) {
		if t.Now() == t.Ticks(4*time.Second) {
			level.Change(t, Map{Pillars: 3})
		}
	})

	match, player := playOnBadLink(game, nil)
	fmt.Println(level.Built(player.View()))
	match.Run(2 * time.Second)
	fmt.Println(level.Built(player.View()))
	// Output:
	// [{0 0} {5 0}]
	// [{0 0} {5 0} {10 0}]
}

// Chat is a request to the rules, which pass it on as a message.
func ExampleRequest() {
	type Say struct {
		Text string `net:"max=200"`
	}
	type Said struct {
		Who  hindcast.PlayerID
		Text string `net:"max=200"`
	}

	game := hindcast.NewGame("chat")
	lines := hindcast.NewMessage[Said](game)
	say := hindcast.NewRequest(game, func(t *hindcast.Tick, from hindcast.PlayerID, s Say) {
		if err := lines.Send(t, hindcast.Everyone, Said{Who: from, Text: s.Text}); err != nil {
			log.Print(err)
		}
	})

	match, player := playOnBadLink(game, func(_ *lab.Player, v *hindcast.View) {
		for line := range lines.All(v) {
			fmt.Printf("player %d: %s\n", line.Who, line.Text)
		}
	})
	for _, text := range []string{"hello", "anyone there?"} {
		if err := say.Send(player.Client, Say{Text: text}); err != nil {
			log.Fatal(err)
		}
	}
	match.Run(time.Second)
	// Output:
	// player 1: hello
	// player 1: anyone there?
}

// A server with no endpoints and one client of its own is an offline game, in one frame loop.
func ExampleServer_Connect() {
	type Hero struct {
		Name string `net:"max=64"`
	}

	game := hindcast.NewGame("solo")
	heroes := hindcast.NewKind[Hero](game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		heroes.Spawn(t, Hero{Name: j.Name}, hindcast.OwnedBy(j.Who))
	})

	server, err := hindcast.NewServer(game, hindcast.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	client, err := server.Connect(hindcast.ClientConfig{Name: "Blue"})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	for client.State() != hindcast.StateClosed {
		view := client.Frame(time.Now()) // this runs the server too
		if id, hero := heroes.OwnedBy(view, view.Me()); id != 0 {
			fmt.Println(hero.Name, "is", client.State())
			break
		}
		time.Sleep(time.Second / 60)
	}
	// Output: Blue is playing
}
