package sound

import "math"

const sampleRate = 32000

type wave uint8

const (
	sine wave = iota
	saw
	noise
)

// voice is one layer of an effect. Its frequency, for noise the centre of a
// band, glides between two values while its level swells and dies away.
type voice struct {
	wave                   wave
	fromHz, toHz, level    float64
	start, attack, seconds float64
}

func chime(hz, start, seconds float64) voice { return voice{sine, hz, hz, 0.25, start, 0.004, seconds} }

var recipes = [effectCount][]voice{
	Rifle:     {{noise, 3800, 700, 0.9, 0, 0, 0.11}, {sine, 210, 55, 0.6, 0, 0, 0.12}, {noise, 600, 250, 0.25, 0.02, 0.01, 0.3}},
	Shotgun:   {{noise, 2600, 220, 1.5, 0, 0, 0.4}, {sine, 130, 35, 0.9, 0, 0, 0.3}, {noise, 2400, 1800, 0.3, 0.36, 0, 0.05}, {noise, 1500, 2600, 0.35, 0.48, 0, 0.06}},
	Rocket:    {{noise, 300, 1900, 0.9, 0, 0.04, 0.7}, {sine, 120, 40, 0.8, 0, 0, 0.25}, {saw, 70, 130, 0.15, 0, 0.03, 0.5}},
	Grenade:   {{sine, 340, 70, 0.9, 0, 0.002, 0.2}, {noise, 1100, 300, 0.5, 0, 0, 0.12}},
	Bounce:    {{sine, 830, 790, 0.25, 0, 0, 0.12}, {sine, 2170, 2100, 0.12, 0, 0, 0.08}, {noise, 1500, 600, 0.25, 0, 0, 0.03}},
	Explosion: {{noise, 900, 50, 2.4, 0, 0.003, 1.5}, {sine, 85, 24, 1.2, 0, 0.002, 0.9}, {noise, 4000, 800, 0.7, 0, 0, 0.2}},
	HitMarker: {{sine, 1750, 1650, 0.35, 0, 0.001, 0.09}, {sine, 2630, 2600, 0.15, 0, 0.001, 0.06}},
	Hurt:      {{saw, 170, 85, 0.35, 0, 0.005, 0.22}, {noise, 700, 200, 0.6, 0, 0, 0.14}},
	Death:     {{saw, 280, 38, 0.35, 0, 0.01, 0.9}, {noise, 1400, 120, 0.5, 0, 0, 0.5}, {sine, 90, 40, 0.5, 0.45, 0.003, 0.2}},
	Jump:      {{noise, 400, 1100, 0.25, 0, 0.02, 0.16}, {sine, 140, 230, 0.15, 0, 0.01, 0.13}},
	Land:      {{sine, 105, 45, 0.5, 0, 0.002, 0.15}, {noise, 700, 200, 0.35, 0, 0, 0.1}},
	Pad:       {{sine, 110, 720, 0.5, 0, 0.02, 0.55}, {noise, 400, 3000, 0.35, 0, 0.06, 0.55}},
	Teleport:  {{sine, 260, 2100, 0.3, 0, 0.05, 0.6}, {sine, 1900, 330, 0.25, 0, 0.03, 0.6}, {noise, 5000, 1500, 0.2, 0, 0.1, 0.7}},
	Pickup:    {chime(659, 0, 0.2), chime(880, 0.06, 0.2), chime(1319, 0.12, 0.35)},
	Dash:      {{noise, 2600, 450, 0.8, 0, 0.04, 0.35}},
	Door:      {{saw, 55, 75, 0.25, 0, 0.1, 0.9}, {noise, 2500, 900, 0.25, 0, 0.03, 0.6}, {sine, 95, 50, 0.4, 0.5, 0.002, 0.15}},
	Chat:      {chime(988, 0, 0.1), chime(1319, 0.07, 0.16)},
	Round:     {chime(392, 0, 0.7), chime(523, 0.14, 0.7), chime(659, 0.28, 0.8), chime(784, 0.42, 1.3), chime(196, 0.42, 1.3)},
}

// synthesize returns an effect's samples, each between -1 and 1.
func synthesize(e Effect) []float32 {
	seconds := 0.0
	for _, v := range recipes[e] {
		seconds = max(seconds, v.start+v.seconds)
	}
	samples := make([]float32, int(seconds*sampleRate)+1)
	for _, v := range recipes[e] {
		v.addTo(samples[int(v.start*sampleRate):])
	}
	for i, s := range samples {
		samples[i] = s / float32(math.Sqrt(float64(1+s*s))) // soft clipping
	}
	return samples
}

func (v voice) addTo(samples []float32) {
	n := min(int(v.seconds*sampleRate), len(samples))
	step, glide := v.fromHz/sampleRate, math.Pow(v.toHz/v.fromHz, 1/float64(n))
	var phase, low, band float64
	random := uint32(v.fromHz)
	for i := range n {
		step *= glide
		phase += step
		if phase >= 1 {
			phase--
		}
		var s float64
		switch v.wave {
		case sine:
			s = math.Sin(2 * math.Pi * phase)
		case saw:
			low += (2*phase - 1 - low) * 0.2
			s = low
		case noise: // through a state-variable filter, its loss of power at low pitch made good
			random = random*1664525 + 1013904223
			f := 2 * math.Pi * step
			low += f * band
			band += f * (float64(int32(random))/(1<<31) - low - band)
			s = band * 0.7 / math.Sqrt(f)
		}
		left := 1 - float64(i)/float64(n)
		swell := min(float64(i)/(v.attack*sampleRate+8), 1)
		samples[i] += float32(s * v.level * swell * left * left * left)
	}
}
