package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/internal/arena/ui"
	"github.com/hindcast/hindcast/transport/degrade"
)

// silence is how long snapshots may stop before the player is told.
const silence = 1500 * time.Millisecond

// A match is all that lasts from joining to leaving, across reconnections.
type match struct {
	client *hindcast.Client
	link   *degrade.Endpoint
	view   *hindcast.View // of the latest frame that had one
	name   string         // that was joined with
	naming naming
	// rewindSeen has the states in which the server's switch has been seen.
	rewindSeen struct{ on, off bool }

	state   hindcast.State
	stats   hindcast.Stats
	watched time.Time     // when those were read
	quiet   time.Duration // since a snapshot last came

	held         map[shell.Key]bool
	weapon, last rules.Weapon
	notches      float64 // of the wheel, toward the next weapon
	spectating   bool    // as asked of the server
	spectator    spectator

	feedback feedback
	chat     chat
	ghosts   ghosts
	graph    netGraph
}

// join begins a match, or leaves in the menu why it cannot.
func (a *App) join(spectating bool) {
	m := &match{held: map[shell.Key]bool{}, spectating: spectating, name: a.settings.name}
	if err := a.connect(m); err != nil {
		a.menu.problem = sentence(err)
		return
	}
	a.match, a.menu.problem = m, ""
	a.stage.Reset()
	a.host.Grab(true)
}

func (a *App) connect(m *match) error {
	o := a.options
	endpoint, err := o.Dial()
	if err != nil {
		return err
	}
	m.link, err = degrade.Wrap(endpoint, o.Link)
	if err != nil {
		return errors.Join(err, endpoint.Close())
	}
	config := hindcast.ClientConfig{Endpoint: m.link, Key: o.Key, Name: strings.TrimSpace(a.settings.name),
		Room: o.Room, Password: o.Password, Tuning: a.panel.tuning}
	if o.Ticket != "" {
		config.Ticket = func(context.Context) (string, error) { return o.Ticket, nil }
	}
	m.client, err = hindcast.NewClient(a.arena.Game, config)
	if err != nil {
		return errors.Join(err, m.link.Close())
	}
	return nil
}

// Leave tells the server that the player has gone, and returns to the start screen.
func (a *App) Leave() {
	if a.match != nil {
		_ = a.match.client.Close() // the server's timeout stands in for a goodbye that fails
		a.match, a.panel.open = nil, false
		a.stage.Reset()
	}
}

// watchConnection follows the client's state after an update.
func (a *App) watchConnection(now time.Time) {
	m := a.match
	state, stats := m.client.State(), m.client.Stats()
	// Each step is capped, so that a stall in this program does not count as the server going quiet.
	m.quiet += min(max(now.Sub(m.watched), 0), silence/3)
	if stats.Snapshots != m.stats.Snapshots {
		m.quiet = 0
	}
	joined := state == hindcast.StatePlaying && (m.state != state || stats.Disconnects != m.stats.Disconnects)
	m.state = state
	m.stats = stats
	m.watched = now
	m.graph.observe(now, stats)
	if state == hindcast.StatePlaying {
		m.rewindSeen.on = m.rewindSeen.on || stats.Rewind
		m.rewindSeen.off = m.rewindSeen.off || !stats.Rewind
	}
	switch {
	case state == hindcast.StateClosed:
		err := m.client.Err()
		a.showRefusal(err)
		a.Leave()
		a.host.Grab(false)
	case joined:
		// The server may be a new one, which knows nothing of what was asked before.
		a.ask(a.arena.Spectate, m.spectating)
		a.ask(a.arena.ShowRewinds, a.panel.ghosts[shotGhosts])
		if stats.Disconnects > 0 {
			m.chat.notice(a.seconds, "Reconnected.")
		}
	}
}

// ask sends a switch to the server. Without a connection it is sent again with the next.
func (a *App) ask(request *hindcast.Request[rules.Switch], on bool) {
	_ = request.Send(a.match.client, rules.Switch{On: on})
}

// trouble says what is wrong with the connection, if anything is.
func (a *App) trouble() (title, detail string) {
	m := a.match
	if _, err := a.options.Carrier(); err != nil && !strings.Contains(sentence(m.client.Err()), err.Error()) {
		detail = plainly(err)
	}
	switch m.state {
	case hindcast.StateConnecting:
		return "Joining…", detail
	case hindcast.StateReconnecting:
		return fmt.Sprintf("Reconnecting… %.0f s", m.quiet.Seconds()), strings.TrimSpace(plainly(m.client.Err()) + " " + detail)
	}
	if m.quiet > silence+m.stats.RoundTrip {
		return fmt.Sprintf("Nothing from the server for %.0f s", m.quiet.Seconds()), detail
	}
	return "", ""
}

func (a *App) drawTrouble(screen ui.Rect) {
	const width = 440
	title, detail := a.trouble()
	if title == "" {
		return
	}
	style := ui.Body.In(ui.Muted).Aligned(ui.Center)
	card := ui.Rect{X: screen.Center().X - width/2, Y: 80, W: width, H: 2*ui.Padding + 24}
	if detail != "" {
		card.H += a.ui.ParagraphHeight(width-2*ui.Padding, detail, style)
	}
	r := a.ui.Panel(card)
	a.ui.Label(r.CutTop(24), title, ui.Heading.In(ui.Warn).Aligned(ui.Center))
	a.ui.Paragraph(&r, detail, style)
}

// plainly is sentence without what the browser's transport has to say, which names protocols and addresses.
func plainly(err error) string {
	if !strings.Contains(strings.ToLower(sentence(err)), "browser: ") {
		return sentence(err)
	}
	if reason, ok := errors.AsType[hindcast.Reason](err); ok {
		return sentence(reason)
	}
	return "The server cannot be reached."
}

// sentence writes an error for the screen, and nil as nothing.
func sentence(err error) string {
	if err == nil || err.Error() == "" {
		return ""
	}
	return capital(strings.TrimSuffix(err.Error(), ".")) + "."
}

func capital(text string) string {
	for i := range text {
		if i > 0 {
			return strings.ToUpper(text[:i]) + text[i:]
		}
	}
	return strings.ToUpper(text)
}
