package lane

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"fmt"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/ticket"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A match is a recorded game of lane, with a backend that gives each player a team.
type match struct {
	testing.TB
	*lane
	*lab.Match
	backend ed25519.PrivateKey
	checker *ticket.Checker
	file    bytes.Buffer
	script  map[int64]func(*hindcast.Tick) // by tick, so that a re-run has it too
	now     int64
	joined  int
}

func play(t *testing.T, link string) *match {
	m := &match{TB: t, lane: newLane(), backend: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), script: map[int64]func(*hindcast.Tick){}}
	m.game.ServerStep(func(t *hindcast.Tick) {
		m.now = t.Now()
		if f := m.script[m.now]; f != nil {
			f(t)
		}
	})
	keys, team, level := []ed25519.PublicKey{ed25519.PublicKey(m.backend[ed25519.SeedSize:])}, m.team, m.level
	checker, err := ticket.NewChecker(ticket.Config{Keys: keys, Data: []ticket.Member{ticket.Into("team", team)}})
	m.checker = must(checker, err)
	config := hindcast.ServerConfig{Start: level.With(Map{"canyon"})}
	config.Tickets = checker
	config.Timeout = 2 * time.Second
	m.Match = must(lab.New(m.game, lab.Config{Link: link, Server: config}))
	must(m.Server.Record(&m.file))
	t.Cleanup(m.rerun)
	return m
}

func (m *match) rerun() {
	must(0, m.Server.Close())
	replay := must(hindcast.OpenReplay(m.game, bytes.NewReader(m.file.Bytes())))
	if v := must(replay.Verify(context.Background())); v.First != nil {
		m.Errorf("the re-run differs: %v", v.First)
	}
}

func (m *match) join(side int) *lab.Player {
	m.joined++
	token := must(ticket.Issue(m.backend, ticket.Claims{Identity: fmt.Sprint(m.joined), Audience: m.checker.Audience(),
		Expires: m.Now().Add(time.Minute), Data: fmt.Sprintf(`{"team":{"Side":%d}}`, side)}))
	choice := m.choice
	config := hindcast.ClientConfig{JoinData: choice.With(Choice{Hero: "ranger"})}
	config.Key = m.Server.PublicKey()
	config.Ticket = func(context.Context) (string, error) { return token, nil }
	p := must(m.Join(lab.PlayerConfig{Client: config}))
	if !m.RunUntil(10*time.Second, p.Counted) {
		m.Fatalf("the player did not join: %v", p.Client.Err())
	}
	return p
}

// do has the server run f in its next tick, and plays until that is on every screen.
func (m *match) do(f func(*hindcast.Tick)) {
	m.script[m.now+1] = f
	m.Run(time.Second)
}

func (m *match) place(id hindcast.ID, x float64, inBush bool) {
	m.do(func(t *hindcast.Tick) {
		m.heroes.Edit(t, id, func(h *Hero) {
			*h = Hero{Pos: geom.Vec2{X: x}, Goal: geom.Vec2{X: x}, Team: h.Team, InBush: inBush}
		})
	})
}

func (m *match) hero(p *lab.Player) (hindcast.ID, Hero) {
	return m.heroes.OwnedBy(p.View(), p.View().Me())
}

func (m *match) real(id hindcast.ID) (h Hero) {
	m.Server.Inspect(func(v *hindcast.View) { h, _ = m.heroes.Get(v, id) })
	return h
}

func (m *match) want(what string, got, want any) {
	m.Helper()
	if got != want {
		m.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestWhatPlayersAndTheServerBring(t *testing.T) {
	m := play(t, "rtt=100ms")
	m.join(2) // takes the bot's hero
	p := m.join(2)
	_, h := m.hero(p)
	m.want("the hero", fmt.Sprint(h.Name, h.Team), "ranger2")
	m.want("the map", m.level.Get(p.View()).Name, "canyon")
}

func TestTeamFog(t *testing.T) {
	m := play(t, "rtt=100ms,loss=5%")
	ann, bob, eve := m.join(1), m.join(1), m.join(2)
	ally, _ := m.hero(bob)
	enemy, _ := m.hero(eve)
	seen := func() bool {
		_, there := m.heroes.Get(ann.View(), enemy)
		return there
	}
	m.place(enemy, 50, false)
	m.want("seeing an enemy far from the team", seen(), false)
	m.place(ally, 45, true)
	m.want("seeing one near an ally", seen(), true)
	m.want("the heroes that the enemy sees, with the ally in a bush", m.heroes.Len(eve.View()), 1)
	m.place(enemy, 80, false)
	m.want("seeing one who has gone on", seen(), false)
	m.do(func(t *hindcast.Tick) { m.wards.Spawn(t, Ward{geom.Vec2{X: 85}, 1}, hindcast.InGroup(1)) })
	m.want("seeing one near a ward", seen(), true)
	m.want("the wards that each side sees", [2]int{m.wards.Len(ann.View()), m.wards.Len(eve.View())}, [2]int{1, 0})
}

func TestClickToMoveAndChase(t *testing.T) {
	m := play(t, "rtt=150ms")
	ann, eve := m.join(1), m.join(2)
	hunter, _ := m.hero(ann)
	prey, _ := m.hero(eve)
	m.place(hunter, 0, false)
	m.place(prey, 50, false)
	order := func(p *lab.Player, goal geom.Vec2, target hindcast.ID) {
		orders, client, now := m.orders, p.Client, p.Now()
		err := orders.Do(client, now, Order{Goal: goal, Target: target})
		m.want("the error of an order", err, nil)
	}
	order(ann, geom.Vec2{}, prey)
	m.Run(time.Second)
	m.want("the way gone after a target in the fog", m.real(hunter).Pos, geom.Vec2{})

	m.place(prey, 8, false)
	before := ann.Client.Stats().Corrections
	order(eve, geom.Vec2{X: 20, Y: 20}, 0)
	order(ann, geom.Vec2{}, prey)
	m.Run(8 * time.Second)
	m.want("where the chase ends", m.real(hunter).Pos, geom.Vec2{X: 20, Y: 20})
	m.want("the corrections in the chase", ann.Client.Stats().Corrections-before, int64(0))
}

func TestABotTakesOver(t *testing.T) {
	m := play(t, "rtt=100ms")
	m.Run(time.Second)
	ann, eve := m.join(1), m.join(2)
	mine, h := m.hero(ann)
	m.want("that her hero is the bot's, which has fought", h.Swings > 0, true)
	enemy, _ := m.hero(eve)
	m.place(mine, 0, false)
	m.place(enemy, 10, false)
	ann.Outage(10 * time.Second)
	m.Run(25 * time.Second)
	id, h := m.hero(ann)
	m.want("her hero after the outage", id, mine)
	m.want("where it has gone", h.Pos, geom.Vec2{X: 10})
	m.want("that it has fought", h.Swings > 10, true)
	m.Run(2 * time.Second)
	m.want("its swings, now that she is back", m.real(mine).Swings, h.Swings)
}
