package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A shot is a screen that the rules rewound, or a projectile that the server caught up.
type shot struct {
	Tick int64 `json:"tick"`
	// Number tells it from the others of its tick.
	Number int          `json:"number"`
	Who    state.Player `json:"who"`
	Name   string       `json:"name"`
	// Cause names the button, or the projectile's kind.
	Cause string `json:"cause"`
	// AgeMs is how old the player's view of others was, and DepthMs how far back the server went.
	AgeMs   float64 `json:"ageMs"`
	DepthMs float64 `json:"depthMs"`
	// Inexact says why the server's picture may not be the player's. It is empty if it is.
	Inexact string `json:"inexact"`
	// Present says that it is a bot's, or that of a player who had dropped. They see the present.
	Present bool `json:"present"`

	claimed input.ViewTime
	render  clock.Time // that was judged
	picks   []view.Pick
	trail   *record.Trail
}

// shotsOf lists a tick's shots: one player's, or with no player all.
func (r *Recording) shotsOf(f *record.Frame, who state.Player) (shots []shot) {
	var taken []claim
	for _, s := range screensOf(f) {
		owner := ownerOf(s.Picks)
		if c, ok := bestClaim(f, owner, s.Picks, taken); ok && !unconnected(f, owner, s.Picks, c) {
			taken = append(taken, c)
			shots = append(shots, r.rewound(f, s, c))
		} else {
			shots = append(shots, shot{Who: owner, Cause: "no client", Present: true, render: clock.At(f.Tick), picks: s.Picks})
		}
	}
	for i := range f.Trails {
		t := &f.Trails[i]
		depth := r.ms(clock.At(f.Tick - t.Born))
		shots = append(shots, shot{Who: t.Owner, Cause: t.Kind.Layout.Name, AgeMs: depth, DepthMs: depth, render: clock.At(t.Born), trail: t})
	}
	for i := range shots {
		s := &shots[i]
		s.Tick = f.Tick
		s.Number = i
		if seat := slices.IndexFunc(f.Seats, func(seat record.Seat) bool { return seat.ID == s.Who }); seat >= 0 {
			s.Name = f.Seats[seat].Name
		}
	}
	return slices.DeleteFunc(shots, func(s shot) bool { return who != 0 && s.Who != who })
}

// screensOf joins the kinds of each screen. In format 1 they come joined, and all have one Part.
func screensOf(f *record.Frame) (screens []record.Rewind) {
	seen := map[view.Part]bool{}
	for _, r := range f.Rewinds {
		i := slices.IndexFunc(screens, func(s record.Rewind) bool { return s.Part.Screen == r.Part.Screen })
		if i < 0 || seen[r.Part] {
			screens = append(screens, record.Rewind{Part: r.Part, Exact: true})
			i = len(screens) - 1
		}
		seen[r.Part] = true
		screens[i].Picks = append(screens[i].Picks, r.Picks...)
		screens[i].Exact = screens[i].Exact && r.Exact
	}
	return screens
}

// A claim is a view time that a player sent: with a press, or else with their command.
type claim struct {
	intent *record.Intent
	press  *input.Press
}

func (c claim) viewTime() *input.ViewTime {
	if c.press != nil {
		return &c.press.ViewTime
	}
	return &c.intent.Command.ViewTime
}

// sent is false for a view time that the server estimated.
func (c claim) sent() bool { return c.press != nil || c.intent.Command.HasViewTime }

// ownerOf returns the player whose own entities are among some picks, or 0.
func ownerOf(picks []view.Pick) (owner state.Player) {
	for _, p := range picks {
		if p.Audience == schema.Owner && (owner == 0 || p.Source == view.FromOwn) {
			owner = p.Owner
		}
	}
	return owner
}

// unconnected reports whether some picks are for a player with no client, and so not of the claim that fits best.
func unconnected(f *record.Frame, owner state.Player, picks []view.Pick, best claim) bool {
	if owner == 0 {
		return !best.sent() && !slices.ContainsFunc(picks, func(p view.Pick) bool { return p.Source != view.FromPresent })
	}
	return slices.ContainsFunc(f.Seats, func(s record.Seat) bool { return s.ID == owner && s.Presence != state.Connected })
}

// bestClaim finds whose screen some picks are of, which a recording does not say. It goes by their owner, and
// by the samples, which lie around the claim's render time.
func bestClaim(f *record.Frame, owner state.Player, picks []view.Pick, taken []claim) (best claim, found bool) {
	most := -1
	for i := range f.Intents {
		intent := &f.Intents[i]
		claims := []claim{{intent: intent}}
		for j := range intent.Presses {
			claims = append(claims, claim{intent, &intent.Presses[j]})
		}
		for _, c := range claims {
			if score := c.score(owner, picks, slices.Contains(taken, c)); score > most {
				best = c
				most = score
			}
		}
	}
	return best, most >= 0
}

// score puts claims in order of likelihood. Each test outweighs all that follow it.
func (c claim) score(owner state.Player, picks []view.Pick, taken bool) (score int) {
	for _, passed := range [...]bool{
		c.intent.Who == owner,
		!taken,
		c.sent(),
		!slices.ContainsFunc(picks, func(p view.Pick) bool { return contradicts(&p, c.viewTime()) }),
		c.press == nil, // a command has a view time only if a step asked for it
		c.press != nil && !c.press.Release,
	} {
		score *= 2
		if passed {
			score++
		}
	}
	return score
}

func contradicts(p *view.Pick, at *input.ViewTime) bool {
	render := at.Render.Tick()
	outside := !p.Kind.Latest && (p.At > render || p.After >= 0 && p.After <= render)
	return p.Source == view.FromSamples && (outside || max(p.At, p.After) > at.Newest)
}

// rewound applies the rewind limit as the server did.
func (r *Recording) rewound(f *record.Frame, screen record.Rewind, c claim) shot {
	claimed, now := *c.viewTime(), clock.At(f.Tick)
	s := shot{Who: c.intent.Who, Cause: c.cause(r.file.Game), claimed: claimed, render: claimed.Render, picks: screen.Picks}
	switch earliest := now - clock.At(r.file.Settings.MaxRewind); {
	case f.RewindOff:
		s.render = now
		s.Inexact = "rewind was off"
	case claimed.Render < earliest && r.file.Settings.Unclamped:
		s.render = now
		s.Inexact = "it was past the rewind limit, and judged in the present"
	case claimed.Render < earliest:
		s.render = earliest
		s.Inexact = "it was past the rewind limit, and judged at the limit"
	case claimed.Doubted:
		s.Inexact = "the server had to estimate what the player saw"
	case !screen.Exact:
		s.Inexact = "an entity on the screen was older than the server's history"
	}
	s.AgeMs = r.ms(now - claimed.Render)
	s.DepthMs = r.ms(now - s.render)
	return s
}

// cause names the press. Presses that were made on one frame share a rewind, so it names them all.
func (c claim) cause(game *schema.Game) string {
	if c.press == nil {
		return "held"
	}
	var names []string
	for i := range c.intent.Presses {
		if p := &c.intent.Presses[i]; p.ViewTime == c.press.ViewTime && p.Release == c.press.Release {
			names = append(names, pressName(game, p))
		}
	}
	return strings.Join(slices.Compact(names), " + ")
}

func pressName(game *schema.Game, p *input.Press) string {
	name := fmt.Sprint("button ", p.Button) // format 1 does not say which fields are buttons
	if action, ok := p.Action(); ok {
		name = game.Actions[action].Name
	} else if buttons := game.Input.Buttons; p.Button >= 0 && p.Button < len(buttons) {
		name = game.Input.Columns[buttons[p.Button]].Name
	}
	if p.Release {
		return name + " released"
	}
	return name
}
