package hindcast

import (
	"io"

	"github.com/hindcast/hindcast/internal/client"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Package lab audits a match through probes. They ride on a config's Rand, which only a simulation
// sets, so that they are no part of the API and a game has none of their code.

type serverProber interface {
	// ServerProbe is told how to bind the game's rules to other simulations, for re-runs.
	ServerProbe(bind func(*sim.Sim) sim.Rules) sim.Probe
}

type clientProber interface{ ClientProbe() client.Probe }

// A frontProber is the client of a front end in another language, which has no typed handles.
type frontProber interface {
	// TakeParts is also told how to make join data of a row, as [JoinData.With] does of a value.
	TakeParts(parts host.ClientParts, joinData func(index int, row []int64) Values)
}

func serverProbe(g *Game, rand io.Reader) sim.Probe {
	prober, ok := rand.(serverProber)
	if !ok {
		return nil
	}
	return prober.ServerProbe(func(s *sim.Sim) sim.Rules { return rules{newTick(g, s)} })
}

func (c *Client) takeProbe(rand io.Reader) {
	if prober, ok := rand.(clientProber); ok {
		c.core.SetProbe(prober.ClientProbe())
	}
	if prober, ok := rand.(frontProber); ok {
		prober.TakeParts(host.ClientParts{Game: &c.game.def, Guard: &c.guard, Core: c.core, Frame: func() *view.Frame { return &c.frame.frame },
			Stray: c.mistakes.stray, DroppedTurn: c.mistakes.droppedTurn, Press: c.press, Explain: faultError}, c.game.joinDataOfRow)
	}
}

func (g *Game) joinDataOfRow(index int, row []int64) Values {
	return Values{&value{part: g.joinData[index].part, joining: true, given: state.Given{Type: index, Row: row}}}
}
