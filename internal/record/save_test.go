package record

import (
	"bytes"
	"compress/flate"
	"encoding/hex"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// idleRules make no singletons, and do nothing.
type idleRules struct{ sim.Rules }

func (idleRules) MakeSingletons()                    {}
func (idleRules) Restored()                          {}
func (idleRules) Step(int, *state.Entity)            {}
func (idleRules) Apply(int, *state.Entity, []int64)  {}
func (idleRules) Happen(*sim.Happening, *state.Seat) {}

func samplePayload(t testing.TB) []byte {
	text, err := os.ReadFile("../testkit/conformance/testdata/save1.hex")
	file, _ := hex.DecodeString(strings.Join(strings.Fields(string(text)), ""))
	if err != nil {
		t.Fatal(err)
	}
	payload, _ := io.ReadAll(flate.NewReader(bytes.NewReader(file[saveHeadBytes:])))
	return payload
}

// restorePayload takes a payload, which no checksum guards, as far into a simulation as it will go.
func restorePayload(sample, payload []byte) (restored bool) {
	_, game, _ := readPayload(sample)
	saved, was, err := readPayload(payload)
	if err != nil {
		return false
	}
	opened, err := fitSave(saved, was, game, 60)
	if err != nil || opened.Match == nil {
		return false
	}
	world := &opened.Match.World
	a := sim.NewAuthority(sim.Config{Game: game, Settings: state.Settings{Rate: 60, First: world.First}, Bind: func(*sim.Sim) sim.Rules { return idleRules{} }}, nil)
	sim.Restore(a, world, &sim.Outside{Role: sim.Dedicated})
	sim.Save(a, new(sim.Saved))
	return true
}

func TestASaveThatIsWrongBehindItsChecksumNeverPanics(t *testing.T) {
	sample := samplePayload(t)
	if !restorePayload(sample, sample) {
		t.Fatal("the sample was not restored")
	}
	for at := 0; at < len(sample); at += 7 {
		if at > 3 && bytes.Equal(sample[at-3:at+1], make([]byte, 4)) { // most of a grid
			continue
		}
		wrong := bytes.Clone(sample)
		wrong[at] ^= 1 << (at % 8)
		restorePayload(sample, wrong)
	}
}

func FuzzSave(f *testing.F) {
	sample := samplePayload(f)
	f.Add(sample)
	f.Fuzz(func(_ *testing.T, payload []byte) { restorePayload(sample, payload) })
}
