// Package tracks reads recorded movement: CSV, plain or gzipped, with a row for each entity in
// each frame. The columns tick, id, x, y, z, yaw and pitch are found by name and others are ignored.
package tracks

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The grids that recordings lie on.
const (
	StepsPerUnit = 8
	StepsPerTurn = 1 << 16
)

const (
	maxTextBytes = 1 << 30 // after unzipping
	maxValue     = 1e12    // far inside what a float64 holds exactly in steps
	headerBytes  = 4096    // the header must start within these
)

// A Sample is one entity in one frame. Angles are in degrees.
type Sample struct {
	ID                  int
	X, Y, Z, Yaw, Pitch float64
}

// Steps returns x, y, z, yaw and pitch in steps of their grids, with yaw in [0, StepsPerTurn).
func (s Sample) Steps() [5]int64 {
	const perDegree = StepsPerTurn / 360.0
	round := func(v float64) int64 { return int64(math.Round(v)) }
	return [5]int64{
		round(s.X * StepsPerUnit), round(s.Y * StepsPerUnit), round(s.Z * StepsPerUnit),
		round(s.Yaw*perDegree) & (StepsPerTurn - 1), round(s.Pitch * perDegree),
	}
}

// A Frame is the entities that exist at one tick, by rising ID.
type Frame struct {
	Tick    int
	Samples []Sample
}

// Load reads the file at path.
func Load(path string) ([]Frame, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	frames, err := Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return frames, nil
}

// Read returns the frames by rising tick, whatever the order of the rows. There is at least one.
func Read(r io.Reader) ([]Frame, error) {
	in := bufio.NewReader(r)
	r = in
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		z, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("unzipping: %w", err)
		}
		r = z
	}
	limited := &io.LimitedReader{R: r, N: maxTextBytes}
	t, err := newTable(transform.NewReader(limited, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	if err != nil {
		return nil, err
	}
	byTick, err := t.rows()
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("the text is over %d bytes long", maxTextBytes)
	case err != nil:
		return nil, err
	case len(byTick) == 0:
		return nil, errors.New("there are no rows after the header")
	}
	frames := make([]Frame, 0, len(byTick))
	for _, tick := range slices.Sorted(maps.Keys(byTick)) {
		samples := byTick[tick]
		slices.SortFunc(samples, func(a, b Sample) int { return cmp.Compare(a.ID, b.ID) })
		for i, s := range samples[1:] {
			if s.ID == samples[i].ID {
				return nil, fmt.Errorf("id %d has two rows at tick %d", s.ID, tick)
			}
		}
		frames = append(frames, Frame{tick, samples})
	}
	return frames, nil
}

var names = [...]string{"tick", "id", "x", "y", "z", "yaw", "pitch"}

// A table is CSV whose header has been read.
type table struct {
	csv    *csv.Reader
	places [len(names)]int
	width  int // of the header, less empty names at its end
}

// newTable finds the header, which may follow a title, and takes the separator from it.
func newTable(r io.Reader) (*table, error) {
	in := bufio.NewReaderSize(r, headerBytes)
	start, err := in.Peek(headerBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.ContainsRune(start, '\r') && !bytes.ContainsRune(start, '\n') {
		return nil, errors.New("the lines end in CR alone; save the file with LF or CRLF")
	}
	closest := names[:]
	for _, comma := range ",;\t|" {
		t := &table{csv: newCSV(bytes.NewReader(start), comma)}
		for records := 1; ; records++ {
			header, err := t.csv.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			if missing := t.place(header); len(missing) > 0 {
				if len(missing) < len(closest) {
					closest = missing
				}
				continue
			}
			t.csv = newCSV(in, comma)
			for range records {
				header, _ = t.csv.Read() // the lines above the header need not be CSV
			}
			return t, checkUnique(header)
		}
	}
	return nil, fmt.Errorf("the header lacks %s; it must name the columns %s",
		strings.Join(closest, ", "), strings.Join(names[:], ","))
}

func newCSV(r io.Reader, comma rune) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma = comma
	c.FieldsPerRecord = -1
	c.ReuseRecord = true
	c.TrimLeadingSpace = comma != '\t'
	return c
}

func named(name string) func(string) bool {
	return func(field string) bool { return strings.EqualFold(strings.TrimSpace(field), name) }
}

// place looks for the columns in a record, and returns the names that it lacks.
func (t *table) place(header []string) (missing []string) {
	t.width = len(trim(header))
	for i, name := range names {
		t.places[i] = slices.IndexFunc(header, named(name))
		if t.places[i] < 0 {
			missing = append(missing, name)
		}
	}
	return missing
}

func checkUnique(header []string) error {
	for _, name := range names {
		if first := slices.IndexFunc(header, named(name)); slices.ContainsFunc(header[first+1:], named(name)) {
			return fmt.Errorf("the header names %s twice", name)
		}
	}
	return nil
}

// trim drops the empty fields at the end of a record.
func trim(record []string) []string {
	for len(record) > 0 && strings.TrimSpace(record[len(record)-1]) == "" {
		record = record[:len(record)-1]
	}
	return record
}

func (t *table) rows() (map[int][]Sample, error) {
	byTick := map[int][]Sample{}
	for {
		record, err := t.csv.Read()
		if errors.Is(err, io.EOF) {
			return byTick, nil
		}
		if err != nil {
			return nil, fmt.Errorf("reading the rows: %w", err)
		}
		record = trim(record)
		if len(record) == 0 {
			continue
		}
		v, err := t.parse(record)
		if err != nil {
			line, _ := t.csv.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		byTick[int(v[0])] = append(byTick[int(v[0])], Sample{int(v[1]), v[2], v[3], v[4], v[5], v[6]})
	}
}

func (t *table) parse(record []string) (values [len(names)]float64, err error) {
	if len(record) > t.width {
		return values, fmt.Errorf("%d fields, but the header has %d", len(record), t.width)
	}
	for i, place := range t.places {
		if place >= len(record) {
			return values, fmt.Errorf("%s is missing", names[i])
		}
		v, err := strconv.ParseFloat(strings.TrimSpace(record[place]), 64)
		switch {
		case err != nil || !(math.Abs(v) <= maxValue):
			return values, fmt.Errorf("%s is %.40q; want a number like -12.375, within ±%g", names[i], record[place], maxValue)
		case i < 2 && (v < 0 || v > math.MaxInt32 || v != math.Trunc(v)):
			return values, fmt.Errorf("%s is %.40q; want a whole number from 0 to %d", names[i], record[place], math.MaxInt32)
		}
		values[i] = v
	}
	return values, nil
}
