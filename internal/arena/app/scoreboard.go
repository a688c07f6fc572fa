package app

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

// drawScoreboard lists as many as fit, best first, and the player's own line whatever their place.
func (a *App) drawScoreboard(screen ui.Rect, v *hindcast.View, round rules.Round) {
	const width, rowHeight, headHeight = 480, 26, 78
	var ranked []rules.Profile
	for _, p := range a.arena.Profiles.All(v) {
		ranked = append(ranked, p)
	}
	// The client sorts with package sort, as each type that package slices sorts adds 5 kB to the download.
	sort.SliceStable(ranked, func(i, j int) bool {
		x, y := &ranked[i], &ranked[j]
		return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.Deaths, y.Deaths), cmp.Compare(x.Who, y.Who)) < 0
	})
	rows := min(len(ranked), max(int((screen.H-280)/rowHeight), 1))
	r := a.ui.Panel(screen.Centered(width, headHeight+float32(rows)*rowHeight+2*ui.Padding))

	title := capital(a.stage.Scene.Map.Name)
	detail := fmt.Sprintf("Round %d  ·  %d here", round.Number, len(ranked))
	if round.Over {
		title = "A draw"
		detail = fmt.Sprintf("Next round in %d", secondsUntil(v, round.EndsAt))
		if name, _ := a.stage.Credit(round.Winner); round.Winner != 0 {
			title = name + " wins"
		}
	}
	a.ui.Label(r.CutTop(30), title, ui.Heading.Sized(22))
	a.ui.Label(r.CutTop(22), detail, ui.Small)
	a.scoreRow(r.CutTop(rowHeight), ui.Section, "", "PLAYER", "SCORE", "DEATHS")

	mine := slices.IndexFunc(ranked, func(p rules.Profile) bool { return p.Who == v.Me() })
	for place := range rows {
		if place == rows-1 {
			place = max(place, mine)
		}
		p := ranked[place]
		row := r.CutTop(rowHeight)
		style := ui.Body
		if place == mine {
			a.ui.Fill(row, 5, ui.Accent.Fade(0.16))
		}
		if p.Away {
			p.Name, style.Color = p.Name+"  (away)", ui.Muted
		} else if p.Spectating {
			p.Name += "  (watching)"
			style.Color = ui.Muted
		}
		a.ui.Circle(ui.Point{X: row.X + 44, Y: row.Center().Y}, 5, 0, render.PlayerColor(p.Color))
		a.scoreRow(row, style, strconv.Itoa(place+1), p.Name, strconv.Itoa(p.Score), strconv.Itoa(p.Deaths))
	}
}

func (a *App) scoreRow(r ui.Rect, s ui.Style, place, name, score, deaths string) {
	r = r.Inset(ui.Gap, 0)
	a.ui.Label(r.CutLeft(50), place, s.In(ui.Muted))
	a.ui.Label(r.CutRight(70), deaths, s.Aligned(ui.Right))
	a.ui.Label(r.CutRight(60), score, s.Aligned(ui.Right))
	a.ui.Label(r, name, s)
}
