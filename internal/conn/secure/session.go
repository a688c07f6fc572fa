package secure

import (
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"

	"golang.org/x/crypto/chacha20poly1305"
)

// A Lane is one of a session's two streams. Each has its own counter and replay window.
type Lane uint8

// The lane is the top bit of the 64-bit Noise nonce, so the two never share one.
const (
	Match Lane = iota
	Control
)

const (
	tagSize = chacha20poly1305.Overhead
	// A match packet's header is two flags and the counter's low bits. The short one outlasts the loss of 15,000
	// packets in a row. After more than that the next long one puts the receiver right.
	shortHeader, longHeader = 2, 3
	longEvery               = 64
	controlHeader           = 1 + 8 // the type, then the whole counter

	// ControlOverheadDown is what a server's control packet adds to its message.
	ControlOverheadDown = controlHeader + tagSize
)

// A Session seals and opens one connection's packets without allocating. It is not safe for
// concurrent use.
type Session struct {
	seal, open cipher.AEAD
	id         uint32
	client     bool
	binding    [32]byte // the handshake hash, which only the two ends of this session share
	sent       [2]uint64
	seen       [2]window
	nonce      [chacha20poly1305.NonceSize]byte // here, because a local one would escape
	audit      *Audit
	keyName    [sha256.Size]byte // for the audit
}

func newSession(sealKey, openKey [32]byte, id uint32, client bool, audit *Audit) (s *Session, err error) {
	s = &Session{id: id, client: client, audit: audit}
	if audit != nil {
		s.keyName = sha256.Sum256(sealKey[:])
	}
	s.seal, err = chacha20poly1305.New(sealKey[:])
	if err != nil {
		return nil, err
	}
	s.open, err = chacha20poly1305.New(openKey[:])
	return s, err
}

// Next returns the counter that the lane's next sealed packet will have. The first is 1.
func (s *Session) Next(lane Lane) int64 { return int64(s.sent[lane] + 1) }

func (s *Session) nonceFor(lane Lane, counter uint64) []byte {
	binary.LittleEndian.PutUint64(s.nonce[4:], uint64(lane)<<63|counter)
	return s.nonce[:]
}

// Seal appends to b a datagram that carries payload, which must not overlap b's spare capacity.
func (s *Session) Seal(b []byte, lane Lane, payload []byte) []byte {
	s.sent[lane]++
	n, start := s.sent[lane], len(b)
	switch {
	case lane == Control:
		b = binary.BigEndian.AppendUint64(append(b, typeControl), n)
	case n%longEvery == 0:
		b = append(b, matchBit|longBit|byte(n>>16), byte(n>>8), byte(n))
	default:
		b = append(b, matchBit|byte(n>>8)&^longBit, byte(n))
	}
	if s.client {
		b = binary.BigEndian.AppendUint32(b, s.id)
	}
	nonce := s.nonceFor(lane, n)
	if s.audit != nil {
		s.audit.record(s.keyName, binary.LittleEndian.Uint64(nonce[4:]))
	}
	return s.seal.Seal(b, nonce, payload, b[start:])
}

// frame returns a sealed datagram's lane and the length of its header.
func frame(b []byte, fromClient bool) (lane Lane, header int, ok bool) {
	switch {
	case len(b) == 0:
		return 0, 0, false
	case b[0] >= matchBit|longBit:
		lane, header = Match, longHeader
	case b[0] >= matchBit:
		lane, header = Match, shortHeader
	case b[0] == typeControl:
		lane, header = Control, controlHeader
	default:
		return 0, 0, false
	}
	if fromClient {
		header += idSize
	}
	return lane, header, len(b) >= header+tagSize
}

// ConnectionID returns the id that a client's sealed datagram claims.
func ConnectionID(b []byte) (uint32, bool) {
	_, header, ok := frame(b, true)
	if !ok {
		return 0, false
	}
	return binary.BigEndian.Uint32(b[header-idSize:]), true
}

// An Opened is an authentic packet, seen for the first time.
type Opened struct {
	Lane    Lane
	Counter int64
	Payload []byte
	// Newest is true if no later packet of the lane has been opened.
	Newest bool
}

// Open decrypts b in place. It fails, with the session unchanged, if b is malformed, forged,
// repeated or older than the replay window.
func (s *Session) Open(b []byte) (Opened, bool) {
	lane, header, ok := frame(b, !s.client)
	if !ok {
		return Opened{}, false
	}
	seen := &s.seen[lane]
	var n uint64
	if lane == Match {
		n = widen(b, seen.newest)
	} else {
		n = binary.BigEndian.Uint64(b[1:])
	}
	if n>>63 != 0 || !seen.fresh(n) {
		return Opened{}, false
	}
	payload, err := s.open.Open(b[header:header], s.nonceFor(lane, n), b[header:], b[:header])
	if err != nil {
		return Opened{}, false
	}
	seen.mark(n)
	return Opened{lane, int64(n), payload, n == seen.newest}, true
}

// widen returns the counter with a match packet's low bits that lies in the span starting at the oldest
// one that the window could accept. Anything older is refused however it is read.
func widen(packet []byte, newest uint64) uint64 {
	low, bits := uint64(binary.BigEndian.Uint16(packet)), 8*shortHeader-2
	if packet[0]&longBit != 0 {
		low, bits = low<<8|uint64(packet[2]), 8*longHeader-2
	}
	oldest := newest - min(newest, windowSize-1)
	return oldest + (low-oldest)&(1<<bits-1)
}
