// Package rules is a game that only tells the time, so that a test can see how old a client's state is.
// Its server and its clients must share a clock.
package rules

import (
	"time"

	"github.com/hindcast/hindcast"
)

// Controls carry the client's clock.
type Controls struct{ Ms int32 }

// A Beacon is one player's. It has the server's clock, and the client's as it last reached the server.
type Beacon struct{ ServerMs, EchoMs int32 }

// The game, and its handles.
var (
	Game    = hindcast.NewGame("beacon")
	Input   = hindcast.NewInput[Controls](Game)
	Beacons = hindcast.NewKind[Beacon](Game)
)

// Ms returns the clock in milliseconds. It wraps, so only differences have meaning.
func Ms() int32 { return int32(time.Now().UnixMilli()) }

func init() {
	Game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { Beacons.Spawn(t, Beacon{}, hindcast.OwnedBy(j.Who)) })
	Beacons.ServerStep(func(t *hindcast.Tick, b *Beacon) { *b = Beacon{Ms(), Input.Of(t).Ms} })
}
