package inspect

import (
	"fmt"
	"io"
	"sync"

	"github.com/hindcast/hindcast/internal/record"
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
	if l := file.Game.Complete(); l != nil {
		return nil, fmt.Errorf("%w: its description of %.64q makes no sense", record.ErrDamaged, l.Name)
	}
	return file, nil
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
