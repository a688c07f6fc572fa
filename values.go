package hindcast

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// Values are typed values that come into a match from outside: what a joiner brings, from [JoinData.With],
// or what a match starts with, from [Setup.With] and [Singleton.With]. The zero Values has none. They never
// change, so they may be shared.
type Values struct{ last *value }

type value struct {
	part    *part
	kind    *schema.Kind // of a singleton, whose number is not fixed until the game is sealed
	joining bool
	given   state.Given
	err     error // why its fields could not hold it
	before  *value
}

func newValues[T any](of *part, joining bool, index int, v T) Values {
	store := new(schema.Pages)
	row, err := wholeRow(newStatePools(of.game, store), of, &v)
	given := state.Given{Type: index, Row: row, By: state.ByServer}
	for _, column := range of.layout.Lists {
		given.Pages = append(given.Pages, store.Find(row[column]))
	}
	return Values{&value{part: of, joining: joining, given: given, err: err}}
}

// And returns these values and more. Of two of one type, the later counts.
func (v Values) And(more ...Values) Values {
	for _, m := range more {
		for _, next := range m.list() {
			next.before = v.last
			v.last = &next
		}
	}
	return v
}

// list returns the last value of each type, oldest first.
func (v Values) list() (all []value) {
	for at := v.last; at != nil; at = at.before {
		if !slices.ContainsFunc(all, func(later value) bool { return later.part == at.part }) {
			all = append(all, *at)
		}
	}
	slices.Reverse(all)
	return all
}

// Err returns [ErrOutOfRange] or [ErrTooLong], wrapped, if a value's fields cannot hold it. Whatever is given
// such Values returns or reports the same.
func (v Values) Err() (err error) {
	for _, each := range v.list() {
		err = errors.Join(err, each.err)
	}
	return err
}

func (v Values) joining(g *Game, where string) ([]state.Given, error) {
	return v.checked(g, where, true, "is a setup or a singleton, not join data")
}

func (v Values) starting(g *Game, where string) ([]state.Given, error) {
	return v.checked(g, where, false, "is join data, not a setup or a singleton")
}

func (v Values) checked(g *Game, where string, joining bool, otherwise string) (all []state.Given, err error) {
	for _, each := range v.list() {
		switch name := each.part.layout.Name; {
		case each.part.game != g:
			return nil, fmt.Errorf("hindcast: %s: %s was defined for another Game", where, name)
		case each.joining != joining:
			return nil, fmt.Errorf("hindcast: %s: %s %s", where, name, otherwise)
		case each.err != nil:
			return nil, fmt.Errorf("%w, in %s", each.err, where)
		}
		if each.kind != nil {
			each.given.Type = each.kind.Index
		}
		all = append(all, each.given)
	}
	return all, nil
}

// With returns a value for a match to start the singleton with, in [ServerConfig.Start] or from [RoomsConfig.Start].
func (s *Singleton[T]) With(first T) Values {
	v := newValues(s.kind.part, false, 0, first)
	v.last.kind = s.kind.kind
	return v
}

// With returns a value for a match to start the setup with, in [ServerConfig.Start] or from [RoomsConfig.Start].
func (s *Setup[S, R]) With(first S) Values { return s.value.With(first) }

// startValue is what this match starts the singleton with.
func (s *Singleton[T]) startValue(t *Tick) (first T) {
	first = s.first
	t.sim.OnServer(func(a *sim.Authority) {
		if given := state.FindGiven(a.StartedWith, s.kind.kind.Index); given.Row != nil {
			first = *poolOf[T](t.pools, s.kind.part).read(given.RowIn(t.pools.pages, s.kind.part.layout))
		}
	})
	return first
}

// JoinData is a value that a player brings to a match, such as a hero or a team. It comes from
// [ClientConfig.JoinData], or from the player's ticket, which overrules the client. A player who resumes keeps
// what they first brought.
type JoinData[T any] struct {
	part  *part
	index int
}

type joinDataRules struct {
	part       *part
	ticketOnly bool
}

// helloBits is the most that the type takes of what a client brings.
func (r joinDataRules) helloBits() int {
	if r.ticketOnly {
		return 1
	}
	return wire.JoinDataBits(r.part.layout)
}

// A JoinOption is a choice for [NewJoinData].
type JoinOption struct{ ticketOnly bool }

// TicketOnly takes the value only from a ticket or from [ServerConfig.Admit], so the rules can trust it. A client
// that brings the value itself is refused.
var TicketOnly = JoinOption{ticketOnly: true}

// NewJoinData adds a type of join data to a game. The types that a client may bring may together take 255 bytes,
// and each that is [TicketOnly] 68 KB.
func NewJoinData[T any](g *Game, options ...JoinOption) *JoinData[T] {
	p := newPart[T](g, "join data", schema.Value)
	return &JoinData[T]{p, g.addJoinData(p, options)}
}

func (g *Game) addJoinData(p *part, options []JoinOption) (index int) {
	rules := joinDataRules{p, slices.Contains(options, TicketOnly)}
	if rules.ticketOnly {
		p.limit("join data", p.layout.MaxBits(), wire.MaxMessageBits)
	}
	earlier := 0
	for _, other := range g.joinData {
		earlier += other.helloBits()
	}
	p.limit("join data", rules.helloBits(), max(8*admit.MaxJoinData-earlier, 0))
	add(g, &g.joinData, rules)
	return add(g, &g.def.JoinData, p.layout)
}

// checkChosen refuses what a client may not choose for itself.
func (g *Game) checkChosen(data []state.Given) error {
	for _, given := range data {
		if rules := g.joinData[given.Type]; rules.ticketOnly {
			return fmt.Errorf("the join data %s is TicketOnly, so a client may not bring it", rules.part.layout.Name)
		}
	}
	return nil
}

// clientData checks and encodes a client's join data.
func (g *Game) clientData(v Values) (string, error) {
	data, err := v.joining(g, "ClientConfig.JoinData")
	if err != nil {
		return "", err
	}
	if err := g.checkChosen(data); err != nil {
		return "", fmt.Errorf("hindcast: ClientConfig.JoinData: %w", err)
	}
	return wire.WriteJoinData(&g.def, data), nil
}

// A Giver is where a player's join data came from.
type Giver uint8

// The givers.
const (
	NotGiven   Giver = iota // the value is zero
	FromClient              // the player's own choice: within its tags, and otherwise unchecked
	FromTicket              // what the ticket's issuer said, or [ServerConfig.Admit]
	FromRules               // given to [Tick.AddBot]
)

// With returns a value to bring, for [ClientConfig.JoinData], [Tick.AddBot], [ServerConfig.Admit], or the
// [Applicant] that a [TicketChecker] returns.
func (d *JoinData[T]) With(v T) Values { return newValues(d.part, true, d.index, v) }

// Of returns what a player brought, and who gave it. Only the server has it, from [Game.OnJoin] to
// [Game.OnLeave], so copy into state whatever predicted steps need.
func (d *JoinData[T]) Of(t *Tick, who PlayerID) (T, Giver) {
	var given state.Given
	if seat := t.live().World.Seat(state.Player(who)); seat != nil {
		given = state.FindGiven(seat.JoinData, d.index)
	}
	return d.read(t.pools, given)
}

// OfApplicant is like [JoinData.Of], for a client that has yet to join: in [ServerConfig.Admit] and
// [RoomsConfig.Start].
func (d *JoinData[T]) OfApplicant(a Applicant) (T, Giver) {
	var given state.Given
	for _, each := range a.JoinData.list() {
		if each.part == d.part {
			given = each.given
		}
	}
	return d.read(newPools(d.part.game), given)
}

func (d *JoinData[T]) read(from *pools, given state.Given) (v T, giver Giver) {
	p := poolOf[T](from, d.part)
	if given.Row == nil {
		return v, NotGiven
	}
	return *p.read(given.Row), Giver(given.By)
}
