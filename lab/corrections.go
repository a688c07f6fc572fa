package lab

import (
	"fmt"
	"time"

	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Mispredicted counts every field that differs, so that one which is always wrong hides no other.
func (s *screen) Mispredicted(m predict.Misprediction) {
	if !s.player.Counted() || s.auditor.stopped {
		return
	}
	l := m.Kind.Layout
	if m.Column < 0 {
		example := "only the client had entity %d"
		if m.Predicted == nil {
			example = "only the server had entity %d"
		}
		s.corrected(m, difference{place{kind: l.Name}, fmt.Sprintf(example, m.ID)})
		return
	}
	audience := schema.Everyone
	if w := s.running.World; w.Find(m.ID) != nil {
		audience = w.Find(m.ID).AudienceOf(w.Seats[0])
	}
	columns := differingFields(l, m.Predicted, m.Actual, audience)
	if len(columns) == 0 {
		columns = []int{m.Column}
	}
	for _, column := range columns {
		s.corrected(m, difference{fieldOf(l, column),
			fmt.Sprintf("entity %d was predicted %s, and is %s", m.ID, l.Format(m.Predicted, column), l.Format(m.Actual, column))})
	}
}

func (s *screen) corrected(m predict.Misprediction, d difference) {
	c := s.auditor.corrected[d.place]
	if c == nil {
		c = &Corrected{Kind: d.kind, Field: d.field}
		s.auditor.corrected[d.place] = c
	}
	switch {
	case m.Cause == predict.LateCommand:
		c.LateCommand++
	case s.auditor.meddling.lately(s.auditor.match.now, m.ID):
		c.Outside++
	case m.Cause == predict.Outside:
		c.Outside++
		s.suspect(m, d)
	case s.auditor.match.now.Sub(s.connected) < warmUp:
		c.LateCommand++ // the server does not say so of a connection's first commands
	default:
		c.Rules++
		s.auditor.find(SidesDisagree, m.Tick, d)
	}
}

// suspect counts a correction of the player's own entity that the client has blamed on others. It blames them
// for everything if its steps read them, and that would hide a field that is wrong all the time.
func (s *screen) suspect(m predict.Misprediction, d difference) {
	if m.Kind.Shared || m.Kind.Projectile {
		return
	}
	if s.suspects == nil {
		s.suspects = map[place]*suspect{}
	}
	if s.suspects[d.place] == nil {
		s.suspects[d.place] = &suspect{difference: d, first: m.Tick}
	}
	if found := s.suspects[d.place]; found.last != m.Tick {
		found.last = m.Tick
		found.snapshots++
	}
}

type suspect struct {
	difference
	first, last int64
	snapshots   int
}

// judgeSuspects finds the fields that were corrected by most of a player's snapshots. It comes once play has stopped.
func (s *screen) judgeSuspects() {
	const fewestSnapshots = 60
	all := int(s.client.Counters.Snapshots - s.player.tally.client.Snapshots)
	for _, found := range s.suspects {
		if all >= fewestSnapshots && 2*found.snapshots > all {
			s.auditor.finding(SidesDisagree, found.first, found.difference).Count += found.snapshots
		}
	}
	s.suspects = nil
}

// meddling finds the owned entities that a ServerStep or Tick.Server changes. A client is not told
// of the latter, and so would blame its rules.
type meddling struct {
	entities []*state.Entity // of the running rule
	before   []int64         // their rows, one after another
	changed  recent[state.ID, time.Time]
}

func (m *meddling) begin(e *state.Entity) {
	if e != nil && e.Owner != 0 {
		m.entities = append(m.entities, e)
		m.before = append(m.before, e.Row...)
	}
}

func (m *meddling) ruleEnded(now time.Time) {
	rows := m.before
	for _, e := range m.entities {
		if e.Kind.Layout.Differs(rows[:len(e.Row)], e.Row, schema.Owner) >= 0 {
			m.changed.put(now, e.ID, now)
		}
		rows = rows[len(e.Row):]
	}
	m.entities = m.entities[:0]
	m.before = m.before[:0]
}

// lately reports whether a snapshot that a client takes now may be the first with such a change.
func (m *meddling) lately(now time.Time, id state.ID) bool {
	at, ok := m.changed.get(id)
	return ok && now.Sub(at) < state.MaxGap
}
