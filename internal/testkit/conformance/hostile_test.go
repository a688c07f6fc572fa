package conformance

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/testkit/rogue"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/transport"
)

// weaving is a player who changes direction several times a second, so that a missing command is
// a correction.
func (d *duel) weaving() lab.PlayerConfig {
	frames := 0
	return lab.PlayerConfig{FrameRate: 60, Frame: func(p *lab.Player, _ *hindcast.View) {
		frames++
		d.move(p, 1, float64(frames/5%3-1))
	}}
}

func TestAFrozenClientIsSoonMovingAgain(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	p := d.join(d.weaving())
	p.Freeze(4 * second)
	d.Run(4 * second)
	still := d.real(p).Pos
	if !d.RunUntil(second, func() bool { return d.real(p).Pos != still }) {
		t.Error("the server had not moved the player a second later")
	}
	d.Run(second)
	settled := p.Client.Stats().Corrections
	d.Run(10 * second)
	equal(t, "corrections after two seconds", p.Client.Stats().Corrections-settled, 0)
	equal(t, "disconnects", d.Report().Disconnects, 0)
}

func TestASlowServerDropsNobody(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	p := d.join(d.weaving())
	d.Run(3 * second)
	target := p.Client.Stats()
	for name, slowly := range map[string]func(){
		"updated at 45 Hz": func() {
			for range 450 {
				d.Stall(second / 45)
				d.Run(second/45 + time.Microsecond)
			}
		},
		"running 45 ticks a second": func() { // each stall loses what the server cannot make up
			for range 10 {
				d.Stall(second / 2)
				d.Run(second)
			}
		},
	} {
		slowly()
		d.Stall(2 * second)
		d.Run(2*second + 3*second)
		stats, late := p.Client.Stats(), d.Server.Stats().LateCommands
		between(t, name+": commands ahead", stats.Ahead, target.Ahead-1, target.Ahead+1)
		d.Run(2 * second)
		equal(t, name+": late commands since", d.Server.Stats().LateCommands-late, 0)
	}
	equal(t, "disconnects", d.Report().Disconnects, 0)
}

func TestCatchingUpIsCapped(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=100ms")
	p := d.join(d.weaving())
	var steps, ticks, mostSteps, mostTicks int64
	watch := func() bool {
		s, n := p.Client.Stats().Steps, d.Server.Stats().Ticks
		if n-ticks > 1 && ticks > 0 {
			d.Stall(time.Duration(n-ticks) * tick * 3 / 2) // each step took half as long again as a tick
		}
		if ticks > 0 {
			mostSteps, mostTicks = max(mostSteps, s-steps), max(mostTicks, n-ticks)
		}
		steps, ticks = s, n
		return false
	}
	d.Stall(5 * second)
	d.RunUntil(10*second, watch)
	p.Freeze(5 * second)
	d.RunUntil(10*second, watch)
	between(t, "the most ticks in one of the server's updates", mostTicks, 15, 16)
	between(t, "the most steps in one of the client's updates", mostSteps, 2, 2*180)
	equal(t, "disconnects", d.Report().Disconnects, 0)
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAHiddenTabKeepsLittleAndIsSoonCurrent(t *testing.T) {
	type Chirp struct{ N int64 }
	for _, framesOnly := range []bool{false, true} {
		d := newDuel(t)
		chirps, heard := hindcast.NewEvent[Chirp](d.game), 0
		d.game.ServerStep(func(t *hindcast.Tick) { chirps.Emit(t, Chirp{t.Now()}) })
		d.start("rtt=100ms")
		other := d.join(d.weaving())
		p := d.join(lab.PlayerConfig{FramesOnly: framesOnly, Frame: func(_ *lab.Player, v *hindcast.View) {
			for range chirps.All(v) {
				heard++
			}
		}})
		me := d.id(p)
		p.Hide(60 * second)
		d.Run(20 * second)
		before := liveBytes()
		d.Run(40 * second)
		between(t, "bytes gained in 40 s", liveBytes()-before, math.MinInt64, 200_000)
		heard = 0
		d.Run(second)
		drawn, _ := d.bodies.Get(p.View(), d.id(other))
		between(t, "ticks that the other player is drawn behind", (d.real(other).Pos.X-drawn.Pos.X)/d.speed, 0, 12)
		between(t, "events delivered on return", heard, 1, 300)
		equal(t, "the player's body", d.id(p), me)
	}
}

func TestAReturningPlayerHasOneSeatAndTheServersEntities(t *testing.T) {
	type Litter struct{ Life int }
	d := newDuel(t)
	litter, joins, resumes, churning := hindcast.NewKind[Litter](d.game), 0, 0, true
	d.game.OnJoin(func(*hindcast.Tick, hindcast.Join) { joins++ })
	d.game.OnResume(func(*hindcast.Tick, hindcast.Join) { resumes++ })
	litter.ServerStep(func(t *hindcast.Tick, l *Litter) {
		if l.Life--; l.Life == 0 && churning {
			t.Remove(t.Self())
		}
	})
	d.game.ServerStep(func(t *hindcast.Tick) {
		if churning {
			litter.Spawn(t, Litter{20})
		}
	})
	d.start("rtt=60ms")
	config := d.weaving()
	config.Client.Timeout = second
	p := d.join(config)
	me := d.id(p)
	must(0, p.SetLink("rtt=6s")) // the old connection's last packets arrive after the new one is made
	d.Run(second / 2)
	must(0, p.SetLink("rtt=60ms"))
	p.Outage(second)
	d.Run(5 * second)
	churning = false
	d.Run(second)
	ids := func(v *hindcast.View) (all []hindcast.ID) {
		for id := range litter.All(v) {
			all = append(all, id)
		}
		for id := range d.bodies.All(v) {
			all = append(all, id)
		}
		return all
	}
	d.Server.Inspect(func(v *hindcast.View) {
		if got, want := ids(p.View()), ids(v); !slices.Equal(got, want) || len(want) < 10 {
			t.Errorf("the client has %v, and the server %v", got, want)
		}
	})
	equal(t, "joins, resumes and seats", [3]int{joins, resumes, len(d.Server.Stats().Players)}, [3]int{1, 1, 1})
	equal(t, "the player's body", d.id(p), me)
}

func TestABigMessageIsRefusedAndSmallOnesCrossAnOutage(t *testing.T) {
	type Note struct {
		N    int
		Text string `net:"max=65536"`
	}
	d := newDuel(t)
	var up, down, want []int
	big := Note{Text: strings.Repeat("x", 65537)}
	replies := hindcast.NewMessage[Note](d.game)
	notes := hindcast.NewRequest(d.game, func(t *hindcast.Tick, from hindcast.PlayerID, n Note) {
		up = append(up, n.N+len(n.Text))
		equal(d, "the big message is too long", errors.Is(replies.Send(t, hindcast.Only(from), big), hindcast.ErrTooLong), true)
		must(0, replies.Send(t, hindcast.Only(from), n))
	})
	d.start("rtt=100ms,loss=5%,dup=5%,reorder=5%")
	p := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for n := range replies.All(v) {
			down = append(down, n.N+len(n.Text))
		}
	}})
	if err := notes.Send(p.Client, big); !errors.Is(err, hindcast.ErrTooLong) || !strings.Contains(err.Error(), "Note.Text") {
		t.Errorf("the big request gave %v", err)
	}
	for n := range 100 {
		if n == 30 {
			p.Outage(2 * second)
		}
		must(0, notes.Send(p.Client, Note{N: n}))
		want = append(want, n)
		d.Run(30 * ms)
	}
	must(0, notes.Send(p.Client, Note{Text: big.Text[1:]})) // the longest that is allowed
	d.Run(20 * second)
	if want = append(want, 65536); !slices.Equal(up, want) || !slices.Equal(down, want) {
		t.Errorf("the server had %v\nand the client %v", up, down)
	}
}

// A siege is a duel on a network that the test can tap and inject into, which rogue clients can join.
type siege struct {
	*duel
	network    *netsim.Network
	server     *hindcast.Server
	now        time.Time
	entropy    byte
	audit      secure.Audit
	each       []func() // run every tick, after the server
	violations map[hindcast.Violation]int
	left       []hindcast.Leave
	notes      *hindcast.Request[Remark]
	remarks    int
}

type Remark struct {
	Volume int `net:"min=0,max=10"`
}

func newSiege(t *testing.T) *siege {
	s := &siege{duel: newDuel(t), network: netsim.NewNetwork(1), now: rogue.Epoch, violations: map[hindcast.Violation]int{}}
	s.game.OnViolation(func(_ *hindcast.Tick, v hindcast.Violation) { s.violations[v]++ })
	s.game.OnLeave(func(_ *hindcast.Tick, l hindcast.Leave) { s.left = append(s.left, l) })
	s.notes = hindcast.NewRequest(s.game, func(_ *hindcast.Tick, _ hindcast.PlayerID, r Remark) {
		between(t, "a request's field", r.Volume, 0, 10)
		s.remarks++
	})
	return s
}

type auditedEntropy struct {
	read  func([]byte) (int, error)
	audit *secure.Audit
}

func (a auditedEntropy) Read(p []byte) (int, error) { return a.read(p) }
func (a auditedEntropy) Audit() *secure.Audit       { return a.audit }

func (s *siege) rand() auditedEntropy {
	s.entropy++
	return auditedEntropy{rogue.Entropy(s.entropy).Read, &s.audit}
}

// serve starts a server, in place of any other and without a word to its clients.
func (s *siege) serve(config hindcast.ServerConfig) {
	config.Endpoints, config.Rand = []transport.Endpoint{s.network.Restart()}, s.rand()
	s.server = must(hindcast.NewServer(s.game, config))
}

func (s *siege) play(d time.Duration) {
	for end := s.now.Add(d); s.now.Before(end); {
		s.now = s.now.Add(rogue.Tick)
		s.server.Update(s.now)
		for _, f := range s.each {
			f()
		}
	}
}

func (s *siege) dial() *netsim.Conn { return s.network.Dial(s.now, must(netsim.Parse("rtt=40ms"))) }

// honest adds a real client that weaves.
func (s *siege) honest(config hindcast.ClientConfig) (*hindcast.Client, *netsim.Conn) {
	conn, frames := s.dial(), 0
	config.Endpoint, config.Rand = conn, s.rand()
	c := must(hindcast.NewClient(s.game, config))
	s.each = append(s.each, func() {
		c.Frame(s.now)
		frames++
		s.input.Report(c, s.now, func(in *Controls) { in.Move = geom.Vec2{X: 1, Y: float64(frames/5%3 - 1)} })
	})
	return c, conn
}

// A liar is a rogue client that plays honestly, but for what the test has it do.
type liar struct {
	*rogue.Client
	s       *siege
	instead func() // replaces its part in each tick
}

// liar adds one, as the first player.
func (s *siege) liar() *liar {
	l := &liar{Client: rogue.NewClient(rogue.Definition(s.game), s.dial(), "liar"), s: s}
	s.each = append(s.each, func() {
		switch l.Update(s.now); {
		case l.instead != nil:
			l.instead()
		case l.Log != nil:
			l.Log.Last = max(l.Log.Last, l.Receipt.Tick+5)
			l.command()
			l.Flush(s.now)
		}
	})
	s.play(2 * second)
	return l
}

func (l *liar) command() { l.Log.Close(0, l.ViewTime(2)) }

func (l *liar) remark(volume int64) {
	l.Request(0, volume)
}

func (s *siege) body(who hindcast.PlayerID) (b Body) {
	s.server.Inspect(func(v *hindcast.View) { _, b = s.bodies.OwnedBy(v, who) })
	return b
}

// undisturbed returns a check that clients have had no correction, late command or disconnection since.
func (s *siege) undisturbed(clients ...*hindcast.Client) (check func()) {
	troubles := func() (n int64) {
		for _, c := range clients {
			n += c.Stats().Corrections + c.Stats().Disconnects
			equal(s, "an honest client's state", c.State(), hindcast.StatePlaying)
			for _, p := range s.server.Stats().Players {
				if p.Who == c.Newest().Me() {
					n += p.LateCommands
				}
			}
		}
		return n
	}
	before := troubles()
	return func() {
		s.Helper()
		equal(s, "the honest clients' corrections, late commands and disconnects", troubles()-before, 0)
	}
}

func TestASpeedHackGetsOneCommandATick(t *testing.T) {
	for name, commands := range map[string]func(n int) int{
		"twice the rate":        func(int) int { return 2 },
		"silence, then a burst": func(n int) int { return n % 60 / 59 * 120 },
	} {
		s := newSiege(t)
		s.serve(hindcast.ServerConfig{})
		l, n, furthest, last := s.liar(), 0, 0.0, 0.0
		l.Held[0] = 64
		l.instead = func() {
			for range commands(n) {
				l.command()
				l.Flush(s.now)
			}
			x := s.body(1).Pos.X
			n, furthest, last = n+1, max(furthest, x-last), x
		}
		s.play(10 * second)
		equal(t, name+": the furthest in one tick", furthest, s.speed)
		between(t, name+": reports", s.violations[hindcast.Violation{Who: 1, TooEarly: true}], 1, 101)
	}
}

func TestEachLieIsBoundedAndReported(t *testing.T) {
	press := func(lie func(*liar, *input.ViewTime)) func(*liar) {
		return func(l *liar) {
			at := l.ViewTime(2)
			lie(l, &at)
			l.Log.Press(0, false, at)
		}
	}
	falseView := hindcast.Violation{FalseView: true}
	for name, c := range map[string]struct {
		lie     func(*liar)
		want    hindcast.Violation
		removed bool
	}{
		"none":                  {lie: press(func(*liar, *input.ViewTime) {})},
		"input out of range":    {lie: func(l *liar) { l.Held[0] = 191 }, want: hindcast.Violation{OutOfRange: true}},
		"request out of range":  {lie: func(l *liar) { l.remark(15) }, want: hindcast.Violation{OutOfRange: true}},
		"far-future tick":       {lie: func(l *liar) { l.Log.Last += 20_000 }, want: hindcast.Violation{TooEarly: true}},
		"view never sent":       {lie: press(func(_ *liar, s *input.ViewTime) { s.Newest += 1000 }), want: falseView},
		"view from the future":  {lie: press(func(_ *liar, s *input.ViewTime) { s.Render += clock.At(20) }), want: falseView},
		"view before a promise": {lie: press(func(_ *liar, s *input.ViewTime) { s.Render -= clock.At(3) }), want: falseView},
		"old place of its own":  {lie: press(func(_ *liar, s *input.ViewTime) { s.Own -= clock.At(25) }), want: falseView},
		"backdated press": {want: falseView, lie: func(l *liar) {
			l.Log.Last -= 25
			l.Log.Press(0, false, l.ViewTime(2))
			l.Log.Last += 25
		}},
		"a flood of presses": {want: hindcast.Violation{TooManyPresses: true}, lie: func(l *liar) {
			l.instead = func() {
				for range 6 {
					l.Log.Press(0, false, l.ViewTime(2))
				}
				l.command()
				l.Flush(l.s.now)
			}
		}},
		"a flood of requests": {want: hindcast.Violation{TooManyRequests: true}, removed: true, lie: func(l *liar) {
			for range 4000 {
				l.remark(1)
			}
		}},
		"ack never sent": {want: hindcast.Violation{Malformed: true}, removed: true, lie: func(l *liar) {
			var w bits.Writer
			var r bits.Reader
			new(link.Link).WriteHeader(&w, 1, 0, l.s.now)
			r.Reset(w.AppendTo(nil))
			l.Peer.Link.ReadHeader(&r, 30_000, l.s.now, l.Peer)
		}},
		"unknown message": {want: hindcast.Violation{Malformed: true}, removed: true, lie: func(l *liar) { l.Peer.SendRewind(true) }},
		"empty packet":    {want: hindcast.Violation{Malformed: true}, removed: true, lie: func(l *liar) { l.Send(l.s.now, nil, false) }},
	} {
		t.Run(name, func(t *testing.T) {
			s, presses := newSiege(t), 0
			s.onFire(func(now *hindcast.Tick, _ *Body, click hindcast.Moment) {
				seen := now.Seen(click)
				presses++
				between(t, "a press's depth", seen.Depth(), 5*tick, 11*tick)
				between(t, "ticks back to the shooter's own place", float64(now.Now())-seen.Now(), 0, 15)
				equal(t, "whether the view is clamped", seen.Clamped(), c.want.FalseView)
			})
			s.serve(hindcast.ServerConfig{})
			l := s.liar()
			honest, _ := s.honest(hindcast.ClientConfig{})
			s.play(3 * second)
			check, before := s.undisturbed(honest), liveBytes()
			c.lie(l)
			s.play(6 * second)
			check()
			between(t, "bytes gained", liveBytes()-before, math.MinInt64, 2<<20)
			between(t, "the distance moved", s.body(1).Pos.X, 0, 360*s.speed)
			between(t, "presses run", presses, 0, 256+6*300)
			between(t, "requests run", s.remarks, 0, 16+6*60)
			if c.want != (hindcast.Violation{}) {
				c.want.Who = 1
				between(t, "reports of the lie", s.violations[c.want], 1, 61)
				delete(s.violations, c.want)
			}
			if len(s.violations) > 0 || c.removed != (len(s.left) == 1 && s.left[0].Why.Reason == hindcast.ReasonViolation) {
				t.Errorf("other violations: %+v; left: %v", s.violations, s.left)
			}
		})
	}
}

// A client may pose as a slow one, but cannot then shoot at both the old world and the new.
func TestAViewNeverGoesBack(t *testing.T) {
	s := newSiege(t)
	var renders []float64
	s.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
		renders = append(renders, t.Seen(click).RenderTime())
	})
	s.serve(hindcast.ServerConfig{})
	l, n := s.liar(), int64(0)
	l.instead = func() {
		n++
		l.Deaf = n%120 < 30 // looks like half a second of delay
		l.Log.Press(0, false, l.ViewTime(n*7%25))
		l.Log.Close(0, l.ViewTime(n*11%40))
		l.Flush(s.now)
	}
	s.play(10 * second)
	if len(renders) < 500 || !slices.IsSorted(renders) {
		t.Errorf("the presses were judged at %v", renders)
	}
}

func TestNonsenseFromADeviceNeverEntersTheMatch(t *testing.T) {
	d := newDuel(t)
	d.start("rtt=50ms")
	p := d.join(lab.PlayerConfig{})
	for _, v := range []float64{math.NaN(), math.Inf(1), math.NaN(), -1e300} {
		d.move(p, v, math.NaN())
		d.turn(p, v, v)
		d.Run(second)
	}
	b := d.real(p)
	between(t, "X", b.Pos.X, 0, 120*d.speed)
	equal(t, "Y and the aim", [3]float64{b.Pos.Y, b.Aim.Yaw, b.Aim.Pitch}, [3]float64{})
	d.wantCorrections(0)
}

func TestANewAddressKeepsItsConnection(t *testing.T) {
	s := newSiege(t)
	s.serve(hindcast.ServerConfig{})
	c, conn := s.honest(hindcast.ClientConfig{})
	third := s.dial().Addr()
	var old [][]byte
	s.network.Tap(func(up bool, d transport.Datagram) {
		if up {
			old = append(old, slices.Clone(d.Data))
		}
	})
	s.play(2 * second)
	for _, newIP := range []bool{false, true} {
		conn.Rebind(newIP)
		s.play(second)
		equal(t, "the address that the server sends to", s.server.Stats().Players[0].Addr, conn.Addr().IP)
	}
	check := s.undisturbed(c)
	for _, data := range old {
		s.network.Inject(s.now, third, data)
	}
	s.play(second)
	check()
	equal(t, "the address after old packets from a third", s.server.Stats().Players[0].Addr, conn.Addr().IP)
	equal(t, "disconnects", c.Stats().Disconnects, 0)
	equal(t, "players", len(s.server.Stats().Players), 1)
}

func TestOneBadPeerCostsTheOthersNothing(t *testing.T) {
	type Bell struct{ N int64 }
	s := newSiege(t)
	bells, dropped := hindcast.NewMessage[Bell](s.game), map[hindcast.Reason]int{}
	s.game.ServerStep(func(t *hindcast.Tick) { must(0, bells.Send(t, hindcast.Everyone, Bell{t.Now()})) })
	s.game.OnDrop(func(_ *hindcast.Tick, l hindcast.Leave) { dropped[l.Why.Reason]++ })
	s.serve(hindcast.ServerConfig{})
	deaf := s.liar()
	_, resets := s.honest(hindcast.ClientConfig{})
	var six []*hindcast.Client
	for range 6 {
		c := must(hindcast.NewClient(s.game, hindcast.ClientConfig{Endpoint: s.dial(), Rand: s.rand()}))
		var last int64
		six, s.each = append(six, c), append(s.each, func() {
			for b := range bells.All(c.Frame(s.now)) {
				if last != 0 && b.N != last+1 {
					t.Errorf("message %d came after %d", b.N, last)
				}
				last = b.N
			}
		})
	}
	s.play(3 * second)
	check, ticks := s.undisturbed(six...), s.server.Stats().Ticks
	deaf.Deaf = true
	must(0, resets.Close())
	s.play(80 * second)
	check()
	equal(t, "ticks", s.server.Stats().Ticks-ticks, 80*60)
	equal(t, "players dropped as too slow, and as silent", [2]int{dropped[hindcast.ReasonTooSlow], dropped[hindcast.ReasonTimeout]}, [2]int{0, 1})
}

func TestNoKeyAndNonceSealTwoMessages(t *testing.T) {
	s, office := newSiege(t), newTicketOffice(t)
	config := hindcast.ServerConfig{Key: must(hindcast.LoadServerKey(t.TempDir() + "/key")), Tickets: office.reopen()}
	s.serve(config)
	var sent []transport.Datagram
	s.network.Tap(func(up bool, d transport.Datagram) {
		if d.Data = slices.Clone(d.Data); up {
			sent = append(sent, d)
		}
	})
	again := func() { // every handshake, hello and match packet, from its own address
		for _, d := range sent {
			s.network.Inject(s.now, d.Addr, d.Data)
		}
		s.play(second)
	}
	var token string
	c, conn := s.honest(hindcast.ClientConfig{Key: config.Key.Public(), Timeout: second, Ticket: func(context.Context) (string, error) {
		token = office.issue("ann", s.now.Add(time.Minute))
		return token, nil
	}})
	answers := 0
	conn.Intercept(func(up bool, _ []byte) int { // two answers in three are lost at first, so each step is retried
		if up {
			return 2
		}
		answers++
		return min(answers%3/2+answers/20, 1)
	})
	s.play(4 * second)
	again()
	thief, _ := s.honest(hindcast.ClientConfig{Key: config.Key.Public(), Ticket: func(context.Context) (string, error) { return token, nil }})
	s.play(second)
	wantReason(t, thief, hindcast.ReasonUsedTicket)
	config.Tickets = office.reopen()
	s.serve(config)
	again()
	s.play(4 * second)
	again()
	equal(t, "the client's state", c.State(), hindcast.StatePlaying)
	equal(t, "players", len(s.server.Stats().Players), 1)
	if s.audit.Err() != nil || s.audit.Seals() < 500 {
		t.Errorf("after %d seals: %v", s.audit.Seals(), s.audit.Err())
	}
}
