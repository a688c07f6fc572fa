package app

import (
	"encoding/json"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/render"
)

// Status is what the latest frame showed, for tests that drive a client from outside.
type Status struct {
	// State is "menu" before joining, and then the client's.
	State, Carrier, Problem string
	Grabbed, Typing         bool
	RoundTripMs             float64
	Frames                  int64
	Me                      hindcast.PlayerID
	Camera                  render.Camera
	Players                 []PlayerStatus
	// HitsSeen counts pellets drawn as hits, and HitsConfirmed the wounds that the server reported.
	HitsSeen, HitsConfirmed int
	Chat                    []string
}

// PlayerStatus is one player as drawn.
type PlayerStatus struct {
	Who        hindcast.PlayerID
	Name       string
	Pos, Chest geom.Vec3
	Alive      bool
}

// Status reports on the client, and changes nothing.
func (a *App) Status() Status {
	s := Status{State: "menu", Problem: a.menu.problem, Grabbed: a.grabbed}
	m := a.match
	if m == nil {
		return s
	}
	s.State = m.state.String()
	s.RoundTripMs = milliseconds(m.stats.RoundTrip)
	s.Frames = m.stats.Frames
	s.Carrier, _ = a.options.Carrier()
	title, detail := a.trouble()
	s.Problem = title
	if detail != "" {
		s.Problem += " " + detail
	}
	if a.inMenu() && title == "" {
		s.Problem = a.menuProblem()
	}
	s.Typing = m.chat.typing
	s.Camera = a.stage.Scene.Camera
	s.HitsSeen, s.HitsConfirmed = m.feedback.hitsSeen, m.feedback.hitsConfirmed
	for _, line := range m.chat.lines {
		s.Chat = append(s.Chat, line.name+": "+line.text)
	}
	if m.view != nil {
		s.Me = m.view.Me()
		for _, p := range a.arena.Players.All(m.view) {
			name, _ := a.stage.Credit(p.Who)
			s.Players = append(s.Players, PlayerStatus{p.Who, name, p.Pos, p.Pose().Center(), p.Alive()})
		}
	}
	return s
}

// JSON returns the status on one line.
func (s Status) JSON() string {
	text, _ := json.Marshal(s) // fails only for a NaN, which no state holds
	return string(text)
}
