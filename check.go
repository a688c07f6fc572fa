package hindcast

import (
	"context"
	"fmt"
	"time"

	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/sim"
)

// A Verification is the result of re-running a recording.
type Verification struct {
	// Ticks counts those that were re-run, and Mismatches those that differed from the recording. One fault usually
	// makes all later ticks differ.
	Ticks, Mismatches int64
	// First is the earliest mismatch, or nil.
	First *Mismatch
}

// A Mismatch is the first difference between a recorded tick and the same tick run again.
type Mismatch struct {
	Tick int64
	// Entity is the one that differs, or that emitted the event that does. It may be zero.
	Entity ID
	// Kind is the name of the struct of an entity, event or message. Field is the first that differs,
	// such as "Pos.X", and is empty if one run had no such thing. Both are empty if the difference is
	// elsewhere: in waiting effects, audiences, players' groups, kicks or the end of the match.
	Kind, Field string
	// Recorded and Rerun are the field's two values, or else "present" and "absent", or two hashes.
	Recorded, Rerun string
	// Setup, if not empty, names the struct of a [Setup] that is the cause: the rules keep state in what it built.
	Setup string
}

// Error gives the whole report on one line.
func (m *Mismatch) Error() string {
	name := m.Kind
	switch {
	case m.Kind == "":
		name = "the hash of effects, audiences and players"
	case m.Field != "":
		name += "." + m.Field
	}
	if m.Entity != 0 {
		name += fmt.Sprintf(" of entity %d", m.Entity)
	}
	text := fmt.Sprintf("tick %d: %s was %s, and %s when run again", m.Tick, name, m.Recorded, m.Rerun)
	if m.Setup != "" {
		text += " with setup " + m.Setup + " built anew; the rules keep state in it, which no client can roll back, so make it a Resource"
	}
	return text
}

// Verify runs the match again from its recorded input, and compares every tick with the recorded one.
// The rules run once for each tick, just as they did on the server, with the same [Tick.Seen], so whatever they log
// or count is repeated. It does not disturb [Replay.View].
//
// Mismatches are not an error. With an error, the result covers the ticks before it. A recording that
// cannot be re-run gives [ErrOtherRules] or [ErrOtherLibrary].
func (r *Replay) Verify(ctx context.Context) (Verification, error) {
	v, _, err := r.rerun(ctx, 1, false, nil)
	return v, err
}

// How hard Check tries. Go ranges over a map of two keys in the same order seven times in eight, so
// a fault that has one chance to show needs many runs. Small matches get them; large ones have many
// chances.
const (
	checkEntityTicks = 500_000
	maxCheckPasses   = 50
	clockGap         = time.Second
	// setupRebuilds is how often a setup that the rules change is built anew, to see whether that matters.
	setupRebuilds = 100
)

// Check looks for rules that are not deterministic: that keep state outside the game's structs, range
// over a map, or read the wall clock or a global random source. It returns the first [*Mismatch] that it
// finds, another error if it could not look, or nil.
//
// It is stricter than [Replay.Verify]. Each tick is run twice in a row, in two worlds, so that each meets what the
// other left in a captured variable. A small match is then checked again, up to 50 times, as the order of a map
// often agrees by chance. The last pass starts a second after Check was called, to catch a clock that is read in
// whole seconds. To catch one read in hours or days, call Check inside [testing/synctest.Test], where the year is
// 2000 and there is no wait.
//
// If the rules have changed what a [Setup] built, the match is also run with that built anew now and then.
// A cache passes, and a physics world that remembers does not.
func (r *Replay) Check(ctx context.Context) error {
	later := time.NewTimer(clockGap)
	defer later.Stop()
	pass := func() (work int64, err error) {
		v, work, err := r.rerun(ctx, 2, true, nil)
		if v.First != nil {
			return work, v.First
		}
		return work, err
	}
	for n, spent := 1, int64(0); n < maxCheckPasses && spent < checkEntityTicks; n++ {
		work, err := pass()
		spent += work
		if err != nil {
			return err
		}
	}
	if err := r.checkSetups(ctx); err != nil {
		return err
	}
	select {
	case <-later.C:
	case <-ctx.Done():
	}
	_, err := pass()
	return err
}

// checkSetups looks for state that the rules keep in what a setup built.
func (r *Replay) checkSetups(ctx context.Context) error {
	if len(r.game.setups) == 0 {
		return nil
	}
	changed, mapTick := make([]bool, len(r.game.setups)), int64(-1)
	every := (r.file.Last-r.file.Settings.First)/setupRebuilds | 1
	_, _, err := r.rerun(ctx, 1, true, func(t *Tick) {
		// Each map is looked at once it has been played for a while, and the last at the end.
		w := t.sim.World
		if w.Now == r.file.Last || w.MapTick != mapTick && w.Now-w.MapTick > 10*every {
			mapTick = w.MapTick
			for i := range changed {
				changed[i] = changed[i] || t.changed(i)
			}
		}
	})
	for i := 0; i < len(changed) && err == nil; i++ {
		if !changed[i] {
			continue
		}
		var v Verification
		v, _, err = r.rerun(ctx, 1, true, func(t *Tick) {
			if t.sim.World.Now%every == 0 {
				t.rebuilt(i)
			}
		})
		if v.First != nil {
			v.First.Setup = r.game.setups[i].kind.Layout.Name
			return v.First
		}
	}
	return err
}

// rerun runs the recording in some worlds, side by side. It also returns the entity-ticks that took. If between is
// not nil it is given the last world after each tick.
func (r *Replay) rerun(ctx context.Context, worlds int, stopEarly bool, between func(*Tick)) (v Verification, work int64, err error) {
	var last *Tick
	if err := r.file.Rerunnable(&r.game.def); err != nil {
		return v, 0, err
	}
	runs := make([]*record.Rerun, worlds)
	for i := range runs {
		runs[i] = record.NewRerun(&r.file.Header, &r.game.def, func(s *sim.Sim) sim.Rules {
			last = newTick(r.game, s)
			return rules{last}
		})
	}
	cursor, first := r.file.Cursor(), r.file.Settings.First
	for tick := first; tick <= r.file.Last && (v.First == nil || !stopEarly); tick++ {
		if err := ctx.Err(); err != nil {
			return v, work, err
		}
		f, err := cursor.Frame(tick)
		if err != nil {
			return v, work, err
		}
		var d *record.Difference
		for i := 0; i < len(runs) && d == nil; i++ {
			d, err = runs[i].Run(f)
			if err != nil {
				return v, work, err
			}
			for _, entities := range f.Kinds {
				work += int64(len(entities))
			}
		}
		if between != nil {
			between(last)
		}
		v.Ticks = tick - first
		if d != nil {
			v.Mismatches++
			if v.First == nil {
				v.First = &Mismatch{tick, ID(d.Entity), d.Kind, d.Field, d.Recorded, d.Rerun, ""}
			}
		}
	}
	return v, work, nil
}
