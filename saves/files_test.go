package saves

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var ctx = context.Background()

func open(t *testing.T) (f *Files, path string) {
	path = filepath.Join(t.TempDir(), "world.save")
	f = must(Open(path))
	t.Cleanup(func() { _ = f.Close() })
	return f, path
}

func TestAnyRoomsNameIsOneFileInTheFolder(t *testing.T) {
	f, path := open(t)
	rooms := []string{"", "lobby", "Lobby", "../../etc/passwd", `a\b:c`, "lobby.tmp", "%6Cobby", ".", strings.Repeat("é", 32)}
	for _, room := range rooms {
		must(0, f.Store(ctx, room, []byte("old")))
		must(0, f.Keep(ctx, room, "failed"))
		must(0, f.Store(ctx, room, []byte("of "+room)))
	}
	must(0, os.WriteFile(path+".room-lobby.tmp", []byte("cut short"), 0o600))
	all := must(f.Load(ctx))
	for _, room := range rooms {
		if string(all[room]) != "of "+room || string(must(os.ReadFile(Path(path, room)+".failed"))) != "old" || filepath.Dir(Path(path, room)) != filepath.Dir(path) {
			t.Errorf("room %q has %q at %s", room, all[room], Path(path, room))
		}
		if mode := must(os.Stat(Path(path, room))).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("the mode is %o", mode)
		}
		must(0, errors.Join(f.Delete(ctx, room), f.Delete(ctx, room), f.Keep(ctx, room, "older")))
	}
	if left := must(f.Load(ctx)); len(all) != len(rooms) || len(left) != 0 {
		t.Errorf("%d rooms were loaded, and %d after deleting them", len(all), len(left))
	}
}

func TestAWriteThatFailsLeavesTheLastSave(t *testing.T) {
	f, path := open(t)
	must(0, f.Store(ctx, "", []byte("good")))
	err := replace(path, func(to io.Writer) error {
		must(io.WriteString(to, "ha"))
		return errors.New("no space")
	})
	if _, left := os.Stat(path + ".tmp"); err == nil || left == nil || string(must(Read(path))[""]) != "good" {
		t.Errorf("the write gave %v, and left %q", err, must(Read(path)))
	}
}

func TestOneServerAtATime(t *testing.T) {
	f, path := open(t)
	if _, err := Open(path); !errors.Is(err, errInUse) {
		t.Errorf("a second got %v", err)
	}
	must(0, f.Close())
	must(0, must(Open(path)).Close())
}

func TestWhatIsNotAFileIsRefused(t *testing.T) {
	folder := t.TempDir()
	for path, want := range map[string]string{folder: "not a plain file", folder + "/": "file's name", "": "file's name"} {
		if _, err := Read(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v", path, err)
		}
	}
}
