package lab

import (
	"bytes"
	"context"

	"github.com/hindcast/hindcast"
)

// A Check finds rules that are not deterministic, in a match that it records in memory.
type Check struct {
	game      *hindcast.Game
	recorder  *hindcast.Recorder
	recording bytes.Buffer
}

// Check turns on check mode, for the ticks from now until [Check.Finish] or [Match.Audit]. It covers
// the present server, and not one that [Match.Restart] makes.
func (m *Match) Check() (*Check, error) {
	c := &Check{game: m.game}
	var err error
	c.recorder, err = m.Server.Record(&c.recording)
	if err != nil {
		return nil, err
	}
	m.check = c
	return c, nil
}

// Finish runs every tick so far again, as [hindcast.Replay.Check] describes, which takes at least a
// second if all is well. Otherwise it returns a [*hindcast.Mismatch] with the tick, entity, kind and
// field. The rules really run, so take whatever they have counted before calling it.
func (c *Check) Finish() error {
	if err := c.recorder.Stop(); err != nil {
		return err
	}
	replay, err := hindcast.OpenReplay(c.game, bytes.NewReader(c.recording.Bytes()))
	if err != nil {
		return err
	}
	return replay.Check(context.Background())
}
