package netsim

import (
	"strings"
	"testing"
	"time"
)

const ms = time.Millisecond

var epoch = time.Unix(1_700_000_000, 0)

func mustParse(t testing.TB, spec string) Link {
	t.Helper()
	link, err := Parse(spec)
	if err != nil {
		t.Fatal(err)
	}
	return link
}

func TestParseListsAndProfiles(t *testing.T) {
	for spec, want := range map[string]Link{
		"": {}, "perfect": {}, "loss=0,rate=0,rtt=0": {},
		"rtt=150ms,jitter=20ms,loss=5%,dup=1%,reorder=2%,rate=256kbit,burst=4": {
			RTT: 150 * ms, Jitter: 20 * ms, Loss: 0.05, Dup: 0.01, Reorder: 0.02, RateBitsPerS: 256000, Burst: 4,
		},
		" RTT = 1.5 s, rate=2.5Mbit/s,": {RTT: 1500 * ms, RateBitsPerS: 2500000},
		"LAN,loss=10%,jitter=0":         {RTT: 2 * ms, Loss: 0.1},
	} {
		if got := mustParse(t, spec); got != want {
			t.Errorf("%q is %+v, want %+v", spec, got, want)
		}
	}
	for _, p := range profiles {
		if mustParse(t, p.name) != mustParse(t, p.list) {
			t.Errorf("profile %s differs from its list", p.name)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for spec, want := range map[string]string{
		"rtt=150": "unit", "rtt=-1ms": "from 0", "jitter=9h": "10 minutes", "loss=0.5": "percentage",
		"loss=101%": "percentage", "dup=nan%": "percentage", "rate=256": "kbit", "rate=1bit": "kbit",
		"ping=5ms": "unknown key", "rtt=1ms,rtt=2ms": "twice", "rtt=1ms,wifi": "key=value",
		"burst=4": "needs loss", "loss=1%,burst=0.5": "in a row", "wify": "wifi", "missing.csv,loss=1%": "no such file",
	} {
		if _, err := Parse(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want an error with %q", spec, err, want)
		}
	}
}

// exercise fails if a link delivers a packet before it was sent.
func exercise(t *testing.T, link Link) {
	for _, d := range run(link, 1, 20, 700*ms, 1200) {
		if d.delay < 0 {
			t.Fatalf("delay of %v", d.delay)
		}
	}
}

func FuzzList(f *testing.F) {
	f.Add("rtt=150ms,jitter=20ms,loss=5%,dup=1%,reorder=2%,rate=256kbit,burst=4")
	f.Add("loss=100%,burst=10000,rate=1kbps")
	f.Fuzz(func(t *testing.T, spec string) {
		_, list := splitSpec(spec) // the rest could name any file
		var link Link
		if link.apply(list) == nil {
			exercise(t, link)
		}
	})
}
