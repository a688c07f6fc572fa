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

// What one player can make the server predict again, in ticks. A client's own replays take about a round trip's
// worth in each tick.
const (
	forecastStepsPerTick = 32
	forecastBurst        = 16 * forecastStepsPerTick
)

// A forecast is a client's targets, as it predicted them from one snapshot.
type forecast struct {
	basis, through int64
	paths          []path // in order of id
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

	row, before, after []int64
	ends               [2][]int64
}

// amend puts a kind's targets as they were drawn in place of the picks for them, and reports whether it is sure.
func (x *forecaster) amend(picks []view.Pick, p *Player, k *schema.Kind, at *input.ViewTime) (all []view.Pick, exact bool) {
	target := func(pick view.Pick) bool { return pick.Source == view.FromOwn && pick.Owner != p.ID }
	// The picks lack a target that the server has removed and the client still predicted, so the digest decides too.
	if !slices.ContainsFunc(picks, target) && at.Forecast.Digest <= view.NoTargets {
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
	if !x.prepare() {
		x.mends = nil // the newest prediction alone is still nearer to what was drawn than the truth is
		if !x.prepare() {
			return nil
		}
	}
	d := p.forecasts.drawings.Begin()
	if d == nil {
		return nil
	}
	newest := x.find(at.Newest)
	for i := range newest.paths {
		t := newest.paths[i].Target
		if !x.pose(&x.row, &t, at.Newest, at.Own) {
			continue
		}
		for _, m := range x.mends {
			then := at.Own - clock.Time(m.Ago)
			if x.pose(&x.before, &t, at.Newest-int64(m.From), then) && x.pose(&x.after, &t, at.Newest-int64(m.To), then) &&
				view.Gap(x.before, t.Kind.Layout, x.after) {
				view.AddGap(x.row, t.Kind.Layout, x.before, clock.Time(m.Ago), w.Rate)
			}
		}
		t.Row = x.row
		d.Add(t)
	}
	d.Name(at, d.Digest() == at.Forecast.Digest)
	return d
}

func (x *forecaster) find(basis int64) *forecast {
	kept := x.player.forecasts.kept
	if i := slices.IndexFunc(kept, func(f forecast) bool { return f.basis == basis }); i >= 0 {
		return &kept[i]
	}
	return nil
}

// A need is a prediction that a view names, and the last tick of it that is used.
type need struct{ basis, tick int64 }

func (x *forecaster) need(age uint8, own clock.Time) {
	n := need{x.at.Newest - int64(age), view.OwnTick(own)}
	if !slices.ContainsFunc(x.needs, func(later need) bool { return later.basis == n.basis }) {
		x.needs = append(x.needs, n)
	}
}

// prepare runs the predictions that the view names and that are not kept: all of them, or if it cannot, none.
func (x *forecaster) prepare() (ready bool) {
	all, w := &x.player.forecasts, x.shadow.match.World
	x.needs = x.needs[:0]
	x.need(0, x.at.Own)
	for _, m := range slices.Backward(x.mends) {
		x.need(m.To, x.at.Own-clock.Time(m.Ago))
		x.need(m.From, x.at.Own-clock.Time(m.Ago))
	}
	reuse.Keep(&all.kept, func(f *forecast) bool {
		return slices.ContainsFunc(x.needs, func(n need) bool { return n.basis == f.basis && n.tick <= f.through })
	})
	x.needs = slices.DeleteFunc(x.needs, func(n need) bool { return x.find(n.basis) != nil })
	var steps int64
	for _, n := range x.needs {
		if n.basis <= max(w.Now-w.Horizon.Short, w.MapTick-1) || n.tick >= w.Now || !x.player.table.Held(n.basis) {
			return false
		}
		steps += x.through(n) - n.basis + 1
	}
	if !all.spend(steps, w.Now) {
		return false
	}
	for _, n := range x.needs {
		f := reuse.Next(&all.kept)
		*f = forecast{basis: n.basis, through: x.through(n), paths: f.paths[:0]}
		x.shadow.predict(f, x.player)
	}
	return true
}

// through is how far to run a prediction. The next view usually wants it a little further than this one.
func (x *forecaster) through(n need) int64 {
	const spare = 2
	w := x.shadow.match.World
	through := min(n.tick+spare, w.Now-1)
	if presses := w.Seat(x.player.ID).Intent.Presses; len(presses) > 0 {
		through = min(through, presses[0].Tick-1) // a late press must not be run before its view is drawn
	}
	return max(through, n.tick, n.basis)
}

// pose fills a fine row with a target at an own time, by the prediction from a snapshot, and reports whether that had it.
func (x *forecaster) pose(out *[]int64, t *view.Target, basis int64, own clock.Time) bool {
	tick, p := view.OwnTick(own), x.find(basis).path(t.ID)
	if p == nil || tick < p.born || tick >= p.died {
		return false
	}
	for i := range x.ends {
		x.ends[i] = append(x.ends[i][:0], x.rowAt(p, basis, tick-1+int64(i))...)
		view.MaskOwn(x.ends[i], t.Kind.Layout, t.Audience)
	}
	*out = reuse.Zeros(*out, t.Kind.Layout.Width())
	view.Between(*out, t.Kind.Layout, x.ends[0], x.ends[1], own)
	return true
}

// rowAt returns the row that a client had for a tick. One with an input delay may draw a tick from before its
// snapshot. That is as an earlier prediction left it, which was right unless it was mended.
func (x *forecaster) rowAt(p *path, basis, tick int64) []int64 {
	for _, m := range slices.Backward(x.mends) {
		from, to := x.at.Newest-int64(m.From), x.at.Newest-int64(m.To)
		if earlier := x.find(from).path(p.ID); tick < to && to <= basis && earlier != nil {
			p, basis = earlier, from
		}
	}
	if e := x.shadow.match.World.Find(p.ID); tick < basis && e != nil && e.Kind == p.Kind && e.Track.Len() > 0 {
		return e.Track.Nearest(tick)
	}
	return p.rows.Nearest(tick)
}

func (f *forecast) path(id state.ID) *path {
	if i, found := slices.BinarySearchFunc(f.paths, id, func(p path, id state.ID) int { return cmp.Compare(p.ID, id) }); found {
		return &f.paths[i]
	}
	return nil
}
