package agones

import (
	"context"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
)

const (
	// lastAllocated is a time that Agones rewrites at each allocation.
	lastAllocated = "agones.dev/last-allocated"
	// shutdownTries bounds how long a sidecar that has gone can keep the process.
	shutdownTries = 3
)

// A lifecycle follows one GameServer from start to shutdown.
type lifecycle struct {
	Config
	server  Server
	sidecar *sidecar
	states  chan gameServer

	// Only the goroutine that runs follow uses the fields below, so they need no lock.
	latest         gameServer
	ready, claimed bool // whether /ready and /allocate have been accepted
	allocated      bool
	allocation     string    // the lastAllocated annotation of the current allocation
	stopAt         time.Time // when to drain if nobody is seated; zero until allocated, and only ever put off
	joins          int64
	counted        map[string]int
}

// pause waits for one interval, and reports false if the context ended first.
func (l *lifecycle) pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(l.Interval):
		return true
	}
}

func (l *lifecycle) reportHealth(ctx context.Context) {
	for ok := true; ok; ok = l.pause(ctx) {
		if l.server.Vitals().Ticking(time.Now()) {
			l.sidecar.call(ctx, http.MethodPost, "/health", body{})
		}
	}
}

func (l *lifecycle) watch(ctx context.Context) {
	for ok := true; ok; ok = l.pause(ctx) {
		l.sidecar.watch(ctx, func(g gameServer) {
			select {
			case l.states <- g:
			case <-ctx.Done():
			}
		})
	}
}

// follow moves the GameServer toward what the server is doing. What fails is tried again next time.
func (l *lifecycle) follow(ctx context.Context) {
	ticker := time.NewTicker(l.Interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case g := <-l.states:
			l.onState(g)
			l.becomeReady(ctx)
		case <-ticker.C:
			if l.latest.Status.State != "" {
				l.publish(ctx)
				l.becomeReady(ctx)
				l.reportPlayers(ctx, l.server.Vitals())
			}
		}
	}
}

func (l *lifecycle) onState(g gameServer) {
	state, stamp := g.Status.State, g.Meta.Annotations[lastAllocated]
	if state != l.latest.Status.State {
		l.Logger.Info("agones state", "state", state, "gameserver", g.Meta.Name)
	}
	l.latest = g
	if state == stateShutdown {
		l.server.Drain(l.Drain)
	}
	if state != stateAllocated || l.allocated && stamp == l.allocation {
		return
	}
	l.allocated, l.allocation = true, stamp
	if !l.claimed {
		l.stayUntil(time.Now().Add(l.JoinWait))
	}
	l.claimed = false
	if l.OnAllocated != nil {
		a := Allocation{Name: g.Meta.Name, Labels: g.Meta.Labels, Annotations: maps.Clone(g.Meta.Annotations),
			Address: g.Status.Address, Ports: map[string]int{}}
		for _, p := range g.Status.Ports {
			a.Ports[p.Name] = p.Port
		}
		l.OnAllocated(a)
	}
}

// unpublished returns the annotations that the GameServer does not show yet.
func (l *lifecycle) unpublished() (missing []body) {
	for _, a := range []body{{Key: KeyAnnotation, Value: string(l.server.PublicKey())}, {Key: AudienceAnnotation, Value: l.Audience}} {
		if a.Value != "" && l.latest.Meta.Annotations[a.Key] != a.Value {
			missing = append(missing, body{Key: strings.TrimPrefix(a.Key, sdkPrefix), Value: a.Value})
		}
	}
	return missing
}

func (l *lifecycle) publish(ctx context.Context) {
	for _, annotation := range l.unpublished() {
		l.sidecar.call(ctx, http.MethodPut, "/metadata/annotation", annotation)
	}
}

// becomeReady leaves an allocated GameServer alone, since Ready would offer it to be scaled away.
func (l *lifecycle) becomeReady(ctx context.Context) {
	if l.ready || l.allocated || len(l.unpublished()) > 0 {
		return
	}
	if v := l.server.Vitals(); v.Ticking(time.Now()) && !v.Draining {
		l.ready = l.sidecar.call(ctx, http.MethodPost, "/ready", body{})
	}
}

// reportPlayers reports who is playing, and drains the server when that has been nobody for long
// enough.
func (l *lifecycle) reportPlayers(ctx context.Context, v hindcast.Vitals) {
	seated := v.Players + v.Waiting
	l.count(ctx, "players", seated)
	l.count(ctx, "rooms", v.Rooms)
	if v.Draining && l.latest.Meta.Labels[DrainingLabel] == "" {
		l.sidecar.call(ctx, http.MethodPut, "/metadata/label", body{Key: strings.TrimPrefix(DrainingLabel, sdkPrefix), Value: "true"})
	}
	if seated > 0 && !l.claimed && !l.allocated && !v.Draining && l.latest.Status.State == stateReady {
		l.claimed = l.sidecar.call(ctx, http.MethodPost, "/allocate", body{})
	}
	now := time.Now()
	used := seated > 0 || v.Joins != l.joins
	l.joins = v.Joins
	switch {
	case v.Draining || !l.allocated && !l.claimed:
	case used:
		l.stayUntil(now.Add(l.Linger))
	case !now.Before(l.stopAt):
		l.Logger.Info("agones allocation is over")
		l.server.Drain(l.Drain)
	}
}

// stayUntil keeps the later deadline: those who are playing may not be those whom the last allocation was for.
func (l *lifecycle) stayUntil(t time.Time) {
	if t.After(l.stopAt) {
		l.stopAt = t
	}
}

func (l *lifecycle) count(ctx context.Context, counter string, n int) {
	if last, sent := l.counted[counter]; sent && last == n {
		return
	}
	if l.sidecar.call(ctx, http.MethodPatch, "/v1beta1/counters/"+counter, body{Count: strconv.Itoa(n)}) {
		l.counted[counter] = n
	}
}

func (l *lifecycle) reportShutdown(ctx context.Context) {
	for try := 1; !l.sidecar.call(ctx, http.MethodPost, "/shutdown", body{}) && try < shutdownTries; try++ {
		time.Sleep(l.Interval / 4)
	}
}
