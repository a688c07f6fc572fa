package wire_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/testkit/rogue"
)

func TestGoldenVectors(t *testing.T) {
	type Input struct {
		Move int `net:"min=-1,max=1"`
		Look hindcast.Look
		Fire hindcast.Button
	}
	type Value struct {
		N int `net:"min=0,max=99"`
	}
	g := hindcast.NewGame("golden")
	input, counters, events := hindcast.NewInput[Input](g), hindcast.NewKind[Value](g), hindcast.NewEvent[Value](g)
	effect, message := hindcast.NewEffect(counters, func(*hindcast.Tick, *Value, Value) {}), hindcast.NewMessage[Value](g)
	hindcast.NewRequest(g, func(t *hindcast.Tick, from hindcast.PlayerID, v Value) {
		id, _ := counters.OwnedBy(t, from)
		effect.Announce(t, id, v)
		if err := message.Send(t, hindcast.Everyone, v); err != nil {
			panic(err)
		}
	})
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { counters.Spawn(t, Value{5}, hindcast.OwnedBy(j.Who)) })
	counters.Step(func(t *hindcast.Tick, v *Value) {
		v.N += input.Of(t).Move
		for range input.Of(t).Fire.Presses() {
			events.Emit(t, *v)
		}
	})

	var vectors strings.Builder
	add := func(name string, data []byte) {
		fmt.Fprintf(&vectors, "%s\n", name)
		for line := range slices.Chunk(data, 48) {
			fmt.Fprintf(&vectors, "  %x\n", line)
		}
	}
	server, client := rogue.Host(g)
	add("welcome", client.Dial.Welcome())
	client.Tap = func(up bool, payload []byte) { add(map[bool]string{true: "up", false: "down"}[up], payload) }
	now := rogue.Epoch.Add(rogue.Tick)
	server.Update(now)
	exchange := func() {
		client.Flush(now)
		now = now.Add(rogue.Tick)
		server.Update(now)
		client.Update(now.Add(time.Millisecond))
	}
	exchange()

	client.Request(0, 42)
	log := client.Log
	log.Last, client.Held[0] = client.Receipt.Tick, 1
	log.Press(0, false, client.ViewTime(1))
	log.Close(0, client.ViewTime(1))
	log.Turn(90, -45, 0, false)
	log.Close(0, client.ViewTime(1))
	exchange()
	client.Send(now, nil, true)
	exchange()

	doc, err := os.ReadFile("../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.ReplaceAll(string(doc), "\r", ""), "```\n"+vectors.String()+"```") {
		t.Errorf("docs/protocol.md does not hold these vectors; a change to the format needs a new version:\n%s", &vectors)
	}
	if stats := server.Stats(); stats.Violations != 0 || len(stats.Players) != 1 {
		t.Errorf("the server refused the vectors: %+v", stats)
	}
}
