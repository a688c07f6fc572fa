package conformance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast/lab"
)

// placeLarge makes n actions at once, of which each fills a bundle, and returns how long the server took to run them all.
func (o *office) placeLarge(p *lab.Player, n int) time.Duration {
	o.Helper()
	var placed []Order
	for serial := range n {
		placed = append(placed, Order{serial, strings.Repeat("long", 50)})
		o.place(p, placed[serial])
	}
	o.run = nil
	start := o.Now()
	o.RunUntil(60*second, func() bool { return len(o.run) >= n })
	equal(o, "whether the server ran what was done", slices.Equal(o.run, placed), true)
	return o.Now().Sub(start)
}

func TestActionsThatFillSeveralPacketsRunInTheirOwnTick(t *testing.T) {
	o := newOffice(t)
	o.start("rtt=200ms")
	p := o.join(lab.PlayerConfig{})
	for i := range 5 {
		o.move(p, float64(i%2), 1)
		between(t, "the time taken", o.placeLarge(p, 12), 100*ms, 100*ms+3*tick)
		o.Run(second)
	}
	equal(t, "late commands", o.Report().LateCommandsPct, 0)
	o.wantCorrections(0)
}

// One bundle in each round trip would take 12 of them.
func TestActionsThatFillSeveralPacketsCrossABadLinkTogether(t *testing.T) {
	for link, most := range map[string]time.Duration{
		"rtt=150ms,jitter=20ms,loss=5%": 300 * ms,
		"rtt=100ms,rate=256kbit":        400 * ms,
		"mobile":                        250 * ms,
		"awful":                         1500 * ms,
	} {
		o := newOffice(t)
		o.start(link)
		p := o.join(lab.PlayerConfig{})
		const orders = 20
		var total time.Duration
		for range orders {
			total += o.placeLarge(p, 12)
			o.Run(second)
		}
		t.Logf("%s: %v, at %.0f bytes a second and a round trip of %.0f ms", link, total/orders, o.Report().UpBytesPerS, o.Report().RoundTripMs)
		between(t, link+": the mean time taken", total/orders, 0, most)
		equal(t, "violations", o.Server.Stats().Violations, 0)
		equal(t, "disconnects", o.Report().Disconnects, 0)
	}
}

// Anchors grow as old as they may while nothing is acknowledged, and the parts of each burst arrive in any order.
func TestBundlesOutOfOrderFindTheirAnchors(t *testing.T) {
	o := newOffice(t)
	o.start("rtt=50ms,jitter=5ms")
	p := o.join(lab.PlayerConfig{})
	for quiet := 48; quiet < 64; quiet++ {
		p.Intercept(func(up bool) int {
			if up {
				return 1
			}
			return 0
		})
		o.Run(time.Duration(quiet-4) * tick)
		o.placeLarge(p, 12)
		p.Intercept(nil)
		o.Run(second)
	}
	equal(t, "disconnects", o.Report().Disconnects, 0)
}
