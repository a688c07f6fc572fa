package flat

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/schema"
)

type frameInfo struct {
	State      hindcast.State
	Me         hindcast.PlayerID `doc:"The player whose screen this is, or zero before they have joined."`
	ViewingAs  hindcast.PlayerID `doc:"The player whom a spectator follows, or zero."`
	Now        float64           `doc:"The time, in ticks, at which predicted entities are shown."`
	RenderTime float64           `doc:"The time, in ticks, at which all others are shown."`
	Dt         float64           `doc:"The length of a tick in seconds."`
}

// getter returns a call that has no parameters, and returns one of the library's types.
func getter[T any](d *describer, name, doc string, get func(*session) T) Call {
	result := builtin[T](&d.catalogue)
	return Call{Name: name, Doc: doc, Result: result, run: func(x *Exchange, s *session) error {
		v := get(s)
		putValue(x, result, 0, &v)
		return nil
	}}
}

func (d *describer) clientCalls() {
	d.add(Call{Name: "Check", Doc: "Fails if these bindings do not match the module.", run: func(*Exchange, *session) error { return nil }})
	joining := []Field{param[Options](d, "Options")}
	for _, l := range d.def.JoinData {
		t := d.game(l.Type, "JoinData")
		joining = append(joining, Field{Name: cmp.Or(l.Name, t.Name), Type: d.optional(t)})
	}
	d.add(Call{Name: "Connect", Doc: "Returns a client that has started to join. Its frames say how far it has come.",
		Result: builtin[uint32](&d.catalogue), run: connect}, joining...)
	d.add(Call{Name: "Close", Doc: "Leaves the match, and frees the client.",
		run: func(x *Exchange, _ *session) error { return x.module.close(x.handle) }})

	d.addToClient(getter(d, "Frame", "Begins a frame. Every read until the next is of this one, which the player is taken to see.", frame))
	status := getter(d, "Status", "Says how far the client is connected, and why not.", (*session).status)
	status.afterPanic = true
	d.addToClient(status)
	d.addToClient(getter(d, "Stats", "Returns the client's measurements.", func(s *session) hindcast.Stats { return s.client.Stats() }))
	d.addToClient(Call{Name: "Update", Doc: "Sends and receives, with no frame. The client does so by itself unless timers are held back, as in a hidden tab.",
		run: func(_ *Exchange, s *session) error {
			s.client.Update(time.Now())
			return nil
		}})
	d.addToClient(Call{Name: "Tune", Doc: "Changes the client's tuning at once.", run: tune}, param[hindcast.Tuning](d, "Tuning"))
	d.addToClient(Call{Name: "SetLink", Doc: "Changes the simulated link. An empty one is perfect.", run: setLink}, param[string](d, "Link"))
}

func frame(s *session) frameInfo {
	v := s.client.Frame(time.Now())
	return frameInfo{State: s.client.State(), Me: v.Me(), ViewingAs: v.ViewingAs(), Now: v.Now(), RenderTime: v.RenderTime(), Dt: v.Dt()}
}

func tune(x *Exchange, s *session) error {
	tuning, err := takeParam[hindcast.Tuning](x, 0)
	if err == nil {
		s.client.Tune(tuning)
	}
	return err
}

func setLink(x *Exchange, s *session) error {
	link, err := takeParam[string](x, 0)
	if err != nil {
		return err
	}
	return s.link.Set(link)
}

func (d *describer) inputCalls() {
	l := d.def.Input
	if l.Width() > 0 {
		controls := d.game(l.Type, "Controls")
		controls.Loose = true
		d.addToClient(Call{Name: "Report", Doc: "Reports all that the player now holds. Each change of a button is a press or a release, which is never lost.",
			run: func(x *Exchange, s *session) error { return report(x, s, l) }}, Field{Name: "Controls", Type: controls})
	}
	if len(l.Buttons) > 0 {
		d.addToClient(Call{Name: "Tap", Doc: "Reports a press and its release.",
			run: func(x *Exchange, s *session) error { return tap(x, s, l) }}, Field{Name: "Button", Type: d.buttons(l)})
	}
	if l.HasLook {
		angles := func() []Field { return []Field{param[float64](d, "Yaw"), param[float64](d, "Pitch")} }
		d.addToClient(Call{Name: "Turn", Doc: "Turns the aim by degrees, to the left and upward. A press keeps the aim that it is reported with, so turn first.",
			run: func(x *Exchange, s *session) error { return look(x, s, s.Core.Turn) }}, angles()...)
		d.addToClient(Call{Name: "Face", Doc: "Turns the aim to a direction in degrees, as a pointer or a stick gives it.",
			run: func(x *Exchange, s *session) error { return look(x, s, s.Core.Face) }}, angles()...)
	}
}

func (d *describer) buttons(l *schema.Layout) *Type {
	return d.once(typeKey{role: "buttons"}, func() *Type {
		t := &Type{Sort: Enum, Size: 1, Align: 1, Name: "Button", Doc: "The buttons of the input.", Builtin: true}
		for _, column := range l.Buttons {
			t.Values = append(t.Values, l.Columns[column].Name)
		}
		return t
	})
}

func report(x *Exchange, s *session, l *schema.Layout) error {
	t, b := x.param(0)
	controls := s.scratch(l, t)
	if err := x.take(t, b, controls.value); err != nil {
		return err
	}
	s.locked(func() {
		held := s.Core.Report(time.Now())
		controls.binder.Load(held)
		controls.binder.Strays(s.Stray)
		for button, down := range x.buttons {
			s.setButton(held, button, down)
		}
	})
	return nil
}

func (s *session) setButton(held []int64, button int, down bool) {
	state := &held[s.Game.Input.Buttons[button]]
	if down != (*state != 0) {
		s.Press(button, !down)
		*state ^= 1
	}
}

func tap(x *Exchange, s *session, l *schema.Layout) error {
	button := int(x.word(0))
	if button >= len(l.Buttons) {
		return &Error{BadArgument, fmt.Sprint("there is no button ", button)}
	}
	s.locked(func() {
		held := s.Core.Report(time.Now())
		s.setButton(held, button, false)
		s.setButton(held, button, true)
		s.setButton(held, button, false)
	})
	return nil
}

func look(x *Exchange, s *session, turn func(yaw, pitch float64)) error {
	yaw, pitch := x.float(0), x.float(1)
	s.locked(func() {
		s.Core.Report(time.Now())
		if sum := yaw + pitch; math.IsNaN(sum) || math.IsInf(sum, 0) {
			s.DroppedTurn()
		}
		turn(yaw, pitch)
	})
	return nil
}
