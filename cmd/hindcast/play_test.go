package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
)

func TestPlayPrintsItsURLAndInviteAndStopsCleanly(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	recording := filepath.Join(t.TempDir(), "match.hcr")
	cmd := rootCommand()
	cmd.SetArgs([]string{"play", "--listen", "127.0.0.1:0", "--link", "rtt=200ms", "--no-open", "--record", recording})
	cmd.SetOut(stdout)
	cmd.SetErr(io.Discard)
	ended := make(chan error, 1)
	go func() {
		defer stdout.Close()
		ended <- cmd.ExecuteContext(ctx)
	}()

	lines := bufio.NewScanner(printed)
	lines.Scan()
	url := lines.Text()
	lines.Scan()
	if invite, err := hindcast.ParseInvite(lines.Text()); err != nil || invite.Key == "" || url != "http://"+invite.Addr+"/" {
		t.Fatalf("printed %q and %q: %v", url, lines.Text(), err)
	}
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); !strings.Contains(string(page), "<canvas") {
		t.Errorf("the page is %q", page)
	}
	interrupt()
	if err := <-ended; err != nil {
		t.Errorf("an interrupt gave %v", err)
	}
	wantReplays(t, recording, 0)
}

func TestPlayNamesAWrongValue(t *testing.T) {
	for flag, word := range map[string]string{"--bots=-1": "--bots", "--link=rtt=soon": "rtt", "--listen=7777": "host and port"} {
		cmd := rootCommand()
		cmd.SetArgs([]string{"play", "--no-open", flag})
		if err := cmd.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%s gave %v", flag, err)
		}
	}
}
