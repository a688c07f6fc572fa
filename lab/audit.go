package lab

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/tools/closeup"
)

// An Audit is the result of checking a whole match for netcode faults. It needs no help from the game's rules.
// docs/lab.md says how each figure is found.
type Audit struct {
	// RewindsChecked counts the unclamped views from [hindcast.Tick.Seen] that the server's rules read, and
	// that were compared with a copy of the frame on which the player acted. RewindsInexact counts those in
	// which a rewound entity differed.
	RewindsChecked int `json:"rewinds_checked"`
	RewindsInexact int `json:"rewinds_inexact"`
	// RewindsMispredicted counts the others in which something that the player predicts differed, such as
	// their own health, because the prediction was wrong or its correction was still being smoothed.
	RewindsMispredicted int `json:"rewinds_mispredicted"`
	// RewindsClamped counts the views that were not compared, as they were [hindcast.View.Clamped].
	RewindsClamped int `json:"rewinds_clamped"`
	// DuplicateSpawns and DuplicateEvents count the times that one cause was shown twice.
	DuplicateSpawns int `json:"duplicate_spawns"`
	DuplicateEvents int `json:"duplicate_events"`
	// Unconverged counts, over all clients, the entities that differ from the server's once play has stopped.
	Unconverged int `json:"unconverged"`
	// Corrected has each field that a snapshot corrected, the most corrected first.
	Corrected []Corrected `json:"corrected"`
	// Findings say where each fault is.
	Findings []Finding `json:"findings"`

	failed error
	forReportPage
}

type forReportPage = private.Value[closeup.CloseUp]

// Corrected counts the corrections of one field, by their [hindcast.Cause]. Like a [Report], it leaves
// out each player's first two seconds.
type Corrected struct {
	// Field is empty for an entity that only one side had.
	Kind  string `json:"kind"`
	Field string `json:"field"`

	LateCommand int `json:"late_command"`
	Outside     int `json:"outside"`
	Rules       int `json:"rules"`
}

// Total is the count for all causes.
func (c Corrected) Total() int { return c.LateCommand + c.Outside + c.Rules }

// Play audits a whole match in one call, with check mode on. It is for a game's tests:
//
//	config := lab.Config{Link: "rtt=150ms,loss=5%"}
//	if err := lab.Play(game, config, 30*time.Second, bot(), bot(), bot()).Err(); err != nil {
//		t.Error(err)
//	}
//
// If the match cannot be played, [Audit.Err] says why.
func Play(game *hindcast.Game, config Config, d time.Duration, players ...PlayerConfig) Audit {
	config.Audit = true
	m, err := New(game, config)
	if err != nil {
		return Audit{failed: err}
	}
	if _, err := m.Check(); err != nil {
		return Audit{failed: err}
	}
	for _, p := range players {
		if _, err := m.Join(p); err != nil {
			return Audit{failed: errors.Join(err, m.Server.Close())}
		}
	}
	m.Run(d)
	joined := m.Server.Vitals().Joins
	audit := m.Audit()
	if joined < int64(max(len(players), 1)) {
		audit.failed = fmt.Errorf("lab: only %d of %d players joined, so the audit shows little", joined, len(players))
	}
	audit.failed = errors.Join(audit.failed, m.Server.Close())
	return audit
}

// Audit ends play and returns the audit of a match made with [Config.Audit]. Players let go of their input, their
// Frame and Mouse are called no more, and the match runs for up to 12 s so that everything can settle. So take the
// [Match.Report] first. If check mode is on, the audit has its findings too.
func (m *Match) Audit() Audit {
	a := m.auditor
	if a == nil {
		return Audit{failed: errors.New("lab: Audit needs a match that was made with Config.Audit")}
	}
	if a.stopped {
		return a.result
	}
	a.settle()
	a.rewinds.close()
	for _, s := range a.screens {
		s.repeats.closeAll()
	}
	if m.check != nil {
		a.result.failed = m.check.survey(a)
	}
	a.sum()
	return a.result
}

// Err returns nil if the audit found no faults other than those allowed. Otherwise it has a line for each finding.
func (a Audit) Err(allowed ...Fault) error {
	errs := []error{a.failed}
	for _, f := range a.Findings {
		if !slices.Contains(allowed, f.Fault) {
			errs = append(errs, errors.New(f.String()))
		}
	}
	return errors.Join(errs...)
}

// String sums the audit up for a person.
func (a Audit) String() string {
	const mostShown = 3
	var corrected []string
	for _, c := range a.Corrected[:min(len(a.Corrected), mostShown)] {
		corrected = append(corrected, fmt.Sprintf("%s %d times", place{c.Kind, c.Field}, c.Total()))
	}
	lines := []string{
		fmt.Sprintf("rewinds     %d checked: %d inexact, %d with the shooter mispredicted; %d clamped",
			a.RewindsChecked, a.RewindsInexact, a.RewindsMispredicted, a.RewindsClamped),
		fmt.Sprintf("agreement   %d spawns and %d events shown twice; %d entities unconverged", a.DuplicateSpawns, a.DuplicateEvents, a.Unconverged),
		"corrected   " + cmp.Or(strings.Join(corrected, ", "), "nothing"),
	}
	for _, f := range a.Findings {
		lines = append(lines, "found       "+f.String())
	}
	return strings.Join(lines, "\n")
}
