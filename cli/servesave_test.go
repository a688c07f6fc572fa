package cli_test

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/saves"
)

func TestACheckSaysHowManySavesItFound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.save")
	check := func(want string) {
		var log strings.Builder
		root := cli.Command(gallery())
		root.SetArgs([]string{"serve", "--check", "--log-format", "json", "--save", path})
		root.SetOut(io.Discard)
		root.SetErr(&log)
		if err := root.Execute(); err != nil || !strings.Contains(log.String(), want) {
			t.Errorf("the check gave %v and logged %q, want %s", err, log.String(), want)
		}
	}
	check(`"found":0`)

	store, err := saves.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	match, err := lab.New(gallery().Rules, lab.Config{Server: hindcast.ServerConfig{Saves: store}})
	if err != nil {
		t.Fatal(err)
	}
	match.Run(time.Second)
	if err := match.Server.Close(); err != nil {
		t.Fatal(err)
	}
	check(`"found":1`)
}
