package hub

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast/transport"
)

func TestOutboxKeepsALargeTickInOrder(t *testing.T) {
	var o outbox
	now := time.Unix(1000, 0)
	put, taken := 0, 0
	for _, burst := range []int{3, 5, 40, 200} { // so that the ring grows while it is wrapped
		for range burst {
			o.put(now, []byte{byte(put)})
			put++
		}
		for ; taken < put-2; taken++ {
			if got := o.take(nil); got[0] != byte(taken) {
				t.Fatalf("datagram %d came in place of %d", got[0], taken)
			}
		}
	}
}

func TestWhatWaitsTakesRoom(t *testing.T) {
	var o outbox
	now := time.Unix(1000, 0)
	o.put(now, make([]byte, 1000))
	for _, c := range []struct {
		waited        time.Duration
		carrier, want int
	}{
		{0, 5000, 4000},
		{0, 500, 0},
		{0, transport.Unlimited, (outboxSlots - 1) * transport.MaxDatagram},
		{time.Second, 5000, transport.MaxDatagram},
	} {
		if got := o.room(now.Add(c.waited), c.carrier); got != c.want {
			t.Errorf("%+v: the room is %d", c, got)
		}
	}
}
