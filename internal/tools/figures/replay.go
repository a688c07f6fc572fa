package figures

import "fmt"

// Replay is the result of a re-run.
type Replay struct {
	Ticks      int64     `json:"ticks"`
	Mismatches int64     `json:"mismatches"`
	Seconds    float64   `json:"seconds"`
	Complete   bool      `json:"complete"`
	First      *Mismatch `json:"first_mismatch,omitempty"`
}

// A Mismatch is a field that a re-run left otherwise than recorded.
type Mismatch struct {
	Tick     int64  `json:"tick"`
	Entity   uint64 `json:"entity"`
	Kind     string `json:"kind"`
	Field    string `json:"field"`
	Recorded string `json:"recorded"`
	Rerun    string `json:"rerun"`
}

func (r Replay) String() string {
	return fmt.Sprintf("%d mismatches in %d ticks", r.Mismatches, r.Ticks)
}
