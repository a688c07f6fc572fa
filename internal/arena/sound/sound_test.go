package sound

import (
	"math"
	"testing"

	"github.com/hindcast/hindcast/geom"
)

func TestEveryEffectIsAudibleAndEndsWithoutAClick(t *testing.T) {
	for e := range effectCount {
		samples, peak := synthesize(e), 0.0
		for _, s := range samples {
			peak = max(peak, math.Abs(float64(s)))
		}
		if last := math.Abs(float64(samples[len(samples)-1])); !(peak > 0.1 && peak <= 1) || last > 0.001 {
			t.Errorf("effect %d peaks at %v and ends at %v", e, peak, last)
		}
	}
}

func TestSoundsFadeAndPan(t *testing.T) {
	p, facing := New(), geom.Angles{Yaw: 70}
	p.Listen(geom.Vec3{}, facing)
	near, right := p.locate(facing.Right().Scale(10))
	far, left := p.locate(facing.Right().Scale(-40))
	if math.Abs(near-4*far) > 1e-9 || right < 0.5 || left > -0.5 {
		t.Errorf("gains %v and %v, pans %v and %v", near, far, right, left)
	}
}
