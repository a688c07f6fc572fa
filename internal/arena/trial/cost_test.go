package trial

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/lab"
)

// serverSteps plays bots for a while, and then measures the server's steps in each tick of another
// while: from a request, which runs before them, to a step added after them.
func serverSteps(t testing.TB, style bot.Style, players int, each time.Duration) (times []time.Duration, mallocs []uint64) {
	a := rules.New(rules.Options{})
	var memory runtime.MemStats
	var began time.Time
	begin := hindcast.NewRequest(a.Game, func(*hindcast.Tick, hindcast.PlayerID, rules.Switch) {
		runtime.ReadMemStats(&memory)
		began = time.Now()
	})
	a.Game.ServerStep(func(*hindcast.Tick) {
		if !began.IsZero() {
			took, before := time.Since(began), memory.Mallocs
			runtime.ReadMemStats(&memory)
			times, mallocs, began = append(times, took), append(mallocs, memory.Mallocs-before), time.Time{}
		}
	})
	m, err := lab.New(a.Game, lab.Config{Link: "rtt=50ms"})
	for i := 0; i < players && err == nil; i++ {
		var b *bot.Bot
		var p *lab.Player
		if p, err = m.Join(lab.PlayerConfig{FrameRate: 30, MouseRate: 60, Mouse: func(p *lab.Player) { b.Mouse(p.Now()) },
			Frame: func(p *lab.Player, v *hindcast.View) { b.Frame(p.Now(), v) }}); err == nil {
			b = bot.New(a, p.Client, style, uint64(i))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	m.Run(each)
	for end := m.Now().Add(each); m.Now().Before(end); m.Run(time.Second / 60) {
		if err := begin.Post(m.Server, rules.Switch{}); err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(times)
	slices.Sort(mallocs)
	return times, mallocs
}

// The library's pools still grow now and then, when more is in flight than ever before.
func TestTheRulesMakeNoGarbage(t *testing.T) {
	_, mallocs := serverSteps(t, bot.Brawl, 8, 10*time.Second)
	if n := len(mallocs); mallocs[n*97/100] != 0 {
		t.Errorf("of %d ticks, %d allocated", n, n-slices.IndexFunc(mallocs, func(m uint64) bool { return m > 0 }))
	}
}

func BenchmarkStepsOf64Players(b *testing.B) {
	for _, style := range []bot.Style{bot.Rifle, bot.Brawl} {
		b.Run(style.String(), func(b *testing.B) {
			for b.Loop() {
				times, _ := serverSteps(b, style, 64, 3*time.Second)
				b.ReportMetric(float64(times[len(times)/2].Microseconds()), "median-µs/tick")
			}
		})
	}
}

func BenchmarkDefaultRun(b *testing.B) {
	for b.Loop() {
		play(b, Config{Scenario: bot.Rifle})
	}
}
