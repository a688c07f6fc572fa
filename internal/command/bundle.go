package command

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
)

const (
	tickBits   = 16
	pressBits  = 10
	maxBundle  = 128
	maxViewAge = 1 << 12 // ticks
	// MaxRowBits bounds an input struct, so that a bundle always has room for some commands.
	MaxRowBits = 128 * 8
	// maxBundlePresses take about 400 bytes, and after the longest stall about 700.
	maxBundlePresses = 40
	// maxEntryBits is room enough for a command less its row.
	maxEntryBits = 400
)

// WriteBundle writes the closed commands after acked, newest first, as far as they fit before the
// writer reaches endBits, and the waiting presses.
// Commands older than any margin could cover are left
// out, counting back from the oldest one not sent before, which is the one after sent.
func (l *Log) WriteBundle(w *bits.Writer, acked, sent int64, endBits int) (commands int) {
	newest := l.Find(l.Last)
	if !w.Bool(newest != nil) {
		return 0
	}
	// A bundle vouches that it has every press from before its newest command. So if they do not
	// all fit, it stops at the command of the first that is left out.
	presses, promise := l.closedPresses(), newest.Sight.Render
	if len(presses) > maxBundlePresses {
		promise = presses[maxBundlePresses].Sight.Render
		newest = cmp.Or(l.Find(presses[maxBundlePresses].Tick), newest)
		presses = presses[:maxBundlePresses]
	}
	w.Low(uint64(newest.Tick), tickBits)
	w.Write(uint64(newest.Look.Yaw)|uint64(newest.Look.Pitch)<<16, 32)
	writePresses(w, presses, newest)
	w.Uint(uint64(min(max(newest.Tick-promise.Tick(), 0), maxViewAge)), 3)

	oldest := max(acked+1, sent+1-l.rate.Ticks(clock.MaxMargin), newest.Tick-maxBundle+1)
	later, turn := (*Command)(nil), turnCoder{}
	for c := newest; ; {
		if later == nil {
			l.layout.WriteChanges(w, c.Row, l.zero)
		} else {
			if w.Bool(!slices.Equal(c.Row, later.Row)) {
				l.layout.WriteChanges(w, c.Row, later.Row)
			}
			turn.write(w, c.Look, later.Look)
		}
		if w.Bool(c.Sighted) {
			writeSight(w, c.Sight, c.Tick, c.Look)
		}
		commands++
		later, c = c, l.Find(c.Tick-1)
		if !w.Bool(c != nil && c.Tick >= oldest && w.Len()+maxEntryBits+MaxRowBits < endBits) {
			return commands
		}
	}
}

func (l *Log) closedPresses() []Press {
	n := len(l.presses)
	for n > 0 && l.presses[n-1].Tick > l.Last {
		n--
	}
	return l.presses[:n]
}

func writePresses(w *bits.Writer, presses []Press, newest *Command) {
	for i, p := range presses {
		w.Bool(true)
		if i == 0 {
			w.Low(uint64(p.Number), pressBits)
		}
		w.Uint(uint64(newest.Tick-p.Tick), 2)
		w.Uint(uint64(p.Button), 1)
		w.Bool(p.Release)
		writeSight(w, p.Sight, p.Tick, newest.Look)
	}
	w.Bool(false)
}

// A turnCoder codes each command's turn against the one before, since a hand moves smoothly, in a
// width that follows the size of the last difference.
type turnCoder struct {
	last  [2]int64
	order [2]uint
}

func (t *turnCoder) learn(axis int, turn, surprise int64) {
	t.last[axis], t.order[axis] = turn, uint(max(bits.UintLen(bits.Zigzag(surprise), 0)/2-1, 0))
}

func (t *turnCoder) write(w *bits.Writer, earlier, later Look) {
	yaw, pitch := later.Since(earlier)
	for axis, turn := range [2]int64{yaw, pitch} {
		surprise := turn - t.last[axis]
		w.Int(surprise, t.order[axis])
		t.learn(axis, turn, surprise)
	}
}

func (t *turnCoder) read(r *bits.Reader, later Look) Look {
	for axis := range 2 {
		surprise := int64(int32(r.Int(t.order[axis])))
		t.learn(axis, int64(int16(t.last[axis]+surprise)), surprise)
	}
	return Look{later.Yaw - uint16(t.last[0]), later.Pitch - uint16(t.last[1])}
}

func writeSight(w *bits.Writer, s Sight, tick int64, near Look) {
	w.Int(int64(clock.At(tick-1)-s.Own), 9)
	w.Int(int64(s.Own-s.Render), 12)
	w.Int(s.Newest-s.Render.Tick(), 2)
	yaw, pitch := s.Look.Since(near)
	w.Int(yaw, 6)
	w.Int(pitch, 4)
}

// readSight cuts each number to 32 bits, so that no claim can make later arithmetic overflow.
func readSight(r *bits.Reader, tick int64, near Look) (s Sight) {
	s.Own = clock.At(tick-1) - clock.Time(int32(r.Int(9)))
	s.Render = s.Own - clock.Time(int32(r.Int(12)))
	s.Newest = s.Render.Tick() + int64(int32(r.Int(2)))
	s.Look = Look{near.Yaw + uint16(r.Int(6)), near.Pitch + uint16(r.Int(4))}
	return s
}

// A Bundle is the input in one packet. Its memory is reused by the next Read.
type Bundle struct {
	Commands []Command // newest first, without gaps
	Presses  []Press
	// Promise is the tick on screen at the newest command. No later press may claim an earlier
	// one, and none of these a later one.
	Promise clock.Time
	// Invalid says that a field was out of range, and has been clamped.
	Invalid bool

	rows []int64
}

// Read parses a bundle. The server's tick and the last press received expand the short numbers.
func (b *Bundle) Read(r *bits.Reader, layout *schema.Layout, tick, lastPress int64) {
	*b = Bundle{Commands: b.Commands[:0], Presses: b.Presses[:0], rows: b.rows}
	if !r.Bool() {
		return
	}
	c := Command{Tick: bits.Expand(r.Read(tickBits), tickBits, tick), Look: Look{uint16(r.Read(16)), uint16(r.Read(16))}}
	for number := int64(0); r.Bool(); number++ {
		if len(b.Presses) == 0 {
			number = bits.Expand(r.Read(pressBits), pressBits, lastPress)
		}
		p := Press{Number: number, Tick: c.Tick - int64(r.Count(2, 1<<30)), Button: r.Count(1, len(layout.Buttons)-1), Release: r.Bool()}
		p.Sight = readSight(r, p.Tick, c.Look)
		if b.Presses = append(b.Presses, p); r.Failed() || len(b.Presses) > maxBundlePresses {
			r.Fail()
			return
		}
	}
	b.Promise = clock.At(c.Tick - int64(r.Count(3, maxViewAge)))
	b.readCommands(r, layout, c)
}

func (b *Bundle) readCommands(r *bits.Reader, layout *schema.Layout, c Command) {
	width := layout.Width()
	if len(b.rows) < maxBundle*width {
		b.rows = make([]int64, maxBundle*width)
	}
	var turn turnCoder
	for i := range maxBundle {
		row := b.rows[i*width : (i+1)*width]
		if copy(row, c.Row); i == 0 {
			clear(row)
			layout.Clamp(row, schema.Server)
		}
		if i == 0 || r.Bool() {
			b.Invalid = !layout.ReadChanges(r, row) || b.Invalid
		}
		if i > 0 {
			c.Tick, c.Look = c.Tick-1, turn.read(r, c.Look)
		}
		if c.Row, c.Sighted = row, r.Bool(); c.Sighted {
			c.Sight = readSight(r, c.Tick, c.Look)
		}
		if b.Commands = append(b.Commands, c); !r.Bool() {
			return
		}
	}
	r.Fail()
}
