package shell

import (
	"testing"
	"time"
)

func at(ms int) time.Time { return time.UnixMilli(int64(1e6 + ms)) }

func TestViewDoesNotLeap(t *testing.T) {
	for name, disturb := range map[string]func(*Input){
		"grab":    func(in *Input) { in.Grab(at(900), false); in.Position(at(950), 3, 3); in.Grab(at(1000), true) },
		"refocus": func(in *Input) { in.Focus(at(900), false); in.Focus(at(1000), true) },
		"resize":  func(in *Input) { in.Reanchor(at(1000)) },
	} {
		for _, stale := range []bool{false, true} {
			turned := 0.0
			in := &Input{Emit: func(e Event) { turned += e.DX }}
			in.Grab(at(0), true)
			in.Position(at(100), 9000, 0)
			in.Position(at(110), 9010, 0)
			disturb(in)
			if stale { // a position from before the warp, then the warp
				in.Position(at(1001), 9010, 0)
				in.Position(at(1002), 640, 0)
			}
			in.Position(at(2000), 640, 0)
			in.Motion(at(2001), 5, 0)
			if turned != 15 {
				t.Errorf("%s, stale %v: turned %v counts, want 15", name, stale, turned)
			}
		}
	}
}

func TestBlurReleasesKeysOnceAndInOrder(t *testing.T) {
	held := map[Key]int{}
	var last time.Time
	in := &Input{Emit: func(e Event) {
		if e.Time.Before(last) {
			t.Errorf("time ran backwards at %+v", e)
		}
		last = e.Time
		if e.Kind == KeyDown && !e.Repeat {
			held[e.Key]++
		} else if e.Kind == KeyUp {
			held[e.Key]--
		}
	}}
	in.Key(at(5), "KeyW", true)
	in.Key(at(6), "KeyW", true)
	in.Key(at(2), MouseLeft, true)
	in.Focus(at(7), false)
	in.Key(at(8), "KeyW", false)
	if len(held) != 2 || held["KeyW"] != 0 || held[MouseLeft] != 0 {
		t.Errorf("downs minus ups: %v", held)
	}
}
