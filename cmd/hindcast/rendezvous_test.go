package main

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// finishWithPaths is finish for bots that have one path.
func (d *daemon) finishWithPaths(players int, path string) {
	d.t.Helper()
	d.finish(players, 0)
	var report struct{ Paths map[string]int }
	d.check(json.NewDecoder(bytes.NewReader(d.stdout.Bytes())).Decode(&report))
	if report.Paths[path] != players {
		d.t.Errorf("the paths are %v, want %d %s", report.Paths, players, path)
	}
}

// trustedCertificate writes a certificate for 127.0.0.1 and its key, and has child processes trust it.
func trustedCertificate(t *testing.T) (certFile, keyFile string) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	for path, block := range map[string]*pem.Block{certFile: {Type: "CERTIFICATE", Bytes: server.Certificate().Raw}, keyFile: {Type: "PRIVATE KEY", Bytes: key}} {
		if err := os.WriteFile(path, pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("SSL_CERT_FILE", certFile)
	return certFile, keyFile
}

func TestBotsJoinThroughARendezvousServiceWithTLS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("has its processes trust a certificate by SSL_CERT_FILE")
	}
	certFile, keyFile := trustedCertificate(t)
	service := startDaemon(t, "rendezvous", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--tls-cert", certFile, "--tls-key", keyFile)
	service.metrics = service.word("metrics:")
	server := startDaemon(t, "serve", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--no-webtransport", "--rendezvous", service.word("url:"))
	server.metrics = server.word("metrics:")
	invite := server.word("invite:")
	if !strings.HasPrefix(invite, "hindcast://via-tls@127.0.0.1:") || !strings.HasPrefix(server.word("url:"), service.word("url:")+"/invite/") {
		t.Errorf("the invite is %s and the link %s", invite, server.word("url:"))
	}
	direct := startBotsDaemon(t, invite, 2)
	relayed := startDaemon(t, "bots", "--server", invite, "--players", "1", "--duration", "3m", "--json", "--relay-only")
	server.awaitPlay(3, 1)
	service.await("the direct players to give up their places", func() bool { return service.metric("hindcast_rendezvous_relayed") == 1 })
	if bytes := service.metric("hindcast_rendezvous_relayed_bytes_total"); bytes < 2000 {
		t.Errorf("the relay has carried %v bytes", bytes)
	}
	relayed.finishWithPaths(1, "relayed")
	service.kill()
	server.awaitPlay(2, 1)
	direct.finishWithPaths(2, "direct")
}

func TestRendezvousFlagsNameAWrongValue(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(empty, []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	const service = "rendezvous --listen 127.0.0.1:0 "
	for args, want := range map[string]string{
		"rendezvous --listen 7780":                                       "--listen",
		service + "--max-relayed 0":                                      "--max-relayed",
		service + "--public-url meet.example.com":                        "--public-url",
		service + "--public-udp meet.example.com":                        "--public-udp",
		service + "--trusted-proxy 10.0.0.1/99":                          "--trusted-proxy",
		service + "--tls-cert x.pem":                                     "key file",
		service + "--turn 127.0.0.1:1":                                   "--turn-secret-file",
		service + "--turn 127.0.0.1:1 --turn-secret-file " + empty:       "one line",
		service + "--turn a:1 --turn-secret-file x --relay-rate 5":       "--relay-rate",
		"serve --check --rendezvous meet.example.com":                    "want a URL",
		"serve --check --rendezvous https://meet.example.com/path":       "only a scheme",
		"serve --check --relay-only":                                     "needs --rendezvous",
		"play --no-open --listen 127.0.0.1:0 --relay-only":               "needs --rendezvous",
		"play --no-open --listen 127.0.0.1:0 --rendezvous " + other.URL:  "status 404",
		"bots --server 127.0.0.1:1 --relay-only":                         "needs an invite",
		"bots --server hindcast://via@" + other.Listener.Addr().String(): "no #key",
	} {
		root := rootCommand()
		root.SetArgs(strings.Fields(args))
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // a command that takes the value would run for ever
		err := root.ExecuteContext(ctx)
		cancel()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", args, err, want)
		}
	}
}
