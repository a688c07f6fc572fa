package main

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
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

// The sample is of a match with three bots, as commit b75c06e saved it.
func TestTheArenaRestoresAllOfItsFirstSaves(t *testing.T) {
	text, readErr := os.ReadFile("testdata/save1.base64")
	save, decodeErr := base64.StdEncoding.DecodeString(string(text))
	config := hindcast.ServerConfig{Key: hindcast.ServerKeyFrom([32]byte{1})}
	unmatched, err := hindcast.CheckSave(rules.New(rules.Options{}).Game, config, save)
	if err := errors.Join(readErr, decodeErr, err); err != nil || len(unmatched) > 0 {
		t.Errorf("%q are unmatched, and the error is %v", unmatched, err)
	}
}
