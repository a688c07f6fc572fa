package drawn

import (
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
)

const (
	maxPlayers = 4
	stormFor   = 5 * time.Second
	clearFor   = 5 * time.Second
)

// A plan is what every feature of a match must know: the server's settings, and how hard it is loaded.
type plan struct {
	tickRate, snapshotRate int
	budget                 int     // bytes a second to each player
	load                   float64 // what the game would send if it could, in budgets
	players                int
	startTick              int64
	timeout, maxRewind     time.Duration
	noGifts                bool // crowds keep their owners, so that shots among them are not Clamped
}

// lightPlan is for matches with a flaw, which need only be quick.
var lightPlan = plan{tickRate: 20, snapshotRate: 20, budget: 40_000, load: 0.05, players: 2, timeout: 2 * time.Second, maxRewind: time.Second}

func drawPlan(d dice) plan {
	p := plan{
		tickRate:  pick(d, 10, 20, 20, 20, 30, 30, 30, 60, 60, 128),
		load:      pick(d, 0.01, 0.1, 0.1, 0.25, 0.25, 1, 3, 10, 10),
		players:   pick(d, 1, 2, 2, 2, 3, 3, maxPlayers),
		startTick: pick[int64](d, 0, 0, 1<<16-100, 1<<32-100),
		timeout:   pick(d, 2*time.Second, 2*time.Second, 10*time.Second),
		maxRewind: pick(d, 200*ms, 500*ms, time.Second, time.Second),
	}
	p.snapshotRate = min(p.tickRate, pick(d, 10, 20, 30, 60, 128))
	// A heavy load is only cheap to simulate on a small budget.
	for p.budget == 0 || float64(p.budget)*p.load > 170_000 {
		p.budget = pick(d, 3000, 5000, 8000, 16_000, 16_000, 40_000, 128_000, 128_000)
	}
	// Some promises hold only with bytes to spare, which the headers alone use up on a small budget.
	if p.load < 1 && !d.oneIn(3) {
		p.budget = pick(d, 40_000, 128_000)
	}
	p.noGifts = p.load < 1 && p.tickRate >= 60
	return p
}

func (p plan) String() string {
	return fmt.Sprintf("%d Hz from tick %d, %d snapshots/s, %v times %d B/s, %d players, timeout %v, rewind %v",
		p.tickRate, p.startTick, p.snapshotRate, p.load, p.budget, p.players, p.timeout, p.maxRewind)
}

func (p plan) config() hindcast.ServerConfig {
	return hindcast.ServerConfig{TickRate: p.tickRate, MaxSnapshotRate: p.snapshotRate, MaxBytesPerSecond: p.budget,
		StartTick: p.startTick, Timeout: p.timeout, MaxRewind: p.maxRewind}
}

// bytes is a share of the load, in bytes a second.
func (p plan) bytes(share float64) float64 { return share * p.load * float64(p.budget) }

func (p plan) ticks(d time.Duration) int64 {
	return int64((d*time.Duration(p.tickRate) + time.Second - 1) / time.Second)
}

func (p plan) span(ticks int64) time.Duration {
	return time.Duration(ticks) * time.Second / time.Duration(p.tickRate)
}

// stopTick is when the game stops moving. Clients know it too, so stopping is predicted.
func (p plan) stopTick() int64 { return p.startTick + p.ticks(stormFor+clearFor) }

func (p plan) playing(tick int64) bool { return tick < p.stopTick() }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (p plan) calmed() plan {
	p.budget = 128_000
	p.load = min(p.load, 0.03)
	p.players = max(p.players, 2)
	p.maxRewind = max(p.maxRewind, 500*ms)
	p.noGifts = p.tickRate >= 30
	return p
}
