package agones

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"
)

const (
	callTimeout = 2 * time.Second
	// maxObjectBytes is four times what Kubernetes allows an object's annotations.
	maxObjectBytes = 1 << 20
)

// The states of a GameServer that matter here.
const (
	stateReady     = "Ready"
	stateAllocated = "Allocated"
	stateShutdown  = "Shutdown"
)

type gameServer struct {
	Meta struct {
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"object_meta"`
	Status struct {
		State   string `json:"state"`
		Address string `json:"address"`
		Ports   []struct {
			Name string `json:"name"`
			Port int    `json:"port"`
		} `json:"ports"`
	} `json:"status"`
}

// A body is the JSON body of any call to the sidecar. The zero body is the empty object.
type body struct {
	Key   string `json:"key,omitempty"`
	Value string `json:"value,omitempty"`
	Count string `json:"count,omitempty"` // 64-bit integers are strings
}

type sidecar struct {
	url    string
	client http.Client
	log    *slog.Logger

	mu      sync.Mutex
	failing map[string]bool // by path
}

// call reports whether the sidecar accepted a request.
func (s *sidecar) call(ctx context.Context, method, path string, b body) bool {
	text, _ := json.Marshal(b) // strings always marshal
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := s.exchange(limited, method, path, text, func(r io.Reader) error {
		_, err := io.Copy(io.Discard, io.LimitReader(r, maxObjectBytes))
		return err
	})
	s.note(ctx, path, err)
	return err == nil
}

// watch yields the GameServer as it is now and at each change, until the stream breaks.
func (s *sidecar) watch(ctx context.Context, yield func(gameServer)) {
	const current, stream = "/gameserver", "/watch/gameserver"
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var now gameServer
	err := s.exchange(limited, http.MethodGet, current, nil, func(r io.Reader) error {
		return json.NewDecoder(io.LimitReader(r, maxObjectBytes)).Decode(&now)
	})
	s.note(ctx, current, err)
	if err != nil {
		return
	}
	yield(now)
	s.note(ctx, stream, s.exchange(ctx, http.MethodGet, stream, nil, func(r io.Reader) error {
		return readStream(r, func(g gameServer) {
			s.note(ctx, stream, nil)
			yield(g)
		})
	}))
}

// readStream reads one object a line, and returns why there are no more.
func readStream(r io.Reader, yield func(gameServer)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxObjectBytes)
	for lines.Scan() {
		var line struct {
			Result *gameServer `json:"result"`
		}
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if json.Unmarshal(lines.Bytes(), &line) != nil || line.Result == nil {
			return fmt.Errorf("the stream said %.200q", lines.Bytes())
		}
		yield(*line.Result)
	}
	return errors.Join(errors.New("the stream ended"), lines.Err())
}

func (s *sidecar) exchange(ctx context.Context, method, path string, text []byte, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return fmt.Errorf("%s: %s", response.Status, bytes.TrimSpace(why))
	}
	return read(response.Body)
}

// note logs when a path starts and stops failing, and not each retry.
func (s *sidecar) note(ctx context.Context, path string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil || s.failing[path] == (err != nil) {
		return
	}
	s.failing[path] = err != nil
	if err != nil {
		s.log.Warn("agones call failing", "path", path, "error", err.Error())
	} else {
		s.log.Info("agones call working", "path", path)
	}
}
