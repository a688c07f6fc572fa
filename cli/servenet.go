package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/idna"

	"github.com/hindcast/hindcast/internal/base/forwarded"
	"github.com/hindcast/hindcast/internal/tools/certs"
	"github.com/hindcast/hindcast/internal/tools/listen"
)

// parseProxies reads the ranges of --trusted-proxy. A bare address is a range of one.
func (s *serveSettings) parseProxies() error {
	s.listen.TrustedProxies = nil
	for _, text := range s.proxies {
		prefix, err := forwarded.ParseProxy(text)
		if err != nil {
			return fmt.Errorf("%s is %q, and must be an address or a range such as 10.0.0.0/8", s.from.of("trusted-proxy"), text)
		}
		s.listen.TrustedProxies = append(s.listen.TrustedProxies, prefix)
	}
	return nil
}

// settleTLS checks the flags that say where the certificate comes from, and fills in what follows from --domain.
func (s *serveSettings) settleTLS() error {
	c := &s.listen.TLS
	switch {
	case (c.CertFile == "") != (c.KeyFile == ""):
		return errors.New("--tls-cert and --tls-key must be given together")
	case c.Domain == "" && c.Cache+c.Directory+c.Email != "":
		return errors.New("--acme-cache, --acme-url and --acme-email need --domain")
	case c.Domain == "":
		return nil
	case c.CertFile != "":
		return fmt.Errorf("%s gets a certificate of its own, so leave out --tls-cert and --tls-key", s.from.of("domain"))
	}
	name, err := idna.Lookup.ToASCII(strings.TrimSuffix(c.Domain, "."))
	if err != nil || !strings.Contains(name, ".") || net.ParseIP(name) != nil {
		return fmt.Errorf("%s is %q, and must be a host name such as game.example.com", s.from.of("domain"), c.Domain)
	}
	c.Domain = name
	if u, err := url.Parse(c.Directory); c.Directory != "" && (err != nil || u.Scheme != "https" || u.Host == "") {
		return fmt.Errorf("%s is %q, and must be the https URL of an ACME directory", s.from.of("acme-url"), c.Directory)
	}
	if c.Cache == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return fmt.Errorf("%s needs --acme-cache, a folder to keep the certificate in: %w", s.from.of("domain"), err)
		}
		c.Cache = filepath.Join(folder, "hindcast", "acme")
	}
	return nil
}

// checkCertificate reads the certificate's files. A server starts with one that has expired, as native clients
// need none, and only --check refuses it.
func (s *serveSettings) checkCertificate() error {
	source, err := certs.Open(s.listen.TLS)
	if source != nil && s.check {
		return source.Expired(time.Now())
	}
	return err
}

// makeCertificateCache makes sure that what is ordered can be kept, since an authority limits repeated orders.
func (s *serveSettings) makeCertificateCache() error {
	folder := s.listen.TLS.Cache
	if folder == "" {
		return nil
	}
	err := os.MkdirAll(folder, 0o700)
	if err == nil {
		var probe *os.File
		probe, err = os.CreateTemp(folder, "")
		if err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.from.of("acme-cache"), err)
	}
	return nil
}

// sharedAddr is the host:port that players are given in place of the listener's own, or "".
func (s *serveSettings) sharedAddr(listeners *listen.Host) string {
	if domain := s.listen.TLS.Domain; domain != "" {
		return cmp.Or(s.publicAddr, fmt.Sprintf("%s:%d", domain, listeners.Addr.Port()))
	}
	return s.publicAddr
}

// reloadOnHangup has SIGHUP reload the certificate, and not end the process, until stop is called.
func reloadOnHangup(listeners *listen.Host, log *slog.Logger) (stop func()) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		for range hangups {
			log.Info("hangup: only the certificate is reloaded")
			listeners.ReloadCertificate()
		}
	}()
	return func() {
		signal.Stop(hangups)
		close(hangups)
	}
}

// captureStandardLog sends to a logger what net/http and quic-go print through package log, until undo is called.
func captureStandardLog(to *slog.Logger) (undo func()) {
	writer, flags := log.Writer(), log.Flags()
	log.SetOutput(slog.NewLogLogger(to.Handler(), slog.LevelWarn).Writer())
	log.SetFlags(0)
	return func() {
		log.SetOutput(writer)
		log.SetFlags(flags)
	}
}
