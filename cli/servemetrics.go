package cli

import (
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/hindcast/hindcast/metrics"
)

// A metricsListener is the operator's side of serve. The zero one serves nothing.
type metricsListener struct {
	url    string
	server *http.Server
}

func listenForMetrics(addr string, profiles bool, source metrics.Source, log *slog.Logger) (metricsListener, error) {
	if addr == "" {
		return metricsListener{}, nil
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return metricsListener{}, err
	}
	mux := metrics.NewServeMux(source)
	if profiles {
		mux.HandleFunc("/debug/pprof/", pprof.Index)
		mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
		mux.HandleFunc("/debug/pprof/trace", pprof.Trace) // cmdline is left out: it may hold the password
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn)}
	go func() {
		// A probe that comes just before the first update waits for it, rather than fail.
		for began := time.Now(); !source.Vitals().Ticking(time.Now()) && time.Since(began) < time.Second; {
			time.Sleep(time.Millisecond)
		}
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("metrics are no longer served", "error", err.Error())
		}
	}()
	return metricsListener{"http://" + listener.Addr().String() + "/metrics", server}, nil
}

func (m metricsListener) close() {
	if m.server != nil {
		_ = m.server.Close() // the process is ending
	}
}
