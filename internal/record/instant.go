package record

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/state"
)

// lagTicks is how many ticks a player's delay is averaged over. Each tick's is that of whichever
// frame they last drew, so alone it would make slow motion judder.
const lagTicks = 8

// A timeline is one of the three times that a screen shows at once.
type timeline uint8

const (
	atOwn    timeline = iota // what the player predicts
	atNewest                 // what is drawn as the newest snapshot has it
	atRender                 // all else
)

// An instant is one screen at one time.
type instant struct {
	who state.Player
	// asked is the time that was asked for. It is own too, unless own has stopped at the end of a map.
	asked, own, newest, render clock.Time
	mapTick                    int64
}

func (i *instant) on(line timeline) clock.Time {
	return [...]clock.Time{atOwn: i.own, atNewest: i.newest, atRender: i.render}[line]
}

// locate finds the viewer and their times. A player who is not in the match sees the world.
func (s *Screen) locate(at clock.Time, who state.Player) instant {
	seats := s.frame(s.present, at.Tick()).Seats
	switch i := placeOfSeat(seats, who); {
	case who != 0 && i >= 0:
		s.viewer = seats[i].viewer(seats)
	case who != 0 && s.file.clip: // it does not say who else is playing
		s.viewer = state.Seat{ID: who}
	default:
		s.viewer = state.Seat{}
		return instant{0, at, at, at, at, 0}
	}
	render, newest := s.lags(at, who)
	now := instant{who: who, asked: at, own: at, newest: at, render: max(at-render, clock.At(s.file.Settings.First))}
	if s.knowsSight() && s.viewer.Presence == state.Connected {
		now.render = s.sinceArrival(now.render, &now)
	}
	if s.file.version > 2 {
		now.newest = min(max(at-newest+clock.One/2, now.render), at) // a snapshot is the newest for a whole tick
	}
	return now
}

// sinceArrival returns a time of a screen, or the tick of its player's join or resume if that is later. They
// were sent nothing from before it.
func (s *Screen) sinceArrival(at clock.Time, now *instant) clock.Time {
	for at.Tick() < now.own.Tick() {
		seats := s.frame(s.past, at.Tick()).Seats
		if i := placeOfSeat(seats, now.who); i >= 0 && seats[i].Presence == state.Connected {
			break
		}
		at = clock.At(at.Tick() + 1)
	}
	return at
}

// lags returns how far behind a player's own time their other two were.
func (s *Screen) lags(at clock.Time, who state.Player) (render, newest clock.Time) {
	// The command of a tick closes when own time is a tick less.
	var weight clock.Time
	part, most := at-clock.At(at.Tick()), clock.At(4*int64(s.file.Settings.Rate))
	for n := range int64(lagTicks + 1) {
		w := clock.One
		switch n {
		case 0:
			w -= part
		case lagTicks:
			w = part
		}
		intents := s.frame(s.present, at.Tick()+1-lagTicks/2+n).Intents
		i, found := slices.BinarySearchFunc(intents, who, func(t Intent, who state.Player) int { return cmp.Compare(t.Who, who) })
		if found && intents[i].Command.ViewTime.Newest > s.file.matchFirst {
			seen := &intents[i].Command.ViewTime
			render += w * min(max(seen.Own-seen.Render, 0), most)
			newest += w * min(max(seen.Own-clock.At(seen.Newest), 0), most)
			weight += w
		}
	}
	return render / max(weight, 1), newest / max(weight, 1)
}

// steady keeps a screen that is playing from stepping back, as its player's delay grows.
func (i *instant) steady(last *instant) {
	if last.render-i.render < clock.At(lagTicks) {
		i.render = max(i.render, last.render)
	}
	if last.newest-i.newest < clock.At(lagTicks) {
		i.newest = max(i.newest, last.newest)
	}
	i.newest = min(max(i.newest, i.render), i.own)
}

// keepToOneMap holds a player's times on the map of their newest snapshot, as their client did.
func (s *Screen) keepToOneMap(now *instant) {
	if now.who == 0 {
		return
	}
	s.frame(s.past, now.render.Tick()) // the earlier first, as a cursor is quickest going forward
	now.mapTick = s.frame(s.past, now.newest.Tick()).MapTick
	now.render = min(max(now.render, clock.At(now.mapTick)), now.newest)
	if s.frame(s.present, now.own.Tick()).MapTick != now.mapTick {
		now.own = max(s.endOfMap(now, now.own), now.newest)
	}
}

// endOfMap returns the last tick of an instant's map, if that is before a limit.
func (s *Screen) endOfMap(i *instant, limit clock.Time) clock.Time {
	tick := i.newest.Tick()
	for tick < limit.Tick() && s.frame(s.past, tick+1).MapTick == i.mapTick {
		tick++
	}
	return clock.At(tick)
}
