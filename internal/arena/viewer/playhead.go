package viewer

import (
	"fmt"
	"math"

	"github.com/hindcast/hindcast"
)

var (
	speeds     = [...]float64{0.1, 0.25, 0.5, 1, 2, 4}
	speedNames = []string{"0.1×", "¼×", "½×", "1×", "2×", "4×"}
)

const normalSpeed = 3

// A playhead is the time being shown, in ticks.
type playhead struct {
	tick, start, end, rate float64
	speed                  int // an index into speeds
	playing                bool
	held                   bool // by a drag along the timeline
	jumped                 bool // since the last frame
}

func newPlayhead(info hindcast.ReplayInfo) playhead {
	start := float64(info.Start)
	return playhead{tick: start, start: start, end: float64(info.End), rate: float64(info.TickRate), speed: normalSpeed, playing: true}
}

func (p *playhead) advance(seconds float64) {
	if p.playing && !p.held {
		p.tick = min(p.tick+seconds*p.rate*speeds[p.speed], p.end)
		p.playing = p.tick < p.end
	}
	p.held = false
}

func (p *playhead) seek(tick float64) { p.tick, p.jumped = min(max(tick, p.start), p.end), true }

// step pauses at the next whole tick, forward if by is 1 and back if it is -1.
func (p *playhead) step(by float64) {
	p.playing = false
	if by < 0 {
		p.seek(math.Ceil(p.tick) - 1)
	} else {
		p.tick = min(math.Floor(p.tick)+1, p.end)
	}
}

func (p *playhead) toggle() {
	p.playing = !p.playing
	if p.playing && p.tick == p.end {
		p.seek(p.start)
	}
}

// format spells a tick as minutes and seconds from the start.
func (p *playhead) format(tick float64) string {
	hundredths := int64(math.Round((tick - p.start) / p.rate * 100))
	return fmt.Sprintf("%d:%02d.%02d", hundredths/6000, hundredths/100%60, hundredths%100)
}
