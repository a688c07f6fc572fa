package codec

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/base/bits"
)

const (
	levelBits = 4
	levels    = 1 << levelBits // of a speed or a hint
	gainBits  = 3
	fullGain  = 1 << gainBits
	falling   = fullGain + 1 // the mode that adds an acceleration to the full velocity
	modes     = falling + 1
	modeBits  = 4
	maxAccel  = 1<<31 - 1
)

// level maps a bit length to a level: one each for short lengths, and fewer for long ones.
func level(length int) uint8 { return uint8(min(length, 6+length/2, 9+length/4, levels-1)) }

// The level for each bit length of a residual, and of a step.
var hints, speeds = func() (hints, speeds [65]uint8) {
	for n := range hints {
		hints[n], speeds[n] = level(n), level(max(n-fractionBits, min(n, 1)))
	}
	return hints, speeds
}()

// A model says how to predict and code one column, at each level of its speed.
type model struct {
	gain  [levels]int64           // the eighths of the velocity that are expected to last
	accel [levels]int64           // per tick squared, with accelBits of fraction
	codes [levels * levels]codeID // by speed, then hint
}

// setMode makes a speed predict with a gain up to fullGain, or as falling.
func (m *model) setMode(speed, mode int, accel int64) {
	m.gain[speed], m.accel[speed] = int64(min(mode, fullGain)), 0
	if mode == falling {
		m.accel[speed] = accel
	}
}

// predict returns the expected change, given the change at constant velocity.
func (m *model) predict(speed uint, step, fall int64) int64 {
	return (step*m.gain[speed] + fall*m.accel[speed] + 1<<(predictBits-1)) >> predictBits
}

func (m *model) code(speed, hint uint) codeID { return m.codes[uint8(speed*levels+hint)] % codeCount }

// still reports whether the model always predicts no change.
func (m *model) still() bool { return m.gain == [levels]int64{} }

func magnitude(v int64) uint64 { return uint64(v ^ v>>63 - v>>63) }

// speedOf returns the level of a step. Only a column at rest has level 0. Flipping a negative
// step's bits leaves it one short, which the excess in reach.ratio makes up.
func speedOf(step int64) uint {
	return uint(speeds[mathbits.Len64(uint64(step^step>>63))]) % levels
}

// hintOf returns the level of a residual's bit length.
func hintOf(length uint) uint { return uint(hints[length]) }

// The built-in models.
var movingModel, turningModel, busyModel, stillModel, freshModel model

func buildDefaults() {
	for speed := range levels {
		// Movement strays from a line by a fraction of the step, and by more if the part before did.
		movingModel.gain[speed], turningModel.gain[speed] = fullGain, fullGain*3/4
		if speed >= levels-2 {
			movingModel.gain[speed] = 0 // more likely a teleport than a velocity
		}
		for hint := range levels {
			cell := speed*levels + hint
			moving, turning := codeAt(speed+hint/2, plainSpread, 1), codeAt(speed*3/2+hint/2, plainSpread, 1)
			if speed == 0 {
				moving = codeAt(4+hint, widestSpread, mostlyZero)
				turning = moving
			}
			movingModel.codes[cell], turningModel.codes[cell] = moving, turning
			busyModel.codes[cell] = codeAt(14, widestSpread, 2)
			stillModel.codes[cell] = codeAt(6, widestSpread, 0)
			freshModel.codes[cell] = codeAt(24, widestSpread, 2)
		}
	}
}

// A codeDefaults supplies the code of a cell that a book does not list: the one for the same hint
// at the speed below or, until some cell of that hint has been listed, the one to its left.
type codeDefaults struct {
	above [levels]codeID
	known [levels]bool
	left  codeID
}

func (d *codeDefaults) inherited(hint int) codeID {
	if d.known[hint] {
		return d.above[hint]
	}
	return d.left
}

// record notes a cell's code, for later cells to inherit. Cells must be given in order.
func (d *codeDefaults) record(hint int, code codeID, listed bool) {
	d.above[hint], d.left = code, code
	d.known[hint] = d.known[hint] || listed
}

// write appends the model: its acceleration, its modes, and the cells whose code is not the
// inherited one.
func (m *model) write(w *bits.Writer) {
	var accel int64
	for i := range levels {
		if m.accel[i] != 0 {
			accel = m.accel[i]
		}
	}
	w.Int(accel, 0)
	last := 0
	for i := range levels {
		mode := int(m.gain[i])
		if m.accel[i] != 0 {
			mode = falling
		}
		if w.Bool(mode != last) {
			w.Write(uint64(mode), modeBits)
		}
		last = mode
	}
	defaults := codeDefaults{left: m.codes[0]}
	var skipped uint64
	w.Write(uint64(defaults.left), codeIDBits)
	for cell := range levels * levels {
		hint := cell % levels
		code := m.codes[cell]
		listed := code != defaults.inherited(hint)
		skipped++
		if listed {
			w.Uint(skipped, 1)
			if w.Bool(code != defaults.left) {
				w.Write(uint64(code), codeIDBits)
			}
			skipped = 0
		}
		defaults.record(hint, code, listed)
	}
	w.Uint(0, 1)
}

// read undoes write. Whatever the input, the model is left fit for use.
func (m *model) read(r *bits.Reader) {
	accel, mode := r.Int(0), 0
	if magnitude(accel) > maxAccel {
		r.Fail()
	}
	for i := range levels {
		if r.Bool() {
			mode = readBelow(r, modeBits, modes)
		}
		m.setMode(i, mode, accel)
	}
	defaults := codeDefaults{left: codeID(readBelow(r, codeIDBits, definedCodes))}
	toGo := r.Count(1, levels*levels)
	for cell := range levels * levels {
		hint := cell % levels
		code := defaults.inherited(hint)
		toGo--
		listed := toGo == 0
		if listed {
			code = defaults.left
			if r.Bool() {
				code = codeID(readBelow(r, codeIDBits, definedCodes))
			}
			toGo = r.Count(1, levels*levels-1-cell)
		}
		m.codes[cell] = code
		defaults.record(hint, code, listed)
	}
}

// readBelow reads n bits, and fails the reader if their value is not below limit.
func readBelow(r *bits.Reader, n uint, limit int) int {
	v := int(r.Read(n))
	if v >= limit {
		r.Fail()
		return 0
	}
	return v
}
