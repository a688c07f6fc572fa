package link

import "github.com/hindcast/hindcast/internal/base/cache"

// WarmHead fetches what every packet reads of the link, and reads nothing itself.
func (l *Link) WarmHead() {
	cache.Warm(&l.tally)
	cache.Warm(&l.openAt[0])
}

// WarmToRead follows WarmHead, and fetches the record of the packet that is next to be acknowledged.
func (l *Link) WarmToRead() { cache.Warm(&l.sent[(l.acked+1)%sentWindow]) }

// WarmNext follows WarmHead, and fetches the place of the next packet's record.
func (l *Link) WarmNext() { cache.Warm(&l.sent[(l.lastSent+1)%sentWindow]) }

// Newest is the last packet taken, of those before which every fate is final.
func (l *Link) Newest() int64 { return l.newest }
