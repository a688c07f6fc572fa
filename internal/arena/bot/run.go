package bot

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

const (
	defaultFrameRate = 30
	// shortestNap makes one wake-up serve many bots, and longestNap bounds the wait for the context.
	shortestNap, longestNap = 2 * time.Millisecond, 50 * time.Millisecond
	botsPerGoroutine        = 64
)

// Config says how bots play in real time. The zero Config is for playing against.
type Config struct {
	Style Style
	Seed  uint64
	// FrameRate is 30 a second by default. The mouse reports at every update of the client.
	FrameRate int
	// Frame and Mouse, if set, are told what the bot with an index did. Calls for one bot come from
	// one goroutine.
	Frame func(index int, now time.Time, v *hindcast.View, firing bool)
	Mouse func(index int, turn geom.Angles)
}

var names = [...]string{"Anvil", "Bolt", "Cinder", "Dynamo", "Ember", "Flint", "Gasket", "Hex", "Ingot", "Jolt", "Kiln",
	"Lathe", "Magnet", "Nickel", "Oxide", "Piston", "Quartz", "Rivet", "Sprocket", "Torque", "Umber", "Valve", "Widget", "Zinc"}

// Name is the name of the bot with an index.
func Name(index int) string {
	if index < len(names) {
		return names[index]
	}
	return names[index%len(names)] + " " + strconv.Itoa(index/len(names)+1)
}

// Run plays a bot on each client until the context ends or all are closed. It leaves them open.
func Run(ctx context.Context, a *rules.Arena, clients []*hindcast.Client, config Config) {
	bots := make([]*Bot, len(clients))
	for i, c := range clients {
		bots[i] = New(a, c, config.Style, config.Seed<<20+uint64(i))
	}
	Drive(ctx, bots, config)
}

// Drive is [Run] for bots that are already made, so the config's Style and Seed do not count.
func Drive(ctx context.Context, bots []*Bot, config Config) {
	period := time.Second / time.Duration(cmp.Or(config.FrameRate, defaultFrameRate))
	now := time.Now()
	seats := make([]seat, len(bots))
	for i, b := range bots {
		seats[i] = seat{Bot: b, index: i, updateAt: now, frameAt: now.Add(period * time.Duration(i) / time.Duration(len(bots)))}
	}
	var group sync.WaitGroup
	defer group.Wait()
	for ; len(seats) > botsPerGoroutine; seats = seats[botsPerGoroutine:] {
		some := seats[:botsPerGoroutine]
		group.Go(func() { drive(ctx, some, period, &config) })
	}
	drive(ctx, seats, period, &config) // on the caller's goroutine, where it can recover from a panic in the rules
}

// A seat is a bot and its deadlines. UpdateAt is zero once its client is closed.
type seat struct {
	*Bot
	index             int
	updateAt, frameAt time.Time
}

func drive(ctx context.Context, seats []seat, period time.Duration, config *Config) {
	for open := true; open && ctx.Err() == nil; {
		began := time.Now()
		now, next := began, began.Add(longestNap)
		open = false
		for i := range seats {
			s := &seats[i]
			if !s.updateAt.IsZero() && !now.Before(sooner(s.updateAt, s.frameAt)) {
				now = time.Now()
				s.step(now, period, config)
			}
			if !s.updateAt.IsZero() {
				open = true
				next = sooner(next, sooner(s.updateAt, s.frameAt))
			}
		}
		time.Sleep(max(time.Until(next), time.Until(began.Add(shortestNap))))
	}
}

func (s *seat) step(now time.Time, period time.Duration, config *Config) {
	if turn := s.Mouse(now); config.Mouse != nil {
		config.Mouse(s.index, turn)
	}
	if !now.Before(s.updateAt) {
		s.updateAt = s.client.Update(now)
	}
	if now.Before(s.frameAt) {
		return
	}
	s.frameAt = s.frameAt.Add((now.Sub(s.frameAt)/period + 1) * period)
	v := s.client.Frame(now)
	if firing := s.Frame(now, v); config.Frame != nil {
		config.Frame(s.index, now, v, firing)
	}
}

func sooner(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
