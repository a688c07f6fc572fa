package trial

import (
	"fmt"
	"hash/fnv"
	"io"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/lab"
)

// TestStateHash plays one seeded script, a brawl through both maps, and hashes the server's state ten
// times a second. Every CPU must give the same. A change to the rules, the bots or the library's
// timing gives another, which the failure prints.
func TestStateHash(t *testing.T) {
	const want = "c13eb2d9fe864078"
	hash := fnv.New64a()
	config := Config{Lab: lab.Config{Link: "rtt=80ms,jitter=10ms,loss=2%", Seed: 1}, Scenario: bot.Brawl, Players: 6,
		Player: lab.PlayerConfig{FrameRate: 60, MouseRate: 125}, Rules: rules.Options{RoundTime: 4 * time.Second}}
	m, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	for range 200 {
		m.Run(100 * time.Millisecond)
		m.Server.Inspect(func(v *hindcast.View) {
			a := m.Arena
			dump(hash, v, a.Players)
			dump(hash, v, a.Profiles)
			dump(hash, v, a.Monsters)
			dump(hash, v, a.Rockets)
			dump(hash, v, a.Grenades)
			dump(hash, v, a.Pickups)
			dump(hash, v, a.Doors)
		})
	}
	if r := m.Finish(); r.HitsConfirmed == 0 || r.Deaths == 0 {
		t.Errorf("too little happened:\n%v", r)
	}
	if got := fmt.Sprintf("%016x", hash.Sum64()); got != want {
		t.Errorf("the hash is %s, want %s", got, want)
	}
}

func dump[T any](w io.Writer, v *hindcast.View, kind *hindcast.Kind[T]) {
	for id, value := range kind.All(v) {
		_, _ = fmt.Fprintln(w, id, value)
	}
}

func TestWhatIsShownTwiceIsCounted(t *testing.T) {
	t.Parallel()
	var a *rules.Arena
	r := play(t, Config{Lab: lab.Config{Link: jittery}, Scenario: bot.Brawl, Players: 4, Duration: 15 * time.Second,
		Start: func(m *Match) error { a = m.Arena; return nil },
		Rules: rules.Options{Meddle: func(t *hindcast.Tick) {
			if t.Role() == hindcast.RoleClient { // it does not show, but uses up a key
				a.Rockets.Spawn(t, rules.Missile{}, hindcast.Unpredicted)
			}
			t.Server(func() { // an event under a wrong key is still known by its value, so this one is really repeated
				a.Shots.Emit(t, rules.Shot{})
				a.Shots.Emit(t, rules.Shot{})
			})
		}}})
	if r.DuplicateSpawns == 0 || r.DuplicateEvents == 0 {
		t.Errorf("want both kinds of duplicate:\n%v", r)
	}
}

func TestSoloUsesEverythingWithoutACorrection(t *testing.T) {
	for _, c := range []struct{ tickRate, level int }{{60, 0}, {60, 1}, {10, 0}, {256, 1}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			var a *rules.Arena
			used := map[string]bool{}
			r := play(t, Config{Lab: lab.Config{Link: "rtt=200ms", Seed: 1, Server: hindcast.ServerConfig{TickRate: c.tickRate}},
				Scenario: bot.Solo, Rules: rules.Options{Map: c.level},
				Start:  func(m *Match) error { a = m.Arena; return nil },
				Player: lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) { noteUses(a, v, used) }}})
			for _, what := range []string{"jump", "dash", "crouch", "rifle", "shotgun", "rocket", "grenade", "pad", "teleporter", "door", "lift",
				"health", "ammo", "shove"} {
				if !used[what] {
					t.Errorf("no %s", what)
				}
			}
			if r.Corrections != 0 || r.Deaths != 0 || r.RocketJumps < 5 {
				t.Error(r)
			}
		})
	}
}

func noteUses(a *rules.Arena, v *hindcast.View, used map[string]bool) {
	names := [rules.CueKinds]string{rules.Jumped: "jump", rules.Dashed: "dash", rules.Launched: "pad", rules.Teleported: "teleporter",
		rules.DoorOpened: "door", rules.TookHealth: "health", rules.TookAmmo: "ammo", rules.Shoved: "shove"}
	for kind, cues := range a.Cues {
		for range cues.All(v) {
			used[names[kind]] = true
		}
	}
	for e := range a.Shots.All(v) {
		used[e.Value.Weapon.String()] = true
	}
	_, me := a.Players.OwnedBy(v, v.Me())
	lift := a.Movers(v)[0]
	used["crouch"] = used["crouch"] || me.Crouch == 1
	used["lift"] = used["lift"] || me.Pos.Z > 2 && lift.Contains(me.Pos.Sub(geom.Vec3{Z: 0.3}))
}

func TestLookLatencyCountsStaleFrames(t *testing.T) {
	for lag := range 4 {
		var l lookMeter
		most := 0
		for frame := range 50 {
			if frame > 5 {
				l.report(1.5)
			}
			me := rules.Player{Who: 1, Aim: geom.Angles{Yaw: 10 + 1.5*float64(max(frame-5-lag, 0))}}
			most = max(most, l.frame(me, int64(frame), hindcast.Stats{TickRate: 60}))
		}
		if most != lag {
			t.Errorf("a lag of %d frames measured %d", lag, most)
		}
	}
}

func TestAFullArenaPlays(t *testing.T) {
	long.Only(t)
	t.Parallel()
	r := play(t, Config{Lab: lab.Config{Link: "rtt=50ms", Server: hindcast.ServerConfig{TickRate: 20}}, Scenario: bot.Brawl, Players: 128,
		Duration: 4 * time.Second, Player: lab.PlayerConfig{FrameRate: 20, MouseRate: 40}})
	if r.Players != 128 || r.Disconnects != 0 || r.HitsConfirmed == 0 || r.RewindErrorMax != 0 {
		t.Error(r)
	}
}
