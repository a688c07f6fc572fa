//go:build js && wasm

package web

import (
	"strconv"
	"strings"
	"syscall/js"

	"github.com/hindcast/hindcast/internal/arena/shell"
)

const (
	fieldStyle = `position:fixed;margin:0;padding:0;border:0;outline:0;background:none;color:#eef2f8;caret-color:#3fd9e8;` +
		`color-scheme:dark;font-family:Inter,"Segoe UI",Roboto,"Helvetica Neue","Liberation Sans",Arial,sans-serif`
	// composingKey is the keyCode of a key that an input method has taken.
	composingKey = 229
)

// A field is an input element that lies over the canvas.
type field struct {
	element  js.Value
	state    shell.FieldState
	reported string // the text that the app was last given
	box      shell.Box
	scale    float64
	maxBytes int
	shown    bool
	wanted   bool // by the frame being drawn
}

func (h *host) newField(want shell.Field) *field {
	f := &field{element: document.Call("createElement", "input")}
	e := f.element
	e.Get("style").Set("cssText", fieldStyle)
	e.Set("placeholder", want.Hint)
	e.Set("dir", "auto")
	e.Set("autocomplete", "off")
	e.Set("spellcheck", false)
	e.Call("setAttribute", "aria-label", want.Hint)
	if want.Secret {
		e.Set("type", "password")
	}
	h.listen(e, "input", func(event js.Value) {
		if !event.Get("isComposing").Truthy() { // to cut the text now would end the composition
			f.read()
		}
	})
	h.listen(e, "compositionend", func(js.Value) { f.read() })
	h.listen(e, "keydown", func(event js.Value) { h.fieldKey(f, event) })
	document.Get("body").Call("appendChild", e)
	return f
}

// read takes the element's text. What does not fit is taken out of it, from just before the caret.
func (f *field) read() {
	value := text(f.element.Get("value"))
	if value == f.state.Text {
		return
	}
	f.state.Text = value
	f.state.Cut = len(value) > f.maxBytes
	if !f.state.Cut {
		return
	}
	// The caret counts UTF-16 units, so it is JavaScript that cuts there.
	whole := window.Get("String").New(value)
	after := text(whole.Call("slice", f.element.Get("selectionEnd")))
	if len(after) > f.maxBytes {
		after = ""
	}
	before := strings.ToValidUTF8(value[:f.maxBytes-len(after)], "")
	f.state.Text = before + after
	f.element.Set("value", f.state.Text)
	caret := window.Get("String").New(before).Length()
	f.element.Call("setSelectionRange", caret, caret)
}

// fieldKey keeps a field's keys from the app.
func (h *host) fieldKey(f *field, e js.Value) {
	e.Call("stopPropagation")
	if e.Get("isComposing").Truthy() || e.Get("keyCode").Equal(js.ValueOf(composingKey)) {
		return
	}
	switch key := text(e.Get("key")); {
	case key == "Enter" && !e.Get("repeat").Truthy():
		e.Call("preventDefault")
		f.state.Entered = true
		f.element.Call("blur")
		h.draw()
	case key == "Escape":
		f.element.Call("blur")
		h.Grab(false)
	case key == "Tab" && h.input.Grabbed():
		e.Call("preventDefault")
	}
}

// Field implements [shell.TextFields].
func (h *host) Field(want shell.Field) shell.FieldState {
	f := h.fields[want.Hint]
	if f == nil {
		f = h.newField(want)
		h.fields[want.Hint] = f
	}
	f.wanted = true
	f.maxBytes = want.MaxBytes
	if !f.shown {
		f.shown = true
		f.element.Set("hidden", false)
	}
	f.place(want.Box, h.size.Scale)
	if want.Text != f.reported { // the app has changed it
		f.state = shell.FieldState{Text: want.Text}
		f.element.Set("value", want.Text)
	}
	if want.Focus {
		f.element.Call("focus")
	}
	if want.Select {
		f.element.Call("select")
	}
	state := f.state
	state.Focused = document.Get("activeElement").Equal(f.element)
	f.state.Entered = false
	f.reported = state.Text
	return state
}

func (f *field) place(box shell.Box, scale float64) {
	if box == f.box && scale == f.scale {
		return
	}
	f.box, f.scale = box, scale
	style := f.element.Get("style")
	for name, pixels := range map[string]float32{"left": box.X, "top": box.Y, "width": box.Width, "height": box.Height, "fontSize": box.Letters} {
		style.Set(name, strconv.FormatFloat(float64(pixels)/scale, 'f', 2, 64)+"px")
	}
}

// hideUnwantedFields ends a frame.
func (h *host) hideUnwantedFields() {
	h.hasFields = false
	for _, f := range h.fields {
		if f.shown && !f.wanted {
			f.shown = false
			f.element.Call("blur")
			f.element.Set("hidden", true)
		}
		h.hasFields = h.hasFields || f.shown
		f.wanted = false
	}
}
