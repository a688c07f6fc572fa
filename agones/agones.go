// Package agones runs a server as an Agones GameServer, through the REST API of its sidecar.
//
// [Run] takes the place of the server's own Run, and sees to the whole life cycle:
//
//   - It waits for the sidecar, and retries every call that fails.
//   - It publishes the server's key and ticket audience as annotations, and reports Ready only once
//     the GameServer shows them, so that every allocation has them.
//   - It reports health for as long as the server is ticking.
//   - It keeps the counters "players" and "rooms" up to date, if the GameServer declares them.
//   - It marks a Ready server Allocated if players join it, so that it is not scaled away under them.
//   - When an allocated server's last player has gone, it drains the server and reports Shutdown.
package agones

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
)

// The annotations from which an allocator makes invites and tickets.
const (
	KeyAnnotation      = sdkPrefix + "hindcast-key"
	AudienceAnnotation = sdkPrefix + "hindcast-audience"
)

// DrainingLabel is set to "true" once the server takes no new players, so that an allocator which
// reuses allocated servers can pass it over.
const DrainingLabel = sdkPrefix + "hindcast-draining"

// sdkPrefix is what the sidecar puts before the keys that it is given.
const sdkPrefix = "agones.dev/sdk-"

// A Server is a [hindcast.Server] or a [hindcast.Rooms].
type Server interface {
	Run(ctx context.Context) error
	Drain(limit time.Duration)
	Vitals() hindcast.Vitals
	PublicKey() hindcast.PublicKey
}

// Config is the settings of [Run]. Every field may be left zero.
type Config struct {
	// Addr is the sidecar's host:port: by default localhost, at AGONES_SDK_HTTP_PORT or else 9358.
	Addr string
	// Audience, if set, is published as [AudienceAnnotation]. Give it the ticket checker's.
	Audience string
	// OnAllocated is called for each allocation that the sidecar shows; two in quick succession may
	// show as one. It must be quick.
	OnAllocated func(Allocation)

	// Interval is the time between health reports, counter updates and retries, 1 s by default.
	Interval time.Duration
	// JoinWait is how long a server stays after each allocation, whoever comes and goes: 2 minutes by default.
	// Have tickets expire sooner.
	JoinWait time.Duration
	// Linger is how long it waits after its last player has gone, 30 s by default.
	Linger time.Duration
	// Drain is the time that matches get when Agones shuts the server down, 30 s by default.
	Drain time.Duration
	// Logger, if set, is told of changes of state and of calls that start or stop failing.
	Logger *slog.Logger
}

// An Allocation is the GameServer as it was when allocated, with any metadata that the allocator gave.
type Allocation struct {
	Name                string
	Labels, Annotations map[string]string
	// Address and Ports, by name, are where players reach it.
	Address string
	Ports   map[string]int
}

// Run runs the server until the context ends or the server stops, as after a drain. It then reports
// Shutdown, and returns the server's error. An absent sidecar is logged, and stops nothing.
func Run(ctx context.Context, server Server, config Config) error {
	if err := config.resolve(); err != nil {
		stopped, stop := context.WithCancel(ctx)
		stop()
		return errors.Join(err, server.Run(stopped)) // running with an ended context closes the server
	}
	transport := &http.Transport{} // which, unlike the default, uses no proxy
	defer transport.CloseIdleConnections()
	l := &lifecycle{Config: config, server: server, states: make(chan gameServer), counted: map[string]int{},
		sidecar: &sidecar{url: "http://" + config.Addr, client: http.Client{Transport: transport}, log: config.Logger, failing: map[string]bool{}}}

	serving, stopped := context.WithCancel(context.WithoutCancel(ctx))
	defer stopped()
	var tasks sync.WaitGroup
	tasks.Go(func() { l.reportHealth(serving) })
	tasks.Go(func() { l.watch(serving) })
	tasks.Go(func() { l.follow(serving) })
	err := server.Run(ctx)
	stopped()
	tasks.Wait()
	l.reportShutdown(context.WithoutCancel(ctx))
	return err
}

func (c *Config) resolve() error {
	if c.Addr == "" {
		port := cmp.Or(os.Getenv("AGONES_SDK_HTTP_PORT"), "9358")
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return fmt.Errorf("agones: AGONES_SDK_HTTP_PORT is %q, and must be a port number", port)
		}
		c.Addr = "localhost:" + port
	}
	if _, _, err := net.SplitHostPort(c.Addr); err != nil {
		return fmt.Errorf("agones: Config.Addr: %w", err)
	}
	if min(c.Interval, c.JoinWait, c.Linger, c.Drain) < 0 {
		return errors.New("agones: no time in Config may be negative")
	}
	c.Interval, c.JoinWait = cmp.Or(c.Interval, time.Second), cmp.Or(c.JoinWait, 2*time.Minute)
	c.Linger, c.Drain = cmp.Or(c.Linger, 30*time.Second), cmp.Or(c.Drain, 30*time.Second)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	return nil
}
