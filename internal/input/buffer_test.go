package input

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
)

var rewrite = flag.Bool("rewrite", false, "write what happens into the transcripts in testdata")

const rate clock.Rate = 10

type button struct{ Down bool }

func controls(t *testing.T) *schema.Layout {
	t.Helper()
	type keys struct {
		Move   int8
		Weapon int8 `net:"keep"`
		Fire   button
	}
	l, err := schema.Parse(reflect.TypeFor[keys](), schema.Input, schema.Special{Button: reflect.TypeFor[button]()})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// evenSnapshots is a client that has taken the snapshot of every even tick up to this one.
type evenSnapshots int64

func (s evenSnapshots) Acknowledged() int64  { return int64(s) }
func (s evenSnapshots) Held(tick int64) bool { return tick <= int64(s) && tick%2 == 0 }

// A bufferScript runs 10 ticks a second, and holds input for two.
type bufferScript struct {
	buffer *Buffer
	check  *ViewCheck
	bundle Bundle
	ran    int64
}

func (s *bufferScript) do(t *testing.T, line string) string {
	t.Helper()
	var a, b, c int64
	is := func(format string, args ...any) bool {
		_, err := fmt.Sscanf(line+";", format+";", args...)
		return err == nil
	}
	switch {
	case is("command %d move %d weapon %d", &a, &b, &c):
		s.bundle.Commands = append([]Command{{Tick: a, Row: []int64{b, c, 0}}}, s.bundle.Commands...)
	case is("presses %d to %d at %d", &a, &b, &c):
		for n := a; n <= b; n++ {
			s.bundle.Presses = append(s.bundle.Presses, Press{Number: n, Tick: c, ViewTime: ViewTime{Own: clock.At(c-1) - 1}})
		}
	case line == "invalid":
		s.bundle.Invalid = true
	case line == "deliver":
		first, fault := s.buffer.Add(&s.bundle, s.ran, s.check)
		s.bundle = Bundle{}
		out := fmt.Sprintf("\tfirst new tick %d", first)
		for bit, name := range map[Fault]string{OutOfRange: "out of range", TooEarly: "too early", TooMany: "too many", FalseView: "false view"} {
			if fault == bit {
				return out + ", " + name + "\n"
			}
		}
		if fault != 0 {
			out += fmt.Sprintf(", faults %b", fault)
		}
		return out + "\n"
	case is("run %d", &a):
		var out strings.Builder
		for range a {
			out.WriteString(s.tick())
		}
		return out.String()
	case line == "restart":
		s.buffer.Restart()
	case line == "void":
		s.buffer.Void()
	case line != "" && line[0] != '#':
		t.Fatalf("no such step: %q", line)
	}
	return ""
}

func (s *bufferScript) tick() string {
	s.ran++
	c, presses, missing := s.buffer.Next(s.ran, s.check)
	out := fmt.Sprintf("\ttick %d: move %d weapon %d", c.Tick, c.Row[0], c.Row[1])
	if missing {
		out += ", guessed"
	}
	if n := len(presses); n > 0 {
		out += fmt.Sprintf(", presses %d to %d", presses[0].Number, presses[n-1].Number)
	}
	for _, p := range presses {
		if p.Button < 0 {
			out += fmt.Sprintf(", %d matches no button", p.Number)
		}
	}
	return out + "\n"
}

// In a transcript the lines at the margin are the script, and the indented ones are what came of it.
func TestBufferTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no transcripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s := bufferScript{buffer: NewBuffer(controls(t), rate, 200*time.Millisecond), check: NewViewCheck(rate, 0, evenSnapshots(0))}
			var got strings.Builder
			for line := range strings.Lines(string(want)) {
				if line[0] != '\t' {
					got.WriteString(line + s.do(t, strings.TrimSpace(line)))
				}
			}
			if *rewrite {
				if err := os.WriteFile(path, []byte(got.String()), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if got.String() != string(want) {
				t.Errorf("it now reads as follows; -rewrite accepts that\n%s", &got)
			}
		})
	}
}
