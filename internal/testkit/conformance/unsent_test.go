package conformance

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// A rewind has zero in such a field, and so must the frame that it is to equal.
func TestAFrameLacksWhatStepsWriteToAnothersPrivateField(t *testing.T) {
	type Mill struct {
		Turns int
		Flour int `net:"owner"`
	}
	game := hindcast.NewGame("unsent field")
	mills := hindcast.NewKind[Mill](game, hindcast.Shared, hindcast.Rewound)
	var id hindcast.ID
	game.OnStart(func(t *hindcast.Tick) { id = mills.Spawn(t, Mill{}) })
	mills.Step(func(_ *hindcast.Tick, m *Mill) { *m = Mill{m.Turns + 1, m.Flour + 1} })
	m := must(lab.New(game, lab.Config{Link: "rtt=100ms"}))
	p := must(m.Join(lab.PlayerConfig{FrameRate: 30}))
	m.Run(time.Second)
	if mill, _ := mills.Get(p.View(), id); mill.Turns == 0 || mill.Flour != 0 {
		t.Errorf("the frame has %+v, want turns and no flour", mill)
	}
}
