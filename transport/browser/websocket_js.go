package browser

import (
	"errors"
	"strconv"
	"sync"
	"syscall/js"
	"time"
)

// openLimit bounds a dial that has nothing to fall back on.
const openLimit = 5 * time.Second

type socketLink struct {
	socket js.Value
	ended  chan struct{}

	mu          sync.Mutex
	unread      unread
	hasReceipts bool // a proxy may have dropped the query that asks for them
}

func dialWebSocket(url js.Value) (link, error) {
	l := &socketLink{ended: make(chan struct{})}
	address := "ws" + url.Get("href").String()[len("http"):]
	asking := global.Get("URL").New(address)
	asking.Get("searchParams").Call("set", "receipts", "1")
	if err := try(func() { l.socket = global.Get("WebSocket").New(asking) }); err != nil {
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

func (l *socketLink) room(now time.Time) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hasReceipts {
		return l.unread.room(now)
	}
	return max(leastUnreadBytes-l.socket.Get("bufferedAmount").Int(), 0)
}

func (l *socketLink) send(now time.Time, data []byte) {
	if l.room(now) == 0 {
		return
	}
	l.socket.Call("send", toJS(data))
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hasReceipts {
		l.unread.add(now, len(data))
	} else {
		l.unread.skip()
	}
}

func (l *socketLink) takeReceipt(text string) {
	count, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hasReceipts = true
	l.unread.confirm(time.Now(), count)
}

func (l *socketLink) read(deliver func(js.Value)) {
	onMessage := callback(func(event js.Value) {
		if data := event.Get("data"); data.Type() == js.TypeObject {
			deliver(uint8Array.New(data))
		} else {
			l.takeReceipt(data.String())
		}
	})
	defer onMessage.Release()
	l.socket.Set("onmessage", onMessage)
	<-l.ended
}

func (l *socketLink) close() { l.socket.Call("close") }
