// Package impure does all that the core may not, beside the like that it may.
package impure

import (
	"context"
	old "math/rand"
	"math/rand/v2"
	"net"
	"net/http"
	"os/signal"
	"sync"
	. "time"
)

var clock = Now // want time.Now

func clocks(ctx context.Context, now Time) {
	Since(now)                     // want time.Since
	Until(now)                     // want time.Until
	Sleep(Second)                  // want time.Sleep
	After(Second)                  // want time.After
	AfterFunc(Second, nil)         // want time.AfterFunc
	NewTimer(Second)               // want time.NewTimer
	NewTicker(Second)              // want time.NewTicker
	Tick(Second)                   // want time.Tick
	context.WithTimeout(ctx, 1)    // want context.WithTimeout
	context.WithDeadline(ctx, now) // want context.WithDeadline
	context.WithCancel(ctx)
	now.After(now.Add(Second))
}

func goroutines(group *sync.WaitGroup) {
	go func() {}() // want go statement
	group.Go(nil)  // want sync.Go
	group.Wait()
}

func sockets() {
	net.Dial("", "")       // want net.Dial
	net.ListenUDP("", nil) // want net.ListenUDP
	net.LookupHost("")     // want net.LookupHost
	_ = net.Dialer{}       // want net.Dialer
	http.Get("")           // want net/http.Get
	signal.Reset()         // want os/signal.Reset
	net.SplitHostPort("")
}

func chance() {
	rand.N(6)   // want math/rand/v2.N
	old.Intn(6) // want math/rand.Intn
	rand.New(rand.NewPCG(1, 2)).IntN(6)
}
