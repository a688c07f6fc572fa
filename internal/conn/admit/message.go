package admit

import (
	"crypto/sha256"
	"encoding/binary"
)

// The first byte of a control message says which it is.
const (
	MsgHello     = 1 // client: asks to be admitted
	MsgWelcome   = 2 // server: admits, with the match's opaque bytes
	MsgEnd       = 3 // either: refuses, disconnects or leaves
	MsgPing      = 4 // client: keeps a quiet connection alive
	MsgPong      = 5 // server: answers a ping, or a hello that it has yet to decide
	MsgChallenge = 6 // server: asks a new address to return a token
	MsgResponse  = 7 // client: returns the token

	MsgPasswordRequest  = 8 // client: starts the password exchange
	MsgPasswordResponse = 9 // server: proves that it has the password
)

// TokenSize is the length of a challenge's token, and of a ping's padding.
const TokenSize = 8

// A Hello asks for admission.
type Hello struct {
	// Secret names the client's seat. The first hello admitted with it takes the seat and later
	// ones resume it, so a client that never saw its welcome cannot end up with two.
	Secret [16]byte
	// Attempt rises with each handshake, so that a delayed hello cannot replace a newer one.
	Attempt uint32
	// Proof ends the password exchange. It is zero if there was none.
	Proof              [32]byte
	Game               Digest
	Name, Room, Ticket string
	// Data is the game's join data, which only the match can read.
	Data string
}

// Append appends the message to b. The name, room, data and ticket must be within their limits.
func (h *Hello) Append(b []byte) []byte {
	b = append(b, MsgHello)
	b = append(b, h.Secret[:]...)
	b = binary.BigEndian.AppendUint32(b, h.Attempt)
	b = append(b, h.Proof[:]...)
	b = binary.BigEndian.AppendUint64(b, h.Game.whole)
	b = binary.BigEndian.AppendUint16(b, h.Game.parts)
	for _, row := range h.Game.sketch {
		for _, cell := range row {
			b = binary.BigEndian.AppendUint16(b, cell)
		}
	}
	for _, s := range []string{h.Game.name, h.Game.version, h.Name, h.Room, h.Data} {
		b = append(append(b, byte(len(s))), s...)
	}
	return append(b, h.Ticket...)
}

const helloFixed = 1 + 16 + 4 + 32 + 8 + 2 + 2*sketchRows*sketchCells

// ParseHello reads a hello and checks its lengths. CheckNames judges its text.
func ParseHello(b []byte) (h Hello, ok bool) {
	if len(b) < helloFixed || b[0] != MsgHello {
		return Hello{}, false
	}
	take := func(n int) []byte {
		field := b[:n]
		b = b[n:]
		return field
	}
	take(1)
	h.Secret = [16]byte(take(16))
	h.Attempt = binary.BigEndian.Uint32(take(4))
	h.Proof = [32]byte(take(32))
	h.Game.whole = binary.BigEndian.Uint64(take(8))
	h.Game.parts = binary.BigEndian.Uint16(take(2))
	for row := range sketchRows {
		for cell := range sketchCells {
			h.Game.sketch[row][cell] = binary.BigEndian.Uint16(take(2))
		}
	}
	for _, s := range []*string{&h.Game.name, &h.Game.version, &h.Name, &h.Room, &h.Data} {
		if len(b) == 0 || int(b[0]) >= len(b) {
			return Hello{}, false
		}
		*s = string(take(int(take(1)[0])))
	}
	if len(h.Game.name) > maxLabel || len(h.Game.version) > maxLabel || len(h.Data)+len(b) > MaxTicket {
		return Hello{}, false
	}
	h.Ticket = string(b)
	return h, true
}

// A PasswordRequest starts the password exchange.
type PasswordRequest struct {
	// Seat is the SHA-256 of the secret that the hello will hold. It resumes nothing, but shows a
	// server that knows it that this client has proved the password before.
	Seat [sha256.Size]byte
	Body []byte
}

// Append appends the message to b.
func (r PasswordRequest) Append(b []byte) []byte {
	b = append(b, MsgPasswordRequest)
	b = append(b, r.Seat[:]...)
	return append(b, r.Body...)
}

// ParsePasswordRequest reads a request, whose body is then part of b.
func ParsePasswordRequest(b []byte) (PasswordRequest, bool) {
	if len(b) <= 1+sha256.Size || b[0] != MsgPasswordRequest {
		return PasswordRequest{}, false
	}
	return PasswordRequest{Seat: [sha256.Size]byte(b[1:]), Body: b[1+sha256.Size:]}, true
}

// AppendEnd appends an end message to b.
func AppendEnd(b []byte, e Ending) []byte {
	b = append(b, MsgEnd, byte(e.Reason))
	if e.Reason == WrongGame {
		version := Clean(e.Version, MaxVersion)
		b = append(append(b, byte(len(version))), version...)
	}
	return append(b, Clean(e.Detail, MaxDetail)...)
}

// ParseEnd reads an end message. It keeps a reason that it does not know, and cleans the detail.
func ParseEnd(b []byte) (Ending, bool) {
	if len(b) < 2 || b[0] != MsgEnd || Reason(b[1]) == None {
		return Ending{}, false
	}
	e, rest := Ending{Reason: Reason(b[1])}, b[2:]
	if e.Reason == WrongGame {
		if len(rest) == 0 || int(rest[0]) >= len(rest) {
			return Ending{}, false
		}
		e.Version = Clean(string(rest[1:][:rest[0]]), MaxVersion)
		rest = rest[1:][rest[0]:]
	}
	e.Detail = Clean(string(rest), MaxDetail)
	return e, true
}
