package secure

import (
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
)

// possessionLabel keeps these proofs apart from the handshake, which uses the same key. A handshake
// would not do as a proof, since a server answers one for anybody.
const possessionLabel = "hindcast key possession 1"

// A Challenge asks a server to show that it holds a key. Use each once.
type Challenge struct{ ephemeral *ecdh.PrivateKey }

// NewChallenge makes a challenge from the system's generator.
func NewChallenge() (Challenge, error) {
	ephemeral, err := newPrivateKey(Random(nil))
	return Challenge{ephemeral}, err
}

// Bytes returns what to send.
func (c Challenge) Bytes() []byte { return c.ephemeral.PublicKey().Bytes() }

// Check reports whether proof was made for this challenge and audience by the holder of a public key.
func (c Challenge) Check(public []byte, audience string, proof []byte) bool {
	want, err := possession(c.ephemeral, public, c.Bytes(), public, audience)
	return err == nil && subtle.ConstantTimeCompare(want, proof) == 1
}

// Prove answers a challenge from the named audience.
func (k Key) Prove(challenge []byte, audience string) ([]byte, error) {
	if k.IsZero() {
		return nil, errors.New("there is no key")
	}
	return possession(k.private, challenge, challenge, k.public[:], audience)
}

func possession(own *ecdh.PrivateKey, other, challenge, public []byte, audience string) ([]byte, error) {
	peer, err := ecdh.X25519().NewPublicKey(other)
	if err != nil {
		return nil, err
	}
	shared, err := own.ECDH(peer)
	if err != nil {
		return nil, err
	}
	return hkdf.Key(sha256.New, shared, []byte(possessionLabel), string(challenge)+string(public)+audience, sha256.Size)
}
