package wire

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/input"
)

const (
	tickBits      = 16
	shortTickBits = 5
	pressBits     = 10
	earlyUnit     = 250 * time.Microsecond
	usualEarly    = 48 // units
)

// A Receipt opens each part of a snapshot. It says how the client's input has fared.
type Receipt struct {
	Tick int64
	// Held is the tick of a snapshot that the client has taken, or 0. It is not sent, and shortens the tick.
	Held int64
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
	Look   input.Look

	// Late and Touched say that, since the client's last acknowledgement, a command was missing,
	// and something outside its prediction changed one of its entities.
	Late, Touched bool
	// MapTick is the tick of a change of map that the client has not acknowledged, or 0.
	MapTick int64
}

// After returns the receipt, with the news of an earlier one that has not been acted on.
func (c Receipt) After(earlier Receipt) Receipt {
	c.Late = c.Late || earlier.Late
	c.Touched = c.Touched || earlier.Touched
	c.MapTick = max(c.MapTick, earlier.MapTick)
	return c
}

// Write writes the receipt.
func (c *Receipt) Write(w *bits.Writer) {
	recent, trouble := c.Held > 0 && c.Tick-c.Held < 1<<shortTickBits, c.Missed || c.Late || c.Touched || c.MapTick != 0
	usual := w.Bool(recent && c.Newest != 0 && c.Worst != 0 && !trouble)
	if usual || w.Bool(recent) {
		w.Low(uint64(c.Tick), shortTickBits)
	} else {
		w.Low(uint64(c.Tick), tickBits)
	}
	if usual || w.Bool(c.Newest != 0) {
		w.Int(c.Newest-c.Tick-1, 1)
		if usual || w.Bool(c.Worst != 0) {
			w.Uint(uint64(c.Newest-c.Worst), 0)
			w.Int(int64(c.Early/earlyUnit)-usualEarly, 7)
		}
	}
	if w.Bool(c.HasPress) {
		w.Low(uint64(c.Press), pressBits)
	}
	if usual || !w.Bool(trouble) {
		return
	}
	if w.Bool(c.Missed) {
		writeLook(w, c.Look)
	}
	w.Bool(c.Late)
	w.Bool(c.Touched)
	if w.Bool(c.MapTick != 0) {
		w.Uint(uint64(c.Tick-c.MapTick), 3)
	}
}

// Read replaces the receipt with the next one. Press stays as it was if the new one omits it.
func (c *Receipt) Read(r *bits.Reader) {
	usual, width := r.Bool(), uint(tickBits)
	if usual || r.Bool() {
		width = shortTickBits
	}
	*c = Receipt{Tick: c.Tick + (int64(r.Read(width))-c.Tick)&(1<<width-1), Press: c.Press}
	if usual || r.Bool() {
		c.Newest = c.Tick + 1 + int64(int32(r.Int(1)))
		if usual || r.Bool() {
			c.Worst = c.Newest - int64(r.Count(0, 1<<30))
			c.Early = time.Duration(int32(r.Int(7))+usualEarly) * earlyUnit
		}
	}
	c.HasPress = r.Bool()
	if c.HasPress {
		c.Press = bits.Expand(r.Read(pressBits), pressBits, c.Press)
	}
	if usual || !r.Bool() {
		return
	}
	c.Missed = r.Bool()
	if c.Missed {
		c.Look = readLook(r)
	}
	c.Late = r.Bool()
	c.Touched = r.Bool()
	if r.Bool() {
		c.MapTick = c.Tick - int64(r.Count(3, 1<<30))
	}
}

func writeLook(w *bits.Writer, l input.Look) { w.Write(uint64(l.Yaw)|uint64(l.Pitch)<<16, 32) }

func readLook(r *bits.Reader) input.Look {
	return input.Look{Yaw: uint16(r.Read(16)), Pitch: uint16(r.Read(16))}
}
