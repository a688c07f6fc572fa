package app

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/shell"
)

func TestTurningShowsInTheNextFrame(t *testing.T) {
	r := playing(t)
	before := r.Status().Camera.Aim
	for range 1000 { // each less than the aim's own precision
		r.send(shell.Event{Kind: shell.Look, DX: 0.05})
	}
	r.frame()
	if got, want := before.To(r.Status().Camera.Aim).Yaw, -50*degreesPerCount*r.settings.sensitivity; math.Abs(got-want) > 0.01 {
		t.Errorf("turned %v degrees, want %v", got, want)
	}
}

func TestPredictionSwitchActsAtOnce(t *testing.T) {
	r := playing(t)
	walked := func() float64 {
		from := r.player("Ann").Pos
		r.send(shell.Event{Kind: shell.KeyDown, Key: "KeyW"})
		r.run(120 * time.Millisecond)
		to := r.player("Ann").Pos
		r.send(shell.Event{Kind: shell.KeyUp, Key: "KeyW"})
		r.run(time.Second)
		return to.Dist(from)
	}
	r.aimAt(r.player("Bob").Chest)
	r.tap("Digit5") // does nothing while the panel is closed
	if d := walked(); d < 0.1 {
		t.Errorf("with prediction, moved %v m within a round trip", d)
	}
	r.tap("KeyN")
	r.tap("Digit5")
	r.click(640, 360)
	if d := walked(); d > 0.01 || !r.grabbed {
		t.Errorf("without prediction, moved %v m within a round trip; grabbed %v", d, r.grabbed)
	}
}

func TestSlidersChangeTheLinkAndTheRates(t *testing.T) {
	r := playing(t)
	if ms := r.Status().RoundTripMs; math.Abs(ms-200) > 10 {
		t.Errorf("the round trip starts at %v ms", ms)
	}
	r.tap("KeyN")
	r.run(frameTime)
	for _, y := range []float64{81, 223, 261} { // round trip, commands, snapshots
		r.click(981, y)
	}
	r.click(1247, 299) // interpolation delay
	r.run(5 * time.Second)
	if s := r.match.stats; s.RoundTrip > 20*time.Millisecond || s.CommandRate != 10 || s.SnapshotRate != 10 || s.Delay < 300*time.Millisecond {
		t.Errorf("after the sliders: %+v", s)
	}
}

func TestShotGhostsCoincideOnlyWithRewind(t *testing.T) {
	r := playing(t)
	r.panel.ghosts = [ghostKinds]bool{true, true, true, true}
	r.ask(r.arena.ShowRewinds, true)
	shootRunner := func(way float64) (gap float64, hit bool) {
		r.control(func(in *rules.Input) { in.Move.X = way })
		r.run(300 * time.Millisecond)
		r.aimAt(r.player("Bob").Chest)
		r.tap(shell.MouseLeft)
		r.run(150 * time.Millisecond)
		r.control(func(in *rules.Input) { in.Move.X = 0 })
		r.run(time.Second)
		g := &r.match.ghosts
		if !g.hasSeen || r.shotStrength() == 0 {
			t.Fatal("the shot left no pair of ghosts")
		}
		return g.seen.Pos.Dist(g.shot.Rewound.Pos), g.shot.Hit
	}
	if gap, hit := shootRunner(1); gap > 0.002 || !hit || r.Status().HitsConfirmed != 1 || r.Status().HitsSeen != 1 {
		t.Errorf("with rewind: gap %v m, hit %v, %+v", gap, hit, r.Status())
	}
	r.flip(rewind)
	r.run(300 * time.Millisecond)
	if !slices.Equal(r.rewindAsked, []bool{false}) {
		t.Fatalf("the server was asked %v", r.rewindAsked)
	}
	r.run(2 * time.Second)
	if !r.isOn(rewind) {
		t.Error("the switch stayed off although the server kept rewind")
	}
	r.server.SetRewind(false)
	r.run(time.Second)
	if gap, hit := shootRunner(-1); gap < 0.5 || hit || r.isOn(rewind) {
		t.Errorf("without rewind: gap %v m, hit %v", gap, hit)
	}
}

func TestChatTakesTheKeyboard(t *testing.T) {
	r := playing(t)
	from := r.player("Ann").Pos
	r.tap(shell.Enter)
	r.send(shell.Event{Kind: shell.KeyDown, Key: "KeyW"})
	r.write("<b>wé</b>")
	r.run(300 * time.Millisecond)
	r.tap(shell.Enter)
	r.run(time.Second)
	if s := r.Status(); !slices.Equal(s.Chat, []string{"Ann: <b>wé</b>"}) || s.Typing || r.player("Ann").Pos != from {
		t.Errorf("after typing: %+v", s)
	}
}

func TestHiddenTabComesBackWithoutItsBacklog(t *testing.T) {
	r := playing(t)
	r.must(r.rules.Say.Send(r.others[0], rules.Say{Text: "still there?"}))
	aim, me := r.Status().Camera.Aim, r.Status().Me
	r.hidden = true
	r.run(28 * time.Second)
	r.control(func(in *rules.Input) { in.Fire.Set(true) })
	r.run(time.Second)
	r.control(func(in *rules.Input) { in.Fire.Set(false) })
	r.run(1200 * time.Millisecond)
	r.hidden, r.idleAt = false, r.now
	r.run(2 * time.Second)
	if shot := r.stage.Scene.Players[0].SinceShot; shot != 0 {
		t.Errorf("a shot from before the return shows as %v s old", shot)
	}
	if s := r.Status(); s.State != "playing" || s.Problem != "" || s.Me != me || s.Camera.Aim != aim || !slices.Contains(s.Chat, "Bob: still there?") {
		t.Errorf("on return: %+v", s)
	}
}

func TestLosingTheServerSaysWhy(t *testing.T) {
	r := playing(t)
	expect := func(after time.Duration, state string, words ...string) {
		t.Helper()
		r.run(after)
		s := r.Status()
		if s.State != state || len(words) == 0 && s.Problem != "" || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(s.Problem, w) }) {
			t.Fatalf("%s with %q, want %s with %q", s.State, s.Problem, state, words)
		}
	}
	r.serverOff = true
	expect(3*time.Second, "playing", "Nothing from the server")
	expect(9*time.Second, "reconnecting", "Reconnecting", hindcast.ReasonTimeout.Error()[1:])
	r.serverOff = false
	expect(6*time.Second, "playing")
	r.server.Kick(r.Status().Me, "too good")
	expect(time.Second, "menu", "too good")
	if r.grabbed {
		t.Error("the mouse is still grabbed")
	}
}

func TestPasswordIsAskedForAndTheNameKept(t *testing.T) {
	r := newRig(t, hindcast.ServerConfig{Password: "sesame"}, Options{})
	r.run(frameTime)
	r.click(500, 282)
	r.write("ie")
	r.tap(shell.Enter)
	r.run(time.Second)
	if !r.menu.asksPassword || r.Status().Problem == "" || len(r.kept) != 1 || r.kept["name"] != "Annie" {
		t.Fatalf("after a refusal: %+v, keeping %v", r.menu, r.kept)
	}
	for range 2 {
		r.write("wrong")
		r.tap(shell.Enter)
		r.run(time.Second)
	}
	r.showRefusal(hindcast.Disconnect{Reason: hindcast.ReasonTooManyGuesses})
	r.run(frameTime)
	if r.options.Password != "wrong" || !strings.Contains(r.Status().Problem, "Wait two seconds") {
		t.Fatalf("the field holds %q: %+v", r.options.Password, r.menu)
	}
	r.write("sesame")
	r.tap(shell.Enter)
	r.run(time.Second)
	r.player("Annie")
}

func TestSpectatorFollowsFliesAndReturns(t *testing.T) {
	r := newRig(t, hindcast.ServerConfig{}, Options{Link: "rtt=100ms"})
	r.addOther("Bob")
	r.run(100 * time.Millisecond)
	r.click(470, 550)
	r.run(2 * time.Second)
	if s := r.Status(); len(s.Players) != 1 || s.Camera.Pos.XY() != r.player("Bob").Pos.XY() {
		t.Fatalf("not looking through the other's eyes: %+v", s)
	}
	r.send(shell.Event{Kind: shell.KeyDown, Key: shell.Space})
	r.run(500 * time.Millisecond)
	if z := r.Status().Camera.Pos.Z; z < 5 {
		t.Errorf("flew up to %v m", z)
	}
	r.wantGrab = false
	r.run(frameTime)
	r.click(370, 550)
	r.run(3 * time.Second)
	if r.Status().Camera.Pos.XY() != r.player("Ann").Pos.XY() {
		t.Errorf("not back in the fight: %+v", r.Status())
	}
}

func TestFrameOf32PlayersTakesUnder30DrawCalls(t *testing.T) {
	r := playing(t)
	r.settings.quality, r.panel.open, r.panel.ghosts = 1, true, [ghostKinds]bool{true, true, true, true}
	for range 30 {
		r.addOther("")
	}
	r.aimAt(r.player("Bob").Chest)
	r.send(shell.Event{Kind: shell.KeyDown, Key: shell.Tab})
	r.send(shell.Event{Kind: shell.KeyDown, Key: shell.MouseLeft})
	r.run(1500 * time.Millisecond)
	r.device.Draws = 0
	r.frame()
	t.Log(r.device.Draws, "draw calls")
	if n := len(r.Status().Players); n != 32 || r.device.Draws >= 30 {
		t.Errorf("%d players took %d draw calls", n, r.device.Draws)
	}
}
