package ticket

import (
	"crypto/ed25519"
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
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

func checker(config Config) *Checker {
	older := ed25519.NewKeyFromSeed([]byte(strings.Repeat("o", 32))).Public().(ed25519.PublicKey)
	config.Keys = []ed25519.PublicKey{older, public}
	return must(NewChecker(config))
}

func issue(c *Checker, life time.Duration) string {
	return must(Issue(key, Claims{Identity: "p1", Audience: c.Audience(), Expires: now.Add(life)}))
}

func TestRefusals(t *testing.T) {
	c := checker(Config{})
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
		{"", errInvalid},
		{with("pad", strings.Repeat("x", 600)), errInvalid},
		{with("sub", nil), errInvalid},
		{with("jti", nil), errInvalid},
		{with("exp", nil), errInvalid},
		{with("name", "a\nb"), errInvalid},
		{with("nbf", now.Unix()+50), errInvalid},
		{sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil), errAlgorithm},
		{sign(jwt.SigningMethodHS256, []byte(public), "", nil), errAlgorithm},
		{sign(newerName{jwt.SigningMethodEdDSA}, key, "jti", "RFC 9864"), nil},
		{sign(newerName{jwt.SigningMethodEdDSA}, ed25519.NewKeyFromSeed([]byte(strings.Repeat("s", 32))), "", nil), errSignature},
		{sign(jwt.SigningMethodEdDSA, stranger, "", nil), errSignature},
		{with("aud", nil), errAudience},
		{with("aud", checker(Config{}).Audience()), errAudience},
		{with("exp", now.Unix()), errExpired},
		{with("exp", now.Unix()+7200), errLifetime},
		{with("exp", 1e15), errLifetime},
		{with("nbf", now.Unix()+5), nil},
		{with("name", "same id"), errUsed},
	} {
		if _, err := c.check(test.token, now); !errors.Is(err, test.want) {
			t.Errorf("case %d: got %v, want %v", i, err, test.want)
		}
	}
}

func TestMemoryIsBoundedAndNothingWorksTwice(t *testing.T) {
	c := checker(Config{MaxUsed: 1})
	short, long := issue(c, time.Minute), issue(c, time.Hour)
	for i, test := range []struct {
		token string
		at    time.Duration
		want  error
	}{
		{short, 0, nil},
		{long, 0, errBusy},
		{short, 59 * time.Second, errUsed},
		{long, 2 * time.Minute, nil},
		{short, 0, errExpired}, // the clock was set back
	} {
		if _, err := c.check(test.token, now.Add(test.at)); !errors.Is(err, test.want) {
			t.Errorf("step %d: got %v, want %v", i, err, test.want)
		}
	}
}

func TestOneWinnerInARace(t *testing.T) {
	c := checker(Config{})
	token := issue(c, time.Minute)
	var group sync.WaitGroup
	var winners atomic.Int32
	for range 16 {
		group.Go(func() {
			if _, err := c.check(token, now); err == nil {
				winners.Add(1)
			}
		})
	}
	if group.Wait(); winners.Load() != 1 {
		t.Errorf("%d winners", winners.Load())
	}
}

func TestMistakesAreNamed(t *testing.T) {
	private, _, _ := GenerateKey()
	_, swapped := ParsePublicKey(private)
	_, notPEM := ParsePrivateKey([]byte("x"))
	_, noKeys := NewChecker(Config{})
	_, noKey := Issue(nil, Claims{})
	_, noAudience := Issue(key, Claims{Identity: "p1", Expires: now})
	for want, err := range map[string]error{"PRIVATE KEY": swapped, "PEM": notPEM, "public key": noKeys, "private key": noKey, "aud": noAudience} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	fresh := func() *Checker { return checker(Config{Rand: rand.NewChaCha8([32]byte{})}) }
	private, publicPEM, _ := GenerateKey()
	f.Add(issue(fresh(), time.Minute))
	f.Add(string(private))
	f.Add(string(publicPEM))
	f.Fuzz(func(t *testing.T, text string) {
		if claims, err := fresh().check(text, now); err == nil && claims.Identity != "p1" {
			t.Fatalf("accepted %+v", claims)
		}
		_, _ = ParsePrivateKey([]byte(text))
		_, _ = ParsePublicKey([]byte(text))
	})
}

func TestAParserOfOneKeyRefusesTwo(t *testing.T) {
	_, first, _ := GenerateKey()
	_, second, _ := GenerateKey()
	both := string(first) + string(second)
	if _, err := ParsePublicKey([]byte(both)); err == nil || !strings.Contains(err.Error(), "2 blocks") {
		t.Errorf("two keys gave %v", err)
	}
	if keys, err := ParsePublicKeys([]byte("# rotated\n" + both)); len(keys) != 2 || keys[0].Equal(keys[1]) {
		t.Errorf("read %d keys: %v", len(keys), err)
	}
	if _, err := ParsePublicKeys([]byte(strings.Replace(both, "\nM", "\n*", 1))); err == nil {
		t.Error("a damaged key was passed over")
	}
}
