package trial

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/lab"
)

func TestShootingFromThePresentPoseLosesHitsUndisturbed(t *testing.T) {
	for _, c := range []struct {
		link  string
		style bot.Style
	}{{"rtt=100ms", bot.Rifle}, {jittery, bot.Brawl}, {"rtt=200ms,jitter=30ms,loss=40%", bot.Rifle}} {
		t.Run(c.link, func(t *testing.T) {
			t.Parallel()
			r := play(t, Config{Lab: lab.Config{Link: c.link, Seed: 1, Server: hindcast.ServerConfig{MaxRewind: time.Second}},
				Scenario: c.style, Duration: 15 * time.Second, Rules: rules.Options{PresentPose: true}})
			lost := r.HitsSeen - r.HitsConfirmed
			t.Logf("%d of %d hits lost, %d undisturbed", lost, r.HitsSeen, r.HitsLostUndisturbed)
			if r.HitsLostUndisturbed == 0 || r.HitsLostUndisturbed*4 < lost {
				t.Errorf("want at least a quarter of the lost hits to be undisturbed:\n%v", r)
			}
		})
	}
}

func TestOnlyACorrectionThatMovesTheShooterDisturbs(t *testing.T) {
	const body, heard = 7, 100
	at := time.Unix(1e9, 0)
	for _, c := range []struct {
		name  string
		wrong hindcast.Misprediction
		delta float64
		fired time.Duration // after the correction
		tick  int64
		want  bool
	}{
		{"fired before it was known", hindcast.Misprediction{Entity: body, Field: "Pos.X"}, 0, -time.Second / 10, heard + 1, true},
		{"fired while it was smoothed", hindcast.Misprediction{Entity: body, Field: "Pos.X"}, 1, time.Second / 10, heard + 20, true},
		{"fired after it had settled", hindcast.Misprediction{Entity: body, Field: "Pos.X"}, 1, time.Second, heard + 70, false},
		{"fired in a tick that was right", hindcast.Misprediction{Entity: body, Field: "Pos.X"}, 1, -time.Second / 10, heard, false},
		{"a wound", hindcast.Misprediction{Entity: body, Field: "Health"}, 0, 0, heard + 1, false},
		{"a wound that pushes", hindcast.Misprediction{Entity: body, Field: "Health"}, 1, 0, heard + 1, true},
		{"another entity", hindcast.Misprediction{Entity: body + 1, Field: "Pos.X"}, 0, 0, heard + 1, false},
	} {
		l := newCorrectionLog(hindcast.Tuning{})
		l.frame(at, body, heard, hindcast.Stats{})
		l.mispredicted(c.wrong)
		l.frame(at, body, heard+1, hindcast.Stats{Snapshots: 1, PredictionDelta: c.delta})
		if got := l.disturbed(at.Add(c.fired), c.tick); got != c.want {
			t.Errorf("%s: disturbed is %t", c.name, got)
		}
	}
}

func TestShotsThatShareAStampAreToldApart(t *testing.T) {
	type shots = []hindcast.Occurrence[rules.Shot]
	const predicted, confirmed, retracted = hindcast.StatusPredicted, hindcast.StatusConfirmed, hindcast.StatusRetracted
	for _, c := range []struct {
		name  string
		shots shots
		want  int
	}{
		{"two of the player's", shots{{Status: predicted, Tick: 5}, {Status: predicted, Tick: 7}}, 0},
		{"two of another's", shots{{Status: confirmed, Tick: 5}, {Status: confirmed, Tick: 7}}, 0},
		{"one that was refused", shots{{Status: predicted, Tick: 5}, {Status: retracted, Tick: 5}}, 0},
		{"sent twice", shots{{Status: confirmed, Tick: 5}, {Status: confirmed, Tick: 5}}, 1},
		{"not recognised", shots{{Status: predicted, Tick: 5}, {Status: confirmed, Tick: 5}, {Status: retracted, Tick: 5}}, 1},
		{"not recognised when late", shots{{Status: predicted, Tick: 5}, {Status: confirmed, Tick: 7}, {Status: retracted, Tick: 5}}, 1},
		{"taken back, and then sent", shots{{Status: predicted, Tick: 5}, {Status: retracted, Tick: 5}, {Status: confirmed, Tick: 7}}, 1},
	} {
		var s screen
		s.shots.age()
		got := 0
		for _, e := range c.shots {
			got += s.repeatedShot(e)
		}
		if got != c.want {
			t.Errorf("%s: %d duplicates, want %d", c.name, got, c.want)
		}
	}
}

// At these rates two shots can share a stamp, and a respawn's tick often runs without its command.
func TestSlowTicksOnABurstyLinkRaiseNoFalseAlarm(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		r := play(t, Config{Lab: lab.Config{Link: "rtt=80ms,loss=10%,burst=12", Seed: seed, Server: hindcast.ServerConfig{TickRate: 10}},
			Scenario: bot.Brawl, Players: 4, Duration: 30 * time.Second, Rules: rules.Options{Map: 1},
			Player: lab.PlayerConfig{FrameRate: 30, MouseRate: 125}})
		if r.DuplicateEvents != 0 || r.LookLatencyFramesMax != 0 || r.HitsLostUndisturbed != 0 {
			t.Errorf("seed %d:\n%v", seed, r)
		}
	}
}

func TestASnapshotMayTurnTheViewOnlyUntilARespawnIsConfirmed(t *testing.T) {
	const respawn, ahead = 10, 3
	for turnedAt, want := range map[int64]bool{respawn + ahead: false, respawn + ahead + 3: true} {
		var l lookMeter
		most := 0
		for tick := range int64(30) {
			me := rules.Player{Who: 1}
			if tick < respawn {
				me.DiedAt = 1
			}
			if tick >= turnedAt {
				me.Aim = geom.Angles{Yaw: 13}
			}
			most = max(most, l.frame(me, tick, hindcast.Stats{TickRate: 20, Snapshots: tick, Ahead: ahead}))
		}
		if (most > 0) != want {
			t.Errorf("a turn at tick %d measured %d frames", turnedAt, most)
		}
	}
}
