// Package certs keeps a server's TLS certificate current: from files that something else renews, or from an
// ACME authority.
package certs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"github.com/hindcast/hindcast/internal/tools/site"
)

const (
	checkEvery = 10 * time.Second
	// A trouble that lasts is logged again this often.
	remindEvery = time.Hour
	// An authority limits failed orders, so the wait after one doubles between these.
	firstRetry, lastRetry = 2 * time.Minute, time.Hour
)

// Config says where the certificate comes from: the two files, or else Domain.
type Config struct {
	CertFile, KeyFile string
	// Domain is the name to get one for by ACME, from Directory, which is Let's Encrypt's by default. The account
	// and the certificate are kept in the folder Cache. Email may be empty.
	Domain, Directory, Cache, Email string
}

// A Source has the present certificate. Its methods are safe for concurrent use.
type Source struct {
	config  Config
	manager *autocert.Manager // nil with files
	current atomic.Pointer[tls.Certificate]
	again   chan struct{}

	mu       sync.Mutex
	reported map[string]time.Time // when each trouble was last logged
}

// Open reads the files, if there are any, and contacts nobody. With neither files nor a domain it returns nil.
func Open(c Config) (*Source, error) {
	s := &Source{config: c, again: make(chan struct{}, 1), reported: map[string]time.Time{}}
	files := c.CertFile != "" || c.KeyFile != ""
	switch {
	case files && c.Domain != "":
		return nil, errors.New("give either a domain or certificate files, not both")
	case files:
		cert, err := s.obtain()
		if err != nil {
			return nil, err
		}
		s.current.Store(cert)
	case c.Domain != "":
		s.manager = &autocert.Manager{Prompt: autocert.AcceptTOS, HostPolicy: autocert.HostWhitelist(c.Domain), Cache: autocert.DirCache(c.Cache),
			Email: c.Email, Client: &acme.Client{DirectoryURL: cmp.Or(c.Directory, autocert.DefaultACMEDirectory)}}
	default:
		return nil, nil
	}
	return s, nil
}

func (s *Source) obtain() (*tls.Certificate, error) {
	if s.manager != nil {
		// The manager renews in the background, and this returns what it has. The suite asks for an ECDSA key.
		return s.manager.GetCertificate(&tls.ClientHelloInfo{ServerName: s.config.Domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}})
	}
	loaded, err := site.LoadTLS(s.config.CertFile, s.config.KeyFile)
	if err != nil {
		return nil, err
	}
	return &loaded.Certificates[0], nil
}

// Current returns the certificate, or nil until an authority has given one.
func (s *Source) Current() *tls.Certificate { return s.current.Load() }

// TLS returns a config that presents the current certificate, and answers an authority's challenges. No
// visitor's handshake can cause an order.
func (s *Source) TLS() *tls.Config {
	config := &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if s.manager != nil && slices.Equal(hello.SupportedProtos, []string{acme.ALPNProto}) {
			return s.manager.GetCertificate(hello)
		}
		if cert := s.Current(); cert != nil {
			return cert, nil
		}
		return nil, errors.New("there is no certificate yet")
	}}
	if s.manager != nil {
		config.NextProtos = []string{acme.ALPNProto}
	}
	return config
}

// Expired returns an error if there is a certificate, and it has expired.
func (s *Source) Expired(now time.Time) error {
	if cert := s.Current(); cert != nil && now.After(cert.Leaf.NotAfter) {
		return fmt.Errorf("the TLS certificate %s expired at %s", cmp.Or(s.config.CertFile, s.config.Domain), expiry(cert))
	}
	return nil
}

func expiry(cert *tls.Certificate) string { return cert.Leaf.NotAfter.UTC().Format(time.RFC3339) }

// Reload has Keep look for a new certificate now.
func (s *Source) Reload() {
	select {
	case s.again <- struct{}{}:
	default:
	}
}

// Keep takes up each new certificate and logs what is wrong, until the context ends.
func (s *Source) Keep(ctx context.Context, log *slog.Logger) {
	retry := firstRetry
	for {
		wait := checkEvery
		if !s.refresh(time.Now(), log) && s.manager != nil {
			wait = retry
			retry = min(2*retry, lastRetry)
		}
		select {
		case <-ctx.Done():
			return
		case <-s.again:
		case <-time.After(wait):
		}
	}
}

// refresh keeps the old certificate if no new one can be had, as when only one of the files has been replaced.
func (s *Source) refresh(now time.Time, log *slog.Logger) (obtained bool) {
	cert, err := s.obtain()
	old := s.Current()
	switch {
	case err != nil:
		s.report(now, log, slog.LevelError, "certificate not loaded", err.Error())
	case old == nil || !bytes.Equal(old.Certificate[0], cert.Certificate[0]):
		s.current.Store(cert)
		log.Info("certificate loaded", "expires", expiry(cert))
	}
	if expired := s.Expired(now); expired != nil {
		s.report(now, log, slog.LevelError, "certificate expired", expired.Error())
	} else if cert := s.Current(); cert != nil && cert.Leaf.NotAfter.Sub(now) < cert.Leaf.NotAfter.Sub(cert.Leaf.NotBefore)/10 {
		s.report(now, log, slog.LevelWarn, "certificate expires soon", "it lasts until "+expiry(cert))
	}
	return err == nil
}

func (s *Source) report(now time.Time, log *slog.Logger, level slog.Level, trouble, detail string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Sub(s.reported[trouble]) >= remindEvery {
		s.reported[trouble] = now
		log.Log(context.Background(), level, trouble, "error", detail)
	}
}
