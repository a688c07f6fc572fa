package ui

import (
	"strings"
	"unicode/utf8"

	"github.com/hindcast/hindcast/internal/arena/shell"
)

// Focus gives the keyboard to the text field that edits *text, or with nil to
// none. A field loses it when a frame does not draw it. Call Focus in the frame
// and not in the key's event, or the field will get that key's text.
func (u *UI) Focus(text *string) {
	u.focus, u.focusSeen = text, true
	if text != nil {
		u.caret = len(*text)
	}
}

// Typing reports whether a text field has the keyboard.
func (u *UI) Typing() bool { return u.focus != nil }

// TextField edits *text, keeping it within maxBytes, and shows the hint while
// it is empty. It reports whether Enter was pressed. Enter, Escape and a click
// elsewhere take the keyboard from it.
func (u *UI) TextField(r Rect, text *string, hint string, maxBytes int) (entered bool) {
	return u.field(r, text, hint, maxBytes, func(s string) string { return s })
}

// SecretField is a TextField that shows a dot for each letter.
func (u *UI) SecretField(r Rect, text *string, hint string, maxBytes int) (entered bool) {
	return u.field(r, text, hint, maxBytes, func(s string) string { return strings.Repeat("•", utf8.RuneCountInString(s)) })
}

func (u *UI) field(r Rect, text *string, hint string, maxBytes int, shown func(string) string) (entered bool) {
	inner := r.Inset(10, 0)
	u.fields = append(u.fields, r.Intersect(u.clip))
	if u.pressed && u.within(r, u.pressedAt) {
		u.Focus(text)
		if shown(*text) == *text && u.Width(*text, Body) < inner.W {
			u.caret = u.fit(*text, Body, u.pressedAt.X-inner.X+3)
		}
	} else if u.pressed && u.focus == text {
		u.focus = nil
	}
	if u.focus == text {
		u.focusSeen = true
		entered = u.edit(maxBytes)
	}
	u.Fill(r, controlRadius, Surface.Fade(0.75))
	border := u.controlColor(r).Fade(2)
	outer := u.Clip(inner.Inset(-2, 0).Intersect(u.clip))
	at := Point{inner.X, r.Center().Y}
	if u.focus == text {
		border = Accent
		before := u.Width(shown((*text)[:u.caret]), Body)
		at.X -= max(before-inner.W, 0)
		u.Fill(Rect{at.X + before, at.Y - 8, 1.5, 16}, 0, Accent)
	}
	u.Text(at, shown(*text), Body)
	if *text == "" {
		u.Text(at, hint, Body.In(Muted.Fade(0.7)))
	}
	u.Clip(outer)
	u.Stroke(r, controlRadius, 1, border)
	return entered
}

// edit applies the keystrokes since the last frame to the focused text.
func (u *UI) edit(maxBytes int) (entered bool) {
	text, edits := u.focus, u.edits
	u.edits = u.edits[:0]
	if u.caret > len(*text) || u.caret < len(*text) && !utf8.RuneStart((*text)[u.caret]) {
		u.caret = len(*text) // the caller has changed it
	}
	for _, e := range edits {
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
