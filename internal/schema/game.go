package schema

import (
	"reflect"
	"time"
)

// MaxParts bounds a game's kinds, events and other types together.
const MaxParts = 1024

// A Game is the untyped half of a definition. It does not change once a match exists.
type Game struct {
	Name, Version      string
	Input              *Layout
	Kinds              []*Kind
	Steps              []Step
	Events             []EventType
	Effects            []EffectType
	Requests, Messages []*Layout
	Actions            []*Layout
	Transfers          []TransferType
	JoinData           []*Layout

	// Relays says that a kind is Relayed, and Forecasts that one is Forecast. No recording holds these three.
	Relays, Forecasts bool
	// RelayedActions has the places of the actions that are relayed with the input.
	RelayedActions []int
}

// A Kind is one type of entity.
type Kind struct {
	Index  int
	Layout *Layout
	KindOptions
	Filtered bool
	// First points to the value that a singleton was declared with. It is not in the descriptor.
	First reflect.Value
	// PredictFiltered says that a rule decides which players predict each entity.
	PredictFiltered bool
}

// Forecast reports whether the server judges the kind as other players predicted it, by predicting it again.
func (k *Kind) Forecast() bool { return k.Shared && k.Rewound }

// Switches reports whether a Shared kind's entities pass between being predicted and interpolated.
func (k *Kind) Switches() bool { return k.PredictFiltered || k.PredictRadius > 0 }

// Hideable reports whether a player may be without some entities of the kind.
func (k *Kind) Hideable() bool { return k.Filtered || k.Radius > 0 || k.Audience > Everyone }

// KindOptions are the choices that a game makes for a kind.
type KindOptions struct {
	Rewound, Shared, Latest, Projectile, Singleton bool
	// Setup marks a singleton from which each side builds something of its own.
	Setup bool
	Grid  Grid

	// Only the server acts on the rest, so they are not in the descriptor.

	// Audience is who is sent the entities at all.
	Audience Audience
	Radius   float64
	Priority float64
	// FilterEvery is how often a Filtered kind's entities at rest are filtered; if zero, for each snapshot.
	FilterEvery time.Duration
	// Relayed has the input of an entity's owner sent to those who predict it.
	Relayed bool
	// PredictRadius, if not zero, is how near a player must be to predict a Shared entity.
	PredictRadius float64
}

// A Step is one registered rule.
type Step struct {
	Kind   *Kind // nil for a whole-world step
	Server bool
}

// An EventType describes one type of event.
type EventType struct {
	Layout                  *Layout
	Reliable, ConfirmedOnly bool
	// Names holds the columns that say what the event is about. It is not in the descriptor.
	Names []int
}

// An EffectType describes one type of effect, and the kind that it acts on.
type EffectType struct {
	Layout *Layout
	Kind   *Kind
	// AfterSteps has it applied after every step of its tick.
	AfterSteps bool
}

// A TransferType describes one type of transfer. Its layout is that of the header.
type TransferType struct {
	Layout   *Layout
	MaxBytes int
	// Uploads says that clients may send it too.
	Uploads bool
}

// KindLayouts returns the layout of each kind.
func (g *Game) KindLayouts() (all []*Layout) {
	for _, k := range g.Kinds {
		all = append(all, k.Layout)
	}
	return all
}

// EventLayouts returns the layout of each type of event.
func (g *Game) EventLayouts() (all []*Layout) {
	for _, t := range g.Events {
		all = append(all, t.Layout)
	}
	return all
}
