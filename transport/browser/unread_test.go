package browser

import (
	"testing"
	"time"
)

// upload sends all that there is room for, each 10 ms for 10 s, to a server that is 150 ms away
// and reads at the given rate. It returns the last second's bytes, and the longest that one queued.
func upload(bytesPerSec int) (bytes int, longestWait time.Duration) {
	const size, roundTrip = 1000, 150 * time.Millisecond
	var u unread
	var readAt []time.Time
	start := time.Unix(1000, 0)
	free, count := start, 0
	for elapsed := time.Duration(0); elapsed < 10*time.Second; elapsed += 10 * time.Millisecond {
		now := start.Add(elapsed)
		for count < len(readAt) && now.Sub(readAt[count]) >= roundTrip {
			count++
		}
		if elapsed%(50*time.Millisecond) == 0 {
			u.confirm(now, int64(count))
		}
		for u.room(now) >= size {
			u.add(now, size)
			wait := max(free.Sub(now), 0)
			free = now.Add(wait + size*time.Second/time.Duration(bytesPerSec))
			readAt = append(readAt, free)
			if elapsed >= 9*time.Second {
				bytes += size
				longestWait = max(longestWait, wait)
			}
		}
	}
	return bytes, longestWait
}

func TestUnreadFollowsWhatThePathCarries(t *testing.T) {
	for _, rate := range []int{50_000, 2_000_000} {
		bytes, wait := upload(rate)
		if bytes < rate*8/10 || wait > 350*time.Millisecond {
			t.Errorf("at %d bytes a second it sent %d, which queued for up to %v", rate, bytes, wait)
		}
	}
}

func TestUnreadClosesInAStallAndOpensAfterIt(t *testing.T) {
	var u unread
	now := time.Unix(1000, 0)
	u.skip()
	sent := int64(1)
	for ; u.room(now) > 0 && sent < 1000; sent++ {
		u.add(now, 100)
		now = now.Add(time.Second / 60)
	}
	if sent*100 > leastUnreadBytes {
		t.Errorf("%d messages were let into a stall", sent)
	}
	for _, impossible := range []int64{-1 << 63, -1, sent + 1, 1<<63 - 1} {
		u.confirm(now, impossible)
		if u.room(now) != 0 {
			t.Errorf("a receipt for %d of %d made room", impossible, sent)
		}
	}
	u.confirm(now, sent)
	if room := u.room(now.Add(time.Minute)); room != leastUnreadBytes {
		t.Errorf("with everything read the room is %d", room)
	}
}
