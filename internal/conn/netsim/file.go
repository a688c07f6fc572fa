//go:build !js

package netsim

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 64 << 20 // before and after gzip
	maxLineBytes = 64 << 10
	maxSamples   = 4 << 20
	maxTraceSpan = 366 * 24 * time.Hour

	// maxPreamble is how many lines may come before those that show a file's form.
	maxPreamble = 1000

	mahimahiRTT   = 40 * time.Millisecond
	maxSlotsPerMs = 1000 // 12 Gbit/s, at which a pipe's count of bytes lasts a century
)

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
	text, err := readText(r)
	if err != nil {
		return Link{}, err
	}
	firstNumber, first := 0, ""
	for number, line := range lines(text) {
		if isBlank(line) {
			continue
		}
		if first == "" {
			firstNumber, first = number, line
		}
		if header, ok := findHeader(number, line); ok {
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
	return Link{}, lineErrorf(firstNumber, "%.40q starts none of the forms of a link file: "+
		"a CSV with the header t_ms,rtt_ms, the output of ping, or a Mahimahi trace", first)
}

// readText undoes gzip and what a byte-order mark names, and makes every line end in "\n".
func readText(r io.Reader) (string, error) {
	data, err := readBounded(r)
	if err != nil {
		return "", err
	}
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = readBounded(unzipped)
		}
		if err != nil {
			return "", fmt.Errorf("unpacking gzip: %w", err)
		}
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	// Windows ping ends lines with two carriage returns when its output is redirected.
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(string(data))
	for number, line := range lines(text) {
		if strings.Contains(line, "\x00") {
			return "", lineErrorf(number, "binary data; save a spreadsheet as CSV, save UTF-16 with a byte-order mark, and unpack any archive but gzip")
		}
		if len(line) > maxLineBytes {
			return "", lineErrorf(number, "longer than %d KiB", maxLineBytes>>10)
		}
	}
	return text, nil
}

func readBounded(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", maxFileBytes>>20)
	}
	return data, err
}

// lines yields each line's number, from 1, and its text without the space around it.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if !yield(number, strings.TrimSpace(line)) {
				return
			}
		}
	}
}

func isBlank(line string) bool { return line == "" || line[0] == '#' }

func lineErrorf(number int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", number, fmt.Errorf(format, args...))
}

func errTooLong(number int) error {
	return lineErrorf(number, "the trace is longer than the limit of %d samples or one year", maxSamples)
}

func readMahimahi(text string) (Link, error) {
	var slots []time.Duration
	var last time.Duration
	lastNumber := 0
	for number, line := range lines(text) {
		if isBlank(line) {
			continue
		}
		ms, err := strconv.ParseUint(line, 10, 64)
		if err != nil {
			return Link{}, lineErrorf(number, "%.40q is not a whole number of milliseconds, as each line of a Mahimahi trace is", line)
		}
		if ms > uint64(maxTraceSpan.Milliseconds()) || len(slots) == maxSamples {
			return Link{}, errTooLong(number)
		}
		at := time.Duration(ms) * time.Millisecond
		if at < last {
			return Link{}, lineErrorf(number, "time goes back from %d to %d, which a Mahimahi trace's cannot; "+
				"round trips need a CSV with the header t_ms,rtt_ms", last.Milliseconds(), ms)
		}
		slots = append(slots, at)
		last = at
		lastNumber = number
	}
	if last == 0 {
		return Link{}, lineErrorf(lastNumber, "a Mahimahi trace must end later than 0 ms")
	}
	if int64(len(slots)) > maxSlotsPerMs*last.Milliseconds() {
		return Link{}, lineErrorf(lastNumber, "a Mahimahi trace may average at most %d packets a millisecond", maxSlotsPerMs)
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
