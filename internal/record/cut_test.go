package record_test

import (
	"bytes"
	"encoding/binary"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/lab"
)

// filmed is a heist of three players, with the killcams that the first was sent.
type filmed struct {
	*heist
	clips     []*hindcast.Replay
	recording []byte
}

func film(t testing.TB, salt int64, link string, snapshotRate int) filmed {
	t.Helper()
	f := filmed{heist: newHeist(salt)}
	var file bytes.Buffer
	m := must(lab.New(f.Game, lab.Config{Link: link, Seed: 3}))
	must(m.Server.Record(&file))
	f.join(m, hindcast.ClientConfig{Name: "victim-name", Tuning: hindcast.Tuning{SnapshotRate: snapshotRate}}, func(v *View) {
		for caught, clip := range f.killcam.All(v) {
			if caught.By != 2 {
				t.Errorf("the header is %v", caught)
			}
			f.clips = append(f.clips, clip)
		}
	})
	f.join(m, hindcast.ClientConfig{Name: "killer-name"}, func(v *View) {
		for range f.killcam.All(v) {
			t.Error("another player was sent a killcam")
		}
	})
	f.join(m, hindcast.ClientConfig{Name: "other-name"}, nil)
	m.RunUntil(20*time.Second, func() bool { return tickOf(m) >= 870 })
	if err := m.Server.Close(); err != nil || len(f.clips) < 4 {
		t.Fatalf("%d killcams came, and the error is %v", len(f.clips), err)
	}
	f.recording = file.Bytes()
	return f
}

func fileOf(r *hindcast.Replay) *record.File {
	return (*record.File)(reflect.ValueOf(r).Elem().FieldByName("file").UnsafePointer())
}

func TestAKillcamShowsWhatHappened(t *testing.T) {
	f := film(t, 0, rough, 0)
	truth := must(hindcast.OpenReplay(f.Game, bytes.NewReader(f.recording)))
	wantSame(t, truth, 870)
	for _, clip := range f.clips {
		info := clip.Info()
		if start := max(info.End-120, info.End/mapEvery*mapEvery); info.End%caughtEvery != 0 || info.Start < start || info.End > caughtEvery && info.Start > start+6 {
			t.Errorf("a killcam runs from %d to %d, want from %d", info.Start, info.End, start)
		}
		if _, err := clip.Verify(t.Context()); err == nil {
			t.Error("a killcam was re-run")
		}
		chimes, departures := 0, map[hindcast.Departure]int{}
		for tick := info.Start; tick <= info.End; tick++ {
			v, whole := must(clip.View(float64(tick), 0)), must(truth.View(float64(tick), 0))
			f.wantThieves(t, v, whole)
			if f.floor.Get(v, 2, 0) != f.floor.Get(whole, 2, 0) || f.town.Built(v) != int(info.End/mapEvery) ||
				!maps.Equal(maps.Collect(f.darts.All(v)), maps.Collect(f.darts.All(whole))) {
				t.Fatalf("at tick %d the floor, the map or the darts differ", tick)
			}
			chimes += len(slices.Collect(f.chimes.All(v)))
			for _, why := range f.guards.Departures(v) {
				departures[why]++
			}
		}
		if chimes != int(info.End-info.Start) || departures[hindcast.Removed] > 0 || chimes > 100 && departures[hindcast.Hidden] == 0 {
			t.Errorf("%+v has %d chimes, and the guards' departures are %v", info, chimes, departures)
		}
		f.wantKillersScreen(t, clip, truth)
	}
}

func (f filmed) wantThieves(t *testing.T, v, whole *View) {
	t.Helper()
	for who := hindcast.PlayerID(1); who <= 2; who++ {
		id, want := f.thieves.OwnedBy(whole, who)
		got, _ := f.thieves.Get(v, id)
		want.Luck, want.Sum, got.Sum = 0, 0, 0
		for i := range want.Bag {
			want.Bag[i].Fake = 0
		}
		if who == 2 && id != 0 {
			want.Plan, want.Pin, want.Bag[0].Worth = 0, 0, 0
		}
		if !reflect.DeepEqual(got, want) || f.thieves.Parent(v, id) != f.thieves.Parent(whole, id) {
			t.Fatalf("at tick %v thief %d is\n%+v, want\n%+v", v.Now(), who, got, want)
		}
	}
}

func (f filmed) wantKillersScreen(t *testing.T, clip, truth *hindcast.Replay) {
	t.Helper()
	at := float64(clip.Info().End) - 10.5
	v, screen := must(clip.View(at, 2)), must(truth.View(at, 2))
	_, killer := f.thieves.OwnedBy(v, 2)
	_, want := f.thieves.OwnedBy(screen, 2)
	if v.Me() != 2 || v.RenderTime() != screen.RenderTime() || at-v.RenderTime() < 9 || killer.Pos != want.Pos {
		t.Errorf("at %v the killer is at %v and draws %v; want %v and %v", at, killer.Pos, v.RenderTime(), want.Pos, screen.RenderTime())
	}
}

func TestAKillcamHoldsNoSecret(t *testing.T) {
	f := film(t, 0, rough, 20)
	whole := must(record.Open(bytes.NewReader(f.recording)))
	recorded := record.Inflated(whole)
	var clips []byte
	for _, clip := range f.clips {
		clips = append(clips, record.Inflated(fileOf(clip))...)
		for tick := float64(clip.Info().Start); tick < float64(clip.Info().End); tick += 0.5 {
			for _, guard := range f.guards.All(must(clip.View(tick, 0))) {
				if guard.Hiding || guard.Pos.Y != 0 {
					t.Fatalf("at tick %v it shows %+v", tick, guard)
				}
			}
		}
	}
	marker := func(sort int, who hindcast.PlayerID) []byte { return binary.AppendVarint(nil, mark(sort, who)) }
	for name, public := range map[string][]byte{"the killer": marker(markTag, 2), "what the killer carries": marker(markSort, 2), "another thief": marker(markTag, 3),
		"their own pin": marker(markPin, 1), "their group's plan": marker(markPlan, 1), "the worth of their loot": marker(markWorth, 1), "a step that they heard": marker(markStep, 3)} {
		if !bytes.Contains(clips, public) {
			t.Errorf("the killcams lack %s", name)
		}
	}
	secrets := map[string][]byte{
		"the secret seed": whole.Settings.Secret[:8], "a name": []byte("-name"), "a kind that is never sent": marker(markVault, 0), "a guard in the fog": marker(markGuard, 0),
		"a step in the fog": marker(markStep, 2), "an event for another": marker(markNote, 2), "a message": marker(markNote, 0),
	}
	for who := hindcast.PlayerID(1); who <= 3; who++ {
		for name, sort := range map[string]int{"luck": markLuck, "fake": markFake, "input": markWhisper, "pin": markPin, "plan": markPlan, "worth": markWorth} {
			if own := sort == markPin || sort == markPlan || sort == markWorth; who != 1 || !own {
				secrets[name+" of "+strconv.Itoa(int(who))] = marker(sort, who)
			}
		}
	}
	for name, secret := range secrets {
		if inClips, inRecording := bytes.Contains(clips, secret), bytes.Contains(recorded, secret); inClips || !inRecording {
			t.Errorf("%s: in the killcams %t, and in the recording %t", name, inClips, inRecording)
		}
	}
}

// A search finds only what it looks for. This finds any trace of a secret, in whatever form.
func TestAKillcamIsTheSameWhateverTheSecrets(t *testing.T) {
	a, b := film(t, 0, "rtt=100ms", 20), film(t, 77, "rtt=100ms", 20)
	for i := range a.clips {
		if !bytes.Equal(record.Inflated(fileOf(a.clips[i])), record.Inflated(fileOf(b.clips[i]))) {
			t.Errorf("the killcam %+v depends on a secret", a.clips[i].Info())
		}
	}
}

func TestADamagedKillcamIsAnError(t *testing.T) {
	f := film(t, 0, "rtt=20ms", 0)
	game := fileOf(f.clips[0]).Game
	for _, data := range [][]byte{nil, []byte("junk"), f.recording, f.recording[:40]} {
		clip := record.OpenClip(game, data)
		if _, err := clip.Cursor().Frame(clip.Last); err == nil {
			t.Errorf("%d bytes of something else are a killcam", len(data))
		}
	}
}

// BenchmarkKillcam shows what a killcam of 4 s adds to a tick of a thousand moving entities: when none is asked
// for, and when one is in every tick.
func BenchmarkKillcam(b *testing.B) {
	for _, name := range []string{"without", "kept", "cut"} {
		b.Run(name, func(b *testing.B) {
			g := hindcast.NewGame("crowd")
			vans := hindcast.NewKind[Van](g, hindcast.Within(20))
			vans.Step(func(t *Tick, v *Van) { v.Pos.Y = float64(t.Now()%64) / 8 })
			g.OnStart(func(t *Tick) {
				for i := range 1000 {
					vans.Spawn(t, Van{Pos: geom.Vec2{X: float64(i) / 2.5}})
				}
			})
			g.OnJoin(func(t *Tick, j hindcast.Join) { vans.Spawn(t, Van{Pos: geom.Vec2{X: 200}}, hindcast.OwnedBy(j.Who)) })
			cutting := false
			if name != "without" {
				killcam := hindcast.NewKillcam[Caught](g, 4*time.Second)
				g.ServerStep(func(t *Tick) {
					if cutting {
						killcam.Cancel(t, must(killcam.Send(t, hindcast.Everyone, Caught{})))
					}
				})
			}
			m := must(lab.New(g, lab.Config{}))
			defer m.Server.Close()
			must(m.Join(lab.PlayerConfig{}))
			m.Run(6 * time.Second)
			cutting = name == "cut"
			b.ReportAllocs()
			for b.Loop() {
				m.Run(time.Second / 60)
			}
		})
	}
}
