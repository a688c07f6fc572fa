package main

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/cars/rules"
)

var teamNames = [2]string{"Orange", "Blue"}

func (w *window) drawHUD() {
	const middle = screenWidth / 2
	goals := rules.Scores.Get(w.view).Goals
	for team, strip := range strips {
		w.say(strconv.Itoa(goals[team]), middle-50*rules.Attack(team), 12, 48, strip)
	}
	w.say(":", middle, 9, 48, chalk)

	if id, me := rules.Cars.OwnedBy(w.view, w.view.Me()); id != 0 {
		w.say("boost", 115, 31, 16, chalk)
		w.area(xy(-28, 21.3), xy(-18, 22), faded(chalk, 0.2))
		w.area(xy(-28, 21.3), xy(-28+10*float64(me.Tank)/rules.FullTank, 22), flame)
		if w.view.Now() >= float64(me.DashAt) {
			w.say("dash ready", 380, 31, 16, chalk)
		}
	}

	stats, relay := w.client.Stats(), "on"
	if w.noRelay {
		relay = "off"
	}
	w.say("W A S D or arrows drive     Shift boosts     Space dashes", middle, screenHeight-56, 16, chalk)
	w.say(fmt.Sprintf("ping %d ms     R: relayed input %s     T: input delay %d ms, at most %d     G: the newest snapshot",
		stats.RoundTrip.Milliseconds(), relay, stats.InputDelay.Milliseconds(), delays[w.delay].Milliseconds()),
		middle, screenHeight-32, 16, faded(chalk, 0.65))
	w.drawBanner(goals)
}

func (w *window) drawBanner(goals [2]int) {
	const middle, top = screenWidth / 2, 200
	wait := (float64(rules.TheBall(w.view).KickOffAt) - w.view.Now()) * w.view.Dt()
	cheering := w.now.Sub(w.goalAt) < 2*time.Second
	switch state := w.client.State(); {
	case state == hindcast.StateClosed:
		w.say(fmt.Sprint(w.client.Err()), middle, top, 24, chalk)
	case state != hindcast.StatePlaying:
		w.say(state.String()+"…", middle, top, 32, chalk)
	case cheering && goals[w.scorer] >= rules.Winning:
		w.say(teamNames[w.scorer]+" wins!", middle, top, 80, strips[w.scorer])
	case cheering:
		w.say("Goal!", middle, top, 80, strips[w.scorer])
	case wait > 0:
		w.say(strconv.Itoa(int(math.Ceil(2*wait))), middle, top, 80, chalk)
	}
}
