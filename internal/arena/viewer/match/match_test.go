package match_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/trial"
	"github.com/hindcast/hindcast/internal/arena/viewer/match"
	"github.com/hindcast/hindcast/lab"
)

// recorded plays a match, and returns its recording and that opened.
func recorded(t *testing.T, config trial.Config) ([]byte, *match.Match) {
	t.Helper()
	var file bytes.Buffer
	var recorder *hindcast.Recorder
	config.Start = func(m *trial.Match) (err error) {
		recorder, err = m.Server.Record(&file)
		return err
	}
	if _, err := trial.Run(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	if err := recorder.Stop(); err != nil {
		t.Fatal(err)
	}
	m, err := match.Open(bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), m
}

func judged(t *testing.T, m *match.Match) ([]match.Shot, hindcast.Verification) {
	t.Helper()
	shots, err := m.Shots()
	if err != nil {
		t.Fatal(err)
	}
	shots, result, err := m.Judge(t.Context(), shots)
	if err != nil {
		t.Fatal(err)
	}
	return shots, result
}

func TestABrawlIsSmallAndReruns(t *testing.T) {
	fired := 0
	file, m := recorded(t, trial.Config{Scenario: bot.Brawl, Lab: lab.Config{Link: "rtt=150ms,jitter=20ms,loss=5%", Seed: 1},
		Player: lab.PlayerConfig{FrameRate: 60, MouseRate: 125},
		Rules: rules.Options{Observe: func(t *hindcast.Tick, j rules.Judgement) {
			if t.Role() != hindcast.RoleClient && !j.Refused && j.Pellet == 0 {
				fired++
			}
		}}})
	shots, result := judged(t, m)
	t.Logf("%d bytes, %d ticks, %d shots", len(file), result.Ticks, len(shots))
	if len(file) >= 2_000_000 || result.Ticks < 3600 || result.Mismatches != 0 {
		t.Errorf("%d bytes, and %d mismatches in %d ticks: %v", len(file), result.Mismatches, result.Ticks, result.First)
	}
	launches := 0
	for _, s := range shots {
		e, err := m.Explain(s)
		switch {
		case err != nil:
			t.Fatal(err)
		case !s.Weapon.Hitscan():
			launches++
		case s.Verdict == nil:
			t.Fatalf("%+v has no verdict", s)
		case !s.Refused:
			fired--
		}
		if s.Hits > 0 && s.Weapon == rules.Rifle && !touches(e.Judged, &s) {
			t.Errorf("the hit at tick %d ended away from the target as judged", s.Tick)
		}
	}
	if fired != 0 || launches == 0 {
		t.Errorf("%d of the server's shots are not listed, and %d launches are", fired, launches)
	}
}

// touches reports whether a shot ended on a figure, to within the precision of its event.
func touches(f match.Figure, s *match.Shot) bool {
	end := s.Ends[0]
	for _, b := range f.AppendBones(nil) {
		axis := b.B.Sub(b.A)
		along := min(max(end.Sub(b.A).Dot(axis)/max(axis.Dot(axis), 1e-9), 0), 1)
		if end.Dist(b.A.Lerp(b.B, along)) < b.Radius+0.04 {
			return true
		}
	}
	return false
}

func TestTheThreePlacesOfATarget(t *testing.T) {
	for name, test := range map[string]struct {
		server                     hindcast.ServerConfig
		clamped, asSeen, asPresent bool
	}{
		"rewound":     {asSeen: true},
		"clamped":     {server: hindcast.ServerConfig{MaxRewind: 100 * time.Millisecond}, clamped: true},
		"not rewound": {server: hindcast.ServerConfig{NoRewind: true}, asPresent: true},
	} {
		_, m := recorded(t, trial.Config{Scenario: bot.Rifle, Players: 4, Duration: 10 * time.Second, Lab: lab.Config{Link: "rtt=250ms", Server: test.server}})
		shots, _ := judged(t, m)
		var n, clamped, fromSeen, fromReal float64
		for _, s := range shots {
			e, _ := m.Explain(s)
			if e.Saw.ID == 0 || e.Real.ID == 0 || e.Real.Pose.Pos.Dist(e.Saw.Pose.Pos) > 5 {
				continue
			}
			if n++; s.Verdict.Clamped {
				clamped++
			}
			fromSeen, fromReal = fromSeen+e.Judged.Pose.Pos.Dist(e.Saw.Pose.Pos), fromReal+e.Judged.Pose.Pos.Dist(e.Real.Pose.Pos)
		}
		if n < 10 || clamped/n > 0.5 != test.clamped || fromSeen/n < 0.15 != test.asSeen || fromReal/n < 0.15 != test.asPresent {
			t.Errorf("%s: of %v shots %v were clamped; targets were judged %.2f m from as seen and %.2f m from real", name, n, clamped, fromSeen/n, fromReal/n)
		}
	}
}

func TestTheHostsOptionsAreRecovered(t *testing.T) {
	for _, options := range []rules.Options{{Map: 1, RoundTime: 1230 * time.Millisecond}, {RoundTime: -1}} {
		_, m := recorded(t, trial.Config{Scenario: bot.Brawl, Players: 3, Duration: 10 * time.Second, Rules: options,
			Lab: lab.Config{Link: "rtt=100ms", Server: hindcast.ServerConfig{TickRate: 37, StartTick: 1 << 33}}})
		if _, result := judged(t, m); result.Mismatches != 0 {
			t.Errorf("with %+v: %v", options, result.First)
		}
	}
}

func TestAPlantedChangeIsFoundAndVoidsLaterVerdicts(t *testing.T) {
	// The observer runs inside the players' step, and the re-run has none that changes anything.
	var arena *rules.Arena
	var file bytes.Buffer
	var recorder *hindcast.Recorder
	_, err := trial.Run(t.Context(), trial.Config{Scenario: bot.Rifle, Players: 4, Duration: 8 * time.Second,
		Rules: rules.Options{Observe: func(t *hindcast.Tick, j rules.Judgement) {
			if t.Now() > 300 && !j.Refused {
				arena.Players.Edit(t, t.Self(), func(p *rules.Player) { p.Ammo[rules.Rifle]++ })
			}
		}},
		Start: func(m *trial.Match) (err error) {
			arena = m.Arena
			recorder, err = m.Server.Record(&file)
			return err
		}})
	if err != nil || recorder.Stop() != nil {
		t.Fatal(err, recorder.Err())
	}
	m, err := match.Open(bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	shots, result := judged(t, m)
	if result.Mismatches == 0 || result.First.Tick <= 300 || result.First.Field != "Ammo[0]" {
		t.Fatalf("%d mismatches, the first %v", result.Mismatches, result.First)
	}
	t.Logf("%d mismatches in %d ticks: %v", result.Mismatches, result.Ticks, result.First)
	for _, s := range shots {
		if e, err := m.Explain(s); err != nil || s.Verdict != nil != (s.Tick < result.First.Tick) || s.Hits > 0 && e.Saw.ID == 0 {
			t.Errorf("the shot at tick %d has the verdict %v, the target %v and the error %v", s.Tick, s.Verdict, e.Saw.ID, err)
		}
	}
}

func TestCheckModeFindsNothingInTheArena(t *testing.T) {
	var check *lab.Check
	_, err := trial.Run(t.Context(), trial.Config{Scenario: bot.Brawl, Duration: 10 * time.Second,
		Lab: lab.Config{Link: "rtt=120ms,jitter=30ms,loss=10%", Seed: 2}, Rules: rules.Options{RoundTime: 3 * time.Second},
		Start: func(m *trial.Match) (err error) {
			check, err = m.Check()
			return err
		}})
	if err == nil {
		err = check.Finish()
	}
	if err != nil {
		t.Error(err)
	}
}
