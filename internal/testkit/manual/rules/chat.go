package rules

import (
	"log/slog"

	"github.com/hindcast/hindcast"
)

// Say is what a player types.
type Say struct {
	Text string `net:"max=160"`
}

// Line is what everyone reads.
type Line struct {
	From hindcast.PlayerID
	Text string `net:"max=160"`
}

// Lines go to clients.
var Lines = hindcast.NewMessage[Line](Game)

// Says go to the server.
var Says = hindcast.NewRequest(Game, func(t *hindcast.Tick, from hindcast.PlayerID, s Say) {
	if err := Lines.Send(t, hindcast.Everyone, Line{From: from, Text: s.Text}); err != nil {
		slog.Warn("chat dropped", "error", err)
	}
})
