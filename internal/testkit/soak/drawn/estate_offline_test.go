package drawn

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hindcast/hindcast"
)

// playOffline has one player go on alone, from a save if the estate has restored one. Their frames drive the server,
// and meet the same checks as those of any other player.
func (e *estate) playOffline(d dice) {
	config := e.apart(e.receipts)
	config.Admit = e.admit
	config.Rand = rand.NewChaCha8([32]byte{byte(d.Uint32())})
	config.OnMistake = func(err error) { e.check("offline", false, err.Error) }
	server := must(hindcast.NewServer(e.game, config))
	defer func() { must(0, server.Close()) }()
	server.Inspect(func(v *hindcast.View) { e.tick = int64(v.Now()) })
	e.startTick += e.tick + e.ticks(3*time.Second) - e.stopTick()
	e.role = hindcast.RoleOffline
	if e.flaw == "offline" {
		e.role = hindcast.RoleDedicated
	}
	clear(e.clicks)
	clear(e.ordered)

	client := must(server.Connect(hindcast.ClientConfig{Rand: rand.NewChaCha8([32]byte{})}))
	frame, interval := e.frame(d, false), time.Second/pick[time.Duration](d, 15, 30, 60)
	now, lacks := e.Now(), "nothing is drawn"
	for end := now.Add(30 * time.Second); lacks != "" && now.Before(end); now = now.Add(interval) {
		v := client.Frame(now)
		frame(client, now, v)
		if v.Me() != 0 && !e.playing(e.tick-e.ticks(time.Second)) {
			server.Inspect(func(truth *hindcast.View) { lacks = e.lacks(v, truth) })
		}
	}
	e.check("offline", lacks == "" && client.Err() == nil, func() string { return fmt.Sprint(lacks, client.Err()) })
}
