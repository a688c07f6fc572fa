package tool

import (
	"fmt"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/trial"
	"github.com/hindcast/hindcast/lab"
)

// A meter hands the bots of lab, sweep and bots to package trial.
type meter struct {
	style   bot.Style
	options rules.Options
	guests  []*trial.Guest
}

func (m *meter) Trial(config lab.Config, player lab.PlayerConfig, players int) (cli.Trial, error) {
	match, err := trial.New(trial.Config{Lab: config, Player: player, Players: players, Scenario: m.style, Rules: m.options})
	if err != nil {
		return cli.Trial{}, err
	}
	return cli.Trial{Match: match.Match, Players: match.Players, Finish: func() fmt.Stringer { return match.Finish() }}, nil
}

func (m *meter) Guest(seed uint64, connect func(*hindcast.Game) (*hindcast.Client, error)) (cli.Guest, error) {
	g, err := trial.NewGuest(m.style, seed, connect)
	if err != nil {
		return cli.Guest{}, err
	}
	m.guests = append(m.guests, g)
	return cli.Guest{Frame: g.Frame, Mouse: g.Mouse}, nil
}

func (m *meter) Guests(report lab.Report) fmt.Stringer { return trial.SumUp(report, m.guests) }
