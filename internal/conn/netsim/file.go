//go:build !js

package netsim

import (
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hindcast/hindcast/internal/base/textfile"
)

const (
	maxFileBytes = 64 << 20 // before and after gzip
	maxSamples   = 4 << 20
	maxTraceSpan = 366 * 24 * time.Hour

	// maxPreamble is how many lines may come before those that show a file's form.
	maxPreamble = 1000

	mahimahiRTT   = 40 * time.Millisecond
	maxSlotsPerMs = 1000 // 12 Gbit/s, at which a pipe's count of bytes lasts a century
)

// terminalCode matches the colours and the like in a log that was copied from a terminal.
var terminalCode = regexp.MustCompile(`\x1b\[[\d;?]*[A-Za-z]`)

func isFile(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readFile(path string) (Link, error) {
	file, err := os.Open(path)
	if err != nil {
		return Link{}, err
	}
	defer file.Close()
	return readTrace(file)
}

// readTrace tells a file's form from its content, never from its name.
func readTrace(r io.Reader) (Link, error) {
	text, err := textfile.Read(r, maxFileBytes)
	if err != nil {
		return Link{}, err
	}
	text = terminalCode.ReplaceAllLiteralString(text, "")
	firstNumber, first := 0, ""
	for number, line := range textfile.Lines(text) {
		if isBlank(line) {
			continue
		}
		if first == "" {
			firstNumber, first = number, line
		}
		if header := textfile.ParseHeader(number, line, csvColumns); len(header.Missing) == 0 {
			return readCSV(text, header)
		}
		if isPingLine(line) {
			return readPing(text)
		}
		if number-firstNumber > maxPreamble {
			break
		}
	}
	if first == "" {
		return Link{}, errors.New("the file is empty")
	}
	if strings.Trim(first, "0123456789") == "" {
		return readMahimahi(text)
	}
	return Link{}, textfile.Errorf(firstNumber, "%.40q starts none of the forms of a link file: "+
		"a CSV with the header t_ms,rtt_ms, the output of ping, or a Mahimahi trace", first)
}

func isBlank(line string) bool { return line == "" || line[0] == '#' }

func errTooLong(number int) error {
	return textfile.Errorf(number, "the trace is longer than the limit of %d samples or one year", maxSamples)
}

func readMahimahi(text string) (Link, error) {
	var slots []time.Duration
	var last time.Duration
	lastNumber := 0
	for number, line := range textfile.Lines(text) {
		if isBlank(line) {
			continue
		}
		ms, err := strconv.ParseUint(line, 10, 64)
		if err != nil {
			return Link{}, textfile.Errorf(number, "%.40q is not a whole number of milliseconds, as each line of a Mahimahi trace is", line)
		}
		if ms > uint64(maxTraceSpan.Milliseconds()) || len(slots) == maxSamples {
			return Link{}, errTooLong(number)
		}
		at := time.Duration(ms) * time.Millisecond
		if at < last {
			return Link{}, textfile.Errorf(number, "time goes back from %d to %d, which a Mahimahi trace's cannot; "+
				"round trips need a CSV with the header t_ms,rtt_ms", last.Milliseconds(), ms)
		}
		slots = append(slots, at)
		last = at
		lastNumber = number
	}
	if last == 0 {
		return Link{}, textfile.Errorf(lastNumber, "a Mahimahi trace must end later than 0 ms")
	}
	if int64(len(slots)) > maxSlotsPerMs*last.Milliseconds() {
		return Link{}, textfile.Errorf(lastNumber, "a Mahimahi trace may average at most %d packets a millisecond", maxSlotsPerMs)
	}
	return Link{RTT: mahimahiRTT, capacity: &capacityTrace{slots: slots}}, nil
}

// delayLink makes a link of samples that are in order and start at zero. The last one lasts as
// long as the median one.
func delayLink(samples []sample) (Link, error) {
	if !slices.ContainsFunc(samples, func(s sample) bool { return s.rtt != lost }) {
		return Link{}, errors.New("the file has no round trip in it: every probe was lost")
	}
	var gaps []time.Duration
	for i := 1; i < len(samples); i++ {
		if gap := samples[i].at - samples[i-1].at; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	period := samples[len(samples)-1].at + medianGap(gaps)
	return Link{delays: &delayTrace{samples: samples, period: period}}, nil
}

// medianGap sorts gaps and returns the middle one, or a second if there are none.
func medianGap(gaps []time.Duration) time.Duration {
	if len(gaps) == 0 {
		return time.Second
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}
