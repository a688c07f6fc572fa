package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/udp"
)

const (
	clientKeys = "players disconnects rtt_ms shots_fired corrections prediction_delta_max_m replayed_commands_mean commands_per_packet_mean " +
		"starved_frames_pct stale_ms_max look_latency_frames_max duplicate_spawns duplicate_events rocket_jumps down_bytes_per_s up_bytes_per_s packet_bytes_max"
	serverKeys = "shots_judged shots_refused shots_clamped hits_seen hits_confirmed hits_unseen hits_lost_undisturbed rewind_error_max_m " +
		"late_commands_pct added_delay_ms hits_in_cover_pct cover_ms_mean cover_ms_max"
)

func measure(t *testing.T, line string) (string, error) {
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetOut(&out)
	root.SetErr(io.Discard)
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

// figures runs a command, and checks that its report has some keys and lacks others.
func figures(t *testing.T, line, present, absent string) (string, map[string]float64) {
	t.Helper()
	text, err := measure(t, line)
	var values map[string]any
	if err == nil {
		err = json.Unmarshal([]byte(text), &values)
	}
	report := map[string]float64{}
	for key, value := range values {
		report[key], _ = value.(float64) // paths is no number
	}
	if err != nil {
		t.Fatal(err, text)
	}
	for _, key := range strings.Fields(present + " " + absent) {
		if _, has := report[key]; has != strings.Contains(present, key) {
			t.Errorf("has %s: %v", key, has)
		}
	}
	return text, report
}

func TestLabRepeatsByteForByte(t *testing.T) {
	const line = "lab --json --scenario brawl --players 4 --duration 6s --link rtt=80ms,jitter=10ms,loss=5% --start-tick 4294967200"
	first, report := figures(t, line, clientKeys+" "+serverKeys, "")
	again, _ := figures(t, line, "", "")
	other, _ := figures(t, line+" --seed 2", "", "")
	if first != again || first == other || report["shots_judged"] == 0 {
		t.Errorf("got\n%s\nthen\n%s\nand with another seed\n%s", first, again, other)
	}
}

func TestLabReportsTheWaitForTheNextSnapshot(t *testing.T) {
	text, r := figures(t, "lab --json --players 2 --duration 3s --snapshot-rate 20", "", "")
	if r["stale_ms_max"] < 33 || r["stale_ms_max"] > 34 {
		t.Error(text)
	}
}

func TestLabAndBotsNameABadFlag(t *testing.T) {
	for line, cause := range map[string]string{
		"lab --players 0": "--players", "lab --duration 0s": "--duration", "lab --tick-rate 9": "--tick-rate",
		"lab --snapshot-rate 61": "--snapshot-rate", "lab --command-rate 0": "--command-rate", "lab --frame-rate 0": "--frame-rate",
		"lab --mouse-rate -1": "--mouse-rate", "lab --max-rewind 3s": "--max-rewind", "lab --off rewind,gravity": "gravity",
		"lab --scenario chess": "chess", "lab --link rtt=soon": "soon", "lab --start-tick -1": "--start-tick",
		"sweep --losses 0,200 --duration 100h": "--losses", "sweep --pings 1s,-1s --duration 100h": "--pings",
		"sweep --svg absent/a.svg --duration 100h": "--svg", "lab --map 2": "--map",
		"bots": "--server", "bots --server nowhere": "--server", "bots --server 127.0.0.1:1 --rooms 9": "--rooms",
	} {
		if out, err := measure(t, line); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "\n") || out != "" {
			t.Errorf("%s: printed %q and failed with %v", line, out, err)
		}
	}
}

func TestBotsPlayOverUDP(t *testing.T) {
	socket, err := udp.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, err := hindcast.NewServer(rules.New(rules.Options{}).Game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{socket}, Password: "sesame"})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- server.Run(ctx) }()
	defer func() { stop(); <-done }()

	line := "bots --json --players 4 --duration 5s --link rtt=40ms --server " + hindcast.Invite{Addr: socket.Addr().String(), Key: server.PublicKey()}.String()
	if _, err := measure(t, line+" --password wrong"); err == nil || !strings.Contains(err.Error(), "password") {
		t.Errorf("with a wrong password: %v", err)
	}
	text, r := figures(t, line+" --password sesame", clientKeys, serverKeys)
	if r["players"] != 4 || r["disconnects"] != 0 || r["shots_fired"] == 0 || r["rtt_ms"] < 39 || r["packet_bytes_max"] == 0 {
		t.Error(text)
	}
}
