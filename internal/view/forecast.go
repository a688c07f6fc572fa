package view

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Another player's entity that a client predicts and can shoot is a target. The client draws it, and the server
// draws it again, through the functions here: between two predicted rows, plus what is left of each correction.

// Between fills a fine row with a predicted entity at an own time, given its rows on either side.
func Between(out []int64, l *schema.Layout, older, newer []int64, own clock.Time) {
	blend(out, l, older, newer, newer, own-clock.At(OwnTick(own)-1), clock.One)
}

// Gap turns a fine row into its difference from a later one, in what blends, and reports whether there is any to
// spread. The other columns become the later row's, so that AddGap can tell a cut.
func Gap(before []int64, l *schema.Layout, after []int64) (some bool) {
	cut := l.Cut(before, after)
	AlignQuats(l, before, after, func(int) {})
	for i := range l.Columns {
		switch c := &l.Columns[i]; {
		case !c.Blend:
			before[i] = after[i]
		case cut || c.Exact:
			before[i] = 0
		default:
			before[i] = WrapFine(c, before[i]-after[i])
			some = some || before[i] != 0
		}
	}
	return some
}

// AddGap adds to a fine row what is left of a gap, some time after it opened.
func AddGap(row []int64, l *schema.Layout, gap []int64, ago clock.Time, rate clock.Rate) {
	if l.Cut(gap, row) {
		return
	}
	span := rate.Time(input.MendSpan)
	for i := range l.Fields {
		if l.Columns[i].Blend {
			Nudge(l, row, i, gap[i]/int64(span)*int64(span-ago)+gap[i]%int64(span)*int64(span-ago)/int64(span))
		}
	}
}

// AlignQuats negates each of a row's quaternions that would go the long way to another's: q and -q are one
// rotation. It calls negated with each column that it changes.
func AlignQuats(l *schema.Layout, row, to []int64, negated func(column int)) {
	for _, q := range l.Quats {
		if row[q]*to[q]+row[q+1]*to[q+1]+row[q+2]*to[q+2]+row[q+3]*to[q+3] < 0 {
			for i := q; i < q+4; i++ {
				row[i] = -row[i]
				negated(i)
			}
		}
	}
}

// Nudge adds to one column of a fine row, within its range.
func Nudge(l *schema.Layout, row []int64, column int, by int64) {
	if by == 0 {
		return
	}
	c := &l.Columns[column]
	row[column] += by
	if c.Wrap == 0 {
		row[column] = min(max(row[column], c.Min<<schema.FineBits), c.Max<<schema.FineBits)
	}
	if c.Twin > 0 {
		row[c.Twin] = 0 // or it would be drawn in place of the steps
	}
}

// WrapFine takes a difference in a fine column the short way round.
func WrapFine(c *schema.Column, v int64) int64 {
	if c.Wrap == 0 {
		return v
	}
	return v << (64 - schema.FineBits - c.Wrap) >> (64 - schema.FineBits - c.Wrap)
}

// A Target is one entity as it was drawn. Its fine row has no lists, and nothing that the viewer is not sent.
type Target struct {
	ID       state.ID
	Kind     *schema.Kind
	Owner    state.Player
	Audience schema.Audience
	Row      []int64
}

// PaintTarget fills a picture's row from a target's, with the lists of an entity at an own time. The entity may be nil.
func PaintTarget(out, row []int64, e *state.Entity, own clock.Time) {
	copy(out, row)
	if e == nil || e.Track.Len() == 0 {
		return
	}
	for _, column := range e.Kind.Layout.Lists {
		out[column] = e.Track.Nearest(OwnTick(own))[column]
	}
}

// A Drawing is the targets of one frame.
type Drawing struct {
	Targets []Target
	// Exact says, on the server, that the client's hash is theirs.
	Exact bool

	own      clock.Time
	newest   int64
	forecast input.Forecast
}

// Add adds a copy of a target.
func (d *Drawing) Add(t Target) {
	slot := reuse.Next(&d.Targets)
	t.Row = append(slot.Row[:0], t.Row...)
	*slot = t
	MaskOwn(t.Row, t.Kind.Layout, t.Audience)
	for _, column := range t.Kind.Layout.Lists {
		t.Row[column] = 0
	}
}

// NoTargets is the hash of a frame that had none.
const NoTargets = 1

// Hash hashes the targets, in whatever order they were added. It is never 0.
func (d *Drawing) Hash() uint32 {
	const odd = 0x9e3779b97f4a7c15
	var sum uint64
	for i := range d.Targets {
		hash := uint64(d.Targets[i].ID)
		for _, v := range d.Targets[i].Row {
			hash = (hash ^ uint64(v) + 1) * odd
			hash ^= hash >> 29
		}
		sum += hash * odd
	}
	return max(uint32(sum>>(64-input.HashBits)), NoTargets)
}

// Name has the drawing found by a view time.
func (d *Drawing) Name(at *input.ViewTime, exact bool) {
	d.own, d.newest = at.Own, at.Newest
	d.forecast = at.Forecast
	d.Exact = exact
}

// Drawings are one player's, of the frames that a press or a command may still name.
type Drawings struct{ list []Drawing }

// maxDrawings is several seconds of frames.
const maxDrawings = 1024

// Begin returns an empty drawing, or nil if there are too many.
func (all *Drawings) Begin() *Drawing {
	if len(all.list) == maxDrawings {
		return nil
	}
	d := reuse.Next(&all.list)
	*d = Drawing{Targets: d.Targets[:0]}
	return d
}

// Find returns the drawing of a view time, or nil.
func (all *Drawings) Find(at *input.ViewTime) *Drawing {
	for i := len(all.list) - 1; i >= 0 && at.Forecast.Hash() != 0; i-- {
		if d := &all.list[i]; d.own == at.Own && d.newest == at.Newest && d.forecast == at.Forecast {
			return d
		}
	}
	return nil
}

// Forget drops the drawings from before an own time, and the oldest of a list that is nearly full.
func (all *Drawings) Forget(before clock.Time) {
	if len(all.list) > maxDrawings*3/4 {
		before = max(before, all.list[maxDrawings/4].own+1)
	}
	if len(all.list) > 0 && all.list[len(all.list)/4].own < before {
		reuse.Keep(&all.list, func(d *Drawing) bool { return d.own >= before })
	}
}
