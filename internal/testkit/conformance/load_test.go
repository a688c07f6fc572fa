package conformance

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/lab"
)

type Tree struct {
	Pos    geom.Vec3 `net:"step=1/64"`
	Health int
}

// A Mote circles, and says in which tick it last did, so that a client can tell how stale it is.
type Mote struct {
	Pos  geom.Vec3 `net:"step=1/64"`
	Tick int64
}

type (
	Moth  Mote
	Spark Mote
)

func circle(id hindcast.ID, tick int64) geom.Vec3 {
	angle := float64(tick)/40 + float64(id)
	return geom.Vec3{X: float64(id%100) + 4*math.Cos(angle), Y: float64(id%77) + 4*math.Sin(angle)}
}

func plant(d *duel, n int, options ...hindcast.KindOption) *hindcast.Kind[Tree] {
	trees := hindcast.NewKind[Tree](d.game, options...)
	d.game.OnStart(func(t *hindcast.Tick) {
		for range n {
			trees.Spawn(t, Tree{geom.Vec3{X: 1000*t.Rand().Float64() - 500, Y: 1000*t.Rand().Float64() - 500}, 100})
		}
	})
	return trees
}

func circling[T ~struct {
	Pos  geom.Vec3 `net:"step=1/64"`
	Tick int64
}](d *duel, n int, options ...hindcast.KindOption) *hindcast.Kind[T] {
	kind := hindcast.NewKind[T](d.game, options...)
	d.game.ServerStep(func(t *hindcast.Tick) {
		for range n - kind.Len(t) {
			kind.Spawn(t, T{})
		}
		kind.Each(t, func(id hindcast.ID, m *T) { *m = T{circle(id, t.Now()), t.Now()} })
	})
	return kind
}

// stalest is the most ticks by which a client's newest copy of a kind is behind its newest snapshot.
func stalest[T ~struct {
	Pos  geom.Vec3 `net:"step=1/64"`
	Tick int64
}](kind *hindcast.Kind[T], newest *hindcast.View) (ticks int64) {
	for _, m := range kind.All(newest) {
		ticks = max(ticks, int64(newest.RenderTime())-Mote(m).Tick)
	}
	return ticks
}

func downRate(d *duel, p *lab.Player, span time.Duration) (perSecond float64) {
	before := p.Client.Stats().BytesDown
	d.Run(span)
	return float64(p.Client.Stats().BytesDown-before) / span.Seconds()
}

func TestAHugeWorldIsJoinedAtTheBudgetAndThenCostsNothing(t *testing.T) {
	long.Only(t)
	const n, budget = 100_000, 128_000
	d := newDuel(t)
	trees := plant(d, n, hindcast.Within(5000))
	d.start("rtt=100ms,loss=2%")
	began := d.Now()
	p := d.arrive(lab.PlayerConfig{FrameRate: 20})
	d.RunUntil(second, func() bool { return p.Client.State() == hindcast.StatePlaying })
	d.move(p, 1, 0)
	d.RunUntil(5*second, func() bool { return d.drawn(p).Pos.X > 0 })
	between(t, "the wait until the player moves", d.Now().Sub(began), 0, second)
	rate := downRate(d, p, 5*second)
	t.Logf("moved after %v; joining at %.0f%% of the budget", d.Now().Sub(began)-5*second, 100*rate/budget)
	between(t, "the share of the budget while joining", rate/budget, 0.8, 1)
	for trees.Len(p.View()) < n && d.Now().Sub(began) < time.Minute {
		d.Run(second)
	}
	equal(t, "trees drawn", trees.Len(p.View()), n)
	t.Logf("delivered after %v", d.Now().Sub(began))
	d.Run(2 * second)
	rate = downRate(d, p, 3*second)
	t.Logf("%.0f B/s at rest", rate)
	between(t, "bytes a second at rest", rate, 0, 3000)

	p.Outage(2 * second)
	d.Run(5 * second)
	between(t, "bytes a second after an outage", downRate(d, p, 3*second), 0, 3000)
	var struck hindcast.ID
	d.order(func(tick *hindcast.Tick) {
		for struck = range trees.All(tick) {
			break
		}
		trees.Edit(tick, struck, func(tree *Tree) { tree.Health = 7 })
	})
	d.Run(second / 2)
	tree, _ := trees.Get(p.View(), struck)
	equal(t, "the health of a tree that was struck", tree.Health, 7)
}

// BenchmarkRest gives the time of a tick and its frames, and the client's memory, for a small world at rest and a huge one.
func BenchmarkRest(b *testing.B) {
	for _, n := range []int{100, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			d := newDuel(b)
			trees := plant(d, n, hindcast.Within(5000))
			d.start("rtt=100ms")
			d.Run(second)
			before := liveBytes()
			p := d.join(lab.PlayerConfig{FrameRate: 60})
			for trees.Len(p.View()) < n {
				d.Run(second)
			}
			d.Run(3 * second)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				d.move(p, float64(i/60%2*2-1), 0)
				d.Run(tick)
			}
			must(0, p.Client.Close()) // the server lets go of its table, and the client keeps its last frame
			d.Run(2 * second)
			b.ReportMetric(float64(liveBytes()-before)/1e6, "client-MB")
			equal(b, "trees in the last frame", trees.Len(p.Client.Newest()), n)
		})
	}
}

func TestAServerKeepsNoTableOfThoseWhoHaveLeft(t *testing.T) {
	const trees, players = 5000, 8
	d := newDuel(t)
	plant(d, trees)
	d.start("rtt=20ms")
	visit := func(n int) int64 {
		var all []*lab.Player
		for range n {
			all = append(all, must(d.Join(lab.PlayerConfig{FrameRate: 10})))
		}
		d.Run(2 * second)
		for _, p := range all {
			must(0, p.Client.Close())
		}
		d.Run(2 * second)
		return liveBytes()
	}
	one := visit(1)
	between(t, "the bytes that a crowd leaves behind", visit(players)-one, -1e6, 3e6)
	runtime.KeepAlive(d)
}

func TestThousandsOfMovingEntitiesStayFreshAndRewindExactly(t *testing.T) {
	for _, link := range []string{"rtt=100ms,loss=5%", "rtt=100ms,jitter=8ms,loss=5%,reorder=5%"} {
		d := newDuel(t)
		motes := circling[Mote](d, 2000, hindcast.Rewound)
		sum := func(v *hindcast.View) (total geom.Vec3) {
			for _, m := range motes.All(v) {
				total = total.Add(m.Pos)
			}
			return total
		}
		var drawn, judged []geom.Vec3
		d.onFire(func(tick *hindcast.Tick, _ *Body, click hindcast.Moment) {
			if onServer(tick) {
				judged = append(judged, sum(tick.Seen(click)))
			}
		})
		d.startWith(lab.Config{Link: link, Seed: 1, Server: hindcast.ServerConfig{MaxBytesPerSecond: 600_000, MaxRewind: second}})
		var stale int64
		frames := 0
		p := d.join(lab.PlayerConfig{FrameRate: 50, Frame: func(p *lab.Player, v *hindcast.View) {
			if frames++; !p.Counted() {
				return
			}
			stale = max(stale, stalest(motes, p.Client.Newest()))
			if frames%5 == 0 && len(drawn) < 40 {
				drawn = append(drawn, sum(v))
				d.tap(p)
			}
		}})
		rate := downRate(d, p, 6*second)
		t.Logf("%s: stalest %v at %.0f B/s", link, time.Duration(stale)*tick, rate)
		between(t, "the stalest mote", time.Duration(stale)*tick, 0, 200*ms)
		equal(t, "shots judged", len(judged), 40)
		for i := range judged {
			equal(t, "the sum of the places that a shot was judged against", judged[i], drawn[i])
		}
	}
}

func TestTenTimesTheBudgetIsSharedByPriorityAndRemovalsComeFirst(t *testing.T) {
	measure := func(budget int) (rate float64, low, high, removal time.Duration, refreshes int) {
		d := newDuel(t)
		motes, moths := circling[Mote](d, 1200), circling[Moth](d, 300, hindcast.Priority(4))
		sparks, flashes := hindcast.NewKind[Spark](d.game), hindcast.NewEvent[Bang](d.game)
		removedAt := map[hindcast.ID]int64{}
		d.game.ServerStep(func(tick *hindcast.Tick) {
			sparks.Spawn(tick, Spark{Tick: tick.Now()})
			flashes.Emit(tick, Bang{int(tick.Now())})
			for id, s := range sparks.All(tick) {
				if tick.Now()-s.Tick > 60 {
					tick.Remove(id)
					removedAt[id] = tick.Now()
				}
			}
		})
		d.startWith(lab.Config{Link: "rtt=100ms,loss=1%", Seed: 1, Server: hindcast.ServerConfig{MaxBytesPerSecond: budget}})
		watching, seen := false, map[hindcast.ID]int64{}
		count := func(id hindcast.ID, tick int64) {
			if seen[id] != 0 && seen[id] != tick {
				refreshes++
			}
			seen[id] = tick
		}
		p := d.join(lab.PlayerConfig{FrameRate: 20, Frame: func(p *lab.Player, _ *hindcast.View) {
			if !watching {
				return
			}
			newest := p.Client.Newest()
			low = max(low, time.Duration(stalest(motes, newest))*tick)
			high = max(high, time.Duration(stalest(moths, newest))*tick)
			for id, m := range motes.All(newest) {
				count(id, m.Tick)
			}
			for id, m := range moths.All(newest) {
				count(id, m.Tick)
			}
			for id := range sparks.All(newest) {
				if at, gone := removedAt[id]; gone {
					removal = max(removal, time.Duration(int64(newest.RenderTime())-at)*tick)
				}
			}
		}})
		d.Run(4 * second) // until the rows have a code book of their own, they are three times the size
		watching = true
		rate = downRate(d, p, 4*second)
		equal(t, "disconnects", d.Report().Disconnects, 0)
		equal(t, "motes and moths drawn", motes.Len(p.View())+moths.Len(p.View()), 1500)
		return rate, low, high, removal, refreshes / 4
	}
	wanted, _, _, _, _ := measure(2_000_000)
	rate, low, high, removal, refreshes := measure(int(wanted / 10))
	turn := (1200 + 4*300) * second / time.Duration(refreshes)
	t.Logf("wanted %.0f B/s and had %.0f, for %d refreshes and so a turn of %v: stalest %v and %v, removals within %v", wanted, rate, refreshes, turn, low, high, removal)
	between(t, "bytes for each refresh, with all else that was sent", rate/float64(refreshes), 1, 6)
	between(t, "the stalest of priority 1", low, turn/2, 2*turn)
	between(t, "the stalest of priority 4", high, turn/8, 2*turn/4)
	between(t, "the longest that a removed spark stayed", removal, 0, second)
}

func TestReliableDataOutlivesAnyOutageWithinTheGrace(t *testing.T) {
	type (
		Up   Bang
		Down Bang
	)
	for _, outage := range []time.Duration{300 * ms, 3 * second, 12 * second, 40 * second} {
		d := newDuel(t)
		var sent, got [3]int // requests, messages and events
		arrived := func(sort, n int) {
			equal(t, fmt.Sprint("after an outage of ", outage, ", the next of sort ", sort), n, got[sort])
			got[sort] = n + 1
		}
		requests := hindcast.NewRequest(d.game, func(_ *hindcast.Tick, _ hindcast.PlayerID, v Up) { arrived(0, v.N) })
		messages, events := hindcast.NewMessage[Down](d.game), hindcast.NewEvent[Bang](d.game, hindcast.Reliable)
		talking := false
		d.game.ServerStep(func(tick *hindcast.Tick) {
			if talking && messages.Send(tick, hindcast.Everyone, Down{sent[1]}) == nil {
				sent[1]++
				events.Emit(tick, Bang{sent[2]})
				sent[2]++
			}
		})
		d.startWith(lab.Config{Link: "rtt=120ms,jitter=20ms,loss=10%", Seed: 2, Server: hindcast.ServerConfig{Grace: time.Minute}})
		p := d.join(lab.PlayerConfig{FrameRate: 40, Frame: func(p *lab.Player, v *hindcast.View) {
			if talking && requests.Send(p.Client, Up{sent[0]}) == nil {
				sent[0]++
			}
			for m := range messages.All(v) {
				arrived(1, m.N)
			}
			for e := range events.All(v) {
				arrived(2, e.Value.N)
			}
		}})
		talking = true
		d.Run(second)
		p.Outage(outage)
		d.Run(outage + 6*second)
		talking = false
		d.Run(12 * second)
		equal(t, "what arrived", got, sent)
		between(t, "requests accepted", sent[0], 200, 3000)
	}
}

func TestAPlayerWhomReliableDataOutrunsLosesTheirSeatAndNobodyElseWaits(t *testing.T) {
	type Page struct {
		Text string `net:"max=60000"`
	}
	d := newDuel(t)
	pages, text := hindcast.NewMessage[Page](d.game), string(make([]byte, 20_000))
	var left []hindcast.Leave
	d.game.OnLeave(func(_ *hindcast.Tick, l hindcast.Leave) { left = append(left, l) })
	sending, sent, got := false, 0, 0
	d.game.ServerStep(func(tick *hindcast.Tick) {
		if sending && pages.Send(tick, hindcast.Everyone, Page{text}) == nil {
			sent++
		}
	})
	d.startWith(lab.Config{Link: "rtt=20ms", Server: hindcast.ServerConfig{MaxBytesPerSecond: 2_000_000}})
	d.join(lab.PlayerConfig{FrameRate: 20, Frame: func(_ *lab.Player, v *hindcast.View) {
		for range pages.All(v) {
			got++
		}
	}})
	slow := d.join(lab.PlayerConfig{FrameRate: 20, Link: "rtt=20ms,rate=256kbit"}).View().Me()
	sending = true
	d.RunUntil(30*second, func() bool { return len(left) > 0 })
	sending = false
	d.Run(2 * second)
	if len(left) != 1 || left[0].Who != slow || !errors.Is(left[0].Why, hindcast.ReasonTooSlow) {
		t.Errorf("left: %+v", left)
	}
	between(t, "megabytes sent by then", sent*len(text)>>20, 16, 17)
	equal(t, "pages that the quick player had", got, sent)
}

func TestANarrowUplinkHealsAfterASpike(t *testing.T) {
	const narrow = "rtt=60ms,rate=128kbit"
	d := newDuel(t)
	d.startWith(lab.Config{Link: narrow, Seed: 1, Server: hindcast.ServerConfig{TickRate: 128}})
	turns := 0.0
	p := d.join(lab.PlayerConfig{Mouse: func(p *lab.Player) {
		turns++
		d.turn(p, math.Sin(turns/70)/3, math.Sin(turns/130)/50)
		d.move(p, math.Sin(turns/90), math.Cos(turns/50))
	}})
	mean := func(span time.Duration) time.Duration {
		before := p.Client.Stats()
		d.Run(span)
		return meanRoundTrip(before, p.Client.Stats())
	}
	calm := mean(5 * second)
	must(0, p.SetLink("rtt=600ms,rate=128kbit"))
	d.Run(2 * second)
	must(0, p.SetLink(narrow))
	d.Run(4 * second)
	healed := mean(second)
	later := mean(20 * second)
	t.Logf("round trip %v, %v in the fifth second after the spike, then %v; %.0f ms in all", calm, healed, later, d.Report().RoundTripMs)
	between(t, "the round trip in the fifth second", healed, 0, calm+40*ms)
	between(t, "the mean round trip", d.Report().RoundTripMs, 0, 200)
}

func TestAMatchsLastTickArrivesWhateverIsLost(t *testing.T) {
	for seed := range uint64(8) {
		d := newDuel(t)
		trees, bangs := plant(d, 600), hindcast.NewEvent[Bang](d.game, hindcast.Reliable)
		d.startWith(lab.Config{Link: "rtt=150ms,loss=30%", Seed: seed})
		var h hearing[Bang]
		p := d.join(lab.PlayerConfig{FrameRate: 30, Frame: h.frame(bangs)})
		d.order(func(tick *hindcast.Tick) {
			trees.Each(tick, func(id hindcast.ID, tree *Tree) { tree.Health = int(id) * 1000 })
			bangs.Emit(tick, Bang{9})
			tick.End("over")
		})
		d.Run(5 * second)
		equal(t, "the match has ended", errors.Is(p.Client.Err(), hindcast.ReasonMatchEnded), true)
		equal(t, "events", len(h.events), 1)
		right := 0
		for id, tree := range trees.All(p.View()) {
			if tree.Health == int(id)*1000 {
				right++
			}
		}
		equal(t, "trees as the last tick left them", right, 600)
	}
}

// meanRoundTrip is the mean of the round trips that a client measured between two readings.
func meanRoundTrip(before, after hindcast.Stats) time.Duration {
	from, to := private.Of(before), private.Of(after)
	return (to.RoundTripTotal - from.RoundTripTotal) / time.Duration(to.RoundTrips-from.RoundTrips)
}
