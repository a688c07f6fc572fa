package ticket_test

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/hindcast/hindcast/ticket"
)

var (
	now    = time.Unix(1_800_000_000, 0)
	key    = ed25519.NewKeyFromSeed(make([]byte, 32))
	public = key.Public().(ed25519.PublicKey)
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func checker(config ticket.Config) *ticket.Checker {
	older := ed25519.NewKeyFromSeed([]byte(strings.Repeat("o", 32))).Public().(ed25519.PublicKey)
	config.Keys = []ed25519.PublicKey{older, public}
	return must(ticket.NewChecker(config))
}

func issue(c *ticket.Checker, life time.Duration) string {
	return must(ticket.Issue(key, ticket.Claims{Identity: "p1", Audience: c.Audience(), Expires: now.Add(life)}))
}

func Example() {
	privatePEM, publicPEM, _ := ticket.GenerateKey()

	// The server has the public key, and publishes its audience.
	public, _ := ticket.ParsePublicKey(publicPEM)
	checker, _ := ticket.NewChecker(ticket.Config{Keys: []ed25519.PublicKey{public}})

	// The backend has the private key.
	private, _ := ticket.ParsePrivateKey(privatePEM)
	token, _ := ticket.Issue(private, ticket.Claims{
		Identity: "player-17", Room: "final", Audience: checker.Audience(), Expires: time.Now().Add(time.Minute),
	})

	claims, err := checker.Check(token, time.Now())
	fmt.Println(claims.Identity, claims.Room, err)
	_, err = checker.Check(token, time.Now())
	fmt.Println(err)
	// Output:
	// player-17 final <nil>
	// the ticket was already used
}

func TestRefusals(t *testing.T) {
	c := checker(ticket.Config{})
	sign := func(method jwt.SigningMethod, key any, claim string, value any) string {
		claims := jwt.MapClaims{"sub": "p1", "jti": "1", "aud": c.Audience(), "exp": now.Unix() + 60}
		if claims[claim] = value; value == nil {
			delete(claims, claim)
		}
		return must(jwt.NewWithClaims(method, claims).SignedString(key))
	}
	with := func(claim string, value any) string { return sign(jwt.SigningMethodEdDSA, key, claim, value) }
	_, stranger, _ := ed25519.GenerateKey(nil)
	for i, test := range []struct {
		token string
		want  error
	}{
		{"", ticket.ErrInvalid},
		{with("pad", strings.Repeat("x", 600)), ticket.ErrInvalid},
		{with("sub", nil), ticket.ErrInvalid},
		{with("jti", nil), ticket.ErrInvalid},
		{with("exp", nil), ticket.ErrInvalid},
		{with("name", "a\nb"), ticket.ErrInvalid},
		{with("nbf", now.Unix()+50), ticket.ErrInvalid},
		{sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil), ticket.ErrSignature},
		{sign(jwt.SigningMethodHS256, []byte(public), "", nil), ticket.ErrSignature},
		{sign(jwt.SigningMethodEdDSA, stranger, "", nil), ticket.ErrSignature},
		{with("aud", nil), ticket.ErrAudience},
		{with("aud", checker(ticket.Config{}).Audience()), ticket.ErrAudience},
		{with("exp", now.Unix()), ticket.ErrExpired},
		{with("exp", now.Unix()+7200), ticket.ErrLifetime},
		{with("exp", 1e15), ticket.ErrLifetime},
		{with("nbf", now.Unix()+5), nil},
		{with("name", "same id"), ticket.ErrUsed},
	} {
		if _, err := c.Check(test.token, now); !errors.Is(err, test.want) {
			t.Errorf("case %d: got %v, want %v", i, err, test.want)
		}
	}
}

func TestMemoryIsBoundedAndNothingWorksTwice(t *testing.T) {
	c := checker(ticket.Config{MaxUsed: 1})
	short, long := issue(c, time.Minute), issue(c, time.Hour)
	for i, test := range []struct {
		token string
		at    time.Duration
		want  error
	}{
		{short, 0, nil},
		{long, 0, ticket.ErrBusy},
		{short, 59 * time.Second, ticket.ErrUsed},
		{long, 2 * time.Minute, nil},
		{short, 0, ticket.ErrExpired}, // the clock was set back
	} {
		if _, err := c.Check(test.token, now.Add(test.at)); !errors.Is(err, test.want) {
			t.Errorf("step %d: got %v, want %v", i, err, test.want)
		}
	}
}

func TestOneWinnerInARace(t *testing.T) {
	c := checker(ticket.Config{})
	token := issue(c, time.Minute)
	var group sync.WaitGroup
	var winners atomic.Int32
	for range 16 {
		group.Go(func() {
			if _, err := c.Check(token, now); err == nil {
				winners.Add(1)
			}
		})
	}
	if group.Wait(); winners.Load() != 1 {
		t.Errorf("%d winners", winners.Load())
	}
}

func TestMistakesAreNamed(t *testing.T) {
	private, _, _ := ticket.GenerateKey()
	_, swapped := ticket.ParsePublicKey(private)
	_, notPEM := ticket.ParsePrivateKey([]byte("x"))
	_, noKeys := ticket.NewChecker(ticket.Config{})
	_, noKey := ticket.Issue(nil, ticket.Claims{})
	_, noAudience := ticket.Issue(key, ticket.Claims{Identity: "p1", Expires: now})
	for want, err := range map[string]error{"PRIVATE KEY": swapped, "PEM": notPEM, "public key": noKeys, "private key": noKey, "aud": noAudience} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	fresh := func() *ticket.Checker { return checker(ticket.Config{Rand: rand.NewChaCha8([32]byte{})}) }
	private, publicPEM, _ := ticket.GenerateKey()
	f.Add(issue(fresh(), time.Minute))
	f.Add(string(private))
	f.Add(string(publicPEM))
	f.Fuzz(func(t *testing.T, text string) {
		if claims, err := fresh().Check(text, now); err == nil && claims.Identity != "p1" {
			t.Fatalf("accepted %+v", claims)
		}
		_, _ = ticket.ParsePrivateKey([]byte(text))
		_, _ = ticket.ParsePublicKey([]byte(text))
	})
}
