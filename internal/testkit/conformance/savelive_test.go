package conformance

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/saves"
	"github.com/hindcast/hindcast/transport"
)

// A slowStore takes a second over each save.
type slowStore struct{ saves.Memory }

func (s *slowStore) Store(ctx context.Context, room string, save []byte) error {
	time.Sleep(time.Second)
	return s.Memory.Store(ctx, room, save)
}

func TestASlowStoreAndBackendHoldUpNoTickAndLoseNoItem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := hindcast.NewGame("tally")
		marks := hindcast.NewOutbox[farmOrder](g)
		var put atomic.Int64
		g.ServerStep(func(t *hindcast.Tick) {
			if t.Now()%10 == 0 {
				marks.Put(t, farmOrder{int(t.Now())})
				put.Add(1)
			}
		})
		var mu sync.Mutex
		keys := map[string]bool{}
		store, memory := new(slowStore), transport.NewMemory()
		config := hindcast.ServerConfig{TickRate: 20, Endpoints: []transport.Endpoint{&doorway{memory}}, Saves: store, Key: hindcast.ServerKeyFrom([32]byte{1}),
			Logger: slog.New(slog.DiscardHandler), Deliveries: []hindcast.Delivery{marks.To(func(_ context.Context, item hindcast.Item[farmOrder]) error {
				time.Sleep(300 * ms)
				mu.Lock()
				defer mu.Unlock()
				keys[item.Key] = true
				return nil
			})}}
		var running sync.WaitGroup
		t.Cleanup(running.Wait)
		var clients []*hindcast.Client
		for _, room := range []string{"", "east", "west"} {
			c := must(hindcast.NewClient(g, hindcast.ClientConfig{Endpoint: memory.Dial(), Room: room}))
			clients = append(clients, c)
			running.Go(func() { _ = c.Run(t.Context()) })
		}
		for range 3 {
			rooms := must(hindcast.NewRooms(g, config, hindcast.RoomsConfig{}))
			time.AfterFunc(6*time.Second, func() { rooms.Drain(0) })
			must(0, rooms.Run(context.Background()))
			v := rooms.Vitals()
			equal(t, "ticks slipped or overrun, and items left", v.SlippedTicks+v.Overruns+int64(v.OutboxItems), 0)
		}
		equal(t, "items", int64(len(keys)), put.Load())
		for _, c := range clients {
			equal(t, "resumes", c.Stats().Resumes, 2)
		}
	})
}
