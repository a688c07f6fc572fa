package format1_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
)

// A scene is one second of a recording, on one screen.
type scene struct {
	summary string // its line in the golden file
	text    string // all that it shows
}

// watch plays a recording through for the whole world and for each of the first players. Its frames
// fall on ticks and between them.
func (f *fair) watch(t *testing.T, replay *hindcast.Replay) []scene {
	t.Helper()
	const ticksPerFrame = 0.75
	info := replay.Info()
	scenes := []scene{{summary: fmt.Sprintf("version %s, %d Hz, ticks %d to %d", info.Version, info.TickRate, info.Start, info.End)}}
	for who := range hindcast.PlayerID(4) {
		for first := info.Start; first <= info.End; first += int64(info.TickRate) {
			var text strings.Builder
			for at := float64(first); at < float64(first+int64(info.TickRate)); at += ticksPerFrame {
				text.WriteString(f.frame(t, replay, at, who))
			}
			scenes = append(scenes, summarize(who, first, text.String()))
		}
	}
	return scenes
}

// summarize counts a scene's lines by sort, so that a difference says roughly where to look.
func summarize(who hindcast.PlayerID, first int64, text string) scene {
	summary := fmt.Sprintf("screen %d from %d:", who, first)
	for _, sort := range []string{"player", "pawn", "rocket", "event", "message", "departure"} {
		summary += fmt.Sprintf(" %s=%d", sort, strings.Count(text, "\n"+sort+" "))
	}
	sum := sha256.Sum256([]byte(text))
	return scene{fmt.Sprintf("%s %x", summary, sum[:8]), text}
}

func (f *fair) frame(t *testing.T, replay *hindcast.Replay, at float64, who hindcast.PlayerID) string {
	t.Helper()
	var text strings.Builder
	line := func(sort string, values ...any) { text.WriteString(sort + " " + spell(values) + "\n") }

	players, err := replay.Players(min(int64(at), replay.Info().End))
	if err != nil {
		t.Fatal(err)
	}
	v, err := replay.View(at, who)
	if err != nil {
		t.Fatal(err)
	}
	line("frame", v.Me(), v.Now(), v.RenderTime(), f.tally.Get(v), f.level.Get(v), f.level.Built(v))
	for _, p := range players {
		line("player", p.Who, p.Name)
	}
	text.WriteString(f.entities(v))
	for e := range f.bangs.All(v) {
		line("event", e.Tick, e.Value)
	}
	for e := range f.cheers.All(v) {
		line("event", e.Tick, e.Value)
	}
	for e := range f.verdicts.All(v) {
		line("event", e.Tick, e.Value)
	}
	for m := range f.chat.All(v) {
		line("message", m)
	}
	for id, why := range f.pawns.Departures(v) {
		line("departure", id, why == hindcast.Removed)
	}
	for id, why := range f.rockets.Departures(v) {
		line("departure", id, why == hindcast.Removed)
	}
	return text.String()
}
