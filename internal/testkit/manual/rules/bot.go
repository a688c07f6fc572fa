package rules

import (
	"math/rand/v2"
	"time"

	"github.com/hindcast/hindcast"
)

// NewBot returns a player who wanders.
func NewBot(c *hindcast.Client, seed uint64) func(*hindcast.View, time.Time) {
	chance := rand.New(rand.NewPCG(seed, 0))
	return func(_ *hindcast.View, now time.Time) {
		Input.Report(c, now, func(in *Controls) { in.Move.X = 2*chance.Float64() - 1 })
	}
}
