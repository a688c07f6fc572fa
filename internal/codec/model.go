package codec

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/bits"
)

const (
	levels   = 16 // of a speed or a hint
	gainBits = 3
	fullGain = 1 << gainBits
	falling  = fullGain + 1 // the mode that adds an acceleration to the full velocity
	modes    = falling + 1
	modeBits = 4
	maxAccel = 1<<31 - 1
)

// levelOf maps a bit length to a level: one each for short lengths, and fewer for long ones.
var levelOf = func() (t [128]uint8) {
	for n := range t {
		t[n] = uint8(min(n, 6+n/2, 9+n/4, levels-1))
	}
	return t
}()

// A model says how to predict and code one column, at each level of its speed.
type model [levels]rule

type rule struct {
	gain  int32          // the eighths of the velocity that are expected to last
	accel int32          // per tick squared, with accelBits of fraction
	codes [levels]codeID // by hint
}

// setMode makes the rule predict with a gain up to fullGain, or as falling.
func (r *rule) setMode(mode int, accel int32) {
	r.gain, r.accel = int32(min(mode, fullGain)), 0
	if mode == falling {
		r.accel = accel
	}
}

// predict returns the expected change, given the change at constant velocity.
func (r *rule) predict(step, fall int64) int64 {
	return (step*int64(r.gain)>>gainBits + fall*int64(r.accel) + half) >> fractionBits
}

// still reports whether the model always predicts no change.
func (m *model) still() bool {
	for i := range m {
		if m[i].gain != 0 {
			return false
		}
	}
	return true
}

func magnitude(v int64) uint64 { return uint64(v ^ v>>63 - v>>63) }

// speedOf returns the level of a fixed-point step. Only a column at rest has level 0.
func speedOf(step int64) uint8 {
	return levelOf[mathbits.Len64((magnitude(step)+2*half-1)>>fractionBits)] % levels
}

// The built-in models.
var movingModel, turningModel, busyModel, stillModel, freshModel model

func buildDefaults() {
	for speed := range levels {
		// Movement strays from a line by a fraction of the step, and by more if the part before did.
		movingModel[speed].gain, turningModel[speed].gain = fullGain, fullGain*3/4
		if speed >= levels-2 {
			movingModel[speed].gain = 0 // more likely a teleport than a velocity
		}
		for hint := range levels {
			moving, turning := codeAt(speed+hint/2, plainSpread, 1), codeAt(speed*3/2+hint/2, plainSpread, 1)
			if speed == 0 {
				moving = codeAt(4+hint, widestSpread, mostlyZero)
				turning = moving
			}
			movingModel[speed].codes[hint], turningModel[speed].codes[hint] = moving, turning
			busyModel[speed].codes[hint] = codeAt(14, widestSpread, 2)
			stillModel[speed].codes[hint] = codeAt(6, widestSpread, 0)
			freshModel[speed].codes[hint] = codeAt(24, widestSpread, 2)
		}
	}
}

// An heir supplies the code of a cell that a book does not list: the one for the same hint at the
// speed below or, until some cell of that hint has been listed, the one to its left.
type heir struct {
	above [levels]codeID
	known [levels]bool
	left  codeID
}

func (h *heir) inherited(hint int) codeID {
	if h.known[hint] {
		return h.above[hint]
	}
	return h.left
}

// settle records the code of the next cell.
func (h *heir) settle(hint int, code codeID, listed bool) {
	h.above[hint], h.left = code, code
	h.known[hint] = h.known[hint] || listed
}

// write appends the model: its acceleration, its modes, and the cells that inherit no fit code.
func (m *model) write(w *bits.Writer) {
	var accel int32
	for i := range m {
		if m[i].accel != 0 {
			accel = m[i].accel
		}
	}
	w.Int(int64(accel), 0)
	last := 0
	for i := range m {
		mode := int(m[i].gain)
		if m[i].accel != 0 {
			mode = falling
		}
		if w.Bool(mode != last) {
			w.Write(uint64(mode), modeBits)
		}
		last = mode
	}
	h, skipped := heir{left: m[0].codes[0]}, uint64(0)
	w.Write(uint64(h.left), codeIDBits)
	for cell := range levels * levels {
		hint := cell % levels
		code := m[cell/levels].codes[hint]
		listed := code != h.inherited(hint)
		if skipped++; listed {
			w.Uint(skipped, 1)
			if w.Bool(code != h.left) {
				w.Write(uint64(code), codeIDBits)
			}
			skipped = 0
		}
		h.settle(hint, code, listed)
	}
	w.Uint(0, 1)
}

// read undoes write. Whatever the input, the model is left fit for use.
func (m *model) read(r *bits.Reader) {
	accel, mode := r.Int(0), 0
	if magnitude(accel) > maxAccel {
		r.Fail()
	}
	for i := range m {
		if r.Bool() {
			mode = readBelow(r, modeBits, modes)
		}
		m[i].setMode(mode, int32(accel))
	}
	h := heir{left: codeID(readBelow(r, codeIDBits, definedCodes))}
	toGo := r.Count(1, levels*levels)
	for cell := range levels * levels {
		hint := cell % levels
		code := h.inherited(hint)
		toGo--
		listed := toGo == 0
		if listed {
			if code = h.left; r.Bool() {
				code = codeID(readBelow(r, codeIDBits, definedCodes))
			}
			toGo = r.Count(1, levels*levels-1-cell)
		}
		m[cell/levels].codes[hint] = code
		h.settle(hint, code, listed)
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
