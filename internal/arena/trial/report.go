package trial

import (
	"fmt"

	"github.com/hindcast/hindcast/lab"
)

// Report is the result of a match in virtual time.
type Report struct {
	lab.Report
	Shots
	Screens
}

// String sums the report up for a person.
func (r Report) String() string {
	return summary(r.Report, r.Screens) + fmt.Sprintf(`
buffering   %.1f ms of added delay, %.2f%% of commands late
shots       %d fired: %d judged (%d clamped), %d refused
hits        %d seen, %d confirmed (%.1f%%), %d lost undisturbed; %d unseen
rewind      targets placed at most %.3g m from where they were drawn
victims     %.1f%% of hits taken in cover, %.0f ms after reaching it (at most %.0f); %d spared`,
		r.AddedDelayMs, r.LateCommandsPct,
		r.Fired, r.Judged, r.Clamped, r.Refused,
		r.HitsSeen, r.HitsConfirmed, ratio(100*r.HitsConfirmed, r.HitsSeen), r.HitsLostUndisturbed, r.HitsUnseen,
		r.RewindErrorMax,
		r.HitsInCoverPct, r.CoverMsMean, r.CoverMsMax, r.HitsSpared)
}

// summary has the lines that both kinds of report share.
func summary(r lab.Report, s Screens) string {
	return fmt.Sprintf(`players     %d at the end, %d disconnects, %d deaths, %d rocket jumps
link        %.1f ms round trip; each client %.0f B/s down, %.0f B/s up; largest packet %d B
prediction  %d corrections of at most %.3g m; %.1f commands replayed, %.2f new in a packet
frames      %.2f%% starved; look latency %d; %d spawns and %d events shown twice
freshness   a change waited at most %.0f ms to be sent`,
		r.Players, r.Disconnects, s.Deaths, s.RocketJumps,
		r.RoundTripMs, r.DownBytesPerS, r.UpBytesPerS, r.PacketBytesMax,
		r.Corrections, r.PredictionDeltaMax, r.ReplayedCommandsMean, r.CommandsPerPacketMean,
		r.StarvedFramesPct, s.LookLatencyFramesMax, s.DuplicateSpawns, s.DuplicateEvents,
		r.StaleMsMax)
}
