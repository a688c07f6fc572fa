package format3_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/testkit/forge"
)

var samples = []string{"whole", "midway"}

func read(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func recording(t testing.TB, sample string) []byte {
	t.Helper()
	data, err := base64.StdEncoding.DecodeString(read(t, sample+".base64"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (q *quarry) open(t testing.TB, data []byte) *hindcast.Replay {
	t.Helper()
	replay, err := hindcast.OpenReplay(q.Game, bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	if !replay.Info().Complete || len(replay.Unmatched()) > 0 {
		t.Errorf("it opens as %+v, without %q", replay.Info(), replay.Unmatched())
	}
	return replay
}

func TestEachSampleShowsWhatItDid(t *testing.T) {
	for _, sample := range samples {
		q := newQuarry()
		golden := strings.Split(strings.TrimSpace(read(t, sample+".golden")), "\n")
		scenes := q.watch(t, q.open(t, recording(t, sample)))
		if len(scenes) != len(golden) {
			t.Fatalf("%s has %d scenes, and once had %d", sample, len(scenes), len(golden))
		}
		for i, s := range scenes {
			if s.summary != golden[i] {
				t.Fatalf("%s shows\n\t%s\nand once showed\n\t%s\nThe scene now begins:\n%.3000s", sample, s.summary, golden[i], s.text)
			}
		}
	}
}

func TestEachSampleRerunsOrSaysThatTheLibraryHasChanged(t *testing.T) {
	for _, sample := range samples {
		replay := newQuarry().open(t, recording(t, sample))
		result, err := replay.Verify(t.Context())
		reran := err == nil && result.Ticks == replay.Info().End-replay.Info().Start
		if result.Mismatches != 0 || !reran && !errors.Is(err, hindcast.ErrOtherLibrary) {
			t.Errorf("%s gives %+v, and error %v", sample, result, err)
		}
	}
}

// A scene is half a second of a recording, on one screen.
type scene struct {
	summary string // its line in the golden file
	text    string // all that it shows
}

func (q *quarry) watch(t *testing.T, replay *hindcast.Replay) (scenes []scene) {
	t.Helper()
	const ticksPerFrame, ticksPerScene = 0.75, 30
	info := replay.Info()
	for who := range hindcast.PlayerID(4) {
		for first := info.Start; first <= info.End; first += ticksPerScene {
			var text strings.Builder
			for at := float64(first); at < float64(first+ticksPerScene); at += ticksPerFrame {
				if err := q.show(&text, replay, at, who); err != nil {
					t.Fatal(err)
				}
			}
			summary := fmt.Sprintf("screen %d from %d:", who, first)
			for _, sort := range []string{"miner", "ghost", "spark", "event", "message"} {
				summary += fmt.Sprintf(" %s=%d", sort, strings.Count(text.String(), "\n"+sort+" "))
			}
			sum := sha256.Sum256([]byte(text.String()))
			scenes = append(scenes, scene{fmt.Sprintf("%s %x", summary, sum[:8]), text.String()})
		}
	}
	return scenes
}

// show writes all that a frame has, with every digit of its floats.
func (q *quarry) show(text *strings.Builder, replay *hindcast.Replay, at float64, who hindcast.PlayerID) error {
	line := func(sort string, values ...any) {
		spelled, _ := json.Marshal(values) // only a forgery has floats that it refuses
		fmt.Fprintf(text, "%s %s\n", sort, spelled)
	}
	players, err := replay.Players(min(int64(at), replay.Info().End))
	if err != nil {
		return err
	}
	v, err := replay.View(at, who)
	if err != nil {
		return err
	}
	line("frame", v.Me(), v.Now(), v.RenderTime(), q.seam.Built(v), q.rock.Get(v, 11, 1), q.rock.Get(v, 22, 1))
	for _, p := range players {
		line("player", p.Who, p.Name, p.Bot)
	}
	for id, miner := range q.miners.All(v) {
		line("miner", id, miner)
	}
	for id, lamp := range q.lamps.All(v) {
		line("lamp", id, lamp, q.lamps.Parent(v, id))
	}
	for id, ghost := range q.ghosts.All(v) {
		line("ghost", id, ghost)
	}
	for id, spark := range q.sparks.All(v) {
		line("spark", id, spark)
	}
	for e := range q.clangs.All(v) {
		line("event", e.Tick, e.Value)
	}
	for m := range q.calls.All(v) {
		line("message", m)
	}
	return nil
}

// FuzzForgery re-runs and watches the start of each sample, with any one block changed behind its checksums.
func FuzzForgery(f *testing.F) {
	q := newQuarry()
	files := []forge.File{forge.Split(recording(f, "whole"), 4), forge.Split(recording(f, "midway"), 4)}
	for sample, file := range files {
		for i, block := range file.Blocks {
			f.Add(byte(sample), byte(i), block)
		}
	}
	f.Fuzz(func(t *testing.T, sample, index byte, block []byte) {
		forge.Bounded(t, func() {
			replay, err := hindcast.OpenReplay(q.Game, bytes.NewReader(files[sample%2].With(int(index), block)))
			if err != nil {
				return
			}
			_, _ = replay.Verify(t.Context())
			for who := range hindcast.PlayerID(3) {
				for at := 0.5; at < 60 && err == nil; at += 19.7 {
					err = q.show(new(strings.Builder), replay, float64(replay.Info().Start)+at, who)
				}
			}
		})
	})
}
