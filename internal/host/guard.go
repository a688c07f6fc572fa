package host

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"
)

// selfWait is how long a call made from under one guard waits for another, before it is taken to be
// waiting for itself. Go cannot say who holds a lock, and no tick of another match lasts so long.
const selfWait = time.Second

// A Guard is a lock under which a game's own code runs. If that code asks for the lock again, it gets
// a panic that says so, where a mutex would hang.
type Guard struct{ mu sync.Mutex }

// Lock takes the lock, for code that runs none of the game's. misuse is what to panic with.
func (g *Guard) Lock(misuse string) {
	if !g.mu.TryLock() {
		g.wait(misuse)
	}
}

// Unlock undoes Lock.
func (g *Guard) Unlock() { g.mu.Unlock() }

// Do runs f, which may run the game's code, under the lock.
func (g *Guard) Do(misuse string, f func()) {
	g.Lock(misuse)
	defer g.Unlock()
	guarded(f)
}

// guarded leaves its name on the stack, for wait to find.
//
//go:noinline
func guarded(f func()) { f() }

func (g *Guard) wait(misuse string) {
	if !underGuard() {
		g.mu.Lock()
		return
	}
	const pause = 50 * time.Microsecond
	for start := time.Now(); !g.mu.TryLock(); time.Sleep(pause) {
		if time.Since(start) > selfWait {
			panic(misuse)
		}
	}
}

func underGuard() bool {
	var callers [256]uintptr
	entry := reflect.ValueOf(guarded).Pointer()
	return slices.ContainsFunc(callers[:runtime.Callers(2, callers[:])], func(pc uintptr) bool {
		return runtime.FuncForPC(pc-1).Entry() == entry
	})
}
