package app

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// renameSeconds is how long the server is given to show a new name before it is asked again.
const renameSeconds = 2

// naming follows a name that was changed after joining. Until then the server's choice stands, as a
// ticket may have made it.
type naming struct {
	changed bool
	askedAt float64
}

// keepName asks for the name in the field whenever the server shows another. That covers every way out of
// the menu, and a server that has restarted and knows only the name that was joined with.
func (a *App) keepName(v *hindcast.View) {
	n := &a.match.naming
	n.changed = n.changed || a.settings.name != a.match.name
	if !n.changed || a.ui.Focused(&a.settings.name) || a.seconds-n.askedAt < renameSeconds {
		return
	}
	name := rules.Printable(a.settings.name, rules.MaxName)
	if id, profile := a.arena.Profiles.OwnedBy(v, v.Me()); id != 0 && name != "" && name != profile.Name {
		n.askedAt = a.seconds
		_ = a.arena.Restyle.Send(a.match.client, rules.Style{Name: name, Color: profile.Color}) // it is asked again
	}
}
