package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// checkCover looks at a hit from the victim's side: the shooter saw them in the open, but they may
// have reached cover since. It steps back through the ticks until it finds them in sight.
func (a *Arena) checkCover(t *hindcast.Tick, j *Judgement) {
	limit := a.options.CoverLimit
	if j.Met.Surface != MetPlayer || limit <= 0 && a.options.Observe == nil {
		return
	}
	drawn, _ := a.Players.Get(j.Seen, j.Met.Target)
	spot := j.Ray.At(j.Met.Dist).Sub(drawn.Pos)
	movers := a.Movers(j.Seen)
	hidden := func(s hindcast.Source) bool {
		p, ok := a.Players.Get(s, j.Met.Target)
		for _, at := range [...]geom.Vec3{p.Pos.Add(spot), p.Eye(), p.Pos.Lerp(p.Eye(), 0.6), p.Pos.Lerp(p.Eye(), 0.2)} {
			ok = ok && !a.Level.Built(t).Visible(j.Ray.From, at, movers[:])
		}
		return ok && p.Alive()
	}
	j.InCover = hidden(t)
	if !j.InCover {
		return
	}
	tick := time.Duration(geom.Mul(t.Dt(), float64(time.Second)))
	for ago := tick; ago < j.Seen.Depth() && hidden(t.Past(ago)); ago += tick {
		j.CoverTime = ago
	}
	j.Spared = limit > 0 && j.CoverTime > limit
}
