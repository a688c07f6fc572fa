package browser

import (
	"errors"
	"syscall/js"
	"time"
)

const (
	// openLimit bounds a dial that has nothing to fall back on.
	openLimit = 5 * time.Second
	// maxBufferedBytes is how much a WebSocket may hold unsent before it counts as backed up.
	maxBufferedBytes = 4 << 10
)

type socketLink struct {
	socket js.Value
	ended  chan struct{}
}

func dialWebSocket(url js.Value) (link, error) {
	l := &socketLink{ended: make(chan struct{})}
	address := "ws" + url.Get("href").String()[len("http"):]
	if err := try(func() { l.socket = global.Get("WebSocket").New(address) }); err != nil {
		return nil, err
	}
	l.socket.Set("binaryType", "arraybuffer")
	opened := make(chan struct{})
	l.once("onopen", opened)
	l.once("onclose", l.ended)
	timeout := time.AfterFunc(openLimit, l.close)
	defer timeout.Stop()
	select {
	case <-opened:
		return l, nil
	case <-l.ended:
		return nil, errors.New("cannot connect to " + address)
	}
}

// once closes the channel happened when the socket fires the event. Its callback is released when
// the socket has ended.
func (l *socketLink) once(event string, happened chan struct{}) {
	f := callback(func(js.Value) { close(happened) })
	l.socket.Set(event, f)
	go func() {
		<-l.ended
		f.Release()
	}()
}

func (l *socketLink) backedUp() bool { return l.socket.Get("bufferedAmount").Int() > maxBufferedBytes }

func (l *socketLink) send(bytes js.Value) { l.socket.Call("send", bytes) }

func (l *socketLink) read(deliver func(js.Value)) {
	onMessage := callback(func(event js.Value) {
		if data := event.Get("data"); data.Type() == js.TypeObject {
			deliver(uint8Array.New(data))
		}
	})
	defer onMessage.Release()
	l.socket.Set("onmessage", onMessage)
	<-l.ended
}

func (l *socketLink) close() { l.socket.Call("close") }
