package replicate

import (
	"cmp"
	"slices"
)

// A flow is one of the things that compete for a client's bytes.
type flow interface {
	// take adds about so many bits to the snapshot, and something however few they are. It returns
	// how many it added, and whether it has more.
	take(bits int) (used int, more bool)
}

// A claim is a flow's part in one snapshot.
type claim struct {
	flow   flow
	weight float64
	// credit lasts from one snapshot to the next. It is how a row too large for its flow's share of one
	// snapshot gets its turn, and pays for it.
	credit *float64
	// pool, if not nil, gives it more weight, by its part among those that still draw on the pool.
	pool *pool
	part float64
}

// A pool is weight that several flows divide, so that what one of them leaves goes first to the others.
type pool struct{ weight, parts float64 }

func (c *claim) wholeWeight() float64 {
	if c.pool == nil {
		return c.weight
	}
	return c.weight + c.pool.weight*c.part/c.pool.parts
}

// A scheduler divides room among flows by deficit round robin. Over time each flow gets all that it
// wants or at least its weight's share, and what one leaves goes to the others.
type scheduler struct{ claims []claim }

const (
	leastRoundBits = 256
	mostCreditBits = 1 << 16
)

func (s *scheduler) add(f flow, weight float64, credit *float64) {
	s.claims = append(s.claims, claim{flow: f, weight: weight, credit: credit})
}

// addPooled is add for a flow that also has a part, which must be above zero, in a pool.
func (s *scheduler) addPooled(f flow, weight float64, credit *float64, p *pool, part float64) {
	s.claims = append(s.claims, claim{f, weight, credit, p, part})
}

// weigh divides the pools among the flows that are left, and returns the weight of all.
func (s *scheduler) weigh() (total float64) {
	for _, c := range s.claims {
		if c.pool != nil {
			c.pool.parts = 0
		}
	}
	for _, c := range s.claims {
		if c.pool != nil {
			c.pool.parts += c.part
		}
	}
	for _, c := range s.claims {
		total += c.wholeWeight()
	}
	return total
}

// run serves the flows that have been added, until they are done or the room is used. It passes the room
// by at most one row.
func (s *scheduler) run(roomBits int) {
	// A round that gave out more than the whole room would favour the flows that come first.
	leastRound := min(roomBits, leastRoundBits)
	for roomBits > 0 && len(s.claims) > 0 {
		perWeight := float64(max(roomBits, leastRound)) / s.weigh()
		s.claims = slices.DeleteFunc(s.claims, func(c claim) bool {
			*c.credit = min(*c.credit+float64(perWeight*c.wholeWeight()), float64(max(roomBits, mostCreditBits)))
			if *c.credit < 1 || roomBits <= 0 {
				return false
			}
			used, more := c.flow.take(min(int(*c.credit), roomBits))
			roomBits -= used
			*c.credit -= float64(used)
			if !more {
				*c.credit = min(*c.credit, 0)
			}
			return !more
		})
	}
	s.claims = s.claims[:0]
}

// A stream is a flow that can be cut anywhere.
type stream struct {
	wanted, granted int
	credit          float64
}

func (s *stream) take(bits int) (used int, more bool) {
	used = min(bits, s.wanted-s.granted)
	s.granted += used
	return used, s.granted < s.wanted
}

// turns is a flow of one section's slots, which are served so that none is passed over twice.
type turns struct {
	section  *section
	waiting  []int32 // in the order in which they are served
	taken    int
	next     int32 // the slot whose turn it is
	meanBits float64
	measured int // rows in meanBits, up to meanRows
	credit   float64
}

// meanRows is the most rows that a flow's mean size follows.
const meanRows = 16

// measure takes a row into the mean, which follows no more than a quarter of a round. A flow's share goes
// by its mean, so one whose rows are thought too small is served too seldom to learn better.
func (q *turns) measure(bits int) {
	q.measured = min(q.measured+1, 1+len(q.waiting)/4, meanRows)
	q.meanBits += float64((float64(bits) - q.meanBits) / float64(q.measured))
}

func (q *turns) done() bool { return q.taken == len(q.waiting) }

// goRound takes slots that were queued in order, and starts them at the one whose turn it is.
func (q *turns) goRound() {
	first, _ := slices.BinarySearch(q.waiting, q.next)
	slices.Reverse(q.waiting[:first])
	slices.Reverse(q.waiting[first:])
	slices.Reverse(q.waiting)
}

// oldestFirst orders the slots by how long they have waited. In a round, each newcomer to a slot further
// on would go before those that the round has passed.
func (q *turns) oldestFirst() {
	slots := q.section.slots
	q.goRound() // among equals
	if q.section.kind.IsGrid() {
		q.nearestFirst()
	}
	slices.SortStableFunc(q.waiting, func(a, b int32) int { return cmp.Compare(slots[a].sent, slots[b].sent) })
}

// nearestFirst orders the chunks of a grid, so that a player who joins has the ground under their feet at once.
func (q *turns) nearestFirst() {
	c := q.section
	foci := c.table.outlook.foci
	if len(foci) == 0 {
		return
	}
	distance := func(slot int32) float64 {
		at := c.kind.Layout.Place(c.slots[slot].entity.Row)
		return squared(&at, &foci[0])
	}
	slices.SortFunc(q.waiting, func(a, b int32) int { return cmp.Compare(distance(a), distance(b)) })
}

func (q *turns) take(bits int) (used int, more bool) {
	for !q.done() && used < max(bits, 1) {
		i := int(q.waiting[q.taken])
		size, result := q.section.plan(i)
		if result == stalled {
			return used, false
		}
		if result == shipped || q.section.entries[len(q.section.entries)-1].Late {
			q.section.holdBack(i)
		}
		q.measure(size)
		q.next = int32(i) + 1
		q.taken++
		used += size
	}
	return used, !q.done()
}
