package stage

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/sound"
)

// staleSeconds is the age past which an event is not shown. It keeps a tab that was hidden from
// playing all that it missed at once.
const staleSeconds = 1.0

// Fresh reports whether an event of a tick is recent enough to show in a view.
func Fresh(v *hindcast.View, tick int64) bool {
	return (v.RenderTime()-float64(tick))*v.Dt() < staleSeconds
}

// play shows the fresh events of one type, and cancels the effects of those that were retracted.
func play[T any](s *Stage, v *hindcast.View, event *hindcast.Event[T], show func(value T, key uint64)) {
	for e := range event.All(v) {
		if Fresh(v, e.Tick) {
			show(e.Value, uint64(e.Key))
		}
	}
	for e := range event.Verdicts(v) {
		if e.Status == hindcast.StatusRetracted {
			s.effects.Cancel(uint64(e.Key))
		}
	}
}

func (s *Stage) perform(v *hindcast.View) {
	play(s, v, s.arena.Shots, func(shot rules.Shot, key uint64) { s.showShot(v, shot, key) })
	play(s, v, s.arena.Explosions, func(e rules.Explosion, key uint64) {
		s.effects.Trigger(render.Effect{Kind: render.Explosion, Pos: e.At, Radius: rules.BlastRadius * 0.75, Key: key})
		s.sounds.PlayAt(sound.Explosion, e.At)
	})
	play(s, v, s.arena.Hits, func(hit rules.Hit, _ uint64) {
		s.edit(hit.Victim, func(a *actor) { a.hurtAt = s.Scene.Seconds })
		if s.follows(hit.Victim) {
			s.sounds.Play(sound.Hurt)
		}
	})
	play(s, v, s.arena.Kills, func(kill rules.Kill, _ uint64) {
		if at, ok := s.Place(v, kill.Victim); ok {
			s.sound(sound.Death, kill.Victim, at)
		}
	})
	for kind, event := range s.arena.Cues {
		play(s, v, event, func(cue rules.Cue, key uint64) { s.showCue(v, rules.CueKind(kind), cue, key) })
	}
}

func (s *Stage) follows(who hindcast.PlayerID) bool { return who != 0 && who == s.subject }

// sound plays the followed player's sounds without a position, and others' from where they are.
func (s *Stage) sound(e sound.Effect, who hindcast.PlayerID, at geom.Vec3) {
	if s.follows(who) {
		s.sounds.Play(e)
	} else {
		s.sounds.PlayAt(e, at)
	}
}

// Place returns the middle of a player, or with zero of the monster, if a view has them.
func (s *Stage) Place(v *hindcast.View, who hindcast.PlayerID) (geom.Vec3, bool) {
	if who != 0 {
		id, p := s.arena.Players.OwnedBy(v, who)
		return p.Pose().Center(), id != 0
	}
	for _, m := range s.arena.Monsters.All(v) {
		return m.Pose().Center(), true
	}
	return geom.Vec3{}, false
}

var shotSounds = [rules.Weapons]sound.Effect{sound.Rifle, sound.Shotgun, sound.Rocket, sound.Grenade}

func (s *Stage) showShot(v *hindcast.View, shot rules.Shot, key uint64) {
	muzzle := shot.To
	if s.inside && s.follows(shot.Who) {
		muzzle = s.Scene.Camera.Muzzle()
	} else if id, p := s.arena.Players.OwnedBy(v, shot.Who); id != 0 {
		muzzle = p.Pose().Gun().B
	}
	if shot.Pellet == 0 {
		s.edit(shot.Who, func(a *actor) { a.shotAt = s.Scene.Seconds })
		s.sound(shotSounds[shot.Weapon], shot.Who, muzzle)
	}
	if !shot.Weapon.Hitscan() {
		return
	}
	s.effects.Trigger(render.Effect{Kind: render.Tracer, Pos: muzzle, To: shot.To, Key: key})
	switch {
	case shot.Surface == rules.MetWall:
		s.effects.Trigger(render.Effect{Kind: render.Impact, Pos: shot.To, Dir: shot.Normal.Unit(), Key: key})
	case shot.Surface != rules.MetNothing && shot.To.Dist(s.Scene.Camera.Pos) > 1: // not sparks in the eyes
		s.effects.Trigger(render.Effect{Kind: render.BodyHit, Pos: shot.To, Dir: muzzle.Sub(shot.To).Unit(), Key: key})
	}
}

// cueShows says how each cue sounds and, if it is seen, looks. The others show nothing here.
var cueShows = map[rules.CueKind]struct {
	sound  sound.Effect
	seen   bool
	effect render.EffectKind
}{
	rules.Jumped:     {sound: sound.Jump},
	rules.Landed:     {sound: sound.Land},
	rules.Bounced:    {sound: sound.Bounce},
	rules.DoorOpened: {sound: sound.Door},
	rules.DryFired:   {sound: sound.Bounce},
	rules.Dashed:     {sound.Dash, true, render.Dash},
	rules.Spawned:    {sound.Teleport, true, render.Teleport},
	rules.Teleported: {sound.Teleport, true, render.Teleport},
	rules.Launched:   {sound.Pad, true, render.Burst},
	rules.TookAmmo:   {sound.Pickup, true, render.Burst},
	rules.TookHealth: {sound.Pickup, true, render.Burst},
	rules.Shoved:     {sound.Dash, true, render.Burst},
}

func (s *Stage) showCue(v *hindcast.View, kind rules.CueKind, cue rules.Cue, key uint64) {
	switch kind {
	case rules.RoundBegan, rules.RoundEnded:
		s.sounds.Play(sound.Round)
	case rules.Shoved:
		s.edit(0, func(a *actor) { a.shotAt = s.Scene.Seconds })
	case rules.Bounced, rules.DoorOpened:
		cue.Who = 0 // heard from where it is, whoever caused it
	}
	show, ok := cueShows[kind]
	if !ok {
		return
	}
	s.sound(show.sound, cue.Who, cue.At)
	// A column of light around the camera would only blind its player.
	if show.seen && (show.effect != render.Teleport || !s.inside || !s.follows(cue.Who)) {
		_, p := s.arena.Players.OwnedBy(v, cue.Who)
		s.effects.Trigger(render.Effect{Kind: show.effect, Pos: cue.At, Dir: p.Gait.WithZ(0).Unit(), Key: key})
	}
}
