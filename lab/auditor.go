package lab

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// memory is how long the books keep anything: longer than a press or a verdict may take to arrive.
const memory = 8 * time.Second

// An auditor keeps a match's books, and is the probe of its server. It never asks the library whether a
// difference is excused: it compares rows that it has copied.
type auditor struct {
	match    *Match
	server   *sim.Sim
	bind     func(*sim.Sim) sim.Rules
	screens  []*screen
	rewinds  rewinds
	made     made
	meddling meddling
	closeUp  closeUp
	stopped  bool // play is over

	findings  map[spot]*Finding
	corrected map[place]*Corrected
	result    Audit
}

// A spot is what tells findings apart.
type spot struct {
	fault Fault
	place
}

// A difference is a field in which two sides disagree, with both values in words.
type difference struct {
	place
	example string
}

func newAuditor(m *Match) *auditor {
	a := &auditor{match: m, findings: map[spot]*Finding{}, corrected: map[place]*Corrected{}}
	a.rewinds.auditor = a
	return a
}

// Bound starts the books of a new server. What the last one made is settled first.
func (a *auditor) Bound(s *sim.Sim) {
	a.rewinds.close()
	for _, screen := range a.screens {
		screen.forget()
	}
	a.server = s
	a.made = made{}
	a.meddling = meddling{}
}

func (a *auditor) Saw(m sim.Moment, p *view.Picture) { a.rewinds.saw(m, p) }

func (a *auditor) Read(k *schema.Kind) { a.rewinds.readPresent(k) }

func (a *auditor) Edited(e *state.Entity) { a.rewinds.edited(e) }

func (a *auditor) Spawned(e *state.Entity) { a.made.spawn(a.match.now, a.server, e) }

func (a *auditor) Emitted(e *state.Event) { a.made.event(a.match.now, a.server, e) }

func (a *auditor) OnServer(self *state.Entity) { a.meddling.begin(self) }

func (a *auditor) RuleEnded() {
	a.rewinds.ruleEnded()
	a.meddling.ruleEnded(a.match.now)
}

// screenOf returns the screen of a player of the present server, or nil.
func (a *auditor) screenOf(who state.Player) *screen {
	for _, s := range a.screens {
		if s.current() && s.frame.Picture.Viewer == who {
			return s
		}
	}
	return nil
}

func (a *auditor) find(fault Fault, tick int64, d difference) { a.finding(fault, tick, d).Count++ }

func (a *auditor) finding(fault Fault, tick int64, d difference) *Finding {
	f := a.findings[spot{fault, d.place}]
	if f == nil {
		f = &Finding{Fault: fault, Kind: d.kind, Field: d.field, Tick: tick, Example: d.example}
		a.findings[spot{fault, d.place}] = f
	}
	return f
}

// sum puts the findings and the corrections in the result, in an order that no map decides.
func (a *auditor) sum() {
	r := &a.result
	r.forReportPage = private.Wrap(a.closeUp.result())
	r.Findings = []Finding{}
	for f := range maps.Values(a.findings) {
		r.Findings = append(r.Findings, *f)
	}
	slices.SortFunc(r.Findings, func(f, g Finding) int {
		first, _ := f.Fault.explained()
		second, _ := g.Fault.explained()
		return cmp.Or(cmp.Compare(first, second), cmp.Compare(g.Count, f.Count), cmp.Compare(f.Name(), g.Name()))
	})
	r.Corrected = []Corrected{}
	for c := range maps.Values(a.corrected) {
		r.Corrected = append(r.Corrected, *c)
	}
	slices.SortFunc(r.Corrected, func(c, d Corrected) int {
		return cmp.Or(cmp.Compare(d.Total(), c.Total()), cmp.Compare(c.Kind, d.Kind), cmp.Compare(c.Field, d.Field))
	})
}

// A recent is a map that keeps each entry for at least the books' memory, and not much over twice that.
type recent[K comparable, V any] struct {
	young, old map[K]V
	since      time.Time
}

func (r *recent[K, V]) get(key K) (V, bool) {
	if v, ok := r.young[key]; ok {
		return v, true
	}
	v, ok := r.old[key]
	return v, ok
}

func (r *recent[K, V]) put(now time.Time, key K, v V) {
	if now.Sub(r.since) > memory {
		r.old = r.young
		r.young = map[K]V{}
		r.since = now
	}
	r.young[key] = v
}
