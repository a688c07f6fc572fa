package browser

import "time"

const (
	// leastUnreadBytes may be unread however slow the server is. It is a second or so of input, so
	// none is shed when a lost packet merely holds up the receipts.
	leastUnreadBytes = 8 << 10
	// receiptSlack covers the 50 ms between the server's receipts, and as much again of queueing.
	receiptSlack = 100 * time.Millisecond
	// frameBytes is what a WebSocket adds to a message, so that empty ones count too.
	frameBytes = 8
)

// unread bounds what a WebSocket has sent and the server has not read. The socket's bufferedAmount
// leaves out the system's buffers, which take megabytes, so the bound goes by the server's receipts:
// about as much may be on its way as was read in the last round trip. That grows while the path
// keeps up, and falls to the least in a stall.
type unread struct {
	sent, read queue // read has the receipts of the last round trip
	readCount  int64
	roundTrip  time.Duration // the shortest, or zero before the first
}

// A queue holds sizes in order of time, and their sum.
type queue struct {
	entries []entry
	first   int
	bytes   int
}

type entry struct {
	at    time.Time
	bytes int
}

func (u *unread) add(now time.Time, bytes int) { u.sent.push(entry{now, bytes + frameBytes}) }

// skip passes over a message that was sent before any was added.
func (u *unread) skip() { u.readCount++ }

// confirm takes the server's count of all the messages that it has read.
func (u *unread) confirm(now time.Time, count int64) {
	if count <= u.readCount || count-u.readCount > int64(u.sent.len()) {
		return
	}
	before := u.sent.bytes
	var newest entry
	for ; u.readCount < count; u.readCount++ {
		newest = u.sent.pop()
	}
	u.read.push(entry{now, before - u.sent.bytes})
	sample := max(now.Sub(newest.at), time.Millisecond)
	if u.roundTrip == 0 || sample < u.roundTrip {
		u.roundTrip = sample
	}
}

func (u *unread) room(now time.Time) int {
	for u.read.len() > 0 && now.Sub(u.read.entries[u.read.first].at) > u.roundTrip+receiptSlack {
		u.read.pop()
	}
	return max(leastUnreadBytes+u.read.bytes-u.sent.bytes, 0)
}

func (q *queue) len() int { return len(q.entries) - q.first }

func (q *queue) push(e entry) {
	if q.first > q.len() { // reuse the space of what was popped
		q.entries = append(q.entries[:0], q.entries[q.first:]...)
		q.first = 0
	}
	q.entries = append(q.entries, e)
	q.bytes += e.bytes
}

func (q *queue) pop() entry {
	e := q.entries[q.first]
	q.first++
	q.bytes -= e.bytes
	return e
}
