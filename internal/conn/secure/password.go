package secure

import (
	"crypto"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/bytemare/ecc"
	"github.com/bytemare/opaque"
)

// A password is proved by OPAQUE (RFC 9807), in three messages inside a session: the client's
// request, the server's response and the client's proof. Whoever takes part without the password
// can test one guess, and learns nothing with which to test another.
//
// The session's handshake hash is the exchange's context. Someone in the middle has a different
// session with each side, so the messages that they pass on prove nothing.
const (
	RequestSize  = 96  // OPAQUE's KE1
	ResponseSize = 256 // KE2
	ProofSize    = 32  // KE3
)

const group = opaque.RistrettoSha512

// suite has no key stretching. That protects a stolen record, and this record lives only in the
// memory of a server that holds the password itself.
func suite(context []byte) *opaque.Configuration {
	return &opaque.Configuration{
		OPRF: group, AKE: group,
		KDF: crypto.SHA256, MAC: crypto.SHA256, Hash: crypto.SHA256,
		Context: context,
	}
}

// passwordInput gives every password one length, since OPAQUE has a limit.
func passwordInput(password string) []byte {
	sum := sha256.Sum256([]byte("hindcast password " + password))
	return sum[:]
}

// draw reads n seeds. The library is handed all of its randomness, so that a seeded run repeats.
func draw(random io.Reader, n int) ([][]byte, error) {
	seeds := make([][]byte, n)
	for i := range seeds {
		seeds[i] = make([]byte, 32)
		if _, err := io.ReadFull(random, seeds[i]); err != nil {
			return nil, fmt.Errorf("no randomness for the password exchange: %w", err)
		}
	}
	return seeds, nil
}

func scalarFrom(seed []byte) *ecc.Scalar {
	return group.Group().HashToScalar(seed, []byte("hindcast password scalar"))
}

// A Verifier is a server's side of every exchange for one password.
type Verifier struct {
	keys    opaque.ServerKeyMaterial
	oprfKey *ecc.Scalar
	record  opaque.ClientRecord
}

// NewVerifier registers a password, playing both parts of OPAQUE's registration.
func NewVerifier(password string, random io.Reader) (*Verifier, error) {
	seeds, err := draw(random, 4)
	if err != nil {
		return nil, err
	}
	private := scalarFrom(seeds[0])
	v := &Verifier{
		keys:    opaque.ServerKeyMaterial{PrivateKey: private, PublicKeyBytes: group.Group().Base().Multiply(private).Encode()},
		oprfKey: scalarFrom(seeds[1]),
	}
	server, err := v.server(nil)
	if err != nil {
		return nil, err
	}
	client, err := suite(nil).Client()
	if err != nil {
		return nil, err
	}
	request, err := client.RegistrationInit(passwordInput(password), &opaque.ClientOptions{OPRFBlind: scalarFrom(seeds[2])})
	if err != nil {
		return nil, err
	}
	response, err := server.RegistrationResponse(request, nil, v.oprfKey)
	if err != nil {
		return nil, err
	}
	v.record.RegistrationRecord, _, err = client.RegistrationFinalize(response, nil, nil, &opaque.ClientOptions{RegistrationEnvelopeNonce: seeds[3]})
	return v, err
}

func (v *Verifier) server(context []byte) (*opaque.Server, error) {
	server, err := suite(context).Server()
	if err != nil {
		return nil, err
	}
	server.ServerKeyMaterial = &v.keys // SetKeyMaterial would check them again, as GenerateKE2 does
	return server, nil
}

// ErrBadRequest is the error for a request that no honest client sends.
var ErrBadRequest = errors.New("malformed password request")

// Respond answers a request that came in s, and returns the proof that only a client with the
// password can make of that. The response tells the client whether its password is right.
func (v *Verifier) Respond(s *Session, request []byte, random io.Reader) (response []byte, proof [ProofSize]byte, err error) {
	server, err := v.server(s.binding[:])
	if err != nil {
		return nil, proof, err
	}
	ke1, err := server.Deserialize.KE1(request)
	if err != nil {
		return nil, proof, ErrBadRequest
	}
	seeds, err := draw(random, 3)
	if err != nil {
		return nil, proof, err
	}
	ke2, output, err := server.GenerateKE2(ke1, &v.record, &opaque.ServerOptions{
		ClientOPRFKey: v.oprfKey,
		MaskingNonce:  seeds[0],
		AKE:           &opaque.AKEOptions{SecretKeyShare: scalarFrom(seeds[1]), Nonce: seeds[2]},
	})
	if err != nil {
		return nil, proof, ErrBadRequest
	}
	return ke2.Serialize(), [ProofSize]byte(output.ClientMAC), nil
}

// A Prover is the client's side of one exchange.
type Prover struct {
	client *opaque.Client // nil once it has seen a response
}

// NewProver starts an exchange in s, and returns the request to send.
func NewProver(s *Session, password string, random io.Reader) (p *Prover, request []byte, err error) {
	seeds, err := draw(random, 3)
	if err != nil {
		return nil, nil, err
	}
	client, err := suite(s.binding[:]).Client()
	if err != nil {
		return nil, nil, err
	}
	ke1, err := client.GenerateKE1(passwordInput(password), &opaque.ClientOptions{
		OPRFBlind: scalarFrom(seeds[0]),
		AKE:       &opaque.AKEOptions{SecretKeyShare: scalarFrom(seeds[1]), Nonce: seeds[2]},
	})
	if err != nil {
		return nil, nil, err
	}
	return &Prover{client}, ke1.Serialize(), nil
}

// Finish returns the client's proof, if the response shows that the server has the same password.
// Only the first call can succeed, because each response that is judged is a guess for an impostor.
func (p *Prover) Finish(response []byte) (proof [ProofSize]byte, ok bool) {
	client := p.client
	if client == nil {
		return proof, false
	}
	p.client = nil
	defer client.ClearState()
	ke2, err := client.Deserialize.KE2(response)
	if err != nil {
		return proof, false
	}
	ke3, _, _, err := client.GenerateKE3(ke2, nil, nil)
	if err != nil {
		return proof, false
	}
	return [ProofSize]byte(ke3.Serialize()), true
}
