package main

import (
	"context"
	"testing"
	"time"

	"github.com/hindcast/hindcast/transport/udp"
)

func TestPacketsMoveAtTheSizesAskedFor(t *testing.T) {
	endpoint, err := udp.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer endpoint.Close()
	c := config{clients: 3, downRate: 200, upRate: 200, downBytes: 300, upBytes: 40, duration: 20 * time.Millisecond}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	done := make(chan error)
	go func() { done <- drive(ctx, c, int(endpoint.Addr().Port())) }()

	s := newServer(c, endpoint)
	for err = s.gather(ctx); err == nil && s.received == 0; {
		_, err = s.serve(ctx)
	}
	stop()
	if driven := <-done; err != nil || driven != nil {
		t.Fatal(err, driven)
	}
	if len(s.batch) != c.clients || len(s.batch[0].Data) != c.downBytes || s.sent == 0 || s.receivedBytes != s.received*c.upBytes {
		t.Errorf("%d clients, %d packets sent, %d received of %d bytes", len(s.batch), s.sent, s.received, s.receivedBytes)
	}
}
