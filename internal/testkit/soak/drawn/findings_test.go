package drawn

import (
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"testing"
)

// findings are what the checks of one estate, hotel or quarry have found.
type findings struct {
	flaw     string // the check that the game or its books are to break, or empty
	tick     int64
	rerun    bool // the rules are being run again, which the books must not count
	checked  map[string]int
	failures map[string]string
}

func newFindings(flaw string) findings {
	return findings{flaw: flaw, checked: map[string]int{}, failures: map[string]string{}}
}

func (f *findings) check(name string, ok bool, detail func() string) {
	f.checked[name]++
	if !ok && f.failures[name] == "" && !f.rerun {
		f.failures[name] = fmt.Sprintf("tick %d: %.600s", f.tick, detail())
	}
}

// notePanic is to be deferred.
func (f *findings) notePanic() {
	if r := recover(); r != nil {
		f.failures["panic"] = fmt.Sprintf("%v\n%s", r, debug.Stack())
	}
}

// A trial plays one seed.
type trial func(t *testing.T, seed uint64, flaw string) *findings

// playSeeds plays those that the flags ask for. A long run must meet each of the checks.
func (play trial) playSeeds(t *testing.T, checks []string) {
	checked := map[string]int{}
	for seed := *first; seed < *first+*seeds; seed++ {
		found := play(t, seed, "")
		for name, n := range found.checked {
			checked[name] += n
		}
		for _, name := range slices.Sorted(maps.Keys(found.failures)) {
			t.Errorf("seed %d: %s: %s\nreplay: go test ./internal/testkit/soak/drawn -run %s -v -first %d -seeds 1", seed, name, found.failures[name], t.Name(), seed)
		}
	}
	t.Log(checked)
	for _, name := range checks {
		if checked[name] == 0 && *seeds >= 200 {
			t.Errorf("nothing checked %s", name)
		}
	}
}

// playEach plays seeds that are known to meet a rare case.
func (play trial) playEach(t *testing.T, seeds ...uint64) {
	t.Helper()
	for _, seed := range seeds {
		if found := play(t, seed, ""); len(found.failures) > 0 {
			t.Errorf("seed %d: %v", seed, found.failures)
		}
	}
}

func (play trial) playFlaws(t *testing.T, checks []string) {
	for _, name := range checks {
		noticed := false
		for seed := uint64(1); seed < 60 && !noticed; seed += 3 {
			noticed = play(t, seed, name).failures[name] != ""
		}
		if !noticed {
			t.Errorf("matches that break it did not fail the check %s", name)
		}
	}
}
