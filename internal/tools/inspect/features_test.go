package inspect

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

func TestListsRidersAndBotsAreShown(t *testing.T) {
	type Crate struct {
		Count int
		Tags  []int8 `net:"max=4"`
	}
	type Cart struct {
		Pos   geom.Vec2
		Cargo []Crate `net:"max=20"`
	}
	type Rider struct{ Pos geom.Vec2 }
	game := hindcast.NewGame("carts")
	carts, riders := hindcast.NewKind[Cart](game), hindcast.NewKind[Rider](game, hindcast.Attachable)
	var cart, rider hindcast.ID
	game.OnStart(func(t *hindcast.Tick) { cart = carts.Spawn(t, Cart{Pos: geom.Vec2{X: 10}}) })
	game.ServerStep(func(t *hindcast.Tick) {
		if t.Now() == 1 {
			t.AddBot("Ash")
		}
	})
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		rider = riders.Spawn(t, Rider{Pos: geom.Vec2{X: 10, Y: 1}}, hindcast.OwnedBy(j.Who))
		t.Attach(rider, cart)
	})
	carts.Step(func(t *hindcast.Tick, c *Cart) {
		if t.Now()%30 == 0 {
			c.Pos.X++
			c.Cargo = append(c.Cargo, Crate{Count: len(c.Cargo) + 5, Tags: []int8{1}})
		}
	})
	riders.Step(func(t *hindcast.Tick, _ *Rider) {
		if t.Now() == 70 {
			riders.Len(t.Seen(t.Moment()))
		}
	})
	match, err := lab.New(game, lab.Config{})
	must(t, err)
	var recording bytes.Buffer
	_, err = match.Server.Record(&recording)
	must(t, err)
	match.Run(2 * time.Second)
	must(t, match.Server.Close())
	in := inspectorOf(t, recording.Bytes())

	riding := func(m mark) bool { return uint64(m.ID) == uint64(rider) && math.Hypot(m.At[0]-12, m.At[1]-1) < near }
	now := get[instant](t, in, "/instant?tick=70&entity=%d", cart)
	if !slices.ContainsFunc(now.Truth.Marks, riding) || now.Fields[2].Truth != "2: [Count 5, Tags (1); Count 6, Tags (1)]" {
		t.Errorf("%+v", now)
	}
	s := get[stretch](t, in, "/stretch?seconds=2&entity=%d", cart)
	if lengths := slices.Compact(s.Lines[2]); !slices.Equal(lengths[:4], []float64{0, 1, 2, 3}) || len(s.Shots) != 1 {
		t.Fatalf("lengths %v, and shots %+v", lengths, s.Shots)
	}
	if d := get[shotDetail](t, in, "/shot?tick=70"); !d.Shot.Present || d.Shot.Name != "Ash" || !slices.ContainsFunc(d.Judged, riding) {
		t.Errorf("%+v", d)
	}
}
