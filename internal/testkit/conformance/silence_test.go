package conformance

import (
	"bytes"
	"context"
	"errors"
	"log"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type Dashboard struct {
	Axis     float64 `net:"min=-1,max=1"`
	Throttle float64 `net:"min=0,max=1000"`
	Power    int     `net:"max=100"`
	Gear     uint8   `net:"min=0,max=5"`
	Word     string  `net:"max=4"`
	Serial   uint64
	Heading  geom.Angle
	Horn     hindcast.Button
	Look     hindcast.Look
}

type Driver struct {
	Aim geom.Angles `net:"aim"`
}

func newDashboardGame() (*hindcast.Game, *hindcast.Input[Dashboard], *hindcast.Kind[Driver]) {
	g := hindcast.NewGame("dashboard")
	input, drivers := hindcast.NewInput[Dashboard](g), hindcast.NewKind[Driver](g)
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { drivers.Spawn(t, Driver{}, hindcast.OwnedBy(j.Who)) })
	return g, input, drivers
}

func TestWhatAReportLosesIsToldOnceForEachField(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Dashboard)
		cause  error
		fields []string
	}{
		"noise": {change: func(d *Dashboard) {
			*d = Dashboard{Axis: 1.0003, Throttle: -3, Power: 101, Gear: 6, Word: "four", Serial: math.MaxUint64, Heading: 9000}
		}},
		"far outside": {func(d *Dashboard) { *d = Dashboard{Axis: 1.01, Throttle: -1001, Power: 250, Gear: 11} },
			hindcast.ErrOutOfRange, []string{"Throttle", "Power", "Gear"}},
		"NaN": {func(d *Dashboard) { *d = Dashboard{Axis: math.NaN(), Heading: geom.Angle(math.Inf(1))} },
			hindcast.ErrOutOfRange, []string{"Axis", "Heading"}},
		"a NaN turn":    {func(d *Dashboard) { d.Look.Turn(math.NaN(), 0) }, hindcast.ErrOutOfRange, []string{"Look"}},
		"a long string": {func(d *Dashboard) { d.Word = "fives" }, hindcast.ErrTooLong, []string{"Word"}},
		"presses":       {func(d *Dashboard) { d.Horn.Tap() }, hindcast.ErrOverload, []string{"Horn"}},
	} {
		t.Run(name, func(t *testing.T) {
			g, input, _ := newDashboardGame()
			m := must(lab.New(g, lab.Config{}))
			var told []error
			p := must(m.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{OnMistake: func(err error) { told = append(told, err) }}}))
			m.Run(time.Second)
			for range 200 {
				input.Report(p.Client, p.Now(), c.change)
			}
			if len(told) != len(c.fields) {
				t.Fatalf("told %v, want one for each of %v", told, c.fields)
			}
			for i, err := range told {
				if !errors.Is(err, c.cause) || !strings.Contains(err.Error(), c.fields[i]) {
					t.Errorf("told %q, want %s and %q", err, c.fields[i], c.cause)
				}
			}
		})
	}
}

func TestAMistakeInAReportIsLoggedByDefault(t *testing.T) {
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	g, input, _ := newDashboardGame()
	p := must(must(lab.New(g, lab.Config{})).Join(lab.PlayerConfig{}))
	input.Report(p.Client, p.Now(), func(d *Dashboard) { d.Power = 250 })
	equal(t, "lines about the field", strings.Count(logged.String(), "Dashboard.Power"), 1)
}

func TestOnlyAnAxisOfTheInputIsRounded(t *testing.T) {
	g, input, drivers := newDashboardGame()
	var got Dashboard
	drivers.Step(func(t *hindcast.Tick, _ *Driver) { got = input.Of(t) })
	m := must(lab.New(g, lab.Config{}))
	p := must(m.Join(lab.PlayerConfig{}))
	input.Report(p.Client, p.Now(), func(d *Dashboard) { *d = Dashboard{Axis: 0.5001, Throttle: 0.0001} })
	m.Run(time.Second)
	equal(t, "axis", got.Axis, 0.5)
	equal(t, "throttle", got.Throttle, 0.0001)
}

type Bearing struct {
	Fine    geom.Angle
	Wrapped geom.Angles
	Stepped geom.Angle `net:"step=360/65536"`
}

func TestAnAngleWithNoStepIsSentExactly(t *testing.T) {
	g := hindcast.NewGame("bearings")
	event, message := hindcast.NewEvent[Bearing](g), hindcast.NewMessage[Bearing](g)
	var got []Bearing
	request := hindcast.NewRequest(g, func(t *hindcast.Tick, _ hindcast.PlayerID, b Bearing) {
		got = append(got, b)
		event.EmitTo(t, hindcast.Everyone, b)
		_ = message.Send(t, hindcast.Everyone, b)
	})
	m := must(lab.New(g, lab.Config{}))
	p := must(m.Join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		got = slices.AppendSeq(got, message.All(v))
		for e := range event.All(v) {
			got = append(got, e.Value)
		}
	}}))
	m.Run(time.Second)
	equal(t, "error", request.Send(p.Client, Bearing{0.001, geom.Angles{Yaw: -90, Pitch: -0.001}, 0.001}), nil)
	equal(t, "NaN refused", errors.Is(request.Send(p.Client, Bearing{Fine: geom.Angle(math.NaN())}), hindcast.ErrOutOfRange), true)
	m.Run(time.Second)
	equal(t, "values", len(got), 3)
	for _, b := range got {
		equal(t, "bearing", b, Bearing{Fine: 0.001, Wrapped: geom.Angles{Yaw: 270, Pitch: -0.001}})
	}
}

type Summons struct{ Who hindcast.PlayerID }

func TestACallForAnAbsentPlayerIsAMistakeUnlessTheyHaveJustLeft(t *testing.T) {
	g, _, drivers := newDashboardGame()
	var spawned hindcast.ID
	name := func(t *hindcast.Tick, who hindcast.PlayerID) {
		spawned = drivers.Spawn(t, Driver{}, hindcast.OwnedBy(who))
		t.SetGroups(who, 1)
		t.Watch(who, spawned)
	}
	summon := hindcast.NewRequest(g, func(t *hindcast.Tick, _ hindcast.PlayerID, s Summons) { name(t, s.Who) })
	g.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) { name(t, l.Who) })
	var told []error
	m := must(lab.New(g, lab.Config{Server: hindcast.ServerConfig{OnMistake: func(err error) { told = append(told, err) }}}))
	p := must(m.Join(lab.PlayerConfig{}))
	m.Run(time.Second)
	me := p.View().Me()
	expect := func(what string, who hindcast.PlayerID, made bool, mistakes int) {
		t.Helper()
		equal(t, "error", summon.Post(m.Server, Summons{who}), nil)
		m.Run(100 * time.Millisecond)
		equal(t, what+": made", spawned != 0, made)
		equal(t, what+": mistakes", len(told), mistakes)
		told = nil
	}
	expect("present", me, true, 0)
	expect("nobody", 0, true, 0)
	expect("never there", 99, false, 3)
	m.Server.Kick(me, "")
	m.Run(100 * time.Millisecond)
	expect("just left", me, false, 0)
	m.Run(time.Second)
	expect("long gone", me, false, 3)
}

func TestAPanicUnderRunStillClosesTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, _, drivers := newDashboardGame()
		drivers.Step(func(t *hindcast.Tick, _ *Driver) {
			if t.Now() == 120 && t.InGroup(t.Who(), 1) { // which is so only on the server
				panic("a flat tyre")
			}
		})
		g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { t.SetGroups(j.Who, 1) })
		var left []hindcast.Reason
		g.OnLeave(func(_ *hindcast.Tick, l hindcast.Leave) { left = append(left, l.Why.Reason) })
		server := must(hindcast.NewServer(g, hindcast.ServerConfig{}))
		defer server.Close()
		recorder := must(server.Record(new(bytes.Buffer)))
		client := must(server.Connect(hindcast.ClientConfig{}))
		for range 100 {
			client.Update(time.Now())
			time.Sleep(10 * time.Millisecond)
		}
		func() {
			defer func() { equal[any](t, "the panic", recover(), "a flat tyre") }()
			_ = server.Run(t.Context())
		}()
		if !slices.Equal(left, []hindcast.Reason{hindcast.ReasonMatchFailed}) {
			t.Errorf("OnLeave was told %v, want one failed match", left)
		}
		select {
		case <-recorder.Done():
			equal(t, "the recording's error", recorder.Err(), nil)
		default:
			t.Error("the recording is not complete")
		}
	})
}

func TestALongRefusalIsCutBetweenCharactersAndLogged(t *testing.T) {
	var logged bytes.Buffer
	m := must(lab.New(hindcast.NewGame("door"), lab.Config{Server: hindcast.ServerConfig{
		Logger: slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelError})),
		Admit: func(context.Context, hindcast.Applicant) (hindcast.Values, error) {
			return hindcast.Values{}, errors.New(strings.Repeat("é", 200))
		}}}))
	p := must(m.Join(lab.PlayerConfig{}))
	must(m.Join(lab.PlayerConfig{}))
	m.Run(time.Second)
	why, _ := errors.AsType[hindcast.Disconnect](p.Client.Err())
	equal(t, "words", why.Detail, strings.Repeat("é", 127))
	equal(t, "lines logged", strings.Count(logged.String(), "a refusal from Admit is too long"), 1)
}
