package bot

import (
	"context"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/lab"
)

func TestFunBotsFightWithEveryWeaponAndFetchPickups(t *testing.T) {
	a := rules.New(rules.Options{})
	match, err := lab.New(a.Game, lab.Config{Seed: 1, Server: hindcast.ServerConfig{TickRate: 30}})
	if err != nil {
		t.Fatal(err)
	}
	weapons, kills, pickups, hits, misses := map[rules.Weapon]bool{}, 0, 0, 0, 0
	note := func(v *hindcast.View) {
		for e := range a.Shots.All(v) {
			if weapons[e.Value.Weapon] = true; e.Value.Surface == rules.MetPlayer {
				hits++
			} else if e.Value.Weapon.Hitscan() {
				misses++
			}
		}
		for range a.Kills.All(v) {
			kills++
		}
		for range a.Cues[rules.TookHealth].All(v) {
			pickups++
		}
	}
	for i := range uint64(6) {
		var b *Bot
		p, err := match.Join(lab.PlayerConfig{FrameRate: 30, MouseRate: 90, Mouse: func(p *lab.Player) { b.Mouse(p.Now()) },
			Frame: func(p *lab.Player, v *hindcast.View) {
				if b.Frame(p.Now(), v); i == 0 {
					note(v)
				}
			}})
		if err != nil {
			t.Fatal(err)
		}
		b = New(a, p.Client, Fun, i)
	}
	match.Run(time.Minute)
	t.Logf("%d kills, %d pickups, %d hits, %d misses", kills, pickups, hits, misses)
	if len(weapons) != rules.Weapons || kills < 3 || pickups == 0 || hits == 0 || misses < hits {
		t.Errorf("they used %v", weapons)
	}
}

func TestFillJoinsAndLeaves(t *testing.T) {
	a := rules.New(rules.Options{})
	server, err := hindcast.NewServer(a.Game, hindcast.ServerConfig{})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	joined := 0
	err = Fill(ctx, a, 3, server.Connect, Config{Frame: func(_ int, _ time.Time, v *hindcast.View, _ bool) {
		n := 0
		for range a.Players.All(v) {
			n++
		}
		if joined = max(joined, n); joined == 3 {
			stop()
		}
	}})
	server.Update(time.Now().Add(100 * time.Millisecond))
	if left := server.Stats().Players; err != nil || joined != 3 || len(left) != 0 {
		t.Errorf("%d joined and %v stayed: %v", joined, left, err)
	}
}
