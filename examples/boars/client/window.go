package main

import (
	"maps"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/boars/rules"
	"github.com/hindcast/hindcast/geom"
)

const (
	pixelsPerMetre            = 20
	screenWidth, screenHeight = rules.Width * pixelsPerMetre, rules.Height * pixelsPerMetre

	tracerTime = 150 * time.Millisecond
	corpseTime = 3 * time.Second
)

// A window is the ebiten.Game: it reports the devices to the client, and draws the client's frames.
type window struct {
	*art
	client *hindcast.Client
	view   *hindcast.View
	ghosts bool

	tracers []tracer
	// corpses stand in for boars from the moment that they are hit, which for the player's own hits
	// is a round trip before the server removes them.
	corpses map[hindcast.ID]corpse
}

type tracer struct {
	rules.Shot
	since time.Time
}

type corpse struct {
	at    geom.Vec2
	hit   hindcast.EventKey
	since time.Time
}

func newWindow(client *hindcast.Client) (*window, error) {
	art, err := newArt()
	return &window{art: art, client: client, view: client.Frame(time.Now()), corpses: map[hindcast.ID]corpse{}}, err
}

func (w *window) Layout(_, _ int) (width, height int) { return screenWidth, screenHeight }

func (w *window) Update() error {
	if inpututil.IsKeyJustPressed(ebiten.KeyG) {
		w.ghosts = !w.ghosts
	}
	now := time.Now()
	x, y := ebiten.CursorPosition()
	move := geom.Vec2{X: held(ebiten.KeyD) - held(ebiten.KeyA), Y: held(ebiten.KeyS) - held(ebiten.KeyW)}
	cursor := geom.Vec2{X: float64(x), Y: float64(y)}.Scale(1.0 / pixelsPerMetre)
	rules.Steer(w.client, w.view, now, move, cursor, ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft))

	w.view = w.client.Frame(now)
	w.takeEvents(now)
	return nil
}

func held(key ebiten.Key) float64 {
	if ebiten.IsKeyPressed(key) {
		return 1
	}
	return 0
}

func (w *window) takeEvents(now time.Time) {
	w.tracers = slices.DeleteFunc(w.tracers, func(t tracer) bool { return now.Sub(t.since) > tracerTime })
	maps.DeleteFunc(w.corpses, func(_ hindcast.ID, c corpse) bool { return now.Sub(c.since) > corpseTime })
	for shot := range rules.Shots.All(w.view) {
		w.tracers = append(w.tracers, tracer{shot.Value, now})
	}
	for hit := range rules.Hits.All(w.view) {
		if _, dead := w.corpses[hit.Value.Boar]; !dead {
			w.corpses[hit.Value.Boar] = corpse{hit.Value.At, hit.Key, now}
		}
	}
	for hit := range rules.Hits.Verdicts(w.view) {
		if hit.Status == hindcast.StatusRetracted && w.corpses[hit.Value.Boar].hit == hit.Key {
			delete(w.corpses, hit.Value.Boar) // a miss after all: the boar gets up
		}
	}
}
