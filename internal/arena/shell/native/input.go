//go:build native

package native

import (
	"strconv"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/hindcast/hindcast/internal/arena/shell"
)

var buttons = map[glfw.MouseButton]shell.Key{
	glfw.MouseButtonLeft: shell.MouseLeft, glfw.MouseButtonMiddle: shell.MouseMiddle, glfw.MouseButtonRight: shell.MouseRight,
}

// keyNames maps GLFW's keys, which are places on a US keyboard, to the browser's names for them.
func keyNames() map[glfw.Key]shell.Key {
	names := map[glfw.Key]shell.Key{
		glfw.KeySpace: shell.Space, glfw.KeyEscape: shell.Escape, glfw.KeyEnter: shell.Enter, glfw.KeyKPEnter: shell.NumpadEnter,
		glfw.KeyTab: shell.Tab, glfw.KeyBackspace: shell.Backspace, glfw.KeyDelete: shell.Delete,
		glfw.KeyHome: shell.Home, glfw.KeyEnd: shell.End, glfw.KeyPageUp: "PageUp", glfw.KeyPageDown: "PageDown",
		glfw.KeyLeft: shell.ArrowLeft, glfw.KeyRight: shell.ArrowRight, glfw.KeyUp: shell.ArrowUp, glfw.KeyDown: shell.ArrowDown,
		glfw.KeyLeftShift: "ShiftLeft", glfw.KeyRightShift: "ShiftRight", glfw.KeyLeftAlt: "AltLeft", glfw.KeyRightAlt: "AltRight",
		glfw.KeyLeftControl: "ControlLeft", glfw.KeyRightControl: "ControlRight", glfw.KeyLeftSuper: "MetaLeft", glfw.KeyRightSuper: "MetaRight",
		glfw.KeyGraveAccent: "Backquote", glfw.KeyMinus: "Minus", glfw.KeyEqual: "Equal", glfw.KeyCapsLock: "CapsLock",
		glfw.KeyLeftBracket: "BracketLeft", glfw.KeyRightBracket: "BracketRight", glfw.KeyBackslash: "Backslash",
		glfw.KeySemicolon: "Semicolon", glfw.KeyApostrophe: "Quote", glfw.KeyComma: "Comma", glfw.KeyPeriod: "Period", glfw.KeySlash: "Slash",
	}
	for i := range 26 {
		names[glfw.KeyA+glfw.Key(i)] = shell.Key("Key" + string(rune('A'+i)))
	}
	for i := range 10 {
		names[glfw.Key0+glfw.Key(i)] = shell.Key("Digit" + strconv.Itoa(i))
		names[glfw.KeyKP0+glfw.Key(i)] = shell.Key("Numpad" + strconv.Itoa(i))
	}
	for i := range 12 {
		names[glfw.KeyF1+glfw.Key(i)] = shell.Key("F" + strconv.Itoa(i+1))
	}
	return names
}

// pastes leaves out AltGr, which types, and looks like Control and Alt together on Windows.
func pastes(key glfw.Key, mods glfw.ModifierKey) bool {
	return key == glfw.KeyV && mods&(glfw.ModControl|glfw.ModSuper) != 0 && mods&glfw.ModAlt == 0
}

// listen stamps events as they arrive, for GLFW gives them no time.
func (h *host) listen() {
	w, names := h.window, keyNames()
	w.SetKeyCallback(func(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, mods glfw.ModifierKey) {
		if key == glfw.KeyEscape && (h.input.Grabbed() || action == glfw.Repeat) {
			h.wantGrab = h.wantGrab && action != glfw.Press
			return
		}
		h.input.Key(time.Now(), names[key], action != glfw.Release)
		if action == glfw.Press && pastes(key, mods) {
			// The binding keeps one error for all threads. That of a clipboard with no text would panic a frame in flight.
			h.painter.wait(func() {})
			h.input.Text(time.Now(), glfw.GetClipboardString())
		}
	})
	w.SetCharCallback(func(_ *glfw.Window, r rune) { h.input.Text(time.Now(), string(r)) })
	w.SetMouseButtonCallback(func(_ *glfw.Window, b glfw.MouseButton, action glfw.Action, _ glfw.ModifierKey) {
		h.input.Key(time.Now(), buttons[b], action == glfw.Press)
	})
	w.SetScrollCallback(func(_ *glfw.Window, _, dy float64) { h.input.Wheel(time.Now(), -dy) })
	w.SetCursorPosCallback(func(_ *glfw.Window, x, y float64) { h.position(x, y) })
	w.SetFocusCallback(func(_ *glfw.Window, on bool) {
		h.wantGrab = h.wantGrab && on
		h.input.Focus(time.Now(), on)
	})
	w.SetSizeCallback(func(*glfw.Window, int, int) { h.reanchor() })
	w.SetPosCallback(func(*glfw.Window, int, int) { h.reanchor() })
}

func (h *host) position(x, y float64) {
	if !h.input.Grabbed() {
		x, y = x*h.pointsPerCoord, y*h.pointsPerCoord
	}
	h.input.Position(time.Now(), x, y)
}

func (h *host) reanchor() { h.input.Reanchor(time.Now()) }

func (h *host) applyGrab() {
	on := h.wantGrab
	if on == h.input.Grabbed() {
		return
	}
	mode, raw := glfw.CursorNormal, glfw.False
	if on {
		mode, raw = glfw.CursorDisabled, glfw.True
	}
	h.window.SetInputMode(glfw.CursorMode, mode)
	if glfw.RawMouseMotionSupported() {
		h.window.SetInputMode(glfw.RawMouseMotion, raw)
	}
	h.input.Grab(time.Now(), on)
	if !on {
		h.position(h.window.GetCursorPos())
	}
}
