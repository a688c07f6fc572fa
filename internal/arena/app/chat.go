package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/sound"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

const maxChatLines, chatSeconds, chatWidth = 8, 12.0, 400

type chat struct {
	lines  []chatLine
	draft  string
	typing bool
}

type chatLine struct {
	at         float64
	name, text string
	color      gfx.Color
}

func (c *chat) open(u *ui.UI) {
	c.typing = true
	u.Focus(&c.draft)
}

// notice adds a line from the client itself.
func (c *chat) notice(seconds float64, text string) {
	c.lines = pushed(c.lines, chatLine{seconds, "Arena", text, ui.Accent}, maxChatLines)
}

func (a *App) hear(line rules.Line) {
	c, color := &a.match.chat, ui.Accent
	if line.From != 0 {
		_, color = a.stage.Credit(line.From)
	}
	c.lines = pushed(c.lines, chatLine{a.seconds, cmp.Or(line.Name, "Server"), line.Text, legible(color)}, maxChatLines)
	a.sounds.Play(sound.Chat)
}

// drawChat fills r from the bottom up.
func (a *App) drawChat(r ui.Rect) {
	u, c := a.ui, &a.match.chat
	r = r.CutLeft(min(chatWidth, r.W))
	field := r.CutBottom(ui.RowHeight)
	c.typing = c.typing && u.Typing()
	if c.typing && u.TextField(field, &c.draft, "Say something", rules.MaxLine) {
		a.say()
	}
	r.CutBottom(4)
	for _, line := range slices.Backward(c.lines) {
		strength := fade(a.seconds-line.at, chatSeconds)
		if c.typing {
			strength = 1
		} else if strength <= 0 {
			return
		}
		name := ui.Style{Size: 14, Bold: true, Color: line.color.Fade(strength)}
		text := ui.Body.In(ui.Ink.Fade(strength))
		indent := u.Width(line.name, name) + ui.Gap
		width := min(r.W-2*ui.Gap-indent, u.Width(line.text, text)+2)
		row := r.CutBottom(u.ParagraphHeight(width, line.text, text)+8).Inset(0, 1)
		row.W = width + indent + 2*ui.Gap
		u.Fill(row, 6, backing.Fade(strength))
		row = row.Inset(ui.Gap, 3)
		head := row.CutLeft(indent)
		u.Label(head.CutTop(text.LineHeight()), line.name, name)
		u.Paragraph(&row, line.text, text)
	}
}

// say sends the draft. If it cannot be sent it is kept.
func (a *App) say() {
	c := &a.match.chat
	if text := strings.TrimSpace(c.draft); text != "" {
		if err := a.arena.Say.Send(a.match.client, rules.Say{Text: text}); err != nil {
			c.notice(a.seconds, "Not sent: "+err.Error()+".")
			return
		}
	}
	c.draft = ""
}
