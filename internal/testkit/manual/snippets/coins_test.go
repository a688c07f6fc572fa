package snippets

import (
	"bytes"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/manual/rules"
	"github.com/hindcast/hindcast/lab"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestNetcode(t *testing.T) {
	bot := lab.PlayerConfig{Frame: func(p *lab.Player, view *hindcast.View) {
		_, me := rules.Players.OwnedBy(view, view.Me())
		for _, coin := range rules.Coins.All(view) {
			rules.Input.Report(p.Client, p.Now(), func(in *rules.Controls) { in.Move = coin.Pos.Sub(me.Pos).Unit() })
			break
		}
	}}
	audit := lab.Play(rules.Game, lab.Config{Link: "rtt=150ms,loss=5%"}, 10*time.Second, bot, bot)
	if err := audit.Err(); err != nil {
		t.Error(err)
	}
}

func TestAnOutage(t *testing.T) {
	match, err := lab.New(rules.Game, lab.Config{Link: "rtt=100ms", Seed: 1})
	check(err)
	player, err := match.Join(lab.PlayerConfig{})
	check(err)
	match.Run(time.Second)

	player.Outage(15 * time.Second) // longer than the timeout
	back := match.RunUntil(time.Minute, func() bool { return player.Client.Stats().Resumes == 1 })
	if !back {
		t.Error("the player did not get their seat back")
	}
}

// A screen stands in for a game's drawing and sound.
type screen struct {
	drawn  map[hindcast.ID]geom.Vec2
	chimes int
	chat   []string
}

func (s *screen) place(id hindcast.ID, at geom.Vec2) { s.drawn[id] = at }
func (s *screen) free(id hindcast.ID)                { delete(s.drawn, id) }
func (s *screen) chime(geom.Vec2)                    { s.chimes++ }
func (s *screen) print(_ hindcast.PlayerID, text string) {
	s.chat = append(s.chat, text)
}

func frame(client *hindcast.Client, now time.Time, stick geom.Vec2, screen *screen) {
	rules.Input.Report(client, now, func(in *rules.Controls) { in.Move = stick })

	view := client.Frame(now)
	for id, p := range rules.Players.All(view) {
		screen.place(id, p.Pos)
	}
	for id := range rules.Players.Departures(view) {
		screen.free(id)
	}
	for e := range rules.Chimes.All(view) {
		screen.chime(e.Value.At)
	}

	for line := range rules.Lines.All(view) {
		screen.print(line.From, line.Text)
	}
}

func TestAnOfflineGameDrawsChimesAndChats(t *testing.T) {
	config := hindcast.ServerConfig{Start: rules.Level.With(rules.Map{Number: 2})}
	server, err := hindcast.NewServer(rules.Game, config)
	check(err)
	client, err := server.Connect(hindcast.ClientConfig{Name: "host"})
	check(err)
	defer server.Close()

	s, now := &screen{drawn: map[hindcast.ID]geom.Vec2{}}, time.Unix(0, 0)
	walk := func(frames int, stick geom.Vec2) {
		for range frames {
			now = now.Add(time.Second / 60)
			frame(client, now, stick, s)
		}
	}
	walk(30, geom.Vec2{})
	err = rules.Says.Send(client, rules.Say{Text: "hello"})
	check(err)
	walk(30, geom.Vec2{X: 1})
	walk(60, geom.Vec2{X: -1})
	walk(30, geom.Vec2{X: 1})
	walk(60, geom.Vec2{Y: 1})
	equal(t, "players drawn", len(s.drawn), 1)
	equal(t, "a coin chimed", s.chimes > 0, true)
	equal(t, "lines of chat", len(s.chat), 1)

	level := func() (m rules.Map) {
		server.Inspect(func(v *hindcast.View) { m = rules.Level.Get(v) })
		return m
	}
	equal(t, "the first round's map", level().Number, 2)
	walk(60*60, geom.Vec2{})
	equal(t, "the second round's map", level().Number, 3)
}

func TestAMapIsDownloaded(t *testing.T) {
	type MapInfo struct {
		Name string `net:"max=32"`
	}
	game, docks := hindcast.NewGame("maps"), bytes.Repeat([]byte("dock"), 10_000)
	maps := hindcast.NewTransfer[MapInfo](game, 8<<20, nil) // with a handler, clients may Upload too
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if _, err := maps.Send(t, hindcast.Only(j.Who), MapInfo{Name: "docks"}, docks); err != nil {
			t.Kick(j.Who, err.Error())
		}
	})

	var loaded []byte
	bars := 0
	load := func(data []byte) { loaded = data }
	drawBar := func(string, int, int) { bars++ }
	match := must(lab.New(game, lab.Config{Link: "rtt=50ms"}))
	must(match.Join(lab.PlayerConfig{Frame: func(_ *lab.Player, view *hindcast.View) {
		for p := range maps.All(view) { // in each frame
			drawBar(p.Header.Name, p.Arrived, p.Size)
			if p.Done {
				load(p.Data)
			}
		}
	}}))
	match.Run(3 * time.Second)
	equal(t, "the map arrived whole", bytes.Equal(loaded, docks), true)
	equal(t, "its progress was drawn", bars > 1, true)
}
