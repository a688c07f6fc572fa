package conformance

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// Each body follows a mark as its player sees it, and the player clicks all the while.
func TestAnHonestPlayerIsNeverBlamed(t *testing.T) {
	for name, c := range map[string]struct {
		link    string
		server  hindcast.ServerConfig
		player  lab.PlayerConfig
		trouble func(*lab.Player)
	}{
		"a hidden window":       {link: "rtt=100ms", trouble: func(p *lab.Player) { p.Hide(5 * second) }},
		"a hitch":               {link: "rtt=100ms", trouble: func(p *lab.Player) { p.Freeze(400 * ms) }},
		"a long stall":          {link: "rtt=100ms", trouble: func(p *lab.Player) { p.Freeze(5 * second) }},
		"an outage":             {link: "rtt=100ms", trouble: func(p *lab.Player) { p.Outage(4 * second) }},
		"no downlink":           {link: "rtt=100ms", trouble: func(p *lab.Player) { drop(p, false, 200) }},
		"no uplink":             {link: "rtt=100ms", trouble: func(p *lab.Player) { drop(p, true, 200) }},
		"three frames a second": {link: "rtt=100ms", player: lab.PlayerConfig{FrameRate: 3, FramesOnly: true}},
		"past the rewind limit": {link: "rtt=200ms,loss=5%", server: hindcast.ServerConfig{MaxRewind: 200 * ms}},
		"an awful link":         {link: "awful"},
	} {
		t.Run(name, func(t *testing.T) {
			type Lure struct{ Pos geom.Vec3 }
			d := newDuel(t)
			lures := hindcast.NewKind[Lure](d.game)
			d.game.OnStart(func(t *hindcast.Tick) { lures.Spawn(t, Lure{}) })
			lures.Step(func(t *hindcast.Tick, l *Lure) { l.Pos.X, l.Pos.Y = geom.SinCos(3 * float64(t.Now())) })
			d.bodies.Step(func(t *hindcast.Tick, b *Body) {
				for _, l := range lures.All(t.Seen(t.Moment())) {
					b.Pos = l.Pos
				}
			})
			d.startWith(lab.Config{Link: c.link, Seed: 1, Server: c.server})
			p := d.join(c.player)
			if c.trouble != nil {
				c.trouble(p)
			}
			for range 60 {
				d.Run(130 * ms)
				d.tap(p)
			}
			equal(t, "violations", d.Server.Stats().Violations, 0)
			for _, m := range d.wrong {
				if m.Cause == hindcast.CauseRules {
					t.Fatalf("the rules are blamed: %v", m)
				}
			}
		})
	}
}

func TestAReportFromTheFutureLeavesTheClockAlone(t *testing.T) {
	for _, ahead := range []time.Duration{second, time.Minute, time.Hour} {
		d := newDuel(t)
		countPresses(d)
		d.start("rtt=100ms")
		p := d.join(lab.PlayerConfig{})
		lead := p.Client.Predicted().Now() - p.Client.Newest().Now()
		for range 20 {
			d.input.Report(p.Client, p.Now().Add(ahead), func(in *Controls) { in.Fire.Tap() })
			d.Run(50 * ms)
			between(t, "ticks predicted", p.Client.Predicted().Now()-p.Client.Newest().Now(), lead-2, lead+2)
		}
		d.Run(200 * ms)
		equal(t, "presses run", d.real(p).Count, 20)
		d.wantCorrections(0)
	}
}

func TestAReportAfterALongStallIsOfItsOwnTime(t *testing.T) {
	d := newDuel(t)
	countPresses(d)
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	p.Freeze(5 * second)
	d.Run(5*second - ms)
	d.tap(p)
	d.Run(second)
	equal(t, "presses run", d.real(p).Count, 1)
}
