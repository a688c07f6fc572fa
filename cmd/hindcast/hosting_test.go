//go:build linux

package main

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"

	"github.com/hindcast/hindcast/internal/testkit/long"
)

func value[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// writeCertificate replaces a file with a certificate for loopback, and its key.
func writeCertificate(path, name string, expires time.Time) {
	key := value(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: expires.Add(-48 * time.Hour), NotAfter: expires}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: value(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))})
	text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: value(x509.MarshalPKCS8PrivateKey(key))})...)
	value(0, os.WriteFile(path, text, 0o600))
}

// presented returns the certificate that a server shows, or an empty one.
func presented(addr string) *x509.Certificate {
	conn, err := tls.Dial("tcp", addr, &tls.Config{InsecureSkipVerify: true})
	if err != nil {
		return new(x509.Certificate)
	}
	defer conn.Close()
	return conn.ConnectionState().PeerCertificates[0]
}

func (d *daemon) log() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stderr.String()
}

func (d *daemon) awaitLog(words string) {
	d.t.Helper()
	d.await(words, func() bool { return strings.Contains(d.log(), words) })
}

func (d *daemon) listensAt() string {
	addr, _, _ := strings.Cut(strings.TrimPrefix(d.word("invite:"), "hindcast://"), "#")
	return addr
}

func TestHostingACertificateIsReportedAndReloaded(t *testing.T) {
	long.Only(t)
	t.Parallel()
	path := filepath.Join(t.TempDir(), "both.pem")
	writeCertificate(path, "expired", time.Now().Add(-time.Hour))
	flags := []string{"serve", "--listen=127.0.0.1:0", "--tls-cert", path, "--tls-key", path}
	if _, err := runTool(append(flags, "--check")...); !strings.Contains(fmt.Sprint(err), "expired at") {
		t.Errorf("--check gave %v", err)
	}
	d := startDaemon(t, flags...)
	addr := d.listensAt()
	d.awaitLog("certificate expired")

	d.check(os.WriteFile(path, []byte("half written"), 0o600))
	d.check(d.cmd.Process.Signal(syscall.SIGHUP))
	d.awaitLog("certificate not loaded")
	if name := presented(addr).Subject.CommonName; name != "expired" {
		t.Errorf("with a broken file it presents %q", name)
	}
	writeCertificate(path, "renewed", time.Now().Add(time.Hour))
	d.await("the renewal, with no signal", func() bool { return presented(addr).Subject.CommonName == "renewed" })
	d.awaitLog("certificate expires soon")
}

func TestHostingTheLogStaysJSONWhenDescriptorsRunOut(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, "serve", "--listen=127.0.0.1:0", "--log-format=json")
	addr := d.listensAt()
	d.check(unix.Prlimit(d.cmd.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 20, Max: 20}, nil))
	for range 24 {
		defer value(net.Dial("tcp", addr)).Close()
	}
	d.awaitLog("too many open files")
	for line := range strings.Lines(d.log()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("the log has %q", line)
		}
	}
}

// freePort is for a program that cannot say which port it was given.
func freePort() int {
	l := value(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// startPeer runs another program until the test ends, or skips the test if it is not installed.
func startPeer(t *testing.T, env []string, name string, args ...string) {
	path, _ := exec.LookPath(name)
	cmd := exec.Command(cmp.Or(path, "/usr/sbin/"+name), args...)
	var out strings.Builder
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), &out, &out
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Skipf("needs %s: %v", name, err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		if _ = cmd.Wait(); t.Failed() {
			t.Logf("%s:\n%s", name, &out)
		}
	})
}

func listening(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	return err == nil && conn.Close() == nil
}

func TestHostingBehindNginxAsTheManualSays(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, "serve", "--listen=127.0.0.1:0", "--trusted-proxy=127.0.0.1", "--max-web-conns-per-ip=1")
	location := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindStringSubmatch(string(value(os.ReadFile("../../docs/hosting.md"))))[1]
	folder, front := t.TempDir(), fmt.Sprint("127.0.0.1:", freePort())
	config := "daemon off; master_process off; pid pid; events {} http { access_log off;"
	for _, temporary := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += temporary + "_temp_path .;"
	}
	config += "server { listen " + front + ";" + strings.ReplaceAll(location, "127.0.0.1:7777", d.listensAt()) + "} }"
	d.check(os.WriteFile(filepath.Join(folder, "nginx.conf"), []byte(config), 0o600))
	startPeer(t, nil, "nginx", "-p", folder, "-e", "stderr", "-c", "nginx.conf")
	d.await("nginx", func() bool { return listening(front) })

	for i, c := range []struct {
		from           byte
		origin, forged string
		want           int
	}{
		{2, "http://" + front, "", http.StatusSwitchingProtocols},
		{3, "http://" + front, "", http.StatusSwitchingProtocols},
		{2, "http://" + front, "203.0.113.9", http.StatusServiceUnavailable},
		{4, "http://other.example", "", http.StatusForbidden},
	} {
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, c.from)}}
		ws, answer, err := websocket.Dial(t.Context(), "ws://"+front+"/connect", &websocket.DialOptions{ //nolint:bodyclose // Dial closes it
			HTTPClient: &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext}},
			HTTPHeader: http.Header{"Origin": {c.origin}, "X-Forwarded-For": {c.forged}}})
		if answer == nil || answer.StatusCode != c.want {
			t.Fatalf("browser %d got %v, want %d", i, err, c.want)
		}
		if ws != nil {
			defer ws.CloseNow() //nolint:errcheck // the test is over
		}
	}
}

// serveLoopbackDNS says that every name is 127.0.0.1, and returns its own address.
func serveLoopbackDNS(t *testing.T) string {
	conn := value(net.ListenPacket("udp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for buffer := make([]byte, 1500); ; {
			n, from, err := conn.ReadFrom(buffer)
			var m dnsmessage.Message
			if err != nil || m.Unpack(buffer[:n]) != nil {
				return
			}
			m.Response, m.Authoritative, m.Additionals = true, true, nil
			if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
				m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
			}
			_, _ = conn.WriteTo(value(m.Pack()), from)
		}
	}()
	return conn.LocalAddr().String()
}

func TestHostingACertificateComesFromALocalACMEServer(t *testing.T) {
	folder, authority, port := t.TempDir(), fmt.Sprint("127.0.0.1:", freePort()), freePort()
	own, config := filepath.Join(folder, "pebble.pem"), filepath.Join(folder, "pebble.json")
	writeCertificate(own, "pebble", time.Now().Add(time.Hour))
	value(0, os.WriteFile(config, fmt.Appendf(nil, `{"pebble": {"listenAddress": %q, "certificate": %q, "privateKey": %[2]q, "httpPort": %d, "tlsPort": %[3]d}}`,
		authority, own, port), 0o600))
	startPeer(t, []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0"}, "pebble", "-config", config, "-dnsserver", serveLoopbackDNS(t))
	t.Setenv("SSL_CERT_FILE", own)
	(&daemon{t: t}).await("pebble", func() bool { return listening(authority) })

	addr := fmt.Sprint("127.0.0.1:", port)
	var serials []string
	for range 2 { // the second start finds it in the cache
		d := startDaemon(t, "serve", "--listen", addr, "--domain=game.test", "--acme-url=https://"+authority+"/dir", "--acme-cache", filepath.Join(folder, "cache"))
		d.awaitLog("certificate loaded")
		cert := presented(addr)
		if cert.VerifyHostname("game.test") != nil || !strings.HasPrefix(cert.Issuer.CommonName, "Pebble") || d.word("url:") != fmt.Sprintf("https://game.test:%d/", port) {
			t.Errorf("%s presents %v from %v", d.word("url:"), cert.DNSNames, cert.Issuer)
		}
		serials = append(serials, cert.SerialNumber.String())
		d.kill()
	}
	if serials[0] != serials[1] {
		t.Error("a restart ordered another")
	}
}
