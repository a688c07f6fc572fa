package match_test

import (
	"math"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/testkit/rogue"
	"github.com/hindcast/hindcast/internal/testkit/soak/yard"
)

// bounds fails a test if the rules are given anything that the server should have bounded.
type bounds struct {
	testing.TB
	tick                  int64
	presses, exact, lines int
}

func (b *bounds) Walked(t *hindcast.Tick, in yard.Input, _, _ yard.Body) {
	if !(math.Abs(in.Move.X) <= 1 && math.Abs(in.Move.Y) <= 1 && in.Slot >= 1 && in.Slot <= 5) || t.Now() <= b.tick {
		b.Fatalf("tick %d, after tick %d, ran %+v", t.Now(), b.tick, in)
	}
	b.tick = t.Now()
}

func (b *bounds) Pressed(_ yard.Body, _ yard.Button, seen *hindcast.View) {
	if seen.Depth() > 500*time.Millisecond {
		b.Fatalf("a press was judged %v back", seen.Depth())
	}
	if b.presses++; !seen.Clamped() {
		b.exact++
	}
}

func (*bounds) Touched(*hindcast.Tick, string) {}

func (*bounds) Burst(string) {}

func (b *bounds) Heard(_ string, line yard.Line) {
	b.lines++
	if runes := len([]rune(line.Text)); runes > 400 {
		b.Fatalf("a request has %d characters", runes)
	}
}

func replay(g *yard.Game, script rogue.Script) hindcast.ServerStats {
	server, client := rogue.Host(g.Game)
	script.Run(func(now time.Time, _ int) { server.Update(now) }, client.Send)
	return server.Stats()
}

// FuzzMatch gives a live match an admitted client's packets: headers, chunks, settings, requests,
// presses and commands.
func FuzzMatch(f *testing.F) {
	watcher := &bounds{}
	g := yard.New(watcher, yard.Sound)
	for _, ticks := range []int{6, 16, 48} {
		_, up, _ := rogue.Record(yard.New(nil, yard.Sound), ticks)
		f.Add([]byte(up))
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		*watcher = bounds{TB: t}
		replay(g, script)
	})
}

func TestTheFuzzersSeedsReachTheRules(t *testing.T) {
	_, up, _ := rogue.Record(yard.New(nil, yard.Sound), 48)
	watcher := &bounds{TB: t}
	stats := replay(yard.New(watcher, yard.Sound), up)
	if len(stats.Players) != 1 || stats.Violations != 0 || watcher.exact < 10 || watcher.lines < 2 {
		t.Errorf("%d presses, %d of them exact, and %d requests; %+v", watcher.presses, watcher.exact, watcher.lines, stats)
	}
}
