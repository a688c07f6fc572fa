package browser

import (
	"errors"
	"slices"
	"sync"
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast/internal/base/inbox"
	"github.com/hindcast/hindcast/transport"
)

const (
	// redialAfter is the least time from a failure to the next attempt.
	redialAfter = 250 * time.Millisecond
	// meetAgainAfter is the same for an introduction, which costs the service more.
	meetAgainAfter = time.Second
	// silenceLimit is how long sends may go unanswered before the connection counts as lost.
	// A browser takes half a minute or more to notice a server that vanished.
	silenceLimit = 4 * time.Second
	// maxHeld bounds the datagrams kept for a connection that is still opening.
	maxHeld = 8
)

var errClosed = errors.New("browser: the endpoint is closed")

// A Carrier is a way for a page to reach the server.
type Carrier string

// The carriers.
const (
	WebTransport Carrier = "webtransport"
	WebSocket    Carrier = "websocket"
	// WebRTC is the only carrier to a host behind a rendezvous service, and leads to no other server.
	WebRTC Carrier = "webrtc"
)

// Config adjusts Dial. The zero value suits most pages.
type Config struct {
	// Carrier, if set, is the only one tried.
	Carrier Carrier
	// RelayOnly has WebRTC try no direct path, so the host is not told the player's address.
	RelayOnly bool
}

// A link is an open connection over one carrier.
type link interface {
	// room returns how many bytes would leave at once.
	room(now time.Time) int
	// send drops the datagram if the link is backed up.
	send(now time.Time, data []byte)
	// read passes each Uint8Array that arrives to deliver, and returns when the link ends.
	read(deliver func(bytes js.Value))
	close()
}

// An Endpoint implements [transport.Endpoint], [transport.Limiter], [transport.Verifier] and
// [transport.Finder].
type Endpoint struct {
	url       js.Value // a URL object; undefined if Dial's arguments were wrong
	only      Carrier
	relayOnly bool
	in        *inbox.Queue
	buf       [transport.MaxDatagram + 1]byte

	mu       sync.Mutex
	link     link
	carrier  Carrier
	err      error
	dialling bool
	found    bool // whether there has ever been a link
	failedAt time.Time
	held     []transport.Datagram // the newest batch sent while there was no link
	sentAt   time.Time
	silence  time.Duration
	heard    bool // whether the link has delivered anything
	mute     bool // whether WebTransport opened last time and then delivered nothing
}

// Dial starts to connect and returns at once. url is where the server's web.Endpoint is mounted,
// as an http or https address or one relative to the page.
//
// It tries WebTransport and, if that has not opened in a second and a half, WebSocket. After the
// connection is lost, or has not answered for four seconds, the next Send dials again.
//
// In a page that a rendezvous service has passed on, "connect" and "/connect" lead to its host over WebRTC;
// see [PageInvite]. If the first attempt at that fails, the client closes with the reason.
func Dial(url string, c Config) *Endpoint {
	e := &Endpoint{only: c.Carrier, relayOnly: c.RelayOnly, in: inbox.ForClient()}
	if _, invited := PageInvite(); invited && url == "/connect" { // the host's root is the page's folder
		url = "connect"
	}
	where, err := resolve(url)
	switch {
	case err != nil:
		e.err = err
		return e
	case leadsToMeeting(where):
		e.only = WebRTC
	case c.Carrier != "" && c.Carrier != WebTransport && c.Carrier != WebSocket:
		e.err = errors.New("browser: the carrier " + string(c.Carrier) + " is neither webtransport nor websocket")
		return e
	}
	e.url = where
	e.dialling = true
	go e.run(false)
	return e
}

// Status implements [transport.Finder].
func (e *Endpoint) Status() transport.Status {
	e.mu.Lock()
	defer e.mu.Unlock()
	if channel, ok := e.link.(*channelLink); ok {
		return transport.Status{Path: channel.path()}
	}
	if e.link != nil {
		return transport.Status{Path: transport.Direct}
	}
	if errors.Is(e.err, errClosed) { // which is no failure
		return transport.Status{}
	}
	return transport.Status{Err: e.err, Final: e.gaveUp()}
}

func (e *Endpoint) gaveUp() bool { return e.only == WebRTC && !e.found && e.err != nil }

// Carrier returns the carrier in use, or "" while there is no connection.
func (e *Endpoint) Carrier() Carrier {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.carrier
}

// Err returns why there is no connection. It is nil while there is one, and until the first failure.
func (e *Endpoint) Err() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.err
}

// Verified reports whether the address is https. The browser has then checked the certificate of
// the WebSocket, or of the answer that named WebTransport's. A rendezvous service's vouches for no host.
func (e *Endpoint) Verified() bool { return e.url.Truthy() && isHTTPS(e.url) && e.only != WebRTC }

// Receive implements [transport.Endpoint]. now must come from the real clock.
func (e *Endpoint) Receive(now time.Time) (transport.Datagram, bool) {
	_, data, at, ok := e.in.Pop(now)
	return transport.Datagram{Data: data, At: at}, ok
}

// Send implements [transport.Endpoint]. It drops what a connection that is backed up cannot take.
func (e *Endpoint) Send(now time.Time, batch []transport.Datagram) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.in.Closed() || len(batch) == 0 || !e.url.Truthy() {
		return
	}
	// A long gap between sends means that the page was paused, so it does not count as the server's
	// silence.
	e.silence += min(max(now.Sub(e.sentAt), 0), time.Second)
	e.sentAt = now
	if e.link != nil && e.silence > silenceLimit {
		e.drop(errors.New("browser: the server stopped answering"))
	}
	if e.link != nil {
		e.write(batch)
		return
	}
	e.held = e.held[:0]
	for _, d := range batch[:min(len(batch), maxHeld)] {
		e.held = append(e.held, transport.Datagram{Data: slices.Clone(d.Data)})
	}
	wait := redialAfter
	if e.only == WebRTC {
		wait = meetAgainAfter
	}
	if !e.dialling && !e.gaveUp() && time.Since(e.failedAt) >= wait {
		e.dialling = true
		go e.run(e.mute)
	}
}

// Room implements [transport.Limiter]. Without a connection there is room for one datagram, since
// it is Send that dials again.
func (e *Endpoint) Room(now time.Time, _ transport.Addr) (bytes int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.link == nil {
		return transport.MaxDatagram
	}
	return e.link.room(now)
}

// Close implements [transport.Endpoint].
func (e *Endpoint) Close() error {
	e.in.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.link != nil {
		e.drop(errClosed)
	}
	return nil
}

func (e *Endpoint) write(batch []transport.Datagram) {
	now := time.Now()
	for _, d := range batch {
		if len(d.Data) <= transport.MaxDatagram {
			e.link.send(now, d.Data)
		}
	}
}

func toJS(data []byte) js.Value {
	bytes := uint8Array.New(len(data))
	js.CopyBytesToJS(bytes, data)
	return bytes
}

func (e *Endpoint) drop(why error) {
	e.link.close()
	e.mute = e.carrier == WebTransport && !e.heard
	e.link = nil
	e.carrier = ""
	e.err = why
	e.failedAt = time.Now()
}

// run dials one connection, and reads from it until it ends.
func (e *Endpoint) run(preferWebSocket bool) {
	l, carrier, err := e.connect(preferWebSocket)
	if !e.adopt(l, carrier, err) {
		return
	}
	l.read(func(bytes js.Value) {
		at := time.Now()
		e.mu.Lock()
		defer e.mu.Unlock()
		if n := js.CopyBytesToGo(e.buf[:], bytes); n <= transport.MaxDatagram && e.link == l {
			e.in.Push(inbox.Addr{}, e.buf[:n], at)
			e.silence, e.heard = 0, true
		}
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.link == l {
		e.drop(errors.New("browser: the " + string(carrier) + " connection was lost"))
	}
}

func (e *Endpoint) connect(preferWebSocket bool) (link, Carrier, error) {
	if e.only == WebRTC {
		l, err := dialWebRTC(e.url, e.relayOnly)
		return l, WebRTC, err
	}
	if e.only == WebTransport || e.only == "" && !preferWebSocket {
		l, err := dialWebTransport(e.url, e.only == WebTransport)
		if err == nil || e.only == WebTransport || e.in.Closed() {
			return l, WebTransport, err
		}
	}
	l, err := dialWebSocket(e.url)
	return l, WebSocket, err
}

// adopt records how a dial ended, and reports whether it made a link that must be read to its end.
func (e *Endpoint) adopt(l link, carrier Carrier, err error) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.dialling, e.mute = false, false
	switch {
	case err != nil && carrier == WebRTC:
		e.err = err
		e.failedAt = time.Now()
	case err != nil:
		e.err = errors.New("browser: " + string(carrier) + ": " + err.Error())
		e.failedAt = time.Now()
	case e.in.Closed():
		l.close()
	default:
		e.link = l
		e.found = true
		e.carrier = carrier
		e.err = nil
		e.silence = 0
		e.heard = false
		e.write(e.held)
		e.held = nil
	}
	return err == nil
}
