package bot

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/lab"
)

// watch returns a function that counts what happens in a frame, and one that checks that it was a fair fight.
func watch(t *testing.T, a *rules.Arena) (note func(*hindcast.View), check func()) {
	weapons, kills, pickups, hits, misses := map[rules.Weapon]bool{}, 0, 0, 0, 0
	note = func(v *hindcast.View) {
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
	return note, func() {
		t.Logf("%d kills, %d pickups, %d hits, %d misses", kills, pickups, hits, misses)
		if len(weapons) != rules.Weapons || kills < 3 || pickups == 0 || hits == 0 || misses < hits {
			t.Errorf("they used %v", weapons)
		}
	}
}

func TestFunBotsFightWithEveryWeaponAndFetchPickups(t *testing.T) {
	a := rules.New(rules.Options{})
	match, err := lab.New(a.Game, lab.Config{Seed: 1, Server: hindcast.ServerConfig{TickRate: 30}})
	if err != nil {
		t.Fatal(err)
	}
	note, check := watch(t, a)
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
	check()
}

func TestBotsInTheRulesFightAsWellAndTheirRecordingReruns(t *testing.T) {
	a := rules.New(rules.Options{Think: Think, RoundTime: 40 * time.Second})
	match, err := lab.New(a.Game, lab.Config{Seed: 1, Server: hindcast.ServerConfig{MaxPlayers: 1}})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	_, err = match.Server.Record(&file)
	note, check := watch(t, a)
	p, joinErr := match.Join(lab.PlayerConfig{FrameRate: 30, Frame: func(_ *lab.Player, v *hindcast.View) { note(v) }})
	if err := errors.Join(err, joinErr, Add(a, match.Server, 6)); err != nil {
		t.Fatal(err)
	}
	match.Run(time.Minute) // into a second round, on another map
	err = a.AddBot.Send(p.Client, rules.Style{})
	match.Run(time.Second)
	if n := a.Profiles.Len(p.View()); n != 7 {
		t.Errorf("there are %d players after a client asked for one more, want 7", n)
	}
	check()
	if err := errors.Join(err, match.Server.Close()); err != nil {
		t.Fatal(err)
	}
	t.Logf("the recording takes %d KB", file.Len()>>10)
	replay, err := hindcast.OpenReplay(a.Game, bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	if v, err := replay.Verify(t.Context()); err != nil || v.First != nil {
		t.Errorf("the re-run gave %v, %v", v.First, err)
	}
}
