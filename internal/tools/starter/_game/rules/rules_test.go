package rules

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// audit has six bots play for 30 s on a bad link. That is in virtual time, so it takes a moment, and
// is the same on every run.
func audit(server hindcast.ServerConfig) lab.Audit {
	var bots []lab.PlayerConfig
	for seed := range uint64(6) {
		var play func(*hindcast.View, time.Time)
		bots = append(bots, lab.PlayerConfig{FrameRate: 60, Frame: func(p *lab.Player, v *hindcast.View) {
			if play == nil {
				play = NewBot(p.Client, seed)
			}
			play(v, p.Now())
		}})
	}
	return lab.Play(Game, lab.Config{Link: "rtt=150ms,jitter=10ms,loss=5%", Server: server}, 30*time.Second, bots...)
}

// This fails if a step is not deterministic, a shot is not judged as it was seen, something is shown
// twice, or a client ends up differing from the server. It names the kind and the field.
func TestTheGameHoldsUpOnABadLink(t *testing.T) {
	a := audit(hindcast.ServerConfig{})
	if err := a.Err(); err != nil {
		t.Error(err)
	}
	if a.RewindsChecked < 50 {
		t.Errorf("only %d shots were checked", a.RewindsChecked)
	}
}

// This shows that the test above can fail.
func TestShotsGoWrongWithoutRewind(t *testing.T) {
	if a := audit(hindcast.ServerConfig{NoRewind: true}); a.RewindsInexact <= 20 {
		t.Errorf("only %d of %d shots were judged otherwise than they were seen", a.RewindsInexact, a.RewindsChecked)
	}
}
