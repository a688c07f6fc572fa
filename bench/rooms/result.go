//go:build unix

package main

import (
	"math"
	"runtime"
	"syscall"
	"time"

	"github.com/hindcast/hindcast"
)

type result struct {
	Mode    string `json:"mode"`
	Rooms   int    `json:"rooms"`
	Players int    `json:"players"`
	// TicksRun is of those that the clock made due, and TicksOnTime those that also finished
	// before the next was due.
	TicksRun     float64 `json:"ticks_run_pct"`
	TicksOnTime  float64 `json:"ticks_on_time_pct"`
	LateCommands float64 `json:"late_commands_pct"`
	// Cores is the process's CPU time over the time measured, and BotCores the second process's over
	// its life. In mode memory, Cores and the figures for a match include the bots.
	Cores          float64 `json:"cores"`
	BotCores       float64 `json:"bot_cores,omitempty"`
	MatchesPerCore float64 `json:"matches_per_core"`
	HeapPerMatch   float64 `json:"live_heap_mb_per_match"`
	PeakResident   float64 `json:"peak_resident_mb,omitempty"`
	// Down and Up are UDP payload for each player.
	Down float64 `json:"down_bytes_per_s"`
	Up   float64 `json:"up_bytes_per_s"`
}

type reading struct {
	hindcast.Vitals
	at  time.Time
	cpu time.Duration
}

func usage() (u syscall.Rusage) {
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // it cannot fail for the caller itself
	return u
}

// read sums the vitals that a result needs.
func read(hosts ...*hindcast.Rooms) reading {
	u := usage()
	r := reading{at: time.Now(), cpu: time.Duration(u.Utime.Nano() + u.Stime.Nano())}
	for _, host := range hosts {
		v := host.Vitals()
		r.Rooms += v.Rooms
		r.Players += v.Players
		r.Ticks += v.Ticks
		r.Overruns += v.Overruns
		r.Commands += v.Commands
		r.LateCommands += v.LateCommands
		r.BytesDown += v.BytesDown
		r.BytesUp += v.BytesUp
	}
	return r
}

func liveHeapBytes() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc + m.StackInuse)
}

func round(v float64) float64 { return math.Round(v*1000) / 1000 }

func (s scenario) compare(from, to reading, heapBytes float64) result {
	seconds, rooms := to.at.Sub(from.at).Seconds(), float64(s.rooms)
	due := seconds * tickRate * rooms
	ran := float64(to.Ticks - from.Ticks)
	// Rates are over the match time that was run, so falling behind does not improve them.
	cpuSeconds := (to.cpu - from.cpu).Seconds()
	matchSeconds := max(ran, 1) / tickRate
	playerSeconds := matchSeconds * float64(s.players)
	return result{
		Rooms: to.Rooms, Players: to.Players,
		TicksRun:     round(100 * ran / due),
		TicksOnTime:  round(100 * (ran - float64(to.Overruns-from.Overruns)) / due),
		LateCommands: round(100 * float64(to.LateCommands-from.LateCommands) / float64(max(to.Commands-from.Commands, 1))),
		Cores:        round(cpuSeconds / seconds), MatchesPerCore: round(matchSeconds / cpuSeconds), HeapPerMatch: round(heapBytes / rooms / 1e6),
		Down: math.Round(float64(to.BytesDown-from.BytesDown) / playerSeconds),
		Up:   math.Round(float64(to.BytesUp-from.BytesUp) / playerSeconds),
	}
}
