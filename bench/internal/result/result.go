// Package result holds what each benchmark prints as JSON, and the driver reads back.
package result

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
)

// Codec is one coder's figures on one recording. Times are per snapshot.
type Codec struct {
	BytesPerEntity float64 `json:"bytes_per_entity"`
	EncodeNs       int64   `json:"encode_ns"`
	DecodeNs       int64   `json:"decode_ns"`
	AssignNs       int64   `json:"assign_ns"`

	// The Colyseus script leaves out the rest.
	Age      int     `json:"age"`
	Frames   int     `json:"frames"`
	Entities float64 `json:"entities_mean"`
	// BookBytes is the part of all counted bytes that was code books.
	BookBytes int `json:"book_bytes"`
	// Oversize counts the snapshots that one datagram could not have carried.
	Oversize int `json:"oversize_snapshots"`
}

// Scale is the cost of one large match to its server.
type Scale struct {
	Clients       int     `json:"clients"`
	Entities      int     `json:"entities"`
	InInterest    float64 `json:"in_interest_mean"`
	RoundTripMs   float64 `json:"rtt_ms"`
	Ticks         int     `json:"ticks"`
	Workers       int     `json:"workers"`
	Wall          Spread  `json:"tick_wall_ms"`
	CPU           Spread  `json:"tick_cpu_ms"`
	MemoryMB      float64 `json:"memory_mb"`
	AllocsPerTick float64 `json:"allocs_per_tick"`
	// These are per client.
	SnapshotsPerS float64 `json:"snapshots_per_s"`
	DownBytesPerS float64 `json:"down_bytes_per_s"`
	UpBytesPerS   float64 `json:"up_bytes_per_s"`
}

// A Spread sums up a set of times, in milliseconds.
type Spread struct {
	Mean   float64 `json:"mean"`
	Median float64 `json:"p50"`
	P99    float64 `json:"p99"`
}

// Baseline is what a bare UDP server took to move packets. Rates are per client, as counted.
type Baseline struct {
	CPUPct          float64 `json:"cpu_pct"` // of one core
	DownPacketsPerS float64 `json:"down_packets_per_s"`
	UpPacketsPerS   float64 `json:"up_packets_per_s"`
	DownBytesPerS   float64 `json:"down_bytes_per_s"`
	UpBytesPerS     float64 `json:"up_bytes_per_s"`
}

// Live is one run of the arena's server and bots on loopback.
type Live struct {
	Bots        int     `json:"bots"`
	TickRate    int     `json:"tick_rate"`
	Seconds     float64 `json:"seconds"`
	CPUPct      float64 `json:"cpu_pct"` // of one core
	TicksRunPct float64 `json:"ticks_run_pct"`
	OverrunPct  float64 `json:"overrun_pct"`
	// LateCommandsPct is high when the bots could not keep up, and the rest then means little.
	LateCommandsPct float64 `json:"late_commands_pct"`
	Disconnects     int     `json:"disconnects"`
	// These are per client.
	DownBytesPerS float64 `json:"down_bytes_per_s"`
	UpBytesPerS   float64 `json:"up_bytes_per_s"`

	Baseline *Baseline `json:"baseline,omitempty"`
}

// Server is what one server took to run the game of bench/versus. Rates are per client.
type Server struct {
	CPUPct        float64 `json:"cpu_pct"` // of one core
	SnapshotsPerS float64 `json:"snapshots_per_s"`
	DownBytesPerS float64 `json:"down_bytes_per_s"`
	UpBytesPerS   float64 `json:"up_bytes_per_s"`
}

// Versus is the round with the median ratio of CPU, of those in which both servers kept up.
type Versus struct {
	Players  int    `json:"players"`
	Rounds   int    `json:"rounds"`
	Hindcast Server `json:"hindcast"`
	Colyseus Server `json:"colyseus"`
}

// Round keeps three decimal places.
func Round(v float64) float64 { return math.Round(v*1000) / 1000 }

// Main runs a benchmark. It prints the result as one line of JSON, or else the error, and exits 1.
func Main[T any](name string, run func() (T, error)) {
	v, err := run()
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(v)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}
