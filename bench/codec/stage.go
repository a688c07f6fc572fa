package main

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/hindcast/hindcast/bench/internal/tracks"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

const tickRate clock.Rate = 60

// An Actor is a recorded entity as a game would declare it: a precision, and no hint to the codec.
type Actor struct {
	Pos geom.Vec3   `net:"step=1/8"`
	Aim geom.Angles `net:"step=360/65536"`
}

// A stage is a server's world whose one rule is to follow a recording, a frame to a tick.
type stage struct {
	sim.Rules // only Step is called

	server  *sim.Authority
	world   *state.World
	kind    *schema.Kind
	actor   Actor
	binder  *schema.Binder
	row     []int64
	samples []tracks.Sample
	playing []*state.Entity // for each sample; nil until it is spawned
	leaving []state.ID
}

func newStage() (*stage, error) {
	layout, err := schema.Parse(reflect.TypeFor[Actor](), schema.State, schema.Special{})
	if err != nil {
		return nil, err
	}
	s := &stage{kind: &schema.Kind{Layout: layout, KindOptions: schema.KindOptions{Priority: 1, Rewound: true}}, row: layout.Zero()}
	s.binder = layout.Bind(reflect.ValueOf(&s.actor))
	game := &schema.Game{Kinds: []*schema.Kind{s.kind}, Steps: []schema.Step{{Server: true}}}
	settings := state.Settings{Rate: tickRate, MaxRewind: tickRate.Ticks(500 * time.Millisecond)}
	s.server = sim.NewAuthority(sim.Config{Game: game, Settings: settings, Bind: func(*sim.Sim) sim.Rules { return s }}, nil)
	s.world = s.server.Sim.World
	return s, nil
}

// cast pairs the next frame's samples with the entities of the last. Both are in order of id.
func (s *stage) cast(samples []tracks.Sample) {
	playing, next := make([]*state.Entity, len(samples)), 0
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

// Step implements sim.Rules.
func (s *stage) Step(int, *state.Entity) {
	for _, id := range s.leaving {
		s.server.Sim.Remove(id)
	}
	for i, v := range s.samples {
		s.actor = Actor{geom.Vec3{X: v.X, Y: v.Y, Z: v.Z}, geom.Angles{Yaw: v.Yaw, Pitch: v.Pitch}}
		if e := s.playing[i]; e == nil {
			s.binder.Load(s.row)
			s.playing[i] = s.world.Get(s.server.Sim.Spawn(s.kind, s.row, sim.Spawn{}))
		} else if s.binder.Load(e.Row) {
			s.server.Sim.Stepped(e)
		}
	}
}

// check compares a client's copy with the recording itself.
func (s *stage) check(m *predict.Mirror) error {
	shown := make(map[state.ID][]int64, len(s.samples))
	m.Newest(s.kind, func(a *view.Arrival, row []int64) { shown[a.ID] = slices.Clone(row) })
	if len(shown) != len(s.samples) {
		return fmt.Errorf("the client has %d entities, and the recording %d", len(shown), len(s.samples))
	}
	for i, want := range s.samples {
		v := shown[s.playing[i].ID]
		if v == nil {
			return fmt.Errorf("id %d was not sent", want.ID)
		}
		s.binder.Store(v)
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
