package hindcast

import (
	"errors"
	"io"

	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/server"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/world"
)

// A Recorder writes a match as it is played. Its methods are safe for concurrent use.
type Recorder struct {
	server *Server
	writer *record.Writer
}

// Record writes the match to w, for [OpenReplay]. It must be called before the server's first update.
//
// Another goroutine does the writing, twice for each second of the match, so w needs no buffer and a
// crash loses less than a second. If w fails, or takes ten seconds over one write, the recording stops
// and the match goes on. [Server.Close] completes the recording and returns its error; close w after it.
//
// A recording holds no tickets, passwords or keys. It does hold all that the rules know: names,
// identities, requests, hidden fields and the seed of [Tick.Secret].
func (s *Server) Record(w io.Writer) (*Recorder, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.match
	switch {
	case w == nil:
		return nil, errors.New("hindcast: Record needs a writer")
	case s.closed:
		return nil, errors.New("hindcast: Record was called on a closed server")
	case m.World.Now != m.World.First:
		return nil, errors.New("hindcast: a recording starts with the match, so call Record before the server's first update")
	}
	r := &Recorder{s, record.NewWriter(w, m.World)}
	if m.Journal == nil {
		m.Journal = r.writer
	} else {
		m.Journal = journals{m.Journal, r.writer}
	}
	s.onClose = append(s.onClose, func() error {
		r.writer.Close()
		return r.writer.Wait()
	})
	return r, nil
}

// Done returns a channel that is closed when the recording has failed or been completed.
func (r *Recorder) Done() <-chan struct{} { return r.writer.Done() }

// Err returns why the recording failed, or nil if it has not. What was written before still opens.
func (r *Recorder) Err() error { return r.writer.Err() }

// Stop completes the recording, waits up to ten seconds for it to be written, and returns
// [Recorder.Err]. The match goes on.
func (r *Recorder) Stop() error {
	r.server.mu.Lock()
	r.writer.Close()
	r.server.mu.Unlock()
	return r.writer.Wait()
}

// journals tells two journals everything.
type journals [2]server.Journal

func (j journals) Begin(w *world.World, happenings []world.Happening) {
	j[0].Begin(w, happenings)
	j[1].Begin(w, happenings)
}

func (j journals) Picked(picks []view.Pick, exact bool) {
	j[0].Picked(picks, exact)
	j[1].Picked(picks, exact)
}

func (j journals) End(w *world.World) {
	j[0].End(w)
	j[1].End(w)
}
