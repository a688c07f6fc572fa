package lab

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
)

// survey adds check mode's findings to the books. Check mode stops at its first mismatch, so if there is
// one the match is run once more, to find the others.
func (c *Check) survey(a *auditor) error {
	err := c.Finish()
	var first *hindcast.Mismatch
	if !errors.As(err, &first) {
		return err
	}
	file, err := record.Open(bytes.NewReader(c.recording.Bytes()))
	if err != nil {
		return err
	}
	if err := a.rerun(file); err != nil {
		return err
	}
	if where := (place{first.Kind, first.Field}); a.findings[spot{NotDeterministic, where}] == nil {
		a.find(NotDeterministic, first.Tick, difference{where, ranAgain(uint64(first.Entity), first.Recorded, first.Rerun)})
	}
	return nil
}

func ranAgain(entity uint64, recorded, rerun string) string {
	if entity == 0 {
		return fmt.Sprintf("it was %s, and %s when run again", recorded, rerun)
	}
	return fmt.Sprintf("for entity %d it was %s, and %s when run again", entity, recorded, rerun)
}

// rerun runs each tick in two worlds, as check mode does. After a mismatch it puts the recorded rows back,
// so that each tick is judged alone. It stops when a world has other entities than the recording.
func (a *auditor) rerun(file *record.File) error {
	var worlds [2]*sim.Sim
	var runs [2]*record.Rerun
	for i := range runs {
		runs[i] = record.NewRerun(&file.Header, a.server.World.Game, func(s *sim.Sim) sim.Rules {
			worlds[i] = s
			return a.bind(s)
		})
	}
	cursor := file.Cursor()
	for tick := file.Settings.First; tick <= file.Last; tick++ {
		f, err := cursor.Frame(tick)
		if err != nil {
			return err
		}
		found := map[place]string{} // each field counts once in a tick
		mended := true
		for i, run := range runs {
			d, err := run.Run(f)
			if err != nil {
				return err
			}
			if d != nil {
				mended = mend(worlds[i], f, found) && mended
				found[place{d.Kind, d.Field}] = ranAgain(uint64(d.Entity), d.Recorded, d.Rerun)
			}
		}
		if len(found) > 1 || len(a.findings) > 0 {
			delete(found, place{}) // what a frame does not hold cannot be mended, so it may only be an echo
		}
		for where, example := range found {
			a.find(NotDeterministic, tick, difference{where, example})
		}
		if !mended {
			break
		}
	}
	return nil
}

// mend gives a world the recorded rows, and notes the fields that differed. It reports false if more than
// rows differ.
func mend(s *sim.Sim, f *record.Frame, found map[place]string) bool {
	for i, k := range s.World.Game.Kinds {
		l, entities := k.Layout, s.World.Of(k)
		if len(entities) != len(f.Kinds[i]) {
			return false
		}
		for j, recorded := range f.Kinds[i] {
			e := entities[j]
			if e.ID != recorded.ID || e.Owner != recorded.Owner || e.Group != recorded.Group {
				return false
			}
			for _, column := range differingFields(l, recorded.Row, e.Row, schema.Server) {
				found[fieldOf(l, column)] = ranAgain(uint64(e.ID), l.Format(recorded.Row, column), l.Format(e.Row, column))
			}
			if slices.ContainsFunc(l.Lists, func(column int) bool { return e.Row[column] != recorded.Row[column] }) {
				return false // this world lacks the recorded contents
			}
			s.Mend(e, recorded.Row)
		}
	}
	return true
}
