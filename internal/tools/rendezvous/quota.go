package rendezvous

import (
	"context"
	"hash/maphash"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// An allowance is how many of something one party may hold, and how many bytes a second they may share.
type allowance struct{ count, bytesPerSec int }

// A party is a host or an address.
type party struct {
	hostID string
	ip     netip.Addr
}

type account struct {
	party party
	held  int
	bytes *rate.Limiter
}

// A quota limits something in all, for each host and for each address. It has an account only for a
// party that holds some, so the limit in all bounds its size.
type quota struct {
	most           int
	perHost, perIP allowance

	mu       sync.Mutex
	held     int
	accounts map[party]*account
}

func newQuota(most int, perHost, perIP allowance) *quota {
	return &quota{most: most, perHost: perHost, perIP: perIP, accounts: map[party]*account{}}
}

// A slot is one of what a quota limits.
type slot struct {
	quota    *quota
	accounts []*account
}

// take returns a slot that counts against a host and some addresses, or nil if any has none left.
func (q *quota) take(hostID string, ips ...netip.Addr) *slot {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held >= q.most {
		return nil
	}
	parties := []party{{hostID: hostID}}
	for _, ip := range slices.Compact(ips) {
		parties = append(parties, party{ip: ip})
	}
	s := &slot{quota: q}
	for i, p := range parties {
		allowed := q.perIP
		if i == 0 {
			allowed = q.perHost
		}
		a := q.accounts[p]
		if a == nil {
			a = &account{party: p, bytes: byteLimiter(allowed.bytesPerSec)}
		}
		if a.held >= allowed.count {
			return nil
		}
		s.accounts = append(s.accounts, a)
	}
	q.held++
	for _, a := range s.accounts {
		a.held++
		q.accounts[a.party] = a
	}
	return s
}

func (q *quota) count() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.held
}

func (s *slot) release() {
	q := s.quota
	q.mu.Lock()
	defer q.mu.Unlock()
	q.held--
	for _, a := range s.accounts {
		a.held--
		if a.held == 0 {
			delete(q.accounts, a.party)
		}
	}
}

// allow spends bytes, if each account has them. The host's is charged first, so a host that is over
// its limit takes no more than that from others at its address.
func (s *slot) allow(now time.Time, bytes int) bool {
	for _, a := range s.accounts {
		if !a.bytes.AllowN(now, bytes) {
			return false
		}
	}
	return true
}

// wait spends bytes, which are at most leastBurst, once each account has them.
func (s *slot) wait(ctx context.Context, bytes int) error {
	for _, a := range s.accounts {
		if err := a.bytes.WaitN(ctx, bytes); err != nil {
			return err
		}
	}
	return nil
}

const leastBurst = 16 << 10

// byteLimiter allows a second's bytes at once.
func byteLimiter(bytesPerSec int) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(bytesPerSec), max(bytesPerSec, leastBurst))
}

// A throttle limits how often each address may ask for something. Addresses are spread over a fixed
// table by a keyed hash, so it never grows, and nobody can choose whose allowance to share.
type throttle struct {
	seed    maphash.Seed
	buckets [4096]*rate.Limiter
}

func newThrottle(perSec rate.Limit, burst int) *throttle {
	t := &throttle{seed: maphash.MakeSeed()}
	for i := range t.buckets {
		t.buckets[i] = rate.NewLimiter(perSec, burst)
	}
	return t
}

func (t *throttle) allow(ip netip.Addr, now time.Time) bool {
	return t.buckets[maphash.Comparable(t.seed, ip)%uint64(len(t.buckets))].AllowN(now, 1)
}
