package main

import (
	"bytes"
	"slices"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

func TestTheArenaShowsAllOfItsFirstRecordings(t *testing.T) {
	replay, err := hindcast.OpenReplay(rules.New(rules.Options{}).Game, bytes.NewReader(recordedInFormat1(t)))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := replay.Unmatched(), []string{"kind Mind is not in the recording"}; !slices.Equal(got, want) {
		t.Errorf("these are unmatched: %q", got)
	}
}
