package shell

import "time"

// Kind says what an Event reports, and so which of its fields are set.
type Kind uint8

// The kinds of Event.
const (
	KeyDown          Kind = iota + 1 // Key, Repeat; mouse buttons are keys too
	KeyUp                            // Key; every KeyDown gets one, even if focus is lost
	Text                             // Rune, typed or pasted
	Wheel                            // DY in notches, positive towards the user
	Cursor                           // X, Y in points from the top left; only while not grabbed
	Look                             // DX, DY in counts, right and down; X, Y, Reanchor; only while grabbed
	GrabChanged                      // On
	FocusChanged                     // On
	GraphicsRestored                 // the device has lost what was drawn into its shadow maps, and nothing else
)

// Event is one piece of input.
type Event struct {
	Kind   Kind
	Time   time.Time // when it happened; never before the previous event's
	Key    Key
	Repeat bool
	Rune   rune
	On     bool
	// In a Look event X and Y are the grabbed cursor's unbounded coordinates,
	// and DX and DY their change. Use either pair. Reanchor says that X and Y
	// have jumped without the mouse moving; DX and DY are then 0.
	X, Y, DX, DY float64
	Reanchor     bool
}

// Key names a key by its place on the keyboard, whatever the layout, as
// KeyboardEvent.code does: "KeyW", "Digit1", "F1", "ShiftLeft", "Backquote".
type Key string

// The mouse buttons, and the keys that edit and navigate.
const (
	MouseLeft   Key = "MouseLeft"
	MouseMiddle Key = "MouseMiddle"
	MouseRight  Key = "MouseRight"
	Backspace   Key = "Backspace"
	Delete      Key = "Delete"
	Enter       Key = "Enter"
	NumpadEnter Key = "NumpadEnter"
	Escape      Key = "Escape"
	Tab         Key = "Tab"
	Space       Key = "Space"
	Home        Key = "Home"
	End         Key = "End"
	ArrowLeft   Key = "ArrowLeft"
	ArrowRight  Key = "ArrowRight"
	ArrowUp     Key = "ArrowUp"
	ArrowDown   Key = "ArrowDown"
)
