package record_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

func TestNamingTypesLeavesARecordingRerunnable(t *testing.T) {
	define := func(former ...string) *hindcast.Game {
		g := hindcast.NewGame("darts")
		fast, slow := hindcast.NewKind[Dart](g), hindcast.NewKind[Dart](g)
		fast.Step(func(_ *Tick, d *Dart) { d.Age += 2 })
		g.OnStart(func(t *Tick) { fast.Spawn(t, Dart{}); slow.Spawn(t, Dart{Age: 1}) })
		if former != nil {
			hindcast.Named("Fast", fast, former[0])
			hindcast.Named("Slow", slow, former[1])
		}
		return g
	}
	var file bytes.Buffer
	m := must(lab.New(define(), lab.Config{}))
	must(m.Server.Record(&file))
	m.Run(time.Second)
	must(0, m.Server.Close())

	wantSame(t, must(hindcast.OpenReplay(define("Dart#1", "Dart#2"), bytes.NewReader(file.Bytes()))), 50)
	swapped := must(hindcast.OpenReplay(define("Dart#2", "Dart#1"), bytes.NewReader(file.Bytes())))
	if _, err := swapped.Verify(t.Context()); !errors.Is(err, hindcast.ErrOtherRules) {
		t.Errorf("with the kinds swapped, the error is %v", err)
	}
}
