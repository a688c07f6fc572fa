package proxy

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/hindcast/hindcast/internal/conn/netsim"
)

// Progress describes in one line what happened in the time since before.
func (s Stats) Progress(before Stats, elapsed time.Duration) string {
	line := fmt.Sprintf("clients %d | up %s | down %s",
		s.Clients, progress(s.Up, before.Up, elapsed), progress(s.Down, before.Down, elapsed))
	if n := s.TurnedAway - before.TurnedAway; n > 0 {
		line += fmt.Sprintf(" | %d turned away", n)
	}
	if n := s.Errors - before.Errors; n > 0 {
		line += fmt.Sprintf(" | %d errors: %v", n, s.LastError)
	}
	return line
}

func progress(s, before netsim.Stats, elapsed time.Duration) string {
	seconds := elapsed.Seconds()
	return fmt.Sprintf("%.0f pkt/s, %.1f kB/s, %.1f ms, %d lost, %d overflowed",
		float64(s.Packets-before.Packets)/seconds, float64(s.Bytes-before.Bytes)/1000/seconds,
		meanMs(s.Delay-before.Delay, s.Delivered-before.Delivered),
		s.Lost-before.Lost, s.Overflowed-before.Overflowed)
}

func meanMs(total time.Duration, count int64) float64 {
	return total.Seconds() * 1000 / float64(max(count, 1))
}

// WriteSummary writes the totals as a table.
func (s Stats) WriteSummary(w io.Writer) error {
	var text strings.Builder
	text.WriteString("\tpackets\tbytes\tlost\toverflowed\tduplicated\treordered\tdelivered\tmean delay\t\n")
	row := func(name string, d netsim.Stats) {
		fmt.Fprintf(&text, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%.1f ms\t\n", name, d.Packets, d.Bytes,
			d.Lost, d.Overflowed, d.Duplicated, d.Reordered, d.Delivered, meanMs(d.Delay, d.Delivered))
	}
	row("up", s.Up)
	row("down", s.Down)
	fmt.Fprintf(&text, "clients served: %d, datagrams turned away: %d, socket errors: %d\n", s.Admitted, s.TurnedAway, s.Errors)
	if s.LastError != nil {
		fmt.Fprintf(&text, "last error: %v\n", s.LastError)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}
