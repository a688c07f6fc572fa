// Package ticket issues and checks join tickets: short-lived, single-use permissions to join one
// server process.
//
// A ticket is a JWT signed with Ed25519 (alg EdDSA), so a backend in any language can issue one
// with a stock library. Its claims are:
//
//	sub   the player's identity, at most 128 bytes
//	aud   the server's audience, which is new each time that it starts
//	exp   when it expires, by default at most an hour ahead
//	jti   a string that no other ticket has
//	name  optional: the player's name, at most 64 bytes
//	room  optional: the only room that it opens, at most 64 bytes
//	data  optional: an object, with a member for each value of join data; see [Into]
//
// The whole token is at most 800 bytes, less any join data that the client brings itself.
// The backend keeps the private key. A server has only the
// public one, in a [Checker].
package ticket

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

// Claims are what a ticket says.
type Claims struct {
	// Identity is who the backend knows the player to be. It is required.
	Identity string
	// Name and Room, if not empty, override what the client asks for.
	Name, Room string
	// Data, if not empty, is a JSON object, such as {"team":{"Side":2}}.
	Data string
	// Audience is the [Checker.Audience] of the server to join. It is required.
	Audience string
	// Expires is required, and is rounded down to a second.
	Expires time.Time
	// ID tells the ticket from every other. Issue makes a random one if it is empty.
	ID string
}

type payload struct {
	jwt.RegisteredClaims
	Name string          `json:"name,omitempty"`
	Room string          `json:"room,omitempty"`
	Data json.RawMessage `json:"data,omitempty"`
}

func (c Claims) check() error {
	switch {
	case c.Identity == "":
		return errors.New("no identity (sub)")
	case c.Audience == "":
		return errors.New("no audience (aud)")
	case c.Expires.IsZero():
		return errors.New("no expiry (exp)")
	case c.ID == "":
		return errors.New("no id (jti)")
	case c.Data != "" && json.Unmarshal([]byte(c.Data), new(map[string]json.RawMessage)) != nil:
		return errors.New("the data is not a JSON object")
	}
	return cmp.Or(
		admit.CheckText("identity", c.Identity, admit.MaxIdentity),
		admit.CheckText("name", c.Name, admit.MaxName),
		admit.CheckText("room", c.Room, admit.MaxRoom),
	)
}

// Issue signs a ticket.
func Issue(key ed25519.PrivateKey, c Claims) (string, error) {
	if len(key) != ed25519.PrivateKeySize {
		return "", errors.New("issue a ticket: not an Ed25519 private key")
	}
	if c.ID == "" {
		c.ID = rand.Text()
	}
	if err := c.check(); err != nil {
		return "", fmt.Errorf("issue a ticket: %w", err)
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, payload{
		RegisteredClaims: jwt.RegisteredClaims{
			Subject:   c.Identity,
			Audience:  jwt.ClaimStrings{c.Audience},
			ExpiresAt: jwt.NewNumericDate(c.Expires),
			ID:        c.ID,
		},
		Name: c.Name,
		Room: c.Room,
		Data: json.RawMessage(c.Data),
	}).SignedString(key)
	if err != nil {
		return "", fmt.Errorf("issue a ticket: %w", err)
	}
	if len(token) > admit.MaxTicket {
		return "", fmt.Errorf("issue a ticket: it would be %d bytes long and the limit is %d", len(token), admit.MaxTicket)
	}
	return token, nil
}
