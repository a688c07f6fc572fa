// Package viewer plays a recording of the arena, and inspects its shots. It is a [shell.App].
package viewer

import (
	"bytes"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/internal/arena/sound"
	"github.com/hindcast/hindcast/internal/arena/stage"
	"github.com/hindcast/hindcast/internal/arena/ui"
	"github.com/hindcast/hindcast/internal/arena/viewer/match"
)

// longestFrame is the most real time that one frame advances by, so that a hidden tab waits.
const longestFrame = 250 * time.Millisecond

// A Viewer shows one recording.
type Viewer struct {
	name     string
	file     []byte
	match    *match.Match
	host     shell.Host
	renderer *render.Renderer
	ui       *ui.UI
	stage    *stage.Stage
	speaker  speaker
	failure  error
	last     time.Time
	zoom     float64 // of the interface

	clock  playhead
	camera freeCamera
	// follow is the player whose screen is shown, or zero for the free camera.
	follow       hindcast.PlayerID
	followName   string              // as last seen, for when they are not in the match
	players      []hindcast.PlayerID // in the last view
	playerScroll ui.Scroll
	hidePanels   bool

	survey    *survey
	list      shotList
	inspected *inspection // or nil
}

// New returns a viewer of a file, which is called name.
func New(name string, file []byte) *Viewer { return &Viewer{name: name, file: file, zoom: 1} }

// Start implements [shell.App].
func (a *Viewer) Start(h shell.Host) (err error) {
	a.match, err = match.Open(bytes.NewReader(a.file))
	if err != nil {
		return err
	}
	a.renderer, err = render.New(h.Device())
	if err != nil {
		return err
	}
	a.ui, err = ui.New(h.Device())
	if err != nil {
		return err
	}
	a.host = h
	a.speaker.Player = sound.New()
	a.clock = newPlayhead(a.match.Info())
	a.stage = stage.New(a.match.Arena, a.renderer, &a.speaker)
	v, err := a.match.View(a.clock.tick, 0)
	if err != nil {
		return err
	}
	a.renderer.Prepare(a.match.Arena.Level.Built(v))
	a.camera = freeCamera{Camera: stage.Overview(a.match.Arena.Level.Built(v), 0), held: map[shell.Key]bool{}}
	a.survey = startSurvey(a.file)
	a.list.selected = -1
	return nil
}

// Idle implements [shell.App].
func (a *Viewer) Idle(now time.Time) time.Time { return now.Add(time.Second) }

// Frame implements [shell.App].
func (a *Viewer) Frame(now time.Time, size shell.Size) {
	elapsed := min(max(now.Sub(a.last), 0), longestFrame).Seconds()
	a.last = now
	if a.survey.poll() {
		a.refilter()
	}
	if a.inspected == nil {
		a.clock.advance(elapsed)
	}
	if a.camera.moving() {
		a.freeCamera()
		a.camera.fly(elapsed)
	}
	v, err := a.compose()
	if err != nil {
		a.failure, a.clock.playing = err, false
	}
	a.zoom = min(float64(size.Width)/size.Scale/leastWidth, 1)
	size.Scale *= a.zoom
	a.renderer.Draw(now, size, &a.stage.Scene)
	screen := a.ui.Begin(size)
	if v != nil {
		a.drawLabels(v, screen)
	}
	a.drawPanels(v, screen)
	if a.failure != nil {
		area := a.ui.Panel(screen.Centered(440, 110))
		a.ui.Paragraph(&area, a.failure.Error(), ui.Body.In(ui.Bad))
	}
	a.ui.End()
}

// compose makes the scene, and returns the view that it shows.
func (a *Viewer) compose() (*hindcast.View, error) {
	at, who := a.clock.tick, a.follow
	if a.inspected != nil {
		at, who = a.inspected.moment()
	}
	// A view tells of the events since the last. After a seek none of them should play.
	if a.clock.jumped {
		if _, err := a.match.View(at, who); err != nil {
			return nil, err
		}
		a.stage.Reset()
		a.clock.jumped, a.failure = false, nil
	}
	v, err := a.match.View(at, who)
	if err != nil {
		return nil, err
	}
	a.speaker.muted = a.speaker.off || speeds[a.clock.speed] != 1
	a.stage.Compose(v, 1+a.match.Seconds(v.Now()), stage.Viewpoint{Follow: who, Free: a.camera.Camera})
	if a.inspected != nil {
		a.inspected.addToScene(&a.stage.Scene, a.match.Arena, v)
	}
	a.players = a.players[:0]
	for _, p := range a.match.Arena.Profiles.All(v) {
		a.players = append(a.players, p.Who)
		if p.Who == a.follow {
			a.followName = p.Name
		}
	}
	return v, nil
}

// watch shows a player's screen, or with zero the free camera.
func (a *Viewer) watch(who hindcast.PlayerID) {
	a.closeShot()
	if who == 0 {
		a.freeCamera()
	}
	a.follow, a.clock.jumped = who, true
	a.followName, _ = a.stage.Credit(who)
	a.refilter()
}

// freeCamera lets the camera go, from where it is.
func (a *Viewer) freeCamera() {
	switch {
	case a.inspected != nil && a.inspected.side == sideSaw:
		a.showSide(a.inspected.sides()[1])
	case a.inspected == nil && a.follow != 0:
		a.camera.Camera = a.stage.Scene.Camera
		a.follow = 0
		a.clock.jumped = true
		a.camera.Pos = a.camera.Pos.AddScaled(a.camera.Aim.Forward(), -1) // out of the player's head
		a.refilter()
	}
}

// A speaker is a sound player that can be silenced.
type speaker struct {
	*sound.Player
	off, muted bool
}

func (s *speaker) Play(e sound.Effect) {
	if !s.muted {
		s.Player.Play(e)
	}
}

func (s *speaker) PlayAt(e sound.Effect, at geom.Vec3) {
	if !s.muted {
		s.Player.PlayAt(e, at)
	}
}

// Status is what a viewer is showing, for tests.
type Status struct {
	Tick, Speed float64
	Playing     bool
	Follow      hindcast.PlayerID
	Camera      geom.Vec3
	// Survey is the line that tells of the re-run, and Shots how many are listed.
	Survey string
	Shots  int
	// Facts are the lines about the shot being inspected, and Side the picture of it that is shown.
	Facts map[string]string
	Side  string
}

// Status returns what the viewer is showing.
func (a *Viewer) Status() Status {
	if a.survey == nil {
		return Status{}
	}
	s := Status{Tick: a.clock.tick, Speed: speeds[a.clock.speed], Playing: a.clock.playing, Follow: a.follow,
		Camera: a.stage.Scene.Camera.Pos, Shots: len(a.list.rows), Facts: map[string]string{}}
	s.Survey, _ = a.survey.describe()
	if a.inspected != nil {
		s.Side = sideNames[a.inspected.side]
		for _, f := range a.facts() {
			s.Facts[f.label] = f.value
		}
	}
	return s
}
