// Witness is copied into the starter game. It joins with two Go clients. The target flies to whoever comes next, until
// three hits have landed. When that player has left, the watcher prints the last frame that had them.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/transport/udp"

	"example.com/duel/rules"
)

func join(name string) *hindcast.Client {
	invite, err := hindcast.ParseInvite(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	endpoint, err := udp.Dial(invite.Addr)
	if err != nil {
		log.Fatal(err)
	}
	client, err := hindcast.NewClient(rules.Game, hindcast.ClientConfig{Endpoint: endpoint, Name: name})
	if err != nil {
		log.Fatal(err)
	}
	return client
}

var done bool

// approach flies toward the guest, with a swerve that gets it round walls.
func approach(c *hindcast.Client, v *hindcast.View, swerve float64) {
	var move geom.Vec2
	_, me := rules.Players.OwnedBy(v, v.Me())
	hits := 0
	for _, p := range rules.Players.All(v) {
		hits += (rules.MaxHealth - p.Health) / 20
		if way := p.Pos.Sub(me.Pos); p.Name != "Target" && p.Name != "Watcher" && way.Len() > 2 {
			move = way.Unit().Rotate(swerve)
		}
	}
	done = done || hits >= 3
	if done {
		move = geom.Vec2{}
	}
	rules.Input.Report(c, time.Now(), func(in *rules.Controls) { in.Move = move })
}

func ships(v *hindcast.View) string {
	var lines []string
	for id, p := range rules.Players.All(v) {
		lines = append(lines, fmt.Sprintf("ship %d of %d at %v %v facing %v health %d name %s",
			id, rules.Players.Owner(v, id), p.Pos.X, p.Pos.Y, p.Aim.Yaw, p.Health, p.Name))
	}
	return strings.Join(lines, ";")
}

func main() {
	target, watcher := join("Target"), join("Watcher")
	defer target.Close()
	defer watcher.Close()
	var last string
	var swerve float64
	ready := false
	for frames := 0; frames < 30000; frames++ {
		time.Sleep(16 * time.Millisecond)
		if frames%45 == 0 {
			swerve = 200*rand.Float64() - 100
		}
		approach(target, target.Frame(time.Now()), swerve)
		v := watcher.Frame(time.Now())
		switch count := rules.Players.Len(v); {
		case count == 2 && !ready && strings.Contains(ships(v), "Target"):
			ready = true
			fmt.Println("ready")
		case count == 3 && ready:
			last = ships(v)
		case count == 2 && last != "":
			fmt.Println(last)
			return
		}
	}
}
