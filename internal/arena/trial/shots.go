package trial

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// Shots compares what shooters saw with what the server judged. A shotgun's blast counts as one
// shot, its first pellet.
type Shots struct {
	Fired   int `json:"shots_fired"`
	Judged  int `json:"shots_judged"`
	Refused int `json:"shots_refused"`
	Clamped int `json:"shots_clamped"`

	HitsSeen            int     `json:"hits_seen"`
	HitsConfirmed       int     `json:"hits_confirmed"`
	HitsUnseen          int     `json:"hits_unseen"`
	HitsLostUndisturbed int     `json:"hits_lost_undisturbed"`
	RewindErrorMax      float64 `json:"rewind_error_max_m"`
	AddedDelayMs        float64 `json:"added_delay_ms"`

	// HitsInCoverPct is the share of hits taken by players who had already reached cover, and the
	// times are how long before. HitsSpared counts those that the cover limit refused.
	HitsInCoverPct float64 `json:"hits_in_cover_pct"`
	CoverMsMean    float64 `json:"cover_ms_mean"`
	CoverMsMax     float64 `json:"cover_ms_max"`
	HitsSpared     int     `json:"hits_spared"`
}

type shotName struct {
	shooter hindcast.PlayerID
	cause   uint64
}

// A shot is one pull of the trigger, from the first time that its client ran it.
type shot struct {
	name  shotName
	at    time.Time
	drawn *picture
	// corrections are the shooter's, and tick is the one in which the server ran the shot.
	corrections *correctionLog
	tick        int64
	// predicted says that the client, in some run of it, fired a hitscan weapon.
	counted, predicted, arrived bool

	refused, clamped, seen, met, same, samePose bool
	onPlayer, inCover, spared                   bool
	gap, ageMs, coverMs                         float64
}

// A shotBook holds each shot until neither side can run it again, and then adds it to the totals.
type shotBook struct {
	open  map[shotName]*shot
	queue []*shot

	sums           Shots
	taken, inCover int
}

func (b *shotBook) predict(now time.Time, j rules.Judgement, by *seat, counted bool) {
	drawn := by.drawn
	name := shotName{j.Shooter, j.Cause}
	s := b.open[name]
	if s == nil {
		for len(b.queue) > 0 && now.Sub(b.queue[0].at) > 2*drainLimit {
			b.close()
		}
		s = &shot{name: name, at: now, drawn: drawn, corrections: &by.corrections, counted: counted}
		b.open[name], b.queue = s, append(b.queue, s)
	}
	// A press makes a client run its open tick early, and a held shot then belongs to a later frame.
	if j.Held && !j.Refused && j.Seen.RenderTime() == drawn.renderTime {
		s.drawn = drawn
	}
	s.predicted = s.predicted || !j.Refused
}

func (b *shotBook) judge(a *rules.Arena, t *hindcast.Tick, j rules.Judgement) {
	s := b.open[shotName{j.Shooter, j.Cause}]
	if s == nil {
		return
	}
	s.arrived = true
	s.tick = t.Now()
	s.refused = j.Refused
	if j.Refused {
		return
	}
	target, part := s.drawn.shoot(j.Spread)
	s.clamped = j.Seen.Clamped()
	s.seen = target != 0
	s.met = j.Met.Target != 0
	s.same = target == j.Met.Target && part == j.Met.Part
	s.samePose = s.drawn.eye == j.Ray.From && s.drawn.aim == j.Aim
	s.gap = s.drawn.gap(capture(a, j.Seen))
	s.ageMs = geom.Mul(float64(t.Now())-s.drawn.renderTime, 1000*t.Dt())
	s.onPlayer = j.Met.Surface == rules.MetPlayer
	s.inCover = j.InCover
	s.spared = j.Spared
	s.coverMs = float64(j.CoverTime) / 1e6
}

// inFlight reports whether a shot has yet to reach the server, or the snapshot of its tick the shooter.
func (b *shotBook) inFlight() bool {
	return slices.ContainsFunc(b.queue, func(s *shot) bool { return s.counted && (!s.arrived || s.corrections.heard < s.tick) })
}

// close adds the oldest shot to the totals.
func (b *shotBook) close() {
	s, sum := b.queue[0], &b.sums
	b.queue[0], b.queue = nil, b.queue[1:]
	delete(b.open, s.name)
	if !s.counted || !s.predicted {
		return
	}
	sum.Fired++
	count(&sum.Refused, s.refused)
	if s.refused || !s.arrived {
		return
	}
	sum.Judged++
	sum.AddedDelayMs += s.ageMs
	count(&sum.Clamped, s.clamped)
	count(&sum.HitsSeen, s.seen)
	count(&sum.HitsConfirmed, s.seen && s.same)
	count(&sum.HitsUnseen, !s.seen && s.met)
	excused := s.clamped || !s.samePose && s.corrections.disturbed(s.at, s.tick)
	count(&sum.HitsLostUndisturbed, s.seen && !s.same && !excused)
	if !s.clamped {
		sum.RewindErrorMax = max(sum.RewindErrorMax, s.gap)
	}
	count(&sum.HitsSpared, s.spared)
	count(&b.taken, s.onPlayer && !s.spared)
	if s.inCover && !s.spared {
		b.inCover++
		sum.CoverMsMean += s.coverMs
		sum.CoverMsMax = max(sum.CoverMsMax, s.coverMs)
	}
}

func (b *shotBook) total(roundTripMs float64) Shots {
	for len(b.queue) > 0 {
		b.close()
	}
	sum := b.sums
	if sum.Judged > 0 {
		sum.AddedDelayMs = ratio(sum.AddedDelayMs, sum.Judged) - roundTripMs
	}
	sum.HitsInCoverPct = ratio(100*b.inCover, b.taken)
	sum.CoverMsMean = ratio(sum.CoverMsMean, b.inCover)
	return sum
}

func count(n *int, happened bool) {
	if happened {
		*n++
	}
}

type number interface{ ~int | ~int64 | ~float64 }

// ratio is zero if there is nothing to divide by.
func ratio[A, B number](part A, whole B) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
