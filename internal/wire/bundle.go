package wire

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
)

const (
	allParts   = 1<<link.MaxParts - 1
	maxBundle  = 128
	maxViewAge = 1 << 12 // ticks
	// bundlePressesBits is what a bundle's presses aim to stay within, so that its packet passes every path.
	bundlePressesBits = 320 * 8
	// MaxActionBits bounds an action's arguments, so that one always fits.
	MaxActionBits = 256 * 8
)

// writeBundle writes as many of some presses as fit, and the closed commands from the newest back.
func writeBundle(w *bits.Writer, game *schema.Game, in *Input, presses []input.Press, sent *anchors, seq int64) (fitted, commands int) {
	log, layout := in.Log, game.Input
	newest := log.Find(log.Last)
	if !w.Bool(newest != nil) {
		return 0, 0
	}
	// A bundle vouches that no press after its own is from before its newest command. So if they do not
	// all fit, it stops at the command of the first that is left out.
	floor := newest.ViewTime.Render
	start, from := w.Len(), sent.usable(seq)
	writeNewest(w, seq, newest, from)
	fitted = writePresses(w, game, presses, newest, start+bundlePressesBits)
	if fitted < len(presses) {
		left := &presses[fitted]
		floor = left.ViewTime.Render
		if c := log.Find(left.Tick); c != nil {
			newest = c
		} else { // it was passed over in a stall, so the server has run its tick
			newest = &input.Command{Tick: left.Tick, Row: newest.Row, Look: left.ViewTime.Look}
		}
		w.Truncate(start)
		writeNewest(w, seq, newest, from)
		writePresses(w, game, presses[:fitted], newest, packetEnd)
	}
	w.Uint(uint64(min(max(newest.Tick-floor.Tick(), 0), maxViewAge)), 3)

	var later *input.Command
	var turn turnCoder
	for c, lastStart := newest, inputEnd-labelBits-layout.MaxBits(); ; {
		switch {
		case later != nil:
			writeChangedRow(w, layout, c.Row, later.Row)
			turn.write(w, c.Look, later.Look)
		case from != nil:
			writeChangedRow(w, layout, c.Row, from.row)
		default:
			layout.WriteChanges(w, c.Row, nil)
		}
		if w.Bool(c.HasViewTime) {
			writeViewTime(w, c.ViewTime, c.Tick, c.Look)
		}
		commands++
		later = c
		c = log.Find(c.Tick - 1)
		if !w.Bool(c != nil && in.wants(c.Tick, w.Len()) && commands < maxBundle && w.Len() < lastStart) {
			sent.keep(seq, newest, from)
			return fitted, commands
		}
	}
}

// wants reports whether a command belongs in a packet that has so many bits. Each goes once even if it is late, or on
// a short link the server would never say so, and the client's clock would stay behind.
func (in *Input) wants(tick int64, used int) bool {
	return tick > in.Sent || tick >= in.Oldest && used < 8*in.RepeatBytes
}

func writeChangedRow(w *bits.Writer, layout *schema.Layout, row, old []int64) {
	if w.Bool(!slices.Equal(row, old)) {
		layout.WriteChanges(w, row, old)
	}
}

// A bundleReader keeps the memory of one bundle for the next.
type bundleReader struct {
	commands []input.Command
	presses  []input.Press
	rows     []int64
	bundle   input.Bundle
}

func (b *bundleReader) read(r *bits.Reader, game *schema.Game, taken *anchors, seq, tick, lastPress int64) *input.Bundle {
	b.bundle = input.Bundle{}
	if !r.Bool() {
		return &b.bundle
	}
	newest, from := taken.readNewest(r, seq, tick)
	validArgs := b.readPresses(r, game, &newest, lastPress)
	floor := clock.At(newest.Tick - int64(r.Count(3, maxViewAge)))
	valid := b.readCommands(r, game.Input, newest, from)
	taken.keep(seq, &b.commands[0], from)
	b.bundle = input.Bundle{Commands: b.commands, Presses: b.presses, RenderFloor: floor, Invalid: !valid || !validArgs}
	return &b.bundle
}

func (b *bundleReader) readCommands(r *bits.Reader, layout *schema.Layout, c input.Command, from *anchor) (valid bool) {
	width := layout.Width()
	if len(b.rows) < maxBundle*width {
		b.rows = make([]int64, maxBundle*width)
	}
	b.commands = b.commands[:0]
	valid = true
	if from != nil {
		c.Row = from.row
	}
	var turn turnCoder
	for i := range maxBundle {
		row := b.rows[i*width : (i+1)*width]
		fromZeros := c.Row == nil
		if fromZeros {
			clear(row)
			layout.Clamp(row, schema.Server)
		} else {
			copy(row, c.Row)
		}
		c.Row = row
		if fromZeros || r.Bool() {
			valid = layout.ReadChanges(r, row) && valid
		}
		if i > 0 {
			c.Tick--
			c.Look = turn.read(r, c.Look)
		}
		c.HasViewTime = r.Bool()
		if c.HasViewTime {
			c.ViewTime = readViewTime(r, c.Tick, c.Look)
		}
		b.commands = append(b.commands, c)
		if !r.Bool() {
			return valid
		}
	}
	r.Fail()
	return valid
}

// writePresses writes presses for as long as they end within so many bits. It always has room for the first.
func writePresses(w *bits.Writer, game *schema.Game, presses []input.Press, newest *input.Command, end int) (fitted int) {
	for i := range presses {
		p := &presses[i]
		w.Bool(true)
		if i == 0 {
			w.Low(uint64(p.Number), pressBits)
		}
		if i == 0 || w.Bool(p.Tick != presses[i-1].Tick || p.ViewTime != presses[i-1].ViewTime) {
			w.Uint(uint64(newest.Tick-p.Tick), 2)
			writeViewTime(w, p.ViewTime, p.Tick, newest.Look)
		}
		writePressKind(w, game, p)
		if i > 0 && w.Len() > end {
			return i
		}
	}
	w.Bool(false)
	return len(presses)
}

// readPresses reports whether every action's arguments were in range.
func (b *bundleReader) readPresses(r *bits.Reader, game *schema.Game, newest *input.Command, lastPress int64) (valid bool) {
	b.presses = b.presses[:0]
	valid = true
	buttons := len(game.Input.Buttons)
	var last input.Press
	for r.Bool() {
		first := len(b.presses) == 0
		last.Number++
		if first {
			last.Number = bits.Expand(r.Read(pressBits), pressBits, lastPress)
		}
		if first || r.Bool() {
			last.Tick = newest.Tick - int64(r.Count(2, 1<<30))
			last.ViewTime = readViewTime(r, last.Tick, newest.Look)
		}
		sort := r.Count(1, buttons+len(game.Actions)-1)
		if r.Failed() || len(b.presses) == input.MaxWaiting {
			r.Fail()
			break
		}
		p := reuse.Next(&b.presses)
		*p = input.Press{Number: last.Number, Tick: last.Tick, Button: sort, ViewTime: last.ViewTime, Args: p.Args[:0]}
		valid = readPressBody(r, game, sort, p) && valid
	}
	return valid
}

// A turnCoder codes each command's turn against the one before, since a hand moves smoothly, in a
// width that follows the size of the last difference.
type turnCoder struct {
	last  [2]int64
	order [2]uint
}

func (t *turnCoder) learn(axis int, turn, surprise int64) {
	t.last[axis] = turn
	t.order[axis] = uint(max(bits.UintLen(bits.Zigzag(surprise), 0)/2-1, 0))
}

func (t *turnCoder) write(w *bits.Writer, earlier, later input.Look) {
	yaw, pitch := later.Since(earlier)
	for axis, turn := range [2]int64{yaw, pitch} {
		surprise := turn - t.last[axis]
		w.Int(surprise, t.order[axis])
		t.learn(axis, turn, surprise)
	}
}

func (t *turnCoder) read(r *bits.Reader, later input.Look) input.Look {
	for axis := range 2 {
		surprise := int64(int32(r.Int(t.order[axis])))
		t.learn(axis, int64(int16(t.last[axis]+surprise)), surprise)
	}
	return input.Look{Yaw: later.Yaw - uint16(t.last[0]), Pitch: later.Pitch - uint16(t.last[1])}
}

func writeViewTime(w *bits.Writer, at input.ViewTime, tick int64, near input.Look) {
	w.Int(int64(clock.At(tick-1)-at.Own), 9)
	w.Int(int64(at.Own-at.Render), 12)
	w.Int(at.Newest-at.Render.Tick(), 2)
	w.Uint(max(^at.Lacking&allParts, 1)-1, 0)
	yaw, pitch := at.Look.Since(near)
	w.Int(yaw, 6)
	w.Int(pitch, 4)
	if !w.Bool(at.Doubted || !at.Aims[0].Zero() || at.Forecast.Digest != 0) {
		return
	}
	if at.Forecast.Digest != 0 {
		w.Write(0, 2) // neither doubted nor offset, which is never said otherwise
		writeForecast(w, &at.Forecast)
	}
	w.Bool(at.Doubted)
	for _, o := range at.Aims {
		if !w.Bool(!o.Zero()) {
			return
		}
		w.Write(uint64(o.Entity), 16)
		w.Int(int64(o.Yaw), 4)
		w.Int(int64(o.Pitch), 4)
	}
}

// readViewTime cuts each number to 32 bits, so that no claim can make later arithmetic overflow.
func readViewTime(r *bits.Reader, tick int64, near input.Look) input.ViewTime {
	own := clock.At(tick-1) - clock.Time(int32(r.Int(9)))
	render := own - clock.Time(int32(r.Int(12)))
	newest := render.Tick() + int64(int32(r.Int(2)))
	lacking := ^(r.Uint(0) + 1)
	look := input.Look{Yaw: near.Yaw + uint16(r.Int(6)), Pitch: near.Pitch + uint16(r.Int(4))}
	at := input.ViewTime{Own: own, Render: render, Newest: newest, Lacking: lacking, Look: look}
	if !r.Bool() {
		return at
	}
	if r.Peek()&3 == 0 {
		r.Skip(2)
		at.Forecast = readForecast(r)
	}
	at.Doubted = r.Bool()
	for i := 0; i < len(at.Aims) && r.Bool(); i++ {
		at.Aims[i] = input.AimOffset{Entity: uint16(r.Read(16)), Yaw: int16(r.Int(4)), Pitch: int16(r.Int(4))}
	}
	return at
}
