package hindcast

import (
	"time"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// A KindOption is a choice for [NewKind].
type KindOption struct {
	set                    schema.KindOptions
	within, weighed, timed bool
	sized, attachable      bool
	switched               bool
}

// The options for a kind that take no value.
var (
	// Rewound keeps as much of the kind's history as [Tick.Seen] can need, from the start of the match. Use it for
	// whatever is shot at. Any other kind keeps one second until a rule first reads its past, and as much from then
	// on.
	Rewound = KindOption{set: schema.KindOptions{Rewound: true}}
	// Shared has every client predict the kind, whoever owns it: a ball, a door, a pickup. If it is [Rewound]
	// too, [Tick.Seen] has it as each player predicted it, for which the server runs their prediction again.
	// Otherwise Seen has it where the server had it at that time.
	Shared = KindOption{set: schema.KindOptions{Shared: true}}
	// Relayed implies [Shared]. It also sends the input of an entity's owner to each player who predicts the
	// entity, so that its steps read that input on their clients too. A field of the input that is tagged owner is
	// left out, and so is an action without [Action.Relay]. See [Input.Guess] for the ticks whose input has yet to
	// come.
	Relayed = KindOption{set: schema.KindOptions{Shared: true, Relayed: true}}
	// Latest draws the kind as the newest snapshot has it, with no interpolation and no delay.
	Latest = KindOption{set: schema.KindOptions{Latest: true}}
	// Projectile compensates the kind for lag. When a player's step spawns one, the server catches
	// it up tick by tick against the targets that the player saw, and the player's client flies it
	// from the frame of the click. In its steps, reading gives the world as it was at that point of
	// its flight. Move it in a [Kind.Step], added after the steps of what it can hit.
	Projectile = KindOption{set: schema.KindOptions{Projectile: true}}
	// Attachable lets the kind's entities ride on others: see [Tick.Attach]. A parent needs no option.
	Attachable = KindOption{attachable: true}
	// OwnerOnly sends each entity to its owner alone.
	OwnerOnly = KindOption{set: schema.KindOptions{Audience: schema.Owner}}
	// GroupOnly sends each entity to its owner and to the players in its group.
	GroupOnly = KindOption{set: schema.KindOptions{Audience: schema.Group}}
	// NeverSent keeps the kind on the server.
	NeverSent = KindOption{set: schema.KindOptions{Audience: schema.Server}}
)

// Within sends an entity only to players within a radius of it, and goes on sending it up to a tenth
// further. The distance is measured from the entity given to [Tick.Watch], or else from the player's body. The body
// is their oldest entity of the first kind with a position that they owned. [Tick.SeeFrom] adds other centres. The
// search is fastest when X and Y are the level axes.
func Within(radius float64) KindOption {
	return KindOption{set: schema.KindOptions{Radius: radius}, within: true}
}

// PredictWithin is like [Shared], but only players within a radius of an entity predict it. The radius is measured
// as for [Within]. Others draw it between two snapshots, and each switch is blended. Its owner always predicts it.
func PredictWithin(radius float64) KindOption {
	return KindOption{set: schema.KindOptions{Shared: true, PredictRadius: radius}, switched: true}
}

// Priority weighs the kind against others when the budget cannot carry every change: an entity of twice
// the weight is sent twice as often. It is from 0.001 to 1,000, and 1 by default.
func Priority(weight float64) KindOption {
	return KindOption{set: schema.KindOptions{Priority: weight}, weighed: true}
}

// FilterEvery runs the kind's [Kind.Filter] on an entity that has not changed only so often, and not
// for every snapshot, so that a large kind at rest costs little. An entity that the filter would now hide
// may go on being sent for that long, but never a change to it.
func FilterEvery(interval time.Duration) KindOption {
	return KindOption{set: schema.KindOptions{FilterEvery: interval}, timed: true}
}

// CellSize is the side of a [Grid]'s cells in the units of positions, 1 by default. It is used only to measure
// distances for [Within].
func CellSize(side float64) KindOption {
	return KindOption{set: schema.KindOptions{Grid: schema.Grid{CellSize: side}}, sized: true}
}

func (o KindOption) apply(g *Game, to *schema.KindOptions) {
	to.Rewound = to.Rewound || o.set.Rewound
	to.Shared = to.Shared || o.set.Shared
	to.Relayed = to.Relayed || o.set.Relayed
	to.Latest = to.Latest || o.set.Latest
	to.Projectile = to.Projectile || o.set.Projectile
	to.Audience = max(to.Audience, o.set.Audience)
	if o.within {
		to.Radius = o.set.Radius
		if !(to.Radius > 0 && to.Radius < 1e15) {
			g.fail("Within needs a positive radius, not %v", to.Radius)
		}
	}
	if o.switched {
		to.PredictRadius = o.set.PredictRadius
		if !(to.PredictRadius > 0 && to.PredictRadius < 1e15) {
			g.fail("PredictWithin needs a positive radius, not %v", to.PredictRadius)
		}
	}
	if o.sized {
		to.Grid.CellSize = o.set.Grid.CellSize
		if !(to.Grid.CellSize > 0 && to.Grid.CellSize < 1e6) {
			g.fail("CellSize needs a positive size under a million, not %v", to.Grid.CellSize)
		}
	}
	if o.timed {
		to.FilterEvery = o.set.FilterEvery
		if to.FilterEvery < 0 || to.FilterEvery > time.Hour {
			g.fail("FilterEvery needs an interval of up to an hour, not %v", to.FilterEvery)
		}
	}
	if o.weighed {
		to.Priority = o.set.Priority
		if !(to.Priority >= 0.001 && to.Priority <= 1000) {
			g.fail("Priority needs a weight from 0.001 to 1000, not %v", to.Priority)
		}
	}
}

// A SpawnOption is a choice for [Kind.Spawn].
type SpawnOption struct{ set sim.Spawn }

// The options for a spawn that take no value.
var (
	// NoCatchUp starts a projectile in the present. Its owner predicts it like any other entity.
	NoCatchUp = SpawnOption{sim.Spawn{NoCatchUp: true}}
	// PastImpact has a projectile's catching up go on after [Tick.Impact].
	PastImpact = SpawnOption{sim.Spawn{PastImpact: true}}
	// NotToOwner saves sending the entity to its owner, who keeps the predicted copy uncorrected.
	// After a reconnection the owner is sent it like anyone else.
	NotToOwner = SpawnOption{sim.Spawn{NotToOwner: true}}
	// Unpredicted leaves the entity to the server. Even its owner sees it as others do.
	Unpredicted = SpawnOption{sim.Spawn{Unpredicted: true}}
	// Local makes the entity only on the clients that run this code, for debris and the like. It
	// never touches the server or the network, so nothing that is sent may depend on it.
	Local = SpawnOption{sim.Spawn{Local: true}}
)

// OwnedBy gives the entity to a player, or with zero to nobody. The owner's client predicts it, and
// its steps read the owner's input. For a player who is not in the match the server spawns nothing,
// and that is a mistake unless they left within [ServerConfig.MaxRewind], so that a view may show them.
func OwnedBy(who PlayerID) SpawnOption {
	return SpawnOption{sim.Spawn{Owner: state.Player(who), Owned: true}}
}

// InGroup puts the entity in a group, for [GroupOnly] and for fields tagged group.
func InGroup(g Group) SpawnOption { return SpawnOption{sim.Spawn{Group: state.Group(g)}} }

func (o SpawnOption) apply(to *sim.Spawn) {
	to.NoCatchUp = to.NoCatchUp || o.set.NoCatchUp
	to.PastImpact = to.PastImpact || o.set.PastImpact
	to.NotToOwner = to.NotToOwner || o.set.NotToOwner
	to.Unpredicted = to.Unpredicted || o.set.Unpredicted
	to.Local = to.Local || o.set.Local
	if o.set.Owned {
		to.Owner, to.Owned = o.set.Owner, true
	}
	if o.set.Group != 0 {
		to.Group = o.set.Group
	}
}

// An EventOption is a choice for [NewEvent].
type EventOption struct{ reliable, confirmedOnly bool }

// The options for an event.
var (
	// Reliable sends the event until it arrives, while the player's seat lasts and across a resume too.
	// Emit refuses it, as an [ErrOverload], if everyone in its audience has 1 MB of them waiting.
	// Without this option an event is dropped after a second, or sooner when the budget is full.
	Reliable = EventOption{reliable: true}
	// ConfirmedOnly delivers the event only once the server has emitted it, so it is never retracted. It implies
	// [Reliable].
	ConfirmedOnly = EventOption{confirmedOnly: true}
)
