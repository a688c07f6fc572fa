package ice

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/tools/meetsocket"
)

const (
	// The wait before registering again doubles between these.
	firstRetry, lastRetry = 250 * time.Millisecond, 2 * time.Second
	// refusedRetry follows a refusal, so that two hosts with one key do not spin.
	refusedRetry = 30 * time.Second
	// The service is pinged this often, and also whenever a guest falls silent.
	probeEvery, probeLimit = 15 * time.Second, 3 * time.Second
)

// register connects to the service, and proves the key.
func (h *Host) register(ctx context.Context, limit time.Duration) (conn meetsocket.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	socket, err := h.service.dial(ctx, meet.HostPath)
	if err != nil {
		return conn, err
	}
	conn = meetsocket.New(socket)
	if err := h.prove(ctx, conn); err != nil {
		conn.Close()
		return conn, err
	}
	return conn, nil
}

func (h *Host) prove(ctx context.Context, conn meetsocket.Conn) error {
	m, err := expect(ctx, conn, func(m meet.Message) bool { return m.Challenge != nil })
	if err != nil {
		return err
	}
	proof, err := private.Of(h.key).Prove(m.Challenge, h.service.Addr)
	if err != nil {
		return unreachable(err)
	}
	conn.Write(meet.Message{Registration: &meet.Registration{
		Key:       h.public[:],
		Service:   h.service.Addr,
		Proof:     proof,
		RelayOnly: h.config.RelayOnly,
		HasPage:   h.config.Page != nil,
	}})
	_, err = expect(ctx, conn, func(m meet.Message) bool { return m.Registered })
	return err
}

// stayRegistered serves one connection to the service after another, until the host is closed.
func (h *Host) stayRegistered(conn meetsocket.Conn) {
	log := h.config.Logger.With("service", h.service.String())
	for {
		err := h.serve(conn)
		if h.ctx.Err() != nil {
			return
		}
		log.Warn("lost the rendezvous service, so no new guest can join until it is back", "cause", err.Error())
		for wait := firstRetry; err != nil; wait = min(2*wait, lastRetry) {
			if errors.Is(err, meet.Replaced) || errors.Is(err, meet.BadProof) || errors.Is(err, meet.Version) {
				wait = refusedRetry
			}
			if !sleep(h.ctx, wait/2+rand.N(wait/2)) {
				return
			}
			conn, err = h.register(h.ctx, attemptLimit)
		}
		log.Info("registered at the rendezvous service again")
	}
}

// serve acts on the service's messages until the connection ends.
func (h *Host) serve(conn meetsocket.Conn) error {
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	defer conn.Close()
	h.workers.Go(func() { h.probe(ctx, conn) })
	visits := map[uint64]chan<- meet.Message{}
	for {
		m, err := conn.Read(ctx)
		v := visits[m.Guest]
		switch {
		case err != nil:
			return unreachable(err)
		case m.Guest == 0 && m.Failure != "":
			return m.Failure
		case m.Call != "":
			h.answerCall(m.Call)
		case m.Introduction != nil && v == nil:
			if len(visits) >= h.config.MaxGuests || !h.reserve(m.Introduction.StandIn) {
				conn.Write(meet.Message{Guest: m.Guest, Failure: meet.HostBusy})
				continue
			}
			visits[m.Guest] = h.startVisit(conn, m.Guest, *m.Introduction)
		case v != nil && m.Gone:
			close(v)
			delete(visits, m.Guest)
		case v != nil:
			select {
			case v <- m:
			default: // more than an honest guest sends
			}
		}
	}
}

// probe finds out that the connection has died in silence, as it does when this computer's address changes.
func (h *Host) probe(ctx context.Context, conn meetsocket.Conn) {
	for sleep(ctx, time.Second) {
		select {
		case <-ctx.Done():
			return
		case <-h.doubt:
		case <-time.After(probeEvery):
		}
		conn.Probe(ctx, probeLimit)
	}
}
