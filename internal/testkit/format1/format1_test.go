package format1_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
)

var samples = []string{"dedicated", "unclamped", "host", "offline", "unruly"}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (f *fair) open(t *testing.T, sample string) *hindcast.Replay {
	t.Helper()
	data, err := base64.StdEncoding.DecodeString(read(t, sample+".base64"))
	if err != nil {
		t.Fatal(err)
	}
	replay, err := hindcast.OpenReplay(f.Game, bytes.NewReader(data))
	if err != nil {
		t.Fatalf("%s: %v", sample, err)
	}
	return replay
}

func TestEachSampleOpensWhole(t *testing.T) {
	for _, sample := range samples {
		info := newFair().open(t, sample).Info()
		if !info.Complete || info.End <= info.Start {
			t.Errorf("%s opens as %+v", sample, info)
		}
	}
}

func TestEachSampleShowsWhatItDid(t *testing.T) {
	for _, sample := range samples {
		t.Run(sample, func(t *testing.T) {
			f := newFair()
			scenes := f.watch(t, f.open(t, sample))
			golden := strings.Split(strings.TrimSpace(read(t, sample+".golden")), "\n")
			for i, s := range scenes[:min(len(scenes), len(golden))] {
				if s.summary != golden[i] {
					t.Fatalf("it shows\n\t%s\nand once showed\n\t%s\nThe scene now begins:\n%.3000s", s.summary, golden[i], s.text)
				}
			}
			if len(scenes) != len(golden) {
				t.Errorf("it has %d scenes, and once had %d", len(scenes), len(golden))
			}
		})
	}
}

// The same rules give other results than when the samples were made, and a re-run must not blame the game.
func TestEachSampleSaysThatTheLibraryHasChanged(t *testing.T) {
	for _, sample := range samples {
		result, err := newFair().open(t, sample).Verify(t.Context())
		if !errors.Is(err, hindcast.ErrOtherLibrary) || !errors.Is(err, hindcast.ErrOtherRules) || result.Mismatches != 0 || result.First != nil {
			t.Errorf("%s gives %+v, and error %v", sample, result, err)
		}
	}
}

// A recording stores a reason as its number. The samples hold each that a player can be dropped or
// leave for but this one, which no script has provoked.
func TestReplacedKeepsItsNumber(t *testing.T) {
	if hindcast.ReasonReplaced != 11 {
		t.Errorf("ReasonReplaced is %d, and recordings have it as 11", uint8(hindcast.ReasonReplaced))
	}
}
