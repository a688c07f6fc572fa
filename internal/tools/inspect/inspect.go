// Package inspect serves a page that shows any game's recording, or its live match, without its rules.
//
// The page asks for one instant or one stretch at a time, so neither it nor this package holds more of a
// long recording than of a short one. Its script is built from the TypeScript in web/, and checked in.
package inspect

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"sync"
)

//go:embed page
var files embed.FS

// An Inspector is the page and what it asks for. It is safe for concurrent use.
type Inspector struct {
	picture Picture
	mux     *http.ServeMux

	mu    sync.Mutex
	rooms map[string]*Recording

	// Each has cursors of its own, so that a seek does not wait for a long stretch to be read.
	stage   desk[stage]
	scanner desk[scanner]
}

// New returns an inspector with nothing to show yet. The picture may be nil.
func New(picture Picture) *Inspector {
	in := &Inspector{picture: picture, mux: http.NewServeMux(), rooms: map[string]*Recording{}}
	in.stage.make = func(r *Recording) *stage { return newStage(r, in.picture) }
	in.scanner.make = newScanner
	page, _ := fs.Sub(files, "page") // the name is valid
	in.mux.Handle("GET /", http.FileServerFS(page))
	in.mux.HandleFunc("GET /rooms", func(w http.ResponseWriter, _ *http.Request) { send(w, in.roomNames()) })
	route(in, "info", &in.stage, (*stage).info)
	route(in, "instant", &in.stage, (*stage).instant)
	route(in, "stretch", &in.scanner, (*scanner).stretch)
	route(in, "shot", &in.scanner, (*scanner).shot)
	route(in, "next", &in.scanner, (*scanner).nextShot)
	return in
}

// Show adds a recording under the name of its room, and returns a function that takes it away.
func (in *Inspector) Show(room string, r *Recording) (remove func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.rooms[room] = r
	return func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		if in.rooms[room] == r { // a new match may have taken the name
			delete(in.rooms, room)
		}
	}
}

func (in *Inspector) roomNames() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return append([]string{}, slices.Sorted(maps.Keys(in.rooms))...)
}

func (in *Inspector) room(name string) *Recording {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.rooms[name]
}

func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	in.mux.ServeHTTP(w, r)
}

// A desk is a reader of whichever recording was last asked about, for one request at a time.
type desk[T stage | scanner] struct {
	make   func(*Recording) *T
	mu     sync.Mutex
	of     *Recording
	reader *T
}

var errNotStarted = errors.New("the match has yet to start")

// route answers one sort of question, as JSON.
func route[T stage | scanner, A answer](in *Inspector, name string, d *desk[T], ask func(*T, context.Context, question) (A, error)) {
	in.mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) {
		q, err := parseQuestion(r.URL.Query())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		recording := in.room(q.room)
		if recording == nil {
			http.Error(w, "no match is running in that room", http.StatusNotFound)
			return
		}
		var a A
		err = d.read(recording, func(reader *T) (err error) {
			a, err = ask(reader, r.Context(), q)
			return err
		})
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		send(w, a)
	})
}

func (d *desk[T]) read(r *Recording, f func(*T) error) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	r.mu.RLock()
	defer r.mu.RUnlock()
	// A forged file can pass its checksums with rows that no server wrote, and a game's picture can fail.
	defer func() {
		if cause := recover(); cause != nil {
			d.of = nil
			err = fmt.Errorf("this part of the recording cannot be shown: %v", cause)
		}
	}()
	if r.file == nil {
		return errNotStarted
	}
	if d.of != r {
		d.reader = d.make(r)
		d.of = r
	}
	return f(d.reader)
}

// An answer is something that the page is sent. web/api.ts has the same types.
type answer interface {
	[]string | info | instant | stretch | shotDetail | nextShot
}

func send[A answer](w http.ResponseWriter, a A) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(a) // the page has gone
}
