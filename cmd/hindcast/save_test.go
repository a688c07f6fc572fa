package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/testkit/long"
)

// logged returns what the first group of a pattern matches in a daemon's log, in order.
func (d *daemon) logged(pattern string) (found []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(d.stderr.String(), -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return found
}

func TestInternetBotsResumeTheirSeatsAfterAKillAndARestart(t *testing.T) {
	long.Only(t)
	t.Parallel()
	flags := []string{"--save", filepath.Join(t.TempDir(), "world.save"), "--bots=1"}
	server := startServeDaemon(t, "127.0.0.1:0", flags...)
	bots := startDaemon(t, "bots", "--server", server.word("invite:"), "--players=8", "--frame-rate=30", "--duration=3m", "--json")
	server.awaitPlay(8, 0.5)
	saves := server.metric("hindcast_saves_total")
	server.await("a save of them all", func() bool { return server.metric("hindcast_saves_total") > saves+1 })
	seats := server.logged(`player joined" room="" (player=\d+ name=\S+)`)
	ticks := server.metric("hindcast_ticks_total")
	server.kill()

	for _, stop := range []string{"kill", "orderly stop"} {
		began := time.Now()
		server = startServeDaemon(t, server.addr, flags...)
		server.await("the players", func() bool { return len(server.logged(`(player resumed)`)) == len(seats) })
		t.Logf("after the %s all were back in %v; %v ticks had run, and it restored tick %s", stop, time.Since(began), ticks, server.logged(`restored" room="" tick=(\d+)`))
		if resumed := server.logged(`player resumed" room="" (player=\d+ name=\S+)`); !slices.Equal(resumed, seats) || len(seats) != 8 {
			t.Errorf("%q joined, and %q resumed", seats, resumed)
		}
		server.awaitPlay(8, 0.2)
		if stop == "kill" {
			server.check(server.cmd.Process.Signal(syscall.SIGTERM))
			server.check(server.cmd.Wait())
		}
	}
	bots.finish(8, 16)
	var report struct{ Resumed int }
	if err := json.NewDecoder(&bots.stdout).Decode(&report); report.Resumed != 16 {
		t.Errorf("the bots counted %d resumes: %v", report.Resumed, err)
	}
}

func TestASaveThatCannotBeRestoredStopsServeAndChangesNoFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "world.save")
	if err := os.WriteFile(path+".room-lobby", []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := runTool("serve", "--listen=127.0.0.1:0", "--save", path)
	left, _ := os.ReadDir(folder)
	if !strings.Contains(fmt.Sprint(err), "world.save.room-lobby cannot be restored") || len(left) != 1 {
		t.Errorf("the error is %v, and the folder has %v", err, left)
	}
}
