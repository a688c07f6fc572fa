package drawn

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/ticket"
)

// The rooms that RoomsConfig.Start and RoomsConfig.OnOpen refuse.
const unstartable, unopenable = "attic", "cellar"

// A lobby is what a hotel asks of those who come.
type lobby struct {
	names   []string           // of its rooms
	issuer  ed25519.PrivateKey // nil without tickets
	checker *ticket.Checker
	issued  int
	asked   map[string]time.Time // when each room last was
}

func (h *hotel) drawLobby() {
	h.names = []string{"blue", "", "grün", "red"}[:pick(h.dice, 2, 3, 4)]
	h.asked = map[string]time.Time{}
	switch h.dice.IntN(4) {
	case 0:
		h.config.Password = "open sesame"
	case 1, 2:
		h.issuer = h.newIssuer()
	}
}

func (h *hotel) newIssuer() ed25519.PrivateKey {
	secret := h.secret()
	return ed25519.NewKeyFromSeed(secret[:])
}

// newChecker returns a process's checker, or nil in a hotel without tickets.
func (h *hotel) newChecker() hindcast.TicketChecker {
	if h.issuer == nil {
		return nil
	}
	public := ed25519.PublicKey(h.issuer[ed25519.SeedSize:])
	h.checker = must(ticket.NewChecker(ticket.Config{Keys: []ed25519.PublicKey{public}, Rand: h.entropy(),
		Data: []ticket.Member{ticket.Into("rank", h.house.rank)}}))
	return h.checker
}

func (h *hotel) admit(_ context.Context, a hindcast.Applicant) (hindcast.Values, error) {
	g := h.guestNamed(a.Name)
	rank, _ := h.house.rank.OfApplicant(a)
	h.check("door", a.Room == g.room && a.Identity == g.identity && (rank == g.rank || a.Resumed), func() string { return fmt.Sprint(a, " applies") })
	if g.refusal == hindcast.ReasonBanned && h.flaw != "door" {
		return hindcast.Values{}, fmt.Errorf("%s is not welcome", a.Name)
	}
	h.asked[a.Room] = h.now
	g.crowdedOut = h.roomsBeside(a.Room) >= h.maxRooms || a.Room != "" && h.hasItsRooms(g.street, true)
	g.applied = h.now
	return hindcast.Values{}, nil
}

// roomsBeside counts the other rooms that are open, or are about to be.
func (h *hotel) roomsBeside(room string) int {
	rooms := map[string]bool{}
	for name, at := range h.asked {
		if h.now.Sub(at) <= h.interval() {
			rooms[name] = true
		}
	}
	for _, s := range h.openSuites() {
		rooms[s.room] = true
	}
	delete(rooms, room)
	return len(rooms)
}

func (h *hotel) guestNamed(name string) *guest {
	return h.guests[slices.IndexFunc(h.guests, func(g *guest) bool { return g.name == name })]
}

// papers are what a guest comes with. With tickets, the room is the ticket's and not the one that the client names.
func (h *hotel) papers(g *guest) hindcast.ClientConfig {
	config := hindcast.ClientConfig{Name: g.name, Room: g.room, Key: h.config.Key.Public(), Password: h.config.Password,
		Timeout: hotelTimeout, Rand: h.entropy()}
	if h.issuer == nil {
		return config
	}
	if g.identity == "" {
		g.identity = "account of " + g.name
		g.rank = Rank{uint32(len(h.guests))}
	}
	if g.room != "" && !g.local {
		config.Room = pick(h.dice, h.names...)
	}
	config.Ticket = func(context.Context) (string, error) {
		h.issued++
		key, claims := h.issuer, ticket.Claims{Identity: g.identity, Room: g.room, Data: fmt.Sprintf(`{"rank":{"Number":%d}}`, g.rank.Number),
			Audience: h.checker.Audience(), Expires: h.now.Add(time.Minute), ID: fmt.Sprint(h.issued)}
		switch g.refusal {
		case hindcast.ReasonBadTicket:
			key = h.newIssuer()
		case hindcast.ReasonExpiredTicket:
			claims.Expires = h.now.Add(-10 * time.Minute)
		}
		token := must(ticket.Issue(key, claims))
		if g.refusal == hindcast.ReasonUsedTicket {
			must(h.checker.Redeem(context.Background(), token, h.now))
		}
		return token, nil
	}
	return config
}

// drawRefusal chooses why a guest is to be turned away.
func (h *hotel) drawRefusal() hindcast.Reason {
	reasons := []hindcast.Reason{hindcast.ReasonBanned, hindcast.ReasonWrongGame, hindcast.ReasonWrongKey, hindcast.ReasonNoRoom, hindcast.ReasonWrongPassword}
	if h.config.Password != "" {
		reasons = append(reasons, hindcast.ReasonNeedPassword)
	}
	if h.issuer != nil {
		reasons = append(reasons, hindcast.ReasonNeedTicket, hindcast.ReasonBadTicket, hindcast.ReasonExpiredTicket, hindcast.ReasonUsedTicket,
			hindcast.ReasonUnsafeTicket)
	}
	return pick(h.dice, reasons...)
}

// spoil makes a guest's papers earn their refusal, and returns the game that they play.
func (h *hotel) spoil(g *guest, config *hindcast.ClientConfig) *hindcast.Game {
	switch g.refusal {
	case hindcast.ReasonWrongGame:
		return h.declareHouse("2").game
	case hindcast.ReasonWrongKey:
		config.Key = hindcast.ServerKeyFrom(h.secret()).Public()
	case hindcast.ReasonUnsafeTicket:
		config.Key = ""
	case hindcast.ReasonWrongPassword:
		config.Password = "open barley"
	case hindcast.ReasonNeedPassword:
		config.Password = ""
	case hindcast.ReasonNeedTicket:
		config.Ticket = nil
	}
	return h.house.game
}

// mayMeet reports whether the books have a cause for a guest's client to have an error that it is not owed.
func (g *guest) mayMeet(why hindcast.Disconnect) bool {
	h := g.hotel
	inRoom := func(holds func(*suite) bool) bool {
		return slices.ContainsFunc(h.suites, func(s *suite) bool { return s.room == g.room && holds(s) })
	}
	stopped := !h.stopping.IsZero() || !g.orphaned.IsZero()
	drained := inRoom(func(s *suite) bool { return !s.drained.IsZero() })
	switch why.Reason {
	case g.refusal:
		return true
	case hindcast.ReasonLeft:
		return g.left
	case hindcast.ReasonTimeout, hindcast.ReasonNoAnswer:
		return g.troubled() || stopped
	case hindcast.ReasonDraining, hindcast.ReasonShutdown, hindcast.ReasonRestarting:
		return stopped || drained && why.Reason != hindcast.ReasonRestarting
	case hindcast.ReasonBadTicket, hindcast.ReasonNeedTicket: // it is for the last process, or for a seat that is forgotten
		return h.issuer != nil && (stopped || drained || g.stay != nil && g.stay.left)
	case hindcast.ReasonReplaced:
		return g.hasTwin()
	case hindcast.ReasonKicked: // which they may hear before OnLeave has run
		return inRoom(func(s *suite) bool {
			return slices.ContainsFunc(s.stays, func(st *stay) bool { return st.kicked && g.isOneWith(st.guest) && why.Detail == st.String() })
		})
	case hindcast.ReasonFull: // the rules may have failed before they heard of the last to be seated
		return inRoom(func(s *suite) bool {
			// A twin who comes before the first client is seated shares the answer to that one.
			sated := slices.ContainsFunc(h.guests, func(first *guest) bool { return g.isOneWith(first) && s.sated[first.street].After(g.unseated) })
			return s.full.After(g.unseated) || sated || s.failed && s.ticked.After(g.unseated)
		})
	case hindcast.ReasonNoRoom:
		return g.crowdedOut
	case hindcast.ReasonMatchEnded, hindcast.ReasonMatchFailed:
		// Nothing is owed to a twin, or by a process that has exited.
		if (g.hasTwin() || stopped) && g.stay != nil && g.stay.left && h.mayEnd(g.stay.suite, why) {
			return true
		}
		return inRoom(func(s *suite) bool { // they came as it closed
			return s.ticked.Add(4*time.Second).After(g.unseated) && (s.failed || !s.ended.IsZero() || !s.shut.IsZero() || !s.open && g.local)
		})
	}
	return false
}
