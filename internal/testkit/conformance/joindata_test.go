package conformance

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/ticket"
	"github.com/hindcast/hindcast/transport"
)

type (
	Outfit struct {
		Hat   string `net:"max=200"`
		Level int    `net:"min=1,max=9"`
	}
	Rank struct {
		Stars int `net:"min=0,max=5"`
	}
)

// A lobby is a wood whose players bring an outfit, and may be given a rank by their tickets.
type lobby struct {
	*wood
	outfit  *hindcast.JoinData[Outfit]
	rank    *hindcast.JoinData[Rank]
	office  *ticketOffice
	brought []string
}

func newLobby(t *testing.T, options ...hindcast.JoinOption) *lobby {
	l := &lobby{wood: newWood(t), office: newTicketOffice(t)}
	l.outfit, l.rank = hindcast.NewJoinData[Outfit](l.game), hindcast.NewJoinData[Rank](l.game, options...)
	note := func(t *hindcast.Tick, j hindcast.Join) {
		outfit, by := l.outfit.Of(t, j.Who)
		rank, rankBy := l.rank.Of(t, j.Who)
		l.brought = append(l.brought, fmt.Sprint(outfit, by, rank, rankBy))
		l.deer.Spawn(t, Deer{Health: 100*len(outfit.Hat) + 10*rank.Stars + int(by)}) // so that a re-run depends on them
	}
	l.game.OnJoin(note)
	l.game.OnResume(note)
	l.office.Checker = must(ticket.NewChecker(ticket.Config{Keys: []ed25519.PublicKey{l.office.public},
		Data: []ticket.Member{ticket.Into("outfit", l.outfit), ticket.Into("rank", l.rank)}}))
	return l
}

func (l *lobby) ticketed(identity, data string, own hindcast.Values) lab.PlayerConfig {
	token := must(ticket.Issue(l.office.private, ticket.Claims{Identity: identity, Audience: l.office.Audience(), Expires: l.Now().Add(time.Minute), Data: data}))
	return lab.PlayerConfig{Client: hindcast.ClientConfig{JoinData: own, Key: l.Server.PublicKey(), Ticket: func(context.Context) (string, error) { return token, nil }}}
}

func TestJoinDataComesFromTheClientOrItsTicket(t *testing.T) {
	l := newLobby(t, hindcast.TicketOnly)
	l.open(lab.Config{Link: "rtt=100ms,loss=10%", Server: hindcast.ServerConfig{Tickets: l.office, Admit: func(_ context.Context, a hindcast.Applicant) (none hindcast.Values, err error) {
		if outfit, _ := l.outfit.OfApplicant(a); outfit.Hat == "crown" {
			return none, errors.New("no crowns")
		}
		return none, nil
	}}})
	fez := l.outfit.With(Outfit{"cap", 1}).And(l.outfit.With(Outfit{"fez", 2}))
	l.join(l.ticketed("none", "", hindcast.Values{}))
	l.join(l.ticketed("both", `{"rank":{"Stars":3}}`, fez))
	l.join(l.ticketed("overruled", `{"outfit":{"Hat":"helm","Level":9}}`, fez))
	l.join(l.ticketed("both", `{"rank":{"Stars":5}}`, hindcast.Values{})) // takes the seat over
	l.do(func(t *hindcast.Tick) { t.AddBot("Ash", fez, l.rank.With(Rank{1})) })
	equal(t, "what was brought", strings.Join(l.brought, "; "), "{ 0} 0 {0} 0; {fez 2} 1 {3} 2; {helm 9} 2 {0} 0; {fez 2} 1 {3} 2; {fez 2} 3 {1} 3")

	long := l.outfit.With(Outfit{strings.Repeat("x", 200), 1})
	for _, c := range []struct {
		config lab.PlayerConfig
		reason hindcast.Reason
		words  string
	}{
		{l.ticketed("a", "", l.outfit.With(Outfit{"crown", 1})), hindcast.ReasonBanned, "no crowns"},
		{l.ticketed("b", `{"rank":{"Stars":6}}`, fez), hindcast.ReasonBadTicket, "Rank.Stars is out of range"},
		{l.ticketed("c", `{"rank":{"Moons":1}}`, fez), hindcast.ReasonBadTicket, "Moons"},
		{l.ticketed("d", `{"title":1}`, fez), hindcast.ReasonBadTicket, "title"},
		{l.ticketed(strings.Repeat("e", 100), `{"outfit":{"Level":1,"Hat":"`+strings.Repeat("x", 200)+`"}}`, long), hindcast.ReasonBadTicket, "join data takes the rest"},
	} {
		p := l.arrive(c.config)
		l.RunUntil(20*second, func() bool { return p.Client.State() == hindcast.StateClosed })
		wantReason(t, p.Client, c.reason, c.words)
	}
	l.rerun()
}

// The client is built without the option, as a cheat's would be.
func TestAClientCannotBringWhatOnlyATicketMay(t *testing.T) {
	l, cheat := newLobby(t, hindcast.TicketOnly), newLobby(t)
	l.open(lab.Config{Server: hindcast.ServerConfig{Tickets: l.office}})
	honest := l.ticketed("eve", "", hindcast.Values{})
	forged := honest
	forged.Game = cheat.game
	forged.Client.JoinData = cheat.rank.With(Rank{5})
	p := l.arrive(forged)
	l.Run(second)
	wantReason(t, p.Client, hindcast.ReasonViolation, "Rank is TicketOnly")
	l.join(honest) // the ticket was not spent
}

func TestBadValuesAreRefusedWhereTheyAreGiven(t *testing.T) {
	l, other := newLobby(t, hindcast.TicketOnly), newLobby(t)
	limit := hindcast.NewSingleton(l.game, Rank{})
	client := func(v hindcast.Values) error {
		_, err := hindcast.NewClient(l.game, hindcast.ClientConfig{Endpoint: transport.NewMemory().Dial(), JoinData: v})
		return err
	}
	server := func(g *hindcast.Game, v hindcast.Values) error {
		_, err := hindcast.NewServer(g, hindcast.ServerConfig{Start: v})
		return err
	}
	hindcast.NewJoinData[Outfit](other.game)
	for want, err := range map[string]error{
		"Outfit.Level is out of range":  client(l.outfit.With(Outfit{"", 10})),
		"Rank is TicketOnly":            client(l.rank.With(Rank{})),
		"defined for another Game":      client(other.rank.With(Rank{})),
		"Rank is a setup or a singleto": client(limit.With(Rank{})),
		"Rank is join data":             server(l.game, l.rank.With(Rank{})),
		"in ServerConfig.Start":         server(l.game, limit.With(Rank{6})),
		"join data Outfit may take":     server(other.game, hindcast.Values{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAMatchStartsWithItsOwnValuesBeforeOnStart(t *testing.T) {
	w := newWood(t)
	herd := hindcast.NewSetup(w.game, Bang{1}, func(b Bang) int { return 2 * b.N })
	limit, score := hindcast.NewSingleton(w.game, Rank{1}), hindcast.NewSingleton(w.game, Rank{2})
	w.game.OnStart(func(t *hindcast.Tick) {
		w.deer.Spawn(t, deerAt(float64(herd.Built(t))))
		limit.Edit(t, func(r *Rank) { r.Stars++ })
	})
	w.open(lab.Config{Server: hindcast.ServerConfig{Start: herd.With(Bang{3}).And(limit.With(Rank{4}))}})
	v := w.join(lab.PlayerConfig{}).View()
	equal(t, "the screen", fmt.Sprint(w.places(v), herd.Built(v), limit.Get(v), score.Get(v)), "[6]6 {5} {2}")
	w.rerun()
}

func TestEachRoomStartsWithItsOwnValues(t *testing.T) {
	h := newHotel(t)
	size, stars := hindcast.NewSingleton(h.game, Bang{}), hindcast.NewSingleton(h.game, Rank{})
	wish := hindcast.NewJoinData[Bang](h.game)
	h.open(hindcast.ServerConfig{Start: size.With(Bang{1}).And(stars.With(Rank{2}))}, hindcast.RoomsConfig{Start: func(first hindcast.Applicant) (hindcast.Values, error) {
		switch first.Room {
		case "closed":
			return hindcast.Values{}, errors.New("not today")
		case "broken":
			return stars.With(Rank{9}), nil
		}
		wished, _ := wish.OfApplicant(first)
		return size.With(wished), nil
	}})
	enter := func(room string, n int) *hindcast.Client {
		c := must(hindcast.NewClient(h.game, hindcast.ClientConfig{Endpoint: h.memory.Dial(), Room: room, JoinData: wish.With(Bang{n})}))
		h.guests = append(h.guests, c)
		h.pass(400 * ms)
		return c
	}
	var got []string
	for _, c := range []*hindcast.Client{enter("a", 5), enter("b", 7), enter("a", 9)} {
		got = append(got, fmt.Sprint(size.Get(c.Newest()), stars.Get(c.Newest())))
	}
	equal(t, "the rooms' values", fmt.Sprint(got), "[{5} {2} {7} {2} {5} {2}]")
	wantReason(t, enter("closed", 0), hindcast.ReasonNoRoom, "not today")
	h.told(enter("broken", 0), hindcast.ReasonMatchFailed)
	h.logged("room not opened", "RoomsConfig.Start")
}

func TestAMatchStartsWithItsOwnLists(t *testing.T) {
	type Squad struct {
		Ranks []Rank `net:"max=4"`
	}
	type Roster struct {
		Squads []Squad `net:"max=4"`
	}
	w := newWood(t)
	roster := hindcast.NewSingleton(w.game, Roster{})
	given := Roster{[]Squad{{[]Rank{{1}, {2}}}, {}, {[]Rank{{3}}}}}
	start := roster.With(given)
	given.Squads[0].Ranks[0].Stars = 5 // the values have a copy
	w.open(lab.Config{Server: hindcast.ServerConfig{Start: start}})
	equal(t, "the roster", fmt.Sprint(roster.Get(w.join(lab.PlayerConfig{}).View())), "{[{[{1} {2}]} {[]} {[{3}]}]}")
	w.rerun()
	equal(t, "that too long a list is refused", errors.Is(roster.With(Roster{make([]Squad, 5)}).Err(), hindcast.ErrTooLong), true)
}
