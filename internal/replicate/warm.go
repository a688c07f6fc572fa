package replicate

import "github.com/hindcast/hindcast/internal/base/cache"

// These fetch a table's memory ahead of its use. Each reads only what the one before has fetched.

// inFlight is about how many snapshots await acknowledgement, and flightRuns their runs.
const inFlight, flightRuns = 8, 24

// WarmOutlook fetches what Select reads.
func WarmOutlook(t *Table) {
	cache.WarmAll(t.byIndex.sent)
	cache.WarmAll(t.outlook.foci)
	cache.WarmAll(t.outlook.earlier)
	cache.WarmAll(t.sections)
}

// WarmLog fetches the records of the latest snapshots.
func WarmLog(t *Table) {
	cache.WarmEnd(t.log.records, inFlight)
	cache.WarmEnd(t.log.runs, flightRuns)
	cache.WarmAll(t.sections)
}

// WarmLogEnd fetches the place of the next snapshot's records.
func WarmLogEnd(t *Table) {
	cache.WarmEnd(t.log.records, 0)
	cache.WarmEnd(t.log.runs, 1)
	cache.WarmAll(t.sections)
}

// WarmSections follows WarmLog or WarmLogEnd.
func WarmSections(t *Table) {
	for _, c := range t.sections {
		if c != nil {
			cache.Warm(c)
		}
	}
}

// WarmToSettle follows WarmSections, before acknowledgements are taken.
func WarmToSettle(t *Table) {
	for _, c := range t.sections {
		if c != nil {
			cache.WarmAll(c.convoy.words)
			cache.WarmAll(c.slots[:min(len(c.slots), 1)]) // the player's own is in no convoy
		}
	}
}

// WarmToPlan follows WarmSections, before Plan.
func WarmToPlan(t *Table) {
	for _, c := range t.sections {
		if c != nil {
			cache.WarmAll(c.convoy.words)
			cache.WarmAll(c.convoy.indexes)
			cache.WarmAll(c.awake)
			cache.WarmAll(c.entries)
			cache.WarmAll(c.slots[:min(len(c.slots), 1)])
			cache.WarmAll(c.retired[:min(len(c.retired), 1)])
		}
	}
}
