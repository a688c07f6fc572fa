package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast/agones"
)

// A fleet stands in for Agones's allocator, which gives a server out once in each batch.
type fleet struct {
	mu    sync.Mutex
	free  []int // places, by server
	given []time.Time
}

func (f *fleet) RoundTrip(*http.Request) (*http.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	state, thisBatch := "UnAllocated", time.Now().Truncate(batch)
	for i := range f.free {
		if f.free[i] > 0 && !f.given[i].Equal(thisBatch) {
			f.free[i]--
			state, f.given[i] = "Allocated", thisBatch
			break
		}
	}
	answer := fmt.Sprintf(`{"status": {"state": %q, "address": "192.0.2.1", "ports": [{"name": "game-udp", "port": 7012}],
		"metadata": {"annotations": {%q: "key", %q: "audience"}}}}`, state, agones.KeyAnnotation, agones.AudienceAnnotation)
	return &http.Response{StatusCode: http.StatusCreated, Body: io.NopCloser(strings.NewReader(answer))}, nil
}

func TestCallsThatComeTogetherAllGetAServer(t *testing.T) {
	for places, want := range map[int]int{20: 10, 3: 6} {
		synctest.Test(t, func(t *testing.T) {
			a := &allocator{api: "http://stand-in", client: http.Client{Transport: &fleet{free: []int{places, places}, given: make([]time.Time, 2)}}}
			var calls sync.WaitGroup
			for range 10 {
				calls.Go(func() { _, _, _ = a.allocate(t.Context()) })
			}
			began := time.Now()
			calls.Wait()
			if got := a.granted.Load(); got != int64(want) || time.Since(began) > 4*time.Second {
				t.Errorf("with %d places %d calls succeeded, in %v", 2*places, got, time.Since(began))
			}
		})
	}
}

func TestTheManifestsSuitAgonesAndKubernetes(t *testing.T) {
	for _, c := range []struct {
		file, pattern string
		want          bool
	}{
		{"fleet.yaml", `(?m)^\s*replicas:`, false},
		{"fleet.yaml", `(?m)^  allocationOverflow:.*\n    labels:\n      ` + retiredLabel + `:`, true},
		{"backend.yaml", `defaultMode: 0440`, true},
		{"backend.yaml", `fsGroup: 65532`, true},
		{"Containerfile", `(?m)^ENV HINDCAST_DEFAULTS=\S+$`, true},
		{"Containerfile", `HINDCAST_[^D]`, false},
		{"Containerfile", `(?m)^RUN \.ci/licences /out/`, true},
		{"../.goreleaser.yaml", `(?s)- \.ci/licences licences\n.*files: \[.*\blicences\]`, true},
		{"defaults.toml", `drain = "[1-7]s"`, true}, // docker stop allows 10
	} {
		if regexp.MustCompile(c.pattern).Match(must(os.ReadFile("../"+c.file))) != c.want {
			t.Errorf("whether %s matches %s is not %v", c.file, c.pattern, c.want)
		}
	}
}

func TestTheImageIsSentItsSourcesAndNoKeys(t *testing.T) {
	rules := regexp.MustCompile(`(?m)^[^#\n].*`).FindAllString(string(must(os.ReadFile("../../.dockerignore"))), -1)
	if rules[0] != "*" {
		t.Fatalf("the first rule is %q, and should leave everything out", rules[0])
	}
	sent := func(file string) bool {
		return slices.ContainsFunc(rules[1:], func(rule string) bool {
			if name, anywhere := strings.CutPrefix(rule, "!**/"); anywhere {
				return must(path.Match(name, path.Base(file)))
			}
			return rule == "!"+file || strings.HasPrefix("!"+file, rule+"/")
		})
	}
	list := exec.Command("go", "list", "-f", `{{range .EmbedFiles}}{{$.ImportPath}}/{{.}} {{end}}`, "./cmd/...", "./cli/...", "./internal/arena/...", "./internal/tools/...", "./panel/...")
	list.Dir = "../.."
	for _, file := range append(strings.Fields(string(must(list.Output()))), "go.mod", "go.sum", "server.go", "LICENSE", ".ci/licences", "deploy/defaults.toml") {
		if file = strings.TrimPrefix(file, "github.com/hindcast/hindcast/"); !sent(file) {
			t.Errorf("the build needs %s", file)
		}
	}
	for _, file := range []string{"server.key", "deploy/ticket.pem", "serve.toml", ".env", ".git/config", "match.hindcast", "world.save"} {
		if sent(file) {
			t.Errorf("%s would be in the build's cache", file)
		}
	}
}
