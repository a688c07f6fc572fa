package webtransport

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	wt "github.com/quic-go/webtransport-go"

	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/web"
)

func TestCertificatesRotateAheadOfTheirHashes(t *testing.T) {
	var c certificates
	var offered [][32]byte
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for step := range 100 {
		if now = now.Add(13 * time.Hour); step == 50 {
			now, offered = now.AddDate(1, 0, 0), nil // a year without a visitor
		}
		cert, hashes, err := c.at(now)
		if err != nil {
			t.Fatal(err)
		}
		leaf, _ := x509.ParseCertificate(cert.Certificate[0])
		if now.Before(leaf.NotBefore.Add(margin)) || now.After(leaf.NotAfter.Add(-margin)) || leaf.NotAfter.Sub(leaf.NotBefore) >= 14*24*time.Hour {
			t.Fatalf("at %v the certificate runs from %v to %v", now, leaf.NotBefore, leaf.NotAfter)
		}
		if offered != nil && !slices.Contains(offered, sha256.Sum256(leaf.Raw)) {
			t.Fatalf("at %v the certificate is not one of those last offered", now)
		}
		offered = hashes
	}
}

func certificate(t *testing.T, extensions ...pkix.Extension) tls.Certificate {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, ExtraExtensions: extensions}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

func presenting(cert *tls.Certificate) Config {
	return Config{Certificate: func() *tls.Certificate { return cert }}
}

func TestCertificatesNotKnownToBePublicGiveWayToHashes(t *testing.T) {
	private := certificate(t)
	for name, cert := range map[string]*tls.Certificate{"private": &private, "empty": {}, "not yet issued": nil} {
		e, _ := web.New(web.Config{})
		if _, err := Listen(e, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, presenting(cert)); err != nil {
			t.Fatal(err)
		}
		offer := httptest.NewRecorder()
		e.ServeHTTP(offer, httptest.NewRequest(http.MethodGet, "/", nil))
		if !strings.Contains(offer.Body.String(), "hashes") {
			t.Errorf("%s: the offer is %s", name, offer.Body)
		}
		_ = e.Close()
	}
}

func TestGivenCertificatesOriginsAndLimits(t *testing.T) {
	e, _ := web.New(web.Config{MaxConnsPerIP: 2})
	defer e.Close()
	page := httptest.NewUnstartedServer(e)
	page.TLS = &tls.Config{Certificates: []tls.Certificate{certificate(t, pkix.Extension{Id: transparencyProof, Value: []byte{4, 0}})}}
	page.StartTLS()
	defer page.Close()
	addr, err := Listen(e, page.Listener.Addr(), presenting(&page.TLS.Certificates[0]))
	if err != nil || !addr.Addr().IsLoopback() {
		t.Fatal(addr, err)
	}
	if _, err := Listen(e, page.Listener.Addr(), Config{}); err == nil {
		t.Error("an endpoint took two listeners")
	}
	offer := httptest.NewRecorder()
	e.ServeHTTP(offer, httptest.NewRequest(http.MethodGet, "/", nil))
	if _, port, _ := net.SplitHostPort(addr.String()); strings.TrimSpace(offer.Body.String()) != `{"port":`+port+`}` {
		t.Errorf("the offer is %s", offer.Body)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	roots := x509.NewCertPool()
	roots.AddCert(page.Certificate())
	dial := func(origin string) (*wt.Session, error) {
		d := &wt.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
		_, session, err := d.Dial(ctx, "https://"+addr.String(), http.Header{"Origin": {origin}}) //nolint:bodyclose // the body is the session
		return session, err
	}
	session, err := dial(page.URL)
	if err != nil {
		t.Fatal(err)
	}
	_ = session.SendDatagram(make([]byte, 1162))
	for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
		if d, ok := e.Receive(time.Now()); ok {
			e.Send(time.Now(), []transport.Datagram{d})
			break
		}
	}
	if got, err := session.ReceiveDatagram(ctx); len(got) != 1162 {
		t.Fatalf("the echo has %d bytes: %v", len(got), err)
	}
	if _, err := dial("https://127.0.0.1:1"); err == nil {
		t.Error("another origin was let in")
	}
	for _, err := dial(page.URL); err != nil; _, err = dial(page.URL) { // until the refused one has gone
		if time.Sleep(20 * time.Millisecond); ctx.Err() != nil {
			t.Fatal(err)
		}
	}
	if _, err := dial(page.URL); err == nil {
		t.Error("a third connection was let in")
	}
}

func TestTheLimitsThatSafariNeedsAreAnnounced(t *testing.T) {
	e, _ := web.New(web.Config{})
	defer e.Close()
	cert := certificate(t, pkix.Extension{Id: transparencyProof, Value: []byte{4, 0}})
	addr, err := Listen(e, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, presenting(&cert))
	if err != nil {
		t.Fatal(err)
	}
	leaf, _ := x509.ParseCertificate(cert.Certificate[0])
	roots := x509.NewCertPool()
	roots.AddCert(leaf)
	conn, err := quic.DialAddr(t.Context(), addr.String(), &tls.Config{RootCAs: roots, NextProtos: []string{http3.NextProtoH3}}, &quic.Config{EnableDatagrams: true})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.CloseWithError(0, "") //nolint:errcheck // the test is over
	client := (&http3.Transport{EnableDatagrams: true}).NewClientConn(conn)
	select {
	case <-client.ReceivedSettings():
	case <-conn.Context().Done():
		t.Fatal(context.Cause(conn.Context()))
	}
	for name, id := range map[string]uint64{"data": 0x2b61, "one-way streams": 0x2b64, "two-way streams": 0x2b65} {
		if client.Settings().Other[id] == 0 {
			t.Errorf("there is no initial limit of %s", name)
		}
	}
}
