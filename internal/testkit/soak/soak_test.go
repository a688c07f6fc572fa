package soak

import (
	"flag"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/internal/testkit/soak/yard"
)

var (
	first = flag.Uint64("first", 1, "the first seed")
	seeds = flag.Uint64("seeds", 20, "how many seeds to run")
)

// The checks.
const (
	turning  = "turning shows in the next frame"
	cause    = "no correction without a cause"
	seenHit  = "what you see is what you hit"
	once     = "never twice"
	distrust = "the client is never trusted"
	repeats  = "every run can be repeated"
	nonces   = "no key and nonce are used twice"
	recovery = "everyone is back in play once the network is calm"
)

// soak plays a seed, and one seed in four a second time to compare the two.
func soak(seed uint64, flaw yard.Flaw) *match {
	m := play(seed, flaw, new(secure.Audit))
	if seed%4 == 1 {
		m.check(repeats, play(seed, flaw, new(secure.Audit)).digest == m.digest, "the second run drew other frames")
	}
	return m
}

func TestSoak(t *testing.T) {
	checked := map[string]int{}
	for seed := *first; seed < *first+*seeds; seed++ {
		m := soak(seed, yard.Sound)
		for name, n := range m.checked {
			checked[name] += n
		}
		if *seeds == 1 {
			t.Log("\n" + strings.Join(m.story, "\n"))
		}
		for name, failure := range m.failures {
			t.Errorf("seed %d: %s: %s\nreplay: go test ./internal/testkit/soak -run TestSoak -v -first %d -seeds 1", seed, name, failure, seed)
		}
	}
	for _, name := range []string{turning, cause, seenHit, once, distrust, repeats, nonces, recovery} {
		if t.Logf("%10d checks that %s", checked[name], name); checked[name] == 0 && *seeds >= 10 {
			t.Errorf("nothing checked that %s", name)
		}
	}
}

func TestEachCheckCanFail(t *testing.T) {
	flawed := func(flaw yard.Flaw) func(uint64) *match {
		return func(seed uint64) *match { return soak(seed, flaw) }
	}
	for name, run := range map[string]func(uint64) *match{
		turning: flawed(yard.StuckAim), cause: flawed(yard.ClientDrifts), seenHit: flawed(yard.Unrewound),
		once: flawed(yard.DoublePress), distrust: flawed(yard.Sprint), repeats: flawed(yard.Unrepeatable),
		nonces: func(seed uint64) *match { // one seed gives the same keys again
			audit := new(secure.Audit)
			play(seed, yard.Sound, audit)
			return play(seed, yard.Sound, audit)
		},
		recovery: func(seed uint64) *match {
			m := newMatch(seed, yard.Sound, new(secure.Audit))
			m.join()
			m.run(playFor/2, nil)
			m.Stall(2 * calmLimit)
			m.finish()
			return m
		},
	} {
		noticed := false
		for seed := uint64(1); seed <= 4 && !noticed; seed++ {
			noticed = run(seed).failures[name] != ""
		}
		if !noticed {
			t.Errorf("four matches that break it did not fail the check that %s", name)
		}
	}
}
