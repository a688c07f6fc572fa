package shooter

import (
	"fmt"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// Bots returns players who drive in circles, and fire every weapon at the nearest other.
func (g *Game) Bots(n int) (bots []lab.PlayerConfig) {
	for i := range n {
		frames := 17 * i
		bots = append(bots, lab.PlayerConfig{Client: hindcast.ClientConfig{Name: fmt.Sprint("Bot ", i+1)}, FrameRate: 100, MouseRate: 125,
			Frame: func(p *lab.Player, v *hindcast.View) {
				frames++
				g.play(p, v, frames, float64(i))
			},
			Mouse: func(p *lab.Player) {
				g.Input.Report(p.Client, p.Now(), func(in *Controls) { in.Look.Turn(0.05, 0) })
			}})
	}
	return bots
}

func (g *Game) play(p *lab.Player, v *hindcast.View, frames int, seat float64) {
	self, me := g.Tanks.OwnedBy(v, v.Me())
	toward := geom.Vec2{X: 1000}
	for id, other := range g.Tanks.All(v) {
		if id != self && other.Pos.Dist(me.Pos) < toward.Len() {
			toward = other.Pos.Sub(me.Pos)
		}
	}
	g.Input.Report(p.Client, p.Now(), func(in *Controls) {
		in.Move = geom.Vec2{X: 1}.Rotate(v.Now()*(1+seat/7) + 80*seat)
		in.Look.Face(geom.Toward(toward.WithZ(0)))
		in.Fire.Set(frames%50 < 5)
		in.Launch.Set(frames%170 < 5)
		in.Beam.Set(frames%400 < 10)
	})
}
