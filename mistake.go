package hindcast

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"sync"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
)

// The errors of a value that its fields cannot hold. They come wrapped, with the field and its limit.
var (
	// ErrTooLong says that a string is longer than its max tag, or a transfer's data than its limit.
	ErrTooLong = errors.New("too long")
	// ErrOutOfRange says that a number is outside its min and max, is more than its step can count, or is NaN.
	ErrOutOfRange = errors.New("out of range")
)

// ErrOverload marks a mistake that load alone can cause, with no fault in the rules. The error given to
// [ServerConfig.OnMistake] wraps it when a match reaches one of its limits, and that given to
// [ClientConfig.OnMistake] when a press is dropped.
var ErrOverload = sim.ErrOverload

func faultError(l *schema.Layout, f schema.Fault) error {
	if f.Flaw == 0 {
		return nil
	}
	cause := ErrOutOfRange
	if f.Flaw == schema.TooLong || f.Flaw == schema.TooMany {
		cause = ErrTooLong
	}
	field, limit := l.Describe(f)
	return fmt.Errorf("hindcast: %s is %w: %s", field, cause, limit)
}

// checkState reports a value that an entity could not keep, unless its tags asked for that.
func (t *Tick) checkState(l *schema.Layout, f schema.Fault) {
	if f.Flaw > schema.TooLong {
		t.sim.Mistake(faultError(l, f))
	}
}

// valueRow returns the row of an event or an effect, and reports a value that does not fit.
func valueRow[T any](t *Tick, of *part, v *T) []int64 {
	row, fault := poolOf[T](t.pools, of).write(v)
	if err := faultError(of.layout, fault); err != nil {
		t.sim.Mistake(err)
	}
	return row
}

// checkWords reports words for a player that are too long to be sent whole.
func (t *Tick) checkWords(call, words string) {
	if len(words) > admit.MaxDetail {
		t.sim.Mistake(fmt.Errorf("hindcast: the reason given to %s is %w: its limit is %d bytes", call, ErrTooLong, admit.MaxDetail))
	}
}

// inputMistakes tells a game what its reports of input have lost. A device reports hundreds of times
// a second, so each field is told of once.
type inputMistakes struct {
	layout *schema.Layout
	tell   func(error)
	told   map[int]bool // by column
}

// lookColumn stands for the Look, which has no column.
const lookColumn = -1

func (m *inputMistakes) stray(f schema.Fault) {
	m.once(f.Column, func() error { return faultError(m.layout, f) })
}

func (m *inputMistakes) droppedPress(button int) {
	column := m.layout.Buttons[button]
	m.once(column, func() error {
		return fmt.Errorf("hindcast: %w: a press or release of %s.%s was dropped, as %d are waiting for the server, or over %d a second were made",
			ErrOverload, m.layout.Name, m.layout.Columns[column].Name, input.MaxWaiting, input.MaxPerSecond)
	})
}

func (m *inputMistakes) droppedTurn() {
	m.once(lookColumn, func() error {
		return fmt.Errorf("hindcast: a turn of the Look in %s is %w: it is NaN or infinite", m.layout.Name, ErrOutOfRange)
	})
}

func (m *inputMistakes) once(column int, describe func() error) {
	if m.told[column] {
		return
	}
	m.told[column] = true
	if m.tell == nil {
		log.Print(describe()) // slog would add to every web client's download
		return
	}
	m.tell(describe())
}

// A phase is what a Tick is being used for.
type phase uint8

const (
	between phase = iota // no rule is running
	ruling
	// The rest may only read.
	filtering
	choosing
	correcting
)

var readers = [...]string{filtering: "a Filter", choosing: "a PredictIf", correcting: "a resource's Correct"}

// live returns the simulation, to be read.
func (t *Tick) live() *sim.Sim {
	if t.phase == between {
		panic("hindcast: a Tick, or a View or Button from it, was used after its rule had returned")
	}
	return t.sim
}

// writable returns the simulation, for a call that changes it.
func (t *Tick) writable(call string) *sim.Sim {
	if t.phase >= filtering {
		panic("hindcast: " + readers[t.phase] + " called " + call + ", but it may only read")
	}
	return t.live()
}

// maxMistakesLogged bounds the different mistakes that one config's log is told of.
const maxMistakesLogged = 100

// logMistakes returns an OnMistake that logs each different one once.
func logMistakes(logger *slog.Logger) func(error) {
	var mu sync.Mutex // rooms share it
	logged := map[string]bool{}
	return func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if text := err.Error(); !logged[text] && len(logged) < maxMistakesLogged {
			logged[text] = true
			cmp.Or(logger, slog.Default()).Error("mistake in the rules", "error", text)
		}
	}
}
