package drawn

import (
	"fmt"
	"slices"
	"strings"
)

// A trace has the lines about spawns and draws that one side gave.
type trace []string

func (t *trace) add(line string) { *t = append(*t, line) }

// predictedBy returns, in order, the lines that a player's client and the server should both have.
func (t trace) predictedBy(p *hand) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(t)), func(line string) bool {
		return !strings.Contains(line, fmt.Sprintf(" player=%d ", p.who)) || !strings.Contains(line, " predicted=true ")
	})
}

// compareTraces is for players whose commands all ran when they were predicted to.
func (q *quarry) compareTraces() {
	for _, p := range q.crew {
		if got, want := p.trace.predictedBy(p), q.trace.predictedBy(p); p.calm && len(got)+len(want) > 0 {
			q.check("traces", slices.Equal(got, want), func() string { return fmt.Sprint(without(got, want), " for ", without(want, got)) })
		}
	}
}
