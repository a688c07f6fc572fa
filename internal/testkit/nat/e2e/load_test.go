//go:build netns && linux

package e2e

import (
	"flag"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/ice"
)

var load = flag.Bool("load", false, "measure the service with 1,000 idle hosts and 100 relayed players")

// numberAfter returns the number that follows a label in a text.
func numberAfter(t *testing.T, text []byte, err error, label string) float64 {
	t.Helper()
	_, rest, found := strings.Cut(string(text), "\n"+label)
	if err != nil || !found {
		t.Fatalf("no %s: %v", label, err)
	}
	number, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	if err != nil {
		t.Fatal(err)
	}
	return number
}

// All of this is on loopback, so that the tests' own tunnels are not what is measured.
func TestLoad(t *testing.T) {
	if !*load {
		t.Skip("needs -load")
	}
	const hosts, matches, each, span = 1000, 10, 10, 25 * time.Second
	service := start(t, "away", built("hindcast"), "rendezvous", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--max-hosts-per-ip", "2000")
	address, metrics := service.await("url:", 1), service.await("metrics:", 1)
	metric := func(name string) float64 {
		response, err := http.Get(metrics)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		return numberAfter(t, text, err, name+" ")
	}
	perSecond := func() (cpu, datagrams, bytes float64) {
		read := func() [3]float64 {
			return [3]float64{metric("process_cpu_seconds_total"), metric("hindcast_rendezvous_relayed_datagrams_total"), metric("hindcast_rendezvous_relayed_bytes_total")}
		}
		before := read()
		time.Sleep(span)
		after := read()
		return (after[0] - before[0]) / span.Seconds(), (after[1] - before[1]) / span.Seconds(), (after[2] - before[2]) / span.Seconds()
	}
	peakMB := func() float64 {
		text, err := os.ReadFile("/proc/" + strconv.Itoa(service.cmd.Process.Pid) + "/status")
		return numberAfter(t, text, err, "VmHWM:") * 1024 / 1e6
	}

	for range hosts {
		key, _ := hindcast.NewServerKey()
		host, err := ice.Listen(t.Context(), address, key, ice.HostConfig{})
		if err != nil {
			t.Fatal(err)
		}
		defer host.Close()
		time.Sleep(10 * time.Millisecond) // an address may ask 100 times a second
	}
	idle, _, _ := perSecond()
	t.Logf("%v idle hosts: %.0f MB at most, and %.2f%% of a core", metric("hindcast_rendezvous_hosts"), peakMB(), 100*idle)

	// The arena's server and bots would need more than two cores to send at their full rate.
	server := start(t, "away", built("beacon"), "serve", "--listen", "127.0.0.1:0", "--no-webtransport", "--rendezvous", address)
	bots := start(t, "away", built("beacon"), "bots", "--server", server.await("invite:", 1), "--relay-only", "--duration", "2m",
		"--players", strconv.Itoa(matches*each), "--rooms", strconv.Itoa(matches))
	bots.await("100 of 100 playing", 1)
	cpu, datagrams, bytes := perSecond()
	players := metric("hindcast_rendezvous_relayed")
	t.Logf("and %v relayed players: %.0f MB at most; each takes %.3f%% of a core, for %.0f datagrams and %.0f bytes a second",
		players, peakMB(), 100*(cpu-idle)/players, datagrams/players, bytes/players)
	t.Logf("the relay dropped %v datagrams", metric(`hindcast_rendezvous_dropped_datagrams_total{reason="overflowed"}`)+metric(`hindcast_rendezvous_dropped_datagrams_total{reason="over_quota"}`))
	if peakMB() > 200 || players != matches*each {
		t.Fail()
	}
}
