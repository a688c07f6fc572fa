package trade

import "github.com/hindcast/hindcast"

// Sparks are the contacts that a screen shows.
type Sparks map[hindcast.EventKey]Contact

// Follow takes a frame's events and verdicts.
func (sparks Sparks) Follow(view *hindcast.View) {
	for e := range Contacts.All(view) {
		sparks[e.Key] = e.Value
	}
	for e := range Contacts.Verdicts(view) {
		if e.Status == hindcast.StatusRetracted {
			delete(sparks, e.Key)
		} else if e.Changed {
			sparks[e.Key] = e.Value // e.Was is what had been shown
		}
	}
}
