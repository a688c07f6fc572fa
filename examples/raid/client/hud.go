package main

import (
	"fmt"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
	"github.com/hindcast/hindcast/geom"
)

var panel = faded(ink, 0.82)

const slotSize = 46

// A shelf is a row of slots for items.
type shelf struct{ corner geom.Vec2 }

var (
	bagShelf   = shelf{xy((screenWidth-rules.BagSize*slotSize)/2, screenHeight-80)}
	chestShelf = shelf{xy((screenWidth-rules.ChestSize*slotSize)/2, screenHeight-160)}
)

// slotAt returns which of so many slots a pixel is in, or -1.
func (s shelf) slotAt(pixel geom.Vec2, slots int) int {
	in := pixel.Sub(s.corner).Scale(1.0 / slotSize)
	if in.X < 0 || in.X >= float64(slots) || in.Y < 0 || in.Y >= 1 {
		return -1
	}
	return int(in.X)
}

func (w *window) drawShelf(s shelf, title string, items []rules.Item, slots int) {
	width := float64(slots * slotSize)
	w.box(s.corner.Sub(xy(6, 24)), xy(width+12, slotSize+28), panel)
	w.say(title, s.corner.Add(xy(3, -19)), 13, text.AlignStart, white)
	w.say(fmt.Sprint("$", rules.Worth(items...)), s.corner.Add(xy(width-3, -19)), 13, text.AlignEnd, gold)
	for i := range slots {
		at := s.corner.Add(xy(float64(i*slotSize), 0))
		glow := 0.16
		if i == s.slotAt(cursor(), len(items)) {
			glow = 0.4
		}
		w.box(at.Add(xy(2, 2)), xy(slotSize-4, slotSize-4), faded(dust, glow))
		if i < len(items) {
			w.stamp(w.wares[items[i].Ware], at.Add(xy(slotSize/2, slotSize/2)), 0, 3, color.White)
		}
	}
}

// drawAids marks what the player can reach: the gun's arc, or the wall that they would dig.
func (w *window) drawAids() {
	if w.me.Seat == rules.Gunner {
		_, jeep := rules.TheJeep(w.view)
		ahead := float64(jeep.Heading)
		w.arc(w.live.toScreen(w.me.Pos), 72, ahead-rules.GunArc, ahead+rules.GunArc, faded(white, 0.7))
	}
	if cell, ok := w.wallAhead(); ok {
		at := w.live.toScreen(cell.Middle())
		for side := 45.0; side < 360; side += 90 {
			w.line(at.AddScaled(rules.Along(side), 21), at.AddScaled(rules.Along(side+90), 21), 2, faded(white, 0.7))
		}
	}
}

func (w *window) drawHUD() {
	w.drawSquad()
	w.chart.draw(w.pen, w.view)
	if w.view.ViewingAs() == 0 {
		w.drawShelf(bagShelf, "Your bag", w.me.Bag, rules.BagSize)
	} else {
		w.drawShelf(bagShelf, "Their bag", w.watched.Bag, rules.BagSize)
	}
	if id, chest := rules.ChestInReach(w.view, w.me); id != 0 {
		w.drawShelf(chestShelf, "Click an item to move it, or E to take the best", chest.Items, rules.ChestSize)
	}

	stats := w.client.Stats()
	w.box(xy(0, screenHeight-24), xy(screenWidth, 24), panel)
	w.say("WASD move     click fire     right click dig     F get in or out     G jeep's gun     H medkit",
		xy(12, screenHeight-20), 13, text.AlignStart, dust)
	w.say(fmt.Sprintf("ping %d ms     loss %.0f%%", stats.RoundTrip.Milliseconds(), 100*stats.LossDown),
		xy(screenWidth-12, screenHeight-20), 13, text.AlignEnd, dust)
	w.drawBanner(w.news())
}

func (w *window) drawSquad() {
	w.box(xy(10, 10), xy(226, float64(42+22*rules.Raiders.Len(w.view))), panel)
	w.say(fmt.Sprint("Raid ", rules.Sites.Get(w.view).Number), xy(20, 17), 18, text.AlignStart, white)
	w.say(fmt.Sprint("$", rules.Raids.Get(w.view).Banked, " banked"), xy(226, 20), 14, text.AlignEnd, gold)
	y := 46.0
	for _, r := range rules.Raiders.All(w.view.Borrowed()) {
		w.say(fmt.Sprintf("%.12s", r.Name), xy(20, y), 14, text.AlignStart, coats[r.Colour])
		w.box(xy(116, y+3), xy(110, 11), faded(dust, 0.25))
		w.box(xy(116, y+3), xy(110*float64(r.Health)/rules.MaxHealth, 11), coats[r.Colour])
		y += 22
	}
}

func (w *window) drawBanner(words string) {
	if words != "" {
		w.box(xy(0, 160), xy(screenWidth, 46), panel)
		w.say(words, xy(screenWidth/2, 169), 22, text.AlignCenter, white)
	}
}

func (w *window) news() string {
	raid, route := rules.Raids.Get(w.view), rules.Sites.Built(w.view)
	until := func(tick int64) float64 { return max(0, math.Ceil((float64(tick)-w.view.Now())*w.view.Dt())) }
	switch {
	case w.client.Err() != nil:
		return w.client.Err().Error()
	case w.client.State() != hindcast.StatePlaying:
		return "Connecting"
	case raid.Lost:
		return fmt.Sprintf("The squad is down. The next raid starts in %.0f", until(raid.NextAt))
	case raid.NextAt != 0:
		return fmt.Sprintf("Out with $%d! The next raid starts in %.0f", raid.Haul, until(raid.NextAt))
	case raid.LiftAt != 0:
		return fmt.Sprintf("Stay on the pad: lifting in %.0f", until(raid.LiftAt))
	case w.view.ViewingAs() != 0:
		return fmt.Sprintf("Watching %s. Click for the next. You are back in %.0f", w.watched.Name, until(w.me.BackAt))
	case w.me.Seat == rules.OnFoot && len(w.me.Bag) == 0 && w.me.Pos.Dist(route.Landing) < 3:
		return "Loot the camps, dig out the vaults, and drive east to the green pad"
	}
	return ""
}
