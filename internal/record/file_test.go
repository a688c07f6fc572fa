package record_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/lab"
)

var writeSample = flag.Bool("write-sample", false, "write the sample of a new format version or sim.Revision to testdata")

// current stands for the sample that must re-run, which shows that sim.Revision need not be raised. Each version's
// own sample is never written again.
const current = 0

func samplePath(version int) string {
	if version == current {
		return "testdata/current.hex"
	}
	return fmt.Sprintf("testdata/version%d.hex", version)
}

func sample(version int) []byte {
	return must(hex.DecodeString(strings.ReplaceAll(strings.ReplaceAll(string(must(os.ReadFile(samplePath(version)))), "\r", ""), "\n", "")))
}

func TestEveryVersionOpens(t *testing.T) {
	g := newGame()
	if *writeSample {
		var text []byte
		for line := range slices.Chunk(g.play(t, lab.Config{Link: "rtt=60ms,loss=5%", Seed: 1}, 3*time.Second), 48) {
			text = append(hex.AppendEncode(text, line), '\n')
		}
		if err := os.WriteFile(samplePath(current), text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	wantSame(t, must(g.open(sample(current))), 180)
	for version := 1; version <= record.Version; version++ {
		r := must(g.open(sample(version)))
		if _, err := r.Verify(t.Context()); !errors.Is(err, hindcast.ErrOtherLibrary) {
			t.Errorf("re-running version %d gives %v, want ErrOtherLibrary", version, err)
		}
		v := must(r.View(170.5, 0))
		_, runner := g.runners.OwnedBy(v, 1)
		want := map[int]string{
			1: "{ 60 0 180 true } {{1.6875 0 1} {108.4515380859375 0} red -29.857421875 991 7} 25",
			2: "{ 60 0 180 true } {{1.9375 0 1} {108.4515380859375 0} red -24.169921875 991 925} 25",
			3: "{ 60 0 180 true (devel)} {{1.9375 0 1} {108.4515380859375 0} red -24.169921875 991 925} 25",
		}[version]
		if got := fmt.Sprint(r.Info(), runner, g.field.Built(v)); got != want {
			t.Errorf("version %d has\n%s, want\n%s", version, got, want)
		}
	}
}

func TestACutFileOpensAsFarAsItGoes(t *testing.T) {
	g, file := newGame(), sample(current)
	end := int64(-1)
	for n := 0; n < len(file); n += 7 {
		r, err := g.open(file[:n])
		if err != nil {
			if end >= 0 {
				t.Fatalf("%d bytes give %v, and fewer opened", n, err)
			}
			continue
		}
		zeroed, err := g.open(append(bytes.Clone(file[:n]), make([]byte, 5000)...))
		if r.Info().End < end || r.Info().Complete || err != nil && !errors.Is(err, hindcast.ErrDamaged) || err == nil && zeroed.Info().End < r.Info().End {
			t.Fatalf("%d bytes give %+v, and with zeros after them %v", n, r.Info(), err)
		}
		if r.Info().End > end {
			end = r.Info().End
			wantSame(t, r, end)
		}
	}
	if end < 150 {
		t.Errorf("the longest cut file ends at tick %d", end)
	}
	if _, err := g.open(append(bytes.Clone(file[:len(file)/2]), make([]byte, 5000)...)); err != nil {
		t.Errorf("a file that ends in zeros gives %v", err)
	}
}

func TestEveryDamagedByteIsFound(t *testing.T) {
	g, file := newGame(), sample(current)
	for i := range file {
		file[i] ^= 0x10
		_, err := g.open(file)
		if file[i] ^= 0x10; err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Fatalf("with byte %d changed the error is %v", i, err)
		}
	}
	_, err := g.open(slices.Delete(bytes.Clone(file), len(file)/2, len(file)/2+3))
	advice := regexp.MustCompile(`cut the file to (\d+) bytes`).FindStringSubmatch(fmt.Sprint(err))
	if !errors.Is(err, hindcast.ErrDamaged) || advice == nil {
		t.Fatalf("the error is %v", err)
	}
	wantSame(t, must(g.open(file[:must(strconv.Atoi(advice[1]))])), 30)
}

func TestOtherFilesAreNamed(t *testing.T) {
	newer := sample(current)
	newer[12]++
	for want, file := range map[string][]byte{"empty": nil, "not a Hindcast recording": []byte("t_ms,rtt_ms\n0,20\n"), "format version": newer} {
		if _, err := newGame().open(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestAForgedFrameTakesBoundedMemory(t *testing.T) {
	header, start, _, _ := record.Payloads(sample(current))
	// A role, no flags, happenings or turns, and 262,144 rewinds that each claim as many picks.
	frame := append([]byte{1, 0, 0, 0, 0x80, 0x80, 0x10}, bytes.Repeat([]byte{0, 0x80, 0x80, 0x10}, 1<<18)...)
	r := must(newGame().open(record.Forge(header, start, frame, 1)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := r.View(1, 0)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, hindcast.ErrDamaged) || used > 64<<20 {
		t.Errorf("it took %d bytes, and the error is %v", used, err)
	}
}

// use does all that can be done with a file, which may fail and must not panic.
func use(t *testing.T, g *game, file []byte) {
	r, err := g.open(file)
	if err != nil {
		return
	}
	_, _ = r.Verify(t.Context())
	for who := range hindcast.PlayerID(2) {
		for at := 0.5; at < 40; at += 9.7 {
			v, err := r.View(at+float64(r.Info().Start), who)
			if err != nil {
				break
			}
			for range g.runners.All(v) {
			}
			for range g.bangs.All(v) {
			}
			for range g.chat.All(v) {
			}
		}
	}
}

func FuzzFile(f *testing.F) {
	g := newGame()
	f.Add(sample(current))
	f.Fuzz(func(t *testing.T, file []byte) { use(t, g, file) })
}

// FuzzPayloads gets past the checksums, as a forger would.
func FuzzPayloads(f *testing.F) {
	g := newGame()
	var file bytes.Buffer
	m := must(lab.New(g.Game, lab.Config{Link: "rtt=20ms"}))
	must(m.Server.Record(&file))
	for range 2 {
		must(m.Join(lab.PlayerConfig{FrameRate: 30, Frame: func(p *lab.Player, _ *hindcast.View) {
			_ = g.say.Send(p.Client, Words{"hi"}) // until it is connected
			g.input.Report(p.Client, p.Now(), func(in *Controls) { in.Fire.Set(!in.Fire.Held()); in.Throw.Set(true) })
		}}))
	}
	m.Run(330 * time.Millisecond)
	if err := m.Server.Close(); err != nil {
		f.Fatal(err)
	}
	header, start, frames, ticks := record.Payloads(file.Bytes())
	f.Add(header, start, frames, ticks)
	f.Fuzz(func(t *testing.T, header, start, frames []byte, ticks uint16) {
		use(t, g, record.Forge(header, start, frames, ticks))
	})
}
