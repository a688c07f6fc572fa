package browser

import (
	"sync"
	"sync/atomic"
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast/transport"
)

const (
	// maxBufferedBytes may wait for SCTP's congestion window. More would be stale when they left.
	maxBufferedBytes = 4 << 10
	askPathEvery     = time.Second
)

// A channelLink is a WebRTC data channel that is unordered, and never sends a message twice.
type channelLink struct {
	peer, channel js.Value
	relayed       atomic.Bool
	ended         chan struct{}
	ending        sync.Once
}

func newChannelLink(peer js.Value) *channelLink {
	channel := peer.Call("createDataChannel", "hindcast", object{"negotiated": true, "id": 0, "ordered": false, "maxRetransmits": 0})
	channel.Set("binaryType", "arraybuffer")
	return &channelLink{peer: peer, channel: channel, ended: make(chan struct{})}
}

func (l *channelLink) room(time.Time) int {
	return max(maxBufferedBytes-l.channel.Get("bufferedAmount").Int(), 0)
}

func (l *channelLink) send(now time.Time, data []byte) {
	if l.room(now) > 0 {
		_ = try(func() { l.channel.Call("send", toJS(data)) }) // it throws once the channel is closing
	}
}

func (l *channelLink) read(deliver func(js.Value)) {
	var h handlers
	defer h.release()
	h.set(l.channel, "onmessage", func(event js.Value) {
		if data := event.Get("data"); data.Type() == js.TypeObject {
			deliver(uint8Array.New(data))
		}
	})
	h.set(l.channel, "onclose", func(js.Value) { l.close() })
	go l.followPath()
	<-l.ended
}

// followPath keeps asking, since a browser may move from the relay to a direct path.
func (l *channelLink) followPath() {
	promises := newAwaiter()
	defer promises.release()
	for {
		select {
		case <-l.ended:
			return
		case <-time.After(askPathEvery):
			l.askPath(promises)
		}
	}
}

func (l *channelLink) askPath(promises *awaiter) {
	_ = try(func() { l.notePath(promises.await(l.peer.Call("getStats"))) }) // the last answer stands
}

// notePath finds the selected pair of candidates in a report. Firefox marks the pair, and other
// browsers name it in their transport.
func (l *channelLink) notePath(report js.Value) {
	entries := global.Get("Array").Call("from", report.Call("values"))
	for i := range entries.Length() {
		pair := entries.Index(i)
		if id := pair.Get("selectedCandidatePairId"); id.Truthy() {
			pair = report.Call("get", id)
		} else if !pair.Get("selected").Truthy() {
			continue
		}
		local := report.Call("get", pair.Get("localCandidateId"))
		l.relayed.Store(text(local, "candidateType") == "relay" || local.Get("relayProtocol").Truthy())
	}
}

func (l *channelLink) path() transport.Path {
	if l.relayed.Load() {
		return transport.Relayed
	}
	return transport.Direct
}

func (l *channelLink) close() {
	l.ending.Do(func() {
		l.peer.Call("close")
		close(l.ended)
	})
}

// handlers are event handlers that are taken off together.
type handlers struct{ undo []func() }

func (h *handlers) set(target js.Value, event string, handle func(js.Value)) {
	f := callback(handle)
	target.Set(event, f)
	h.undo = append(h.undo, func() {
		target.Set(event, js.Null())
		f.Release()
	})
}

func (h *handlers) release() {
	for _, undo := range h.undo {
		undo()
	}
}
