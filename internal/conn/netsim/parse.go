package netsim

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strconv"
	"strings"
	"time"
)

// profiles are the named links, each as the list that it stands for.
var profiles = []struct{ name, list string }{
	{"perfect", ""},
	{"lan", "rtt=2ms,jitter=0.5ms"},
	{"broadband", "rtt=30ms,jitter=2ms,loss=0.1%"},
	{"wifi", "rtt=50ms,jitter=12ms,loss=1%,burst=2"},
	{"mobile", "rtt=100ms,jitter=25ms,loss=2%,burst=3,reorder=0.5%,rate=5mbit"},
	{"overseas", "rtt=250ms,jitter=10ms,loss=1%"},
	{"satellite", "rtt=600ms,jitter=20ms,loss=1%,rate=2mbit"},
	{"awful", "rtt=300ms,jitter=60ms,loss=15%,burst=3,dup=2%,reorder=5%,rate=512kbit"},
}

// Profiles lists the names of the profiles, separated by commas, for help texts.
func Profiles() string {
	names := make([]string, len(profiles))
	for i, p := range profiles {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}

// Parse reads a list such as "rtt=150ms,jitter=20ms,loss=5%", a profile's name or a file's path.
// A name or path may be followed by a list that overrides it. The empty string is a perfect link.
func Parse(spec string) (Link, error) {
	link, err := parse(strings.TrimSpace(spec))
	if err != nil {
		return Link{}, fmt.Errorf("link %.200q: %w", spec, err)
	}
	return link, nil
}

func parse(spec string) (Link, error) {
	base, list := splitSpec(spec)
	if list != "" && isFile(spec) { // a path with "=" in it
		base, list = spec, ""
	}
	link, err := parseBase(base)
	if err != nil {
		return Link{}, err
	}
	if err := link.apply(list); err != nil {
		return Link{}, err
	}
	if link.Burst > 1 && link.Loss == 0 && base == "" {
		return Link{}, errors.New("burst says how losses cluster, so it needs loss too, as in loss=5%,burst=4")
	}
	return link, nil
}

// splitSpec cuts spec before its first item that looks like key=value.
func splitSpec(spec string) (base, list string) {
	offset := 0
	for item := range strings.SplitSeq(spec, ",") {
		if key, _, ok := strings.Cut(item, "="); ok && !strings.ContainsAny(key, `/\`) {
			return strings.TrimSpace(spec[:max(offset-1, 0)]), spec[offset:]
		}
		offset += len(item) + 1
	}
	return spec, ""
}

func parseBase(base string) (Link, error) {
	var link Link
	if base == "" {
		return link, nil
	}
	for _, p := range profiles {
		if strings.EqualFold(base, p.name) {
			err := link.apply(p.list)
			return link, err
		}
	}
	link, err := readFile(base)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("no such file, and neither a list such as rtt=100ms,loss=5%% nor a profile (%s)", Profiles())
	}
	return link, err
}

// apply sets the keys that list names.
func (l *Link) apply(list string) error {
	seen := map[string]bool{}
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		key, value, ok := strings.Cut(strings.ToLower(item), "=")
		if !ok {
			return fmt.Errorf("%.40q is not key=value", item)
		}
		key = strings.TrimSpace(key)
		if seen[key] {
			return fmt.Errorf("%s is given twice", key)
		}
		seen[key] = true
		if err := l.set(key, strings.TrimSpace(value)); err != nil {
			return fmt.Errorf("%.40q: %w", item, err)
		}
	}
	return nil
}

func (l *Link) set(key, value string) (err error) {
	switch key {
	case "rtt":
		l.RTT, err = parseDelay(value)
	case "jitter":
		l.Jitter, err = parseDelay(value)
	case "loss":
		l.Loss, err = parseShare(value)
	case "dup":
		l.Dup, err = parseShare(value)
	case "reorder":
		l.Reorder, err = parseShare(value)
	case "rate":
		l.RateBitsPerS, err = parseRate(value)
	case "burst":
		var ok bool
		l.Burst, ok = parseWithin(value, 1, 10000)
		if !ok {
			err = errors.New("want the mean number of packets lost in a row, from 1 to 10000")
		}
	default:
		err = errors.New("unknown key; the keys are rtt, jitter, loss, burst, dup, reorder and rate")
	}
	return err
}

func parseWithin(s string, low, high float64) (float64, bool) {
	v, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	return v, err == nil && v >= low && v <= high
}

func parseDelay(s string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ReplaceAll(s, " ", ""))
	if err != nil || d < 0 || d > MaxDelay {
		return 0, errors.New("want a time with its unit, such as 80ms, from 0 to 10 minutes")
	}
	return d, nil
}

// parseShare insists on the percent sign, because a bare 0.5 could mean 0.5% or 50%.
func parseShare(s string) (float64, error) {
	number, isPercent := strings.CutSuffix(s, "%")
	v, ok := parseWithin(number, 0, 100)
	if !ok || (!isPercent && v != 0) {
		return 0, errors.New("want a percentage from 0% to 100%, such as 5%")
	}
	return v / 100, nil
}

func parseRate(s string) (int64, error) {
	if s == "0" {
		return 0, nil
	}
	number, ok := strings.CutSuffix(strings.TrimSuffix(s, "/s"), "bit")
	if !ok {
		number, ok = strings.CutSuffix(s, "bps")
	}
	scale := 1.0
	if n := len(number) - 1; n > 0 {
		if i := strings.IndexByte("kmg", number[n]); i >= 0 {
			number, scale = number[:n], [...]float64{1e3, 1e6, 1e9}[i]
		}
	}
	v, inRange := parseWithin(number, 1e3/scale, 1e12/scale)
	if !ok || !inRange {
		return 0, errors.New("want bits a second from 1kbit to 1000gbit, such as 256kbit or 2mbit, or 0 for no limit")
	}
	return int64(math.Round(v * scale)), nil
}
