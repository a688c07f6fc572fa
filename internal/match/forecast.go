package match

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
	"github.com/hindcast/hindcast/internal/view"
)

// A client draws the entities of other players that it predicts where no tick ever had them. To judge a shot at
// one, the server runs that client's prediction again. It knows the snapshot that the prediction started from, and
// the input that went with it, so it takes no position from the client.
//
// With an input delay a client may draw a tick from before its newest snapshot. It has that tick by a leg: the
// prediction from the snapshot before the tick up to the one after it, with the input that came with the latter.

// What one player can make the server predict again, in ticks. A client's own replays take about a round trip's
// worth in each tick.
const (
	forecastStepsPerTick = 32
	forecastBurst        = 16 * forecastStepsPerTick
)

// A source names a prediction by the snapshot that it starts from, and the one whose relayed input it has. They differ
// for a leg.
type source struct{ basis, heard int64 }

// A forecast is a client's targets, as it predicted them from one snapshot.
type forecast struct {
	source
	through int64
	paths   []path // in order of id
}

type path struct {
	view.Target
	born, died int64
	rows       history.Track
}

// forecasts are one connection's.
type forecasts struct {
	kept     []forecast
	drawings view.Drawings
	spent    int64 // steps, less what time has restored
	spentAt  int64
}

// spend takes from the player's allowance, unless there is too little.
func (f *forecasts) spend(steps, now int64) bool {
	f.spent = max(f.spent-(now-f.spentAt)*forecastStepsPerTick, 0)
	f.spentAt = now
	if f.spent+steps > forecastBurst {
		return false
	}
	f.spent += steps
	return true
}

// A forecaster draws targets as clients did.
type forecaster struct {
	shadow shadow
	// The view being drawn.
	player *Player
	at     *input.ViewTime
	mends  []input.Mend
	needs  []need
	stops  []int64     // the snapshots that its legs join, in order
	legs   []*forecast // between them

	row, before, after []int64
	ends               [2][]int64
}

// amend puts a kind's targets as they were drawn in place of the picks for them, and reports whether it is sure.
func (x *forecaster) amend(picks []view.Pick, p *Player, k *schema.Kind, at *input.ViewTime) (all []view.Pick, exact bool) {
	target := func(pick view.Pick) bool { return pick.Source == view.FromOwn && pick.Owner != p.ID }
	// The picks lack a target that the server has removed and the client still predicted, so the hash decides too.
	if !slices.ContainsFunc(picks, target) && at.Forecast.Hash() <= view.NoTargets {
		return picks, true
	}
	d := p.forecasts.drawings.Find(at)
	if d == nil {
		d = x.draw(p, at)
	}
	if d == nil {
		return picks, false
	}
	picks = slices.DeleteFunc(picks, target)
	for _, t := range d.Targets {
		if t.Kind == k {
			arrival := view.Arrival{ID: t.ID, Kind: k, Owner: t.Owner, Audience: t.Audience, Role: view.Predicted}
			picks = append(picks, view.Pick{Arrival: arrival, Source: view.FromForecast, Row: t.Row})
		}
	}
	return picks, d.Exact
}

// draw returns the targets of a view, or nil if it names what cannot be predicted again.
func (x *forecaster) draw(p *Player, at *input.ViewTime) *view.Drawing {
	w := x.shadow.match.World
	if !at.Forecast.Plausible(w.Rate) {
		return nil
	}
	x.player, x.at = p, at
	x.mends = at.Forecast.Mends[:at.Forecast.Count]
	x.findStops()
	if !x.prepare() {
		x.mends, x.stops = nil, x.stops[:0] // the newest prediction alone is still nearer to what was drawn than the truth is
		if !x.prepare() {
			return nil
		}
	}
	d := p.forecasts.drawings.Begin()
	if d == nil {
		return nil
	}
	newest := x.find(source{at.Newest, at.Newest})
	for i := range newest.paths {
		x.add(d, newest.paths[i].Target)
	}
	for _, leg := range x.legs { // for the targets that have since removed themselves
		for i := range leg.paths {
			if ended := &leg.paths[i]; ended.died <= leg.through && x.follow(ended.ID, at.Newest, 0).last == ended {
				x.add(d, ended.Target)
			}
		}
	}
	d.Name(at, d.Hash() == at.Forecast.Hash())
	return d
}

// add draws a target, if the view had it.
func (x *forecaster) add(d *view.Drawing, t view.Target) {
	at := x.at
	if !x.pose(&x.row, &t, at.Newest, at.Own) {
		return
	}
	for _, m := range x.mends {
		then := at.Own - clock.Time(m.Ago)
		if x.pose(&x.before, &t, at.Newest-int64(m.From), then) && x.pose(&x.after, &t, at.Newest-int64(m.To), then) &&
			view.Gap(x.before, t.Kind.Layout, x.after) {
			view.AddGap(x.row, t.Kind.Layout, x.before, clock.Time(m.Ago), x.shadow.match.World.Rate)
		}
	}
	t.Row = x.row
	d.Add(t)
}

func (x *forecaster) find(s source) *forecast {
	kept := x.player.forecasts.kept
	if i := slices.IndexFunc(kept, func(f forecast) bool { return f.source == s }); i >= 0 {
		return &kept[i]
	}
	return nil
}

// oldest is the first tick that history can start a prediction from.
func (x *forecaster) oldest() int64 {
	w := x.shadow.match.World
	return max(w.Now-w.Horizon.Short+1, w.MapTick)
}

// findStops lists the snapshots that the client held, from the last before any tick that the view has from a leg.
func (x *forecaster) findStops() {
	first, last := int64(state.Never), int64(0)
	draws := func(age uint8, own clock.Time) {
		if basis, tick := x.at.Newest-int64(age), view.OwnTick(own)-1; tick < basis {
			first, last = min(first, tick), max(last, basis)
		}
	}
	draws(0, x.at.Own)
	for _, m := range x.mends {
		draws(m.To, x.at.Own-clock.Time(m.Ago))
		draws(m.From, x.at.Own-clock.Time(m.Ago))
	}
	x.stops = x.stops[:0]
	for tick := last; tick >= x.oldest() && first < last; tick-- {
		if x.player.table.Held(tick) {
			x.stops = append(x.stops, tick)
			last = tick
		}
	}
	slices.Reverse(x.stops)
}

// A need is a prediction that a view uses, and the last tick of it that is used.
type need struct {
	source
	tick int64
}

func (x *forecaster) need(age uint8, own clock.Time) {
	basis := x.at.Newest - int64(age)
	n := need{source{basis, basis}, view.OwnTick(own)}
	if !slices.ContainsFunc(x.needs, func(later need) bool { return later.source == n.source }) {
		x.needs = append(x.needs, n)
	}
}

// prepare runs the predictions that the view uses and that are not kept: all of them, or if it cannot, none.
func (x *forecaster) prepare() (ready bool) {
	x.needs = x.needs[:0]
	x.need(0, x.at.Own)
	for _, m := range slices.Backward(x.mends) {
		x.need(m.To, x.at.Own-clock.Time(m.Ago))
		x.need(m.From, x.at.Own-clock.Time(m.Ago))
	}
	for i := 1; i < len(x.stops); i++ {
		x.needs = append(x.needs, need{source{x.stops[i-1], x.stops[i]}, x.stops[i]})
	}
	if !x.predict() {
		return false
	}
	x.legs = x.legs[:0]
	for i := 1; i < len(x.stops); i++ {
		x.legs = append(x.legs, x.find(source{x.stops[i-1], x.stops[i]}))
	}
	return true
}

// predict meets the needs, if the player's allowance and history reach.
func (x *forecaster) predict() (met bool) {
	all, w := &x.player.forecasts, x.shadow.match.World
	reuse.Keep(&all.kept, func(f *forecast) bool {
		return slices.ContainsFunc(x.needs, func(n need) bool { return n.source == f.source && n.tick <= f.through })
	})
	x.needs = slices.DeleteFunc(x.needs, func(n need) bool { return x.find(n.source) != nil })
	var steps int64
	for _, n := range x.needs {
		if n.basis < x.oldest() || n.tick >= w.Now || !x.player.table.Held(n.basis) {
			return false
		}
		steps += x.through(n) - n.basis + 1
	}
	if !all.spend(steps, w.Now) {
		return false
	}
	for _, n := range x.needs {
		f := reuse.Next(&all.kept)
		*f = forecast{source: n.source, through: x.through(n), paths: f.paths[:0]}
		x.shadow.predict(f, x.player)
	}
	return true
}

// through is how far to run a prediction. Unless it is a leg, the next view usually wants it a little further.
func (x *forecaster) through(n need) int64 {
	const spare = 2
	if n.heard > n.basis {
		return n.heard
	}
	w := x.shadow.match.World
	through := min(n.tick+spare, w.Now-1)
	if presses := w.Seat(x.player.ID).Intent.Presses; len(presses) > 0 {
		through = min(through, presses[0].Tick-1) // a late press must not be run before its view is drawn
	}
	return max(through, n.tick, n.basis)
}

// pose fills a fine row with a target at an own time, as the client had it after a snapshot, and reports whether it did.
func (x *forecaster) pose(out *[]int64, t *view.Target, basis int64, own clock.Time) bool {
	tick := view.OwnTick(own)
	c := x.follow(t.ID, basis, tick)
	if c.last == nil || tick < c.born || tick >= c.last.died {
		return false
	}
	for i := range x.ends {
		x.ends[i] = append(x.ends[i][:0], c.rows[i]...)
		view.MaskOwn(x.ends[i], t.Kind.Layout, t.Audience)
	}
	*out = reuse.Zeros(*out, t.Kind.Layout.Width())
	view.Between(*out, t.Kind.Layout, x.ends[0], x.ends[1], own)
	return true
}

// A course is what a client has of a target after several predictions.
type course struct {
	last *path // nil if it has nothing
	born int64
	rows [2][]int64 // before and after a tick
}

// follow takes a target through the legs up to a snapshot, and through the prediction from that.
func (x *forecaster) follow(id state.ID, basis, tick int64) (c course) {
	for _, leg := range x.legs {
		if leg.heard <= basis {
			c.extend(leg, id, tick)
		}
	}
	c.extend(x.find(source{basis, basis}), id, tick)
	return c
}

// extend does what a client does with a snapshot. It forgets a target that should have been in it, and otherwise
// keeps what it had of the ticks before.
func (c *course) extend(f *forecast, id state.ID, tick int64) {
	p := f.path(id)
	if p == nil {
		if c.last != nil && c.last.died > f.basis {
			c.last = nil
		}
		return
	}
	fresh := c.last == nil || c.last.Kind != p.Kind || p.born > f.basis
	if fresh {
		c.born = p.born
	}
	c.last = p
	for i := range c.rows {
		if at := tick - 1 + int64(i); fresh || at >= f.basis {
			c.rows[i] = p.rows.Nearest(at)
		}
	}
}

func (f *forecast) path(id state.ID) *path {
	if i, found := slices.BinarySearchFunc(f.paths, id, func(p path, id state.ID) int { return cmp.Compare(p.ID, id) }); found {
		return &f.paths[i]
	}
	return nil
}
