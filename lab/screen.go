package lab

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/client"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A screen keeps the books of one player, and is the probe of their client.
type screen struct {
	auditor *auditor
	player  *Player
	client  *client.Client
	// running is the simulation of the newest connection, which was made at connected.
	running   *sim.Sim
	connected time.Time

	// frame is the last that was drawn, of the simulation shown, when the player had turned as far as look.
	frame *view.Frame
	shown *sim.Sim
	look  input.Look
	marks frameMarks
	// copied is a copy of that frame, once the player has acted on it.
	copied      *frameCopy
	acts        recent[actName, act]
	predictions predictions
	repeats     repeats
	suspects    map[place]*suspect
}

// A frameCopy is a frame, and what the client had predicted when it drew it.
type frameCopy struct {
	kinds     []items
	predicted map[state.ID]prediction
	look      input.Look
	frameMarks
}

// frameMarks say that a frame showed an action before its tick, and an aim that the rules had limited or kicked.
type frameMarks struct{ acted, limited bool }

// An actName is the number of a press, or else the tick of a command.
type actName struct{ press, tick int64 }

// An act is a press or a command, with the frame that was then on the screen.
type act struct {
	frame *frameCopy
	look  input.Look
}

func newScreen(a *auditor, p *Player) *screen {
	s := &screen{auditor: a, player: p}
	s.repeats.screen = s
	return s
}

// close settles the books of a player who has left.
func (s *screen) close() {
	s.judgeSuspects()
	s.repeats.closeAll()
	s.auditor.screens = slices.DeleteFunc(s.auditor.screens, func(other *screen) bool { return other == s })
}

// forget drops all that belongs to one server.
func (s *screen) forget() {
	s.repeats.closeAll()
	s.repeats = repeats{screen: s}
	s.acts = recent[actName, act]{}
}

// current reports whether the screen shows the match that the server is running, and not one before a restart.
func (s *screen) current() bool {
	return s.shown != nil && s.shown.World.Seed == s.auditor.server.World.Seed
}

func (s *screen) Attached(c *client.Client) { s.client = c }

func (s *screen) Bound(simulation *sim.Sim) {
	s.running = simulation
	s.connected = s.auditor.match.now
}

func (s *screen) Drawn(f *view.Frame, at *input.ViewTime) {
	s.frame = f
	s.shown = s.client.Sim()
	s.look = at.Look
	s.marks = frameMarks{acted: s.shown.ActedAfter(view.OwnTick(at.Own)), limited: !at.Aims[0].Zero()}
	s.copied = nil
	s.predictions.follow(s, view.OwnTick(f.Picture.Own))
	s.predictions.drawn(s.shown, &f.Picture)
	if !s.current() || s.player.tally.closed {
		return
	}
	s.repeats.drawn(f)
	if a := s.auditor; s == a.screens[0] && s.player.Counted() && !a.stopped {
		a.closeUp.frame(s)
	}
}

func (s *screen) Pressed(number int64, look input.Look) { s.note(actName{press: number}, look) }

func (s *screen) Closed(c *input.Command) {
	s.predictions.follow(s, c.Tick)
	if c.HasViewTime {
		s.note(actName{tick: c.Tick}, s.look) // a held shot is aimed as the frame was
	}
}

// note keeps the frame on which the player acts. It is the one last drawn, whatever the client will claim.
func (s *screen) note(name actName, look input.Look) {
	if s.shown != s.running {
		return // nothing of this connection has been drawn
	}
	if s.copied == nil {
		s.copied = &frameCopy{predicted: s.predictions.copy(), look: s.look, frameMarks: s.marks}
		for _, k := range s.shown.World.Game.Kinds {
			s.copied.kinds = append(s.copied.kinds, copyTable(s.frame.Picture.Table(k)))
		}
	}
	s.acts.put(s.auditor.match.now, name, act{s.copied, look})
}

func (s *screen) Spawned(e *state.Entity) { s.repeats.spawned(s.running, e) }

func (s *screen) Emitted(e *state.Event) { s.repeats.emitted(s.running, e) }

func (s *screen) Saw(sim.Moment, *view.Picture) {}

func (s *screen) Read(*schema.Kind) {}

func (s *screen) Edited(*state.Entity) {}

func (s *screen) RuleEnded() {}

func (s *screen) OnServer(*state.Entity) {}
