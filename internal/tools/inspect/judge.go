package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
	"github.com/hindcast/hindcast/internal/view"
)

// A shotDetail is one shot three ways.
type shotDetail struct {
	Shot shot `json:"shot"`
	// Seen is what the player drew, Judged what the rules were given, and Real the world as the tick began.
	Seen   []mark `json:"seen"`
	Judged []mark `json:"judged"`
	Real   []mark `json:"real"`
	// Path is where a projectile went while it was caught up.
	Path [][]float64 `json:"path"`
	// Changes are what the tick did to others' entities, and Events what the shooter caused in it.
	Changes []change `json:"changes"`
	Events  []news   `json:"events"`
}

type change struct {
	ID   state.ID `json:"id"`
	Text string   `json:"text"`
}

// A painter rebuilds the pictures of one shot from the recorded rows, as the server did from its history.
type painter struct {
	*scanner
	shot   *shot
	frames map[int64]*record.Frame
	err    error
}

func (s *scanner) shot(_ context.Context, q question) (shotDetail, error) {
	f, err := s.cursor.Frame(s.within(q.tick).Tick())
	if err != nil {
		return shotDetail{}, err
	}
	shots := s.shotsOf(f, 0)
	if q.number >= len(shots) {
		return shotDetail{}, errors.New("that tick has no such shot")
	}
	p := painter{scanner: s, shot: &shots[q.number], frames: map[int64]*record.Frame{f.Tick: f}}
	d := shotDetail{Shot: *p.shot, Path: [][]float64{}, Changes: p.changes(), Events: []news{}}
	picks := p.shot.picks
	if t := p.shot.trail; t != nil {
		picks = p.everythingAt(t.Born)
		for _, row := range t.Rows {
			d.Path = append(d.Path, placeOf(t.Kind.Layout, row))
		}
	}
	d.Judged = p.paint(picks, p.shot.render)
	d.Seen = d.Judged
	if p.shot.Inexact != "" {
		d.Seen = p.paint(redirect(picks, view.FromHistory, false), p.shot.claimed.Render)
	}
	d.Real = p.paint(redirect(picks, view.FromPresent, true), clock.At(f.Tick))
	for _, e := range f.Events {
		if l := s.file.Game.Events[e.Type].Layout; e.Cause == p.shot.Who && len(d.Events) < mostListed {
			d.Events = append(d.Events, news{f.Tick, l.Name, spellAll(l, e.Row)})
		}
	}
	return d, p.err
}

// redirect returns picks that take their rows from elsewhere. The player's own are left, unless all are asked for.
func redirect(picks []view.Pick, to view.Source, all bool) []view.Pick {
	picks = slices.Clone(picks)
	for i := range picks {
		if all || picks[i].Source != view.FromOwn && picks[i].Source != view.FromForecast {
			picks[i].Source = to
		}
	}
	return picks
}

// frameAt returns an empty frame once any has failed.
func (p *painter) frameAt(tick int64) *record.Frame {
	if p.frames[tick] == nil && p.err == nil {
		p.frames[tick], p.err = p.cursor.Frame(tick)
	}
	if p.err != nil {
		return &record.Frame{Kinds: make([][]record.Entity, len(p.file.Game.Kinds))}
	}
	return p.frames[tick]
}

// everythingAt picks what a projectile that was born at a tick began by flying against.
func (p *painter) everythingAt(tick int64) (picks []view.Pick) {
	for _, k := range p.file.Game.Kinds {
		for _, e := range p.frameAt(tick).Kinds[k.Index] {
			if k.Layout.Dims > 0 && e.Owner != p.shot.Who {
				picks = append(picks, view.Pick{Arrival: view.Arrival{ID: e.ID, Kind: k, Owner: e.Owner}, Source: view.FromHistory})
			}
		}
	}
	return picks
}

// sample has no row if the tick is -1, or the entity did not then exist.
func (p *painter) sample(pick *view.Pick, tick int64) history.Sample {
	if tick < 0 {
		return history.Sample{}
	}
	if e := p.frameAt(tick).Find(pick.Kind, pick.ID); e != nil {
		return history.Sample{Tick: tick, Row: e.Row}
	}
	// Until it is caught up, a projectile is only in the trail of the tick that fired it.
	last := min(p.shot.Tick, tick+p.file.Settings.MaxRewind+1)
	for fired := tick; fired <= last && pick.Kind.Projectile; fired++ {
		for _, t := range p.frameAt(fired).Trails {
			if age := tick - t.Born; t.ID == pick.ID && t.Kind == pick.Kind && age >= 0 && age < int64(len(t.Rows)) {
				return history.Sample{Tick: tick, Row: t.Rows[age]}
			}
		}
	}
	return history.Sample{}
}

// span returns a pick's samples, and the time to draw them at.
func (p *painter) span(pick *view.Pick, render clock.Time) (view.Span, clock.Time) {
	newest := p.shot.Tick - 1
	if p.shot.Present && pick.Owner == p.shot.Who {
		newest++ // a bot aims in the tick in which it fires
	}
	switch pick.Source {
	case view.FromSamples:
		return view.Span{Before: p.sample(pick, pick.Before), At: p.sample(pick, pick.At), After: p.sample(pick, pick.After)}, render
	case view.FromOwn:
		render = p.shot.claimed.Own
	case view.FromPresent:
		render = clock.At(newest)
	}
	render = min(render, clock.At(newest))
	return view.Span{At: p.sample(pick, render.Tick()), After: p.sample(pick, min(render.Tick()+1, newest))}, render
}

func (p *painter) paint(picks []view.Pick, render clock.Time) []mark {
	var picture view.Picture
	picture.Reset(p.file.Game, p.shot.claimed.Own, render, 0)
	for i := range picks {
		pick := &picks[i]
		if pick.Source == view.FromForecast {
			copy(picture.Table(pick.Kind).Add(pick.ID, pick.Owner, pick.Start), pick.Row)
			continue
		}
		span, at := p.span(pick, render)
		if span.After.Tick == span.At.Tick && span.At.Row != nil {
			span.After = history.Sample{}
		}
		if span.At.Row == nil && span.After.Row == nil {
			continue
		}
		out := picture.Table(pick.Kind).Add(pick.ID, pick.Owner, pick.Start)
		if l := pick.Kind.Layout; pick.Source == view.FromOwn && teleported(l, span) {
			span.At = history.Sample{} // a player is shown their own teleport at once
		}
		view.Interpolate(out, &p.file.Settings, pick.Kind.Layout, span, at)
		switch pick.Source {
		case view.FromOwn:
			p.aim(out, pick, span.After)
		case view.FromSamples, view.FromHistory:
			pick.FromMuzzle(out, at)
		}
	}
	picture.Finish()
	return slices.DeleteFunc(sceneOf(p.file.Game, &picture).Marks, func(m mark) bool { return m.At == nil })
}

func teleported(l *schema.Layout, s view.Span) bool {
	return s.At.Row != nil && s.After.Row != nil && s.At.Row[l.Teleport] != s.After.Row[l.Teleport]
}

// aim turns the shooter's own aim to where it was at the click.
func (p *painter) aim(out []int64, pick *view.Pick, newer history.Sample) {
	if pick.Owner != p.shot.Who || newer.Row == nil {
		return
	}
	for _, in := range p.frameAt(newer.Tick).Intents {
		if in.Who == p.shot.Who {
			view.TurnAim(out, pick.Kind.Layout, newer.Row, in.Command.Look, p.shot.claimed.Look)
		}
	}
}

// changes lists the removals of the shot's tick, and its changes to fields that do not blend, such as health.
func (p *painter) changes() []change {
	all := []change{}
	before, after := p.frameAt(p.shot.Tick-1), p.frameAt(p.shot.Tick)
	for _, k := range p.file.Game.Kinds {
		for _, was := range before.Kinds[k.Index] {
			if was.Owner == p.shot.Who || len(all) >= mostListed {
				continue
			}
			is := after.Find(k, was.ID)
			if is == nil {
				all = append(all, change{was.ID, "removed"})
				continue
			}
			all = appendChanges(all, k.Layout, &was, is)
		}
	}
	return all
}

func appendChanges(all []change, l *schema.Layout, was, is *record.Entity) []change {
	for i, c := range fieldsOf(l) {
		if !c.Blend && c.Text == 0 && c.List == nil && c.PerUnit == 0 && was.Row[i] != is.Row[i] {
			all = append(all, change{was.ID, fmt.Sprintf("%s %s → %s", c.Name, spell(l, was.Row, i), spell(l, is.Row, i))})
		}
	}
	return all
}
