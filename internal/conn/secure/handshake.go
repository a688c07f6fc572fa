// Package secure frames and encrypts datagrams: a Noise NX handshake behind a stateless cookie,
// then ChaCha20-Poly1305 with a replay window. It also has the exchange that proves a password
// inside such a session. docs/protocol.md gives the bytes.
package secure

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/flynn/noise"
)

// Version is the protocol's version, which covers the match payload too.
const Version = 5

// A datagram's first byte gives its type. A match packet is any whose top bit is set.
const (
	TypeInit    = 1 // client: the first Noise message
	TypeCookie  = 2 // server: prove your address with this
	TypeVersion = 3 // server: I speak another version
	TypeReply   = 4 // server: the second Noise message
	typeControl = 5
	typeUnknown = 6 // server: I have no such connection
	matchBit    = 0x80
	longBit     = 0x40 // of a match packet: its counter has three bytes
)

const (
	// InitSize is the length of a first message, padded to exceed every answer to it.
	InitSize = 128
	// CookieSize is the length of a cookie.
	CookieSize = 16

	magic     = "hindcast"
	echoSize  = 8 // of the client's ephemeral key, which a sender off the path cannot know
	idSize    = 4
	replySize = 1 + echoSize + 32 + 32 + tagSize + idSize + tagSize

	versionAt   = 1 + len(magic)
	ephemeralAt = versionAt + 1
	cookieAt    = ephemeralAt + 32
)

func noiseConfig(keys *keyring, random io.Reader) noise.Config {
	suite := noise.NewCipherSuite(keys, noise.CipherChaChaPoly, noise.HashSHA256)
	return noise.Config{CipherSuite: suite, Pattern: noise.HandshakeNX, Random: random, Prologue: append([]byte(magic), Version)}
}

// An Init is a client's first message.
type Init struct {
	Version   byte
	Ephemeral [32]byte
	Cookie    [CookieSize]byte
}

// ParseInit reads a first message of any version.
func ParseInit(b []byte) (Init, bool) {
	if len(b) < InitSize || b[0] != TypeInit || string(b[1:versionAt]) != magic {
		return Init{}, false
	}
	return Init{b[versionAt], [32]byte(b[ephemeralAt:]), [CookieSize]byte(b[cookieAt:])}, true
}

// Append appends the padded message to b.
func (m *Init) Append(b []byte) []byte {
	b = append(append(b, TypeInit), magic...)
	b = append(append(append(b, m.Version), m.Ephemeral[:]...), m.Cookie[:]...)
	return append(b, make([]byte, InitSize-cookieAt-CookieSize)...)
}

// AppendAnswer appends to b an answer to m of the given type.
func (m *Init) AppendAnswer(b []byte, typ byte, body []byte) []byte {
	return append(append(append(b, typ), m.Ephemeral[:echoSize]...), body...)
}

// ParseAnswer returns the type and body of b if it is a well-formed answer to m.
func (m *Init) ParseAnswer(b []byte) (typ byte, body []byte, ok bool) {
	if len(b) <= 1+echoSize || !bytes.Equal(b[1:1+echoSize], m.Ephemeral[:echoSize]) {
		return 0, nil, false
	}
	typ, body = b[0], b[1+echoSize:]
	ok = typ == TypeCookie && len(body) == CookieSize ||
		typ == TypeVersion && body[0] != m.Version ||
		typ == TypeReply && len(b) == replySize
	return typ, body, ok
}

// Respond does the server's key work for m, and returns its session and the reply datagram.
// audit may be nil.
func Respond(m Init, key Key, id uint32, random io.Reader, audit *Audit) (*Session, []byte, error) {
	config := noiseConfig(&keyring{static: key.private}, random)
	config.StaticKeypair = keyPair(key.private)
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return nil, nil, err
	}
	if _, _, _, err := state.ReadMessage(nil, m.Ephemeral[:]); err != nil {
		return nil, nil, err
	}
	body, up, down, err := state.WriteMessage(nil, binary.BigEndian.AppendUint32(nil, id))
	if err != nil {
		return nil, nil, err
	}
	session, err := newSession(down.UnsafeKey(), up.UnsafeKey(), id, false, cmp.Or(audit, AuditOf(random)))
	if err != nil {
		return nil, nil, err
	}
	session.binding = [32]byte(state.ChannelBinding())
	return session, m.AppendAnswer(nil, TypeReply, body), nil
}

// An Initiator is the client's half of one handshake.
type Initiator struct {
	// Init is the message to send.
	Init
	seed  [32]byte
	state *noise.HandshakeState
	done  bool
	audit *Audit
}

// NewInitiator starts a handshake with a fresh ephemeral key.
func NewInitiator(random io.Reader) (*Initiator, error) {
	i := &Initiator{Init: Init{Version: Version}, audit: AuditOf(random)}
	if _, err := io.ReadFull(random, i.seed[:]); err != nil {
		return nil, fmt.Errorf("make an ephemeral key: %w", err)
	}
	return i, i.rewind()
}

// rewind puts the Noise state just after the first message.
func (i *Initiator) rewind() error {
	config := noiseConfig(&keyring{}, bytes.NewReader(i.seed[:]))
	config.Initiator = true
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return err
	}
	first, _, _, err := state.WriteMessage(nil, nil)
	if err != nil {
		return err
	}
	i.state, i.Ephemeral = state, [32]byte(first)
	return nil
}

// Finish reads a reply's body, and returns the client's session and the server's proved key.
// A forged reply leaves the handshake open to the real one. It succeeds at most once, because
// two sessions from one reply would share keys and nonces. audit may be nil.
func (i *Initiator) Finish(body []byte, audit *Audit) (s *Session, server [32]byte, ok bool) {
	if i.done {
		return nil, server, false
	}
	id, up, down, err := i.state.ReadMessage(nil, body)
	if err != nil || len(id) != idSize {
		// A failed read leaves a mixed key behind in the Noise state.
		i.done = i.rewind() != nil
		return nil, server, false
	}
	server = [32]byte(i.state.PeerStatic())
	binding := [32]byte(i.state.ChannelBinding())
	i.done = true
	i.state = nil
	i.seed = [32]byte{}
	s, err = newSession(up.UnsafeKey(), down.UnsafeKey(), binary.BigEndian.Uint32(id), true, cmp.Or(audit, i.audit))
	if err != nil {
		return nil, server, false
	}
	s.binding = binding
	return s, server, true
}

// SetCookie has the message carry the cookie that the server asked for.
func (i *Initiator) SetCookie(cookie []byte) { copy(i.Cookie[:], cookie) }
