//go:build native

package main

import (
	"fmt"
	"io"
	"time"

	"github.com/hindcast/hindcast/internal/arena/app"
	"github.com/hindcast/hindcast/internal/arena/shell"
)

// A window is the game, made to quit on a signal and, if asked, to report its status.
type window struct {
	*app.App
	host      shell.Host
	done      <-chan struct{}
	status    io.Writer
	statusDue time.Time
}

func (w *window) Start(h shell.Host) error {
	w.host = h
	return w.App.Start(h)
}

func (w *window) Idle(now time.Time) time.Time {
	select {
	case <-w.done:
		w.host.Quit()
	default:
	}
	if w.status != nil && now.After(w.statusDue) {
		w.statusDue = now.Add(100 * time.Millisecond)
		fmt.Fprintln(w.status, w.Status().JSON())
	}
	return w.App.Idle(now)
}
