package hindcast

import (
	"math/rand/v2"
	"time"

	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Tick is a rule's access to the match. It is valid only until the rule returns.
//
// As a [Source] it reads the present: entities whose steps came earlier in the tick have moved, and
// the others have not. On a client, the entities that it does not predict are as the newest snapshot
// has them, which is about a round trip before the tick being predicted.
type Tick struct {
	sim          *sim.Sim
	game         *Game
	phase        phase
	lenders      []anyLender // the pools that have lent the running rule a pointer
	pools        *pools
	views        []*View
	resources    []resource
	keepers      []keeper
	indexes      []anyIndex
	found        []state.ID // by the lookups that are being ranged over
	rand, secret *rand.Rand
	// post takes the items of outboxes. Only a live server has it.
	post func(outbox int, tick int64, row []int64) error
}

type randomFunc func() uint64

func (f randomFunc) Uint64() uint64 { return f() }

func newTick(g *Game, s *sim.Sim) *Tick {
	t := &Tick{sim: s, game: g, pools: newStatePools(g, s.World.Pages), resources: make([]resource, len(g.setups)),
		keepers: make([]keeper, len(g.resources)), indexes: make([]anyIndex, g.indexes)}
	t.rand = rand.New(randomFunc(func() uint64 { return t.live().Scope.Random() }))
	t.secret = rand.New(randomFunc(func() uint64 { return t.live().Scope.SecretRandom() }))
	return t
}

func (t *Tick) source() source {
	return source{pools: t.pools, picture: t.live().Views.Behind(), tick: t}
}

// Now is the tick's number. In a projectile's step it is the tick at which the shooter sees that
// point of the flight, so a door or lift that is a function of Now stops it where the shooter saw.
func (t *Tick) Now() int64 { return t.live().Scope.Tick() }

// Dt is the length of a tick in seconds.
func (t *Tick) Dt() float64 { return 1 / float64(t.sim.World.Rate) }

// Ticks converts a duration to ticks, rounding up.
func (t *Tick) Ticks(d time.Duration) int64 { return t.sim.World.Rate.Ticks(d) }

// Self is the entity whose step is running, also inside an edit that it makes, or zero.
func (t *Tick) Self() ID { return ID(t.live().Scope.Self()) }

// Who is the player whose input is running: the owner of [Tick.Self], or the one who pressed.
func (t *Tick) Who() PlayerID { return PlayerID(t.live().Scope.Who()) }

// Rand draws numbers that are the same on the server, on a client that predicts the code, and in every
// replay. Each entity has a stream of its own for each press, or else each tick, so draws made on one
// side only disturb no others. A client can foresee the draws of code that it runs. No client can foresee those of
// code that only the server runs, such as OnJoin, a ServerStep or [Tick.Server].
func (t *Tick) Rand() *rand.Rand { return t.rand }

// Secret draws numbers that no client can foresee, even in code that it predicts: there it gets other
// numbers than the server, and is corrected.
func (t *Tick) Secret() *rand.Rand { return t.secret }

// Server runs f on the server only. Spawns, events and random draws inside f do not shift the IDs, event keys and
// draws of the code around it, so those still match the client's.
func (t *Tick) Server(f func()) {
	t.live().OnServer(func(*sim.Authority) {
		outer := t.sim.Scope.EnterServer()
		f()
		t.sim.Scope.Leave(outer)
	})
}

// Remove removes an entity, if this side simulates it, and reports whether it did. Of two rules that
// remove one entity, only the first is told true, so a pickup is taken once.
func (t *Tick) Remove(id ID) bool { return t.writable("Remove").Remove(state.ID(id)) }

// Teleport says that an entity jumps in this tick. It is never drawn, smoothed or rewound in between, and for
// [Kind.SameLife] it begins a new life.
func (t *Tick) Teleport(id ID) { t.writable("Teleport").Teleport(state.ID(id)) }

// Impact says that the running projectile has hit something and stays, as an arrow does. That ends
// its catching up, unless it was spawned with [PastImpact]. Removing it ends it too.
func (t *Tick) Impact() { t.writable("Impact").Impact() }

// Seen returns a player's screen at a moment: every entity exactly as it was drawn, and the
// player's own entities where they were drawn, aimed as at the click. It is the same on the server
// and on that player's client, and is valid until the step returns. For a player with no connection it
// is the present, as far as their interest allows. It never has what is hidden from the player.
func (t *Tick) Seen(m Moment) *View { return t.view(t.live().Views.Seen(m.moment)) }

// Moment returns the instant to pass to [Tick.Seen]. In a loop over presses it is that of the press. Elsewhere it
// is when [Tick.Who] finished their command for this tick, which suits a beam or the later shots of a burst. It is
// exact if the player's client asks for it in the same tick, and otherwise the server's estimate, which
// [View.Clamped] reports. In a request's handler, or a hook such as OnDrop, it is that player's.
func (t *Tick) Moment() Moment { return Moment{t.live().Views.Moment()} }

// Past returns the world as it was some time ago, within the rewind limit. On the server it has
// everything, whoever was sent it, so an enemy hidden by smoke can still be hit. Owners are the
// present ones. It is valid until the step returns.
func (t *Tick) Past(ago time.Duration) *View {
	return t.view(t.live().Views.Past(t.sim.World.Rate.Time(ago)))
}

func (t *Tick) view(p *view.Picture, n int) *View {
	for len(t.views) <= n {
		t.views = append(t.views, &View{pools: t.pools, tick: t, lent: true, rate: t.sim.World.Rate})
	}
	t.views[n].picture = p
	return t.views[n]
}

// Role is the part that a process plays in a match.
type Role uint8

// The roles.
const (
	RoleClient    Role = iota // predicting
	RoleDedicated             // a server with no player of its own
	RoleHost                  // a server with a player of its own, which others may join
	RoleOffline               // a server with no endpoints
)

// Role says what is running this tick. Few rules need it.
func (t *Tick) Role() Role { return Role(t.live().Role()) }

// End ends the match after this tick, and tells the players why. A client ignores it. The server first
// waits up to 3 s for those who are connected to acknowledge its last state, events and messages.
func (t *Tick) End(reason string) {
	t.writable("End").OnServer(func(a *sim.Authority) { a.End(reason) })
	t.checkWords("End", reason)
}

// A Moment is an instant on one player's screen, for [Tick.Seen].
type Moment struct{ moment sim.Moment }
