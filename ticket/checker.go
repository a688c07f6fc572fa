package ticket

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/hindcast/hindcast/internal/conn/admit"
)

var (
	errInvalid   = errors.New("invalid ticket")
	errSignature = errors.New("the ticket is not signed by a trusted key")
	errAlgorithm = errors.New(`the ticket's alg must be "EdDSA" or "Ed25519"`)
	errAudience  = errors.New("the ticket is for another server process")
	errExpired   = errors.New("the ticket has expired")
	errLifetime  = errors.New("the ticket lasts too long")
	errUsed      = errors.New("the ticket was already used")
	errBusy      = errors.New("too many unexpired tickets have been used")
)

const (
	// clockSkew is how far ahead the issuer's clock may run.
	clockSkew  = 30 * time.Second
	sweepEvery = 10 * time.Second
)

// algorithms are the two names of Ed25519 in a JWT: RFC 8037's, and RFC 9864's.
var algorithms = []string{jwt.SigningMethodEdDSA.Alg(), newerName{}.Alg()}

type newerName struct{ *jwt.SigningMethodEd25519 }

func (newerName) Alg() string { return "Ed25519" }

func init() {
	if method := (newerName{jwt.SigningMethodEdDSA}); jwt.GetSigningMethod(method.Alg()) == nil {
		jwt.RegisterSigningMethod(method.Alg(), func() jwt.SigningMethod { return method })
	}
}

// Config configures a [Checker].
type Config struct {
	// Keys are the issuers' public keys. Give more than one while changing keys.
	Keys []ed25519.PublicKey
	// Data says what the members of a ticket's data are. A ticket with any other is refused.
	Data []Member
	// MaxLifetime is how far ahead a ticket may expire, an hour if zero.
	MaxLifetime time.Duration
	// MaxUsed is how many used, unexpired tickets are remembered, 262,144 if zero.
	MaxUsed int
	// Rand is the source of the audience, crypto/rand if nil. Set it only in a simulation.
	Rand io.Reader
}

// A Checker accepts each ticket once. It remembers used tickets in memory only, which is safe
// because no other checker has its audience. It is safe for concurrent use.
type Checker struct {
	keys        jwt.VerificationKeySet
	members     []Member
	audience    string
	maxLifetime time.Duration
	maxUsed     int

	mu        sync.Mutex
	used      map[[16]byte]int64 // a hash of the id, to the expiry in Unix seconds
	swept     time.Time
	forgotten int64 // the latest expiry swept away, which stays expired if the clock is set back
}

// NewChecker makes a checker with a random audience.
func NewChecker(config Config) (*Checker, error) {
	if len(config.Keys) == 0 {
		return nil, errors.New("a ticket checker needs a public key")
	}
	if config.MaxLifetime < 0 || config.MaxUsed < 0 {
		return nil, errors.New("a ticket checker's limits must not be negative")
	}
	c := &Checker{
		members:     slices.Clone(config.Data),
		maxLifetime: cmp.Or(config.MaxLifetime, time.Hour),
		maxUsed:     cmp.Or(config.MaxUsed, 1<<18),
		used:        map[[16]byte]int64{},
	}
	for i, key := range config.Keys {
		if len(key) != ed25519.PublicKeySize {
			return nil, fmt.Errorf("ticket key %d is not an Ed25519 public key", i)
		}
		c.keys.Keys = append(c.keys.Keys, slices.Clone(key))
	}
	if config.Rand == nil {
		config.Rand = rand.Reader
	}
	var audience [16]byte
	if _, err := io.ReadFull(config.Rand, audience[:]); err != nil {
		return nil, fmt.Errorf("make a ticket audience: %w", err)
	}
	c.audience = hex.EncodeToString(audience[:])
	return c, nil
}

// Audience returns what a ticket for this checker must have as its aud. It is not a secret.
func (c *Checker) Audience() string { return c.audience }

// check returns a good ticket's claims and marks it used. A refused ticket is not marked.
func (c *Checker) check(token string, now time.Time) (Claims, error) {
	claims, err := c.verify(token, now)
	if err == nil {
		_, err = c.joinData(claims.Data)
	}
	if err == nil {
		err = c.spend(claims, now)
	}
	if err != nil {
		return Claims{}, err
	}
	return claims, nil
}

func (c *Checker) verify(token string, now time.Time) (Claims, error) {
	if len(token) > admit.MaxTicket {
		return Claims{}, fmt.Errorf("%w: longer than %d bytes", errInvalid, admit.MaxTicket)
	}
	var p payload
	parsed, err := jwt.ParseWithClaims(token, &p, func(*jwt.Token) (any, error) { return c.keys, nil },
		jwt.WithValidMethods(algorithms), jwt.WithStrictDecoding(), jwt.WithoutClaimsValidation())
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return Claims{}, fmt.Errorf("%w: not a well-formed JWT", errInvalid)
	case err != nil && (parsed == nil || parsed.Method == nil || !slices.Contains(algorithms, parsed.Method.Alg())):
		return Claims{}, errAlgorithm
	case err != nil:
		return Claims{}, errSignature
	}
	claims := Claims{Identity: p.Subject, Name: p.Name, Room: p.Room, Data: string(p.Data), Audience: c.audience, ID: p.ID}
	if p.ExpiresAt != nil {
		claims.Expires = p.ExpiresAt.Time
	}
	switch err := claims.check(); {
	case err != nil:
		return claims, fmt.Errorf("%w: %w", errInvalid, err)
	case !slices.Contains(p.Audience, c.audience):
		return claims, errAudience
	case !now.Before(claims.Expires):
		return claims, errExpired
	case claims.Expires.Sub(now)-clockSkew > c.maxLifetime:
		return claims, fmt.Errorf("%w: the limit is %v", errLifetime, c.maxLifetime)
	case p.NotBefore != nil && p.NotBefore.Sub(now) > clockSkew:
		return claims, fmt.Errorf("%w: not valid yet (nbf)", errInvalid)
	}
	return claims, nil
}

func (c *Checker) spend(claims Claims, now time.Time) error {
	sum := sha256.Sum256([]byte(claims.ID))
	id := [16]byte(sum[:])
	expires := claims.Expires.Unix()
	c.mu.Lock()
	defer c.mu.Unlock()
	if now.Sub(c.swept).Abs() >= sweepEvery {
		c.swept = now
		for id, expires := range c.used {
			if expires < now.Unix() {
				c.forgotten = max(c.forgotten, expires)
				delete(c.used, id)
			}
		}
	}
	switch _, used := c.used[id]; {
	case used:
		return errUsed
	case expires <= c.forgotten:
		return errExpired
	case len(c.used) >= c.maxUsed:
		return errBusy
	}
	c.used[id] = expires
	return nil
}
