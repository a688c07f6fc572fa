package host

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/transport"
)

// A Door is the way in to one server, or to all the rooms of a Rooms.
type Door struct {
	gate      *gate.Gate
	local     *transport.Memory
	endpoints []transport.Endpoint
	errands   *Errands
	keeper    *Keeper // or nil
}

// NewDoor opens a gate, with an endpoint more for clients of the same process, and logs its refusals.
// The game's panics are told to faults.
func NewDoor(config gate.Config, log, faults *slog.Logger) (d *Door, err error) {
	d = &Door{local: transport.NewMemory(), errands: NewErrands(config.Rand != nil)}
	config.Start = func(ctx context.Context, limit time.Duration, call func(context.Context)) {
		d.errands.Add(func() {
			defer logPanic(faults, "admission panicked")
			ctx, cancel := context.WithTimeout(ctx, limit)
			defer cancel()
			call(ctx)
		})
	}
	d.endpoints = append(slices.Clone(config.Endpoints), d.local)
	config.Endpoints = d.endpoints
	config.Refused = (&refusalLog{log: log}).note
	d.gate, err = gate.New(config)
	return d, err
}

// Dial returns the endpoint for a client of the same process.
func (d *Door) Dial() transport.Endpoint { return d.local.Dial() }

// PublicKey returns the key that an invite pins.
func (d *Door) PublicKey() [32]byte { return d.gate.PublicKey() }

// stopping is what clients are told when the server stops.
func (d *Door) stopping() admit.Ending {
	if d.keeper.saves() {
		return restarting
	}
	return admit.Ending{Reason: admit.Shutdown}
}

// runErrands starts what may block, and reports whether it waited for it too. The caller holds no server's guard.
func (d *Door) runErrands(now time.Time) (waited bool) {
	d.keeper.tend(now)
	for d.errands.Run(now) {
		waited = true
	}
	return waited
}

func (d *Door) isLocal(c *gate.Conn) bool { return c.Endpoint() == transport.Endpoint(d.local) }

// close tells whoever is still connected, and closes the endpoints.
func (d *Door) close(now time.Time) (err error) {
	d.gate.Close(now)
	for _, endpoint := range d.endpoints {
		err = errors.Join(err, endpoint.Close())
	}
	return err
}

const (
	refusalsLogged = 10
	refusalPeriod  = 10 * time.Second
)

// A refusalLog keeps strangers from filling a log. The gate calls it under its lock.
type refusalLog struct {
	log              *slog.Logger
	since            time.Time
	logged, unlogged int
}

func (l *refusalLog) note(now time.Time, from transport.Addr, why admit.Ending) {
	if now.Sub(l.since) >= refusalPeriod {
		l.since = now
		l.logged = 0
	}
	if l.logged == refusalsLogged {
		l.unlogged++
		return
	}
	log := logWhy(l.log, why)
	if l.unlogged > 0 {
		log = log.With("unlogged_before", l.unlogged)
	}
	log.Info("client refused", "addr", logAddr(from))
	l.logged++
	l.unlogged = 0
}

func logWhy(log *slog.Logger, why admit.Ending) *slog.Logger {
	log = log.With("reason", why.Reason.Label())
	if why.Detail != "" {
		return log.With("detail", why.Detail)
	}
	return log
}

func logAddr(a transport.Addr) string {
	if !a.IP.IsValid() {
		return "local"
	}
	return a.IP.String()
}
