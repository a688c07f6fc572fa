package viewer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/ui"
	"github.com/hindcast/hindcast/internal/arena/viewer/match"
)

// A survey lists a recording's shots, and then re-runs it for their verdicts, while it is watched.
type survey struct {
	findings
	news chan findings
	file *pacedFile
}

type findings struct {
	shots  []match.Shot
	listed bool
	done   bool
	result hindcast.Verification
	err    error
}

func startSurvey(file []byte) *survey {
	s := &survey{news: make(chan findings, 2), file: &pacedFile{Reader: bytes.NewReader(file)}}
	go func() {
		f := findings{listed: true}
		m, err := match.Open(s.file)
		if err == nil {
			f.shots, err = m.Shots()
		}
		s.news <- f
		if err == nil {
			f.shots, f.result, err = m.Judge(context.Background(), f.shots)
		}
		f.done, f.err = true, err
		s.news <- f
	}()
	return s
}

// poll takes any new findings, and reports whether there were some.
func (s *survey) poll() bool {
	select {
	case s.findings = <-s.news:
		return true
	default:
		return false
	}
}

func (s *survey) describe() (string, gfx.Color) {
	switch percent := 100 * s.file.at.Load() / s.file.Size(); {
	case !s.listed:
		return fmt.Sprintf("Listing the shots: %d%%", percent), ui.Muted
	case !s.done:
		return fmt.Sprintf("Re-running the match: %d%%", percent), ui.Muted
	case errors.Is(s.err, hindcast.ErrOtherLibrary):
		return "The library has changed since: it cannot be re-run, so shots have no verdicts.", ui.Warn
	case errors.Is(s.err, hindcast.ErrOtherRules):
		return "Made with other rules: it cannot be re-run, so shots have no verdicts.", ui.Warn
	case s.err != nil:
		return "Not re-run: " + s.err.Error(), ui.Bad
	case s.result.First != nil:
		return fmt.Sprintf("The re-run differs from tick %d (%s %s), so later shots have no verdicts.", s.result.First.Tick, s.result.First.Kind, s.result.First.Field), ui.Bad
	}
	return fmt.Sprintf("Re-run: all %d ticks match.", s.result.Ticks), ui.Good
}

// A pacedFile rests now and then as it is read, as a browser draws nothing while a goroutine works.
type pacedFile struct {
	*bytes.Reader
	at     atomic.Int64
	rested time.Time
}

func (f *pacedFile) ReadAt(p []byte, offset int64) (int, error) {
	const work, rest = 20 * time.Millisecond, 2 * time.Millisecond
	f.at.Store(offset)
	if time.Since(f.rested) > work {
		time.Sleep(rest)
		f.rested = time.Now()
	}
	return f.Reader.ReadAt(p, offset)
}
