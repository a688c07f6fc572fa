// Package rules is the whole of the game of raid but its window: a squad loots a guarded canyon, and
// drives out of it. It needs no display, and neither do its tests. Lengths are metres.
package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Controls is what a player holds and presses. Whatever has an argument is an action instead.
type Controls struct {
	Move geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Look hindcast.Look
	Fire hindcast.Button
}

// sight is how far from a player things are sent: a little beyond the corner of their screen.
const sight = 26

// The game and its handles.
var (
	Game  = hindcast.NewGame("raid")
	Input = hindcast.NewInput[Controls](Game)

	Sites = hindcast.NewSetup(Game, Site{}, survey)
	Raids = hindcast.NewSingleton(Game, Raid{})
	Tiles = hindcast.NewGrid[Tile](Game, Width, Height, hindcast.Within(sight), hindcast.Rewound)

	Raiders = hindcast.NewKind[Raider](Game, hindcast.Attachable, hindcast.Rewound, hindcast.Priority(4))
	Jeeps   = hindcast.NewKind[Jeep](Game, hindcast.Rewound, hindcast.Priority(4))
	Guards  = hindcast.NewKind[Guard](Game, hindcast.Within(sight), hindcast.Rewound)
	Chests  = hindcast.NewKind[Chest](Game, hindcast.Within(sight), hindcast.Shared)
	Seated  = hindcast.NewIndex(Raiders, func(r Raider) Seat { return r.Seat })

	Digs  = hindcast.NewAction[Dig](Game)
	Moves = hindcast.NewAction[Move](Game)
	Uses  = hindcast.NewAction[Use](Game)
	Sits  = hindcast.NewAction[Sit](Game)

	Shots = hindcast.NewEvent[Shot](Game)
	Hits  = hindcast.NewEvent[Hit](Game)
	Chips = hindcast.NewEvent[Chip](Game)
	Kills = hindcast.NewEvent[Kill](Game, hindcast.ConfirmedOnly)

	Killcams = hindcast.NewKillcam[Fall](Game, 3*time.Second)

	// A server with a backend gives loadouts and takes results.
	Loadouts = hindcast.NewJoinData[Loadout](Game, hindcast.TicketOnly)
	Results  = hindcast.NewOutbox[Result](Game)

	wounds   = hindcast.NewEffect(Raiders, wounded)
	recruits = hindcast.NewRequest(Game, recruit)
)

func init() {
	Game.OnStart(startRaid)
	Game.OnJoin(join)
	Game.OnJoin(equip)
	Game.OnLeave(leave)

	Jeeps.Step(drive)
	Raiders.Step(act)
	Chests.Step(clearAway)
	Jeeps.ServerStep(followDriver)
	Guards.ServerStep(guard)
	Raiders.ServerStep(fallAndReturn)
	Game.ServerStep(driveBots)
	Game.ServerStep(runRaid)
}
