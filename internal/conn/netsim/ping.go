//go:build !js

package netsim

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/base/textfile"
)

// Lines are known by their shape, so that any language and code page will do.
var (
	// A reply's time is a number with a unit, last on its line or before the TTL. A sequence number and
	// a TTL, whose names end in q and l, are none. Summaries have a space after their "=".
	pingTime = regexp.MustCompile(`[^qlL=<]([=<])(\d+(?:[.,]\d+)?)[ \x{a0}]?(?:ms\b|[^\s\d=<.,][^\s=<]*(?: TTL| \(|$))`)
	pingSeq  = regexp.MustCompile(`\b(?:icmp_[sr]eq[= ]|seq=)(\d{1,9})\b`)
	pingTTL  = regexp.MustCompile(`\b(?:ttl|hlim)=\d+ .*=|\btime=`)
	// What Linux's -D, macOS's --apple-time or a tool such as ts puts before a line.
	pingStamp = regexp.MustCompile(`^(?:\[(\d{1,10}(?:[.,]\d+)?)\]|[\w\-/ .,\[]{0,24}?(\d\d?):(\d\d):(\d\d)([.,]\d+)?(?:Z|[+-][\d:]+)?[\]:]?(?:\s|$))\s*`)
	pingStart = regexp.MustCompile(`^PING6?[ (]`)
	// How many were sent and received, before a percentage.
	pingSummary = regexp.MustCompile(`^\D*(\d{1,9})\D+(\d{1,9})\D.*%`)
)

func isPingLine(line string) bool {
	return pingSeq.MatchString(line) || strings.Contains(line, ":") && pingTime.MatchString(line)
}

func withoutStamp(line string) string { return line[len(pingStamp.FindString(line)):] }

// A probe is one echo request.
type probe struct {
	rtt     time.Duration
	sent    time.Duration // on the clock of the file's timestamps
	stamped bool
}

// A pingLog gathers the probes of one or more runs of a ping that numbers them.
type pingLog struct {
	probes []probe

	// Of the current run:
	first    int  // index of its first probe
	firstSeq int  // that probe's number
	replies  int  // probes answered
	headed   bool // its opening line is in the file
}

func readPing(text string) (Link, error) {
	if !pingSeq.MatchString(text) {
		return readWindowsPing(text)
	}
	var log pingLog
	for number, line := range textfile.Lines(text) {
		if isBlank(line) {
			continue
		}
		if err := log.readNumbered(number, line); err != nil {
			return Link{}, err
		}
	}
	return delayLink(probeSamples(log.probes))
}

// readNumbered reads a line from Linux, macOS or the BSDs. Probes are known by their numbers, so
// a missing one is lost, a reply after its timeout counts, and warnings need no understanding.
func (l *pingLog) readNumbered(number int, line string) error {
	bare := withoutStamp(line)
	if pingStart.MatchString(bare) {
		l.startRun(true)
		return nil
	}
	if m := pingSummary.FindStringSubmatch(bare); m != nil && !pingSeq.MatchString(bare) && !strings.HasPrefix(bare, "-") {
		// Only the summary tells of probes lost at the end, and only if no replies were cut out.
		var err error
		if atoi(m[2]) == l.replies && l.replies > 0 {
			err = l.extend(number, l.first+atoi(m[1]))
		}
		l.startRun(false)
		return err
	}
	m := pingSeq.FindStringSubmatch(line)
	if m == nil || strings.HasSuffix(line, "!)") { // so a duplicate is marked
		return nil
	}
	index := l.indexOf(atoi(m[1]))
	const farBack = 16 // further than an unmarked duplicate is likely to be
	rtt, answered, err := replyTime(number, line)
	if err != nil {
		return err
	}
	if index < l.first || (answered && index < len(l.probes)-farBack && l.probes[index].rtt != lost) {
		return textfile.Errorf(number, "sequence number %s goes back; keep the PING line that starts each run", m[1])
	}
	if err := l.extend(number, index+1); err != nil {
		return err
	}
	if p := &l.probes[index]; answered && p.rtt == lost {
		received, stamped := stampOf(line)
		*p = probe{rtt: rtt, sent: received - rtt, stamped: stamped}
		l.replies++
	}
	return nil
}

// startRun begins another run of ping in the same log, under a PING line if headed.
func (l *pingLog) startRun(headed bool) {
	l.first = len(l.probes)
	l.replies = 0
	l.headed = headed
}

// indexOf places a sequence number, which wraps at 16 bits, next to the run's latest.
func (l *pingLog) indexOf(seq int) int {
	if len(l.probes) == l.first {
		l.firstSeq = seq
		if l.headed {
			l.firstSeq = min(seq, 1) // Linux counts from 1 and is silent about losses
		}
		return l.first + seq - l.firstSeq
	}
	latest := len(l.probes) - 1
	return latest + int(int16(seq-(l.firstSeq+latest-l.first)))
}

// extend adds lost probes until there are count.
func (l *pingLog) extend(number, count int) error {
	if count > maxSamples {
		return errTooLong(number)
	}
	for len(l.probes) < count {
		l.probes = append(l.probes, probe{rtt: lost})
	}
	return nil
}

// replyTime returns the round trip on a reply's line. Windows's "<1ms" counts as half of that.
func replyTime(number int, line string) (rtt time.Duration, found bool, err error) {
	m := pingTime.FindStringSubmatch(line)
	if m == nil {
		if pingTTL.MatchString(line) {
			err = textfile.Errorf(number, "the reply's time in %.80q is not a number of milliseconds", line)
		}
		return 0, false, err
	}
	rtt, ok := parseMillis(strings.Replace(m[2], ",", ".", 1), '.')
	if !ok || rtt > MaxDelay {
		return 0, false, textfile.Errorf(number, "a round trip of %.40s ms is over the limit of %d", m[2], MaxDelay.Milliseconds())
	}
	if m[1] == "<" {
		rtt /= 2
	}
	return rtt, true, nil
}

// stampOf returns when a line was printed.
func stampOf(line string) (time.Duration, bool) {
	m := pingStamp.FindStringSubmatch(line)
	if m == nil || m[1] == "" && m[5] == "" { // whole seconds are too coarse to time probes by
		return 0, false
	}
	text := strings.Replace(m[1], ",", ".", 1) + "s"
	if m[1] == "" {
		text = m[2] + "h" + m[3] + "m" + m[4] + "." + m[5][1:] + "s"
	}
	stamp, err := time.ParseDuration(text)
	return stamp, err == nil
}

// atoi reads digits that a pattern has already checked.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// probeSamples times the probes. Timestamps give the gaps between stamped probes, and the usual
// gap serves for the rest. Gaps within 2% of it are ping's own timer wandering, and are evened out,
// so that a log reads the same with and without timestamps.
func probeSamples(probes []probe) []sample {
	gapAfter := make([]time.Duration, len(probes))
	var measured []time.Duration
	previous := -1
	for i, p := range probes {
		if !p.stamped {
			continue
		}
		if previous >= 0 {
			// A step back or of over an hour is the clock being set, or a pause between runs.
			if gap := (p.sent - probes[previous].sent) / time.Duration(i-previous); gap > 0 && gap <= time.Hour {
				measured = append(measured, gap)
				for j := previous; j < i; j++ {
					gapAfter[j] = gap
				}
			}
		}
		previous = i
	}
	usual := medianGap(measured)
	unit := time.Duration(1)
	for unit*100 <= usual {
		unit *= 10
	}
	usual = usual.Round(unit) // two significant digits

	samples := make([]sample, len(probes))
	var at time.Duration
	for i, gap := range gapAfter {
		samples[i] = sample{at: at, rtt: probes[i].rtt}
		if gap == 0 || (gap-usual).Abs() <= usual/50 {
			gap = usual
		}
		at = min(at+gap, maxTraceSpan)
	}
	return samples
}
