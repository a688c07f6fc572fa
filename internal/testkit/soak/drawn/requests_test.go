package drawn

import (
	"errors"
	"fmt"

	"github.com/hindcast/hindcast"
)

// requests go from the players to the rules.
type requests struct {
	match   *match
	dice    dice
	request *hindcast.Request[Letter]
	rate    float64 // a second, from each player
	size    int     // of the longest text
	floods  bool    // now and then a player sends until they are refused
	sizes   [maxPlayers][]int
	heard   [maxPlayers]int
}

func newRequests(m *match, d dice) feature {
	r := &requests{match: m, dice: d, size: pick(d, 0, 40, 400, 5000), floods: m.tickRate <= 30 && d.oneIn(16)}
	r.rate = min(pick(d, 0.5, 5, 30, 80), 10_000/float64(1+r.size))
	r.request = hindcast.NewRequest(m.game, r.hear)
	m.note("%v requests a second, of up to %d bytes; floods %t", r.rate, r.size, r.floods)
	return r
}

func (r *requests) hear(_ *hindcast.Tick, from hindcast.PlayerID, letter Letter) {
	m := r.match
	p := m.player(from)
	number := int(letter.Number)
	sizes := r.sizes[p.index]
	switch {
	case !m.holds(truthful, number < len(sizes) && letter.Text == text(uint64(number), sizes[number])):
		m.fail(truthful, "the server ran a request %d that %s never sent", number, p.name)
	case !m.holds(once, number >= r.heard[p.index]):
		m.fail(once, "the server ran %s's request %d after %d", p.name, number, r.heard[p.index]-1)
	case !m.holds(delivered, number == r.heard[p.index]):
		m.fail(delivered, "the server ran %s's request %d before %d", p.name, number, r.heard[p.index])
	}
	r.heard[p.index] = number + 1
	p.requests--
}

func (r *requests) frame(p *player, _ *hindcast.View) {
	m := r.match
	for range p.wants(r.dice, r.rate) {
		r.send(p, r.dice.IntN(r.size+1))
	}
	if r.floods && p.wants(r.dice, 0.2) > 0 {
		for range 1100 {
			r.send(p, 0)
		}
	}
	if p.frames == 1 {
		size := maxText + 1
		if m.flaw == loud {
			size = 1
		}
		if err := r.request.Send(p.Client, Letter{Text: letters[:size]}); !m.holds(loud, errors.Is(err, hindcast.ErrTooLong)) {
			m.fail(loud, "a request that was too long got %v", err)
		}
	}
}

func (r *requests) send(p *player, size int) {
	m := r.match
	number := len(r.sizes[p.index])
	err := r.request.Send(p.Client, Letter{uint32(number), text(uint64(number), size)})
	if err == nil {
		r.sizes[p.index] = append(r.sizes[p.index], size)
		p.requests++
		return
	}
	// The client learns late of what the server has run, so it may count more as waiting than the books do.
	full := errors.Is(err, hindcast.ErrQueueFull) && (p.requests > 500 || p.requests*r.size > 250_000)
	away := errors.Is(err, hindcast.ErrNotConnected) && p.Client.State() != hindcast.StatePlaying
	if !m.holds(delivered, full || away) {
		m.fail(delivered, "%s's request was refused with %d waiting: %v", p.name, p.requests, err)
	}
}

func (r *requests) owed(p *player) string {
	if sent := len(r.sizes[p.index]); r.heard[p.index] < sent {
		return fmt.Sprintf("has had %d of %d requests run", r.heard[p.index], sent)
	}
	return ""
}
