package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
)

// A snapshot has floats in steps, and now and then their twins too. Between those times a client goes
// by its own prediction of the twins, for as long as the steps agree with it.

// roughSteps is how far a prediction may drift in one snapshot for want of twins alone.
const roughSteps = 8

// twinned is a float's two columns.
type twinned struct{ steps, twin int64 }

func (m *Mirror) readTwins(from *bits.Reader, r *Replica) {
	m.fresh.add(fresh, r)
	if len(r.exact) == 0 && r.Role != view.Predicted && r.FirstSnapshot < m.Tick {
		m.lateTwinsAt = m.Tick
	}
	l, had := r.Kind.Layout, cap(r.exact)
	row := m.wholeRow(r, r.samples.Newest())
	l.ReadTwins(from, row, r.Audience)
	r.exact = r.exact[:0]
	for _, i := range l.Twinned {
		if c := &l.Columns[i]; c.Audience <= r.Audience {
			r.exact = append(r.exact, twinned{row[i], row[c.Twin]})
		}
	}
	r.exactAt = m.Tick
	m.memory.values += 2 * int64(cap(r.exact)-had)
}

// best returns the best that is known of a replica's newest row, until the next call, and whether any
// of it is a guess. ours is the client's prediction of that row, or nil.
func (m *Mirror) best(r *Replica, ours []int64) (row []int64, rough bool) {
	l, newest := r.Kind.Layout, m.wholeRow(r, r.samples.Newest())
	if !l.SendsTwins() {
		return newest, false
	}
	// What was predicted from a guess, and came out wrong, is worth less than the steps. If the server has set a
	// float to a round number, as a landing does, its twin would keep the rules from ever finding it equal to that.
	if r.rough && ours != nil && l.Differs(ours, newest, r.Audience) >= 0 {
		ours = nil
	}
	m.row = append(m.row[:0], newest...)
	rest := r.exact
	for _, i := range l.Twinned {
		if l.Columns[i].Audience > r.Audience {
			continue
		}
		var exact int64
		sent := false
		if len(rest) > 0 {
			exact, sent = rest[0].twin, rest[0].steps == newest[i]
			rest = rest[1:]
		}
		switch twin := l.Columns[i].Twin; {
		case sent && (r.exactAt == m.Tick || m.reading.everyTwin && r.Role == view.Predicted):
			m.row[twin] = exact
		// Twins may have come in a snapshot that a newer one overtook, and are better than none.
		case ours != nil && ours[i] == newest[i] && (ours[twin] != 0 || !r.rough || !sent):
			m.row[twin] = ours[twin]
		case sent:
			m.row[twin] = exact
			rough = true
		default:
			rough = true
		}
	}
	return m.row, rough
}

// firstDifference is Layout.Differs with the twins too. Given slack, it lets a float with no step be
// so many steps off.
func firstDifference(l *schema.Layout, ours, theirs []int64, a schema.Audience, slack int64) int {
	if !l.SendsTwins() {
		return l.Differs(ours, theirs, a)
	}
	for i := range l.Fields {
		switch c := &l.Columns[i]; {
		case c.Audience > a:
		case c.Twin > 0 && slack > 0:
			if off := c.Diff(ours[i], theirs[i]); max(off, -off) > slack {
				return i
			}
		case ours[i] != theirs[i], c.Twin > 0 && ours[c.Twin] != theirs[c.Twin]:
			return i
		}
	}
	if ours[l.Teleport] != theirs[l.Teleport] {
		return l.Teleport
	}
	return -1
}

// slack is roughSteps while any prediction started from a guess, and else 0.
func (p *Predictor) slack() int64 {
	// The server sends a kind's twins once a step has read it, so the first to do so had only its steps.
	if p.mirror.lateTwinsAt > p.confirmed {
		for _, r := range p.mirror.predicted {
			active := r.changed > p.confirmed || r.exactAt > p.confirmed
			r.rough = r.rough || active && r.Kind.Layout.SendsTwins()
		}
	}
	guessing := func(r *Replica) bool {
		settled := r.changed <= r.exactAt && r.exactAt <= p.confirmed
		return r.rough && !settled
	}
	if slices.ContainsFunc(p.mirror.predicted, guessing) {
		return roughSteps
	}
	return 0
}
