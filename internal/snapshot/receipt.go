package snapshot

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/world"
)

const (
	earlyUnit  = 250 * time.Microsecond
	pressBits  = 10
	maxEffects = 64
)

// A Receipt opens a snapshot. It says how the client's input has fared.
type Receipt struct {
	Tick int64
	// Newest is the newest command received, or 0.
	Newest int64
	// Worst is the command that was least early since the last snapshot, or 0, and Early how early.
	Worst int64
	Early time.Duration

	// Press is the last press run. It is sent only while the client may not know it: if HasPress.
	Press    int64
	HasPress bool
	// Missed says that this tick's command was missing, so that the look applied is Look.
	Missed bool
	Look   command.Look

	// Late and Touched say that, since the client's last acknowledgement, a command was missing,
	// and something outside its prediction changed one of its entities.
	Late, Touched bool
	// Barrier is the tick of a change of map that the client has not acknowledged, or 0.
	Barrier int64
}

// Write writes the receipt.
func (c *Receipt) Write(w *bits.Writer) {
	w.Low(uint64(c.Tick), tickBits)
	if w.Bool(c.Newest != 0) {
		w.Int(c.Newest-c.Tick, 1)
		if w.Bool(c.Worst != 0) {
			w.Uint(uint64(c.Newest-c.Worst), 0)
			w.Int(int64(c.Early/earlyUnit), 5)
		}
	}
	if w.Bool(c.HasPress) {
		w.Low(uint64(c.Press), pressBits)
	}
	if !w.Bool(c.Missed || c.Late || c.Touched || c.Barrier != 0) {
		return
	}
	if w.Bool(c.Missed) {
		w.Write(uint64(c.Look.Yaw)|uint64(c.Look.Pitch)<<16, 32)
	}
	w.Bool(c.Late)
	w.Bool(c.Touched)
	if w.Bool(c.Barrier != 0) {
		w.Uint(uint64(c.Tick-c.Barrier), 3)
	}
}

// Read replaces the receipt with the next one. Press stays as it was if the new one omits it.
func (c *Receipt) Read(r *bits.Reader) {
	*c = Receipt{Tick: c.Tick + 1 + int64(uint16(r.Read(tickBits))-uint16(c.Tick+1)), Press: c.Press}
	if r.Bool() {
		c.Newest = c.Tick + int64(int32(r.Int(1)))
		if r.Bool() {
			c.Worst = c.Newest - int64(r.Count(0, 1<<30))
			c.Early = time.Duration(int32(r.Int(5))) * earlyUnit
		}
	}
	if c.HasPress = r.Bool(); c.HasPress {
		c.Press = bits.Expand(r.Read(pressBits), pressBits, c.Press)
	}
	if !r.Bool() {
		return
	}
	if c.Missed = r.Bool(); c.Missed {
		c.Look = command.Look{Yaw: uint16(r.Read(16)), Pitch: uint16(r.Read(16))}
	}
	c.Late, c.Touched = r.Bool(), r.Bool()
	if r.Bool() {
		c.Barrier = c.Tick - int64(r.Count(3, 1<<30))
	}
}

// WriteEffects writes the effects that wait for one player's entities, as far as they fit.
func WriteEffects(w *bits.Writer, from *world.World, who world.Player, endBits int) {
	for i, n := 0, 0; i < len(from.Pending) && n < maxEffects; i++ {
		p, before := &from.Pending[i], w.Len()
		if p.Owner != who {
			continue
		}
		w.Bool(true)
		w.Low(p.Key, world.KeyBits)
		w.Uint(uint64(p.Type), 0)
		writeID(w, p.Target)
		w.Uint(uint64(p.Due-from.Now), 3)
		from.Game.Effects[p.Type].Layout.Write(w, p.Row)
		if n++; w.Len() > endBits {
			w.Truncate(before)
		}
	}
	w.Bool(false)
}

// ReadEffects replaces a list with what WriteEffects wrote.
func ReadEffects(r *bits.Reader, game *world.Game, tick int64, list *[]world.Pending) {
	for *list = (*list)[:0]; r.Bool(); {
		p := reuse.Next(list)
		*p = world.Pending{Key: r.Read(world.KeyBits), Type: r.Count(0, len(game.Effects)-1), Target: readID(r),
			Due: tick + int64(r.Count(3, 1<<30)), Row: p.Row}
		if r.Failed() || len(*list) > maxEffects {
			r.Fail()
			return
		}
		layout := game.Effects[p.Type].Layout
		p.Row = reuse.Zeros(p.Row, layout.Width())
		layout.Read(r, p.Row)
	}
}
