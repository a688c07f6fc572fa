// Package meddler sets another package's fields.
package meddler

import "github.com/hindcast/hindcast/internal/testkit/layout/testdata/meddler/owner"

type mine struct {
	*owner.Guarded
	own int
}

func meddle(g *owner.Guarded, r *owner.Record, m mine) {
	g.Count = 1             // writes owner.Guarded.Count
	g.Count++               // writes owner.Guarded.Count
	(g.Count) -= 2          // writes owner.Guarded.Count
	r.N, g.Count = 1, 2     // writes owner.Guarded.Count
	m.Count = 1             // writes owner.Guarded.Count
	g.N = 1                 // writes owner.Guarded.Record
	g.Inner.N = 1           // writes owner.Guarded.Inner
	g.Pair[0] = 1           // writes owner.Guarded.Pair
	for g.Count = range 3 { // writes owner.Guarded.Count
	}

	r.N = g.Count
	g.Shared.N = 1
	g.Row[0] = 1
	m.own = 1
	m.Guarded = &owner.Guarded{Count: 1}
}
