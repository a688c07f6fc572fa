package browser

import (
	"errors"
	"strconv"
	"strings"
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast/transport"
)

const (
	// fallbackAfter is how long WebTransport is given to open. It needs three round trips, which
	// this allows at 400 ms. A link that was slow to bring the server's offer is given longer, up to
	// slowLinkLimit.
	fallbackAfter = 1500 * time.Millisecond
	slowLinkLimit = 3 * time.Second
	// The browser's queues of datagrams, which by default hold as little as one.
	maxIncoming, maxOutgoing = 128, 32
	// maxOutgoingAgeMs is when the browser drops a datagram that it has not been able to send.
	maxOutgoingAgeMs = 100
	// writeTime is how long a write may be unfinished without showing that the browser's queue is full.
	writeTime = 5 * time.Millisecond
	// flushTime lets the last datagrams out before a close, which would discard them.
	flushTime = 100 * time.Millisecond
)

type sessionLink struct {
	session, writer js.Value
	wroteAt         time.Time
}

// dialWebTransport opens a link, and waits longer for it if there is no WebSocket to fall back on.
func dialWebTransport(url js.Value, patient bool) (link, error) {
	constructor := global.Get("WebTransport")
	if !constructor.Truthy() {
		return nil, errors.New("the browser has none, or none for plain http away from localhost")
	}
	a, l := newAwaiter(), &sessionLink{}
	defer a.release()
	err := try(func() {
		start, limit := time.Now(), slowLinkLimit
		if patient {
			limit = openLimit
		}
		address, options := fetchOffer(a, url, limit)
		if !patient {
			limit = min(max(4*time.Since(start), fallbackAfter), limit)
		}
		l.session = constructor.New(address, options)
		l.session.Get("closed").Call("catch", ignore)
		timeout := time.AfterFunc(limit, l.abort)
		defer timeout.Stop()
		a.await(l.session.Get("ready"))
		l.openWriter()
	})
	if err != nil && l.session.Truthy() {
		l.abort()
	}
	return l, err
}

// fetchOffer asks the endpoint for the arguments of the WebTransport constructor.
func fetchOffer(a *awaiter, url js.Value, limit time.Duration) (address string, options map[string]any) {
	response := a.await(global.Call("fetch", url, map[string]any{
		"cache":    "no-store",
		"redirect": "error", // one could lead away from https
		"signal":   global.Get("AbortSignal").Call("timeout", limit.Milliseconds()),
	}))
	if !response.Get("ok").Bool() {
		panic("the server answered with status " + strconv.Itoa(response.Get("status").Int()))
	}
	offer := a.await(response.Call("json"))
	if !offer.Get("port").Truthy() {
		panic("the server does not offer it")
	}
	host := url.Get("hostname").String()
	if other := offer.Get("host"); other.Truthy() {
		host = other.String()
		if strings.Contains(host, ":") {
			host = "[" + host + "]"
		}
	}
	options = map[string]any{"requireUnreliable": true, "congestionControl": "low-latency"}
	if hashes := offer.Get("hashes"); hashes.Truthy() {
		var pins []any
		for i := range min(hashes.Length(), 8) {
			pins = append(pins, map[string]any{"algorithm": "sha-256", "value": uint8Array.Call("from", hashes.Index(i))})
		}
		options["serverCertificateHashes"] = pins
	}
	return "https://" + host + ":" + strconv.Itoa(offer.Get("port").Int()) + "/", options
}

// openWriter knows both the older and the newer names in the WebTransport standard.
func (l *sessionLink) openWriter() {
	datagrams := l.session.Get("datagrams")
	for direction, n := range map[string]int{"incoming": maxIncoming, "outgoing": maxOutgoing} {
		name := direction + "MaxBufferedDatagrams"
		if datagrams.Get(name).IsUndefined() {
			name = direction + "HighWaterMark"
		}
		datagrams.Set(name, n)
	}
	datagrams.Set("outgoingMaxAge", maxOutgoingAgeMs)
	if datagrams.Get("createWritable").Truthy() {
		l.writer = datagrams.Call("createWritable").Call("getWriter")
	} else {
		l.writer = datagrams.Get("writable").Call("getWriter")
	}
}

// unfinished counts the writes that the browser has not taken into its queue: all that were made in
// the present task, and earlier ones only if the queue is full. A broken stream counts as full.
func (l *sessionLink) unfinished() int {
	wanted := l.writer.Get("desiredSize")
	if wanted.IsNull() {
		return maxOutgoing
	}
	return max(1-wanted.Int(), 0)
}

// room goes by the browser's queue, as a page cannot see QUIC's congestion window.
func (l *sessionLink) room(now time.Time) int {
	unfinished := l.unfinished()
	if unfinished > 0 && now.Sub(l.wroteAt) > writeTime {
		return 0
	}
	return max(maxOutgoing-unfinished, 0) * transport.MaxDatagram
}

func (l *sessionLink) send(now time.Time, data []byte) {
	if l.unfinished() < maxOutgoing {
		l.writer.Call("write", toJS(data)).Call("catch", ignore)
		l.wroteAt = now
	}
}

func (l *sessionLink) read(deliver func(js.Value)) {
	a := newAwaiter()
	defer a.release()
	_ = try(func() { // a rejected read is the end of the link
		reader := l.session.Get("datagrams").Get("readable").Call("getReader")
		for {
			bytes := a.await(reader.Call("read")).Get("value")
			if bytes.IsUndefined() {
				return
			}
			deliver(bytes)
		}
	})
}

func (l *sessionLink) close() { time.AfterFunc(flushTime, l.abort) }

func (l *sessionLink) abort() { _ = try(func() { l.session.Call("close") }) }
