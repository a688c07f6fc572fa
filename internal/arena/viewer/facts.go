package viewer

import (
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/ui"
	"github.com/hindcast/hindcast/internal/arena/viewer/match"
)

type fact struct{ label, value string }

// facts describes the open shot.
func (a *Viewer) facts() []fact {
	n := a.inspected
	facts := []fact{{"Time", fmt.Sprintf("%s, tick %d", a.clock.format(float64(n.Tick)), n.Tick)}, {"Result", result(&n.Shot)}}
	if n.Saw.ID != 0 {
		name, _ := a.stage.Credit(n.Saw.Who)
		label := "Nearest"
		if n.Hits > 0 {
			label = "Target"
		}
		facts = append(facts, fact{label, fmt.Sprintf("%s, %.1f m away", name, n.Saw.Center().Dist(n.Eye))})
	}
	if n.hitGrenade() {
		facts = append(facts, fact{"Target", fmt.Sprintf("a grenade, %.1f m away", n.Ends[0].Dist(n.Eye))})
	}
	if v := n.Verdict; v != nil {
		rewound := milliseconds(v.Depth.Seconds())
		if v.Clamped {
			rewound += ", clamped"
		} else if v.Exact() {
			rewound += ", not clamped"
		} else {
			rewound = "no: rewind was off"
		}
		facts = append(facts, fact{"View's age", milliseconds(v.Age.Seconds())}, fact{"Rewound", rewound})
		if v.InCover {
			facts = append(facts, fact{"In cover", "for " + milliseconds(v.CoverTime.Seconds())})
		}
	}
	if n.Saw.ID != 0 && n.Judged.ID != 0 {
		facts = append(facts, fact{"Seen to judged", gap(n.Saw, n.Judged)})
	}
	if n.Saw.ID != 0 && n.Real.ID != 0 {
		facts = append(facts, fact{"Seen to real", gap(n.Saw, n.Real)})
	}
	return facts
}

func gap(a, b match.Figure) string {
	if a == b {
		return "identical"
	}
	return fmt.Sprintf("%.2f m", a.Pose.Pos.Dist(b.Pose.Pos))
}

func result(s *match.Shot) string {
	word, _ := outcome(s)
	switch {
	case s.Hits > 0 && s.Pellets > 1:
		return fmt.Sprintf("%d of %d hit, first: %s", s.Hits, s.Pellets, word)
	case s.Hits > 0 || s.Surface == rules.MetGrenade:
		return "hit: " + word
	case s.Surface == rules.MetWall:
		return "miss: met a wall"
	}
	return word
}

// story says in words why the open shot went as it did.
func (a *Viewer) story() string {
	switch n, v := a.inspected, a.inspected.Verdict; {
	case n.Refused:
		return "When the press arrived, the player was dead, cooling down or out of ammunition."
	case !n.Weapon.Hitscan():
		return "A missile is not judged at one instant: it flies through the past that its shooter saw. Play on to follow it."
	case v == nil:
		return "There is no verdict without a matching re-run. The pictures come from the recorded states."
	case v.Spared:
		return "The ray met the target, who had by then been in cover for longer than the limit, and was spared."
	case v.Exact():
		return "The server judged the very picture that the shooter drew."
	case v.Clamped && v.Depth < v.Age:
		return "The view was past the rewind limit, so the server judged a later moment than the shooter saw."
	case v.Clamped:
		return "The server had no view that it could believe, as when the trigger is held through lost packets, and used its estimate."
	}
	return "Rewind was off, so the shot met the present and not what the shooter saw."
}

func (a *Viewer) drawShot(r ui.Rect) {
	u, n := a.ui, a.inspected
	buttons := r.CutBottom(ui.RowHeight)
	u.Label(r.Row(16), "SHOT INSPECTOR", ui.Section)
	u.Label(r.Row(22), n.Name+" · "+weaponNames[n.Weapon], ui.Heading)
	sides := n.sides()
	names := make([]string, len(sides))
	for i, side := range sides {
		names[i] = sideNames[side]
	}
	if chosen := slices.Index(sides, n.side); u.Choice(r.Row(28), &chosen, names...) {
		a.showSide(sides[chosen])
	}
	clip := u.Clip(r)
	for side := range n.figures() {
		if n.outlines(side) {
			row := r.CutTop(18)
			u.Circle(row.CutLeft(10).Center(), 4, 0, sideColors[side])
			text := sideCaptions[side]
			if side != sideReal && n.Saw == n.Judged {
				text = "As seen, and as judged"
			}
			u.Label(row.Inset(6, 0), text, ui.Small)
		}
	}
	r.CutTop(ui.Gap)
	for _, f := range a.facts() {
		row := r.CutTop(20)
		u.Label(row.CutLeft(104), f.label, ui.Small)
		u.Label(row, f.value, ui.Body.Sized(13))
	}
	r.CutTop(ui.Gap)
	u.Paragraph(&r, a.story(), ui.Small.In(ui.Ink))
	u.Clip(clip)

	width := (buttons.W - 2*ui.Gap) / 3
	if u.Button(buttons.CutLeft(width), "Previous") {
		a.nextShot(-1)
	}
	if u.Button(buttons.CutRight(width), "Close") {
		a.closeShot()
	}
	if u.Button(buttons.Inset(ui.Gap, 0), "Next") {
		a.nextShot(1)
	}
}
