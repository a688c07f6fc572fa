// Package bot plays the arena as a person does: it sees only its own screen, and acts only through
// input. A [Bot] plays a client, and [Think] a bot of the rules. A seed decides all their choices, with the
// same bits on every CPU.
package bot

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/nav"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// Style is a way of playing.
type Style uint8

// The styles.
const (
	// Fun is for people to play against: it is slow to react, misses often and fetches pickups.
	Fun Style = iota
	// Rifle strafes, jumps and fires the rifle about twice a second.
	Rifle
	// Solo uses every move, weapon and mechanism, and takes care not to die.
	Solo
	// Brawl uses every weapon.
	Brawl
)

var styleNames = []string{"fun", "rifle", "solo", "brawl"}

// String names the style as [ParseStyle] reads it.
func (s Style) String() string { return styleNames[s] }

// ParseStyle returns the style with a name.
func ParseStyle(name string) (Style, error) {
	if i := slices.Index(styleNames, name); i >= 0 {
		return Style(i), nil
	}
	return 0, fmt.Errorf("%q is not one of %s", name, strings.Join(styleNames, ", "))
}

// A Bot plays one client. Its times are seconds since its first frame.
type Bot struct {
	arena  *rules.Arena
	client *hindcast.Client
	style  Style
	rand   *rand.Rand

	began   time.Time
	moved   time.Time // when the mouse last reported
	now, dt float64
	me      rules.Player
	level   *level.Map
	graph   *nav.Graph

	rules.Mind
	stunts stunts
}

// New returns a bot that plays a client of the arena.
func New(a *rules.Arena, c *hindcast.Client, style Style, seed uint64) *Bot {
	return &Bot{arena: a, client: c, style: style, rand: rand.New(rand.NewPCG(seed, uint64(style)))}
}

// Frame looks at a frame that was drawn now, and presses keys. It reports whether the bot clicked
// on this frame or is holding fire.
func (b *Bot) Frame(now time.Time, v *hindcast.View) (firing bool) {
	if b.began.IsZero() {
		b.began = now
		b.moved = now
	}
	was := b.now
	b.now = seconds(now.Sub(b.began))
	b.dt = min(b.now-was, 0.25)
	b.play(v)
	b.arena.Input.Report(b.client, now, b.press)
	return b.Keys.Click || b.Keys.Hold
}

// play decides what the keys and the hand do until the next frame.
func (b *Bot) play(v *hindcast.View) {
	b.Keys = rules.Keys{Weapon: b.Keys.Weapon}
	b.Hand.Speed = rules.Turn{}

	var id hindcast.ID
	id, b.me = b.arena.Players.OwnedBy(v, v.Me())
	if id != 0 && b.me.Alive() && b.dt > 0 {
		stage := b.arena.Level.Get(v).Map
		b.level = b.arena.Level.Built(v)
		b.graph = nav.Get(stage)
		if stage != b.Map {
			b.Map = stage
			b.Legs = rules.Legs{}
		}
		if b.style == Solo {
			b.tour(v)
		} else {
			b.battle(v)
		}
	}
}

func (b *Bot) press(in *rules.Input) {
	k := &b.Keys
	in.Move = k.Move
	in.Crouch = k.Crouch
	in.Weapon = k.Weapon
	in.Fire.Set(k.Click || k.Hold)
	in.Fire.Set(k.Hold)
	in.Jump.Set(k.Jump)
	in.Jump.Set(false)
	in.Dash.Set(k.Dash)
	in.Dash.Set(false)
}

func seconds(d time.Duration) float64 { return float64(d) / 1e9 }

// between draws evenly from a range.
func (b *Bot) between(lo, hi float64) float64 { return geom.Lerp(lo, hi, b.rand.Float64()) }

// stray draws from a bell around zero with a standard deviation.
func (b *Bot) stray(deviation float64) float64 {
	return geom.Mul(deviation, b.between(-1, 1)+b.between(-1, 1)+b.between(-1, 1))
}

// due reports whether a timer has run out, and if so sets it again.
func (b *Bot) due(timer *float64, lo, hi float64) bool {
	if b.now < *timer {
		return false
	}
	*timer = b.now + b.between(lo, hi)
	return true
}
