// Command baseline measures the CPU that a server needs only to move a match's packets, with no game,
// codec or encryption, on the endpoint that a real server uses. Its clients run in a second
// process, on loopback.
//
//	go run ./bench/baseline [-clients N] [-down BYTES] [-up BYTES]
package main

import (
	"cmp"
	"context"
	"flag"
	"os"
	"strconv"
	"time"

	"github.com/hindcast/hindcast/bench/internal/measure"
	"github.com/hindcast/hindcast/bench/internal/result"
	"github.com/hindcast/hindcast/bench/internal/tool"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/udp"
)

// joinWait is how long the clients may take to start.
const joinWait = 10 * time.Second

type config struct {
	clients            int
	downRate, upRate   int
	downBytes, upBytes int
	duration           time.Duration
}

func main() {
	var c config
	flag.IntVar(&c.clients, "clients", 64, "clients")
	flag.IntVar(&c.downRate, "down-rate", 60, "ticks a second, each with a packet to every client")
	flag.IntVar(&c.upRate, "up-rate", 60, "packets a second from each client")
	flag.IntVar(&c.downBytes, "down", 400, "bytes in a packet to a client")
	flag.IntVar(&c.upBytes, "up", 50, "bytes in a packet from a client")
	flag.DurationVar(&c.duration, "duration", 10*time.Second, "how long to measure")
	port := flag.Int("drive", 0, "be the clients of the server at this loopback `port`; the server starts them so")
	result.Main("baseline", func() (r result.Baseline, err error) {
		_, err = measure.Parse("go run ./bench/baseline [flags]", 0)
		err = cmp.Or(err, c.check(), measure.Within("drive", *port, 0, 65535))
		if err != nil {
			return r, err
		}
		ctx, cancel := tool.Context(c.duration + 2*joinWait)
		defer cancel()
		if *port != 0 {
			return r, drive(ctx, c, *port)
		}
		return run(ctx, c)
	})
}

func (c config) check() error {
	return cmp.Or(measure.Within("clients", c.clients, 1, 1000), measure.Within("duration", c.duration, 100*time.Millisecond, 10*time.Minute),
		measure.Within("down-rate", c.downRate, 1, 256), measure.Within("down", c.downBytes, 1, transport.MaxDatagram),
		measure.Within("up-rate", c.upRate, 1, 256), measure.Within("up", c.upBytes, 1, transport.MaxDatagram))
}

func run(ctx context.Context, c config) (r result.Baseline, err error) {
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	endpoint, err := udp.Listen("127.0.0.1:0")
	if err != nil {
		return r, err
	}
	defer endpoint.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	clients := tool.Start(ctx, self, append(os.Args[1:], "-drive", strconv.Itoa(int(endpoint.Addr().Port())))...)

	s := newServer(c, endpoint)
	var took time.Duration
	err = s.gather(ctx)
	if err == nil {
		r.CPUPct, err = measure.Busy(os.Getpid(), func() error {
			took, err = s.serve(ctx)
			return err
		})
	}
	select {
	case <-clients.Done:
		_, early := clients.Wait()
		return r, cmp.Or(early, err, context.Canceled)
	default:
		stop()
		<-clients.Done
	}
	rate := func(n int) float64 { return result.Round(float64(n) / took.Seconds() / float64(c.clients)) }
	r.DownPacketsPerS, r.DownBytesPerS = rate(s.sent), rate(s.sent*c.downBytes)
	r.UpPacketsPerS, r.UpBytesPerS = rate(s.received), rate(s.receivedBytes)
	return r, err
}
