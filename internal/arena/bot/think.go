package bot

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// Think plays one tick of a bot in the rules, in the Fun style. It is for [rules.Options.Think]. The bot
// looks about as often as one on a client draws a frame, and its hand moves on in between.
func Think(a *rules.Arena, t *hindcast.Tick, mind *rules.Mind) {
	every := t.Ticks(time.Second / defaultFrameRate)
	b := Bot{arena: a, style: Fun, rand: t.Rand(), Mind: *mind, now: geom.Mul(float64(t.Now()), t.Dt()), dt: geom.Mul(float64(every), t.Dt())}
	looks := (t.Now()+int64(t.Who()))%every == 0 // so that bots take turns
	if looks {
		b.play(t.Seen(t.Moment()))
		*mind = b.Mind
	}
	a.Input.Drive(t, t.Who(), func(in *rules.Input) {
		if looks {
			b.press(in)
		}
		in.Look.Turn(geom.Mul(b.Hand.Speed.Yaw, t.Dt()), geom.Mul(b.Hand.Speed.Pitch, t.Dt()))
	})
}

// Add has the rules of a server add n bots. They play only if its rules have [Think].
func Add(a *rules.Arena, server *hindcast.Server, n int) error {
	for i := range n {
		if err := a.AddBot.Post(server, rules.Style{Name: Name(i)}); err != nil {
			return err
		}
	}
	return nil
}
