// Package tool is the arena as package cli takes a game.
package tool

import (
	"fmt"
	"io"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/viewer/match"
	viewerpage "github.com/hindcast/hindcast/internal/arena/viewer/webviewer/page"
	"github.com/hindcast/hindcast/internal/arena/webclient/page"
)

// Arena returns the game, with its rules as play has them.
func Arena() cli.Game {
	g := cli.Game{
		Name:       "hindcast",
		Summary:    "Start a game of your own, or play, serve and measure the arena, Hindcast's reference shooter",
		Client:     "./internal/arena/webclient",
		Page:       page.Files,
		FrontMain:  "./internal/arena/module",
		Viewer:     "./internal/arena/viewer/webviewer",
		ViewerPage: viewerpage.Files,
		OpenReplay: openReplay,
		Flags:      flags,
	}
	setRules(&g, rules.Options{})
	return g
}

// setRules fills in all that depends on the definition.
func setRules(g *cli.Game, options rules.Options) {
	setRewind := func(bool) {}
	options.SwitchRewind = func(on bool) { setRewind(on) }
	g.RewindSwitch = func(set func(bool)) { setRewind = set }

	options.Think = bot.Think
	arena := rules.New(options)
	g.Rules = arena.Game
	g.Picture = func(v *hindcast.View) []cli.Shape { return floorPlan(arena, v) }
	g.Bot = func(c *hindcast.Client, seed uint64) func(*hindcast.View, time.Time) {
		b := bot.New(arena, c, bot.Fun, seed)
		return func(v *hindcast.View, now time.Time) {
			b.Mouse(now)
			b.Frame(now, v)
		}
	}
	g.AddBots = func(server *hindcast.Server, n int) error { return bot.Add(arena, server, n) }
	g.OnDrain = func(server *hindcast.Server, limit time.Duration) {
		// The line is far shorter than the limit that Post checks.
		_ = arena.Say.Post(server, rules.Say{Text: fmt.Sprintf("This server stops in %v.", limit)})
	}
}

func openReplay(from io.ReaderAt) (*hindcast.Replay, error) {
	m, err := match.Open(from)
	if err != nil {
		return nil, err
	}
	return m.Replay, nil
}
