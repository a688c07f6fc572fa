package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/udp"
)

// maxReads bounds the datagrams read in one tick.
const maxReads = 1 << 16

// every calls f at a rate until it returns false or the context ends.
func every(ctx context.Context, perSecond int, f func(now time.Time) bool) error {
	ticker := time.NewTicker(time.Second / time.Duration(perSecond))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if !f(time.Now()) {
				return nil
			}
		}
	}
}

func drain(e transport.Endpoint, now time.Time, f func(transport.Datagram)) {
	for range maxReads {
		d, ok := e.Receive(now)
		if !ok {
			return
		}
		f(d)
	}
}

// A server wakes once a tick, reads what has come, and sends every client a packet in one batch.
type server struct {
	config
	endpoint                      transport.Endpoint
	batch                         []transport.Datagram
	sent, received, receivedBytes int
}

func newServer(c config, e transport.Endpoint) *server { return &server{config: c, endpoint: e} }

// gather waits until it has heard from every client.
func (s *server) gather(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, joinWait)
	defer cancel()
	known, payload := map[transport.Addr]bool{}, make([]byte, s.downBytes)
	err := every(ctx, s.downRate, func(now time.Time) bool {
		drain(s.endpoint, now, func(d transport.Datagram) {
			if !known[d.Addr] && len(known) < s.clients {
				known[d.Addr] = true
				s.batch = append(s.batch, transport.Datagram{Addr: d.Addr, Data: payload})
			}
		})
		return len(known) < s.clients
	})
	if err != nil {
		return fmt.Errorf("only %d of %d clients came: %w", len(known), s.clients, err)
	}
	return nil
}

// serve runs for the duration, and returns how long it really took.
func (s *server) serve(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	err := every(ctx, s.downRate, func(now time.Time) bool {
		drain(s.endpoint, now, func(d transport.Datagram) {
			s.received++
			s.receivedBytes += len(d.Data)
		})
		s.endpoint.Send(now, s.batch)
		s.sent += len(s.batch)
		return now.Sub(start) < s.duration
	})
	return time.Since(start), err
}

// drive runs the clients, each with a socket of its own, until the context ends.
func drive(ctx context.Context, c config, port int) error {
	var endpoints []*udp.Endpoint
	defer func() {
		for _, e := range endpoints {
			_ = e.Close()
		}
	}()
	for range c.clients {
		e, err := udp.Dial("127.0.0.1:" + strconv.Itoa(port))
		if err != nil {
			return err
		}
		endpoints = append(endpoints, e)
	}
	packet := []transport.Datagram{{Data: make([]byte, c.upBytes)}}
	_ = every(ctx, c.upRate, func(now time.Time) bool { // it can only report that the context ended
		for _, e := range endpoints {
			drain(e, now, func(transport.Datagram) {})
			e.Send(now, packet)
		}
		return true
	})
	return nil
}
