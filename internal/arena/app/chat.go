package app

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/sound"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

const maxChatLines, chatSeconds, chatWidth = 8, 12.0, 400

// echoSeconds is how long a line may take to come back, beyond two round trips.
const echoSeconds = 4

type chat struct {
	lines  []chatLine
	draft  string
	typing bool
	// awaited are the lines that the server has yet to pass on.
	awaited []chatLine
	// quietAt is when the allowance is whole again, as the rules count it.
	quietAt float64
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
	if line.From == a.match.view.Me() {
		c.confirm(line.Text)
	}
	c.lines = pushed(c.lines, chatLine{a.seconds, cmp.Or(line.Name, "Server"), line.Text, legible(color)}, maxChatLines)
	a.sounds.Play(sound.Chat)
}

// confirm notes that a line has come back from the server, perhaps after it was given up.
func (c *chat) confirm(text string) {
	if i := slices.IndexFunc(c.awaited, func(l chatLine) bool { return l.text == text }); i >= 0 {
		c.awaited = slices.Delete(c.awaited, i, i+1)
	} else if c.draft == text && !c.typing {
		c.draft = ""
	}
}

// giveUpLines tells of the lines that the server has not passed on, and puts one back as the draft.
func (a *App) giveUpLines() {
	c := &a.match.chat
	for len(c.awaited) > 0 && a.seconds-c.awaited[0].at > echoSeconds+2*a.match.stats.RoundTrip.Seconds() {
		c.notice(a.seconds, "Not sent, as the server did not answer: "+c.awaited[0].text)
		if c.draft == "" && !c.typing {
			c.draft = c.awaited[0].text
		}
		c.awaited = c.awaited[1:]
	}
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
	a.giveUpLines()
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
	text := rules.Printable(c.draft, rules.MaxLine)
	if text == "" {
		c.draft = ""
		return
	}
	if why := a.send(text); why != "" {
		c.notice(a.seconds, "Not sent: "+why+". Enter brings your line back.")
		return
	}
	c.draft = ""
	c.awaited = append(c.awaited, chatLine{at: a.seconds, text: text})
	c.quietAt = max(c.quietAt, a.seconds) + rules.ChatInterval.Seconds()
}

// send sends a line, or says why it does not.
func (a *App) send(text string) (why string) {
	// Jitter may bring lines to the server closer together than they left.
	const slack = 0.25
	allowance := (rules.ChatBurst - 1) * rules.ChatInterval.Seconds()
	c := &a.match.chat
	if title, _ := a.trouble(); title != "" {
		return "the server is not answering"
	}
	if c.quietAt-a.seconds > allowance-slack {
		return "too many lines at once"
	}
	if err := a.arena.Say.Send(a.match.client, rules.Say{Text: text}); err != nil {
		return err.Error()
	}
	return ""
}
