package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hindcast/hindcast"
)

func TestOnLeaveRunsOnceForEachPlayerHoweverTheMatchEnds(t *testing.T) {
	for name, c := range map[string]struct {
		why hindcast.Reason
		end func(*hotel, *hindcast.Server)
	}{
		"End":            {hindcast.ReasonMatchEnded, func(h *hotel, s *hindcast.Server) { _ = h.orders.Post(s, hotelOrder{"end"}) }},
		"a panic":        {hindcast.ReasonMatchFailed, func(h *hotel, s *hindcast.Server) { _ = h.orders.Post(s, hotelOrder{"panic"}) }},
		"a room's Drain": {hindcast.ReasonShutdown, func(_ *hotel, s *hindcast.Server) { s.Drain(100 * ms) }},
		"a room's Close": {hindcast.ReasonMatchEnded, func(_ *hotel, s *hindcast.Server) { _ = s.Close() }},
		"Drain":          {hindcast.ReasonShutdown, func(h *hotel, _ *hindcast.Server) { h.rooms.Drain(100 * ms) }},
		"Close":          {hindcast.ReasonShutdown, func(h *hotel, _ *hindcast.Server) { _ = h.rooms.Close() }},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHotel(t)
			progress := hindcast.NewKind[Bang](h.game)
			h.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
				progress.Spawn(t, Bang{10 * int(j.Who)}, hindcast.OwnedBy(j.Who))
			})
			var stored []int
			h.game.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
				_, b := progress.OwnedBy(t, l.Who)
				stored = append(stored, b.N)
			})
			h.open(hindcast.ServerConfig{Timeout: second}, hindcast.RoomsConfig{})
			h.freeze(h.enter(""))
			h.enter("")
			h.enter("")
			h.pass(second)
			server := h.rooms.All()[0].Server
			server.Kick(3, "at the last moment")
			c.end(h, server)
			h.pass(second)
			slices.Sort(stored)
			equal(t, "the progress stored", fmt.Sprint(stored), "[10 20 30]")
			want := []hindcast.Reason{c.why, c.why, hindcast.ReasonKicked}
			slices.Sort(want)
			slices.Sort(h.left)
			if !slices.Equal(h.left, want) {
				t.Errorf("the reasons are %v, want %v", h.left, want)
			}
		})
	}
}

func TestAPanicInOneOnLeaveLosesNoOther(t *testing.T) {
	for _, closing := range []bool{false, true} {
		h := newHotel(t)
		var told []hindcast.PlayerID
		h.game.OnLeave(func(_ *hindcast.Tick, l hindcast.Leave) {
			told = append(told, l.Who)
			if l.Who == 1 {
				panic("the store broke")
			}
		})
		h.open(hindcast.ServerConfig{}, hindcast.RoomsConfig{})
		for range 3 {
			h.enter("")
		}
		server := h.rooms.All()[0].Server
		if closing {
			server.Drain(0)
		} else {
			server.Kick(1, "")
			server.Kick(2, "")
		}
		h.pass(second)
		equal(t, "those who left", fmt.Sprint(told), "[1 2 3]")
		h.logged("the store broke")
	}
}

func TestALoneServersCloseRunsOnLeave(t *testing.T) {
	h := newHotel(t)
	h.game.OnLeave(func(_ *hindcast.Tick, l hindcast.Leave) { h.left = append(h.left, l.Why.Reason) })
	server := must(hindcast.NewServer(h.game, h.config(hindcast.ServerConfig{})))
	h.update = server.Update
	h.playing(h.enter(""), h.enter(""))
	for range 2 {
		equal(t, "closing", server.Close(), nil)
	}
	equal(t, "both left", slices.Equal(h.left, []hindcast.Reason{hindcast.ReasonShutdown, hindcast.ReasonShutdown}), true)
}
