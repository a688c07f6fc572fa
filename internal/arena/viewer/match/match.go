// Package match opens a recording of the arena, and lists and explains its shots. It draws nothing.
package match

import (
	"io"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// A Match is an open recording, and the arena as its host had set it up.
type Match struct {
	*hindcast.Replay
	Arena *rules.Arena

	observe func(*hindcast.Tick, rules.Judgement)
}

// Open opens a recording. The host's options are not part of the rules' definition, so it first
// reads them from the state that the match began with.
func Open(from io.ReaderAt) (*Match, error) {
	plain := rules.New(rules.Options{})
	replay, err := hindcast.OpenReplay(plain.Game, from)
	if err != nil {
		return nil, err
	}
	info := replay.Info()
	start, err := replay.View(float64(info.Start), 0)
	if err != nil {
		return nil, err
	}
	m, round := new(Match), plain.Round.Get(start)
	options := rules.Options{Map: plain.Level.Get(start).Map, RoundTime: -1, CoverLimit: round.CoverLimit, Think: bot.Think}
	if round.EndsAt != 0 {
		options.RoundTime = time.Duration(round.EndsAt-info.Start) * time.Second / time.Duration(info.TickRate)
	}
	options.Observe = func(t *hindcast.Tick, j rules.Judgement) {
		if m.observe != nil {
			m.observe(t, j)
		}
	}
	m.Arena = rules.New(options)
	m.Replay, err = hindcast.OpenReplay(m.Arena.Game, from)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Seconds is how far into the recording a time in ticks is.
func (m *Match) Seconds(tick float64) float64 {
	info := m.Info()
	return (tick - float64(info.Start)) / float64(info.TickRate)
}
