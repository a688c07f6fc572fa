package transport

import (
	"sync"
	"testing"
	"time"
)

var epoch = time.Unix(1000, 0)

func TestMemoryDeliversAtTheSendersNow(t *testing.T) {
	server := NewMemory()
	a, b := server.Dial(), server.Dial()
	data := []byte("hello")
	a.Send(epoch, []Datagram{{Data: make([]byte, MaxDatagram+1)}, {Data: data}})
	data[0] = 'j'
	if _, ok := server.Receive(epoch.Add(-1)); ok {
		t.Fatal("arrived before it was sent")
	}
	d, ok := server.Receive(epoch.Add(time.Second))
	if !ok || string(d.Data) != "hello" || !d.At.Equal(epoch) {
		t.Fatalf("received %+v, %v", d, ok)
	}
	server.Send(epoch, []Datagram{d})
	if _, ok := b.Receive(epoch); ok {
		t.Error("the answer reached the wrong client")
	}
	if d, _ := a.Receive(epoch); string(d.Data) != "hello" || !a.(Verifier).Verified() {
		t.Errorf("the answer is %q, or the server is not vouched for", d.Data)
	}
}

func TestMemoryCloseKeepsTheLastWord(t *testing.T) {
	server := NewMemory()
	client := server.Dial()
	client.Send(epoch, []Datagram{{Data: []byte("bye")}})
	_ = client.Close()
	client.Send(epoch, []Datagram{{Data: []byte("late")}})
	if d, _ := server.Receive(epoch); string(d.Data) != "bye" {
		t.Errorf("received %q", d.Data)
	}
	if _, ok := server.Receive(epoch); ok || len(server.clients) != 0 {
		t.Error("a closed client lives on")
	}
}

func TestMemoryFromManyGoroutines(t *testing.T) {
	server := NewMemory()
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			client := server.Dial()
			for range 100 {
				client.Send(epoch, []Datagram{{Data: []byte{1}}})
			}
		})
	}
	got := 0
	for end := time.Now().Add(10 * time.Second); got < 800 && time.Now().Before(end); {
		if d, ok := server.Receive(epoch); ok {
			server.Send(epoch, []Datagram{d})
			got++
		}
	}
	if wg.Wait(); got != 800 {
		t.Errorf("received %d of 800", got)
	}
}

func TestMemoryMakesNoGarbage(t *testing.T) {
	server := NewMemory()
	client, batch := server.Dial(), []Datagram{{Data: make([]byte, 100)}}
	if n := testing.AllocsPerRun(100, func() {
		client.Send(epoch, batch)
		server.Receive(epoch)
	}); n != 0 {
		t.Errorf("%v allocations a datagram", n)
	}
}
