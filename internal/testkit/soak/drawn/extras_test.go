package drawn

import (
	"slices"

	"github.com/hindcast/hindcast"
)

// An extra is a feature that only some games declare, as the library takes other paths in a game without it.
type extra struct {
	name  string
	oneIn int // seeds
	// make is nil for one that only changes what others draw; they ask match.has.
	make   func(*match, dice) feature
	checks []check
}

// extras are made after the features, in this order. Only a vast match may have thousands of entities at rest, or draw
// a large crowd at a high frame rate, as that takes ten times as long. A calm one has bytes to spare, clean links and no
// mishaps: the strictest promises hold only then, and other matches have few such seconds.
var extras = []extra{
	{"vast", 4, nil, nil},
	{"calm", 4, nil, nil},
	{"delays", 3, newDelays, []check{delayed}},
	{"racers", 3, newRacers, []check{trueRelay, keptBack, timelyRelay, wellGuessed, unguessed, switched, seenRacers}},
	{"targets", 3, nil, nil},
	{"gauges", 4, newGauges, []check{corrected, restored}},
	{"effects", 4, newEffects, []check{punctual, foreseen}},
	{"transfers", 4, newTransfers, []check{transferred, progresses}},
	{"killcams", 5, newKillcams, []check{cutKillcam, fullKillcam}},
	{"recordings", 6, newRecordings, []check{recorded, foggedScreens}},
}

// needs has the extras, besides a check's own, without which its flaw would seldom show.
var needs = map[flaw][]string{unclamped: {"calm"}, delayed: {"calm"}, timelyRelay: {"calm"}, wellGuessed: {"calm"},
	unguessed: {"calm", "delays"}, switched: {"calm"}}

// drawExtras chooses a seed's extras, or for a flaw those that it needs.
func drawExtras(seed uint64, f flaw) []extra {
	return slices.DeleteFunc(slices.Clone(extras), func(x extra) bool {
		if f != sound {
			return !slices.Contains(x.checks, f) && !slices.Contains(needs[f], x.name)
		}
		return !newDice(seed, "has "+x.name).oneIn(x.oneIn)
	})
}

func (m *match) has(name string) bool {
	return slices.ContainsFunc(m.extras, func(x extra) bool { return x.name == name })
}

// idle is embedded by a feature that has nothing to do in a frame, or that leaves what is owed to the ledger.
type idle struct{}

func (idle) frame(*player, *hindcast.View) {}
func (idle) owed(*player) string           { return "" }
