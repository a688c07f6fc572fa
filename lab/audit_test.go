package lab_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/testkit/shooter"
	"github.com/hindcast/hindcast/lab"
)

const rough = "rtt=150ms,jitter=10ms,loss=5%"

// A game's whole test. In a real one, report with t.Error.
func ExamplePlay() {
	game := shooter.New(shooter.Faults{})
	audit := lab.Play(game.Game, lab.Config{Link: "rtt=150ms,loss=5%"}, 5*time.Second, game.Bots(3)...)
	fmt.Println(audit.Err(), audit.RewindsChecked > 20)
	// Output: <nil> true
}

type fight struct {
	*lab.Match
	players []*lab.Player
}

func newFight(t *testing.T, config lab.Config, faults shooter.Faults, tuning hindcast.Tuning) fight {
	t.Helper()
	game := shooter.New(faults)
	match, err := lab.New(game.Game, config)
	if err != nil {
		t.Fatal(err)
	}
	f := fight{Match: match}
	for _, bot := range game.Bots(3) {
		bot.Client.Tuning = tuning
		p, err := match.Join(bot)
		if err != nil {
			t.Fatal(err)
		}
		f.players = append(f.players, p)
	}
	return f
}

func found(a lab.Audit, fault lab.Fault, name string) bool {
	return slices.ContainsFunc(a.Findings, func(f lab.Finding) bool { return f.Fault == fault && f.Name() == name })
}

func TestASoundGamePassesThroughEveryMishap(t *testing.T) {
	t.Parallel()
	f := newFight(t, lab.Config{Link: "rtt=200ms,jitter=40ms,loss=20%", Seed: 2, Audit: true}, shooter.Faults{}, hindcast.Tuning{})
	mishaps := []func(){
		func() { f.players[0].Outage(12 * time.Second) },
		func() { f.players[1].Hide(2 * time.Second) },
		func() { f.players[2].Freeze(time.Second) },
		func() { f.Stall(400 * time.Millisecond) },
		func() { _ = f.Restart(time.Second) },
		func() {},
		func() {},
		func() { _ = f.players[1].Client.Close() },
	}
	for _, mishap := range mishaps {
		f.Run(5 * time.Second)
		mishap()
	}
	a := f.Audit()
	if a.Err() != nil || a.RewindsChecked < 100 || a.RewindsMispredicted == 0 || a.Corrected[0].Outside == 0 {
		t.Errorf("%v\n%+v", a, a.Corrected)
	}
}

func TestATechniqueThatIsOffMakesRewindsInexact(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		server hindcast.ServerConfig
		tuning hindcast.Tuning
	}{
		"rewind":     {server: hindcast.ServerConfig{NoRewind: true}},
		"prediction": {tuning: hindcast.Tuning{NoPrediction: true}}, // only the shooter differs
	} {
		f := newFight(t, lab.Config{Link: rough, Server: c.server, Audit: true}, shooter.Faults{}, c.tuning)
		f.Run(5 * time.Second)
		if a := f.Audit(); a.RewindsInexact < 20 || !found(a, lab.InexactRewind, "Tank.Pos.X") {
			t.Errorf("without %s:\n%v", name, a)
		}
	}
}

func TestViewsPastTheLimitAreCountedApart(t *testing.T) {
	t.Parallel()
	f := newFight(t, lab.Config{Link: "rtt=300ms", Server: hindcast.ServerConfig{MaxRewind: 100 * time.Millisecond}, Audit: true}, shooter.Faults{}, hindcast.Tuning{})
	f.Run(4 * time.Second)
	if a := f.Audit(); a.RewindsClamped < 20 || a.RewindsChecked != 0 {
		t.Error(a)
	}
}

func TestEachPlantedFaultIsNamed(t *testing.T) {
	for _, c := range []struct {
		faults shooter.Faults
		fault  lab.Fault
		name   string
	}{
		{shooter.Faults{Captured: true}, lab.NotDeterministic, "Tank.Shots"},
		{shooter.Faults{GlobalRand: true}, lab.NotDeterministic, "Tank.Heat"},
		{shooter.Faults{MapOrder: true}, lab.NotDeterministic, "Medkit.Glow"},
		{shooter.Faults{Present: true}, lab.ShotInPresent, "Tank.Pos"},
		{shooter.Faults{Unsent: true}, lab.SidesDisagree, "Tank.Fuel"},
		{shooter.Faults{SplitSpawn: true}, lab.DuplicateSpawn, "Rocket"},
		{shooter.Faults{SplitEvent: true}, lab.DuplicateEvent, "Bang"},
		{shooter.Faults{Drift: true}, lab.Unconverged, "Tank.Rust"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			game := shooter.New(c.faults)
			a := lab.Play(game.Game, lab.Config{Link: rough, Seed: 1}, 6*time.Second, game.Bots(3)...)
			if !found(a, c.fault, c.name) || !strings.Contains(fmt.Sprint(a.Err()), c.name) {
				t.Error(a)
			}
			var all []lab.Fault
			for _, f := range a.Findings {
				all = append(all, f.Fault)
				if !strings.HasPrefix(f.Name(), c.name) {
					t.Errorf("a sound field is blamed: %v", f)
				}
			}
			if err := a.Err(all...); err != nil {
				t.Errorf("with every fault allowed: %v", err)
			}
		})
	}
}

func TestAFieldThatIsAlwaysWrongIsNamedThoughItsStepsReadOthers(t *testing.T) {
	t.Parallel()
	f := newFight(t, lab.Config{Link: rough, Audit: true}, shooter.Faults{Drift: true, Present: true}, hindcast.Tuning{})
	f.Run(6 * time.Second)
	if a := f.Audit(); a.Corrected[0].Rules > 0 || !found(a, lab.SidesDisagree, "Tank.Rust") || found(a, lab.SidesDisagree, "Tank.Health") {
		t.Errorf("%v\n%+v", a, a.Corrected)
	}
}

func TestAClientThatIsCutOffDoesNotConverge(t *testing.T) {
	t.Parallel()
	f := newFight(t, lab.Config{Server: hindcast.ServerConfig{Timeout: time.Minute}, Audit: true}, shooter.Faults{}, hindcast.Tuning{})
	deaf, err := f.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{Timeout: time.Minute}})
	if err != nil {
		t.Fatal(err)
	}
	f.Run(time.Second)
	deaf.Outage(time.Hour)
	f.Run(time.Second)
	if a := f.Audit(); a.Unconverged < 3 {
		t.Error(a)
	}
}

func TestAnAuditChangesNothingAndRepeats(t *testing.T) {
	t.Parallel()
	var reports []lab.Report
	var audits []string
	for _, audit := range []bool{false, true, true} {
		f := newFight(t, lab.Config{Link: rough, Seed: 3, Audit: audit}, shooter.Faults{Present: true}, hindcast.Tuning{})
		f.Run(4 * time.Second)
		reports = append(reports, f.Report())
		text, _ := json.Marshal(f.Audit())
		audits = append(audits, string(text))
	}
	if reports[0] != reports[1] || audits[1] != audits[2] {
		t.Errorf("%+v\n%v", reports, audits)
	}
}

func TestAnAuditOfNothingFails(t *testing.T) {
	game := shooter.New(shooter.Faults{})
	for want, audit := range map[string]lab.Audit{
		"Config.Audit":        newFight(t, lab.Config{}, shooter.Faults{}, hindcast.Tuning{}).Audit(),
		"nonsense":            lab.Play(game.Game, lab.Config{Link: "nonsense"}, time.Second),
		"only 0 of 2 players": lab.Play(game.Game, lab.Config{Link: "loss=100%"}, time.Second, game.Bots(2)...),
	} {
		if err := audit.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMatchKeepsOnlyTheFiguresOfAPlayerWhoLeft(t *testing.T) {
	f := newFight(t, lab.Config{Link: rough, Audit: true}, shooter.Faults{}, hindcast.Tuning{})
	f.Run(5 * time.Second)
	before := f.Report()
	var clients []weak.Pointer[hindcast.Client]
	for _, p := range f.players {
		clients = append(clients, weak.Make(p.Client))
		_ = p.Client.Close()
	}
	clear(f.players)
	f.Run(10 * time.Second)
	runtime.GC()
	if slices.ContainsFunc(clients, func(c weak.Pointer[hindcast.Client]) bool { return c.Value() != nil }) {
		t.Error("the match still holds a client")
	}
	after := f.Report()
	if after.Players != 0 || after.Corrections != before.Corrections || after.DownBytesPerS < 0.95*before.DownBytesPerS {
		t.Errorf("before %+v\nafter  %+v", before, after)
	}
}
