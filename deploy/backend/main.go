// Command backend is an example of the service that stands between a matchmaker and an Agones fleet.
// For each match it allocates a server, names a room and issues a ticket to each player.
//
//	curl -H 'Content-Type: application/json' -d '{"players": ["id1", "id2"]}' http://127.0.0.1:8080/match
//
// It trusts whoever calls it. A real one must know who its players are.
package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"mime"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/hindcast/hindcast/ticket"
)

const (
	matchPlayers = 10
	// ticketLifetime is less than the two minutes for which an allocated server waits.
	ticketLifetime = 90 * time.Second
)

func main() {
	log.SetFlags(0)
	log.Fatal("backend: ", run())
}

func run() error {
	var a allocator
	listen := flag.String("listen", "127.0.0.1:8080", "`address` to serve at")
	keyPath := flag.String("key", "", "the private key `file` from hindcast ticket-key")
	flag.StringVar(&a.api, "api", "", "the Kubernetes API's `URL`, such as that of kubectl proxy")
	flag.StringVar(&a.account, "account", "", "a service account's `folder`, with its token and ca.crt")
	flag.StringVar(&a.namespace, "namespace", "default", "the fleet's namespace")
	flag.StringVar(&a.fleet, "fleet", "arena", "the fleet's name")
	flag.Parse()
	if *keyPath == "" || a.api == "" {
		return errors.New("-key and -api are required")
	}
	text, err := os.ReadFile(*keyPath)
	if err != nil {
		return err
	}
	key, err := ticket.ParsePrivateKey(text)
	err = errors.Join(err, a.trust())
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /match", matches{&a, key})
	return (&http.Server{Addr: *listen, Handler: mux, ReadTimeout: 10 * time.Second}).ListenAndServe()
}

type matches struct {
	servers *allocator
	key     ed25519.PrivateKey
}

type match struct {
	Invite string `json:"invite"`
	// Tickets are by player.
	Tickets map[string]string `json:"tickets"`
}

func (m matches) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Players []string `json:"players"`
	}
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // a page on another site cannot send JSON unasked
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 16<<10)).Decode(&request)
	if n := len(request.Players); err != nil || kind != "application/json" || n < 1 || n > matchPlayers ||
		slices.ContainsFunc(request.Players, func(id string) bool { return id == "" || len(id) > 128 }) {
		http.Error(w, `send {"players": [...]} as application/json, with 1 to 10 ids of 1 to 128 bytes`, http.StatusBadRequest)
		return
	}
	invite, audience, err := m.servers.allocate(r.Context())
	if err != nil {
		log.Print("allocate: ", err)
		http.Error(w, "no server is available; try again", http.StatusServiceUnavailable)
		return
	}
	invite.Room = rand.Text()
	answer := match{invite.String(), map[string]string{}}
	for _, id := range request.Players {
		claims := ticket.Claims{Identity: id, Room: invite.Room, Audience: audience, Expires: time.Now().Add(ticketLifetime)}
		answer.Tickets[id], err = ticket.Issue(m.key, claims)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // fails only if the caller has gone
}
