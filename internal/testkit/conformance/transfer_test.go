package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/testkit/rogue"
	"github.com/hindcast/hindcast/internal/wire"
	"github.com/hindcast/hindcast/lab"
)

const (
	megabyte  = 1 << 20
	lossyLink = "rtt=100ms,loss=2%"
)

type Parcel struct {
	Name string `net:"max=16"`
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	must(rogue.Entropy(seed).Read(data))
	return data
}

// A shelf holds what one end has been given, in order.
type shelf struct {
	names []string
	data  [][]byte
}

func (s *shelf) put(name string, data []byte) {
	s.names = append(s.names, name)
	s.data = append(s.data, data)
}

func (s *shelf) want(t testing.TB, names string, data ...[]byte) {
	t.Helper()
	equal(t, "what arrived", strings.Join(s.names, " "), names)
	equal(t, "that its data is as sent", slices.EqualFunc(s.data, data, bytes.Equal), true)
}

// A depot is a duel with a transfer that goes both ways.
type depot struct {
	*duel
	parcels *hindcast.Transfer[Parcel]
	shelf
}

func newDepot(t testing.TB) *depot {
	d := &depot{duel: newDuel(t)}
	d.parcels = hindcast.NewTransfer(d.game, 16*megabyte, func(_ *hindcast.Tick, _ hindcast.PlayerID, p Parcel, data []byte) { d.put(p.Name, data) })
	return d
}

func (d *depot) send(to hindcast.Audience, name string, data []byte) (id hindcast.TransferID) {
	d.order(func(t *hindcast.Tick) { id = must(d.parcels.Send(t, to, Parcel{name}, data)) })
	return id
}

// A customer is a player who checks what each frame says of transfers.
type customer struct {
	*lab.Player
	shelf
	last  map[string]hindcast.Progress[Parcel]
	steps int // frames in which something had moved on
}

func (d *depot) customer(config lab.PlayerConfig) *customer {
	c := &customer{last: map[string]hindcast.Progress[Parcel]{}}
	play := config.Frame
	config.FrameRate = 60
	config.Frame = func(player *lab.Player, v *hindcast.View) {
		for p := range d.parcels.All(v) {
			c.note(d, p)
		}
		if play != nil {
			play(player, v)
		}
	}
	c.Player = d.join(config)
	return c
}

func (c *customer) note(t testing.TB, p hindcast.Progress[Parcel]) {
	name := p.Header.Name
	was := c.last[name]
	if was.Done || was.Cancelled || p.Arrived < was.Arrived || p.Arrived > p.Size || p.Done && p.Arrived < p.Size {
		t.Fatalf("%s went from %d bytes (done %v, cancelled %v) to %d of %d", name, was.Arrived, was.Done, was.Cancelled, p.Arrived, p.Size)
	}
	if p.Arrived > was.Arrived {
		c.steps++
	}
	if p.Done && !p.Upload {
		c.put(name, p.Data)
	}
	c.last[name] = p
}

func (d *depot) upload(c *customer, name string, data []byte) hindcast.TransferID {
	return must(d.parcels.Upload(c.Client, Parcel{name}, data))
}

// await plays until a transfer has ended for a customer, and checks how.
func (d *depot) await(c *customer, name string, done bool) (took time.Duration) {
	d.Helper()
	start := d.Now()
	d.RunUntil(2*time.Minute, func() bool { return c.last[name].Done || c.last[name].Cancelled })
	if p := c.last[name]; p.Done != done || p.Cancelled == done {
		d.Fatalf("%s has %d of %d bytes, done %v, cancelled %v; the client has %v", name, p.Arrived, p.Size, p.Done, p.Cancelled, c.Client.Err())
	}
	return d.Now().Sub(start)
}

func TestTransfersArriveOnceAndInOrderBothWays(t *testing.T) {
	d := newDepot(t)
	d.start("rtt=100ms,jitter=20ms,loss=10%,dup=2%,reorder=2%")
	ann, bob := d.customer(lab.PlayerConfig{}), d.customer(lab.PlayerConfig{})
	down, up := noise(1, 300_001), noise(2, 200_003)
	scratch := slices.Clone(down)
	d.send(hindcast.Everyone, "map", scratch)
	copy(scratch, up)
	d.upload(ann, "skin", scratch[:len(up)])
	clear(scratch) // both took a copy
	d.send(hindcast.Only(ann.View().Me()), "empty", nil)
	d.send(hindcast.Everyone, "byte", []byte{7})
	d.upload(ann, "nothing", nil)
	d.await(ann, "byte", true)
	d.await(ann, "nothing", true)
	d.await(bob, "byte", true)
	d.Run(2 * second)
	ann.want(t, "map empty byte", down, nil, []byte{7})
	bob.want(t, "map byte", down, []byte{7})
	d.want(t, "skin nothing", up, nil)
	between(t, "steps of progress", bob.steps, 10, 1000)
	between(t, "steps of progress with the upload's", ann.steps, bob.steps+5, 1000)
}

func TestManySmallTransfersWaitForTheReceiver(t *testing.T) {
	d := newDepot(t)
	d.start("rtt=100ms")
	c := d.customer(lab.PlayerConfig{})
	c.Hide(3 * second)
	d.order(func(tk *hindcast.Tick) {
		for i := range 300 {
			must(d.parcels.Send(tk, hindcast.Everyone, Parcel{fmt.Sprint("down", i)}, []byte{byte(i)}))
		}
	})
	for i := range 300 {
		d.upload(c, fmt.Sprint("up", i), []byte{byte(i)})
	}
	d.await(c, "up299", true)
	d.await(c, "down299", true)
	equal(t, "transfers down and up", [2]int{len(c.names), len(d.names)}, [2]int{300, 300})
}

func TestEitherEndCancelsEitherWay(t *testing.T) {
	for _, c := range []struct{ upload, byServer bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			d := newDepot(t)
			unwanted := ""
			d.parcels.Allow(func(_ *hindcast.Tick, _ hindcast.PlayerID, p hindcast.Progress[Parcel]) bool {
				return p.Header.Name != unwanted
			})
			d.start(lossyLink)
			p := d.customer(lab.PlayerConfig{})
			receiver, begin := &p.shelf, func(name string, data []byte) hindcast.TransferID { return d.send(hindcast.Everyone, name, data) }
			if c.upload {
				receiver, begin = &d.shelf, func(name string, data []byte) hindcast.TransferID { return d.upload(p, name, data) }
			}
			id := begin("large", noise(1, 4*megabyte))
			begin("next", []byte{1})
			d.Run(second)
			between(t, "bytes before the cancel", p.last["large"].Arrived, 1, megabyte)
			switch {
			case !c.byServer:
				d.parcels.Abort(p.Client, id)
			case c.upload:
				unwanted = "large"
			default:
				d.order(func(tk *hindcast.Tick) { d.parcels.Cancel(tk, id) })
			}
			between(t, "the time until the next had come", d.await(p, "large", false)+d.await(p, "next", true), 0, second)
			receiver.want(t, "next", []byte{1})
			equal(t, "disconnects", d.Report().Disconnects, 0)
		})
	}
}

func TestBothEndsAgreeOnAnUploadThatIsCancelledAtAnyMoment(t *testing.T) {
	d := newDepot(t)
	d.start(lossyLink)
	c := d.customer(lab.PlayerConfig{})
	var done []string
	for wait := time.Duration(0); wait < 700*ms; wait += 25 * ms {
		name := wait.String()
		id := d.upload(c, name, noise(1, 120_000))
		d.Run(wait)
		d.parcels.Abort(c.Client, id)
		d.Run(2 * second)
		equal(t, name+": cancelled", c.last[name].Cancelled, !c.last[name].Done)
		if c.last[name].Done {
			done = append(done, name)
		}
	}
	between(t, "uploads that were done", len(done), 1, 27)
	equal(t, "the uploads handled", fmt.Sprint(d.names), fmt.Sprint(done))
}

func TestTransfersCrossAResume(t *testing.T) {
	d := newDepot(t)
	d.start(lossyLink)
	c := d.customer(lab.PlayerConfig{})
	down, up := noise(1, megabyte), noise(2, megabyte)
	d.send(hindcast.Everyone, "map", down)
	d.upload(c, "skin", up)
	d.Run(2 * second)
	c.Outage(14 * second)
	d.Run(13 * second)
	d.send(hindcast.Everyone, "late", []byte{1})
	_, err := d.parcels.Upload(c.Client, Parcel{}, nil)
	equal(t, "the error of an upload meanwhile", err, hindcast.ErrNotConnected)
	between(t, "bytes down so far", c.last["map"].Arrived, 1, megabyte-1)
	between(t, "bytes up so far", c.last["skin"].Arrived, 1, megabyte-1)
	d.await(c, "late", true)
	d.await(c, "skin", true)
	c.want(t, "map late", down, []byte{1})
	d.want(t, "skin", up)
	equal(t, "disconnects", d.Report().Disconnects, 1)
}

func TestANewProcessOnASeatGetsAnUnfinishedDownloadWhole(t *testing.T) {
	d := newDepot(t)
	d.startWith(lab.Config{Link: lossyLink, Seed: 1, Server: hindcast.ServerConfig{Tickets: namedTickets{}}})
	asAnn := lab.PlayerConfig{Client: hindcast.ClientConfig{Key: d.Server.PublicKey(), Ticket: func(context.Context) (string, error) { return "ann", nil }}}
	first := d.customer(asAnn)
	down := noise(1, megabyte)
	d.send(hindcast.Everyone, "map", down)
	d.upload(first, "lost", noise(2, 4*megabyte))
	d.Run(second)
	next := d.customer(asAnn)
	d.upload(next, "skin", []byte{1})
	d.await(next, "map", true)
	d.await(first, "map", false)
	d.await(first, "lost", false)
	next.want(t, "map", down)
	d.want(t, "skin", []byte{1})
}

func TestARestartedServerCancelsWhatWasUnderWay(t *testing.T) {
	d := newDepot(t)
	d.start(lossyLink)
	c := d.customer(lab.PlayerConfig{})
	d.send(hindcast.Everyone, "map", noise(1, megabyte))
	d.upload(c, "skin", noise(2, megabyte))
	d.Run(second)
	must(0, d.Restart(second))
	d.await(c, "map", false)
	d.await(c, "skin", false)
	d.Run(2 * second)
	d.send(hindcast.Everyone, "down", []byte{1})
	d.upload(c, "up", []byte{2})
	d.await(c, "down", true)
	d.await(c, "up", true)
	d.want(t, "up", []byte{2})
}

func TestAPlayerWhoLeavesEndsOnlyTheirOwnTransfers(t *testing.T) {
	d := newDepot(t)
	d.start(lossyLink)
	ann, bob := d.customer(lab.PlayerConfig{}), d.customer(lab.PlayerConfig{})
	down := noise(1, megabyte)
	d.send(hindcast.Everyone, "map", down)
	d.upload(ann, "skin", noise(2, megabyte))
	d.Run(second)
	must(0, ann.Client.Close())
	for p := range d.parcels.All(ann.Client.Frame(ann.Now())) {
		ann.note(t, p)
	}
	d.await(ann, "map", false)
	d.await(ann, "skin", false)
	d.await(bob, "map", true)
	bob.want(t, "map", down)
	d.want(t, "")
}

func TestOneCopyServesEveryPlayer(t *testing.T) {
	d := newDepot(t)
	data := noise(1, 8*megabyte)
	d.game.OnJoin(func(tk *hindcast.Tick, j hindcast.Join) {
		must(d.parcels.Send(tk, hindcast.Only(j.Who), Parcel{}, data))
	})
	d.startWith(lab.Config{Server: hindcast.ServerConfig{MaxBytesPerSecond: 10_000}})
	before := liveBytes()
	for range 5 {
		d.join(lab.PlayerConfig{FrameRate: 10})
	}
	between(t, "the memory of five players", liveBytes()-before, 8*megabyte, 15*megabyte)
	equal(t, "players", d.Report().Players, 5)
}

func TestEachLimitOfATransferHasItsError(t *testing.T) {
	for want, define := range map[string]func(*hindcast.Game){
		"transfer Parcel has a limit of 0 bytes": func(g *hindcast.Game) { hindcast.NewTransfer[Parcel](g, 0, nil) },
		"must be from 1 to 16777216":             func(g *hindcast.Game) { hindcast.NewTransfer[Parcel](g, 16*megabyte+1, nil) },
		"the header of transfer":                 func(g *hindcast.Game) { hindcast.NewTransfer[struct{ N [99]float64 }](g, 1, nil) },
		"has Allow, but no handler":              func(g *hindcast.Game) { hindcast.NewTransfer[Parcel](g, 1, nil).Allow(nil) },
	} {
		g := hindcast.NewGame("mistaken")
		define(g)
		if _, err := hindcast.NewServer(g, hindcast.ServerConfig{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}

	d := newDepot(t)
	notes := hindcast.NewTransfer[Bang](d.game, 10, nil)
	d.start("rtt=100ms")
	c := d.customer(lab.PlayerConfig{})
	is := func(want error) func(hindcast.TransferID, error) {
		return func(id hindcast.TransferID, err error) {
			t.Helper()
			if !errors.Is(err, want) || (id == 0) != (want != nil) {
				t.Errorf("got transfer %d and %v, want %v", id, err, want)
			}
		}
	}
	most := make([]byte, 16*megabyte)
	_, err := notes.Upload(c.Client, Bang{}, nil)
	equal(t, "the error with no handler", strings.Contains(fmt.Sprint(err), "no handler"), true)
	is(hindcast.ErrTooLong)(d.parcels.Upload(c.Client, Parcel{}, make([]byte, len(most)+1)))
	is(hindcast.ErrTooLong)(d.parcels.Upload(c.Client, Parcel{strings.Repeat("n", 17)}, nil))
	up := d.upload(c, "up", most)
	is(hindcast.ErrQueueFull)(d.parcels.Upload(c.Client, Parcel{}, nil))
	down := d.send(hindcast.Everyone, "down", most)
	d.order(func(tk *hindcast.Tick) {
		is(hindcast.ErrTooLong)(notes.Send(tk, hindcast.Everyone, Bang{}, most[:11]))
		is(hindcast.ErrQueueFull)(notes.Send(tk, hindcast.Everyone, Bang{}, nil))
		d.parcels.Cancel(tk, down)
	})
	d.parcels.Abort(c.Client, up)
	d.Run(2 * second)
	is(nil)(d.parcels.Upload(c.Client, Parcel{}, nil))
	d.order(func(tk *hindcast.Tick) { is(nil)(notes.Send(tk, hindcast.Everyone, Bang{}, most[:10])) })
}

func TestAPlayerFarBehindWithTransfersLosesTheirSeat(t *testing.T) {
	d := newDepot(t)
	d.start("")
	slow, quick := d.customer(lab.PlayerConfig{}), d.customer(lab.PlayerConfig{})
	data := make([]byte, 15*megabyte)
	for i := range 5 {
		equal(t, "the slow player's error", slow.Client.Err(), nil)
		name := fmt.Sprint(i)
		d.parcels.Abort(quick.Client, quick.last[fmt.Sprint(i-1)].ID)
		d.Run(second)
		d.send(hindcast.Everyone, name, data)
		d.Run(100 * ms)
	}
	d.await(slow, "0", false)
	equal(t, "the slow player's disconnects", slow.Client.Stats().Disconnects, 1)
	equal(t, "the other's", quick.Client.Stats().Disconnects, 0)
}

func TestAGameWithOtherTransfersIsRefused(t *testing.T) {
	d, other := newDepot(t), newDuel(t)
	hindcast.NewTransfer[Parcel](other.game, 16*megabyte, nil)
	d.start("")
	p := d.apply(lab.PlayerConfig{Game: other.game})
	equal(t, "that the error names the transfer", strings.Contains(fmt.Sprint(p.Client.Err()), "transfer Parcel"), true)
}

func TestAPieceOfNothingIsAViolation(t *testing.T) {
	for _, hasTransfers := range []bool{false, true} {
		s := newSiege(t)
		if hasTransfers {
			hindcast.NewTransfer(s.game, 10, func(*hindcast.Tick, hindcast.PlayerID, Parcel, []byte) { t.Error("the handler ran") })
		}
		malformed := false
		s.game.OnViolation(func(_ *hindcast.Tick, v hindcast.Violation) { malformed = malformed || v.Malformed })
		s.serve(hindcast.ServerConfig{})
		l := s.liar()
		equal(t, "malformed before", malformed, false)
		l.Peer.Streams[wire.Bulk].Out.Send([]byte{2, 0}, new(channel.Body))
		s.play(second)
		equal(t, "malformed after", malformed, true)
	}
}

func TestAMatchWithTransfersRerunsExactly(t *testing.T) {
	d := newDuel(t)
	var salt byte
	var parcels *hindcast.Transfer[Parcel]
	// The rules change an upload in place and send it back, until the queue is full.
	parcels = hindcast.NewTransfer(d.game, 4*megabyte, func(tk *hindcast.Tick, from hindcast.PlayerID, p Parcel, data []byte) {
		data[0] += 1 + salt
		data = bytes.Repeat(data, 20)
		id, _ := d.bodies.OwnedBy(tk, from)
		for range 3 {
			if sent, err := parcels.Send(tk, hindcast.Only(from), p, data); err == nil {
				d.bodies.Edit(tk, id, func(b *Body) { b.Count += int(sent) })
			}
		}
	})
	parcels.Allow(func(_ *hindcast.Tick, _ hindcast.PlayerID, p hindcast.Progress[Parcel]) bool {
		return p.Arrived < 300_000
	})
	d.start(lossyLink)
	var file bytes.Buffer
	recorder := must(d.Server.Record(&file))
	p := d.join(lab.PlayerConfig{})
	for i, size := range []int{200_000, megabyte, 200_000} {
		must(parcels.Upload(p.Client, Parcel{}, noise(byte(i), size)))
	}
	d.Run(8 * second)
	equal(t, "the sum of the five ids that were sent", d.real(p).Count, 2+4+6+8+10)
	must(0, recorder.Stop())
	between(t, "the recording's size", file.Len(), 400_000, 450_000)
	replay := must(hindcast.OpenReplay(d.game, bytes.NewReader(file.Bytes())))
	for range 2 {
		equal(t, "mismatches", must(replay.Verify(t.Context())).Mismatches, 0)
	}
	salt = 1
	equal(t, "mismatches if other data is sent", must(replay.Verify(t.Context())).Mismatches, 2)
}

func TestAnOfflineClientHasTransfers(t *testing.T) {
	d := newDepot(t)
	data := noise(1, 100_000)
	d.game.OnJoin(func(tk *hindcast.Tick, j hindcast.Join) {
		must(d.parcels.Send(tk, hindcast.Only(j.Who), Parcel{"map"}, data))
	})
	client := must(must(hindcast.NewServer(d.game, hindcast.ServerConfig{})).Connect(hindcast.ClientConfig{}))
	var got shelf
	for i := range 300 {
		for p := range d.parcels.All(client.Frame(time.Unix(1, 0).Add(time.Duration(i) * 10 * ms))) {
			if p.Done && !p.Upload {
				got.put(p.Header.Name, p.Data)
				must(d.parcels.Upload(client, Parcel{"copy"}, p.Data))
			}
		}
	}
	got.want(t, "map", data)
	d.want(t, "copy", data)
}

// A bout is what a player who chats and shoots at a moving target met, beside a transfer or without.
type bout struct {
	took, chatMean     time.Duration
	shots, hits        int
	corrections        int64
	downBytesPerSecond float64
}

func playBout(t *testing.T, link string, during func(*depot, *customer)) (b bout) {
	d := newDepot(t)
	echoes := hindcast.NewMessage[Bang](d.game)
	chat := hindcast.NewRequest(d.game, func(tk *hindcast.Tick, from hindcast.PlayerID, line Bang) {
		must(0, echoes.Send(tk, hindcast.Only(from), line))
	})
	var target hindcast.ID
	var aimedAt []float64
	d.onFire(func(tk *hindcast.Tick, _ *Body, click hindcast.Moment) {
		if seen, _ := d.bodies.Get(tk.Seen(click), target); onServer(tk) && slices.Contains(aimedAt, seen.Pos.X) {
			b.hits++
		}
	})
	d.start(link)
	target = d.id(d.join(d.weaving()))
	var said []time.Time
	var heard, frames int
	playing := false
	c := d.customer(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
		for line := range echoes.All(v) {
			heard++
			b.chatMean += p.Now().Sub(said[line.N])
		}
		frames++
		d.move(p, 0, float64(frames/5%3-1))
		if playing && frames%6 == 0 {
			must(0, chat.Send(p.Client, Bang{len(said)}))
			said = append(said, p.Now())
			drawn, _ := d.bodies.Get(v, target)
			aimedAt = append(aimedAt, drawn.Pos.X)
			d.tap(p)
		}
	}})
	d.Run(3 * second)
	start, before := d.Now(), c.Client.Stats()
	playing = true
	during(d, c)
	playing = false
	b.took = d.Now().Sub(start)
	b.downBytesPerSecond = c.Client.Stats().DownRate
	d.Run(2 * second)
	equal(t, "lines heard", heard, len(said))
	b.chatMean /= time.Duration(heard)
	b.shots = len(aimedAt)
	b.corrections = c.Client.Stats().Corrections - before.Corrections
	return b
}

func TestFourMegabytesUseTheSpareBudgetAndLeavePlayAlone(t *testing.T) {
	const headerBytesPerSecond = 60 * wire.IPBytes
	data := noise(1, 4*megabyte)
	for _, c := range []struct {
		link   string
		upload bool
		budget float64
		// On a link that is narrower than the budget, the transfer finds the rate by keeping a short queue.
		slower      time.Duration
		corrections int64
	}{
		{lossyLink, false, 128_000, 8 * ms, 3},
		{lossyLink, true, 256 << 10, 8 * ms, 3},
		{lossyLink + ",rate=800kbit", false, 100_000, 30 * ms, 3},
		{lossyLink + ",rate=800kbit", true, 100_000, 25 * ms, 35},
	} {
		t.Run(fmt.Sprintf("%s,upload=%v", c.link, c.upload), func(t *testing.T) {
			with := playBout(t, c.link, func(d *depot, p *customer) {
				if c.upload {
					d.upload(p, "map", data)
				} else {
					d.send(hindcast.Only(p.View().Me()), "map", data)
				}
				d.await(p, "map", true)
			})
			without := playBout(t, c.link, func(d *depot, _ *customer) { d.Run(with.took) })
			// Play takes about as much each way.
			share := float64(len(data)) / with.took.Seconds() / (c.budget - without.downBytesPerSecond - headerBytesPerSecond)
			t.Logf("%v, %.0f%% of the spare budget; %d hits of %d; with and without: chat %v, %v; corrections %d, %d",
				with.took, 100*share, with.hits, with.shots, with.chatMean, without.chatMean, with.corrections, without.corrections)
			between(t, "the share of the spare budget", share, 0.7, 1)
			between(t, "chat's mean round trip", with.chatMean, 0, without.chatMean+c.slower)
			between(t, "hits", with.hits, with.shots, with.shots)
			between(t, "corrections", with.corrections, 0, without.corrections+c.corrections)
		})
	}
}
