package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state/history"
	"github.com/hindcast/hindcast/internal/view"
)

// A projection is the columns that a client is sent of one kind. Its rows have one more, before the
// count of teleports, which says what part of what snapshot brought the sample.
type projection struct {
	layout *schema.Layout
	from   []int // for each column, that of the kind's own layout
	shape  int
	free   []*Replica
	whole  []int64 // scratch
}

const partBits = 6

func stampOf(tick int64, part int) int64 { return tick<<partBits | int64(part) }

// held reports whether a sample had come by a view time.
func held(s history.Sample, at *input.ViewTime) bool {
	stamp := s.Row[len(s.Row)-2]
	return at.Holds(stamp>>partBits, uint8(stamp&(1<<partBits-1)))
}

func sameValues(a, b []int64) bool {
	n := len(a)
	return a[n-1] == b[n-1] && slices.Equal(a[:n-2], b[:n-2])
}

// expand puts a row's values in one of the kind's own layout, and leaves its other columns as they are.
func (p *projection) expand(out, row []int64) {
	for i, column := range p.from {
		if column >= 0 {
			out[column] = row[i]
		}
	}
}

// A Replica is a client's record of one stay of an entity in its interest.
type Replica struct {
	view.Replica
	// Older is the replica of the same entity before this one, for as long as it is remembered.
	Older *Replica

	samples    history.Track // projected
	projection *projection
	changed    int64 // the tick of the last sample that differed
	// exact has the floats with twins that it is sent, as of the snapshot exactAt. The samples have no twins.
	exact   []twinned
	exactAt int64

	places     [lists]int32 // one more than its place in each
	rough      bool         // its prediction started from a row whose twins were not known
	late       bool         // its newest sample is older than the snapshot that brought it, and has yet to be reconciled
	superseded bool         // a newer replica of the entity has come, perhaps before word of this one's end
	painted    bool         // it rests in the mirror's canvas
}

// live reports whether the replica is the last word on its entity.
func (r *Replica) live() bool { return r.Current() && !r.superseded }

// The lists that a replica may be in.
const (
	ofKind = iota
	moving
	predicted
	fresh
	lists
)

// A list holds replicas, in no order that means anything.
type list []*Replica

func (l *list) add(which int, r *Replica) {
	if r.places[which] == 0 {
		*l = append(*l, r)
		r.places[which] = int32(len(*l))
	}
}

func (l *list) remove(which int, r *Replica) {
	if at := r.places[which]; at != 0 {
		last := (*l)[len(*l)-1]
		(*l)[at-1] = last
		last.places[which] = at
		r.places[which] = 0
		*l = (*l)[:len(*l)-1]
	}
}

// span returns the samples around a render time, of those that had come by a view time.
func (r *Replica) span(render clock.Time, at *input.ViewTime) view.Span {
	t := &r.samples
	newest := t.Index(at.Newest)
	for newest >= 0 && !held(t.Sample(newest), at) {
		newest--
	}
	if newest < 0 {
		return view.Span{}
	}
	return view.Around(t, render, t.Sample(newest).Tick)
}
