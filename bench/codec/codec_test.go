package main

import (
	"math"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/bench/internal/tracks"
	"github.com/hindcast/hindcast/internal/sim"
)

// circling makes a recording in which entities go round, and with churn come and go.
func circling(frames, entities int, churn bool) []tracks.Frame {
	all := make([]tracks.Frame, frames)
	for tick := range all {
		all[tick].Tick = tick
		for id := range entities {
			if churn && (tick+7*id)%40 >= 30 {
				continue
			}
			a := float64(tick)/50 + float64(id)
			all[tick].Samples = append(all[tick].Samples,
				tracks.Sample{ID: id, X: 500 * math.Cos(a), Y: 500 * math.Sin(a), Z: 24, Yaw: 60 * a, Pitch: 80 * math.Sin(a)})
		}
	}
	return all
}

func TestFiguresFollowTheRecording(t *testing.T) {
	bytes := func(frames []tracks.Frame, age int) float64 {
		r, err := run(frames, age, 1)
		if err != nil || r.Oversize != 0 || r.Frames != len(frames)-skippedFrames {
			t.Fatalf("%+v, %v", r, err)
		}
		return r.BytesPerEntity
	}
	steady := circling(200, 20, false)
	fresh, stale, churning := bytes(steady, 1), bytes(steady, 12), bytes(circling(200, 20, true), 1)
	if !(0 < fresh && fresh < stale && stale < 10 && fresh < churning) {
		t.Errorf("bytes per entity: %v at age 1, %v at 12, %v with churn", fresh, stale, churning)
	}
}

func TestSnapshotsMayOutgrowADatagram(t *testing.T) {
	if r, err := run(circling(20, 2000, true), 3, 1); err != nil || r.Oversize != r.Frames {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestAWrongDecodeIsCaught(t *testing.T) {
	stage, err := newStage()
	if err != nil {
		t.Fatal(err)
	}
	server, client := newSender(stage.world, 1), newReceiver(stage.world)
	stage.cast(circling(1, 3, false)[0].Samples)
	stage.server.Run(&sim.Outside{})
	if err := client.read(server.write()); err != nil || stage.check(client.mirror) != nil {
		t.Fatal(err, stage.check(client.mirror))
	}
	sample := &stage.samples[1]
	for i, value := range []*float64{&sample.X, &sample.Y, &sample.Z, &sample.Yaw, &sample.Pitch} {
		was := *value
		*value += 1.0 / tracks.StepsPerUnit
		if i >= 3 {
			*value = was + 360.0/tracks.StepsPerTurn
		}
		if stage.check(client.mirror) == nil {
			t.Errorf("an error of one step in column %d passed", i)
		}
		*value = was
	}
}

func TestBadInputIsNamed(t *testing.T) {
	_, short := run(circling(skippedFrames, 1, false), 1, 1)
	_, young := run(circling(20, 1, false), 0, 1)
	for want, err := range map[string]error{"has 12 frames": short, "-age is 0": young} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
