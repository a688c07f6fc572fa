package ui

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hindcast/hindcast/internal/arena/shell"
)

// UseFields has the platform's own text fields do the editing.
func (u *UI) UseFields(platform shell.TextFields) { u.platform = platform }

// Focus gives the keyboard to the text field that edits *text, or with nil to
// none. A field loses it when a frame does not draw it. Call Focus in the frame
// and not in the key's event, or the field will get that key's text.
func (u *UI) Focus(text *string) {
	u.focus, u.focusSeen = text, true
	u.focusNew = true
	u.selected = false
	if text != nil {
		u.caret = len(*text)
	}
}

// Select is Focus with all the text selected, so that typing replaces it.
func (u *UI) Select(text *string) {
	u.Focus(text)
	u.selected = true
}

// Focused reports whether the field that edits *text has the keyboard.
func (u *UI) Focused(text *string) bool { return u.focus == text }

// Typing reports whether a text field has the keyboard.
func (u *UI) Typing() bool { return u.focus != nil }

// TextField edits *text, keeping it within maxBytes, and shows the hint while
// it is empty, and the limit when it is met. It reports whether Enter was pressed. Enter, Escape and a click
// elsewhere take the keyboard from it.
func (u *UI) TextField(r Rect, text *string, hint string, maxBytes int) (entered bool) {
	return u.field(r, text, shell.Field{Hint: hint, MaxBytes: maxBytes})
}

// SecretField is a TextField that shows a dot for each letter.
func (u *UI) SecretField(r Rect, text *string, hint string, maxBytes int) (entered bool) {
	return u.field(r, text, shell.Field{Hint: hint, MaxBytes: maxBytes, Secret: true})
}

func (u *UI) field(r Rect, text *string, f shell.Field) (entered bool) {
	u.Fill(r, controlRadius, Surface.Fade(0.75))
	inner := r.Inset(10, 0)
	if u.cut == text {
		limit := "Full: " + strconv.Itoa(f.MaxBytes) + " bytes"
		u.Label(inner.CutRight(u.Width(limit, Small)+Gap), limit, Small.In(Warn).Aligned(Right))
	}
	if u.platform != nil {
		entered = u.platformField(inner, text, f)
	} else {
		entered = u.ownField(r, inner, text, f)
	}
	border := u.controlColor(r).Fade(2)
	if u.focus == text {
		u.focusSeen = true
		u.focusNew = false
		border = Accent
	}
	u.Stroke(r, controlRadius, 1, border)
	return entered
}

// noteCut records whether a field's latest edit fitted.
func (u *UI) noteCut(text *string, cut bool) {
	if cut {
		u.cut = text
	} else if u.cut == text {
		u.cut = nil
	}
}

func (u *UI) platformField(inner Rect, text *string, f shell.Field) (entered bool) {
	f.Text = *text
	f.Box = shell.Box{X: inner.X * u.scale, Y: inner.Y * u.scale, Width: inner.W * u.scale, Height: inner.H * u.scale, Letters: Body.Size * u.scale}
	f.Focus = u.focus == text && u.focusNew
	f.Select = f.Focus && u.selected
	state := u.platform.Field(f)
	*text = state.Text
	u.noteCut(text, state.Cut)
	switch {
	case state.Focused && (u.focus == nil || !u.focusNew): // unless a later field is about to take it
		u.focus = text
	case !state.Focused && u.focus == text:
		u.focus = nil
	}
	return state.Entered
}

func (u *UI) ownField(r, inner Rect, text *string, f shell.Field) (entered bool) {
	shown := func(s string) string {
		if f.Secret {
			return strings.Repeat("•", utf8.RuneCountInString(s))
		}
		return s
	}
	u.fields = append(u.fields, r.Intersect(u.clip))
	if u.pressed && u.within(r, u.pressedAt) {
		u.Focus(text)
		if !f.Secret && u.Width(*text, Body) < inner.W {
			u.caret = u.fit(*text, Body, u.pressedAt.X-inner.X+3)
		}
	} else if u.pressed && u.focus == text {
		u.focus = nil
	}
	if u.focus == text {
		entered = u.edit(f.MaxBytes)
	}
	outer := u.Clip(inner.Inset(-2, 0).Intersect(u.clip))
	at := Point{inner.X, r.Center().Y}
	if u.focus == text {
		before := u.Width(shown((*text)[:u.caret]), Body)
		at.X -= max(before-inner.W, 0)
		if u.selected {
			u.Fill(Rect{at.X, at.Y - 9, before, 18}, 0, Accent.Fade(0.35))
		}
		u.Fill(Rect{at.X + before, at.Y - 8, 1.5, 16}, 0, Accent)
	}
	u.Text(at, shown(*text), Body)
	if *text == "" {
		u.Text(at, f.Hint, Body.In(Muted.Fade(0.7)))
	}
	u.Clip(outer)
	return entered
}

// dropSelection ends the selection at an edit, and takes its text out if the edit replaces it.
func (u *UI) dropSelection(e shell.Event) {
	switch {
	case e.Kind == shell.Text, e.Key == shell.Backspace, e.Key == shell.Delete:
		*u.focus = ""
		u.caret = 0
		u.selected = false
	case e.Key == shell.ArrowLeft, e.Key == shell.ArrowRight, e.Key == shell.Home, e.Key == shell.End:
		u.selected = false
	}
}

// edit applies the keystrokes since the last frame to the focused text.
func (u *UI) edit(maxBytes int) (entered bool) {
	text, edits := u.focus, u.edits
	u.edits = u.edits[:0]
	if u.caret > len(*text) || u.caret < len(*text) && !utf8.RuneStart((*text)[u.caret]) {
		u.caret = len(*text) // the caller has changed it
	}
	for _, e := range edits {
		if u.selected {
			u.dropSelection(e)
		}
		if e.Kind == shell.Text || e.Key == shell.Backspace || e.Key == shell.Delete {
			u.noteCut(text, e.Kind == shell.Text && len(*text)+utf8.RuneLen(e.Rune) > maxBytes)
		}
		before, after := (*text)[:u.caret], (*text)[u.caret:]
		_, back := utf8.DecodeLastRuneInString(before)
		_, ahead := utf8.DecodeRuneInString(after)
		if e.Kind == shell.Text && len(*text)+utf8.RuneLen(e.Rune) <= maxBytes {
			*text = before + string(e.Rune) + after
			u.caret += utf8.RuneLen(e.Rune)
		}
		switch e.Key {
		case shell.Backspace:
			u.caret -= back
			*text = before[:u.caret] + after
		case shell.Delete:
			*text = before + after[ahead:]
		case shell.ArrowLeft:
			u.caret -= back
		case shell.ArrowRight:
			u.caret += ahead
		case shell.Home:
			u.caret = 0
		case shell.End:
			u.caret = len(*text)
		case shell.Enter, shell.NumpadEnter, shell.Escape:
			if !e.Repeat {
				u.focus = nil
				return e.Key != shell.Escape
			}
		}
	}
	return false
}
