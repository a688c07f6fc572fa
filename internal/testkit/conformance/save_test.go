package conformance

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/saves"
	"github.com/hindcast/hindcast/transport"
)

var writeSaveSample = flag.Bool("write-save-sample", false, "write the sample of a save format that has not been released")

// A disk is a store that can be full, and notes what it keeps.
type disk struct {
	saves.Memory
	full error
	kept []string
}

func (d *disk) Store(ctx context.Context, room string, save []byte) error {
	if d.full != nil {
		return d.full
	}
	return d.Memory.Store(ctx, room, save)
}

func (d *disk) Keep(_ context.Context, room, label string) error {
	d.kept = append(d.kept, room+"."+label)
	return nil
}

func (d *disk) all() map[string][]byte { return must(d.Load(context.Background())) }

func diskWith(save []byte) *disk {
	d := new(disk)
	must(0, d.Store(context.Background(), "", save))
	return d
}

// A season is a farm in the lab.
type season struct {
	*farm
	*lab.Match
	disk    *disk
	logs    bytes.Buffer
	players []*lab.Player
}

func newSeason(players int, config lab.Config) *season {
	s := &season{farm: newFarm(), disk: new(disk)}
	config.Server = s.config(s.disk)
	config.Server.Logger = slog.New(slog.NewTextHandler(&s.logs, nil))
	s.Match = must(lab.New(s.game, config))
	for i := range players {
		s.players = append(s.players, s.hire(fmt.Sprint("hand ", i)))
		s.Run(300 * ms)
	}
	return s
}

func (s *season) hire(name string) *lab.Player {
	frames := 0
	return must(s.Join(lab.PlayerConfig{FrameRate: 30, Client: hindcast.ClientConfig{Name: name, JoinData: s.breeds.With(farmBreed{"bantam"})},
		Frame: func(p *lab.Player, _ *hindcast.View) {
			frames++
			s.input.Report(p.Client, p.Now(), func(in *farmControls) {
				in.Walk = 0.5
				in.Look.Turn(0.7, 0.01)
				in.Sow.Set(frames%8 < 4)
			})
		}}))
}

func (s *season) allPlay() bool {
	return !slices.ContainsFunc(s.players, func(p *lab.Player) bool { return p.Client.State() != hindcast.StatePlaying })
}

func (s *season) day() (day int) {
	s.Server.Inspect(func(v *hindcast.View) { day = s.seasons.Get(v).Day })
	return day
}

// ownSeats checks that each player is shown the farmer that they first had.
func (s *season) ownSeats(t *testing.T) {
	t.Helper()
	for i, p := range s.players {
		_, mine := s.farmers.OwnedBy(p.View(), p.View().Me())
		equal(t, "the farmer", mine.Name, fmt.Sprint("hand ", i))
	}
}

func timesTold(list []string, prefix string) (n int) {
	for _, s := range list {
		if strings.HasPrefix(s, prefix) {
			n++
		}
	}
	return n
}

func TestARestoredMatchGoesOnAsIfItHadNeverStopped(t *testing.T) {
	run := func(stopAt ...int) string {
		f, store, now := newFarm(), new(disk), time.Unix(1e9, 0)
		config := f.config(store)
		config.Rand = rand.NewChaCha8([32]byte{})
		s := must(hindcast.NewServer(f.game, config))
		for tick := range 200 {
			if slices.Contains(stopAt, tick) {
				must(0, f.orders.Post(s, farmOrder{tick}))
				before := f.world(s)
				must(0, s.Close())
				s = must(hindcast.NewServer(f.game, f.config(store)))
				equal(t, "restored", s.Restored(), true)
				equal(t, "the world", f.world(s), before)
			} else if tick == 60 || tick == 61 || tick == 140 {
				must(0, f.orders.Post(s, farmOrder{tick}))
			}
			now = s.Update(now)
		}
		equal(t, "starts, and leaves", timesTold(f.story, "start")+timesTold(f.story, "leave"), 1)
		return f.world(s) + f.seats + fmt.Sprint(f.ordered)
	}
	equal(t, "the world at the end", run(60, 61, 140), run())
}

func TestPlayersResumeTheirOwnSeatsAfterACrash(t *testing.T) {
	s := newSeason(2, lab.Config{Link: "rtt=80ms,jitter=10ms,loss=2%", Audit: true})
	s.Run(3300 * ms)
	before, seats := s.day(), s.seats
	must(0, s.Restart(time.Second))
	if lost := before - s.day(); lost < 0 || lost > 2*60 {
		t.Errorf("%d ticks were lost", lost)
	}
	equal(t, "back within 2 s of its start", s.RunUntil(3*time.Second, func() bool { return timesTold(s.story, "resume") == 2 }), true)
	s.Run(2 * time.Second)
	s.ownSeats(t)
	equal(t, "seats", s.seats, seats)
	equal(t, "joins", timesTold(s.story, "join"), 4)
	equal(t, "drops", timesTold(s.story, "drop restarting"), 2)
	equal(t, "resumes that the client counted", s.players[0].Client.Stats().Resumes, 1)
	newcomer := s.hire("late")
	s.Run(time.Second)
	equal(t, "a newcomer's id", newcomer.View().Me(), 5)
	must(0, s.Audit().Err())
}

func TestAnOrderlyRestartLosesNothing(t *testing.T) {
	for seed := range uint64(6) {
		s := newSeason(1, lab.Config{Link: "rtt=150ms,jitter=20ms,loss=3%", Seed: seed})
		var sent, receipts []int
		must(s.Join(lab.PlayerConfig{FrameRate: 90, Frame: func(p *lab.Player, v *hindcast.View) {
			if len(sent) < 250 && s.orders.Send(p.Client, farmOrder{len(sent)}) == nil { // faster than they are served
				sent = append(sent, len(sent))
			}
			for r := range s.receipts.All(v) {
				receipts = append(receipts, r.Number)
			}
		}}))
		s.Run(2 * time.Second)
		old := s.Server
		must(0, s.Redeploy(s.game, 4*time.Second))
		equal(t, "the world", s.world(s.Server), s.world(old))
		s.Run(4 * time.Second)
		equal(t, "what players are told", errors.Is(s.players[0].Client.Err(), hindcast.ReasonRestarting), true)
		equal(t, "back within 3 s", s.RunUntil(3*time.Second, s.allPlay), true)
		s.Run(4 * time.Second)
		s.ownSeats(t)
		for what, got := range map[string][]int{"orders run": s.ordered, "receipts": receipts} {
			if !slices.Equal(got, sent) {
				missing := slices.DeleteFunc(slices.Clone(sent), func(n int) bool { return slices.Contains(got, n) })
				t.Errorf("seed %d: %d %s of %d, without %v", seed, len(got), what, len(sent), missing)
			}
		}
		equal(t, "leaves", timesTold(s.story, "leave"), 0)
	}
}

func sampleSave(t *testing.T) (save []byte, world string) {
	const path = "testdata/save1"
	if *writeSaveSample {
		s := newSeason(3, lab.Config{Link: "rtt=100ms"})
		s.refuse = errors.New("down")
		s.Run(2 * time.Second)
		must(0, s.players[1].Client.Close())
		s.players[2].Outage(time.Minute)
		s.Run(11 * time.Second)
		must(0, s.orders.Post(s.Server, farmOrder{77}))
		must(0, s.Server.Close())
		var lines []string
		for line := range slices.Chunk(s.disk.all()[""], 48) {
			lines = append(lines, hex.EncodeToString(line)+"\n")
		}
		must(0, os.MkdirAll("testdata", 0o755))
		must(0, os.WriteFile(path+".hex", []byte(strings.Join(lines, "")), 0o644))
		must(0, os.WriteFile(path+".txt", []byte(s.world(s.Server)+s.seats), 0o644))
	}
	text := strings.Join(strings.Fields(string(must(os.ReadFile(path+".hex")))), "")
	t.Helper()
	return must(hex.DecodeString(text)), string(must(os.ReadFile(path + ".txt")))
}

// The sample is of a released format. If this fails, stored saves no longer open.
func TestTheSampleOfEverySaveFormatOpens(t *testing.T) {
	save, want := sampleSave(t)
	f, store := newFarm(), diskWith(save)
	s := must(hindcast.NewServer(f.game, f.config(store)))
	world := f.world(s)
	s.Update(time.Unix(1e9, 0))
	equal(t, "the world", world+f.seats, want)
	equal(t, "the story", fmt.Sprint(f.story, f.ordered), "[restore 0 drop restarting 3] [77]")
	equal(t, "the items", len(f.stored), 1)
	equal(t, "the item", f.stored[0].Value.Who+strings.TrimPrefix(f.stored[0].Key, f.stored[0].Match), "hand 1/farmHarvest/1")
}

func TestANewerBuildReadsASaveByName(t *testing.T) {
	save, _ := sampleSave(t)
	old := newFarm()
	was := must(hindcast.NewServer(old.game, old.config(diskWith(save))))

	g := hindcast.NewGame("farm", hindcast.Version("2"))
	hindcast.NewInput[farmControls](g)
	plots, seeds := hindcast.NewGrid[farmPlot](g, 100, 100), hindcast.NewKind[farmSeed](g, hindcast.Projectile)
	crates, carts := hindcast.NewKind[farmCrate](g, hindcast.Attachable), hindcast.NewKind[farmCart](g)
	farmers := hindcast.Named("Hand", hindcast.NewKind[laterFarmer](g), "farmer")
	seasons := hindcast.Named("farmSeason", hindcast.NewSingleton(g, laterSeason{Rain: 0.3, Day: 1}))
	fair := hindcast.NewSingleton(g, farmGift{12})
	g.OnRestore(func(t *hindcast.Tick) { farmers.Each(t, func(_ hindcast.ID, v *laterFarmer) { v.Stamina += 5 }) })
	harvests := hindcast.NewOutbox[farmHarvest](g)
	store := diskWith(save)
	config := hindcast.ServerConfig{Saves: store, Key: hindcast.ServerKeyFrom([32]byte{1}),
		Deliveries: []hindcast.Delivery{harvests.To(func(context.Context, hindcast.Item[farmHarvest]) error { return nil })}}
	unmatched := strings.Join(must(hindcast.CheckSave(g, config, save)), "\n")
	for _, line := range []string{"kind farmWind is only in the save", "field Hand.Debt is only in the save", "field Hand.Stamina is not in the save"} {
		equal(t, line, strings.Contains(unmatched, line), true)
	}
	is := must(hindcast.NewServer(g, config))
	var want []string
	var season farmSeason
	was.Inspect(func(v *hindcast.View) {
		season = old.seasons.Get(v)
		for id, f := range old.farmers.All(v) {
			want = append(want, fmt.Sprint(id, laterFarmer{5, f.Name, f.Pos, f.Aim, f.Sacks, f.Sown, f.Cart}))
		}
	})
	is.Inspect(func(v *hindcast.View) {
		var got []string
		for id, f := range farmers.All(v) {
			got = append(got, fmt.Sprint(id, f))
		}
		equal(t, "farmers", fmt.Sprint(got), fmt.Sprint(want))
		equal(t, "a singleton with a new field", seasons.Get(v), laterSeason{0.3, season.Day, season.Orders})
		equal(t, "a new singleton", fair.Get(v).Coins, 12)
		equal(t, "kinds in another order", strings.HasSuffix(old.world(was), spellFields(v, carts, crates, seeds, plots)), true)
	})
	is.Update(time.Unix(1e9, 0))
	must(0, is.Close())
	equal(t, "copies kept", fmt.Sprint(store.kept), "[.older]")
}

func TestTheLabRestartsIntoAnotherBuild(t *testing.T) {
	first, next := ranchBuild(false), ranchBuild(true)
	m := must(lab.New(first.game, lab.Config{Link: "rtt=100ms", Server: hindcast.ServerConfig{Saves: new(saves.Memory)}}))
	frames := 0
	p := must(m.Join(lab.PlayerConfig{Frame: func(p *lab.Player, _ *hindcast.View) {
		frames++
		first.input.Report(p.Client, p.Now(), func(in *ranchControls) { in.Fire.Set(frames%20 < 10) })
	}}))
	m.Run(2 * time.Second)
	old, before, after := m.Server, "", ""
	must(0, m.Redeploy(next.game, time.Second))
	old.Inspect(func(v *hindcast.View) { before = first.describe(v) })
	m.Server.Inspect(func(v *hindcast.View) { after = next.describe(v) })
	equal(t, "the world", after, before)
	m.Run(4 * time.Second)
	equal(t, "the old client's state", p.Client.State(), hindcast.StatePlaying)
	equal(t, "its player", p.View().Me(), 1)
}

func TestADamagedOrForeignSaveIsRefusedAndLeftAlone(t *testing.T) {
	good, _ := sampleSave(t)
	refused := func(game *hindcast.Game, config hindcast.ServerConfig, save []byte, words string) {
		t.Helper()
		store := diskWith(save)
		config.Saves, config.Key = store, hindcast.ServerKeyFrom([32]byte{1})
		_, err := hindcast.NewServer(game, config)
		if _, typed := errors.AsType[*hindcast.SaveError](err); !typed || !strings.Contains(err.Error(), words) || !bytes.Equal(store.all()[""], save) {
			t.Fatalf("the error is %v, want %q", err, words)
		}
	}
	f := newFarm()
	for at := 0; at < len(good); at += 7 {
		flipped := slices.Clone(good)
		flipped[at] ^= 1 << (at % 8)
		refused(f.game, f.config(nil), flipped, "cannot be restored")
		refused(f.game, f.config(nil), good[:at], "damaged")
	}
	refused(f.game, f.config(nil), []byte("a letter to the council"), "not a Hindcast save")
	refused(f.game, f.config(nil), append(append(slices.Clone(good[:12]), 9), good[13:]...), "format 9")
	refused(hindcast.NewGame("mine"), hindcast.ServerConfig{}, good, `the game "farm"`)
	refused(hindcast.NewGame("farm"), hindcast.ServerConfig{}, good, "outbox")
	refused(f.game, hindcast.ServerConfig{}, good, "nothing delivers")
	refused(f.game, hindcast.ServerConfig{TickRate: 30}, good, "60 ticks a second")
	smaller := hindcast.NewGame("farm")
	hindcast.NewOutbox[farmHarvest](smaller)
	hindcast.NewGrid[farmPlot](smaller, 50, 100)
	refused(smaller, hindcast.ServerConfig{}, good, "another size")
	if _, err := hindcast.NewServer(f.game, hindcast.ServerConfig{Saves: new(disk)}); !strings.Contains(fmt.Sprint(err), "needs a Key") {
		t.Errorf("with no key the error is %v", err)
	}
}

func TestEachItemIsStoredOnceWheneverTheServerIsKilled(t *testing.T) {
	chance := rand.New(rand.NewPCG(1, 2))
	s := newSeason(0, lab.Config{})
	for range 200 {
		for range chance.IntN(3) {
			must(0, s.orders.Post(s.Server, farmOrder{orderHarvest}))
			must(0, s.orders.Post(s.Server, farmOrder{1})) // counted in the world
			s.Run(time.Duration(chance.IntN(300)) * ms)
		}
		s.refuse = []error{nil, nil, errors.New("down")}[chance.IntN(3)]
		s.disk.full = []error{nil, nil, nil, errors.New("full")}[chance.IntN(4)]
		s.Run(time.Duration(chance.IntN(200)) * ms)
		must(0, s.Restart(0))
	}
	s.refuse, s.disk.full = nil, nil
	s.Run(3 * time.Second)
	byKey := map[string]hindcast.Item[farmHarvest]{}
	for _, item := range s.stored {
		if first, again := byKey[item.Key]; again {
			equal(t, "an item that came again", item, first)
		}
		byKey[item.Key] = item
	}
	s.Server.Inspect(func(v *hindcast.View) {
		equal(t, "items, against the world's count", len(byKey), s.seasons.Get(v).Orders)
	})
	if len(byKey) < 50 || len(s.stored) == len(byKey) || len(s.ordered) == len(byKey) {
		t.Errorf("of %d that were put, %d came %d times: the kills missed", len(s.ordered), len(byKey), len(s.stored))
	}
}

func TestTheMatchGoesOnWithoutTheDisk(t *testing.T) {
	s := newSeason(1, lab.Config{})
	s.Run(3 * time.Second)
	s.disk.full = errors.New("no space left on device")
	good, day := s.disk.all()[""], s.day()
	must(0, s.orders.Post(s.Server, farmOrder{orderHarvest}))
	s.Run(10 * time.Second)
	equal(t, "ticks", s.day()-day, 600)
	equal(t, "errors logged", strings.Count(s.logs.String(), "no space left"), 1)
	equal(t, "the last good save", bytes.Equal(s.disk.all()[""], good), true)
	equal(t, "items that wait for a save", s.Server.Vitals().OutboxItems-len(s.stored), 1)
	s.disk.full = nil
	s.Run(3 * time.Second)
	equal(t, "items", len(s.stored), 1)

	s.disk.full = errors.New("no space left on device")
	must(0, s.orders.Post(s.Server, farmOrder{orderEnd}))
	s.Run(time.Second)
	equal(t, "items once the match is over", len(s.stored), 2)
	equal(t, "saves", len(s.disk.all()), 0)
	must(0, s.Server.Close())

	s = newSeason(1, lab.Config{})
	s.disk.full = errors.New("no space left on device")
	equal(t, "closing says what is lost", strings.Contains(fmt.Sprint(s.Server.Close()), "no space left"), true)
}

func TestAnOutboxIsMutedInPredictionsAndReRunsAndWaitsInOrder(t *testing.T) {
	g := hindcast.NewGame("bell")
	input, bells, rings := hindcast.NewInput[farmControls](g), hindcast.NewKind[farmGift](g), hindcast.NewOutbox[farmOrder](g)
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { bells.Spawn(t, farmGift{}, hindcast.OwnedBy(j.Who)) })
	bells.Step(func(t *hindcast.Tick, b *farmGift) {
		for range input.Of(t).Sow.Presses() {
			b.Coins++
			rings.Put(t, farmOrder{b.Coins})
		}
	})
	var calls []int
	down := false
	m := must(lab.New(g, lab.Config{Link: "rtt=100ms,loss=10%", Server: hindcast.ServerConfig{Logger: slog.New(slog.DiscardHandler),
		Deliveries: []hindcast.Delivery{rings.To(func(_ context.Context, item hindcast.Item[farmOrder]) error {
			calls = append(calls, item.Value.Number)
			if len(calls) == 2 {
				panic("the driver broke")
			} else if len(calls) == 3 || down {
				return errors.New("busy")
			}
			return nil
		})}}}))
	check := must(m.Check())
	p := must(m.Join(lab.PlayerConfig{}))
	ring := func() {
		for _, held := range []bool{true, false} {
			input.Report(p.Client, p.Now(), func(in *farmControls) { in.Sow.Set(held) })
			m.Run(100 * ms)
		}
	}
	m.Run(2 * time.Second)
	for range 4 {
		ring()
	}
	m.Run(2 * time.Second)
	must(0, check.Finish())
	equal(t, "calls", fmt.Sprint(calls), "[1 2 2 2 3 4]")
	down = true
	ring()
	m.Run(time.Second)
	equal(t, "closing says what is lost", strings.Contains(fmt.Sprint(m.Server.Close()), "/farmOrder/5"), true)
}

func TestRoomsAreSavedRestoredAndForgotten(t *testing.T) {
	f, store := newFarm(), new(disk)
	h := &hotel{T: t, game: f.game, memory: transport.NewMemory(), now: time.Unix(1e9, 0)}
	way := &doorway{Endpoint: h.memory}
	start := func() {
		config := f.config(store)
		config.Endpoints, config.Logger = []transport.Endpoint{way}, slog.New(slog.NewTextHandler(&h.logs, nil))
		h.rooms = must(hindcast.NewRooms(f.game, config, hindcast.RoomsConfig{}))
		h.update, h.due = h.rooms.Update, h.now
	}
	room := func(name string) *hindcast.Server {
		all := h.rooms.All()
		return all[slices.IndexFunc(all, func(r hindcast.Room) bool { return r.Name == name })].Server
	}
	start()
	passing, ann, bob, cat := h.enter(""), h.enter("east"), h.enter("west"), h.enter("north")
	must(0, passing.Close())
	local := must(room("east").Connect(hindcast.ClientConfig{Name: "the host"}))
	h.guests = append(h.guests, local)
	h.pass(400 * ms)
	host := local.Frame(h.now).Me()
	h.rooms.Drain(0)
	h.pass(time.Second)
	must(0, h.rooms.Close())
	h.freeze(local)
	equal(t, "saves", len(store.all()), 4)

	start()
	h.pass(3 * time.Second)
	local = must(room("east").Connect(hindcast.ClientConfig{Name: "the host"}))
	h.guests = append(h.guests, local)
	h.pass(400 * ms)
	h.playing(ann, bob, cat, local)
	equal(t, "the local player", local.Frame(h.now).Me(), host)
	equal(t, "starts", timesTold(f.story, "start"), 4)
	equal(t, "the empty default room", room("").Restored(), true)

	f.stored, f.refuse = nil, errors.New("down")
	must(0, f.orders.Post(room("east"), farmOrder{orderEnd}))
	must(0, f.orders.Post(room("north"), farmOrder{orderPanic}))
	must(0, bob.Close())
	h.pass(time.Second)
	equal(t, "copies kept", fmt.Sprint(store.kept), "[north.failed]")
	h.playing(h.enter("east")) // a new match takes on the last one's items
	h.pass(3 * time.Second)
	start() // after a crash
	f.refuse = nil
	h.pass(3 * time.Second)
	equal(t, "results", len(f.stored), 4)
	equal(t, "rooms", len(h.rooms.All()), 2)
	equal(t, "saves", len(store.all()), 2)
}

// A doorway is an endpoint that outlasts its server, as a port does.
type doorway struct{ transport.Endpoint }

func (*doorway) Close() error { return nil }
