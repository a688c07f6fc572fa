package inspect

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/testkit/shooter"
	"github.com/hindcast/hindcast/lab"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func get[A answer](t testing.TB, in *Inspector, format string, args ...any) (a A) {
	t.Helper()
	w := httptest.NewRecorder()
	in.ServeHTTP(w, httptest.NewRequest(http.MethodGet, fmt.Sprintf(format, args...), nil))
	if w.Code != http.StatusOK || json.Unmarshal(w.Body.Bytes(), &a) != nil {
		t.Fatalf("%s: %d %.200s", fmt.Sprintf(format, args...), w.Code, w.Body)
	}
	return a
}

func inspectorOf(t testing.TB, recording []byte) *Inspector {
	t.Helper()
	r, err := Open("match.hcr", bytes.NewReader(recording))
	must(t, err)
	in := New(nil)
	in.Show("", r)
	return in
}

// awkward is a name that must stay text.
const awkward = `<img src=x onerror=alert(1)>`

type tanks map[hindcast.ID]shooter.Tank

type click struct {
	tick int64
	who  hindcast.PlayerID
}

// A fight is a match of the shooter, with its own books of what each click was judged on, and of each tick.
type fight struct {
	*lab.Match
	judged map[click]tanks
	after  map[int64]tanks
}

func newFight(t testing.TB, server hindcast.ServerConfig, to io.Writer) fight {
	t.Helper()
	g := shooter.New(shooter.Faults{})
	f := fight{judged: map[click]tanks{}, after: map[int64]tanks{}}
	copyOf := func(s hindcast.Source) tanks {
		all := tanks{}
		for id, tank := range g.Tanks.All(s) {
			all[id] = tank
		}
		return all
	}
	g.Tanks.ServerStep(func(t *hindcast.Tick, _ *shooter.Tank) {
		for press := range g.Input.Of(t).Fire.Presses() {
			f.judged[click{t.Now(), t.Who()}] = copyOf(t.Seen(press))
		}
	})
	g.ServerStep(func(t *hindcast.Tick) { f.after[t.Now()] = copyOf(t) })
	var err error
	f.Match, err = lab.New(g.Game, lab.Config{Link: "rtt=150ms,jitter=20ms,loss=10%", Seed: 1, Server: server})
	must(t, err)
	_, err = f.Server.Record(to)
	must(t, err)
	bots := g.Bots(4)
	bots[1].Client.Name = awkward
	for _, bot := range bots {
		_, err := f.Join(bot)
		must(t, err)
	}
	return f
}

func recordFight(t testing.TB, server hindcast.ServerConfig) (fight, *Inspector) {
	t.Helper()
	var recording bytes.Buffer
	f := newFight(t, server, &recording)
	f.Run(8 * time.Second)
	must(t, f.Server.Close())
	return f, inspectorOf(t, recording.Bytes())
}

// gap is the furthest that a tank is from its mark, in position or in degrees of aim.
func gap(marks []mark, want tanks) (most float64) {
	for id, tank := range want {
		i := slices.IndexFunc(marks, func(m mark) bool { return uint64(m.ID) == uint64(id) })
		if i < 0 {
			return math.Inf(1)
		}
		m := marks[i]
		most = max(most, math.Hypot(m.At[0]-tank.Pos.X, m.At[1]-tank.Pos.Y), math.Abs(math.Remainder(m.Aim[0]-tank.Aim.Yaw, 360))/4)
	}
	return most
}

// near is a little over one step of a position.
const near = 0.002

func TestEveryShotIsShownAsTheRulesJudgedIt(t *testing.T) {
	for name, c := range map[string]struct {
		server  hindcast.ServerConfig
		inexact string
	}{"exact": {}, "clamped": {hindcast.ServerConfig{MaxRewind: 100 * time.Millisecond}, "at the limit"}} {
		f, in := recordFight(t, c.server)
		shots := get[stretch](t, in, "/stretch?seconds=60").Shots
		apart := 0
		for click, want := range f.judged {
			i := slices.IndexFunc(shots, func(s shot) bool {
				return s.Tick == click.tick && uint32(s.Who) == uint32(click.who) && strings.Contains(s.Cause, "Fire")
			})
			if i < 0 {
				t.Fatalf("%s: %+v is not listed", name, click)
			}
			d := get[shotDetail](t, in, "/shot?tick=%d&number=%d", click.tick, shots[i].Number)
			if gap(d.Judged, want) > near || !strings.Contains(d.Shot.Inexact, c.inexact) {
				t.Errorf("%s: judged on %+v, and shown as %+v", name, want, d)
			}
			if gap(d.Real, f.after[click.tick-1]) > near {
				t.Errorf("%s: the world was %+v, and is shown as %+v", name, f.after[click.tick-1], d.Real)
			}
			if gap(d.Seen, want) > near {
				apart++
			}
		}
		if len(f.judged) < 40 || (apart > len(f.judged)/2) != (c.inexact != "") {
			t.Errorf("%s: of %d shots, %d were seen otherwise than judged", name, len(f.judged), apart)
		}
	}
}

func TestAnInstantAndAStretchHaveWhatHappened(t *testing.T) {
	f, in := recordFight(t, hindcast.ServerConfig{})
	const tick = 300
	marks := get[instant](t, in, "/instant?tick=%d", tick).Truth.Marks
	other := marks[slices.IndexFunc(marks, func(m mark) bool { return m.Kind == 0 && m.Owner == 2 })]
	for who, want := range map[int]string{1: "Fuel Thirst", 2: "Thirst"} {
		now := get[instant](t, in, "/instant?tick=%d&who=%d&entity=%d", tick, who, other.ID)
		var unsent []string
		for _, field := range now.Fields {
			if field.Screen == nil {
				unsent = append(unsent, field.Name)
			}
		}
		if gap(now.Truth.Marks, f.after[tick]) > near || gap(now.Screen.Marks, f.after[tick]) < 0.5 || now.BehindMs < 150 || strings.Join(unsent, " ") != want {
			t.Errorf("player %d: %+v", who, now)
		}
	}
	s := get[stretch](t, in, "/stretch?tick=%d&seconds=2&who=1&entity=%d", tick, other.ID)
	for i, at := range s.Ticks {
		if want := f.after[at][hindcast.ID(other.ID)].Pos.X; s.Lines[0][i] != want {
			t.Fatalf("at tick %d, Pos.X was %v, and is plotted as %v", at, want, s.Lines[0][i])
		}
	}
	if len(s.Ticks) != 121 || len(s.News) < 10 || s.News[0].Type != "Bang" {
		t.Errorf("%d ticks, and the news %+v", len(s.Ticks), s.News)
	}
}

// samples returns the stored recordings of every format, of games that this package has never seen.
func samples(t testing.TB) map[string][]byte {
	all := map[string][]byte{}
	for pattern, decode := range map[string]func(string) ([]byte, error){
		"../../testkit/format*/testdata/*.base64": base64.StdEncoding.DecodeString,
		"../../record/testdata/version*.hex":      hex.DecodeString,
	} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must(t, err)
			all[filepath.Base(path)], err = decode(strings.Join(strings.Fields(string(text)), ""))
			must(t, err)
		}
	}
	return all
}

func TestEveryFormatOpensWithoutItsRules(t *testing.T) {
	formats := map[int]bool{}
	for name, recording := range samples(t) {
		in := inspectorOf(t, recording)
		about := get[info](t, in, "/info")
		formats[about.Format] = true
		placed, shots := 0, 0
		for tick := about.FirstTick; tick <= about.FirstTick+about.Ticks; tick += 7 {
			for _, m := range get[instant](t, in, "/instant?tick=%d&who=1", tick).Truth.Marks {
				placed += len(m.At)
				get[instant](t, in, "/instant?tick=%d.5&who=2&entity=%d", tick, m.ID)
			}
		}
		for next := (nextShot{Tick: about.FirstTick}); !next.AtEnd; {
			next = get[nextShot](t, in, "/next?tick=%d", next.Tick)
			if next.Shot != nil {
				shots += len(get[shotDetail](t, in, "/shot?tick=%d&number=%d", next.Tick, next.Shot.Number).Judged)
				get[stretch](t, in, "/stretch?tick=%d&seconds=1&who=%d&entity=1", next.Tick, next.Shot.Who)
			}
		}
		t.Logf("%s: format %d, %v, %d placed, %d judged", name, about.Format, about.Kinds, placed, shots)
		if placed == 0 || name == "dedicated.base64" && shots == 0 {
			t.Errorf("%s shows %d positions, and %d entities in shots", name, placed, shots)
		}
	}
	if len(formats) < 3 {
		t.Errorf("only the formats %v were tried", formats)
	}
}

func TestABadQuestionIsNamed(t *testing.T) {
	in := inspectorOf(t, samples(t)["host.base64"])
	for path, want := range map[string]string{
		"/instant?tick=NaN": "tick must", "/instant?who=-1": "who must", "/stretch?seconds=1e9": "seconds must",
		"/shot?number=99": "no such shot", "/info?room=elsewhere": "no match",
	} {
		w := httptest.NewRecorder()
		in.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		if w.Code < 400 || !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s: %d %s", path, w.Code, w.Body)
		}
	}
}

func TestALiveMatchKeepsOnlyItsLastMinutes(t *testing.T) {
	type Clock struct{ Ticks int }
	game := hindcast.NewGame("clock")
	clocks := hindcast.NewKind[Clock](game)
	game.OnStart(func(t *hindcast.Tick) { clocks.Spawn(t, Clock{}) })
	clocks.Step(func(_ *hindcast.Tick, c *Clock) { c.Ticks++ })
	match, err := lab.New(game, lab.Config{Server: hindcast.ServerConfig{TickRate: 10}})
	must(t, err)
	live, in := NewLive(), New(nil)
	in.Show("", live.Recording)
	_, err = match.Server.Record(live)
	must(t, err)
	var held []int
	for minutes := 10; minutes <= 30; minutes += 10 {
		match.Run(10 * time.Minute)
		want := int64(minutes*600 - 10)
		for deadline := time.Now().Add(20 * time.Second); live.last() < want && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond) // for the recorder's goroutine
		}
		now := get[instant](t, in, "/instant?tick=%d&entity=1", want)
		oldest := get[instant](t, in, "/instant?tick=0&entity=1")
		if now.Fields[0].Truth != fmt.Sprint(want) || oldest.Fields[0].Truth != fmt.Sprint(oldest.First) || now.Last-now.First > 6000 {
			t.Fatalf("after %d minutes: %+v, and at the start %+v", minutes, now, oldest)
		}
		live.mu.Lock()
		held = append(held, len(live.tail.bytes))
		live.mu.Unlock()
	}
	must(t, match.Server.Close())
	if held[2] > held[0]*5/4 {
		t.Errorf("it held %v bytes", held)
	}
}

func (l *Live) last() int64 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.file == nil {
		return 0
	}
	return l.file.Last
}
