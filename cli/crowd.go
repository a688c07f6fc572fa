package cli

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
)

const (
	botFrameRate = 30
	// shortestNap makes one wake-up serve many bots, and longestNap bounds the wait for the context.
	shortestNap, longestNap = 2 * time.Millisecond, 50 * time.Millisecond
	botsPerGoroutine        = 64
)

var botNames = strings.Fields("Alder Birch Cedar Dune Elm Fern Gorse Hazel Iris Juniper Kelp Larch Moss Nettle Olive Pine Quince Reed Sage Thyme")

func botName(index int) string {
	name := botNames[index%len(botNames)]
	if round := index / len(botNames); round > 0 {
		name += " " + strconv.Itoa(round+1)
	}
	return name
}

func botSeed(seed uint64, index int) uint64 { return seed<<20 + uint64(index) }

func (g *Game) botJoinData(seed uint64) hindcast.Values {
	if g.BotJoinData == nil {
		return hindcast.Values{}
	}
	return g.BotJoinData(seed)
}

// A crowd is bots that play in real time.
type crowd []*bot

// A bot is one of them, with its deadlines.
type bot struct {
	Guest
	client            *hindcast.Client
	tally             tally
	updateAt, frameAt time.Time // updateAt is zero once the client is closed
}

// add makes a bot. Its client is the crowd's to close, even if that fails.
func (c *crowd) add(meter Meter, seed uint64, connect func(*hindcast.Game) (*hindcast.Client, error)) (b *bot, err error) {
	b = new(bot)
	b.Guest, err = meter.Guest(seed, func(rules *hindcast.Game) (*hindcast.Client, error) {
		client, err := connect(rules)
		if err == nil {
			b.client = client
			*c = append(*c, b)
		}
		return client, err
	})
	return b, err
}

func (c *crowd) close() {
	for _, b := range *c {
		_ = b.client.Close() // the bot is gone either way
	}
}

// play runs until the context ends or every client is closed.
func (c crowd) play(ctx context.Context, frameRate int) {
	period := time.Second / time.Duration(frameRate)
	now := time.Now()
	for i, b := range c {
		b.updateAt = now
		b.frameAt = now.Add(period * time.Duration(i) / time.Duration(len(c)))
	}
	var group sync.WaitGroup
	defer group.Wait()
	for ; len(c) > botsPerGoroutine; c = c[botsPerGoroutine:] {
		some := c[:botsPerGoroutine]
		group.Go(func() { some.loop(ctx, period) })
	}
	c.loop(ctx, period) // on the caller's goroutine, where it can recover from a panic in the rules
}

func (c crowd) loop(ctx context.Context, period time.Duration) {
	for open := true; open && ctx.Err() == nil; {
		began := time.Now()
		nap := longestNap
		open = false
		for _, b := range c {
			if b.updateAt.IsZero() {
				continue
			}
			if b.wait(began) <= 0 {
				b.step(time.Now(), period)
			}
			open = true
			nap = min(nap, b.wait(began))
		}
		time.Sleep(max(nap, shortestNap) - time.Since(began))
	}
}

// wait returns how long after now the bot has something to do.
func (b *bot) wait(now time.Time) time.Duration { return min(b.updateAt.Sub(now), b.frameAt.Sub(now)) }

func (b *bot) step(now time.Time, period time.Duration) {
	if b.Mouse != nil {
		b.Mouse(now)
	}
	if !now.Before(b.updateAt) {
		b.updateAt = b.client.Update(now)
		b.tally.updated(b.client)
	}
	if now.Before(b.frameAt) {
		return
	}
	b.frameAt = b.frameAt.Add((now.Sub(b.frameAt)/period + 1) * period)
	v := b.client.Frame(now)
	b.tally.drawn(b.client, now)
	b.Frame(v, now, b.tally.isCounted())
}

// checkBots says whether the game can fill a match with n bots.
func (t *tool) checkBots(n int) error {
	if n > 0 && t.Bot == nil && t.AddBots == nil {
		return errNoBot
	}
	return nil
}

// fill puts n bots in a match. If they are clients, it plays them until the context ends, and
// connect makes each from a config that has only a name and join data.
func (t *tool) fill(ctx context.Context, server *hindcast.Server, n int, connect func(hindcast.ClientConfig) (*hindcast.Client, error)) error {
	if n == 0 {
		return nil
	}
	if t.AddBots != nil {
		err := t.AddBots(server, n)
		if _, over := errors.AsType[hindcast.Disconnect](err); over {
			return nil // the match was stopped before its bots came
		}
		return err
	}
	var bots crowd
	defer bots.close()
	for i := range n {
		seed := rand.Uint64()
		named := func(*hindcast.Game) (*hindcast.Client, error) {
			return connect(hindcast.ClientConfig{Name: botName(i), JoinData: t.botJoinData(seed)})
		}
		_, err := bots.add(plainMeter{&t.Game}, seed, named)
		if _, over := errors.AsType[hindcast.Disconnect](err); over {
			return nil
		}
		if err != nil {
			return fmt.Errorf("bot %d: %w", i+1, err)
		}
	}
	bots.play(ctx, botFrameRate)
	return nil
}
