package main

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/ticket"
)

var goodName = regexp.MustCompile(`^[a-z0-9_-]{1,24}$`)

// An api serves the accounts. Each request gives a name and a password by HTTP's basic authentication.
type api struct {
	db       *database
	issuer   ed25519.PrivateKey
	audience string
	invite   hindcast.Invite
}

// A pass is all that a client needs to join.
type pass struct {
	Invite string `json:"invite"`
	Ticket string `json:"ticket"`
}

func newAPI(db *database, issuer ed25519.PrivateKey, audience string, invite hindcast.Invite) http.Handler {
	a, mux := api{db, issuer, audience, invite}, http.NewServeMux()
	mux.HandleFunc("POST /accounts", a.register)
	mux.HandleFunc("POST /tickets", a.signedIn(a.issue))
	mux.HandleFunc("GET /me", a.signedIn(a.show))
	return mux
}

func (a api) register(w http.ResponseWriter, r *http.Request) {
	name, password, _ := r.BasicAuth()
	if !goodName.MatchString(name) || len(password) < 8 || len(password) > 72 {
		http.Error(w, "give a name of 1 to 24 of a-z, 0-9, _ and -, and a password of 8 to 72 bytes", http.StatusBadRequest)
		return
	}
	if err := a.db.register(r.Context(), name, password); err != nil {
		fail(w, err)
		return
	}
	w.WriteHeader(http.StatusCreated)
}

func (a api) signedIn(next func(w http.ResponseWriter, r *http.Request, id int64)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, password, _ := r.BasicAuth()
		id, err := a.db.signIn(r.Context(), name, password)
		if err != nil {
			fail(w, err)
			return
		}
		next(w, r, id)
	}
}

func (a api) issue(w http.ResponseWriter, r *http.Request, id int64) {
	name, _, _ := r.BasicAuth()
	invite := a.invite
	invite.Room = r.URL.Query().Get("room")
	token, err := ticket.Issue(a.issuer, ticket.Claims{Identity: strconv.FormatInt(id, 10), Name: name, Room: invite.Room,
		Audience: a.audience, Expires: time.Now().Add(5 * time.Minute)})
	if err != nil { // only the room is the caller's choice
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	answer(w, pass{invite.String(), token})
}

func (a api) show(w http.ResponseWriter, r *http.Request, id int64) {
	account, err := a.db.account(r.Context(), id)
	if err != nil {
		fail(w, err)
		return
	}
	answer(w, account)
}

func answer[T pass | account](w http.ResponseWriter, v T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(v) // it fails only if the caller has gone
}

func fail(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, errSignIn):
		http.Error(w, err.Error(), http.StatusUnauthorized)
	case errors.Is(err, errNameTaken):
		http.Error(w, err.Error(), http.StatusConflict)
	default:
		slog.Error("request failed", "error", err)
		http.Error(w, "try again later", http.StatusServiceUnavailable)
	}
}
