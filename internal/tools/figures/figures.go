// Package figures has the reports that package cli prints. Each is text for a person, and JSON for a
// script. docs/lab.md defines the keys.
package figures

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hindcast/hindcast/lab"
)

// Joined is several reports as one. Where two have a key, the first's is kept.
type Joined []fmt.Stringer

func (j Joined) String() string {
	var parts []string
	for _, report := range j {
		if text := report.String(); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}

// MarshalJSON returns one object, with the keys in their order.
func (j Joined) MarshalJSON() ([]byte, error) {
	var keys, members []string
	for _, report := range j {
		text, err := json.Marshal(report)
		if err != nil {
			return nil, err
		}
		in := json.NewDecoder(bytes.NewReader(text))
		if open, _ := in.Token(); open != json.Delim('{') {
			return nil, fmt.Errorf("a report must be a JSON object, and %T is not", report)
		}
		for in.More() {
			token, _ := in.Token() // the text was only just encoded
			var value json.RawMessage
			_ = in.Decode(&value)
			key, _ := json.Marshal(token)
			if !slices.Contains(keys, string(key)) {
				keys = append(keys, string(key))
				members = append(members, string(key)+":"+string(value))
			}
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// Clients is what clients can measure without their server.
type Clients struct {
	lab.Report
	// ServerOnly hides the one figure of a lab.Report that clients do not know.
	ServerOnly *struct{} `json:"late_commands_pct,omitempty"`
}

func (c Clients) String() string {
	return strings.Join([]string{
		fmt.Sprintf("players     %d at the end, %d disconnects", c.Players, c.Disconnects),
		fmt.Sprintf("link        %.1f ms round trip; each client %.0f B/s down, %.0f B/s up; largest packet %d B",
			c.RoundTripMs, c.DownBytesPerS, c.UpBytesPerS, c.PacketBytesMax),
		fmt.Sprintf("prediction  %d corrections of at most %.3g m; %.1f commands replayed, %.2f new in a packet",
			c.Corrections, c.PredictionDeltaMax, c.ReplayedCommandsMean, c.CommandsPerPacketMean),
		fmt.Sprintf("frames      %.2f%% starved", c.StarvedFramesPct),
		fmt.Sprintf("freshness   a change waited at most %.0f ms to be sent", c.StaleMsMax),
	}, "\n")
}

// Lab is what the lab measures of any game.
type Lab struct{ lab.Report }

func (l Lab) String() string {
	return fmt.Sprintf("%v\nbuffering   %.2f%% of commands late", Clients{Report: l.Report}, l.LateCommandsPct)
}

// Hits counts the hits that players saw, and those of them that the server confirmed.
type Hits struct {
	Seen      int `json:"hits_seen"`
	Confirmed int `json:"hits_confirmed"`
}

// Add counts the server's verdicts.
func (h *Hits) Add(confirmed, retracted int) {
	h.Seen += confirmed + retracted
	h.Confirmed += confirmed
}

// Percent is the share that was confirmed.
func (h Hits) Percent() float64 { return 100 * float64(h.Confirmed) / float64(max(h.Seen, 1)) }

func (h Hits) String() string {
	return fmt.Sprintf("hits        %d seen, %d confirmed (%.1f%%)", h.Seen, h.Confirmed, h.Percent())
}

// Attendance counts the bots that were not playing at the end, by the reason's label.
type Attendance struct {
	Absent map[string]int `json:"absent,omitempty"`
}

func (a Attendance) String() string {
	if len(a.Absent) == 0 {
		return ""
	}
	return "absent      " + strings.TrimPrefix(fmt.Sprint(a.Absent), "map")
}
