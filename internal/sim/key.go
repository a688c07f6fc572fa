package sim

import (
	"encoding/binary"
	"fmt"

	"github.com/hindcast/hindcast/internal/state"
)

// Arbitrary distinct numbers that keep the key spaces apart. A recording re-runs only with the keys
// that made it.
const (
	scopeOutside = iota + 1
	scopeStep
	scopeServer
	scopeEdit
	scopeEffect
	whenPress
	useSpawn = 1 << 16
	useEvent = 2 << 16
	useSend  = 3 << 16
	useRand  = 4 << 16
)

// mix hashes two numbers into one, with the finalizer of SplitMix64.
func mix(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b + 0x632be59bd9b4e019
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// key returns the next key of the current cause for one use, counted apart from other uses.
func (s *Scope) key(use uint64) uint64 {
	counter := mix(mix(s.cause.scope, s.cause.when), use)
	n := s.counts[counter]
	s.counts[counter] = n + 1
	return mix(counter, uint64(n)) >> (64 - state.KeyBits)
}

// Random draws from the current cause's stream.
func (s *Scope) Random() uint64 {
	v := mix(s.sim.World.Seed, s.key(useRand))
	if s.trace != nil {
		s.trace(fmt.Sprintf("rand %s value=%016x", s.describe(), v))
	}
	return v
}

// SecretRandom draws from a stream that no client can foresee. It starts afresh each tick, so that
// a match can be re-run from the secret alone.
func (s *Scope) SecretRandom() uint64 {
	if w := s.sim.World; s.secretTick != w.Now {
		seed := w.Secret
		binary.LittleEndian.PutUint64(seed[:], binary.LittleEndian.Uint64(seed[:])^s.age())
		s.secret.Seed(seed)
		s.secretTick = w.Now
	}
	return s.secret.Uint64()
}
