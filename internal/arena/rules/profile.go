package rules

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/hindcast/hindcast"
)

// The most bytes in a name and in a line of chat, and the number of colours.
const (
	MaxName = 24
	MaxLine = 160
	Colors  = 12
)

// A player may say ChatBurst lines at once, and then one each ChatInterval. The server drops the rest.
const (
	ChatInterval = time.Second
	ChatBurst    = 5
)

// Profile is a line of the scoreboard. Every player has one, spectators too.
type Profile struct {
	Who   hindcast.PlayerID
	Name  string `net:"max=24"`
	Color int    `net:"min=0,max=11"`
	// Score is kills, of players or the monster, less suicides.
	Score      int `net:"min=-9999,max=9999"`
	Deaths     int `net:"min=0,max=9999"`
	Spectating bool
	// Away says that the player's connection is lost, and their place is being kept.
	Away bool

	ShowRewinds bool `net:"server"`
	// QuietAt is when the player's chat allowance is whole again.
	QuietAt int64 `net:"server"`
}

// A bench is what a spectator has in place of a body.
type bench struct {
	// LeaveAt is the earliest that they may play again, and Leaving says that they have asked to.
	LeaveAt int64
	Leaving bool
}

// Switch is a request to turn something on or off.
type Switch struct{ On bool }

// Style is a request for a name and a colour. An empty name keeps the old one.
type Style struct {
	Name  string `net:"max=24"`
	Color int    `net:"min=0,max=11"`
}

// Say is a request to send a line of chat.
type Say struct {
	Text string `net:"max=160"`
}

// Line is a line of chat. From is zero, and Name empty, for the server's operator.
type Line struct {
	From hindcast.PlayerID
	Name string `net:"max=24"`
	Text string `net:"max=160"`
}

func (a *Arena) join(t *hindcast.Tick, j hindcast.Join) {
	name := cmp.Or(Printable(j.Name, MaxName), "Player "+strconv.Itoa(int(j.Who)))
	a.Profiles.Spawn(t, Profile{Who: j.Who, Name: name, Color: int((j.Who - 1) % Colors)}, hindcast.OwnedBy(j.Who), hindcast.Unpredicted)
	a.Players.Spawn(t, a.newPlayer(t, j.Who), hindcast.OwnedBy(j.Who))
}

func (a *Arena) editProfile(t *hindcast.Tick, who hindcast.PlayerID, edit func(*Profile)) {
	id, _ := a.Profiles.OwnedBy(t, who)
	a.Profiles.Edit(t, id, edit)
}

func (a *Arena) restyle(t *hindcast.Tick, from hindcast.PlayerID, s Style) {
	a.editProfile(t, from, func(p *Profile) {
		p.Name = cmp.Or(Printable(s.Name, MaxName), p.Name)
		p.Color = s.Color
	})
}

// spectate takes a player's body away, or asks for a new one. That takes as long as a respawn, so
// that spectating is no quick way to full health.
func (a *Arena) spectate(t *hindcast.Tick, from hindcast.PlayerID, s Switch) {
	if id, _ := a.Players.OwnedBy(t, from); s.On && t.Remove(id) {
		a.benches.Spawn(t, bench{LeaveAt: t.Now() + t.Ticks(RespawnTime)}, hindcast.OwnedBy(from))
		a.editProfile(t, from, func(p *Profile) { p.Spectating = true })
	}
	id, _ := a.benches.OwnedBy(t, from)
	a.benches.Edit(t, id, func(b *bench) { b.Leaving = !s.On })
}

func (a *Arena) stepBench(t *hindcast.Tick, b *bench) {
	if b.Leaving && t.Now() >= b.LeaveAt && t.Remove(t.Self()) {
		a.editProfile(t, t.Who(), func(p *Profile) { p.Spectating = false })
		a.Players.Spawn(t, a.newPlayer(t, t.Who()))
	}
}

func (a *Arena) say(t *hindcast.Tick, from hindcast.PlayerID, s Say) {
	line := Line{From: from, Text: Printable(s.Text, MaxLine)}
	allowed := from == 0
	a.editProfile(t, from, func(p *Profile) {
		allowed = p.QuietAt < t.Now()+t.Ticks((ChatBurst-1)*ChatInterval)+1
		if allowed {
			line.Name = p.Name
			p.QuietAt = max(p.QuietAt, t.Now()) + t.Ticks(ChatInterval)
		}
	})
	if allowed && line.Text != "" {
		_ = a.Chat.Send(t, hindcast.Everyone, line) // a full queue loses only the line
	}
}

// Printable returns text as the server passes it on: without control characters or outer spaces, and cut
// to a length in bytes. The joiners that emoji and Persian need are kept between letters.
func Printable(text string, most int) string {
	isJoiner := func(r rune) bool { return r == '\u200c' || r == '\u200d' }
	text = strings.TrimFunc(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || isJoiner(r) {
			return r
		}
		return -1
	}, text), func(r rune) bool { return unicode.IsSpace(r) || isJoiner(r) })
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}
