package wire

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
)

func relayingGame(t *testing.T) *schema.Game {
	type (
		button struct{}
		look   struct{}
		pad    struct {
			Steer int `net:"min=-9,max=9"`
			Look  look
			Horn  button
		}
	)
	special := schema.Special{Button: reflect.TypeFor[button](), Look: reflect.TypeFor[look]()}
	in, err := schema.Parse(reflect.TypeFor[pad](), schema.Input, special)
	action, err2 := schema.Parse(reflect.TypeFor[struct{ N int8 }](), schema.Value, special)
	if err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	return &schema.Game{Input: in, Actions: []*schema.Layout{action}, Relays: true}
}

func TestRelaysAreReadAsWrittenOrLeftOutWhole(t *testing.T) {
	game := relayingGame(t)
	var sent []input.Relay
	for _, who := range []uint32{2, 3, 70} {
		r := input.Relay{Who: who, Tape: input.NewTape(8), From: 99, Through: 102}
		for tick := r.From; tick <= r.Through; tick++ {
			e := r.Tape.Put(tick)
			e.Row = []int64{tick/2%5 - 2, tick % 2}
			e.Turn.Yaw = uint16(-tick % 3)
			for n := range int64(who % 2 * 30) {
				e.Presses = append(e.Presses, input.Press{Number: tick*40 + n, Tick: tick - 1, Button: input.FirstAction, Args: []int64{n}, ViewTime: input.Present(tick)})
			}
		}
		sent = append(sent, r)
	}
	spell := func(relays ...input.Relay) (text string) {
		for _, r := range relays {
			for tick := r.From; tick <= r.Through; tick++ {
				text += fmt.Sprintln(r.Who, *r.Tape.Find(tick))
			}
		}
		return text
	}
	var got []input.Relay
	for _, c := range []struct {
		endBits int
		want    string
	}{{8000, spell(sent...)}, {400, spell(sent[0], sent[2])}, {0, ""}} {
		var w bits.Writer
		var r bits.Reader
		writeRelays(&w, game, sent, 100, c.endBits)
		r.Reset(w.AppendTo(nil))
		readRelays(&r, game, 100, &got)
		if r.Failed() || spell(got...) != c.want {
			t.Errorf("within %d bits, got\n%swant\n%s", c.endBits, spell(got...), c.want)
		}
	}
}

func TestNoiseIsNeverReadAsInputOutOfRange(t *testing.T) {
	game, noise := relayingGame(t), rand.NewChaCha8([32]byte{})
	var got []input.Relay
	data, entries := make([]byte, 60), 0
	for range 20_000 {
		_, _ = noise.Read(data)
		var r bits.Reader
		r.Reset(data)
		readForecast(&r)
		r.Reset(data)
		readRelays(&r, game, 1000, &got)
		for _, relay := range got {
			entries++
			if e := relay.Tape.Find(relay.Through); !game.Input.Clamp(e.Row, schema.Server) {
				t.Fatalf("%x gave the row %v", data, e.Row)
			}
		}
	}
	if entries == 0 {
		t.Error("no noise was read as a relay")
	}
}
