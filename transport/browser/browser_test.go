//go:build !js && !release

package browser_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hindcast/hindcast/internal/testkit/browsertest"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/internal/tools/site"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/web"
	"github.com/hindcast/hindcast/transport/web/webtransport"
)

const page = `<link rel=icon href=data:,><script src=/wasm_exec.js></script><script>
const go = new Go()
WebAssembly.instantiateStreaming(fetch("/hindcast.wasm"), go.importObject).then(r => go.run(r.instance))
const echoed = text => (send(text), receive().some(d => d.text == text))
</script>`

// A server echoes datagrams. Its endpoint can be replaced, as by a restart.
type server struct {
	*httptest.Server
	endpoint atomic.Pointer[web.Endpoint]
	offer    atomic.Value // a string to answer in place of the endpoint's offer
	mute     atomic.Bool
	last     atomic.Value // the last text received
}

// build returns the page, with a command of testdata as its program.
func build(t *testing.T, command string) http.Handler {
	browsertest.Require(t)
	files := site.New(t.Context(), fstest.MapFS{"index.html": {Data: []byte(page)}}, "./transport/browser/testdata/"+command, slog.Default())
	if err := files.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return files
}

// listen returns a server whose endpoint nobody reads yet.
func listen(t *testing.T, files http.Handler, start func(*httptest.Server)) *server {
	s, mux := &server{}, http.NewServeMux()
	mux.Handle("/", files)
	mux.HandleFunc("/connect", func(w http.ResponseWriter, r *http.Request) {
		if offer, _ := s.offer.Load().(string); offer != "" && r.Header.Get("Upgrade") == "" {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			_, _ = io.WriteString(w, offer)
			return
		}
		s.endpoint.Load().ServeHTTP(w, r)
	})
	s.Server = httptest.NewUnstartedServer(mux)
	start(s.Server)
	s.restart(t, web.Config{})
	t.Cleanup(func() {
		_ = s.endpoint.Load().Close()
		s.Close()
	})
	return s
}

func newServer(t *testing.T, files http.Handler, start func(*httptest.Server)) *server {
	s := listen(t, files, start)
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(2 * time.Millisecond) {
			e, now := s.endpoint.Load(), time.Now()
			for d, ok := e.Receive(now); ok; d, ok = e.Receive(now) {
				if s.last.Store(string(d.Data)); !s.mute.Load() {
					e.Send(now, []transport.Datagram{d})
				}
			}
		}
	}()
	return s
}

func (s *server) restart(t *testing.T, c web.Config) {
	var config webtransport.Config
	if s.TLS != nil {
		config.Certificate = func() *tls.Certificate { return &s.TLS.Certificates[0] }
	}
	e, err := web.New(c)
	if err == nil {
		_, err = webtransport.Listen(e, s.Listener.Addr(), config)
	}
	if err != nil {
		t.Fatal(err)
	}
	if old := s.endpoint.Swap(e); old != nil {
		_ = old.Close()
	}
}

func TestInChromium(t *testing.T) {
	long.Only(t)
	files := build(t, "echo")
	s := newServer(t, files, (*httptest.Server).Start)
	p := browsertest.Open(t, strings.Replace(s.URL, "127.0.0.1", "localhost", 1), chromedp.IgnoreCertErrors)
	p.Wait(`window.dial !== undefined`)
	do := func(script string) { t.Helper(); browsertest.Eval[chromedp.Void](p, script) }
	dial := func(url, carrier string) { t.Helper(); do(fmt.Sprintf("dial(%q, %q)", url, carrier)) }
	works := func(what, carrier string, verified bool) {
		t.Helper()
		start := time.Now()
		p.Wait(fmt.Sprintf("echoed(%q)", what))
		want := fmt.Sprint(carrier, " ", verified, " ")
		if got := browsertest.Eval[string](p, `[state().carrier, state().verified, state().err].join(" ")`); got != want {
			t.Errorf("%s: the state is %q, want %q", what, got, want)
		}
		t.Logf("%s over %s after %v", what, carrier, time.Since(start))
	}
	carriers := []string{"webtransport", "websocket"}

	// A busy machine may lose a datagram, so what is sent only once gets a few tries.
	sometimes := func(what string, try func() bool) {
		t.Helper()
		for range 10 {
			if try() {
				return
			}
		}
		t.Errorf("never: %s", what)
	}
	soonAfter := func(script, condition string) func() bool {
		return func() bool {
			return browsertest.Eval[bool](p, script+`; new Promise(r => setTimeout(r, 300)).then(() => `+condition+`)`)
		}
	}

	for _, carrier := range carriers {
		dial("/connect", carrier)
		works("forced", carrier, false)
		p.Wait(`echoed("x".repeat(1162))`)
		p.Wait(`room() >= 1162`)
		sometimes(carrier+" carries a burst", soonAfter(`send(...Array(16).fill("burst"))`, `receive().filter(d => d.text == "burst").length == 16`))
		sometimes(carrier+" stamps on arrival", soonAfter(`send("stamp")`, `receive().some(d => d.text == "stamp" && d.ageMs > 100)`))
		sometimes(carrier+" sends what it held while opening", soonAfter(fmt.Sprintf(`dial("/connect", %q); send("held")`, carrier), `receive().some(d => d.text == "held")`))
		sometimes(carrier+" sends the last word", func() bool {
			dial("/connect", carrier)
			p.Wait(`echoed("hello")`)
			return soonAfter(`send("goodbye"); hangUp()`, "true")() && s.last.Load() == "goodbye"
		})
	}
	if errs := p.Errors(); len(errs) > 0 {
		t.Errorf("console errors: %q", errs)
	}

	for _, carrier := range carriers {
		dial("/connect", carrier)
		p.Wait(`echoed("hello")`)
		s.restart(t, web.Config{}) // a new port and certificate
		p.Wait(`state().err.includes("lost")`)
		works("restarted", carrier, false)
	}

	dial("/connect", "")
	works("chosen", "webtransport", false)
	s.mute.Store(true)
	p.Wait(`(send("anyone?"), state().err.includes("stopped answering"))`)
	s.mute.Store(false)
	works("after silence", "webtransport", false)

	hole, err := net.ListenPacket("udp", "127.0.0.1:0") // stands for a firewall that drops UDP
	if err != nil {
		t.Fatal(err)
	}
	defer hole.Close()
	blocked, _ := json.Marshal(map[string]any{"host": "127.0.0.1", "port": hole.LocalAddr().(*net.UDPAddr).Port})
	for _, offer := range []string{string(blocked), `{}`, `null`, `<html>`, `{"port": "x", "hashes": 1}`} {
		s.offer.Store(offer)
		dial("/connect", "")
		works("offered "+offer, "websocket", false)
	}

	secure := newServer(t, files, (*httptest.Server).StartTLS)
	for _, carrier := range carriers {
		secure.restart(t, web.Config{})
		dial(secure.URL+"/connect", carrier)
		p.Wait(`state().err != "" && state().carrier == ""`) // another origin
		secure.restart(t, web.Config{Origins: []string{browsertest.Eval[string](p, "location.origin")}})
		works("https", carrier, true)
	}

	dial("ftp://localhost/", "")
	p.Wait(`(send("x"), state().err.includes("not an http"))`)
	if thrown := p.Exceptions(); len(thrown) > 0 || strings.Contains(strings.Join(p.Console(), ""), "released function") {
		t.Errorf("uncaught: %q", thrown)
	}
}
