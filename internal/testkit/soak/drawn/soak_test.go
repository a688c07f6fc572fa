package drawn

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/testkit/long"
)

var (
	first = flag.Uint64("first", 1, "the first seed")
	seeds = flag.Uint64("seeds", 12, "how many seeds to run")
)

// A check is one thing that must hold, under the number of its promise.
type check string

const (
	turning    check = "1: turning shows in the next frame"
	cause      check = "2: no correction without a cause"
	seenHit    check = "3: what you see is what you hit"
	unclamped  check = "3: a shot on a good link is not clamped"
	once       check = "4: never twice"
	distrust   check = "5: the client is never trusted"
	repeats    check = "6: every run can be repeated"
	fresh      check = "7: nothing starves"
	removals   check = "7: a removal is never outranked"
	converges  check = "7: everything arrives once play stops"
	quiet      check = "7: rest is free"
	delivered  check = "8: accepted means delivered, in order"
	afterState check = "8: an event or message comes no sooner than its state"
	notShed    check = "8: nothing is shed within the budget"
	connected  check = "8: load disconnects nobody"
	truthful   check = "9: a client decodes only what was true"
	secret     check = "9: nothing hidden reaches a client"
	arithmetic check = "9: a plain float computes what its arithmetic says"
	loud       check = "9: a mistake is refused loudly"
	noPanic    check = "nothing panics"

	sameOnWorkers check = "6: workers change nothing"
)

// A flaw makes the game or its books break one check, to show that the check notices. It is named by that check.
type flaw = check

const sound flaw = ""

// commonChecks are those of every game.
var commonChecks = []check{turning, cause, seenHit, unclamped, once, distrust, repeats, sameOnWorkers, fresh, removals, converges,
	quiet, delivered, afterState, notShed, connected, truthful, secret, arithmetic, loud, trueVerdicts,
	foggedViews, trueSees, drivenOnce}

func allChecks() []check {
	all := slices.Clone(commonChecks)
	for _, x := range extras {
		all = append(all, x.checks...)
	}
	return all
}

// soak plays a seed. One seed in 16 is played again on several workers, and must give the same frames and as many bytes.
func soak(seed uint64, f flaw) *match {
	with := drawExtras(seed, f)
	m := play(seed, f, with, 1)
	if seed%16 != 1 || f != sound && f != repeats && f != sameOnWorkers {
		return m
	}
	m.checked[repeats]++
	if m.holds(sameOnWorkers, play(seed, f, with, maxPlayers).digest == m.digest) {
		return m
	}
	if play(seed, f, with, 1).digest == m.digest {
		m.fail(sameOnWorkers, "a run on several workers drew other frames, or sent other bytes")
	} else {
		m.fail(repeats, "the second run drew other frames, or sent other bytes")
	}
	return m
}

// Each of these seeds, vast and with no other extra, meets a rare case: a change of owner under load, a rewind across an outage, a
// departure across a freeze. A change to what is drawn gives them other games, and they must be found anew.
func TestRareCases(t *testing.T) {
	playRare(t, 18, 90, 95, 100, 109, 121, 497, 915, 1082)
}

func TestRareCasesOfLargeMatches(t *testing.T) {
	long.Only(t)
	playRare(t, 33, 37, 105, 140, 183, 296, 614)
}

// In these a view needs samples that history, or the log of snapshots, no longer has.
func TestAViewWithoutItsSamplesShowsNothingHidden(t *testing.T) {
	soakEach(t, 1413, 1504)
}

// A client predicts a reliable event after its connection is lost, and a bot then stands in for its player.
func TestAStandInsEventIsNotShownTwice(t *testing.T) {
	soakEach(t, 1585)
}

// In the first two a client's commands show a longer input delay before its asking for one has arrived. In the third
// they have fallen behind its screen. In the rest they have waited behind a heap, on a choked uplink.
func TestAnOddViewOfAnHonestClientIsNoLie(t *testing.T) {
	soakEach(t, 2020, 2102, 2337, 7037, 8640)
}

// In these a small transfer overtakes the singletons, for which the first picture waits.
func TestNoTransferEndsBeforeTheFirstPicture(t *testing.T) {
	soakEach(t, 85, 570)
}

// In the first a client is behind the server. In the second a shot is near a target that has just switched timelines. In the
// third one does so in a snapshot of two waves. In the last a player's projectile comes back as a predicted entity, in an
// overload that never lets a snapshot be whole.
func TestRareCasesOfPrediction(t *testing.T) {
	long.Only(t)
	soakEach(t, 5299, 7658, 6781, 8909)
}

// In the first a snapshot's later part corrects a target. In the second one goes in a tick that an action has run early.
func TestRareShotsAtTargets(t *testing.T) {
	soakEach(t, 10219, 12623)
}

// In three an entity that was given away comes late, in an overload, and is eased from then. In the rest nothing in the
// view is eased, and so it is not flagged: it has an entity that was given long ago, or a projectile that was sent anew.
func TestALateEasingIsFlagged(t *testing.T) {
	soakEach(t, 16010, 17159, 17580, 2802, 1325)
}

func soakEach(t *testing.T, seeds ...uint64) {
	t.Helper()
	for _, seed := range seeds {
		if m := soak(seed, sound); len(m.failures) > 0 {
			t.Errorf("seed %d: %v", seed, m.failures)
		}
	}
}

func playRare(t *testing.T, seeds ...uint64) {
	for _, seed := range seeds {
		if m := play(seed, sound, extras[:1], 1); len(m.failures) > 0 {
			t.Errorf("seed %d: %v", seed, m.failures)
		}
	}
}

func TestSoak(t *testing.T) {
	checked := map[check]int{}
	passed := 0
	for seed := *first; seed < *first+*seeds; seed++ {
		m := soak(seed, sound)
		for name, n := range m.checked {
			checked[name] += n
		}
		if *seeds == 1 {
			t.Log("\n" + strings.Join(m.story, "\n"))
		}
		if len(m.failures) == 0 {
			passed++
		}
		for _, name := range slices.Sorted(maps.Keys(m.failures)) {
			t.Errorf("seed %d: %s: %s\nreplay: go test ./internal/testkit/soak/drawn -run TestSoak -v -first %d -seeds 1",
				seed, name, m.failures[name], seed)
		}
	}
	t.Logf("%d of %d seeds passed", passed, *seeds)
	for _, name := range allChecks() {
		t.Logf("%10d checks of %s", checked[name], name)
		// Some checks need two extras together, which few seeds draw.
		due := *seeds >= 200 || *first == 1 && *seeds >= 12 && slices.Contains(commonChecks, name)
		if checked[name] == 0 && due {
			t.Errorf("nothing checked %s", name)
		}
	}
}

func TestEachCheckCanFail(t *testing.T) {
	long.Only(t)
	const tries = 12
	for _, name := range allChecks() {
		noticed := false
		for seed := uint64(1); seed <= tries && !noticed; seed++ {
			noticed = soak(seed, name).failures[name] != ""
		}
		if !noticed {
			t.Errorf("%d matches that break it did not fail the check %s", tries, name)
		}
	}
}
