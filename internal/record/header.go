package record

import (
	"errors"
	"fmt"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// ErrOtherRules says that a recording was made by a game with another definition.
var ErrOtherRules = errors.New("the recording was made with other rules, so it can be watched but not re-run")

// ErrOtherLibrary says that a recording was made when the same rules gave other results.
var ErrOtherLibrary error = otherLibrary{}

var errClip = errors.New("a killcam has no input, so it can be watched but not re-run")

type otherLibrary struct{}

func (otherLibrary) Error() string {
	return "the library has changed since the recording was made, so it can be watched but not re-run"
}

// Is lets a program that tells only what it can re-run from what it cannot take the two alike.
func (otherLibrary) Is(target error) bool { return target == ErrOtherRules }

// A Header describes a recorded match.
type Header struct {
	// Game has the names and layouts that the frames were written with.
	Game *schema.Game
	// Settings are the match's, but that First is the tick of the first frame.
	Settings state.Settings
	// Library is the version of this module that wrote the file. Before format 3 it is empty.
	Library string
	// Role is the part that the server played when the rules started.
	Role sim.Role
	// Start has the singletons that did not start with the game's own values.
	Start []state.Given

	version  int // of the format
	revision int // of the simulation
	// matchFirst is the match's own First. If the recording starts later, checkpoint reads the match as it then was.
	matchFirst int64
	checkpoint func() (stored.Coder, error)
	// clip says that it is a killcam, whose header has only what a screen needs. Its game is the reader's.
	clip bool
}

func (h *Header) code(c *stored.Coder) {
	s := &h.Settings
	stored.UpTo(c, &s.Rate, clock.MaxRate)
	if !c.Require(s.Rate >= clock.MinRate) {
		return
	}
	stored.Number(c, &s.First)
	c.Require(s.First >= 0 && s.First <= 2*state.MaxFirstTick) // a match that starts at the last may be recorded later
	if c.Reading() {
		h.Game = new(schema.Game)
	}
	if h.clip {
		c.Require(!c.Reading() || len(c.Data()) == 0)
		return
	}
	stored.Number(c, &s.Seed)
	c.Bytes(s.Secret[:])
	stored.UpTo(c, &h.Role, sim.Offline)
	c.Require(h.Role != sim.Client)
	stored.UpTo(c, &s.MaxRewind, s.Rate.Ticks(state.MaxRewind))
	stored.UpTo(c, &s.Extrapolation, s.Rate.Time(state.MaxExtrapolation))
	c.Flags(&s.Unclamped)
	if h.version > 1 {
		stored.Number(c, &h.revision)
	}
	h.Game.Describe(c, schema.Edition(h.version)) // each format so far has had an edition of its own
	if !c.Failed() {
		coder{Coder: c, version: h.version, shelf: new(shelf)}.givens(&h.Start, h.Game.KindLayouts())
	}
	if h.version < 3 {
		h.matchFirst = s.First
	} else if !c.Failed() {
		c.Text(&h.Library)
		stored.Number(c, &h.matchFirst)
		c.Require(h.matchFirst >= 0 && h.matchFirst <= s.First)
		h.audiences(c)
	}
}

// audiences codes who could be sent each kind, which the descriptor leaves to the server. A kind that is read
// is Filtered if it could hide in any way.
func (h *Header) audiences(c *stored.Coder) {
	for _, k := range h.Game.Kinds {
		hideable := k.Hideable()
		c.Flags(&hideable)
		stored.UpTo(c, &k.Audience, schema.Server)
		if c.Reading() {
			k.Filtered = hideable
		}
	}
}

// Rerunnable returns nil if the game has the recorded definition, and else ErrOtherRules with the
// first difference.
func (h *Header) Rerunnable(g *schema.Game) error {
	if h.clip {
		return errClip
	}
	if h.revision != sim.Revision {
		return ErrOtherLibrary
	}
	if h.Game.Version != g.Version {
		return fmt.Errorf("%w: it has version %q, and this is %q", ErrOtherRules, h.Game.Version, g.Version)
	}
	// Both lists end with the steps, so if their lengths differ then so does some pair.
	recorded, current := h.partsNamedAs(g), g.Parts()
	for i := range min(len(recorded), len(current)) {
		switch was, is := recorded[i], current[i]; {
		case was.Name != is.Name:
			return fmt.Errorf("%w: it has %q where these have %s", ErrOtherRules, was.Name, is.Name)
		case was.Hash != is.Hash:
			return fmt.Errorf("%w: they differ in %s", ErrOtherRules, is.Name)
		}
	}
	return nil
}

// partsNamedAs returns the recorded parts, under the new name of each type that g has renamed in its place.
func (h *Header) partsNamedAs(g *schema.Game) []schema.Part {
	before, byName := map[*schema.Layout]string{}, pairing{grids: gridsOf(h.Game, g)}
	rename := func(stored, current []*schema.Layout) {
		for i, index := range byName.types("", stored, current) {
			if index == i {
				before[stored[i]] = stored[i].Name
			}
		}
		for i, l := range stored {
			if _, paired := before[l]; paired {
				schema.Rename(l, current[i].Name, nil)
			}
		}
	}
	rename(h.Game.KindLayouts(), g.KindLayouts())
	rename(h.Game.EventLayouts(), g.EventLayouts())
	rename(h.Game.Messages, g.Messages)
	rename(h.Game.Requests, g.Requests)
	parts := h.Game.Parts()
	for l, name := range before {
		schema.Rename(l, name, nil)
	}
	return parts
}
