package drawn

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/hindcast/hindcast"
)

// A take is one recording of an estate.
type take struct {
	file     bytes.Buffer
	recorder *hindcast.Recorder
	limit    int // on its size, or zero
}

// An archive has an estate's recordings. Each that has no limit on its size runs beside one that has.
type archive struct {
	limits         dice
	whole, limited *take // those that are running, or nil
	takes          []*take
}

// noRoom ends the error of a recording whose limit is below its checkpoint.
const noRoom = "no room for its first tick"

// mustClose allows a server that is closed to report those recordings, and nothing else.
func mustClose(err error) {
	if err != nil && strings.Count(err.Error(), noRoom) <= strings.Count(err.Error(), "\n") {
		panic(err)
	}
}

func (e *estate) newTake(limit int) *take {
	t := &take{limit: limit}
	if e.flaw == "size limits" {
		limit *= 2
	}
	t.recorder = must(e.Server.Record(&t.file, hindcast.SizeLimit(int64(limit))))
	return t
}

// record starts a recording, and only then stops the last, so that no tick is in neither.
func (e *estate) record() {
	whole, limited := e.newTake(0), e.newTake(1+e.limits.IntN(pick(e.limits, 8000, 16_000, 64_000)))
	e.stopRecording()
	e.whole, e.limited = whole, limited
}

func (e *estate) stopRecording() {
	whole, limited := e.whole, e.limited
	if whole == nil {
		return
	}
	e.whole, e.limited = nil, nil
	must(0, whole.recorder.Stop())
	e.takes = append(e.takes, whole)

	err := limited.recorder.Stop()
	size, full := limited.file.Len(), limited.recorder.Full()
	fair := !full && size == whole.file.Len()
	if whole.file.Len() > limited.limit {
		fair = full || err != nil && strings.Contains(err.Error(), noRoom)
	}
	e.check("size limits", fair && size <= limited.limit, func() string {
		return fmt.Sprint(size, " of ", whole.file.Len(), " bytes were written under a limit of ", limited.limit, ": ", full, err)
	})
	if full {
		e.takes = append(e.takes, limited)
	}
}

// rerunRecordings runs each again, from its start or its checkpoint. Now and then check mode does so too.
func (e *estate) rerunRecordings(t *testing.T) {
	e.stopRecording()
	if e.flaw == "reruns" {
		e.startTick -= e.ticks(clearFor) // play then stops earlier
	}
	for _, take := range e.takes {
		replay := must(hindcast.OpenReplay(e.game, bytes.NewReader(take.file.Bytes())))
		info := replay.Info()
		e.rerun = true
		result, err := replay.Verify(context.Background())
		e.rerun = false
		e.check("reruns", err == nil && result.First == nil && info.Complete && result.Ticks == info.End-info.Start, func() string {
			return fmt.Sprintf("%+v: %v, %v", info, err, result.First)
		})
		if info.End-info.Start <= mostTicksChecked && e.checked["check mode"] == 0 {
			e.checkMode(t, replay)
		}
	}
}

// mostTicksChecked keeps a seed quick, as check mode runs each tick a hundred times.
const mostTicksChecked = 20

func (e *estate) checkMode(t *testing.T, replay *hindcast.Replay) {
	var err error
	e.rerun = true
	synctest.Test(t, func(t *testing.T) { err = replay.Check(t.Context()) })
	e.rerun = false
	e.check("check mode", err == nil, func() string { return err.Error() })
}
