package soak

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/soak/yard"
	"github.com/hindcast/hindcast/lab"
)

const turnStep = 360.0 / 65536

// A click is a press with the frame that it was made on.
type click struct {
	button      yard.Button
	own, render float64
	targets     uint64
}

// A bot plays at random, and compares its frames with what the server's rules were given.
type bot struct {
	*lab.Player
	match       *match
	game        *yard.Game
	name        string
	cheat       bool // it predicts by rules of its own, on a fast clock, and reports nonsense
	left        bool
	interrupted time.Duration

	// What it has done, and drawn.
	pressed     [yard.Buttons]int
	clicks      map[click]int
	said, shots int
	lastDrawn   time.Time
	connection  int64
	body        hindcast.ID
	yaw         float64 // what the next frame must show
	mines       map[hindcast.ID]bool
	keys        map[hindcast.EventKey]bool
	verdicts    map[hindcast.EventKey]bool
	events      map[any]bool
	echo        int
	confirmed   int64 // the newest snapshot's tick at the last frame

	// What the server has done with it.
	ran            [yard.Buttons]int
	heard          int
	walked         int64 // the last tick of its body's step
	late, commands int64
	disturbed      int64 // the last tick with a cause for a correction
	burst          int64 // the last tick at which one of its rockets burst
	steady         int64 // ticks in play without one, once the network is calm
	touched        bool
}

// forget starts the records that last for one connection.
func (b *bot) forget() {
	b.mines, b.keys, b.events = map[hindcast.ID]bool{}, map[hindcast.EventKey]bool{}, map[any]bool{}
	if b.verdicts == nil { // those that are owed outlast a connection
		b.verdicts = map[hindcast.EventKey]bool{}
	}
	b.body, b.echo, b.confirmed = 0, 0, 0
}

// gone reports whether the bot has left, or gave up on a server that never answered its first call.
func (b *bot) gone() bool {
	return b.left || errors.Is(b.Client.Err(), hindcast.ReasonNoAnswer) && b.Client.Stats().Snapshots == 0
}

func (b *bot) frame(_ *lab.Player, v *hindcast.View) {
	m, g, stats := b.match, b.game, b.Client.Stats()
	if b.Client.State() != hindcast.StatePlaying {
		for e := range g.Shots.All(v) { // the frame in which a connection is lost may have a prediction
			b.verdicts[e.Key] = e.Status == hindcast.StatusPredicted
		}
		return
	}
	if stats.Disconnects != b.connection {
		b.connection = stats.Disconnects
		b.forget()
	}
	id, me := g.Bodies.OwnedBy(v, v.Me())
	targets := g.Targets(v)
	m.digest = (m.digest^targets^math.Float64bits(me.Pos.X+me.Pos.Y+v.Now()))*0x9e3779b97f4a7c15 + 1
	if id != 0 && id == b.body {
		m.check(turning, math.Abs(math.Remainder(me.Aim.Yaw-b.yaw, 360)) < turnStep/2, "player %s is drawn at yaw %v, not %v", b.name, me.Aim.Yaw, b.yaw)
	}
	if !b.cheat && id != 0 {
		m.checked[cause]++
	}
	b.body, b.yaw, b.confirmed = id, me.Aim.Yaw, int64(b.Client.Newest().RenderTime())
	b.review(v)
	b.act(v, targets)
}

// review checks that nothing in a frame has been delivered before.
func (b *bot) review(v *hindcast.View) {
	m, g := b.match, b.game
	fresh := func(value any) {
		m.check(once, !b.events[value], "player %s was given %+v again", b.name, value)
		b.events[value] = true
	}
	for e := range g.Shots.All(v) {
		m.check(once, !b.keys[e.Key], "player %s was given %+v again", b.name, e)
		b.verdicts[e.Key] = e.Status == hindcast.StatusPredicted
		if b.keys[e.Key] = true; e.Value.Name == b.name {
			b.shots++
			m.check(once, b.shots <= b.pressed[yard.Fire], "player %s saw %d shots of %d", b.name, b.shots, b.pressed[yard.Fire])
		}
	}
	for e := range g.Shots.Verdicts(v) {
		m.check(once, b.verdicts[e.Key], "player %s was given a stray verdict, %+v", b.name, e)
		delete(b.verdicts, e.Key)
	}
	for e := range g.Blasts.All(v) {
		fresh(e.Key)
	}
	for e := range g.Chimes.All(v) {
		fresh(e.Value)
	}
	for line := range g.Echo.All(v) {
		m.check(once, b.echo == 0 || line.Number == b.echo+1, "player %s was sent message %d after %d", b.name, line.Number, b.echo)
		b.echo = line.Number
	}
	for id := range g.Mines.All(v) {
		if g.Mines.Owner(v, id) == v.Me() {
			b.mines[id] = true
			m.check(once, len(b.mines) <= b.pressed[yard.Drop], "player %s has drawn %d mines of %d", b.name, len(b.mines), b.pressed[yard.Drop])
		}
	}
}

func (b *bot) act(v *hindcast.View, targets uint64) {
	m, g, now := b.match, b.game, b.Now()
	span := min(now.Sub(b.lastDrawn), 100*ms).Seconds()
	b.lastDrawn = now
	perSecond := func(n float64) bool { return m.rand.Float64() < n*span && !m.calm && b.body != 0 }
	g.Input.Report(b.Client, now, func(in *yard.Input) {
		for button := range yard.Buttons {
			if perSecond([...]float64{6, 2, 1}[button]) {
				in.Tap(button)
				b.pressed[button]++
				b.clicks[click{button, v.Now(), v.RenderTime(), targets}]++
			}
		}
		turn := float64(m.rand.IntN(2001)-1000) * turnStep
		in.Look.Turn(turn, turn/4)
		if b.yaw += turn; perSecond(4) {
			in.Move, in.Slot = geom.Vec2{X: 2*m.rand.Float64() - 1, Y: 2*m.rand.Float64() - 1}, m.rand.IntN(6)
			if b.cheat {
				in.Move.X, in.Slot = pick(m, math.NaN(), math.Inf(1), -1e9), m.rand.Int()
			}
		}
	})
	if perSecond(1) && g.Say.Send(b.Client, yard.Line{Number: b.said + 1, Text: strings.Repeat("x", m.rand.IntN(400))}) == nil {
		b.said++
	}
}

// mispredicted asks the server's side for a cause, and does not take the client's word for one. A
// cause may act as late as a rocket that it touched shoves its shooter. A client learns of that
// shove from a snapshot, so it is a cause too if none has come since the burst.
func (b *bot) mispredicted(wrong hindcast.Misprediction) {
	since := min(b.confirmed, wrong.Tick) - b.match.rate
	b.match.check(cause, b.cheat || b.disturbed > since || b.burst > b.confirmed, "player %s, undisturbed since tick %d: %v", b.name, b.disturbed, wrong)
}

// Walked implements yard.Watcher.
func (m *match) Walked(t *hindcast.Tick, in yard.Input, before, after yard.Body) {
	b, step := m.bot(after.Name), after.Pos.Sub(before.Pos)
	bounded := max(math.Abs(in.Move.X), math.Abs(in.Move.Y)) <= 1 && in.Slot >= 1 && in.Slot <= 5
	m.check(distrust, bounded && max(math.Abs(step.X), math.Abs(step.Y)) <= 2*yard.Speed, "player %s moved %v on %+v", b.name, step, in)
	m.tick, b.walked = t.Now(), t.Now()
}

// Pressed implements yard.Watcher.
func (m *match) Pressed(body yard.Body, button yard.Button, seen *hindcast.View) {
	b := m.bot(body.Name)
	b.ran[button]++
	m.check(once, b.ran[button] <= b.pressed[button], "the server ran %v of player %s's presses %v", b.ran, b.name, b.pressed)
	if seen.Clamped() {
		b.disturbed = m.tick
		return
	}
	c := click{button, seen.Now(), seen.RenderTime(), m.game.Targets(seen)}
	m.check(seenHit, b.clicks[c] > 0, "player %s never drew %+v", b.name, c)
	b.clicks[c]--
}

// Touched implements yard.Watcher.
func (m *match) Touched(t *hindcast.Tick, name string) {
	b := m.bot(name)
	b.disturbed, b.touched = t.Now(), true
}

// Burst implements yard.Watcher.
func (m *match) Burst(name string) { m.bot(name).burst = m.tick }

// Heard implements yard.Watcher.
func (m *match) Heard(name string, line yard.Line) {
	b := m.bot(name)
	m.check(once, line.Number > b.heard, "the server heard player %s's request %d after %d", name, line.Number, b.heard)
	b.heard = line.Number
}
