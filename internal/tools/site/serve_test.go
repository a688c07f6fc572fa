package site

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServeWithCertificateFiles(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer donor.Close()
	cert, file := donor.TLS.Certificates[0], filepath.Join(t.TempDir(), "both.pem")
	if _, err := LoadTLS(file, file); err == nil || !strings.Contains(err.Error(), file) {
		t.Errorf("a missing file gave %v", err)
	}
	key, _ := x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
	_ = os.WriteFile(file, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600)
	config, err := LoadTLS(file, file)
	if err != nil {
		t.Fatal(err)
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- Serve(ctx, l, http.NotFoundHandler(), config) }()
	for length, want := range map[int]int{10: http.StatusNotFound, 3 * maxRequestBytes: http.StatusRequestHeaderFieldsTooLarge} {
		r, err := donor.Client().Get("https://" + l.Addr().String() + "/" + strings.Repeat("a", length))
		if err != nil {
			t.Fatal(err)
		}
		if _ = r.Body.Close(); r.StatusCode != want {
			t.Errorf("a path of %d bytes: status %d", length, r.StatusCode)
		}
	}
	stop()
	if err := <-done; err != nil {
		t.Error(err)
	}
}

type fakeConn struct {
	net.Conn
	closed bool
}

func (c *fakeConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }
func (c *fakeConn) Close() error         { c.closed = true; return nil }

func TestConnectionsOfOneHostAreLimited(t *testing.T) {
	l := &connLimits{hosts: map[net.Conn]netip.Addr{}, counts: map[netip.Addr]int{}}
	conns := make([]fakeConn, maxConnsPerHost+1)
	for i := range conns {
		if l.track(&conns[i], http.StateNew); conns[i].closed != (i == maxConnsPerHost) {
			t.Fatalf("connection %d: closed is %v", i, conns[i].closed)
		}
	}
	for i := range conns {
		l.track(&conns[i], http.StateClosed)
	}
	if len(l.hosts)+len(l.counts) != 0 {
		t.Error("closed connections still count")
	}
}
