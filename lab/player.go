package lab

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/transport"
)

// PlayerConfig describes one player's machine and what they do.
type PlayerConfig struct {
	// Client is the client's config. The lab sets its Endpoint and Rand.
	Client hindcast.ClientConfig
	// Game, if set, is used in place of the match's, as by a client of another version.
	Game *hindcast.Game
	// Link, if set, is used in place of the match's.
	Link string

	// Frame, if set, is called with each frame. FrameRate is 144 a second by default.
	Frame     func(*Player, *hindcast.View)
	FrameRate int
	// Mouse, if set, is called for each report of the mouse. MouseRate is 1,000 a second by default.
	Mouse     func(*Player)
	MouseRate int
	// FramesOnly updates the client only when it draws, as a loop held by vsync does. Otherwise it
	// is also updated at the times it asks for.
	FramesOnly bool
	// Drift is how much faster the player's clock runs than the server's: 0.001 is 0.1%.
	Drift float64
}

// A Player is one client on its own link.
type Player struct {
	// Client is the player's client. Give it input with the player's own [Player.Now].
	Client *hindcast.Client

	match                *Match
	config               PlayerConfig
	conn                 *netsim.Conn
	joined               time.Time
	view                 *hindcast.View
	frozen, hidden       time.Time
	update, frame, mouse task
	tally                tally
	screen               *screen // nil without an audit
}

const maxRate = 100_000

// Join adds a player, who starts to connect at once.
func (m *Match) Join(config PlayerConfig) (*Player, error) {
	link := m.link
	if config.Link != "" {
		var err error
		link, err = netsim.Parse(config.Link)
		if err != nil {
			return nil, err
		}
	}
	frameRate, mouseRate := cmp.Or(config.FrameRate, 144), cmp.Or(config.MouseRate, 1000)
	if min(frameRate, mouseRate) < 1 || max(frameRate, mouseRate) > maxRate {
		return nil, fmt.Errorf("lab: the frame rate is %d and the mouse rate %d; each must be from 1 to %d", frameRate, mouseRate, maxRate)
	}
	if !(config.Drift > -0.5 && config.Drift < 0.5) {
		return nil, fmt.Errorf("lab: Drift is %v, and must be between -0.5 and 0.5", config.Drift)
	}
	p := &Player{match: m, config: config, conn: m.network.Dial(m.now, link), joined: m.now}
	config.Client.Endpoint = socket{p}
	entropy := m.entropy()
	config.Client.Rand = entropy
	if m.auditor != nil {
		p.screen = newScreen(m.auditor, p)
		config.Client.Rand = clientProbe{entropy, p.screen}
	}
	var err error
	p.Client, err = hindcast.NewClient(cmp.Or(config.Game, m.game), config.Client)
	if err != nil {
		return nil, err
	}
	m.players = append(m.players, p)
	if m.auditor != nil {
		m.auditor.screens = append(m.auditor.screens, p.screen)
	}
	p.view = p.Client.Newest()
	if !config.FramesOnly {
		p.update.run = p.runUpdate
		m.schedule(&p.update, m.now)
	}
	p.every(&p.frame, frameRate, p.runFrame)
	if config.Mouse != nil {
		p.every(&p.mouse, mouseRate, p.runMouse)
	}
	return p, nil
}

// every runs f at a steady rate, from a phase that depends on the seed, while the player can draw.
func (p *Player) every(t *task, rate int, f func()) {
	m, n := p.match, time.Duration(0)
	first := m.now.Add(time.Duration(m.rand.Float64() * float64(time.Second/time.Duration(rate))))
	t.run = func() time.Time {
		if !p.paused() {
			f()
		}
		n++
		return first.Add(n * time.Second / time.Duration(rate))
	}
	m.schedule(t, first)
}

func (p *Player) paused() bool { return p.match.now.Before(p.frozen) || p.match.now.Before(p.hidden) }

// playing is false once an audit has stopped play.
func (m *Match) playing() bool { return m.auditor == nil || !m.auditor.stopped }

func (p *Player) runMouse() {
	if p.match.playing() {
		p.config.Mouse(p)
	}
}

func (p *Player) runUpdate() time.Time {
	if p.match.now.Before(p.frozen) {
		return p.frozen
	}
	next := p.Client.Update(p.Now())
	p.observe()
	if next.IsZero() {
		return next
	}
	return p.match.now.Add(time.Duration(float64(next.Sub(p.Now())) / (1 + p.config.Drift)))
}

func (p *Player) runFrame() {
	p.view = p.Client.Frame(p.Now())
	p.observe()
	if p.config.Frame != nil && p.match.playing() {
		p.config.Frame(p, p.view)
	}
	if p.tally.closed {
		p.leave()
	} else if !p.config.FramesOnly {
		// Drawing may have changed when the client next wants to be updated.
		p.match.schedule(&p.update, p.runUpdate())
	}
}

// leave lets go of a player whose closed client has drawn its last frame. Only their figures stay.
func (p *Player) leave() {
	m := p.match
	m.departed.add(p)
	m.players = slices.DeleteFunc(m.players, func(other *Player) bool { return other == p })
	for _, t := range []*task{&p.update, &p.frame, &p.mouse} {
		m.end(t)
	}
	if p.screen != nil {
		p.screen.close()
	}
	_ = p.conn.Close() // it cannot fail
}

// Now is the time by the player's own clock.
func (p *Player) Now() time.Time { return p.clock(p.match.now) }

func (p *Player) clock(t time.Time) time.Time {
	return t.Add(time.Duration(float64(t.Sub(p.joined)) * p.config.Drift))
}

// A socket is a player's end of the network, which keeps true time whatever their clock says.
type socket struct{ *Player }

func (s socket) Receive(now time.Time) (transport.Datagram, bool) {
	d, ok := s.conn.Receive(s.match.now.Add(min(now.Sub(s.Now()), 0)))
	if ok {
		d.At = s.clock(d.At)
	}
	return d, ok
}

func (s socket) Send(_ time.Time, batch []transport.Datagram) { s.conn.Send(s.match.now, batch) }

func (s socket) Close() error { return s.conn.Close() }

// View is the player's latest frame, which is empty before the first.
func (p *Player) View() *hindcast.View { return p.view }

// SetLink changes the player's link for packets sent from now on.
func (p *Player) SetLink(link string) error {
	parsed, err := netsim.Parse(link)
	if err == nil {
		p.conn.SetLink(parsed)
	}
	return err
}

// Intercept has decide say how many copies of each packet enter the player's link: 0 drops it, and
// 1 lets it be. Up is toward the server. Nil stops intercepting.
func (p *Player) Intercept(decide func(up bool) (copies int)) {
	if decide == nil {
		p.conn.Intercept(nil)
		return
	}
	p.conn.Intercept(func(up bool, _ []byte) int { return decide(up) })
}

// Outage drops all the player's packets for a while, from now. It replaces any Intercept.
func (p *Player) Outage(d time.Duration) {
	end := p.match.now.Add(d)
	p.Intercept(func(bool) int {
		if p.match.now.Before(end) {
			return 0
		}
		return 1
	})
}

// Freeze stops the player's whole process for a while, from now.
func (p *Player) Freeze(d time.Duration) { p.frozen = p.match.now.Add(d) }

// Hide stops the player's frames and mouse for a while, from now, as a hidden browser tab does.
func (p *Player) Hide(d time.Duration) { p.hidden = p.match.now.Add(d) }

// Rebind gives the player a new source port, or a new IP address.
func (p *Player) Rebind(newIP bool) { p.conn.Rebind(newIP) }
