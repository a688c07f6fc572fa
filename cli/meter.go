package cli

import (
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/figures"
	"github.com/hindcast/hindcast/lab"
)

// A Meter plays bots, and measures what only their game can, such as hits taken in cover. Few games
// need one. Its reports are printed as they are, or as JSON, so they usually embed a [lab.Report].
type Meter interface {
	// Trial makes a lab match with bots in it, each of which starts from the same config.
	Trial(config lab.Config, player lab.PlayerConfig, players int) (Trial, error)
	// Guest makes one of the players of the bots command. It calls connect once.
	Guest(seed uint64, connect func(*hindcast.Game) (*hindcast.Client, error)) (Guest, error)
	// Guests sums up those players when they have stopped, given what the library measured of them.
	Guests(lab.Report) fmt.Stringer
}

// A Trial is a lab match that is ready to run.
type Trial struct {
	Match   *lab.Match
	Players []*lab.Player
	// Finish stops the bots and sums up. It may run the match on, to let shots land.
	Finish func() fmt.Stringer
}

// A Guest is a bot that plays in real time. Its functions are called from one goroutine.
type Guest struct {
	// Frame is called with each frame. Counted is false for the first two seconds of play.
	Frame func(v *hindcast.View, now time.Time, counted bool)
	// Mouse, if set, is called before each update of the client.
	Mouse func(now time.Time)
}

// Hits counts the hits in frames. The zero Hits counts none.
type Hits struct {
	verdicts func(*hindcast.View) (confirmed, retracted int)
}

// HitsOf takes each prediction of an event as a hit that a player saw.
func HitsOf[T any](event *hindcast.Event[T]) Hits {
	return Hits{func(v *hindcast.View) (confirmed, retracted int) {
		for verdict := range event.Verdicts(v) {
			if verdict.Status == hindcast.StatusRetracted {
				retracted++
			} else {
				confirmed++
			}
		}
		return confirmed, retracted
	}}
}

// meter returns what plays the game's bots.
func (t *tool) meter() (Meter, error) {
	switch {
	case t.Meter != nil:
		return t.Meter, nil
	case t.Bot == nil:
		return nil, errNoBot
	}
	return plainMeter{&t.Game}, nil
}

// A plainMeter is the meter of a game that has none.
type plainMeter struct{ *Game }

func (m plainMeter) Trial(config lab.Config, player lab.PlayerConfig, players int) (Trial, error) {
	match, err := lab.New(m.Rules, config)
	if err != nil {
		return Trial{}, err
	}
	trial := Trial{Match: match}
	var hits figures.Hits
	stopped := false
	for i := range players {
		var play func(*hindcast.View, time.Time)
		seed := botSeed(config.Seed, i)
		own := player
		own.Client.Name = botName(i)
		own.Client.JoinData = m.botJoinData(seed)
		own.Frame = func(p *lab.Player, v *hindcast.View) {
			if stopped {
				return
			}
			if m.Hits.verdicts != nil && p.Counted() {
				hits.Add(m.Hits.verdicts(v))
			}
			play(v, p.Now())
			if player.Frame != nil {
				player.Frame(p, v)
			}
		}
		p, err := match.Join(own)
		if err != nil {
			return Trial{}, err
		}
		play = m.Bot(p.Client, seed)
		trial.Players = append(trial.Players, p)
	}
	trial.Finish = func() fmt.Stringer {
		stopped = true
		report := figures.Lab{Report: match.Report()}
		if m.Hits.verdicts == nil {
			return report
		}
		return figures.Joined{report, hits}
	}
	return trial, nil
}

func (m plainMeter) Guest(seed uint64, connect func(*hindcast.Game) (*hindcast.Client, error)) (Guest, error) {
	client, err := connect(m.Rules)
	if err != nil {
		return Guest{}, err
	}
	play := m.Bot(client, seed)
	return Guest{Frame: func(v *hindcast.View, now time.Time, _ bool) { play(v, now) }}, nil
}

func (plainMeter) Guests(report lab.Report) fmt.Stringer { return figures.Clients{Report: report} }
