package conformance

import (
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/saves"
	"github.com/hindcast/hindcast/transport"
)

func saving(store hindcast.SaveStore) hindcast.ServerConfig {
	return hindcast.ServerConfig{Saves: store, Key: hindcast.ServerKeyFrom([32]byte{1})}
}

func TestAPanicAsItsHostClosesARoomEndsThatRoomAlone(t *testing.T) {
	h := newHotel(t).open(hindcast.ServerConfig{}, hindcast.RoomsConfig{})
	a, bystander := h.enter("a"), h.enter("b")
	server := h.rooms.All()[0].Server
	must(0, h.orders.Post(server, hotelOrder{"panic"}))
	equal(t, "closing gives an error", server.Close() != nil, true)
	h.pass(200 * ms)
	h.told(a, hindcast.ReasonMatchEnded)
	h.playing(bystander)
	h.logged(`msg="match panicked" room=a panic="the rules broke"`)
	equal(t, "leaves", len(h.left), 1)
}

func TestARoomThatIsDrainedAloneIsEndedAndNotSaved(t *testing.T) {
	store := new(saves.Memory)
	h := newHotel(t).open(saving(store), hindcast.RoomsConfig{})
	a := h.enter("a")
	h.rooms.All()[0].Server.Drain(0)
	h.pass(100 * ms)
	h.told(a, hindcast.ReasonShutdown)
	equal(t, "OnLeave ran", slices.Equal(h.left, []hindcast.Reason{hindcast.ReasonShutdown}), true)
	equal(t, "saves", len(must(store.Load(t.Context()))), 0)
}

func TestTheDrainOfTheProcessShortensARoomsOwn(t *testing.T) {
	for _, between := range []time.Duration{0, 100 * ms} {
		h := newHotel(t).open(hindcast.ServerConfig{}, hindcast.RoomsConfig{})
		slow := h.enter("a")
		h.enter("b")
		h.rooms.All()[0].Server.Drain(time.Minute)
		h.rooms.All()[1].Server.Drain(300 * ms)
		h.pass(between)
		h.rooms.Drain(time.Second)
		h.pass(500 * ms)
		h.playing(slow)
		equal(t, "players who had left by the shorter limit", len(h.left), 1)
		h.pass(600 * ms)
		h.told(slow, hindcast.ReasonShutdown)
	}
}

// The host's own player keeps no room open, but is owed the last tick like any other.
func TestARoomThatEndsAsItEmptiesDeliversItsLastTick(t *testing.T) {
	const farewells = 2000 // more than one snapshot holds
	h := newHotel(t)
	farewell := hindcast.NewMessage[hotelOrder](h.game)
	h.game.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
		if l.Why.Reason == hindcast.ReasonLeft {
			for range farewells {
				must(0, farewell.Send(t, hindcast.Everyone, hotelOrder{"goodbye"}))
			}
			t.End("game over")
		}
	})
	h.open(hindcast.ServerConfig{}, hindcast.RoomsConfig{})
	guest := h.enter("a")
	host := must(h.rooms.All()[0].Server.Connect(hindcast.ClientConfig{}))
	heard := 0
	for step := range 200 {
		if step == 50 {
			must(0, guest.Close())
		}
		h.pass(10 * ms)
		for range farewell.All(host.Frame(h.now)) {
			heard++
		}
	}
	h.told(host, hindcast.ReasonMatchEnded)
	equal(t, "farewells heard", heard, farewells)
}

func TestOnCloseIsToldWhatThePlayersWere(t *testing.T) {
	var closed hindcast.Reason
	h := newHotel(t).open(saving(new(saves.Memory)), hindcast.RoomsConfig{OnClose: func(_ hindcast.Room, why hindcast.Disconnect) { closed = why.Reason }})
	h.enter("a")
	must(0, h.rooms.All()[0].Server.Close())
	must(0, h.rooms.Close())
	equal(t, "the reason", closed, hindcast.ReasonMatchEnded)
}

func TestARestoredRoomOpensAtTheFirstUpdate(t *testing.T) {
	config := saving(new(saves.Memory))
	h := newHotel(t).open(config, hindcast.RoomsConfig{})
	h.enter("a")
	must(0, h.rooms.Close())
	h.memory = transport.NewMemory()
	opened := false
	rooms := must(hindcast.NewRooms(h.game, h.config(config), hindcast.RoomsConfig{OnOpen: func(hindcast.Room) error {
		opened = true
		return nil
	}}))
	rooms.Update(h.now)
	equal(t, "opened", opened, true)
}

func TestAPlayerWhoHasJustJoinedIsSentTheLastMessage(t *testing.T) {
	for _, how := range []string{"ended", "saved"} {
		g := hindcast.NewGame("brief")
		results := hindcast.NewMessage[hotelOrder](g)
		joined, heard := false, 0
		g.OnJoin(func(t *hindcast.Tick, _ hindcast.Join) {
			must(0, results.Send(t, hindcast.Everyone, hotelOrder{"you win"}))
			joined = true
			if how == "ended" {
				t.End("a walkover")
			}
		})
		m := must(lab.New(g, lab.Config{Link: "rtt=150ms", Server: saving(new(saves.Memory))}))
		must(m.Join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) { heard += len(slices.Collect(results.All(v))) }}))
		m.RunUntil(time.Minute, func() bool { return joined })
		m.Server.Drain(map[string]time.Duration{"ended": time.Minute}[how])
		m.Run(time.Second)
		equal(t, "messages from a match that is "+how, heard, 1)
	}
}

// The first snapshot has several datagrams, for the sake of a download, and the one with the singleton may be lost or overtaken.
func TestNoFrameOfAMatchLacksItsSingletons(t *testing.T) {
	g := hindcast.NewGame("modes")
	mode := hindcast.NewSingleton(g, hotelOrder{"default"})
	maps := hindcast.NewTransfer[hotelOrder](g, 1<<16, nil)
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		must(maps.Send(t, hindcast.Only(j.Who), hotelOrder{}, make([]byte, 1<<16)))
	})
	m := must(lab.New(g, lab.Config{Link: "rtt=100ms,loss=20%,reorder=20%", Server: hindcast.ServerConfig{TickRate: 10, Start: mode.With(hotelOrder{"chosen"})}}))
	frames := map[string]int{}
	for range 20 {
		must(m.Join(lab.PlayerConfig{FrameRate: 60, Frame: func(_ *lab.Player, v *hindcast.View) {
			if v.Me() != 0 {
				frames[mode.Get(v).Text]++
			}
		}}))
	}
	m.Run(3 * time.Second)
	equal(t, "frames with a value that the match never had", frames["default"], 0)
	equal(t, "there were frames", frames["chosen"] > 0, true)
}
