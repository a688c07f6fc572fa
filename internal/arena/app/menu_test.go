package app

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/transport"
)

func (r *rig) chat(text string) {
	r.tap(shell.Enter)
	r.write(text)
	r.tap(shell.Enter)
	r.run(3 * frameTime)
}

func (r *rig) notices() int {
	return len(slices.DeleteFunc(r.Status().Chat, func(line string) bool { return !strings.HasPrefix(line, "Arena: Not sent") }))
}

func TestANewNameIsTakenHoweverTheMenuIsLeftAndAfterARestart(t *testing.T) {
	r := playing(t)
	r.wantGrab = false
	r.run(2 * frameTime)
	r.tap(shell.Tab)
	r.write("Zoë")
	r.run(frameTime)
	r.click(20, 20)
	r.run(time.Second)
	r.player("Zoë")

	r.restart()
	r.run(20 * time.Second)
	if s := r.Status(); r.match.stats.Disconnects == 0 || s.State != "playing" {
		t.Fatalf("after the restart: %+v", s)
	}
	r.player("Zoë")
}

func TestNoLineOfChatIsLostWithoutANotice(t *testing.T) {
	r := playing(t)
	sent := 0
	for r.notices() == 0 && sent < 8 {
		r.chat(strconv.Itoa(sent))
		sent++
	}
	refused := strconv.Itoa(sent - 1)
	r.run(2 * time.Second)
	if lines := r.Status().Chat; len(lines) != sent || r.notices() != 1 || r.match.chat.draft != refused {
		t.Fatalf("after %d lines: %q, with the draft %q", sent, lines, r.match.chat.draft)
	}
	r.chat("")
	r.run(time.Second)
	if !slices.Contains(r.Status().Chat, "Ann: "+refused) {
		t.Fatalf("the draft was not sent: %q", r.Status().Chat)
	}

	r.match.chat.lines = nil
	r.serverOff = true
	r.chat("anyone? 👩‍🚀")
	r.run(5 * time.Second)
	r.chat("")
	if r.notices() != 2 || r.match.chat.draft != "anyone? 👩‍🚀" {
		t.Fatalf("with a silent server: %q, with the draft %q", r.Status().Chat, r.match.chat.draft)
	}
	r.serverOff = false
	r.run(3 * time.Second)
	if !slices.Contains(r.Status().Chat, "Ann: anyone? 👩‍🚀") || r.match.chat.draft != "" {
		t.Errorf("once it answers: %q, with the draft %q", r.Status().Chat, r.match.chat.draft)
	}
}

func TestASwitchThatAnotherFlipsBackIsNotBlamedOnTheServer(t *testing.T) {
	for _, obeys := range []bool{false, true} {
		r := playing(t)
		r.flip(rewind)
		r.server.SetRewind(!obeys)
		r.run(500 * time.Millisecond)
		r.server.SetRewind(true)
		r.run(2 * time.Second)
		if r.rewindRefused() == obeys {
			t.Errorf("the server obeys: %v; the panel warns: %v", obeys, r.rewindRefused())
		}
	}
}

func TestTheMenuSaysThatTheMouseWasNotGiven(t *testing.T) {
	r := playing(t)
	r.wantGrab = false
	r.run(frameTime)
	r.tap(shell.Enter)
	r.wantGrab = false
	r.run(500 * time.Millisecond)
	if !strings.Contains(r.Status().Problem, "mouse") {
		t.Errorf("it says %q", r.Status().Problem)
	}
}

func TestALostServerIsToldInPlainWords(t *testing.T) {
	const raw = "browser: websocket: cannot connect to ws://127.0.0.1/connect"
	for _, err := range []error{errors.New(raw), hindcast.Disconnect{Reason: hindcast.ReasonTimeout, Detail: raw}} {
		if text := plainly(err); text == "" || strings.Contains(text, "ws:") {
			t.Errorf("it says %q", text)
		}
	}
}

// restart puts a new server in the place of the old.
func (r *rig) restart() {
	var err error
	r.server, err = hindcast.NewServer(r.rules.Game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{r.line}})
	r.must(err)
}
