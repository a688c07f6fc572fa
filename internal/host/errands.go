package host

import (
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A time further than this from the real one is virtual. A frame loop may pass one that is a little ahead, and a
// caller that was stalled one that is behind.
const (
	mostAhead  = 100 * time.Millisecond
	mostBehind = time.Minute
)

// Errands runs code that may block, such as calls to a backend, away from the tick. In real time each errand has a
// goroutine. In virtual time, which would race past a goroutine, they run in turn on the caller's, so that a run
// repeats. Its methods are safe for concurrent use.
type Errands struct {
	simulated bool // time is virtual, whatever it reads

	busy    atomic.Bool // there may be something in the lists
	mu      sync.Mutex
	waiting []func()
	running []chan struct{} // each is closed when its goroutine ends
}

// NewErrands returns errands for which, if simulated, all time is virtual.
func NewErrands(simulated bool) *Errands { return &Errands{simulated: simulated} }

// Add keeps an errand for the next Run.
func (e *Errands) Add(errand func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.waiting = append(e.waiting, errand)
	e.busy.Store(true)
}

// Run starts the errands that were added. It reports whether it also waited for some, as in virtual time. The caller
// holds no lock that they may want.
func (e *Errands) Run(now time.Time) (waited bool) {
	if !e.busy.Load() {
		return false
	}
	ahead := time.Until(now)
	if !e.simulated && ahead < mostAhead && ahead > -mostBehind {
		e.start()
		return false
	}
	e.mu.Lock()
	waiting, running := e.waiting, e.running
	e.waiting, e.running = nil, nil
	e.busy.Store(false)
	e.mu.Unlock()
	// A virtual clock that began at the real time has had these started.
	patience := time.Now().Add(time.Second)
	for _, done := range running {
		select {
		case <-done:
		case <-time.After(time.Until(patience)):
		}
	}
	for _, errand := range waiting {
		errand()
	}
	return true
}

func (e *Errands) start() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.running = slices.DeleteFunc(e.running, isClosed)
	for _, errand := range e.waiting {
		done := make(chan struct{})
		e.running = append(e.running, done)
		go func() {
			defer close(done)
			errand()
		}()
	}
	e.waiting = nil
	e.busy.Store(len(e.running) > 0)
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// logPanic, when deferred, turns a panic of the game's code into a log entry.
func logPanic(log *slog.Logger, message string) {
	if cause := recover(); cause != nil {
		log.Error(message, "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
	}
}
