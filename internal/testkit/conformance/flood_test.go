package conformance

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// These tests give events, messages and requests faster than a link or a queue takes them.

type Letter struct {
	Text string `net:"max=65536"`
}

// readLetters returns a player who adds up the letters that arrive, and their bytes.
func readLetters(letters *hindcast.Message[Letter], count, bytes *int) lab.PlayerConfig {
	return lab.PlayerConfig{FrameRate: 30, Frame: func(_ *lab.Player, v *hindcast.View) {
		for l := range letters.All(v) {
			*count++
			*bytes += len(l.Text)
		}
	}}
}

func TestUnreliableEventsAreShedAndReliableOnesAreNot(t *testing.T) {
	type Toll Bang
	for name, c := range map[string]struct {
		perTick int
		span    time.Duration
		trouble func(*lab.Player, time.Duration)
	}{
		"an outage":    {10, 8 * second, (*lab.Player).Outage},
		"a hidden tab": {10, 8 * second, (*lab.Player).Hide},
		"a flood":      {100, 6 * second, func(*lab.Player, time.Duration) {}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			bangs, tolls := hindcast.NewEvent[Bang](d.game), hindcast.NewEvent[Toll](d.game, hindcast.Reliable)
			loud := false
			var tolled, heard, bangsHeard int
			d.game.ServerStep(func(tk *hindcast.Tick) {
				if !loud {
					return
				}
				for i := range c.perTick {
					bangs.Emit(tk, Bang{i})
				}
				tolls.Emit(tk, Toll{tolled})
				tolled++
			})
			d.startWith(lab.Config{Link: "rtt=80ms", Seed: 1, Server: hindcast.ServerConfig{MaxBytesPerSecond: 8_000}})
			p := d.join(lab.PlayerConfig{FrameRate: 30, Frame: func(_ *lab.Player, v *hindcast.View) {
				for e := range tolls.All(v) {
					equal(t, "the next reliable event", e.Value.N, heard)
					heard++
				}
				for range bangs.All(v) {
					bangsHeard++
				}
			}})
			loud = true
			c.trouble(p, c.span)
			d.Run(c.span + second)
			loud = false
			d.Run(3 * second)
			equal(t, "reliable events heard", heard, tolled)
			between(t, "unreliable events heard", bangsHeard, 100, tolled*c.perTick*2/3)
			equal(t, "disconnects", p.Client.Stats().Disconnects, 0)
		})
	}
}

func TestMessagesUseWhatAnIdleLinkLeaves(t *testing.T) {
	for name, c := range map[string]struct{ ticks, perTick, length int }{
		"48 kB a second": {ticks: 360, perTick: 2, length: 400},
		"nine of 60 kB":  {ticks: 1, perTick: 9, length: 60_000},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			letters := hindcast.NewMessage[Letter](d.game)
			d.start("rtt=80ms")
			var count, bytes int
			p := d.join(readLetters(letters, &count, &bytes))
			began := d.Now()
			for range c.ticks {
				d.order(func(tk *hindcast.Tick) {
					for range c.perTick {
						must(0, letters.Send(tk, hindcast.Everyone, Letter{strings.Repeat("x", c.length)}))
					}
				})
			}
			d.RunUntil(time.Minute, func() bool { return count == c.ticks*c.perTick })
			equal(t, "bytes that arrived", bytes, c.ticks*c.perTick*c.length)
			between(t, "the time that they took", d.Now().Sub(began), 0, 8*second)
			equal(t, "disconnects", p.Client.Stats().Disconnects, 0)
		})
	}
}

func TestAShortMessageCostsItsLengthAndNotItsLimit(t *testing.T) {
	const sent = 2000
	d := newDuel(t)
	letters := hindcast.NewMessage[Letter](d.game)
	d.start("rtt=80ms")
	var count, bytes int
	p := d.join(readLetters(letters, &count, &bytes))
	p.Hide(4 * second)
	before := liveBytes()
	d.order(func(tk *hindcast.Tick) {
		for range sent {
			must(0, letters.Send(tk, hindcast.Everyone, Letter{"hello"}))
		}
	})
	d.Run(3 * second)
	between(t, "bytes held for each while the tab is hidden", (liveBytes()-before)/sent, -1000, 2000)
	d.Run(2 * second)
	equal(t, "messages read", count, sent)
	equal(t, "disconnects", p.Client.Stats().Disconnects, 0)
}

func TestPostRefusesWhatATickCannotHoldAndRunsTheRest(t *testing.T) {
	d := newDuel(t)
	var accepted, ran int
	orders := hindcast.NewRequest(d.game, func(*hindcast.Tick, hindcast.PlayerID, Bang) { ran++ })
	d.start("")
	var err error
	for ; err == nil && accepted < 1_000_000; accepted++ {
		err = orders.Post(d.Server, Bang{})
	}
	equal(t, "that the queue filled", errors.Is(err, hindcast.ErrQueueFull), true)
	d.Run(3 * tick)
	equal(t, "requests run", ran, accepted-1)
	equal(t, "the error of a later one", orders.Post(d.Server, Bang{}), nil)
}

func TestARequestInEachFrameIsRefusedOrRun(t *testing.T) {
	d := newDuel(t)
	var accepted, refused, ran int
	orders := hindcast.NewRequest(d.game, func(*hindcast.Tick, hindcast.PlayerID, Bang) { ran++ })
	d.start("rtt=80ms")
	asking := false
	d.join(lab.PlayerConfig{FrameRate: 240, Frame: func(p *lab.Player, _ *hindcast.View) {
		if !asking {
			return
		}
		if err := orders.Send(p.Client, Bang{}); errors.Is(err, hindcast.ErrQueueFull) {
			refused++
		} else {
			must(0, err)
			accepted++
		}
	}})
	asking = true
	d.Run(13 * second)
	asking = false
	d.Run(18 * second)
	between(t, "requests refused", refused, 1, 13*240)
	equal(t, "requests run", ran, accepted)
	equal(t, "violations", d.Server.Stats().Violations, 0)
}

func TestRequestsThatWereDeliveredRunThoughTheirPlayerLeaves(t *testing.T) {
	const sent = 100
	d := newDuel(t)
	ran := 0
	orders := hindcast.NewRequest(d.game, func(*hindcast.Tick, hindcast.PlayerID, Bang) { ran++ })
	d.game.OnLeave(func(*hindcast.Tick, hindcast.Leave) { equal(t, "requests run before OnLeave", ran, sent) })
	d.start("rtt=80ms")
	p := d.join(lab.PlayerConfig{})
	for range sent {
		must(0, orders.Send(p.Client, Bang{}))
	}
	d.Run(300 * ms)
	between(t, "requests run when the player leaves", ran, 1, sent/2)
	must(0, p.Client.Close())
	d.Run(3 * second)
	equal(t, "requests run", ran, sent)
}
