package cli

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast/ticket"
)

func FuzzConfig(f *testing.F) {
	f.Add([]byte("bots = 2\norigin = ['a']\ndrain = '1s'\nagones = true"))
	f.Fuzz(func(_ *testing.T, text []byte) {
		s, flags := serveSettings{tool: new(tool), from: origins{}}, pflag.NewFlagSet("", pflag.ContinueOnError)
		if s.define(flags); applyConfig(flags, "fuzz", text, s.from) == nil {
			_ = s.validate()
		}
	})
}

func TestAServerKeepsAFileThatAppearedAfterItStarted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "match.hcr")
	r, err := newRecordings(path, slog.New(slog.DiscardHandler))
	if err != nil || os.WriteFile(path, []byte("precious"), 0o644) != nil {
		t.Fatal(err)
	}
	file, err := r.create("")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if text, _ := os.ReadFile(path); string(text) != "precious" || file.Name() == path {
		t.Errorf("it records to %s, and %s holds %q", file.Name(), path, text)
	}
}

func TestAnAddedCommandReadsDecimalsToo(t *testing.T) {
	root := Command(Game{Name: "game"})
	added := &cobra.Command{Use: "added", Run: func(*cobra.Command, []string) {}}
	count := added.Flags().Int("count", 0, "")
	root.AddCommand(added)
	root.SetArgs([]string{"added", "--count", "010"})
	Run(root)
	if *count != 10 {
		t.Errorf("010 is %d", *count)
	}
}

func TestEveryKeyInAFileIsRead(t *testing.T) {
	_, first, _ := ticket.GenerateKey()
	private, second, _ := ticket.GenerateKey()
	path := filepath.Join(t.TempDir(), "keys.pem")
	for text, want := range map[string]int{string(first): 1, string(first) + string(second): 2, string(first) + string(private): 0, "": 0} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if keys, err := readPublicKeys(path); len(keys) != want || (err != nil) != (want == 0) {
			t.Errorf("read %d keys, want %d: %v", len(keys), want, err)
		}
	}
}
