//go:build !js

package netsim

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/base/textfile"
)

// Windows numbers no probes, and prints one line for each, between an opening line and a summary whose
// title ends in a colon too. So whatever lies there and is not a reply is a loss, in any words.

// windowsCounts matches the summary's sent, received and lost.
var windowsCounts = regexp.MustCompile(`^[^=]*= (\d{1,9})[^=]*= (\d{1,9})[^=]*= (\d{1,9})`)

// A pingRun is the lines that may be the probes of one run.
type pingRun struct {
	lines []probeLine
	// headed and titled say that they follow an opening line, and that a summary's title follows them.
	headed, titled bool
}

type probeLine struct {
	probe
	number int
	text   string
}

func (l probeLine) answered() bool { return l.rtt != lost }

func readWindowsPing(text string) (Link, error) {
	var probes []probe
	var run, ended pingRun
	finish := func(sent int) error {
		more, err := ended.probes(sent)
		probes, ended = append(probes, more...), pingRun{}
		return err
	}
	for number, line := range textfile.Lines(text) {
		bare := withoutStamp(line)
		rtt, answered, err := replyTime(number, bare)
		counts := windowsCounts.FindStringSubmatch(bare)
		switch {
		case err != nil, isBlank(bare), strings.ContainsAny(bare[:1], "^`"), strings.HasSuffix(bare, ">"):
		case len(probes)+len(run.lines) >= maxSamples:
			err = errTooLong(number)
		case answered:
			received, stamped := stampOf(line)
			run.lines = append(run.lines, probeLine{probe{rtt, received - rtt, stamped}, number, bare})
		case strings.HasSuffix(bare, ":"), strings.HasSuffix(bare, "："):
			err = finish(0)
			ended, run = run, pingRun{headed: true}
			ended.titled = true
		case counts != nil && atoi(counts[1]) == atoi(counts[2])+atoi(counts[3]):
			err = finish(atoi(counts[1]))
			run = pingRun{}
		default:
			run.lines = append(run.lines, probeLine{probe{rtt: lost}, number, bare})
		}
		if err != nil {
			return Link{}, err
		}
	}
	for range 2 {
		if err := finish(0); err != nil {
			return Link{}, err
		}
		ended = run
	}
	return delayLink(probeSamples(probes))
}

// probes takes how many the summary says were sent, or 0.
func (r *pingRun) probes(sent int) (probes []probe, err error) {
	first := slices.IndexFunc(r.lines, probeLine.answered)
	if first < 0 && (sent == 0 || sent != len(r.lines)) { // a title, a prompt, or the rest of a summary
		return nil, nil
	}
	last := len(r.lines) - 1
	for last > first && !r.lines[last].answered() {
		last--
	}
	times := map[string]int{}
	for _, l := range r.lines {
		times[l.text]++
	}
	for i, l := range r.lines {
		bounded := r.headed || i >= first && (i <= last || r.titled)
		switch {
		case l.answered(), sent == len(r.lines):
		case i < first && !r.headed && strings.Contains(l.text, "ping "): // the command
			continue
		case sent > 0 && len(r.lines) > sent && times[l.text] == 1:
			return nil, textfile.Errorf(l.number, "%.60q may be a lost probe, but the summary counts only %d; delete what ping did not print", l.text, sent)
		case !bounded && times[l.text] == 1:
			return nil, textfile.Errorf(l.number, "%.60q may be a lost probe or a note; delete it, or keep ping's opening line", l.text)
		}
		probes = append(probes, l.probe)
	}
	return probes, nil
}
