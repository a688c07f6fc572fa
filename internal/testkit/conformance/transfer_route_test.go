package conformance

import (
	"fmt"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// A longer route looks like a queue, and so does a steady one after jitter, whose luckiest round trip was shorter.
func TestATransferFindsItsRateAgainWhenTheRoundTripStaysLonger(t *testing.T) {
	data := noise(1, 2*megabyte)
	took := func(t *testing.T, first, then string, upload bool) time.Duration {
		d := newDepot(t)
		d.start(first)
		p := d.customer(lab.PlayerConfig{})
		d.Run(5 * time.Second)
		must(0, p.SetLink(then))
		start := d.Now()
		if upload {
			d.upload(p, "map", data)
		} else {
			d.send(hindcast.Only(p.View().Me()), "map", data)
		}
		d.await(p, "map", true)
		return d.Now().Sub(start)
	}
	for _, links := range [][2]string{{"rtt=20ms", "rtt=100ms"}, {"rtt=100ms", "rtt=130ms,loss=2%"}, {"rtt=190ms,jitter=30ms", "rtt=190ms"}} {
		for _, upload := range []bool{false, true} {
			t.Run(fmt.Sprint(links, upload), func(t *testing.T) {
				steady, changed := took(t, links[1], links[1], upload), took(t, links[0], links[1], upload)
				t.Logf("%v, and %v if the link had always been so", changed, steady)
				between(t, "the time", changed, 0, steady+10*time.Second)
			})
		}
	}
}
