// Package bot plays the arena as a person does: it sees only the frames that its client draws, and
// acts only through input reports. A seed decides all its choices, with the same bits on every CPU.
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
	now, dt float64
	me      rules.Player
	level   *level.Map
	graph   *nav.Graph
	keys    keys

	hand   hand
	legs   legs
	fight  fight
	stunts stunts
}

// keys is what the bot does in one frame. Click, jump and dash are taps.
type keys struct {
	move               geom.Vec2
	weapon             rules.Weapon
	click, hold        bool
	jump, dash, crouch bool
}

// New returns a bot that plays a client of the arena.
func New(a *rules.Arena, c *hindcast.Client, style Style, seed uint64) *Bot {
	return &Bot{arena: a, client: c, style: style, rand: rand.New(rand.NewPCG(seed, uint64(style)))}
}

// Frame looks at a frame that was drawn now, and presses keys. It reports whether the bot clicked
// on this frame or is holding fire.
func (b *Bot) Frame(now time.Time, v *hindcast.View) (firing bool) {
	if b.began.IsZero() {
		b.began, b.hand.moved = now, now
	}
	was := b.now
	b.now = seconds(now.Sub(b.began))
	b.dt = min(b.now-was, 0.25)
	b.keys = keys{weapon: b.keys.weapon}
	b.hand.speed = geom.Angles{}

	var id hindcast.ID
	id, b.me = b.arena.Players.OwnedBy(v, v.Me())
	if id != 0 && b.me.Alive() && b.dt > 0 {
		if m := b.arena.Level.Built(v); m != b.level {
			b.level = m
			b.graph = nav.Get(b.arena.Level.Get(v).Map)
			b.legs = legs{}
		}
		if b.style == Solo {
			b.tour(v)
		} else {
			b.battle(v)
		}
	}
	b.arena.Input.Report(b.client, now, b.keys.press)
	return b.keys.click || b.keys.hold
}

func (k *keys) press(in *rules.Input) {
	in.Move = k.move
	in.Crouch = k.crouch
	in.Weapon = k.weapon
	in.Fire.Set(k.click || k.hold)
	in.Fire.Set(k.hold)
	in.Jump.Set(k.jump)
	in.Jump.Set(false)
	in.Dash.Set(k.dash)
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
