package webtransport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"sync"
	"time"
)

// A browser accepts a certificate by its hash only if it lasts under 14 days. Each serves for
// one period, and is valid for a margin on either side, for players whose clocks are wrong.
const (
	period = 5 * 24 * time.Hour
	margin = 4 * 24 * time.Hour
)

// certificates holds the self-signed certificates of this period and the next.
type certificates struct {
	mu            sync.Mutex
	start         time.Time
	current, next *tls.Certificate
}

// at returns the certificate to present, and the hashes to offer. Those include the next
// certificate's, for a page that asks just before the change and dials just after it.
func (c *certificates) at(now time.Time) (*tls.Certificate, [][32]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if start := now.Truncate(period); !start.Equal(c.start) {
		current := c.next
		next, err := selfSign(start.Add(period))
		if err == nil && !start.Equal(c.start.Add(period)) {
			current, err = selfSign(start)
		}
		if err != nil {
			return nil, nil, err
		}
		c.start = start
		c.current = current
		c.next = next
	}
	return c.current, [][32]byte{sha256.Sum256(c.current.Certificate[0]), sha256.Sum256(c.next.Certificate[0])}, nil
}

func selfSign(start time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "hindcast"},
		NotBefore: start.Add(-margin),
		NotAfter:  start.Add(period + margin),
		KeyUsage:  x509.KeyUsageDigitalSignature, // Chromium refuses one with no extension
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
