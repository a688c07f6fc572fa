package gate

import (
	"crypto/sha256"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

// A tokenKey is the hash of the hash of a client's secret. Looking it up takes no time that depends on a part
// of the secret. It is hashed twice since the first hash earns free guesses at the password, and keys are saved.
type tokenKey = [sha256.Size]byte

func keyOf(secretSum [sha256.Size]byte) tokenKey { return sha256.Sum256(secretSum[:]) }

// A resumeToken lets whoever knows its secret return to a seat. It outlives its connections until
// it is released. The seat itself, and how long it waits, are the host's business.
type resumeToken struct {
	key     tokenKey
	holder  holder
	attempt uint32
	conn    *Conn // the latest, and nil once released
}

// A holder is a ticket's identity in one match. The zero holder is a player without a ticket.
type holder struct{ identity, room string }

// A tokenTable holds the tokens that have not been released, and why the latest of the others were.
type tokenTable struct {
	byKey    map[tokenKey]*resumeToken
	byHolder map[holder]*resumeToken
	lastSeat uint64
	rooms    bool // as in Config
	restored bool // some came from a save

	endings    map[tokenKey]admit.Ending
	ended      []tokenKey // the keys of endings, oldest first
	maxEndings int
}

func newTokenTable(config Config) tokenTable {
	return tokenTable{
		rooms:      config.Rooms,
		maxEndings: config.MaxSeats,
		byKey:      map[tokenKey]*resumeToken{},
		byHolder:   map[holder]*resumeToken{},
		endings:    map[tokenKey]admit.Ending{},
	}
}

// knows reports whether a key has, or lately had, a seat.
func (t *tokenTable) knows(key tokenKey) bool {
	_, ended := t.endings[key]
	return ended || t.byKey[key] != nil
}

func (t *tokenTable) holderOf(a Applicant) holder {
	if a.Identity == "" || !t.rooms {
		return holder{identity: a.Identity}
	}
	return holder{a.Identity, a.Room}
}

// issue makes the token of a new seat.
func (t *tokenTable) issue(key tokenKey, a Applicant) *resumeToken {
	token := &resumeToken{key: key, holder: t.holderOf(a)}
	t.byKey[key] = token
	if a.Identity != "" {
		t.byHolder[token.holder] = token
	}
	t.lastSeat = a.Seat
	return token
}

// takeOver ends a token's connection in favour of a client with the given key. If that is another
// client, the first one's secret stops working, so the two cannot take the seat in turns.
func (g *Gate) takeOver(token *resumeToken, key tokenKey) {
	replaced := admit.Ending{Reason: admit.Replaced}
	g.end(token.conn, replaced)
	if key == token.key {
		return
	}
	delete(g.tokens.byKey, token.key)
	g.tokens.remember(token.key, replaced)
	token.key = key
	g.tokens.byKey[key] = token
}

// release forgets c's token, unless a newer connection holds it.
func (g *Gate) release(c *Conn) {
	if token := c.token; token != nil && token.conn == c {
		delete(g.tokens.byKey, token.key)
		delete(g.tokens.byHolder, token.holder)
		token.conn = nil
		g.count.seats.Add(-1)
	}
}

// revoke releases c's token and keeps the reason, for a client that is cut off and cannot hear it now.
func (g *Gate) revoke(c *Conn, why admit.Ending) {
	if c.token == nil || c.token.conn != c {
		return
	}
	// A newcomer who is refused has lost no seat, and may ask again.
	seated := c.welcome != nil || c.applicant.Resumed
	if seated && why.Reason != admit.Left {
		g.tokens.remember(c.token.key, why)
	}
	g.release(c)
}

// remember keeps a key's ending. No key comes twice, since one that has an ending gets no token.
func (t *tokenTable) remember(key tokenKey, why admit.Ending) {
	if len(t.ended) == t.maxEndings {
		delete(t.endings, t.ended[0])
		t.ended = t.ended[1:]
	}
	t.endings[key] = why
	t.ended = append(t.ended, key)
}
