package viewer

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/ui"
	"github.com/hindcast/hindcast/internal/arena/viewer/match"
)

var (
	filterNames = []string{"All", "Hits", "Clamped", "Refused"}
	filters     = []func(*match.Shot) bool{
		func(s *match.Shot) bool { return !s.Refused },
		func(s *match.Shot) bool { return s.Hits > 0 },
		func(s *match.Shot) bool { return !s.Refused && s.Verdict != nil && s.Verdict.Clamped },
		func(s *match.Shot) bool { return s.Refused },
	}
	partNames   = map[body.Part]string{body.Head: "head", body.Torso: "torso", body.Limb: "limb"}
	weaponNames = [rules.Weapons]string{"rifle", "shotgun", "rocket", "grenade"}
)

// A shotList is the shots that pass a filter and, while a player is followed, are theirs.
type shotList struct {
	filter   int
	rows     []int // indexes into the survey's shots
	selected int   // the row last inspected, or -1
	scroll   ui.Scroll
	shownAt  float64 // the tick that it was last scrolled to
}

func (a *Viewer) refilter() {
	l := &a.list
	l.rows = l.rows[:0]
	l.selected = -1
	l.shownAt = -1
	open := a.inspected
	for i := range a.survey.shots {
		s := &a.survey.shots[i]
		if !filters[l.filter](s) || a.follow != 0 && s.Who != a.follow {
			continue
		}
		l.rows = append(l.rows, i)
		if open != nil && s.Tick == open.Tick && s.Who == open.Who {
			a.openShot(len(l.rows) - 1) // it may have gained its verdict
		}
	}
}

// rowAt returns the first row that is at or after a tick.
func (a *Viewer) rowAt(tick float64) int {
	row, _ := slices.BinarySearchFunc(a.list.rows, tick, func(i int, tick float64) int {
		return cmp.Compare(float64(a.survey.shots[i].Tick), tick)
	})
	return row
}

// nextShot opens the shot after the open one, or after the playhead; or with -1 the one before.
func (a *Viewer) nextShot(by int) {
	row := a.list.selected + by
	if a.inspected == nil {
		row = a.rowAt(a.clock.tick) + min(by, 0)
	}
	if row >= 0 && row < len(a.list.rows) {
		a.openShot(row)
	}
}

func (a *Viewer) drawShots(r ui.Rect) {
	u, l := a.ui, &a.list
	title, head := "SHOTS", r.Row(16)
	if a.follow != 0 {
		title += " · " + a.followName
	}
	count := strconv.Itoa(len(l.rows))
	if len(a.survey.shots) >= match.MaxShots {
		count = "first " + count
	}
	u.Label(head.CutRight(80), count, ui.Small.Aligned(ui.Right))
	u.Label(head, title, ui.Section)
	if u.Choice(r.Row(28), &l.filter, filterNames...) {
		a.refilter()
	}
	const scope = "This is the whole match. The figures of lab and bots leave out each player's first two seconds."
	note := r.CutBottom(u.ParagraphHeight(r.W, scope, ui.Small))
	u.Paragraph(&note, scope, ui.Small)
	r.CutBottom(ui.Gap)
	if len(l.rows) == 0 && a.survey.done {
		u.Paragraph(&r, "There are none.", ui.Small)
	}
	if l.shownAt != a.clock.tick && (l.shownAt < 0 || !u.Hovered(r)) {
		l.shownAt = a.clock.tick
		l.scroll.Offset = max(float32(a.rowAt(a.clock.tick))*lineHeight-r.H/2, 0)
	}
	if u.List(r.Inset(-ui.Gap, 0), &l.scroll, len(l.rows), lineHeight, &l.selected, a.drawShotRow) {
		a.openShot(l.selected)
	}
}

func (a *Viewer) drawShotRow(i int, r ui.Rect) {
	u := a.ui
	s := &a.survey.shots[a.list.rows[i]]
	strength := float32(1)
	if float64(s.Tick) > a.clock.tick+1 {
		strength = 0.55
	}
	text, color := outcome(s)
	u.Label(r.CutLeft(56), a.clock.format(float64(s.Tick)), ui.Small.In(ui.Muted.Fade(strength)))
	u.Label(r.CutRight(54), text, ui.Small.In(color.Fade(strength)))
	u.Label(r.CutRight(60), weaponNames[s.Weapon], ui.Small.In(ui.Muted.Fade(strength)))
	u.Label(r, s.Name, ui.Body.Sized(13).In(ui.Ink.Fade(strength)))
}

// outcome is a shot's result in a word.
func outcome(s *match.Shot) (string, gfx.Color) {
	switch {
	case s.Refused:
		return "refused", ui.Warn
	case !s.Weapon.Hitscan():
		return "launch", ui.Muted
	case s.Verdict != nil && s.Verdict.Spared:
		return "spared", ui.Warn
	case s.Hits > 0:
		return partNames[s.Part], ui.Good
	case s.Surface == rules.MetGrenade:
		return "grenade", ui.Good
	}
	return "miss", ui.Muted
}
