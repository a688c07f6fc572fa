package secure

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func seeded(seed byte) *rand.ChaCha8 { return rand.NewChaCha8([32]byte{seed}) }

func verifier(t testing.TB, password string) *Verifier {
	v, err := NewVerifier(password, seeded(1))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// prover draws the same blind and keys whatever the password.
func prover(t testing.TB, s *Session, password string) (*Prover, []byte) {
	p, request, err := NewProver(s, password, seeded(2))
	if err != nil {
		t.Fatal(err)
	}
	return p, request
}

func respond(t testing.TB, v *Verifier, s *Session, request []byte) ([]byte, [ProofSize]byte) {
	response, proof, err := v.Respond(s, request, seeded(3))
	if err != nil {
		t.Fatal(err)
	}
	return response, proof
}

func TestOnlyTheSamePasswordInTheSameSessionIsProved(t *testing.T) {
	client, server := connect(t, nil)
	other := *server
	other.binding[0]++
	for name, c := range map[string]struct {
		password string
		session  *Session
		proved   bool
	}{"the same": {"pw", server, true}, "another password": {"Pw", server, false}, "another session": {"pw", &other, false}} {
		p, request := prover(t, client, "pw")
		response, want := respond(t, verifier(t, c.password), c.session, request)
		proof, ok := p.Finish(response)
		if ok != c.proved || (proof == want) != c.proved {
			t.Errorf("%s: the client is convinced: %t; the server: %t", name, ok, proof == want)
		}
		if len(request) != RequestSize || len(response) != ResponseSize {
			t.Errorf("the sizes are %d and %d", len(request), len(response))
		}
	}
}

func TestAProverJudgesOneResponse(t *testing.T) {
	client, server := connect(t, nil)
	p, request := prover(t, client, "pw")
	for _, guess := range []string{"wrong", "pw"} {
		response, _ := respond(t, verifier(t, guess), server, request)
		if _, ok := p.Finish(response); ok {
			t.Errorf("accepted the guess %q", guess)
		}
	}
}

// A false client keeps the response to its guess and all of its own randomness. With those, even
// the right password looks wrong.
func TestAResponseTestsNoSecondGuess(t *testing.T) {
	client, server := connect(t, nil)
	_, request := prover(t, client, "guess")
	response, _ := respond(t, verifier(t, "pw"), server, request)
	for _, word := range []string{"guess", "other", "pw"} {
		p, _ := prover(t, client, word)
		if _, ok := p.Finish(response); ok {
			t.Errorf("the response confirms %q", word)
		}
	}
}

// Only a request's first element depends on the password, and a fresh blind moves that anywhere.
func TestARequestIsBlinded(t *testing.T) {
	client, _ := connect(t, nil)
	_, request := prover(t, client, "pw")
	_, other := prover(t, client, "other")
	if !bytes.Equal(request[32:], other[32:]) {
		t.Error("more than the blinded element depends on the password")
	}
	_, again, _ := NewProver(client, "pw", seeded(9))
	for field := range slices.Chunk(request, 32) {
		if bytes.Contains(again, field) {
			t.Errorf("two requests for one password share %x", field)
		}
	}
}

func FuzzPasswordMessages(f *testing.F) {
	client, server := connect(f, nil)
	v := verifier(f, "pw")
	_, request := prover(f, client, "pw")
	response, _ := respond(f, v, server, request)
	for _, seed := range [][]byte{request, response, response[1:], make([]byte, RequestSize), make([]byte, ResponseSize), nil} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		if _, _, err := v.Respond(server, message, seeded(3)); err == nil && len(message) != RequestSize {
			t.Error("answered a request of the wrong size")
		}
		p, _ := prover(t, client, "pw")
		if _, ok := p.Finish(message); ok != bytes.Equal(message, response) {
			t.Errorf("accepted is %t", ok)
		}
	})
}

func BenchmarkRespondToPassword(b *testing.B) {
	client, server := connect(b, nil)
	v := verifier(b, "pw")
	_, request := prover(b, client, "pw")
	for b.Loop() {
		respond(b, v, server, request)
	}
}
