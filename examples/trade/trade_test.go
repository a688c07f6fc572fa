package trade

import (
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

type boxer struct {
	*lab.Player
	sparks  Sparks
	changed int
}

func (b *boxer) frame(_ *lab.Player, v *hindcast.View) {
	b.sparks.Follow(v)
	for e := range Contacts.Verdicts(v) {
		if e.Changed {
			b.changed++
		}
	}
}

func (b *boxer) report(f func(*Controls)) { Input.Report(b.Client, b.Now(), f) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ring(t *testing.T, match *lab.Match, act func(*boxer, *hindcast.View)) (boxers [2]*boxer) {
	for i := range boxers {
		b := &boxer{sparks: Sparks{}}
		b.Player = must(match.Join(lab.PlayerConfig{FrameRate: 120, Frame: func(p *lab.Player, v *hindcast.View) {
			b.frame(p, v)
			act(b, v)
		}}))
		boxers[i] = b
	}
	if !match.RunUntil(30*time.Second, func() bool { return boxers[0].Counted() && boxers[1].Counted() }) {
		t.Fatal("the players did not join")
	}
	return boxers
}

func wounds(match *lab.Match, b *boxer) (n int) {
	match.Server.Inspect(func(v *hindcast.View) {
		_, f := Fighters.OwnedBy(v, b.View().Me())
		n = f.Wounds
	})
	return n
}

func TestBothBlowsOfEveryTradeLand(t *testing.T) {
	const trades, first, every = 1000, 600, 15
	match := must(lab.New(Game, lab.Config{Link: "rtt=100ms"}))
	thrown := map[*boxer]int{}
	boxers := ring(t, match, func(b *boxer, v *hindcast.View) {
		if n := thrown[b]; n < trades && v.Now() > float64(first+n*every)+0.25 {
			thrown[b]++
			b.report(func(in *Controls) { in.Punch.Tap() })
		}
	})
	match.Run((first + trades*every + 60) * time.Second / 60)
	for i, b := range boxers {
		if n := wounds(match, b); n != trades {
			t.Errorf("player %d took %d of %d blows", i+1, n, trades)
		}
	}
}

func TestScreensAreLeftWithTheBlowsThatLanded(t *testing.T) {
	match := must(lab.New(Game, lab.Config{Link: "rtt=100ms,jitter=10ms,loss=2%", Seed: 1}))
	dice, fighting := rand.New(rand.NewPCG(1, 1)), false
	boxers := ring(t, match, func(b *boxer, _ *hindcast.View) {
		if fighting && dice.IntN(20) == 0 {
			b.report(func(in *Controls) {
				in.Block = dice.IntN(2) == 0
				in.Punch.Tap()
			})
		}
	})
	fighting = true
	match.Run(30 * time.Second)
	fighting = false
	match.Run(2 * time.Second)

	var left [2]map[Contact]int
	for i, b := range boxers {
		left[i] = map[Contact]int{}
		for _, c := range b.sparks {
			left[i][c]++
		}
		if b.changed == 0 {
			t.Errorf("no contact of player %d changed", i+1)
		}
	}
	if !maps.Equal(left[0], left[1]) {
		t.Errorf("the screens are left with %v and %v", left[0], left[1])
	}
	for i, b := range boxers {
		id, _ := Fighters.OwnedBy(b.View(), b.View().Me())
		if shown, took := left[0][Contact{On: id}], wounds(match, b); shown != took {
			t.Errorf("player %d is shown %d blows, and took %d", i+1, shown, took)
		}
	}
}
