package client_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/testkit/rogue"
	"github.com/hindcast/hindcast/internal/wire"
)

func TestInputTooLongToSendEndsTheConnectionWithAReason(t *testing.T) {
	type Input struct {
		Axes [480]int `net:"min=0,max=1"`
	}
	g := hindcast.NewGame("wide")
	input := hindcast.NewInput[Input](g)
	def := rogue.Definition(g)
	welcome := wire.Welcome{World: state.Settings{Rate: 60}, Start: sim.Start{Player: 1},
		Bounds: wire.Bounds{MinRate: 10, MaxSnapshotRate: 60, MaxCommandRate: 60}}
	server, client := rogue.Lure(g, welcome.Bytes(), hindcast.Tuning{})
	// No game may declare an input so large, so it is widened afterwards.
	for i := range def.Input.Columns {
		def.Input.Columns[i].Max = 1 << 19
	}
	n := newNonsense(def, 1)
	for now := rogue.Epoch; n.now < 60; now = now.Add(rogue.Tick) {
		n.begin()
		n.send(server, &wire.Snapshot{Receipt: wire.Receipt{Tick: n.now}, Entities: &n.plan}, now)
		input.Report(client, now, func(in *Input) {
			for i := range in.Axes {
				in.Axes[i] = 1
			}
		})
		client.Update(now)
		client.Frame(now)
	}
	if err := client.Err(); !errors.Is(err, hindcast.ReasonInternal) || !strings.Contains(err.Error(), "too long to send") {
		t.Errorf("the client is %v, with %v", client.State(), err)
	}
}
