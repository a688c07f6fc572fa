package e2e

import (
	"context"
	"io/fs"
	"math"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/app"
	"github.com/hindcast/hindcast/internal/arena/app/apptest"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/tool"
	"github.com/hindcast/hindcast/internal/tools/listen"
	"github.com/hindcast/hindcast/internal/tools/site/wasm"
)

const (
	patience = 90 * time.Second
	// degreesPerCount is that of the default sensitivity.
	degreesPerCount = 0.088
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve runs a match whose pages are 200 ms away.
func serve(t *testing.T) (*listen.Host, *hindcast.Server) { return serveWith(t, "") }

func serveWith(t *testing.T, password string) (*listen.Host, *hindcast.Server) {
	return serveGame(t, apptest.Rules(rules.Options{}).Game, tool.Arena().Page, password)
}

func serveGame(t *testing.T, game *hindcast.Game, page fs.FS, password string) (*listen.Host, *hindcast.Server) {
	arena := tool.Arena()
	client := listen.Page{Files: page, Program: func(ctx context.Context) (wasm.Program, error) { return wasm.Build(ctx, arena.Client) }}
	h, err := listen.Listen(context.Background(), listen.Config{Page: client, Addr: "127.0.0.1:0", Link: "rtt=200ms"})
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	must(t, h.Prepare(t.Context()))
	server, err := hindcast.NewServer(game, hindcast.ServerConfig{Endpoints: h.Endpoints, Password: password, Timeout: 25 * time.Second})
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	t.Cleanup(stop) // after the browsers, which would log their attempts to reconnect
	go func() { _ = server.Run(ctx) }()
	return h, server
}

// A pilot is the hands and eyes at one client.
type pilot struct {
	t      *testing.T
	status func() app.Status
	move   func(dx, dy int)
	click  func()
}

// until repeats an action, if there is one, until the client's status is as wanted.
func (p pilot) until(what string, wanted func(app.Status) bool, action func(app.Status)) app.Status {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		s := p.status()
		if wanted(s) {
			return s
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("waiting for %s: %+v", what, s)
		}
		if action != nil {
			action(s)
		}
	}
}

// settle waits until the input so far has been drawn.
func (p pilot) settle() app.Status {
	p.t.Helper()
	time.Sleep(150 * time.Millisecond)
	frames := p.status().Frames
	return p.until("frames", func(s app.Status) bool { return s.Frames >= frames+2 }, nil)
}

func find(s app.Status, name string) app.PlayerStatus {
	for _, p := range s.Players {
		if p.Name == name {
			return p
		}
	}
	return app.PlayerStatus{}
}

func (p pilot) sees(name string) app.PlayerStatus {
	p.t.Helper()
	return find(p.until(name+" to be drawn", func(s app.Status) bool { return s.Grabbed && find(s, name).Alive }, nil), name)
}

// seesWalk waits for a player to be drawn well away from where they were.
func (p pilot) seesWalk(was app.PlayerStatus) {
	p.t.Helper()
	p.until(was.Name+" to walk", func(s app.Status) bool {
		now := find(s, was.Name)
		return now.Alive && now.Pos.Dist(was.Pos) > 2
	}, nil)
}

// shoot turns to a player and clicks, until the server confirms a hit.
func (p pilot) shoot(name string) {
	p.t.Helper()
	s := p.until("a confirmed hit", func(s app.Status) bool { return s.HitsConfirmed > 0 }, func(s app.Status) {
		turn := s.Camera.Aim.To(geom.Toward(find(s, name).Chest.Sub(s.Camera.Pos)))
		if math.Hypot(turn.Yaw, turn.Pitch) > 0.7 {
			counts := func(degrees float64) int { return int(geom.Clamp(math.Round(-degrees/degreesPerCount), -600, 600)) }
			p.move(counts(turn.Yaw), counts(turn.Pitch))
		} else {
			p.click()
			time.Sleep(300 * time.Millisecond)
		}
		p.settle()
	})
	if s.HitsSeen == 0 {
		p.t.Error("the hit was confirmed but never drawn")
	}
}
