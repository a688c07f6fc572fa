package main

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/agones"
	"github.com/hindcast/hindcast/ticket"
	"github.com/hindcast/hindcast/transport"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestTicketsFromAnAllocationOpenItsRoom(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	checker := must(ticket.NewChecker(ticket.Config{Keys: []ed25519.PublicKey{key.Public().(ed25519.PublicKey)}}))
	game, memory := hindcast.NewGame("test"), transport.NewMemory()
	rooms := must(hindcast.NewRooms(game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{memory}, Tickets: checker}, hindcast.RoomsConfig{}))

	var allocations atomic.Int32
	cluster := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var sent struct{ Kind string }
		if err := json.NewDecoder(r.Body).Decode(&sent); err != nil || sent.Kind != "GameServerAllocation" ||
			r.Header.Get("Authorization") != "Bearer test" || r.URL.Path != "/apis/allocation.agones.dev/v1/namespaces/games/gameserverallocations" {
			t.Errorf("%s was sent %+v: %v", r.URL, sent, err)
		}
		state := map[bool]string{true: "Allocated", false: "UnAllocated"}[allocations.Add(1) == 1]
		w.WriteHeader(http.StatusCreated)
		_, _ = fmt.Fprintf(w, `{"status": {"state": %q, "address": "192.0.2.1", "ports": [{"name": "game-tcp", "port": 7012}, {"name": "game-udp", "port": 7012}],
			"metadata": {"annotations": {%q: %q, %q: %q}}}}`, state, agones.KeyAnnotation, rooms.PublicKey(), agones.AudienceAnnotation, checker.Audience())
	}))
	defer cluster.Close()
	a := &allocator{api: cluster.URL, account: t.TempDir(), namespace: "games", fleet: "arena"}
	must(0, os.WriteFile(filepath.Join(a.account, "token"), []byte("test\n"), 0o600))
	must(0, os.WriteFile(filepath.Join(a.account, "ca.crt"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cluster.Certificate().Raw}), 0o600))
	must(0, a.trust())
	ask := func(body string, want int) []byte {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/match", strings.NewReader(body))
		r.Header.Set("Content-Type", "application/json")
		if (matches{a, key}).ServeHTTP(w, r); w.Code != want {
			t.Fatalf("%s got %d %s, want %d", body, w.Code, w.Body, want)
		}
		return w.Body.Bytes()
	}
	ask(`{"players": []}`, http.StatusBadRequest)
	var got match
	must(0, json.Unmarshal(ask(`{"players": ["a", "b"]}`, http.StatusOK), &got))
	ask(`{"players": ["c"]}`, http.StatusServiceUnavailable)

	invite := must(hindcast.ParseInvite(got.Invite))
	var clients []*hindcast.Client
	for _, token := range got.Tickets {
		clients = append(clients, must(hindcast.NewClient(game, hindcast.ClientConfig{Endpoint: memory.Dial(), Key: invite.Key,
			Ticket: func(context.Context) (string, error) { return token, nil }})))
	}
	for now, i := time.Now(), 0; i < 100; now, i = now.Add(10*time.Millisecond), i+1 {
		rooms.Update(now)
		for _, c := range clients {
			c.Update(now)
		}
	}
	if all := rooms.All(); invite.Addr != "192.0.2.1:7012" || len(all) != 1 || all[0].Name != invite.Room || rooms.Vitals().Players != 2 {
		t.Errorf("%v led %d players to %v", invite, rooms.Vitals().Players, all)
	}
}
