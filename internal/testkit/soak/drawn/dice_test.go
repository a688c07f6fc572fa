package drawn

import (
	"math/rand/v2"
	"time"
)

const ms = time.Millisecond

// dice are a stream of draws. Each feature has its own, so that adding one changes no other's game.
type dice struct{ *rand.Rand }

func newDice(seed uint64, name string) dice {
	stream := uint64(0)
	for _, c := range name {
		stream = mix(stream, uint64(c))
	}
	return dice{rand.New(rand.NewPCG(seed, stream))}
}

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) upTo(limit time.Duration) time.Duration {
	return time.Duration(d.Int64N(int64(limit/ms))+1) * ms
}

// times is a whole number whose mean is the one given.
func (d dice) times(mean float64) int { return int(mean + d.Float64()) }

// mix hashes two numbers. Rules that clients predict draw by it, as it has no state.
func mix(a, b uint64) uint64 {
	x := (a ^ b*0x9e3779b97f4a7c15) + 0x632be59bd9b4e019
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// unit turns a hash into a number from 0 up to 1.
func unit(hash uint64) float64 { return float64(hash>>11) / (1 << 53) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
