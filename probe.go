package hindcast

import (
	"io"

	"github.com/hindcast/hindcast/internal/client"
	"github.com/hindcast/hindcast/internal/sim"
)

// Package lab audits a match through probes. They ride on a config's Rand, which only a simulation
// sets, so that they are no part of the API and a game has none of their code.

type serverProber interface {
	// ServerProbe is told how to bind the game's rules to other simulations, for re-runs.
	ServerProbe(bind func(*sim.Sim) sim.Rules) sim.Probe
}

type clientProber interface{ ClientProbe() client.Probe }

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
}
