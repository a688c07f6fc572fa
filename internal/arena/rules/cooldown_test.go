package rules

import (
	"testing"
	"time"
)

func TestClicksOneCooldownApartAllFire(t *testing.T) {
	for _, w := range []Weapon{Rifle, Shotgun} {
		s := newStage(t, 1, 60, Options{})
		s.sent(s.players[0].SetLink("rtt=150ms,jitter=20ms"))
		s.Run(6 * time.Second)
		s.hold(0, w)
		fired := func(apart time.Duration) int {
			s.edit(0, func(p *Player) { p.Ammo[w] = 20 })
			for range 20 {
				s.press(0, func(in *Input) { in.Fire.Tap() })
				s.Run(apart)
			}
			s.Run(time.Second)
			return 20 - s.real(0).Ammo[w]
		}
		for range 5 {
			if n := fired(w.Cooldown()); n != 20 {
				t.Errorf("%d of 20 clicks fired the %v", n, w)
			}
		}
		if n := fired(w.Cooldown() / 4); n > 7 {
			t.Errorf("the %v fired %d times in five cooldowns", w, n)
		}
	}
}
