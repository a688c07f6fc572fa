package admit

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits, in bytes.
const (
	// MaxPayload is that of a match packet. Sealed, it takes 1,162 bytes: the most that WebTransport
	// carries through a tunnel of 1,280.
	MaxPayload  = 1139
	MaxWelcome  = 200
	MaxDetail   = 255
	MaxName     = 64
	MaxRoom     = 64
	MaxIdentity = 128
	MaxVersion  = 128
	// MaxTicket is that of a ticket, and of a ticket and a client's join data together.
	MaxTicket   = 800
	MaxJoinData = 255
)

// unprintable reports whether r could break, hide or reorder a line of a log or a scoreboard.
func unprintable(r rune) bool {
	return unicode.IsControl(r) ||
		'\u2028' <= r && r <= '\u202e' || // line breaks, direction embeddings and overrides
		'\u2066' <= r && r <= '\u2069' // direction isolates
}

// CheckText returns an error, which calls s by what, unless s is at most limit bytes of valid
// UTF-8 without control characters.
func CheckText(what, s string, limit int) error {
	switch {
	case len(s) > limit:
		return fmt.Errorf("the %s is %d bytes long and the limit is %d", what, len(s), limit)
	case !utf8.ValidString(s):
		return fmt.Errorf("the %s is not valid UTF-8", what)
	case strings.ContainsFunc(s, unprintable):
		return fmt.Errorf("the %s holds a control character", what)
	}
	return nil
}

// Clean makes s pass CheckText: it puts spaces for control characters and cuts between runes.
func Clean(s string, limit int) string {
	var b strings.Builder
	for _, r := range s {
		if unprintable(r) {
			r = ' '
		}
		if b.Len()+utf8.RuneLen(r) > limit {
			break
		}
		b.WriteRune(r)
	}
	return b.String()
}

// CheckNames returns the refusal that a player's name and room earn, or the zero Ending.
func CheckNames(name, room string) Ending {
	if err := CheckText("name", name, MaxName); err != nil {
		return Ending{Reason: BadName, Detail: err.Error()}
	}
	if err := CheckText("room", room, MaxRoom); err != nil {
		return Ending{Reason: NoRoom, Detail: err.Error()}
	}
	return Ending{}
}
