package lab_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

type Miner struct{ Steps, Gold int }

// newMine returns a game in which each player's miner runs dig every tick.
func newMine(dig func(*hindcast.Tick, *Miner)) (*hindcast.Game, *hindcast.Kind[Miner]) {
	game := hindcast.NewGame("mine")
	miners := hindcast.NewKind[Miner](game)
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { miners.Spawn(t, Miner{}, hindcast.OwnedBy(j.Who)) })
	miners.Step(func(t *hindcast.Tick, m *Miner) {
		m.Steps++
		dig(t, m)
	})
	return game, miners
}

// A test of a game's determinism. In a real one, report with t.Error.
func ExampleMatch_Check() {
	game, _ := newMine(func(_ *hindcast.Tick, m *Miner) {
		m.Gold = rand.IntN(1 << 30) // the fault: this should be t.Rand()
	})

	match, _ := lab.New(game, lab.Config{Link: "rtt=100ms"})
	check, _ := match.Check()
	var last hindcast.Misprediction
	_, _ = match.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{
		OnMisprediction: func(m hindcast.Misprediction) { last = m },
	}})
	match.Run(5 * time.Second)

	fmt.Printf("mispredicted: %s.%s, from %v\n", last.Kind, last.Field, last.Cause)
	if m, ok := errors.AsType[*hindcast.Mismatch](check.Finish()); ok {
		fmt.Printf("not deterministic: %s.%s\n", m.Kind, m.Field)
	}
	// Output:
	// mispredicted: Miner.Gold, from rules that are not deterministic
	// not deterministic: Miner.Gold
}

// mined plays three seconds in check mode.
func mined(t *testing.T, game *hindcast.Game) *lab.Check {
	t.Helper()
	match, err := lab.New(game, lab.Config{Link: "rtt=100ms,jitter=10ms,loss=5%"})
	if err != nil {
		t.Fatal(err)
	}
	check, err := match.Check()
	if _, joinErr := match.Join(lab.PlayerConfig{}); err != nil || joinErr != nil {
		t.Fatal(err, joinErr)
	}
	match.Run(3 * time.Second)
	return check
}

func wantGold(t *testing.T, err error) {
	t.Helper()
	if m, ok := errors.AsType[*hindcast.Mismatch](err); !ok || m.Kind != "Miner" || m.Field != "Gold" || m.Entity == 0 || m.Tick == 0 {
		t.Errorf("got %v, want a mismatch in Miner.Gold", err)
	}
}

func TestCheckNamesPlantedFaults(t *testing.T) {
	var dug, carried int
	once := func(gold func() int) func(*hindcast.Tick, *Miner) {
		return func(_ *hindcast.Tick, m *Miner) {
			if m.Steps == 50 {
				m.Gold = gold()
			}
		}
	}
	for name, dig := range map[string]func(*hindcast.Tick, *Miner){
		"a captured counter": func(_ *hindcast.Tick, m *Miner) { dug++; m.Gold = dug },
		"a captured variable that each match resets": func(t *hindcast.Tick, m *Miner) {
			if t.Role() != hindcast.RoleClient {
				if m.Steps == 1 {
					carried = 0
				}
				m.Gold, carried = carried, m.Steps
			}
		},
		"the order of a map of two, once": once(func() int {
			for gold := range map[int]bool{1: true, 2: true} {
				return gold
			}
			return 0
		}),
		"the wall clock":                  func(_ *hindcast.Tick, m *Miner) { m.Gold = int(time.Now().UnixNano()) },
		"the wall clock in seconds, once": once(func() int { return int(time.Now().Unix()) }),
		"a coin from math/rand, once":     once(func() int { return rand.IntN(2) }),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			game, _ := newMine(dig)
			wantGold(t, mined(t, game).Finish())
		})
	}
}

func TestCheckInABubbleFindsTheCalendar(t *testing.T) {
	game, _ := newMine(func(_ *hindcast.Tick, m *Miner) { m.Gold = time.Now().Year() })
	check := mined(t, game)
	synctest.Test(t, func(t *testing.T) { wantGold(t, check.Finish()) })
}

func TestCheckPassesSoundRules(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var scratch []int
		game, _ := newMine(func(t *hindcast.Tick, m *Miner) {
			scratch = append(scratch[:0], t.Rand().IntN(9), int(t.Now()))
			for _, gold := range map[string]int{"a sum": scratch[0], "has no order": scratch[1]} {
				m.Gold += gold
			}
			t.Server(func() { m.Gold += t.Secret().IntN(9) })
		})
		if err := mined(t, game).Finish(); err != nil {
			t.Error(err)
		}
	})
}

func TestMispredictionsNameTheirCause(t *testing.T) {
	type Pick struct{ Swing bool }
	for _, want := range []hindcast.Cause{hindcast.CauseLateCommand, hindcast.CauseOutside, hindcast.CauseRules} {
		var input *hindcast.Input[Pick]
		game, miners := newMine(func(t *hindcast.Tick, m *Miner) {
			if input.Of(t).Swing || want == hindcast.CauseRules && t.Now() == 240 && t.Role() == hindcast.RoleClient {
				m.Gold++
			}
		})
		input = hindcast.NewInput[Pick](game)
		game.ServerStep(func(t *hindcast.Tick) {
			if id, _ := miners.OwnedBy(t, 1); want == hindcast.CauseOutside && t.Now() == 240 {
				miners.Edit(t, id, func(m *Miner) { m.Gold = 7 })
			}
		})
		match, err := lab.New(game, lab.Config{Link: "rtt=100ms"})
		if err != nil {
			t.Fatal(err)
		}
		var got []hindcast.Misprediction
		p, err := match.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{OnMisprediction: func(m hindcast.Misprediction) { got = append(got, m) }}})
		if err != nil {
			t.Fatal(err)
		}
		if match.Run(3 * time.Second); want == hindcast.CauseLateCommand {
			input.Report(p.Client, p.Now(), func(in *Pick) { in.Swing = true })
			p.Intercept(func(up bool) int { return map[bool]int{false: 1}[up] })
			match.Run(200 * time.Millisecond)
			p.Intercept(nil)
		}
		if match.Run(3 * time.Second); len(got) == 0 {
			t.Errorf("%v caused no misprediction", want)
		}
		for _, m := range got {
			if m.Cause != want || m.Kind != "Miner" || m.Field != "Gold" || m.Predicted == m.Actual {
				t.Errorf("got %q, want Miner.Gold and %v", m, want)
			}
		}
	}
}
