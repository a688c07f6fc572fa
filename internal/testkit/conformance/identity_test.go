package conformance

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
)

// namedTickets takes a ticket's text as its identity.
type namedTickets struct{}

func (namedTickets) Redeem(_ context.Context, token string, _ time.Time) (hindcast.Applicant, error) {
	return hindcast.Applicant{Identity: token}, nil
}

func (h *hotel) enterAs(identity, room string, key hindcast.PublicKey) *hindcast.Client {
	c := must(hindcast.NewClient(h.game, hindcast.ClientConfig{Endpoint: h.memory.Dial(), Room: room, Key: key,
		Rand: rand.NewChaCha8([32]byte{1, byte(h.now.Unix())}), Ticket: func(context.Context) (string, error) { return identity, nil }}))
	h.guests = append(h.guests, c)
	h.pass(time.Second)
	return c
}

func TestAnIdentityThatJoinsAgainTakesOverItsSeat(t *testing.T) {
	for _, c := range []struct{ asleep, grace time.Duration }{{}, {asleep: 15 * time.Second}, {grace: -1}} {
		h := newHotel(t)
		var joins, leaves int
		h.game.OnJoin(func(*hindcast.Tick, hindcast.Join) { joins++ })
		h.game.OnLeave(func(*hindcast.Tick, hindcast.Leave) { leaves++ })
		server := must(hindcast.NewServer(h.game, h.config(hindcast.ServerConfig{Tickets: namedTickets{}, MaxPlayers: 2, Grace: c.grace})))
		h.update = server.Update
		first := h.enterAs("ann", "", server.PublicKey())
		bob := h.enterAs("bob", "", server.PublicKey())
		equal(t, "sending", h.orders.Send(first, hotelOrder{"first"}), nil)
		h.pass(200 * ms)
		me := first.Frame(h.now).Me()
		h.freeze(first)
		h.pass(c.asleep)
		server.Drain(time.Hour)

		second := h.enterAs("ann", "a lone server has no rooms", server.PublicKey())
		h.guests = append(h.guests, first)
		equal(t, "sending", h.orders.Send(second, hotelOrder{"second"}), nil)
		h.pass(20 * time.Second)
		wantReason(t, first, hindcast.ReasonReplaced)
		h.playing(second, bob)
		equal(t, "the player", second.Frame(h.now).Me(), me)
		equal(t, "joins and leaves", [2]int{joins, leaves}, [2]int{2, 0})
		equal(t, "orders", len(h.heard), 2)
	}
}

func TestAnIdentityHasASeatInEachRoom(t *testing.T) {
	h := newHotel(t).open(hindcast.ServerConfig{Tickets: namedTickets{}}, hindcast.RoomsConfig{})
	key := h.rooms.PublicKey()
	red := h.enterAs("ann", "red", key)
	blue := h.enterAs("ann", "blue", key)
	h.playing(red, blue)
	h.playing(h.enterAs("ann", "red", key), blue)
	wantReason(t, red, hindcast.ReasonReplaced)
	equal(t, "players", h.rooms.Vitals().Players, 2)
}

func TestAnAbsentPlayerLearnsWhyTheirSeatEnded(t *testing.T) {
	for _, endAt := range []time.Duration{time.Second, 12 * time.Second} { // either side of the timeout
		for reason, words := range map[hindcast.Reason]string{hindcast.ReasonKicked: "idle", hindcast.ReasonMatchEnded: "game over", hindcast.ReasonMatchFailed: ""} {
			h := newHotel(t).open(hindcast.ServerConfig{}, hindcast.RoomsConfig{})
			c := h.enter("den")
			me := c.Frame(h.now).Me()
			h.freeze(c)
			h.pass(endAt)
			switch server := h.rooms.All()[0].Server; reason {
			case hindcast.ReasonKicked:
				server.Kick(me, words)
			case hindcast.ReasonMatchEnded:
				equal(t, "posting", h.orders.Post(server, hotelOrder{"end"}), nil)
			default:
				equal(t, "posting", h.orders.Post(server, hotelOrder{"panic"}), nil)
			}
			h.pass(30 * time.Second)
			h.guests = append(h.guests, c)
			h.pass(15 * time.Second)
			wantReason(t, c, reason, words)
			equal(t, "rooms", len(h.rooms.All()), 0)
		}
	}
}
