package rules

import "github.com/hindcast/hindcast"

// A Loadout is what a backend says of a player who joins.
type Loadout struct {
	Account int64
	Bag     []Ware `net:"max=8"`
}

// A Result is how one raid went for a player who has an account.
type Result struct {
	Account int64
	// Raid counts the match's raids from 1.
	Raid int
	// Carried is what they got out with.
	Carried []Item `net:"max=8"`
}

// equip adds a newcomer's loadout to their bag, as far as it has room.
func equip(t *hindcast.Tick, j hindcast.Join) {
	loadout, _ := Loadouts.Of(t, j.Who)
	id, _ := Raiders.OwnedBy(t, j.Who)
	for _, ware := range loadout.Bag {
		if r, _ := Raiders.Get(t, id); len(r.Bag) < BagSize {
			item := mint(t, min(ware, Gem))
			Raiders.Edit(t, id, func(r *Raider) { r.Bag = append(r.Bag, item) })
		}
	}
}

// report tells the backend how the raid went for each account. Only those on the pad get anything out.
func report(t *hindcast.Tick) {
	for who := range t.Players() {
		loadout, giver := Loadouts.Of(t, who)
		if giver == hindcast.NotGiven {
			continue
		}
		result := Result{Account: loadout.Account, Raid: Sites.Get(t).Number}
		if _, r := Raiders.OwnedBy(t, who); onPad(t, r) {
			result.Carried = r.Bag
		}
		Results.Put(t, result)
	}
}
