package input

import "testing"

func TestOnlyMendsThatFollowOnArePlausible(t *testing.T) {
	for name, c := range map[string]struct {
		mends []Mend
		want  bool
	}{
		"none":                      {nil, true},
		"a chain":                   {[]Mend{{900, 5, 3}, {400, 2, 1}, {0, 1, 0}}, true},
		"one correction twice":      {[]Mend{{0, 5, 0}, {0, 5, 0}}, false},
		"a correction backward":     {[]Mend{{0, 0, 5}}, false},
		"a later one, weighed less": {[]Mend{{0, 5, 3}, {900, 3, 0}}, false},
		"one that is over":          {[]Mend{{5000, 1, 0}}, false},
	} {
		f := Forecast{Digest: 1, Count: uint8(len(c.mends))}
		copy(f.Mends[:], c.mends)
		if got := f.Plausible(60); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
