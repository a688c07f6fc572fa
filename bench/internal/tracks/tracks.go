// Package tracks reads recorded movement: CSV, plain or gzipped, with a row for each entity in
// each frame. The columns tick, id, x, y, z, yaw and pitch are found by name and others are ignored.
package tracks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/base/textfile"
)

// The grids that recordings lie on.
const (
	StepsPerUnit = 8
	StepsPerTurn = 1 << 16
)

const (
	maxTextBytes = 1 << 30
	maxValue     = 1e12 // far inside what a float64 holds exactly in steps
	maxPreamble  = 1000 // lines before the header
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
	text, err := textfile.Read(r, maxTextBytes)
	if err != nil {
		return nil, err
	}
	byTick, err := readRows(text)
	switch {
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

var columns = []textfile.Column{{"tick"}, {"id"}, {"x"}, {"y"}, {"z"}, {"yaw"}, {"pitch"}}

// findHeader finds the header, which may follow a title.
func findHeader(text string) (textfile.Header, error) {
	closest := textfile.ParseHeader(0, "", columns)
	all := strings.Join(closest.Missing, ",")
	for number, line := range textfile.Lines(text) {
		header := textfile.ParseHeader(number, line, columns)
		if len(header.Missing) == 0 {
			return header, nil
		}
		if len(header.Missing) < len(closest.Missing) {
			closest = header
		}
		if number > maxPreamble {
			break
		}
	}
	return closest, fmt.Errorf("the header lacks %s; it must name the columns %s", strings.Join(closest.Missing, ", "), all)
}

func readRows(text string) (map[int][]Sample, error) {
	header, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	rows, err := textfile.ByEitherMark(header, text, 0, func(decimal rune) ([]row, error) {
		return parseRows(header, text, decimal)
	})
	if err != nil {
		return nil, err
	}
	byTick := map[int][]Sample{}
	for _, r := range rows {
		byTick[r.tick] = append(byTick[r.tick], r.Sample)
	}
	return byTick, nil
}

type row struct {
	tick int
	Sample
}

// parseRows returns, with an error, the rows before it.
func parseRows(header textfile.Header, text string, decimal rune) (rows []row, err error) {
	v := make([]float64, len(columns))
	err = header.Rows(text, func(line int, cells []string) error {
		if err := parse(v, cells, decimal); err != nil {
			return textfile.Errorf(line, "%w", err)
		}
		rows = append(rows, row{int(v[0]), Sample{int(v[1]), v[2], v[3], v[4], v[5], v[6]}})
		return nil
	})
	return rows, err
}

func parse(values []float64, cells []string, decimal rune) error {
	for i, cell := range cells {
		v, ok := textfile.Number(cell, decimal)
		switch {
		case !ok || math.Abs(v) > maxValue:
			return fmt.Errorf("%s is %.40q; want a number like -12%c375, within ±%g", columns[i][0], cell, decimal, maxValue)
		case i < 2 && (v < 0 || v > math.MaxInt32 || v != math.Trunc(v)):
			return fmt.Errorf("%s is %.40q; want a whole number from 0 to %d", columns[i][0], cell, math.MaxInt32)
		}
		values[i] = v
	}
	return nil
}
