package lab

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/conn/netsim"
)

// warmUp is how long each player plays before they are counted.
const warmUp = 2 * time.Second

// A Report sums up a match over all its players, leaving out the first two seconds that each played.
// Rates are per player.
type Report struct {
	// Players is how many are playing now, and Disconnects how many connections were ever lost.
	Players     int   `json:"players"`
	Disconnects int64 `json:"disconnects"`
	// RoundTripMs is the mean delay of delivered packets, up plus down, queueing included.
	RoundTripMs float64 `json:"rtt_ms"`
	// Corrections counts snapshots that differed from the prediction, and PredictionDeltaMax is the
	// largest [hindcast.Stats.PredictionDelta].
	Corrections        int64   `json:"corrections"`
	PredictionDeltaMax float64 `json:"prediction_delta_max_m"`
	// ReplayedCommandsMean is the unacknowledged commands per snapshot.
	ReplayedCommandsMean float64 `json:"replayed_commands_mean"`
	// CommandsPerPacketMean is the new commands per packet sent.
	CommandsPerPacketMean float64 `json:"commands_per_packet_mean"`
	// LateCommandsPct is the ticks that the server ran without a player's command.
	LateCommandsPct float64 `json:"late_commands_pct"`
	// StarvedFramesPct is the frames in which a moving entity had no newer sample to move toward,
	// or something had waited over 100 ms for room in a snapshot.
	StarvedFramesPct float64 `json:"starved_frames_pct"`
	// StaleMsMax is the largest [hindcast.Stats.StaleMax], the first two seconds included. It is taken
	// from the server too, so it counts a wait that the client has yet to hear of.
	StaleMsMax float64 `json:"stale_ms_max"`
	// DownBytesPerS, UpBytesPerS and PacketBytesMax are of UDP payload, encryption included.
	DownBytesPerS  float64 `json:"down_bytes_per_s"`
	UpBytesPerS    float64 `json:"up_bytes_per_s"`
	PacketBytesMax int     `json:"packet_bytes_max"`
}

// A tally is one player's figures at the end of their warm-up, and the peaks since.
type tally struct {
	playing, counted time.Time
	closed           bool
	client           hindcast.Stats
	server           hindcast.PlayerStats
	traffic          netsim.Traffic
	deltaMax         float64
}

// Counted reports whether the player's first two seconds of play are over, so that what they do now
// is in the Report.
func (p *Player) Counted() bool { return !p.tally.counted.IsZero() }

func (p *Player) observe() {
	t := &p.tally
	now := p.match.now
	state := p.Client.State()
	t.closed = state == hindcast.StateClosed
	switch {
	case p.Counted():
		t.deltaMax = max(t.deltaMax, p.Client.Stats().PredictionDelta)
	case t.playing.IsZero():
		if state == hindcast.StatePlaying {
			t.playing = now
		}
	case now.Sub(t.playing) >= warmUp:
		t.counted = now
		t.client = p.Client.Stats()
		t.server = p.onServer()
		t.traffic = p.conn.Stats()
	}
}

func (p *Player) onServer() hindcast.PlayerStats {
	me := p.Client.Newest().Me()
	for _, s := range p.match.Server.Stats().Players {
		if s.Who == me {
			return s
		}
	}
	return hindcast.PlayerStats{}
}

// A mean is a sum over a count.
type mean struct{ sum, count int64 }

func (m *mean) add(sum, count int64) { m.sum, m.count = m.sum+sum, m.count+count }

func (m mean) times(scale float64) float64 {
	if m.count == 0 {
		return 0
	}
	return float64(float64(m.sum)*scale) / float64(m.count)
}

// sums are what a Report is made from.
type sums struct {
	Report
	up, down, replayed, bundled, late, starved, upRate, downRate mean
	stale                                                        time.Duration
}

func (s *sums) add(p *Player) {
	now := p.Client.Stats()
	traffic := p.conn.Stats()
	t := &p.tally
	s.stale = max(s.stale, now.StaleMax)
	s.Disconnects += now.Disconnects
	if p.Client.State() == hindcast.StatePlaying {
		s.Players++
	}
	s.PacketBytesMax = max(s.PacketBytesMax, traffic.Up.Largest, traffic.Down.Largest)
	if !p.Counted() {
		return
	}
	played := int64(p.match.now.Sub(t.counted))
	s.Corrections += now.Corrections - t.client.Corrections
	s.PredictionDeltaMax = max(s.PredictionDeltaMax, t.deltaMax)
	s.up.add(int64(traffic.Up.Delay-t.traffic.Up.Delay), traffic.Up.Delivered-t.traffic.Up.Delivered)
	s.down.add(int64(traffic.Down.Delay-t.traffic.Down.Delay), traffic.Down.Delivered-t.traffic.Down.Delivered)
	total, before := private.Of(now), private.Of(t.client)
	s.replayed.add(total.Unacknowledged-before.Unacknowledged, total.Snapshots-before.Snapshots)
	s.bundled.add(total.Commands-before.Commands, total.Packets-before.Packets)
	s.starved.add(now.StarvedFrames-t.client.StarvedFrames, now.Frames-t.client.Frames)
	s.upRate.add(traffic.Up.Bytes-t.traffic.Up.Bytes, played)
	s.downRate.add(traffic.Down.Bytes-t.traffic.Down.Bytes, played)
	if server := p.onServer(); server.Who == t.server.Who && server.Commands >= t.server.Commands {
		s.late.add(server.LateCommands-t.server.LateCommands, server.Commands-t.server.Commands)
	} else {
		s.late.add(server.LateCommands, server.Commands) // the counters restarted with a new seat, or there is no seat
	}
}

// Report sums up the match so far.
func (m *Match) Report() Report {
	s := m.departed
	for _, p := range m.Server.Stats().Players {
		s.stale = max(s.stale, p.StaleMax)
	}
	for _, p := range m.players {
		s.add(p)
	}
	r := s.Report
	r.StaleMsMax = float64(s.stale) / float64(time.Millisecond)
	r.RoundTripMs = s.up.times(1e-6) + s.down.times(1e-6)
	r.ReplayedCommandsMean = s.replayed.times(1)
	r.CommandsPerPacketMean = s.bundled.times(1)
	r.LateCommandsPct = s.late.times(100)
	r.StarvedFramesPct = s.starved.times(100)
	r.DownBytesPerS = s.downRate.times(1e9)
	r.UpBytesPerS = s.upRate.times(1e9)
	return r
}
