package record_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/lab"
)

// recordInTurns plays a heist with an outage and a spectator, and starts a recording every so often.
func recordInTurns(t *testing.T, g *heist, n int) (files []*bytes.Buffer) {
	t.Helper()
	g.ServerStep(func(t *Tick) {
		if t.Now() == 500 {
			t.ViewAs(3, 2, hindcast.WithPrivate)
		}
	})
	m := must(lab.New(g.Game, lab.Config{Link: rough, Seed: 5, Server: hindcast.ServerConfig{Timeout: time.Second}}))
	g.join(m, hindcast.ClientConfig{}, nil)
	dropped := g.join(m, hindcast.ClientConfig{}, nil)
	g.join(m, hindcast.ClientConfig{}, nil)
	var recorders []*hindcast.Recorder
	for i := range n {
		if i == 10 {
			dropped.Outage(3 * time.Second)
		}
		files = append(files, new(bytes.Buffer))
		recorders = append(recorders, must(m.Server.Record(files[i])))
		m.Run(370 * time.Millisecond)
		if i >= 5 {
			if err := recorders[i-5].Stop(); err != nil {
				t.Fatal(err)
			}
		}
	}
	m.Run(2 * time.Second)
	if err := m.Server.Close(); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestARecordingFromMidMatchReruns(t *testing.T) {
	g := newHeist(0)
	var last int64
	for _, file := range recordInTurns(t, g, 30) {
		r := must(hindcast.OpenReplay(g.Game, bytes.NewReader(file.Bytes())))
		if info := r.Info(); info.Start <= last || !info.Complete || info.Library == "" {
			t.Errorf("after tick %d comes %+v", last, info)
		}
		last = r.Info().Start
		wantSame(t, r, 120)
	}
}

func TestAForgedCheckpointOrFrameDoesNotPanic(t *testing.T) {
	g := newHeist(0)
	file := must(record.Open(bytes.NewReader(recordInTurns(t, g, 8)[7].Bytes())))
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for range 100 {
		forged := record.Reforge(file, random.IntN(3)+1, func(payload []byte) { payload[random.IntN(len(payload))] = byte(random.IntN(256)) })
		r := must(hindcast.OpenReplay(g.Game, bytes.NewReader(forged)))
		if _, err := r.Verify(t.Context()); err != nil {
			refused++
		}
		for who := range hindcast.PlayerID(2) {
			for at := 0.5; at < 40; at += 9.7 {
				if v, err := r.View(float64(r.Info().Start)+at, who); err == nil {
					diary{}.write(g, v)
				}
			}
		}
	}
	if refused < 10 {
		t.Errorf("only %d forgeries were refused", refused)
	}
}

func TestASizeLimitCompletesTheRecording(t *testing.T) {
	const limit = 6000
	g := newGame()
	var file bytes.Buffer
	m := must(lab.New(g.Game, lab.Config{}))
	limited := must(m.Server.Record(&file, hindcast.SizeLimit(limit)))
	g.join(m, "red", nil)
	m.Run(30 * time.Second)
	if err := limited.Stop(); err != nil || !limited.Full() || file.Len() > limit || file.Len() < limit*3/4 {
		t.Errorf("it has %d bytes, full is %t, and the error is %v", file.Len(), limited.Full(), err)
	}
	r := must(g.open(file.Bytes()))
	if wantSame(t, r, 60); !r.Info().Complete {
		t.Error("it is not complete")
	}
	if err := must(m.Server.Record(io.Discard, hindcast.SizeLimit(100))).Stop(); err == nil || !strings.Contains(err.Error(), "no room") {
		t.Errorf("for a tiny limit the error is %v", err)
	}
}

func TestASizeLimitCutsOnlyARecordingThatWouldExceedIt(t *testing.T) {
	play := func(limit int) (size int, full bool) {
		g := newGame()
		var file bytes.Buffer
		m := must(lab.New(g.Game, lab.Config{}))
		recorder := must(m.Server.Record(&file, hindcast.SizeLimit(int64(limit))))
		g.join(m, "red", nil)
		m.Run(10 * time.Second)
		must(0, recorder.Stop())
		return file.Len(), recorder.Full()
	}
	whole, _ := play(0)
	if size, full := play(whole); size != whole || full {
		t.Errorf("with room for all %d bytes it has %d, and full is %t", whole, size, full)
	}
	if size, full := play(whole - 1); size >= whole || !full {
		t.Errorf("with a byte too few for %d it has %d, and full is %t", whole, size, full)
	}
}

// newDepot returns a match with so many vans at rest, and a hundred that move.
func newDepot(resting int) (*lab.Match, *hindcast.Game, *hindcast.Kind[Van]) {
	g := hindcast.NewGame("depot")
	vans := hindcast.NewKind[Van](g)
	g.OnStart(func(t *Tick) {
		for i := range resting + 100 {
			vans.Spawn(t, Van{Pos: geom.Vec2{X: float64(i)}})
		}
	})
	g.ServerStep(func(t *Tick) {
		for i := range 100 {
			vans.Edit(t, ID(1+i*(resting/100+1)), func(v *Van) { v.Pos.Y = float64(t.Now()) })
		}
	})
	return must(lab.New(g, lab.Config{})), g, vans
}

func TestRestTakesNoRoomBetweenKeyframes(t *testing.T) {
	grown := func(resting int) int {
		m, g, vans := newDepot(resting)
		var short, long bytes.Buffer
		first := must(m.Server.Record(&short))
		must(m.Server.Record(&long))
		if err := first.Stop(); err != nil {
			t.Fatal(err)
		}
		m.Run(1400 * time.Millisecond)
		if err := m.Server.Close(); err != nil {
			t.Fatal(err)
		}
		r := must(hindcast.OpenReplay(g, bytes.NewReader(long.Bytes())))
		for _, tick := range []float64{80, 3, 60, 59} {
			v := must(r.View(tick, 0))
			if van, _ := vans.Get(v, 1); van.Pos.Y != tick || vans.Len(v) != resting+100 {
				t.Errorf("tick %v has %d vans, the first %+v", tick, vans.Len(v), van)
			}
		}
		return len(record.Inflated(fileOf(r))) - len(record.Inflated(must(record.Open(bytes.NewReader(short.Bytes())))))
	}
	if few, many := grown(0), grown(4000); many > 3*few/2 {
		t.Errorf("the ticks take %d bytes, and %d with 4,000 more at rest", few, many)
	}
}

// BenchmarkRest shows what recording adds to a tick in which a hundred entities move, with 100,000 at rest and
// with none. Keyframes are counted in.
func BenchmarkRest(b *testing.B) {
	for _, c := range []struct {
		name     string
		resting  int
		recorded bool
	}{{"plain", 100_000, false}, {"recorded", 100_000, true}, {"recorded-with-none", 0, true}} {
		b.Run(c.name, func(b *testing.B) {
			m, _, _ := newDepot(c.resting)
			defer m.Server.Close()
			if c.recorded {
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
