package main

import (
	"fmt"
	"reflect"
	"time"

	"github.com/hindcast/hindcast/bench/internal/tracks"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

const tickRate clock.Rate = 60

// An Actor is a recorded entity as a game would declare it: a precision, and no hint to the codec.
type Actor struct {
	Pos geom.Vec3 `net:"step=1/8"`
	Aim geom.Angles
}

// A stage is a server's world whose one rule is to follow a recording, a frame to a tick.
type stage struct {
	world.Rules // only Step is called

	world   *world.World
	kind    *world.Kind
	actor   Actor
	binder  *schema.Binder
	row     []int64
	samples []tracks.Sample
	playing []*world.Entity // for each sample; nil until it is spawned
	leaving []world.ID
}

func newStage() (*stage, error) {
	layout, err := schema.Parse(reflect.TypeFor[Actor](), schema.State, schema.Special{})
	if err != nil {
		return nil, err
	}
	s := &stage{kind: &world.Kind{Layout: layout, KindOptions: world.KindOptions{Priority: 1, Rewound: true}}, row: layout.Zero()}
	s.binder = layout.Bind(reflect.ValueOf(&s.actor))
	game := &world.Game{Kinds: []*world.Kind{s.kind}, Steps: []world.Step{{Server: true}}}
	s.world = world.New(game, world.Config{Rate: tickRate, Role: world.Dedicated, MaxRewind: tickRate.Ticks(500 * time.Millisecond)})
	s.world.Rules = s
	return s, nil
}

// cast pairs the next frame's samples with the entities of the last. Both are in order of id.
func (s *stage) cast(samples []tracks.Sample) {
	playing, next := make([]*world.Entity, len(samples)), 0
	s.leaving = s.leaving[:0]
	for i, old := range s.samples {
		for next < len(samples) && samples[next].ID < old.ID {
			next++
		}
		if next < len(samples) && samples[next].ID == old.ID {
			playing[next] = s.playing[i]
		} else {
			s.leaving = append(s.leaving, s.playing[i].ID)
		}
	}
	s.samples, s.playing = samples, playing
}

// Step implements world.Rules.
func (s *stage) Step(int, *world.Entity) {
	for _, id := range s.leaving {
		s.world.Remove(id)
	}
	for i, v := range s.samples {
		s.actor = Actor{geom.Vec3{X: v.X, Y: v.Y, Z: v.Z}, geom.Angles{Yaw: v.Yaw, Pitch: v.Pitch}}
		if e := s.playing[i]; e == nil {
			s.binder.Load(s.row)
			s.playing[i] = s.world.Get(s.world.Spawn(s.kind, s.row, world.Spawn{}))
		} else if s.binder.Load(e.Row) {
			s.world.Changed(e)
		}
	}
}

// check compares a client's copy with the recording itself.
func (s *stage) check(m *snapshot.Mirror) error {
	shown := make(map[world.ID]*snapshot.Visit, len(s.samples))
	for _, v := range m.Visits {
		if v.End == world.Never {
			shown[v.ID] = v
		}
	}
	if len(shown) != len(s.samples) {
		return fmt.Errorf("the client has %d entities, and the recording %d", len(shown), len(s.samples))
	}
	for i, want := range s.samples {
		v := shown[s.playing[i].ID]
		if v == nil || v.Samples.Newest().Tick != s.world.Now {
			return fmt.Errorf("id %d was not sent", want.ID)
		}
		s.binder.Store(v.Samples.Newest().Row)
		a := s.actor
		got := tracks.Sample{ID: want.ID, X: a.Pos.X, Y: a.Pos.Y, Z: a.Pos.Z, Yaw: a.Aim.Yaw, Pitch: a.Aim.Pitch}
		if steps(got) != steps(want) {
			return fmt.Errorf("decoded %+v, and the recording has %+v", got, want)
		}
	}
	return nil
}

// steps takes a pitch of 350 degrees and one of -10 to be the same.
func steps(s tracks.Sample) [5]int64 {
	v := s.Steps()
	v[4] &= tracks.StepsPerTurn - 1
	return v
}
