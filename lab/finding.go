package lab

import "fmt"

// A Fault is one sort of thing that an audit finds.
type Fault string

// The faults, in the order in which an audit lists them.
const (
	// NotDeterministic: the server's tick gave another result when it was run again. It needs check mode.
	NotDeterministic Fault = "not_deterministic"
	// SidesDisagree: a client's prediction was wrong, with nothing from outside to explain it, or in most snapshots.
	SidesDisagree Fault = "sides_disagree"
	// ShotInPresent: a press changed an entity that its rule read only from the present, while the player
	// saw it elsewhere.
	ShotInPresent Fault = "shot_in_present"
	// InexactRewind: [hindcast.Tick.Seen] gave the server something other than the player's frame.
	InexactRewind Fault = "inexact_rewind"
	// DuplicateSpawn and DuplicateEvent: one cause was shown twice.
	DuplicateSpawn Fault = "duplicate_spawn"
	DuplicateEvent Fault = "duplicate_event"
	// Unconverged: a client still differed from the server when play had stopped.
	Unconverged Fault = "unconverged"
)

type explanation struct {
	fault        Fault
	what, advice string
}

var explanations = []explanation{
	{NotDeterministic, "is not deterministic",
		"The rule that sets it, or one that it depends on, keeps state outside the game's structs, ranges over a map, or reads the clock or math/rand. " +
			"Move the state to a field or a Singleton, sort the keys, and use Tick.Now and Tick.Rand."},
	{SidesDisagree, "is predicted otherwise than the server runs it",
		"If its rule is deterministic, look in it for a read of a field that clients are not sent, a test of Tick.Role, or Tick.Secret. " +
			"Move what only the server can know into Tick.Server or a ServerStep."},
	{ShotInPresent, "is read from the present by a shot",
		"The player aimed at where it was drawn, and it has moved since. Take seen := t.Seen(press), and read the targets from seen and not from t."},
	{InexactRewind, "is rewound otherwise than it was drawn",
		"This is expected with rewind, prediction or interpolation switched off. Otherwise it is a fault of the library: please report it, with the seed."},
	{DuplicateSpawn, "is spawned twice for one cause",
		"The client predicted one entity and the server made another. Spawn in code that both sides run, and not under a test of Tick.Role; " +
			"or else spawn it as Unpredicted."},
	{DuplicateEvent, "is shown twice for one cause",
		"The client predicted one event and the server emitted another. Emit in code that both sides run, and not under a test of Tick.Role; " +
			"or else make it ConfirmedOnly."},
	{Unconverged, "never came to agree with the server",
		"Look for a step that changes it on one side only, or for a link or budget that cannot carry the world."},
}

func (f Fault) explained() (order int, e explanation) {
	for i, e := range explanations {
		if e.fault == f {
			return i, e
		}
	}
	return len(explanations), explanation{fault: f, what: string(f)}
}

// What says what is wrong, in words that follow the name of a field.
func (f Fault) What() string {
	_, e := f.explained()
	return e.what
}

// Advice says what to change.
func (f Fault) Advice() string {
	_, e := f.explained()
	return e.advice
}

// A Finding is one fault, in one field.
type Finding struct {
	Fault Fault `json:"fault"`
	// Kind is the name of the struct of an entity or an event. Field is a path in it, such as "Pos.X", and is
	// empty if the fault is in the whole of it.
	Kind  string `json:"kind"`
	Field string `json:"field"`
	// Count is how often it was found. Tick and Example are of the first time.
	Count   int    `json:"count"`
	Tick    int64  `json:"tick"`
	Example string `json:"example"`
}

// Name is the kind and the field, such as "Player.Pos.X".
func (f Finding) Name() string { return place{f.Kind, f.Field}.String() }

// String gives the finding on one line.
func (f Finding) String() string {
	times := "once, at"
	if f.Count > 1 {
		times = fmt.Sprintf("%d times, first at", f.Count)
	}
	return fmt.Sprintf("%s %s (%s tick %d: %s)", f.Name(), f.Fault.What(), times, f.Tick, f.Example)
}

// A place is a field of a kind, or with no field the whole of it.
type place struct{ kind, field string }

func (p place) String() string {
	switch {
	case p.kind == "":
		return "a waiting effect, an audience or a player's group"
	case p.field == "":
		return p.kind
	}
	return p.kind + "." + p.field
}
