package secure

import (
	"crypto/sha256"
	"fmt"
	"io"
	"sync"
)

// An Audit checks that no key and nonce seal two messages. A simulator gives one Audit to every
// server and client of a run, across restarts. It sees a hash of each key and each nonce as the
// cipher gets it, and demands that nonces only rise, so it keeps two numbers a key.
// Its zero value is ready, and it is safe for concurrent use.
type Audit struct {
	mu    sync.Mutex
	last  map[stream]uint64
	seals int64
	err   error
}

type stream struct {
	key  [sha256.Size]byte
	half uint64
}

func (a *Audit) record(key [sha256.Size]byte, nonce uint64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.last == nil {
		a.last = map[stream]uint64{}
	}
	s := stream{key, nonce >> 63}
	if last, used := a.last[s]; used && nonce <= last && a.err == nil {
		a.err = fmt.Errorf("key %08x sealed with nonce %#x after nonce %#x", [4]byte(key[:4]), nonce, last)
	}
	a.last[s] = nonce
	a.seals++
}

// Err describes the first reuse, or returns nil.
func (a *Audit) Err() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.err
}

// Seals returns how many packets have been checked.
func (a *Audit) Seals() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.seals
}

// AuditOf returns the audit that a simulation's source of randomness carries, or nil.
func AuditOf(random io.Reader) *Audit {
	if r, ok := random.(interface{ Audit() *Audit }); ok {
		return r.Audit()
	}
	return nil
}
