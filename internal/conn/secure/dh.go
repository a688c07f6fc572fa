package secure

import (
	"crypto/ecdh"
	"crypto/subtle"
	"errors"
	"io"

	"github.com/flynn/noise"
)

// A keyring is Noise's 25519 function for one handshake. It keeps the keys that it has parsed,
// because parsing a private key costs as much as using it: that halves a server's key work.
type keyring struct{ static, ephemeral *ecdh.PrivateKey }

// newPrivateKey reads the key itself, since ecdh's GenerateKey ignores the reader that it is given.
func newPrivateKey(random io.Reader) (*ecdh.PrivateKey, error) {
	var private [32]byte
	if _, err := io.ReadFull(random, private[:]); err != nil {
		return nil, err
	}
	return ecdh.X25519().NewPrivateKey(private[:])
}

func keyPair(k *ecdh.PrivateKey) noise.DHKey {
	return noise.DHKey{Private: k.Bytes(), Public: k.PublicKey().Bytes()}
}

func (r *keyring) GenerateKeypair(random io.Reader) (pair noise.DHKey, err error) {
	r.ephemeral, err = newPrivateKey(random)
	if err != nil {
		return pair, err
	}
	return keyPair(r.ephemeral), nil
}

func (r *keyring) DH(private, public []byte) ([]byte, error) {
	peer, err := ecdh.X25519().NewPublicKey(public)
	if err != nil {
		return nil, err
	}
	for _, k := range []*ecdh.PrivateKey{r.ephemeral, r.static} {
		if k != nil && subtle.ConstantTimeCompare(k.Bytes(), private) == 1 {
			return k.ECDH(peer)
		}
	}
	return nil, errors.New("the key is not in the keyring")
}

func (*keyring) DHLen() int     { return 32 }
func (*keyring) DHName() string { return "25519" }
