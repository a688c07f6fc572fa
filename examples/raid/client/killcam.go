package main

import (
	"log"
	"time"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
)

// killcamLinger is how long the last picture stays.
const killcamLinger = 700 * time.Millisecond

// A killcam plays the player's last seconds, with the same drawing code as the match.
type killcam struct {
	scene
	rules.Fall
	replay *hindcast.Replay
	began  time.Time
}

// takeKillcam starts one that has arrived, and moves on or ends the one that is playing.
func (w *window) takeKillcam(now time.Time) {
	for fall, replay := range rules.Killcams.All(w.view) {
		w.killcam = &killcam{scene: scene{pen: w.pen}, Fall: fall, replay: replay, began: now}
	}
	if w.killcam != nil && (w.me.Health > 0 || !w.killcam.advance(now)) {
		w.killcam = nil
	}
}

// advance reports whether there is more to show.
func (k *killcam) advance(now time.Time) bool {
	info := k.replay.Info()
	rate := float64(info.TickRate)
	tick := float64(info.Start) + now.Sub(k.began).Seconds()*rate
	if tick > float64(info.End)+killcamLinger.Seconds()*rate {
		return false
	}
	v, err := k.replay.View(tick, 0)
	if err != nil {
		log.Print("killcam: ", err)
		return false
	}
	victim, _ := rules.Raiders.Get(v, k.Victim)
	k.show(v, now, victim.Pos)
	return true
}

func (k *killcam) draw() {
	k.scene.draw()
	if killer, ok := rules.Guards.Get(k.view, k.Killer); ok {
		k.arc(k.toScreen(killer.Pos), 32, 0, 360, red)
	}
	const band = 56
	k.box(xy(0, 0), xy(screenWidth, band), ink)
	k.box(xy(0, screenHeight-band), xy(screenWidth, band), ink)
	k.say("KILLCAM", xy(screenWidth/2, 12), 26, text.AlignCenter, red)
}
