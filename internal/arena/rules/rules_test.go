package rules

import (
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/lab"
)

const (
	ms      = time.Millisecond
	foundry = 1
)

// A stage is a match of players who do only what a test tells them.
type stage struct {
	testing.TB
	*Arena
	*lab.Match
	players []*lab.Player
	order   func(*hindcast.Tick)

	// What the first player has been shown.
	shots      []Shot
	explosions []Explosion
	kills      []Kill
	chat       []Line
	rewinds    []Rewind
}

func newStage(t testing.TB, players, tickRate int, options Options) *stage {
	options.Map = foundry
	s := &stage{TB: t, Arena: New(options)}
	s.Game.ServerStep(func(t *hindcast.Tick) {
		if s.order != nil {
			s.order(t)
			s.order = nil
		}
	})
	var err error
	if s.Match, err = lab.New(s.Game, lab.Config{Link: "rtt=200ms", Seed: 1, Server: hindcast.ServerConfig{TickRate: tickRate}}); err != nil {
		t.Fatal(err)
	}
	for i := range players {
		config := lab.PlayerConfig{FrameRate: 60}
		if i == 0 {
			config.Frame, config.Client.Name = s.watch, " Ann\x41 with a name that is far too long"
		}
		p, err := s.Join(config)
		if err != nil {
			t.Fatal(err)
		}
		s.players = append(s.players, p)
	}
	s.Run(3 * time.Second)
	// Along the north wall of the Foundry's yard, out of the monster's sight.
	for i := range players {
		s.place(i, geom.Vec3{X: 11 + 5*float64(i), Y: 14})
	}
	return s
}

func (s *stage) watch(_ *lab.Player, v *hindcast.View) {
	for e := range s.Shots.All(v) {
		s.shots = append(s.shots, e.Value)
	}
	for e := range s.Explosions.All(v) {
		s.explosions = append(s.explosions, e.Value)
	}
	for e := range s.Kills.All(v) {
		s.kills = append(s.kills, e.Value)
	}
	for line := range s.Chat.All(v) {
		s.chat = append(s.chat, line)
	}
	for r := range s.Rewinds.All(v) {
		s.rewinds = append(s.rewinds, r)
	}
}

func (s *stage) who(i int) hindcast.PlayerID { return s.players[i].View().Me() }

// edit has the server change a player, and waits for everyone to see it.
func (s *stage) edit(i int, f func(*Player)) {
	s.order = func(t *hindcast.Tick) {
		id, _ := s.Players.OwnedBy(t, s.who(i))
		s.Players.Edit(t, id, f)
		t.Teleport(id)
	}
	s.Run(700 * ms)
}

func (s *stage) place(i int, at geom.Vec3) {
	s.edit(i, func(p *Player) { p.Pos, p.Aim = at, geom.Angles{} })
}

func (s *stage) real(i int) (p Player) {
	s.Server.Inspect(func(v *hindcast.View) { _, p = s.Players.OwnedBy(v, s.who(i)) })
	return p
}

func (s *stage) drawn(i int) Player {
	_, p := s.Players.OwnedBy(s.players[0].View(), s.who(i))
	return p
}

func (s *stage) profile(i int) Profile {
	_, p := s.Profiles.OwnedBy(s.players[0].View(), s.who(i))
	return p
}

func (s *stage) press(i int, f func(*Input)) {
	s.Input.Report(s.players[i].Client, s.players[i].Now(), f)
}

func (s *stage) hold(i int, w Weapon) {
	s.press(i, func(in *Input) { in.Weapon = w })
	s.Run(time.Second)
}

// fireAt has a player turn to a point and click.
func (s *stage) fireAt(i int, at geom.Vec3) {
	_, me := s.Players.OwnedBy(s.players[i].View(), s.who(i))
	turn := me.Aim.To(geom.Toward(at.Sub(me.Eye())))
	s.press(i, func(in *Input) { in.Look.Turn(turn.Yaw, turn.Pitch); in.Fire.Set(true); in.Fire.Set(false) })
}

func (s *stage) sent(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestEachPartTakesItsOwnDamage(t *testing.T) {
	s := newStage(t, 2, 60, Options{})
	for bone, damage := range map[int]int{body.Skull: 36, body.Chest: 14, body.LeftShin: 9} {
		s.edit(1, func(p *Player) { p.Health = MaxHealth })
		c := s.drawn(1).Pose().Figure()[bone]
		s.fireAt(0, c.A.Lerp(c.B, 0.5))
		s.Run(500 * ms)
		equal(t, "damage", MaxHealth-s.real(1).Health, damage)
	}
}

func TestAKillScoresAndTheVictimRespawns(t *testing.T) {
	s := newStage(t, 2, 60, Options{})
	s.edit(1, func(p *Player) { p.Health = 1 })
	s.fireAt(0, s.drawn(1).Eye())
	s.Run(time.Second)
	if want := (Kill{s.who(0), s.who(1), Rifle, true}); len(s.kills) != 1 || s.kills[0] != want {
		t.Errorf("the feed is %v, want %v", s.kills, want)
	}
	equal(t, "alive", s.drawn(1).Alive(), false)
	equal(t, "score and deaths", [2]int{s.profile(0).Score, s.profile(1).Deaths}, [2]int{1, 1})
	before := s.players[1].Client.Stats().Corrections
	s.Run(RespawnTime)
	equal(t, "health", s.real(1).Health, MaxHealth)
	equal(t, "corrections from respawning", s.players[1].Client.Stats().Corrections-before, 0)
}

func TestHoldingFiresOnAtEveryTickRate(t *testing.T) {
	for _, rate := range []int{10, 60, 256} {
		s := newStage(t, 1, rate, Options{})
		s.press(0, func(in *Input) { in.Fire.Set(true) })
		s.Run(2 * time.Second)
		s.press(0, func(in *Input) { in.Fire.Set(false) })
		s.Run(time.Second)
		if n := len(s.shots); n < 19 || n > 21 || s.real(0).Ammo[Rifle] != specs[Rifle].startAmmo-n {
			t.Errorf("at %d Hz, %d shots in 2 s left %v", rate, n, s.real(0).Ammo)
		}
		if pitch := s.drawn(0).Aim.Pitch; pitch < 9 {
			t.Errorf("at %d Hz, recoil raised the aim only to %v", rate, pitch)
		}
	}
}

func TestTheShotgunSpreadsEightPellets(t *testing.T) {
	s := newStage(t, 1, 60, Options{})
	s.hold(0, Shotgun)
	s.fireAt(0, geom.Vec3{X: 11, Y: 23, Z: 2})
	s.Run(time.Second)
	ends := map[geom.Vec3]bool{}
	for _, shot := range s.shots {
		ends[shot.To] = true
	}
	equal(t, "pellets and places", [2]int{len(s.shots), len(ends)}, [2]int{8, 8})
}

func TestARocketHurtsAndPushesThoseNearIt(t *testing.T) {
	s := newStage(t, 2, 60, Options{})
	s.hold(0, RocketLauncher)
	before := s.drawn(1).Pos
	s.fireAt(0, before.Sub(geom.Vec3{X: 0.5}))
	s.Run(time.Second)
	if p := s.real(1); p.Health > 60 || !p.Alive() || p.Pos.X < before.X+1 || len(s.explosions) != 1 {
		t.Errorf("after %v the victim is %+v", s.explosions, p)
	}
}

func TestAGrenadeCanBeShot(t *testing.T) {
	s := newStage(t, 2, 60, Options{})
	s.place(1, geom.Vec3{X: 22, Y: 12})
	s.hold(1, GrenadeLauncher)
	s.fireAt(1, geom.Vec3{X: 21, Y: 15, Z: 9})
	s.Run(600 * ms)
	var at geom.Vec3
	for _, g := range s.Grenades.All(s.players[0].View()) {
		at = g.Pos
	}
	s.fireAt(0, at)
	s.Run(3 * time.Second)
	if len(s.explosions) != 1 || s.explosions[0].Who != s.who(0) || s.explosions[0].At.Dist(at) > 0.1 {
		t.Errorf("shot at %v, it gave %v", at, s.explosions)
	}
}

func TestAPickupIsTakenOnceAndReturns(t *testing.T) {
	s := newStage(t, 1, 60, Options{})
	s.edit(0, func(p *Player) { p.Pos, p.Health = level.Get(foundry).Pickups[0].Pos, 10 })
	equal(t, "health", s.drawn(0).Health, 60)
	equal(t, "taken", s.PickupsTaken(s.players[0].View()), 1)
	s.Run(pickupRespawn)
	equal(t, "health", s.drawn(0).Health, MaxHealth)
}

func TestRoundsAlternateTheMaps(t *testing.T) {
	s := newStage(t, 2, 30, Options{RoundTime: 8 * time.Second})
	s.order = func(t *hindcast.Tick) { s.editProfile(t, s.who(1), func(p *Profile) { p.Score = 3 }) }
	round := func() Round { return s.Round.Get(s.players[0].View()) }
	s.RunUntil(time.Minute, func() bool { return round().Over })
	equal(t, "winner", round().Winner, s.who(1))
	for number := 2; number <= 3; number++ {
		s.RunUntil(time.Minute, func() bool { return round().Number == number })
		s.Run(time.Second)
		v, items := s.players[0].View(), 0
		for range s.Pickups.All(v) {
			items++
		}
		equal(t, "map", s.Level.Built(v), level.Get(foundry+number-1))
		equal(t, "pickups", items, len(s.Level.Built(v).Pickups))
		equal(t, "score", s.profile(1).Score, 0)
		equal(t, "stuck", s.Level.Built(v).Overlap(s.drawn(0).Body().Hull(), nil), false)
	}
}

func TestNamesAndChatAreCleanedAndLimited(t *testing.T) {
	s := newStage(t, 2, 60, Options{})
	equal(t, "name", s.profile(0).Name, "AnnA with a name that is")
	s.sent(s.Restyle.Send(s.players[1].Client, Style{"Bo\x1b\n", 7}))
	for range 10 {
		s.sent(s.Say.Send(s.players[1].Client, Say{" hi\a "}))
	}
	s.Run(time.Second)
	equal(t, "colour", s.profile(1).Color, 7)
	equal(t, "lines", len(s.chat), ChatBurst)
	equal(t, "line", s.chat[0], Line{s.who(1), "Bo", "hi"})
	equal(t, "cut text", Printable(strings.Repeat("é", 3), 5), "éé")
}

func TestASpectatorHasNoBodyUntilTheyReturn(t *testing.T) {
	s := newStage(t, 1, 60, Options{})
	s.sent(s.Spectate.Send(s.players[0].Client, Switch{true}))
	s.sent(s.Spectate.Send(s.players[0].Client, Switch{false}))
	s.Run(time.Second)
	equal(t, "spectating without a body", s.profile(0).Spectating && s.drawn(0).Who == 0, true)
	s.Run(RespawnTime)
	equal(t, "playing with one", !s.profile(0).Spectating && s.drawn(0).Who == s.who(0), true)
}

func TestRewindsAreShownOnRequest(t *testing.T) {
	var switched []bool
	s := newStage(t, 2, 60, Options{SwitchRewind: func(on bool) { switched = append(switched, on) }})
	s.fireAt(0, s.drawn(1).Eye())
	s.Run(500 * ms)
	s.sent(s.ShowRewinds.Send(s.players[0].Client, Switch{true}))
	s.sent(s.SetRewind.Send(s.players[0].Client, Switch{true}))
	s.place(1, geom.Vec3{X: 16, Y: 12.2})
	s.press(1, func(in *Input) { in.Move.X = -1 })
	s.Run(600 * ms)
	drawn := s.drawn(1)
	s.fireAt(0, drawn.Pose().Center())
	s.Run(time.Second)
	if len(s.rewinds) != 1 || len(switched) != 1 {
		t.Fatalf("got %v and switches %v", s.rewinds, switched)
	}
	if r := s.rewinds[0]; !r.Hit || r.Target != s.who(1) || r.Rewound.Pos.Dist(drawn.Pos) > 0.002 || r.Real.Pos.Dist(drawn.Pos) < 1 {
		t.Errorf("drawn at %v, the report is %+v", drawn.Pos, r)
	}
}

func TestTheCoverLimitSparesAVictim(t *testing.T) {
	for limit, spared := range map[time.Duration]bool{0: false, 50 * ms: true, 300 * ms: false} {
		var got Judgement
		s := newStage(t, 2, 60, Options{CoverLimit: limit, Observe: func(_ *hindcast.Tick, j Judgement) {
			if j.InCover {
				got = j
			}
		}})
		s.fireAt(0, s.drawn(1).Eye())
		s.place(1, geom.Vec3{X: 14, Y: 8}) // behind the freight, while the shot is on its way
		if got.CoverTime < 60*ms || got.CoverTime > 130*ms || got.Spared != spared || (s.real(1).Health == MaxHealth) != spared {
			t.Errorf("with a limit of %v, health is %d after %+v", limit, s.real(1).Health, got)
		}
	}
}
