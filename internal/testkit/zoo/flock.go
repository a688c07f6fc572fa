package zoo

import (
	"log"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
)

const flockSize = 1000

// flockView plays a match of its own in virtual time, until a frame has the whole flock.
var flockView = sync.OnceValue(func() *hindcast.View {
	server, err := hindcast.NewServer(Game, hindcast.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := server.Connect(hindcast.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	if err := Herds.Post(server, Herd{Count: flockSize}); err != nil {
		log.Fatal(err)
	}
	for now := time.Unix(0, 0); now.Unix() < 60; now = now.Add(10 * time.Millisecond) {
		if v := client.Frame(now); Flock.Len(v) == flockSize {
			return v
		}
	}
	log.Fatal("the flock did not arrive")
	return nil
})

// ReadFlock is the read of 1,000 entities in Go that a front end's is timed against.
func ReadFlock() (sum float64) {
	for _, sheep := range Flock.All(flockView()) {
		sum += sheep.Pos.X + float64(sheep.Health+len(sheep.Name))
	}
	return sum
}
