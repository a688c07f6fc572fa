package main

import (
	"cmp"
	"log"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
	"github.com/hindcast/hindcast/geom"
)

// digRepeat leaves room over the rules' limit, so that no blow is refused.
const digRepeat = rules.DigTime + 50*time.Millisecond

func cursor() geom.Vec2 {
	x, y := ebiten.CursorPosition()
	return xy(float64(x), float64(y))
}

func axis(less, more ebiten.Key) (sum float64) {
	if ebiten.IsKeyPressed(less) {
		sum--
	}
	if ebiten.IsKeyPressed(more) {
		sum++
	}
	return sum
}

// do makes an action. One that is refused, as while reconnecting, is as though the key was not pressed.
func do[T any](w *window, now time.Time, action *hindcast.Action[T], v T) {
	if err := action.Do(w.client, now, v); err != nil {
		log.Print(err)
	}
}

// reportInput reads the devices against the frame that is on the screen.
func (w *window) reportInput(now time.Time) {
	onShelf := w.handleItems(now)
	rules.Input.Report(w.client, now, func(in *rules.Controls) {
		in.Move = xy(axis(ebiten.KeyA, ebiten.KeyD), axis(ebiten.KeyW, ebiten.KeyS))
		in.Fire.Set(ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft) && !onShelf)
		if w.me.Health > 0 {
			in.Look.Face(geom.Toward(w.pointing().WithZ(0)))
		}
	})
	if cell, ok := w.wallAhead(); ok && ebiten.IsMouseButtonPressed(ebiten.MouseButtonRight) && now.After(w.digsAt) {
		w.digsAt = now.Add(digRepeat)
		do(w, now, rules.Digs, rules.Dig{At: cell})
	}
	switch {
	case inpututil.IsKeyJustPressed(ebiten.KeyG):
		do(w, now, rules.Sits, rules.Sit{Seat: rules.Gunner})
	case inpututil.IsKeyJustPressed(ebiten.KeyF) && w.me.Seat == rules.OnFoot:
		do(w, now, rules.Sits, rules.Sit{Seat: rules.FreeSeat(w.view)})
	case inpututil.IsKeyJustPressed(ebiten.KeyF):
		do(w, now, rules.Sits, rules.Sit{Seat: rules.OnFoot})
	}
}

// pointing is the direction from the player's raider to the cursor.
func (w *window) pointing() geom.Vec2 { return w.live.toWorld(cursor()).Sub(w.me.Pos).Unit() }

// wallAhead returns the first wall toward the cursor, if the player can dig it. It looks along both shoulders too,
// so that a tunnel comes out wide enough to walk through.
func (w *window) wallAhead() (rules.Cell, bool) {
	if w.me.Health == 0 || w.me.Seat != rules.OnFoot {
		return rules.Cell{}, false
	}
	ahead := w.pointing()
	for d := 0.4; d < rules.DigReach-0.9; d += 0.2 {
		for _, shoulder := range [...]float64{0, -0.35, 0.35} {
			cell := rules.CellAt(w.me.Pos.AddScaled(ahead, d).AddScaled(ahead.Rotate(90), shoulder))
			if cell.Tile(w.view).Diggable() {
				return cell, true
			}
		}
	}
	return rules.Cell{}, false
}

// handleItems turns clicks and keys into moves, and reports whether the cursor is over an open shelf.
func (w *window) handleItems(now time.Time) (onShelf bool) {
	medkit := slices.IndexFunc(w.me.Bag, func(item rules.Item) bool { return item.Ware == rules.Medkit })
	if medkit >= 0 && inpututil.IsKeyJustPressed(ebiten.KeyH) {
		do(w, now, rules.Uses, rules.Use{Serial: w.me.Bag[medkit].Serial})
	}
	id, chest := rules.ChestInReach(w.view, w.me)
	if id == 0 {
		return false
	}
	if len(chest.Items) > 0 && inpututil.IsKeyJustPressed(ebiten.KeyE) {
		best := slices.MaxFunc(chest.Items, func(a, b rules.Item) int { return cmp.Compare(a.Ware, b.Ware) })
		do(w, now, rules.Moves, rules.Move{Chest: id, Serial: best.Serial})
	}
	if inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft) {
		if i := chestShelf.slotAt(cursor(), len(chest.Items)); i >= 0 {
			do(w, now, rules.Moves, rules.Move{Chest: id, Serial: chest.Items[i].Serial})
		}
		if i := bagShelf.slotAt(cursor(), len(w.me.Bag)); i >= 0 {
			do(w, now, rules.Moves, rules.Move{Chest: id, Serial: w.me.Bag[i].Serial, Put: true})
		}
	}
	return chestShelf.slotAt(cursor(), rules.ChestSize) >= 0 || bagShelf.slotAt(cursor(), rules.BagSize) >= 0
}
