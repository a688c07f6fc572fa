package conformance

import (
	"context"
	"crypto/ed25519"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/ticket"
)

// A ticketOffice is a backend, and the checker of the server process that it issues for.
type ticketOffice struct {
	public  ed25519.PublicKey
	private ed25519.PrivateKey
	*ticket.Checker
}

func newTicketOffice(t *testing.T) *ticketOffice {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	o := &ticketOffice{public: public, private: private}
	o.reopen()
	return o
}

// reopen makes the checker of a new process.
func (o *ticketOffice) reopen() *ticket.Checker {
	o.Checker = must(ticket.NewChecker(ticket.Config{Keys: []ed25519.PublicKey{o.public}}))
	return o.Checker
}

func (o *ticketOffice) issue(identity string, expires time.Time) string {
	return must(ticket.Issue(o.private, ticket.Claims{Identity: identity, Name: "Ticketed", Audience: o.Audience(), Expires: expires}))
}

// wantReason checks that a client is closed for a reason, and that its error has the given words.
func wantReason(t *testing.T, c *hindcast.Client, reason hindcast.Reason, words ...string) {
	t.Helper()
	err := c.Err()
	if c.State() != hindcast.StateClosed || !errors.Is(err, reason) {
		t.Errorf("the client is %v with %v, want closed with %v", c.State(), err, reason)
		return
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) {
			t.Errorf("%q does not say %q", err, w)
		}
	}
}

// apply adds a player, and plays until they are in or refused.
func (d *duel) apply(config lab.PlayerConfig) *lab.Player {
	p := d.arrive(config)
	d.RunUntil(20*second, func() bool { return p.Client.State() != hindcast.StateConnecting })
	return p
}

func TestEachRefusalHasItsOwnReason(t *testing.T) {
	type client = hindcast.ClientConfig
	type server = hindcast.ServerConfig
	office, stranger := newTicketOffice(t), newTicketOffice(t)
	key, other := must(hindcast.LoadServerKey(t.TempDir()+"/a")), must(hindcast.LoadServerKey(t.TempDir()+"/b"))
	stranger.Checker = office.Checker
	now := must(lab.New(hindcast.NewGame("clock"), lab.Config{})).Now()
	holding := func(token string) client {
		return client{Key: key.Public(), Ticket: func(context.Context) (string, error) { return token, nil }}
	}
	good := func() client { return holding(office.issue("ann", now.Add(time.Minute))) }
	spent, unpinned, tickets := good(), good(), server{Tickets: office}
	unpinned.Key = ""
	bans := server{Admit: func(_ context.Context, a hindcast.Applicant) (none hindcast.Values, err error) {
		switch {
		case a.Name == "mallory" && a.Addr.IsValid():
			return none, errors.New("until Friday")
		case a.Room == "attic":
			return none, hindcast.Disconnect{Reason: hindcast.ReasonNoRoom, Detail: "try the cellar"}
		}
		return none, nil
	}}
	for name, c := range map[string]struct {
		server        server
		first, second client // the first is let in
		link          string
		want          hindcast.Reason
		words         []string
	}{
		"no answer":      {link: "loss=100%", want: hindcast.ReasonNoAnswer},
		"no password":    {server: server{Password: "pw"}, first: client{Password: "pw"}, want: hindcast.ReasonNeedPassword},
		"wrong password": {server: server{Password: "pw"}, first: client{Password: "pw"}, second: client{Password: "Pw"}, want: hindcast.ReasonWrongPassword},
		"no ticket":      {server: tickets, first: good(), want: hindcast.ReasonNeedTicket},
		"junk ticket":    {server: tickets, first: good(), second: holding("a.b.c"), want: hindcast.ReasonBadTicket},
		"forged ticket":  {server: tickets, first: good(), second: holding(stranger.issue("eve", now.Add(time.Minute))), want: hindcast.ReasonBadTicket},
		"expired ticket": {server: tickets, first: good(), second: holding(office.issue("bob", now.Add(-time.Minute))), want: hindcast.ReasonExpiredTicket},
		"used ticket":    {server: tickets, first: spent, second: spent, want: hindcast.ReasonUsedTicket},
		"unsafe ticket":  {server: tickets, first: good(), second: unpinned, want: hindcast.ReasonUnsafeTicket},
		"banned":         {server: bans, second: client{Name: "mallory"}, want: hindcast.ReasonBanned, words: []string{"until Friday"}},
		"game's reason":  {server: bans, second: client{Room: "attic"}, want: hindcast.ReasonNoRoom, words: []string{"try the cellar"}},
		"full":           {server: server{MaxPlayers: 1}, want: hindcast.ReasonFull},
		"wrong key":      {first: client{Key: key.Public()}, second: client{Key: other.Public()}, want: hindcast.ReasonWrongKey},
		"long name":      {first: client{Name: strings.Repeat("n", 64)}, second: client{Name: strings.Repeat("n", 65)}, want: hindcast.ReasonBadName},
		"unprintable":    {second: client{Name: "a\x1b[2J"}, want: hindcast.ReasonBadName},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			c.server.Key = key
			d.startWith(lab.Config{Link: "rtt=50ms,loss=5%", Server: c.server})
			first := d.apply(lab.PlayerConfig{Client: c.first})
			wantReason(t, d.apply(lab.PlayerConfig{Client: c.second, Link: c.link}).Client, c.want, c.words...)
			equal(t, "the first client's state", first.Client.State(), hindcast.StatePlaying)
			equal(t, "players", len(d.Server.Stats().Players), 1)
		})
	}
}

func TestAWrongGameIsToldWhatDiffers(t *testing.T) {
	define := func(name, version string, crate func(*hindcast.Game)) *hindcast.Game {
		g := hindcast.NewGame(name, hindcast.Version(version))
		hindcast.NewInput[Controls](g)
		hindcast.NewKind[Body](g)
		crate(g)
		return g
	}
	crate := func(g *hindcast.Game) {
		type Crate struct{ Mass float64 }
		hindcast.NewKind[Crate](g)
	}
	finer := func(g *hindcast.Game) {
		type Crate struct {
			Mass float64 `net:"step=1/4096"`
		}
		hindcast.NewKind[Crate](g)
	}
	for _, c := range []struct {
		game  *hindcast.Game
		words []string
	}{
		{define("golf", "1.0", crate), []string{"golf", "duel"}},
		{define("duel", "1.1", crate), []string{"1.1", "1.0"}},
		{define("duel", "1.0", finer), []string{"kind Crate"}},
		{define("duel", "1.0", func(*hindcast.Game) {}), []string{"kind Crate"}},
	} {
		d := &duel{TB: t, game: define("duel", "1.0", crate)}
		d.start("")
		refused := d.apply(lab.PlayerConfig{Game: c.game}).Client
		if wantReason(t, refused, hindcast.ReasonWrongGame, c.words...); strings.Contains(refused.Err().Error(), "Body") {
			t.Errorf("%q blames a kind that is the same", refused.Err())
		}
	}
}

func TestEachEndingReachesThePlayer(t *testing.T) {
	for _, c := range []struct {
		end  func(*duel)
		want hindcast.Reason
		word string
	}{
		{func(d *duel) { d.Server.Kick(1, "camping") }, hindcast.ReasonKicked, "camping"},
		{func(d *duel) { d.order(func(t *hindcast.Tick) { t.Kick(1, "team\nkilling") }) }, hindcast.ReasonKicked, "team killing"},
		{func(d *duel) { d.order(func(t *hindcast.Tick) { t.End("red won") }) }, hindcast.ReasonMatchEnded, "red won"},
		{func(d *duel) { must(0, d.Server.Close()) }, hindcast.ReasonShutdown, ""},
		{func(d *duel) { d.Stall(time.Hour) }, hindcast.ReasonTimeout, ""},
	} {
		d := newDuel(t)
		d.start("rtt=50ms,loss=10%")
		p := d.apply(lab.PlayerConfig{Client: hindcast.ClientConfig{Reconnect: -1}})
		c.end(d)
		d.Run(11 * second)
		wantReason(t, p.Client, c.want, c.word)
	}
}

func TestAKickedPlayerDoesNotComeBackAndFreesTheSeat(t *testing.T) {
	d := newDuel(t)
	d.startWith(lab.Config{Link: "rtt=50ms", Server: hindcast.ServerConfig{MaxPlayers: 1}})
	p := d.apply(lab.PlayerConfig{})
	d.Server.Kick(1, "")
	d.Run(5 * second)
	wantReason(t, p.Client, hindcast.ReasonKicked)
	d.Server.Inspect(func(v *hindcast.View) { equal(t, "bodies", count(d.bodies, v), 0) })
	equal(t, "the next client's state", d.apply(lab.PlayerConfig{}).Client.State(), hindcast.StatePlaying)
}

func TestASeatWaitsOnlyForTheGracePeriod(t *testing.T) {
	for outage, want := range map[time.Duration]hindcast.PlayerID{4 * second: 1, 8 * second: 2} {
		d := newDuel(t)
		d.startWith(lab.Config{Link: "rtt=50ms", Server: hindcast.ServerConfig{Timeout: second, Grace: 6 * second}})
		p := d.apply(lab.PlayerConfig{})
		p.Outage(outage)
		d.Run(outage + 4*second)
		equal(t, "the player after an outage of "+outage.String(), p.View().Me(), want)
		equal(t, "bodies", count(d.bodies, p.View()), 1)
	}
}

func TestAKeyFileKeepsInvitesGoodAcrossARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.key")
	s := newSiege(t)
	s.serve(hindcast.ServerConfig{Key: must(hindcast.LoadServerKey(path))})
	invite := must(hindcast.ParseInvite(hindcast.Invite{Addr: "192.0.2.1:7777", Key: s.server.PublicKey()}.String()))
	pinned, _ := s.honest(hindcast.ClientConfig{Key: invite.Key})
	bare, _ := s.honest(hindcast.ClientConfig{})
	s.play(second)

	s.serve(hindcast.ServerConfig{Key: must(hindcast.LoadServerKey(path))})
	s.play(15 * second)
	equal(t, "the invited client's state", pinned.State(), hindcast.StatePlaying)
	equal(t, "players", len(s.server.Stats().Players), 2)

	must(0, os.Remove(path))
	s.serve(hindcast.ServerConfig{Key: must(hindcast.LoadServerKey(path))})
	s.play(15 * second)
	wantReason(t, pinned, hindcast.ReasonWrongKey)
	equal(t, "the state of the client with a bare address", bare.State(), hindcast.StatePlaying)
	equal(t, "players", len(s.server.Stats().Players), 1)
}

func TestANewTicketIsAskedForOnlyAfterARestart(t *testing.T) {
	s, office := newSiege(t), newTicketOffice(t)
	var joins []hindcast.Join
	s.game.OnJoin(func(_ *hindcast.Tick, j hindcast.Join) { joins = append(joins, j) })
	config, issued := hindcast.ServerConfig{Key: must(hindcast.LoadServerKey(t.TempDir() + "/key")), Tickets: office.reopen()}, 0
	s.serve(config)
	c, conn := s.honest(hindcast.ClientConfig{Key: config.Key.Public(), Name: "Own choice", Timeout: second, Ticket: func(context.Context) (string, error) {
		issued++
		return office.issue("ann", s.now.Add(time.Minute)), nil
	}})
	s.play(second)
	conn.Intercept(func(bool, []byte) int { return 0 })
	s.play(2 * second)
	conn.Intercept(nil)
	s.play(3 * second)
	equal(t, "disconnects and tickets after an outage", [2]int{int(c.Stats().Disconnects), issued}, [2]int{1, 1})

	config.Tickets = office.reopen()
	s.serve(config)
	s.play(5 * second)
	equal(t, "the client's state", c.State(), hindcast.StatePlaying)
	equal(t, "tickets and joins after a restart", [2]int{issued, len(joins)}, [2]int{2, 2})
	equal(t, "the join", joins[len(joins)-1], hindcast.Join{Who: 1, Name: "Ticketed", Identity: "ann"})
}
