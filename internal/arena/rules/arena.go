// Package rules is the arena's game, written once for the server and every client, on Hindcast's
// public API alone. docs/arena.md tells the rules in words.
//
// A field named for a time, such as ReadyAt, holds a tick. Nothing counts down, so a field changes,
// and costs bytes, only when something happens.
package rules

import (
	"strconv"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/level"
)

// version changes whenever a step does, so that a client with other rules is refused.
const version = "1"

// Options are a host's choices. A client needs none of them to match its server's.
type Options struct {
	// Map is the index of the first round's map.
	Map int
	// RoundTime is 3 minutes by default. If it is negative the first round never ends.
	RoundTime time.Duration
	// CoverLimit, if above zero, spares a victim who reached cover longer ago than this.
	CoverLimit time.Duration
	// SwitchRewind, if set, is called for each [Arena.SetRewind] request, which is otherwise
	// ignored. It runs inside a tick, so it must not wait for the server.
	SwitchRewind func(on bool)
	// Think, if set, plays a tick of each bot that [Arena.AddBot] has added. It is left to the host, and to
	// whoever re-runs a recording, so that a client does not link it.
	Think func(*Arena, *hindcast.Tick, *Mind)
	// Observe, if set, is told of every hitscan shot, on whichever side runs it. A client runs a
	// shot again in each replay. It may read the tick, and must not change it.
	Observe func(*hindcast.Tick, Judgement)
	// Meddle, if set, runs before each shot of any weapon. Tests plant faults with it.
	Meddle func(*hindcast.Tick)
	// PresentPose has the server shoot from where a player is, and not from where their screen showed
	// them. It is a fault, for tests to plant.
	PresentPose bool
}

// Arena is the game's definition, with the handles through which it is played and drawn.
type Arena struct {
	Game  *hindcast.Game
	Input *hindcast.Input[Input]
	Level *hindcast.Setup[Stage, *level.Map]
	Round *hindcast.Singleton[Round]

	Players  *hindcast.Kind[Player]
	Profiles *hindcast.Kind[Profile]
	Monsters *hindcast.Kind[Monster]
	Rockets  *hindcast.Kind[Missile]
	Grenades *hindcast.Kind[Missile]
	Pickups  *hindcast.Kind[Pickup]
	Doors    *hindcast.Kind[Door]

	Shots      *hindcast.Event[Shot]
	Explosions *hindcast.Event[Explosion]
	Hits       *hindcast.Event[Hit]
	Kills      *hindcast.Event[Kill]
	// Cues has an event for each CueKind.
	Cues [CueKinds]*hindcast.Event[Cue]

	Say         *hindcast.Request[Say]
	Restyle     *hindcast.Request[Style]
	Spectate    *hindcast.Request[Switch]
	ShowRewinds *hindcast.Request[Switch]
	SetRewind   *hindcast.Request[Switch]
	// AddBot adds a bot with the style's name. Only the server's own process is obeyed.
	AddBot *hindcast.Request[Style]

	Chat    *hindcast.Message[Line]
	Rewinds *hindcast.Message[Rewind]

	benches *hindcast.Kind[bench]
	minds   *hindcast.Kind[Mind]
	wounds  *hindcast.Effect[wound]
	blasts  *hindcast.Effect[blast]
	options Options
}

// New defines the game.
func New(options Options) *Arena {
	g := hindcast.NewGame("arena", hindcast.Version(version))
	a := &Arena{
		Game:  g,
		Input: hindcast.NewInput[Input](g),
		Level: hindcast.NewSetup(g, Stage{level.Wrap(options.Map)}, func(s Stage) *level.Map { return level.Get(s.Map) }),
		Round: hindcast.NewSingleton(g, Round{}),

		Players:  hindcast.NewKind[Player](g, hindcast.Rewound),
		Profiles: hindcast.NewKind[Profile](g, hindcast.Latest),
		Monsters: hindcast.NewKind[Monster](g, hindcast.Rewound),
		Rockets:  hindcast.Named("Rocket", hindcast.NewKind[Missile](g, hindcast.Projectile), "Missile#1"),
		Grenades: hindcast.Named("Grenade", hindcast.NewKind[Missile](g, hindcast.Projectile, hindcast.Rewound), "Missile#2"),
		Pickups:  hindcast.NewKind[Pickup](g, hindcast.Shared),
		Doors:    hindcast.NewKind[Door](g, hindcast.Shared),

		Shots:      hindcast.NewEvent[Shot](g),
		Hits:       hindcast.NewEvent[Hit](g),
		Explosions: hindcast.NewEvent[Explosion](g),
		Kills:      hindcast.NewEvent[Kill](g, hindcast.Reliable, hindcast.ConfirmedOnly),

		Chat:    hindcast.NewMessage[Line](g),
		Rewinds: hindcast.NewMessage[Rewind](g),
		benches: hindcast.NewKind[bench](g, hindcast.NeverSent),
		minds:   hindcast.NewKind[Mind](g, hindcast.NeverSent),
		options: options,
	}
	for kind, name := range cueNames {
		a.Cues[kind] = hindcast.Named(name, hindcast.NewEvent[Cue](g), "Cue#"+strconv.Itoa(kind+1))
	}
	a.wounds = hindcast.NewEffect(a.Players, a.suffer)
	a.blasts = hindcast.NewEffect(a.Players, a.rideBlast)

	a.Say = hindcast.NewRequest(g, a.say)
	a.Restyle = hindcast.Named("Restyle", hindcast.NewRequest(g, a.restyle), "Style#1")
	a.Spectate = hindcast.Named("Spectate", hindcast.NewRequest(g, a.spectate), "Switch#1")
	a.ShowRewinds = hindcast.Named("ShowRewinds", hindcast.NewRequest(g, a.showRewinds), "Switch#2")
	a.SetRewind = hindcast.Named("SetRewind", hindcast.NewRequest(g, a.setRewind), "Switch#3")
	a.AddBot = hindcast.Named("AddBot", hindcast.NewRequest(g, a.addBot), "Style#2")

	g.OnStart(a.beginRound)
	g.OnJoin(a.join)
	g.OnDrop(func(t *hindcast.Tick, l hindcast.Leave) { a.editProfile(t, l.Who, func(p *Profile) { p.Away = true }) })
	g.OnResume(func(t *hindcast.Tick, j hindcast.Join) { a.editProfile(t, j.Who, func(p *Profile) { p.Away = false }) })

	// Steps run in this order, so missiles come after all that they can hit.
	g.ServerStep(a.stepRound)
	a.benches.ServerStep(a.stepBench)
	a.Players.Step(a.stepPlayer)
	a.Monsters.ServerStep(a.stepMonster)
	a.Rockets.Step(a.stepRocket)
	a.Grenades.Step(a.stepGrenade)
	a.minds.ServerStep(a.stepMind)
	return a
}
