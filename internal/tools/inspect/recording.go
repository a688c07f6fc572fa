package inspect

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
)

// A Recording is one match to show.
type Recording struct {
	name string
	live bool

	// mu is held to read the file, and taken whole to add to a live one.
	mu   sync.RWMutex
	file *record.File // nil until a live match has started
}

// Open opens a recording of any game, in any format. The name is shown on the page.
func Open(name string, from io.ReaderAt) (*Recording, error) {
	file, err := open(from)
	if err != nil {
		return nil, err
	}
	return &Recording{name: name, file: file}, nil
}

func open(from io.ReaderAt) (*record.File, error) {
	file, err := record.Open(from)
	if err != nil {
		return nil, err
	}
	for _, k := range file.Game.Kinds {
		if !completeKind(k.Layout) {
			return nil, fmt.Errorf("%w: its description of %.64q makes no sense", record.ErrDamaged, k.Layout.Name)
		}
	}
	values := append(file.Game.EventLayouts(), file.Game.Messages...)
	for _, l := range append(values, file.Game.Input) {
		l.Teleport = -1
		l.Fields = fieldCount(l.Columns)
	}
	return file, nil
}

// completeKind works out what a descriptor leaves to the game's own structs, and reports whether it could.
func completeKind(l *schema.Layout) bool {
	if l.Width() == 0 {
		return false
	}
	l.Teleport = l.Width() - 1
	l.Fields = fieldCount(l.Columns[:l.Teleport])
	l.Twinned = nil
	l.Quats = nil
	for i, c := range l.Columns {
		if c.Twin >= l.Width() {
			return false
		}
		if c.Twin > 0 && l.Columns[c.Twin].Audience == schema.Server {
			l.Twinned = append(l.Twinned, i)
		}
		if c.Blend && axesAt(l, i) == len(axes) {
			l.Quats = append(l.Quats, i)
		}
	}
	// Format 1 does not say whether there is a position. A game may also have plain fields X and Y.
	for i := max(l.Position, 0); i < l.Fields && l.Dims == 0; i++ {
		if n := axesAt(l, i); n == 2 || n == 3 {
			l.Position, l.Dims = i, n
		}
	}
	return l.Position >= 0 && l.Position <= l.Fields-l.Dims && l.Aim >= -1 && (l.Aim < 0 || l.Aim < l.Fields-1)
}

// fieldCount is how many columns come before the first twin.
func fieldCount(columns []schema.Column) int {
	n := len(columns)
	for _, c := range columns {
		if c.Twin > 0 {
			n = min(n, c.Twin)
		}
	}
	return n
}

var axes = [...]string{"X", "Y", "Z", "W"}

// axesAt counts the columns from one on that are named as the axes of one vector.
func axesAt(l *schema.Layout, first int) (n int) {
	prefix, ok := strings.CutSuffix(l.Columns[first].Name, axes[0])
	for ok && n < len(axes) && first+n < l.Fields && l.Columns[first+n].Name == prefix+axes[n] {
		n++
	}
	return n
}

// A Summary is what inspect --json prints.
type Summary struct {
	Game    string `json:"game"`
	Version string `json:"version"`
	// Format is the version of the recording's format.
	Format   int `json:"format"`
	TickRate int `json:"tick_rate"`
	// Ticks were run after FirstTick.
	FirstTick int64    `json:"first_tick"`
	Ticks     int64    `json:"ticks"`
	Seconds   float64  `json:"seconds"`
	Complete  bool     `json:"complete"`
	Kinds     []string `json:"kinds"`
}

// Summary describes a recording that has been opened.
func (r *Recording) Summary() Summary {
	f := r.file
	s := Summary{Game: f.Game.Name, Version: f.Game.Version, Format: f.Format(), TickRate: int(f.Settings.Rate), FirstTick: f.Settings.First,
		Ticks: f.Last - f.Settings.First, Complete: f.Complete, Kinds: []string{}}
	s.Seconds = float64(s.Ticks) / float64(s.TickRate)
	for _, k := range f.Game.Kinds {
		s.Kinds = append(s.Kinds, k.Layout.Name)
	}
	return s
}

func (s Summary) String() string {
	return fmt.Sprintf("%.1f s of %q, in %d ticks", s.Seconds, s.Game, s.Ticks)
}
