package host

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"
)

// selfWait is how long a call made from under one guard waits for another of its sort, before it is taken to be
// waiting for itself. Go cannot say who holds a lock, and no tick of another match lasts so long.
const selfWait = time.Second

// A Guard is a lock under which a game's own code runs. If that code asks for the lock again, it gets
// a panic that says so, where a mutex would hang.
type Guard struct{ mu sync.Mutex }

// A Sort says what a guard belongs to. Code under a guard of one sort may wait for one of another
// for as long as it takes, as Input.Report does while its client builds a large map.
type Sort uint8

// The sorts.
const (
	OfServer Sort = iota
	OfClient
	OfReports
)

var misuses = [...]string{
	OfServer:  "hindcast: a Server was called from inside its own rules or Inspect, and would wait for ever; rules have the Tick",
	OfClient:  "hindcast: a Client was called from inside its own rules or OnMisprediction, and would wait for ever",
	OfReports: "hindcast: Input.Report was called from inside Input.Report, and would wait for ever",
}

// Lock takes the lock, for code that runs none of the game's.
func (g *Guard) Lock(sort Sort) {
	if !g.mu.TryLock() {
		g.wait(sort)
	}
}

// Unlock undoes Lock.
func (g *Guard) Unlock() { g.mu.Unlock() }

// Do runs f, which may run the game's code, under the lock.
func (g *Guard) Do(sort Sort, f func()) {
	g.Lock(sort)
	defer g.Unlock()
	switch sort {
	case OfServer:
		inServer(f)
	case OfClient:
		inClient(f)
	case OfReports:
		inReports(f)
	}
}

// Each of these leaves its name on the stack, for under to find.

//go:noinline
func inServer(f func()) { f() }

//go:noinline
func inClient(f func()) { f() }

//go:noinline
func inReports(f func()) { f() }

func (g *Guard) wait(sort Sort) {
	if !under(sort) {
		g.mu.Lock()
		return
	}
	const pause = 50 * time.Microsecond
	for start := time.Now(); !g.mu.TryLock(); time.Sleep(pause) {
		if time.Since(start) > selfWait {
			panic(misuses[sort])
		}
	}
}

// under reports whether the caller holds some guard of a sort.
func under(sort Sort) bool {
	var callers [256]uintptr
	marks := [...]func(func()){OfServer: inServer, OfClient: inClient, OfReports: inReports}
	entry := reflect.ValueOf(marks[sort]).Pointer()
	return slices.ContainsFunc(callers[:runtime.Callers(2, callers[:])], func(pc uintptr) bool {
		return runtime.FuncForPC(pc-1).Entry() == entry
	})
}
