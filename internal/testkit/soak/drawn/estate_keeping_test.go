package drawn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/saves"
)

type (
	// A Receipt is an item of the outbox.
	Receipt struct{ Draw uint64 }
	// A Till sums the receipts that a match has put out, in their order.
	Till struct {
		Count int
		Sum   uint64
	}
)

func (t *Till) add(r Receipt) { *t = Till{t.Count + 1, mix(t.Sum, r.Draw)} }

// keeping is all that outlasts an estate's server: its saves and its backend.
type keeping struct {
	till     *hindcast.Singleton[Till]
	receipts *hindcast.Outbox[Receipt]
	backend  backend
	store    store
	restarts string // how, or empty for a match with no saves
	killed   bool
	admitted uint32
	restored map[string][]byte // the saves that the last restart found
}

// A backend stores each key once. It often fails, before storing or after.
type backend struct {
	dice   dice
	stored map[string]Receipt
	till   Till
}

// A store counts the saves that it is given.
type store struct {
	saves.Memory
	count int
}

func (s *store) Store(ctx context.Context, room string, save []byte) error {
	s.count++
	return s.Memory.Store(ctx, room, save)
}

func (e *estate) declareKeeping(d dice, config *hindcast.ServerConfig) {
	e.till = hindcast.NewSingleton(e.game, Till{})
	e.backend = backend{dice: newDice(d.Uint64(), "backend"), stored: map[string]Receipt{}}
	e.receipts = hindcast.NewOutbox[Receipt](e.game)
	rate, steps := pick(d, 0.2, 1, 4), 0
	e.game.ServerStep(func(t *hindcast.Tick) {
		if steps++; e.flaw == "check mode" {
			e.till.Edit(t, func(till *Till) { till.Count = steps })
		}
		if e.playing(t.Now()) && t.Rand().Float64() < rate*t.Dt() {
			r := Receipt{t.Rand().Uint64()}
			e.receipts.Put(t, r)
			e.till.Edit(t, func(till *Till) { till.add(r) })
		}
	})
	config.Deliveries = []hindcast.Delivery{e.receipts.To(e.deliver)}
	e.restarts = pick(d, "", "in order", "by a kill")
	if e.restarts != "" {
		config.Saves = &e.store
		config.SaveEvery = pick(d, 500*ms, 2*time.Second)
	}
}

func (e *estate) deliver(_ context.Context, item hindcast.Item[Receipt]) error {
	b, down := &e.backend, errors.New("the database is down")
	if b.dice.oneIn(10) {
		return down
	}
	first, again := b.stored[item.Key]
	e.check("outbox", !again || first == item.Value, func() string { return fmt.Sprint(item, " came before as ", first) })
	if !again || e.flaw == "outbox" {
		b.stored[item.Key] = item.Value
		b.till.add(item.Value)
	}
	if b.dice.oneIn(10) {
		return down
	}
	return nil
}

// describe copies all that a save must hold, a line for each thing.
func (e *estate) describe() (lines []string) {
	e.Server.Inspect(func(v *hindcast.View) {
		lines = append(lines, fmt.Sprint("tick ", v.Now(), e.level.Get(v), e.till.Get(v)))
		for id, c := range e.carts.All(v.Borrowed()) {
			whole := slices.EqualFunc(c.Wares, e.versions[c.Version], sameWare)
			lines = append(lines, fmt.Sprint("cart ", id, e.carts.Owner(v, id), e.carts.Parent(v, id), c.Pos, c.Heading, c.Level, c.Version, whole))
		}
		for id, w := range e.walkers.All(v) {
			lines = append(lines, fmt.Sprint("walker ", id, e.walkers.Owner(v, id), e.walkers.Parent(v, id), w))
		}
		var sum uint64
		for i := range fieldSide * fieldSide {
			g := e.ground.Get(v, i%fieldSide, i/fieldSide)
			if g.Gold {
				sum++
			}
			sum = mix(sum, uint64(g.Height))
		}
		lines = append(lines, fmt.Sprint("ground ", sum))
	})
	return lines
}

// restart ends the server and starts another, which must have the world of the last save.
func (e *estate) restart(d dice) {
	var saved []string
	last := e.tick
	e.RunUntil(time.Minute, func() bool { return e.tick != last }) // the last restart may not be over
	away := d.upTo(pick(d, 100*ms, 3*time.Second))
	if e.restarts == "in order" {
		saved = e.drain()
		e.stopRecording()
		mustClose(e.Redeploy(e.game, away))
	} else {
		saved = e.playPastSave(d.upTo(time.Second))
		e.stopRecording()
		e.killed = true
		mustClose(e.Restart(away))
	}
	e.restored = must(e.store.Load(context.Background()))
	e.bequeath()
	if e.flaw == "restores" {
		e.Run(away + time.Second)
	}
	got := e.describe()
	e.check("restores", e.Server.Restored() && slices.Equal(got, saved), func() string {
		return fmt.Sprint(e.restarts, ": ", without(got, saved), " for ", without(saved, got))
	})
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// drain stops the ticks, and describes the world of the last.
func (e *estate) drain() (saved []string) {
	e.Server.Drain(0)
	for ticked := true; ticked; {
		last := e.tick
		saved = e.describe()
		ticked = e.RunUntil(e.span(2), func() bool { return e.tick > last })
	}
	return saved
}

// playPastSave plays until a save and for a while more, and describes the world of the last one.
func (e *estate) playPastSave(more time.Duration) (saved []string) {
	count := e.store.count
	stored := func() bool { return e.store.count > count }
	e.RunUntil(time.Minute, stored)
	for end := e.Now().Add(more); stored(); e.RunUntil(end.Sub(e.Now()), stored) {
		count = e.store.count
		saved = e.describe()
	}
	return saved
}
