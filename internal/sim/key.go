package sim

import (
	"crypto/aes"
	"crypto/cipher"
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
	scopeFilter
	useSpawn    = 1 << 16
	useEvent    = 2 << 16
	useSend     = 3 << 16
	useRand     = 4 << 16
	useSecret   = 5 << 16
	useHiddenID = 6 << 16
)

// mix hashes two numbers into one, with the finalizer of SplitMix64.
func mix(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b + 0x632be59bd9b4e019
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// next returns the next number of the current cause for one use, counted apart from other uses.
func (s *Scope) next(use uint64) uint64 {
	counter := mix(mix(s.cause.scope, s.cause.when), use)
	n := s.counts[counter]
	s.counts[counter] = n + 1
	return mix(counter, uint64(n))
}

func (s *Scope) key(use uint64) uint64 { return s.next(use) >> (64 - state.KeyBits) }

// eventKey has the match's seed in it, as a client outlasts a server, and the next runs the same ticks and presses.
func (s *Scope) eventKey(eventType int) uint64 {
	return mix(s.sim.World.Seed, s.next(useEvent+uint64(eventType))) >> (64 - state.KeyBits)
}

// Random draws from the current cause's stream. Where no client runs the code, none can foresee it.
func (s *Scope) Random() (v uint64) {
	if s.cause.server {
		v = s.secret.of(s.next(useRand))
	} else {
		v = mix(s.sim.World.Seed, s.key(useRand))
	}
	if s.trace != nil {
		s.trace(fmt.Sprintf("rand %s value=%016x", s.describe(), v))
	}
	return v
}

// SecretRandom draws from a stream that no client can foresee, whoever runs the code.
func (s *Scope) SecretRandom() uint64 { return s.secret.of(s.next(useSecret)) }

// A secret turns keys into numbers that tell nothing of each other, by AES under the match's secret.
// Each cause has its own, so what is drawn in the fog shifts nothing that is seen.
type secret struct {
	cipher cipher.Block
	block  [aes.BlockSize]byte
}

func newSecret(seed [32]byte) secret {
	block, _ := aes.NewCipher(seed[:]) // only a key of the wrong length fails
	return secret{cipher: block}
}

func (s *secret) of(key uint64) uint64 {
	clear(s.block[:])
	binary.LittleEndian.PutUint64(s.block[:], key)
	s.cipher.Encrypt(s.block[:], s.block[:])
	return binary.LittleEndian.Uint64(s.block[:])
}
