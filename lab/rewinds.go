package lab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// rewinds compares the views that the server's rules are given with the frames on which players acted.
type rewinds struct {
	auditor *auditor
	tick    int64
	all     []*rewind // of that tick

	// These are of the running rule.
	open    []*rewind
	present []presentRead
}

// A rewind is one moment that the rules asked for, however many of them did.
type rewind struct {
	moment  sim.Moment
	act     act
	picture *view.Picture

	read, clamped, mispredicted bool
	differences                 []difference // one for each field
}

// A presentRead is a kind that a rule read from the present while it judged a player's act.
type presentRead struct {
	kind  *schema.Kind
	who   state.Player
	frame *frameCopy
}

func (r *rewinds) saw(m sim.Moment, p *view.Picture) {
	if now := r.auditor.server.World.Now; now != r.tick {
		r.close()
		r.tick = now
	}
	i := slices.IndexFunc(r.all, func(w *rewind) bool { return w.moment == m })
	if i < 0 {
		i = len(r.all)
		r.all = append(r.all, &rewind{moment: m, act: r.actOf(m)})
	}
	w := r.all[i]
	w.picture = p
	if !slices.Contains(r.open, w) {
		r.open = append(r.open, w)
	}
}

// actOf returns the act that a moment is of. It has no frame if the books have none.
func (r *rewinds) actOf(m sim.Moment) act {
	s := r.auditor.screenOf(m.Who)
	if s == nil {
		return act{}
	}
	name := actName{tick: m.Tick}
	for _, p := range r.auditor.server.World.Seat(m.Who).Intent.Presses {
		if p.Tick == m.Tick && p.ViewTime == m.ViewTime {
			name = actName{press: p.Number}
		}
	}
	found, _ := s.acts.get(name)
	return found
}

// ruleEnded compares the kinds that the rule has read. To read others would change the match.
func (r *rewinds) ruleEnded() {
	world := r.auditor.server.World
	for _, w := range r.open {
		w.clamped = w.clamped || w.picture.Inexact
		for _, k := range world.Game.Kinds {
			table := w.picture.Painted(k)
			if table == nil || w.clamped || w.act.frame == nil {
				continue
			}
			w.read = true
			for drawn, seen := range pairs(w.act.frame.kinds[k.Index], copyTable(table)) {
				w.compare(world, k.Layout, drawn, seen)
			}
		}
	}
	r.open = r.open[:0]
	r.present = r.present[:0]
}

// close adds the last tick's rewinds to the result.
func (r *rewinds) close() {
	sum := &r.auditor.result
	for _, w := range r.all {
		switch {
		case w.clamped:
			sum.RewindsClamped++
		case len(w.differences) > 0:
			sum.RewindsChecked++
			sum.RewindsInexact++
			for _, d := range w.differences {
				r.auditor.find(InexactRewind, r.tick, d)
			}
		case w.mispredicted:
			sum.RewindsChecked++
			sum.RewindsMispredicted++
		case w.read:
			sum.RewindsChecked++
		}
	}
	r.all = nil
}

func (w *rewind) differ(where place, example func() string) {
	if !slices.ContainsFunc(w.differences, func(d difference) bool { return d.place == where }) {
		w.differences = append(w.differences, difference{where, example()})
	}
}

func (w *rewind) compare(world *state.World, l *schema.Layout, drawn, seen *item) {
	if drawn == nil || seen == nil {
		w.compareAbsent(world, l, drawn, seen)
		return
	}
	p, predicted := w.act.frame.predicted[drawn.id]
	truth := world.Find(drawn.id)
	predicted = predicted && truth != nil
	if drawn.owner != seen.owner {
		w.differ(place{l.Name, "(owner)"}, func() string {
			return fmt.Sprintf("entity %d was drawn as player %d's, and rewound as player %d's", drawn.id, drawn.owner, seen.owner)
		})
	}
	row := w.aimed(l, drawn, predicted && !p.flown)
	for column := range l.Fields {
		c := &l.Columns[column]
		switch {
		case !differs(l, row, seen.row, column):
		case predicted && c.Audience > truth.AudienceOf(world.Seat(w.moment.Who)):
			// The client works the field out for itself, and a rewind leaves it out on both sides.
		case predicted && w.act.frame.acted && !c.Blend:
			// The frame showed what an action did to it, a tick early.
		case predicted && w.turnedAgainstRules(l, column):
		case predicted && truth.Kind.Forecast() && drawn.owner != w.moment.Who && c.List == nil && l.ParentOf(row) == 0:
			w.differIn(l, column, drawn.id, row, seen.row) // the server has predicted it again, so it has no excuse
		case predicted && (p.private || p.wrong(truth, column) || p.smooths(c, column, fineGap(c, row[column], seen.row[column]))):
			w.mispredicted = true
		case l.ParentOf(row) != 0 && l.Posed(column) && w.act.frame.rideMispredicted(world, l, drawn):
			w.mispredicted = true
		default:
			w.differIn(l, column, drawn.id, row, seen.row)
		}
	}
}

// turnedAgainstRules reports whether a column is of an aim that has turned since the frame, as far as the rules
// allowed. No frame has shown how far that is.
func (w *rewind) turnedAgainstRules(l *schema.Layout, column int) bool {
	limited := w.act.frame.limited || !w.moment.ViewTime.Aims[0].Zero()
	return limited && w.act.look != w.act.frame.look && l.Aim >= 0 && (column == l.Aim || column == l.Aim+1)
}

func (w *rewind) differIn(l *schema.Layout, column int, id state.ID, drawn, seen []int64) {
	w.differ(fieldOf(l, column), func() string {
		return fmt.Sprintf("entity %d was drawn with %s, and rewound with %s", id, formatFine(l, drawn, column), formatFine(l, seen, column))
	})
}

// smooths reports whether a gap, in steps, may be what was left of a correction.
func (p *prediction) smooths(c *schema.Column, column int, gap float64) bool {
	const leastShown = 1.0 / (1 << schema.FineBits)
	return c.Blend && p.smoothing[column] >= leastShown && gap <= p.smoothing[column]
}

// aimed returns an entity's row as drawn, but for the player's aim, which has turned until they acted.
func (w *rewind) aimed(l *schema.Layout, drawn *item, predicted bool) []int64 {
	if !predicted || l.Aim < 0 || drawn.owner != w.moment.Who {
		return drawn.row
	}
	aim := []int64{drawn.row[l.Aim] >> schema.FineBits, drawn.row[l.Aim+1] >> schema.FineBits}
	input.Turn(aim, w.act.frame.look, w.act.look)
	row := slices.Clone(drawn.row)
	for i, angle := range aim {
		const fraction = 1<<schema.FineBits - 1 // which a rider has of its parent's turn
		row[l.Aim+i] = angle<<schema.FineBits | row[l.Aim+i]&fraction
	}
	return row
}

// compareAbsent judges an entity that only one of the two pictures has.
func (w *rewind) compareAbsent(world *state.World, l *schema.Layout, drawn, seen *item) {
	it, example := drawn, "entity %d was drawn, and not rewound"
	if it == nil {
		it, example = seen, "entity %d was rewound, and not drawn"
	}
	p, predicted := w.act.frame.predicted[it.id]
	truth := world.Find(it.id)
	switch {
	case predicted && (p.private || p.born > p.at):
		// It is the client's own, or was shown in the frame of its click, before its first tick.
	case drawn == nil && w.act.frame.acted && truth != nil && truth.PredictedBy(w.moment.Who):
		// An action had removed it, a tick early.
	case predicted && (truth == nil || truth.ExistsAt(p.at) != p.exists() || truth.Spawned != p.spawned):
		w.mispredicted = true
	case !predicted && drawn == nil && truth != nil && truth.SpawnPredicted() && (truth.Owner == w.moment.Who || truth.Kind.Shared):
		w.mispredicted = true // the client should have spawned it too
	default:
		w.differ(place{kind: l.Name}, func() string { return fmt.Sprintf(example, it.id) })
	}
}

// readPresent notes a read of the present, if the rule is judging a press or a moment.
func (r *rewinds) readPresent(k *schema.Kind) {
	server := r.auditor.server
	read := presentRead{kind: k, who: server.Scope.Who()}
	if k.Layout.Dims == 0 || slices.ContainsFunc(r.present, func(p presentRead) bool { return p.kind == k && p.who == read.who }) {
		return
	}
	if press := server.Scope.Press(); press != nil && press.Button < input.FirstAction { // an action names its target, and is not aimed
		read.frame = r.actOf(sim.Moment{Who: read.who, Tick: press.Tick, ViewTime: press.ViewTime}).frame
	} else if n := len(r.open); n > 0 {
		read.who = r.open[n-1].moment.Who
		read.frame = r.open[n-1].act.frame
	}
	if read.frame != nil {
		r.present = append(r.present, read)
	}
}

// edited finds a shot that hits where its target is now, and not where its shooter saw it.
func (r *rewinds) edited(e *state.Entity) {
	server, l := r.auditor.server, e.Kind.Layout
	for _, read := range r.present {
		drawn := read.frame.kinds[e.Kind.Index].find(e.ID)
		if read.kind != e.Kind || drawn == nil || e.PredictedBy(read.who) || server.Views.MayHaveRead(e) {
			continue
		}
		if l.HidesPosition(drawn.row) || l.ParentOf(e.Row) != 0 { // its row and the frame's are not of one place
			continue
		}
		// The edit itself may have moved it, so its place is taken from the last tick.
		was, is := l.Zero(), e.Track.Newest().Row
		l.CopyPosition(was, drawn.row)
		if is == nil || slices.Equal(was[l.Position:][:l.Dims], is[l.Position:][:l.Dims]) {
			continue
		}
		field := l.Columns[l.Position].Name
		field = field[:max(strings.LastIndexByte(field, '.'), 0)]
		r.auditor.find(ShotInPresent, server.World.Now, difference{place{l.Name, field},
			fmt.Sprintf("entity %d was drawn at %.2f, and judged at %.2f", e.ID, placeOf(l, was), placeOf(l, is))})
	}
}

func placeOf(l *schema.Layout, row []int64) []float64 {
	at := l.Place(row)
	return at[:l.Dims]
}
