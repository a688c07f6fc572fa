package yard

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Tap presses and releases a button.
func (in *Input) Tap(button Button) {
	b := [Buttons]*hindcast.Button{&in.Fire, &in.Drop, &in.Throw}[button]
	b.Set(true)
	b.Set(false)
}

// Play draws the nth frame of a fixed, busy routine, and reads all that is in it.
func (g *Game) Play(c *hindcast.Client, now time.Time, n int) *hindcast.View {
	v := c.Frame(now)
	g.Targets(v)
	g.Map.Built(v)
	g.Count.Get(v)
	for range g.Shots.All(v) {
		g.Targets(c.Newest())
	}
	for range g.Echo.All(v) {
		c.Stats()
	}
	g.Input.Report(c, now, func(in *Input) {
		in.Move = geom.Vec2{X: float64(n/7%3 - 1), Y: 0.5}
		in.Slot = 1 + n/4%5
		in.Look.Turn(float64(n%5), 0.5)
		if n%3 == 0 {
			in.Tap(Button(n / 3 % int(Buttons)))
		}
	})
	if n%16 == 5 {
		_ = g.Say.Send(c, Line{n, strings.Repeat("ab", n%80)}) // refused only without a connection
	}
	return v
}

// Targets is a digest of every bit of the drones and the other players in a view.
func (g *Game) Targets(v *hindcast.View) uint64 {
	var b []byte
	add := func(id hindcast.ID, values ...float64) {
		b = binary.LittleEndian.AppendUint64(b, uint64(id))
		for _, f := range values {
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(f))
		}
	}
	for id, d := range g.Drones.All(v) {
		add(id, d.Pos.X, d.Pos.Y, d.Turn.Z, d.Turn.W, float64(d.Life))
	}
	for id, p := range g.Bodies.All(v) {
		if g.Bodies.Owner(v, id) != v.Me() {
			add(id, p.Pos.X, p.Pos.Y, p.Shove.X, p.Aim.Yaw, p.Aim.Pitch, float64(p.Roll), float64(p.Secret))
		}
	}
	h := fnv.New64a()
	h.Write(b)
	return h.Sum64()
}
