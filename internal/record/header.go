package record

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/control"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/world"
)

// ErrOtherRules says that a recording was made by a game with another definition.
var ErrOtherRules = errors.New("the recording was made with other rules, so it can be watched but not re-run")

const (
	maxParts = 1024
	maxSteps = 1 << 16
)

// A Header describes a recorded match.
type Header struct {
	// Game has the names and layouts that the frames were written with, and no Parts.
	Game   *world.Game
	Config world.Config
}

func (h *Header) code(c *coder) {
	w := &h.Config
	upTo(c, &w.Rate, clock.MaxRate)
	if !c.require(w.Rate >= clock.MinRate) {
		return
	}
	number(c, &w.First)
	c.require(w.First >= 0 && w.First <= control.MaxTick)
	number(c, &w.Seed)
	c.bytes(w.Secret[:])
	upTo(c, &w.Role, world.Offline)
	c.require(w.Role != world.Client)
	upTo(c, &w.MaxRewind, w.Rate.Ticks(control.MaxRewind))
	upTo(c, &w.Extrapolation, w.Rate.Time(control.MaxExtrapolation))
	c.flags(&w.Unclamped)
	c.game(made(&h.Game))
}

// made returns what p points to, after making it if need be.
func made[T any](p **T) *T {
	if *p == nil {
		*p = new(T)
	}
	return *p
}

func (c *coder) game(g *world.Game) {
	c.text(&g.Name)
	c.text(&g.Version)
	c.layout(&g.Input)
	list(c, &g.Kinds, maxParts, func(p **world.Kind) { c.kind(made(p)) })
	if c.failed {
		return
	}
	if c.reading {
		for i, k := range g.Kinds {
			k.Index = i
		}
	}
	list(c, &g.Steps, maxSteps, func(s *world.Step) {
		c.flags(&s.Server)
		c.kindOf(g, &s.Kind)
	})
	list(c, &g.Events, maxParts, func(t *world.EventType) { c.layout(&t.Layout) })
	list(c, &g.Effects, maxParts, func(t *world.EffectType) {
		c.layout(&t.Layout)
		c.kindOf(g, &t.Kind)
	})
	list(c, &g.Requests, maxParts, c.layout)
	list(c, &g.Messages, maxParts, c.layout)
}

func (c *coder) kind(k *world.Kind) {
	c.layout(&k.Layout)
	c.flags(&k.Rewound, &k.Shared, &k.Latest, &k.Projectile, &k.Singleton)
}

// kindOf codes a reference to one of a game's kinds, or nil.
func (c *coder) kindOf(g *world.Game, p **world.Kind) {
	var n int
	if *p != nil {
		n = (*p).Index + 1
	}
	if n = c.count(n, len(g.Kinds)); c.reading && n > 0 {
		*p = g.Kinds[n-1]
	}
}

func (c *coder) layout(p **schema.Layout) {
	l := made(p)
	c.text(&l.Name)
	near(c, &l.Position, 0)
	near(c, &l.Aim, 0)
	list(c, &l.Columns, 2*schema.MaxColumns, func(col *schema.Column) {
		c.text(&col.Name)
		if perUnit := math.Float64frombits(c.uint(math.Float64bits(col.PerUnit))); c.reading {
			col.PerUnit = perUnit
		}
		near(c, &col.Min, 0)
		near(c, &col.Max, 0)
		upTo(c, &col.Wrap, 32)
		number(c, &col.Text)
		upTo(c, &col.Audience, schema.Server)
		c.flags(&col.Signed, &col.Blend, &col.Joined, &col.Keep)
	})
}

// Rerunnable returns nil if the game has the recorded definition, and else ErrOtherRules with the
// first difference.
func (h *Header) Rerunnable(g *world.Game) error {
	was := h.Game
	if was.Version != g.Version {
		return fmt.Errorf("%w: it has version %q, and this is %q", ErrOtherRules, was.Version, g.Version)
	}
	if same(was, g, (*coder).game) {
		return nil
	}
	recorded, current := layouts(was), layouts(g)
	for i := range min(len(recorded), len(current)) {
		if a, b := recorded[i], current[i]; a.Name != b.Name {
			return fmt.Errorf("%w: it has type %q where these have %s", ErrOtherRules, a.Name, b.Name)
		} else if !same(&a, &b, (*coder).layout) {
			return fmt.Errorf("%w: the fields of %s differ", ErrOtherRules, b.Name)
		}
	}
	return fmt.Errorf("%w: the steps, the types or their options differ", ErrOtherRules)
}

func same[T any](a, b T, code func(*coder, T)) bool {
	var first, second coder
	code(&first, a)
	code(&second, b)
	return bytes.Equal(first.data, second.data)
}

func layouts(g *world.Game) []*schema.Layout {
	all := append(append([]*schema.Layout{g.Input}, kindLayouts(g)...), eventLayouts(g)...)
	for _, t := range g.Effects {
		all = append(all, t.Layout)
	}
	return append(append(all, g.Requests...), g.Messages...)
}

func kindLayouts(g *world.Game) (all []*schema.Layout) {
	for _, k := range g.Kinds {
		all = append(all, k.Layout)
	}
	return all
}

func eventLayouts(g *world.Game) (all []*schema.Layout) {
	for _, t := range g.Events {
		all = append(all, t.Layout)
	}
	return all
}
