package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/agones"
)

const (
	// retiredLabel is put by fleet.yaml on the allocated servers of an older build.
	retiredLabel = "hindcast-retired"
	// batch is how often Agones gives out any one server.
	batch = 500 * time.Millisecond
)

var errNoServer = errors.New("no server has a match to spare")

// allocation asks for a server that is in use and has a match to spare, or else for a fresh one.
const allocation = `{
	"apiVersion": "allocation.agones.dev/v1",
	"kind": "GameServerAllocation",
	"spec": {
		"selectors": [
			{
				"matchLabels": {"agones.dev/fleet": %[1]q},
				"matchExpressions": [{"key": %[2]q, "operator": "DoesNotExist"}, {"key": %[3]q, "operator": "DoesNotExist"}],
				"gameServerState": "Allocated",
				"counters": {"matches": {"minAvailable": 1}}
			},
			{"matchLabels": {"agones.dev/fleet": %[1]q}, "gameServerState": "Ready"}
		],
		"counters": {"matches": {"action": "Increment", "amount": 1}}
	}
}`

// An allocator creates GameServerAllocations through the Kubernetes API.
type allocator struct {
	api, account, namespace, fleet string
	client                         http.Client
	granted                        atomic.Int64 // counts the allocations that succeeded
}

// trust has the allocator accept the cluster's certificate.
func (a *allocator) trust() error {
	if a.account == "" {
		return nil
	}
	text, err := os.ReadFile(filepath.Join(a.account, "ca.crt"))
	roots := x509.NewCertPool()
	if err == nil && !roots.AppendCertsFromPEM(text) {
		err = errors.New("ca.crt holds no certificate")
	}
	a.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	return err
}

// allocate asks until it is given a server. Calls that come together take turns, a batch apart, so it gives up
// only once three batches have passed in which no other call got one either.
func (a *allocator) allocate(ctx context.Context) (invite hindcast.Invite, audience string, err error) {
	granted := a.granted.Load()
	for idle := 0; ; idle++ {
		invite, audience, err = a.ask(ctx)
		if err == nil {
			a.granted.Add(1)
		} else if latest := a.granted.Load(); latest != granted {
			granted, idle = latest, 0
		}
		if !errors.Is(err, errNoServer) || idle == 3 {
			return invite, audience, err
		}
		select {
		case <-ctx.Done():
			return invite, "", ctx.Err()
		case <-time.After(batch):
		}
	}
}

func (a *allocator) ask(ctx context.Context) (invite hindcast.Invite, audience string, err error) {
	var answer struct {
		Status struct {
			State, Address string
			Ports          []struct {
				Name string
				Port int
			}
			Metadata struct{ Annotations map[string]string }
		}
	}
	text, err := a.post(ctx, fmt.Appendf(nil, allocation, a.fleet, agones.DrainingLabel, retiredLabel))
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	if err != nil {
		return invite, "", err
	}
	status := answer.Status
	if status.State != "Allocated" {
		return invite, "", fmt.Errorf("%w: the allocation is %q", errNoServer, status.State)
	}
	for _, p := range status.Ports {
		if p.Name == "game-udp" {
			invite.Addr = net.JoinHostPort(status.Address, strconv.Itoa(p.Port))
		}
	}
	invite.Key = hindcast.PublicKey(status.Metadata.Annotations[agones.KeyAnnotation])
	audience = status.Metadata.Annotations[agones.AudienceAnnotation]
	if invite.Addr == "" || invite.Key == "" || audience == "" {
		err = errors.New("the server lacks a port game-udp, a key or an audience; run it with --agones and --ticket-key")
	}
	return invite, audience, err
}

func (a *allocator) post(ctx context.Context, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	url := a.api + "/apis/allocation.agones.dev/v1/namespaces/" + a.namespace + "/gameserverallocations"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if a.account != "" {
		token, err := os.ReadFile(filepath.Join(a.account, "token")) // each time, since it is rotated
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+string(bytes.TrimSpace(token)))
	}
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s: %.300s", response.Status, text)
	}
	return text, err
}
