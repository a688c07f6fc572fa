package record_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/lab"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func tickOf(m *lab.Match) (tick int64) {
	m.Server.Inspect(func(v *hindcast.View) { tick = int64(v.Now()) })
	return tick
}

func TestACrashLosesUnderASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame()
		var file bytes.Buffer
		m := must(lab.New(g.Game, lab.Config{Link: rough}))
		must(m.Server.Record(&file))
		defer m.Server.Close()
		g.join(m, "red", nil)
		for range 20 {
			m.Run(330 * time.Millisecond)
			synctest.Wait()
			r := must(g.open(file.Bytes()))
			if r.Info().Complete {
				t.Fatal("it claims to be complete")
			}
			wantSame(t, r, tickOf(m)-30)
		}
	})
}

func TestAFullDiskStopsOnlyThatRecording(t *testing.T) {
	g := newGame()
	var full, whole bytes.Buffer
	m := must(lab.New(g.Game, lab.Config{}))
	recorder := must(m.Server.Record(writerFunc(func(p []byte) (int, error) {
		if room := 3000 - full.Len(); len(p) > room {
			return must(full.Write(p[:room])), syscall.ENOSPC
		}
		return full.Write(p)
	})))
	must(m.Server.Record(&whole))
	g.join(m, "red", nil)
	m.Run(20 * time.Second)
	<-recorder.Done()
	m.Run(time.Second)
	if err := m.Server.Close(); !errors.Is(recorder.Err(), syscall.ENOSPC) || !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("the errors are %v and %v", recorder.Err(), err)
	}
	wantSame(t, must(g.open(full.Bytes())), 30)
	wantSame(t, must(g.open(whole.Bytes())), 21*60)
}

func TestAStuckWriterHoldsUpNothing(t *testing.T) {
	for name, wait := range map[string]func(*lab.Match){
		"for too long":        func(*lab.Match) { time.Sleep(11 * time.Second) },
		"for too many blocks": func(m *lab.Match) { m.Run(40 * time.Minute) },
	} {
		synctest.Test(t, func(t *testing.T) {
			stuck := make(chan struct{})
			defer close(stuck)
			m := must(lab.New(newGame().Game, lab.Config{Server: hindcast.ServerConfig{TickRate: 10}}))
			recorder := must(m.Server.Record(writerFunc(func([]byte) (int, error) { <-stuck; return 0, io.ErrClosedPipe })))
			m.Run(time.Minute)
			if recorder.Err() != nil || tickOf(m) < 600 {
				t.Errorf("%s: at tick %d the error is %v", name, tickOf(m), recorder.Err())
			}
			wait(m)
			if recorder.Err() == nil || !strings.Contains(m.Server.Close().Error(), "stuck") {
				t.Errorf("%s: the error is %v", name, recorder.Err())
			}
		})
	}
}

func TestStopCompletesTheRecordingAndNotTheMatch(t *testing.T) {
	g := newGame()
	var file bytes.Buffer
	m := must(lab.New(g.Game, lab.Config{}))
	recorder := must(m.Server.Record(&file))
	m.Run(1100 * time.Millisecond)
	end, err := tickOf(m), recorder.Stop()
	m.Run(time.Second)
	if err = errors.Join(err, recorder.Stop(), m.Server.Close()); err != nil || tickOf(m) == end {
		t.Fatalf("at tick %d the error is %v", tickOf(m), err)
	}
	if info := must(g.open(file.Bytes())).Info(); !info.Complete || info.End != end {
		t.Errorf("the info is %+v, want an end at %d", info, end)
	}
}

func TestThePasswordIsNotRecorded(t *testing.T) {
	const name, password = "by-this-name", "open-sesame"
	var file bytes.Buffer
	m := must(lab.New(newGame().Game, lab.Config{Server: hindcast.ServerConfig{Password: password}}))
	must(m.Server.Record(&file))
	must(m.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{Name: name, Password: password}}))
	m.Run(400 * time.Millisecond)
	if err := m.Server.Close(); err != nil {
		t.Fatal(err)
	}
	header, start, frames, _ := record.Payloads(file.Bytes())
	if all := string(header) + string(start) + string(frames); !strings.Contains(all, name) || strings.Contains(all, password) {
		t.Errorf("want the name and not the password in %q", all)
	}
}

// BenchmarkTick shows what recording adds to a tick of a thousand moving entities.
func BenchmarkTick(b *testing.B) {
	for _, name := range []string{"plain", "recorded"} {
		b.Run(name, func(b *testing.B) {
			g := newGame()
			g.OnStart(func(t *hindcast.Tick) {
				for range 1000 {
					g.balls.Spawn(t, Ball{Age: 31})
				}
			})
			m := must(lab.New(g.Game, lab.Config{}))
			defer m.Server.Close()
			if name == "recorded" {
				must(m.Server.Record(io.Discard))
			}
			m.Run(5 * time.Second)
			b.ReportAllocs()
			for b.Loop() {
				m.Run(time.Second / 60)
			}
		})
	}
}
