package listen_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/tools/certs"
	"github.com/hindcast/hindcast/internal/tools/listen"
	"github.com/hindcast/hindcast/transport/degrade"
	"github.com/hindcast/hindcast/transport/udp"
)

const anyPort = "127.0.0.1:0"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, c listen.Config) *listen.Host {
	t.Helper()
	h, err := listen.Listen(t.Context(), c)
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	return h
}

func TestLinkGoesToThePageUnlessItIsAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a,b.csv")
	must(t, os.WriteFile(file, []byte("t_ms,rtt_ms\n0,50\n100,60\n"), 0o600))
	for link, onPage := range map[string]string{"": "", "rtt=200ms": "rtt=200ms", "mobile,loss=9%": "mobile,loss=9%", file: "", file + ",loss=1%": ""} {
		h := open(t, listen.Config{Addr: anyPort, Link: link})
		response, err := http.Get(h.URL + "link.txt")
		must(t, err)
		text, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		if _, onServer := h.Endpoints[1].(*degrade.Endpoint); string(text) != onPage || onServer != (link != onPage) {
			t.Errorf("link %q: the page has %q, and the server has one: %v", link, text, onServer)
		}
	}
}

func TestTakenPort(t *testing.T) {
	taken, err := udp.Listen(anyPort)
	must(t, err)
	defer taken.Close()
	addr := taken.Addr().String()
	if _, err := listen.Listen(t.Context(), listen.Config{Addr: addr}); err == nil || !strings.Contains(err.Error(), addr) {
		t.Errorf("a taken port gave %v", err)
	}
	if h := open(t, listen.Config{Addr: addr, AnyPortIfTaken: true}); h.Addr == taken.Addr() || h.URL != "http://"+h.Addr.String()+"/" {
		t.Errorf("moved from %s to %s, with the URL %s", addr, h.Addr, h.URL)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for word, c := range map[string]listen.Config{
		"host and port": {Addr: "7777"},
		"no such file":  {Addr: anyPort, Link: "nonsense"},
		"key file":      {Addr: anyPort, TLS: certs.Config{CertFile: "cert.pem"}},
		"origin":        {Addr: anyPort, Origins: []string{"example"}},
		"WebTransport":  {Addr: anyPort, WebTransportAddr: "127.0.0.1:99999"},
	} {
		if _, err := listen.Listen(t.Context(), c); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%+v gave %v, which lacks %q", c, err, word)
		}
	}
}
