package render

import (
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
)

// CorpseSeconds is how long the dead stay in sight.
const CorpseSeconds = 4.0

const (
	fallSeconds = 0.75
	// detailMetres is the remoteness beyond which small parts are left out.
	detailMetres = 24
)

var (
	white    = hex(0xffffff)
	suit     = paint{color: hex(0x353b48), gloss: 0.3, rim: 0.35}
	plate    = paint{color: hex(0xd9dde4), gloss: 0.7, rim: 0.15}
	gunmetal = metal(0x30353f)
	steel    = metal(0x8a93a3)
	rubber   = matte(0x1b1d23)
)

func armour(color vec) paint { return paint{color: color, gloss: 0.8, rim: 0.6} }

// flashed is p lit up by a hit.
func (p paint) flashed(sinceHurt float64) paint {
	k := fading(sinceHurt, 0.18)
	p.color, p.glow = p.color.Lerp(white, 0.6*k), max(p.glow, float32(0.5*k))
	return p
}

// ground returns the floor under a point, and darkens it as a body of that radius would.
func (r *Renderer) ground(under vec, radius float64) vec {
	movers := r.scene.Map.Movers(r.scene.LiftSeconds, r.scene.DoorOpenness)
	ray := geom.Ray{From: under.AddScaled(zenith, 0.3), Dir: vec{Z: -1}}
	hit, ok := r.scene.Map.Trace(ray, 50, movers[:])
	if !ok || hit.Dist == 0 {
		return under
	}
	r.sprites.sprite(blotSprite, ray.At(hit.Dist), hit.Normal, radius, 0, tint{alpha: 0.45 * (1 - progress(hit.Dist, 0.3, 4))})
	return ray.At(hit.Dist)
}

// inPicture reports whether a body or its shadow may be seen.
func (r *Renderer) inPicture(bounds geom.Sphere) bool {
	if r.tier.rich {
		bounds.Radius += 2.5
	}
	return r.view.sees(bounds.Center, bounds.Radius+0.8)
}

func (r *Renderer) addPlayer(p *Player) {
	if p.SinceDeath >= CorpseSeconds || !r.inPicture(p.Pose.Bounds()) {
		return
	}
	pose, color := p.Pose, colorOf(p.Color)
	floor := r.ground(pose.Pos, 0.65*(1-progress(p.SinceDeath, 0, fallSeconds)))
	detailed := r.remoteness(pose.Pos) < detailMetres
	if p.SinceDeath > 0 {
		bones, stance := collapse(pose, floor, p.SinceDeath)
		r.addFigure(&bones, stance, stance, color.Scale(1-0.35*progress(p.SinceDeath, 0, 1.5)), p, detailed)
		return
	}
	bones, gun := pose.Figure(), pose.Gun()
	gaze := facing(vec{}, geom.Angles{Yaw: pose.Aim.Yaw, Pitch: pose.Aim.Pitch * 0.7})
	r.addFigure(&bones, facing(vec{}, geom.Angles{Yaw: pose.Aim.Yaw}), gaze, color, p, detailed)
	f := facing(gun.A, pose.Aim).moved(-0.05*fading(p.SinceShot, 0.15), 0, 0)
	r.addWeapon(f, p.Weapon, color, detailed)
	r.addMuzzleFlash(f, p.Weapon, p.SinceShot)
}

// collapse returns the bones of a body that buckles, falls on its back, and at
// last sinks away; and the way that its trunk faces.
func collapse(pose body.Pose, floor vec, seconds float64) (body.Figure, frame) {
	t := progress(seconds, 0, fallSeconds)
	pose.Pos.Z = max(floor.Z, pose.Pos.Z-10*seconds*seconds)
	pose.Crouch = geom.Lerp(pose.Crouch, 0.06, t) + 0.6*geom.Sin(180*t)
	pose.Speed *= 1 - t
	bones, stood := pose.Figure(), facing(pose.Pos, geom.Angles{Yaw: pose.Aim.Yaw})
	for i, first := range [...]int{body.LeftUpperArm, body.RightUpperArm} {
		side := float64(1 - 2*i)
		upper := &bones[first]
		fore := &bones[first+1]
		elbow := upper.A.Add(stood.dir(-0.05, side*0.27, side*0.04-0.08))
		upper.B = upper.B.Lerp(elbow, t)
		fore.A, fore.B = upper.B, fore.B.Lerp(elbow.Add(stood.dir(-0.04, side*0.16, side*0.24)), t)
	}
	bounce := 5 * geom.Sin(180*progress(seconds, fallSeconds, fallSeconds+0.22))
	fallen := stood.moved(0.55*t, 0, 0.17*t-0.55*progress(seconds, CorpseSeconds-1, CorpseSeconds)).pitched(89*t*t - bounce)
	move := func(p vec) vec {
		d := p.Sub(stood.origin)
		return fallen.at(d.Dot(stood.x), d.Dot(stood.y), d.Dot(stood.z))
	}
	for i := range bones {
		bones[i].A, bones[i].B = move(bones[i].A), move(bones[i].B)
	}
	return bones, fallen
}

// addFigure draws the hitbox itself, and over it armour that stands out from it by a few centimetres.
func (r *Renderer) addFigure(bones *body.Figure, stance, gaze frame, color vec, p *Player, detailed bool) {
	team := armour(color).flashed(p.SinceHurt)
	dark := suit.flashed(p.SinceHurt)
	pale := plate.flashed(p.SinceHurt)
	visor := lamp(color.Lerp(white, 0.45))
	if p.SinceDeath > 0.3 {
		visor = gunmetal
	}
	for i, b := range bones {
		coat := dark
		switch i {
		case body.Skull:
			coat = pale
		case body.Shoulders, body.LeftForearm, body.RightForearm:
			coat = team
		case body.Chest, body.LeftShin, body.RightShin:
			if !detailed {
				coat = team
			}
		}
		r.capsule(b.A, b.B, b.Radius, coat)
	}
	gaze.origin = bones[body.Skull].A.Lerp(bones[body.Skull].B, 0.5)
	r.box(gaze, 0.085, 0, 0.012, 0.058, 0.088, 0.024, visor)
	if !detailed {
		return
	}
	r.box(gaze, 0.06, 0, 0.008, 0.074, 0.108, 0.048, rubber)
	r.box(gaze, 0.075, 0, -0.085, 0.055, 0.06, 0.04, gunmetal)
	r.box(gaze, -0.01, 0, 0.1, 0.115, 0.035, 0.06, team)
	r.box(gaze, -0.015, 0, -0.01, 0.05, 0.142, 0.05, team)

	chest := upright(bones[body.Chest].B, bones[body.Chest].B.Sub(bones[body.Chest].A), stance.x)
	r.box(chest, 0.045, 0, -0.02, 0.155, 0.185, 0.135, team)
	r.box(chest, 0.185, 0, 0.01, 0.025, 0.1, 0.06, pale)
	r.box(chest, 0.205, 0, 0.01, 0.01, 0.055, 0.014, visor)
	r.box(chest, -0.155, 0, -0.03, 0.075, 0.14, 0.17, pale)
	r.box(chest, -0.225, 0, -0.03, 0.012, 0.03, 0.12, visor)
	chest.origin = bones[body.Hips].A.Lerp(bones[body.Hips].B, 0.5)
	r.box(chest, 0.01, 0, 0.085, 0.175, 0.19, 0.035, steel)

	limb := func(i int) frame { return upright(bones[i].A, bones[i].A.Sub(bones[i].B), stance.x) }
	for _, i := range [...]int{body.LeftUpperArm, body.RightUpperArm} {
		r.box(limb(i), 0, 0, -0.005, 0.105, 0.105, 0.1, pale)
		r.capsule(bones[i+1].B, bones[i+1].B, 0.062, rubber)
	}
	for _, i := range [...]int{body.LeftThigh, body.RightThigh} {
		r.box(limb(i), 0.035, 0, -0.19, 0.078, 0.088, 0.125, team)
		r.box(limb(i+1), 0.05, 0, 0, 0.058, 0.066, 0.065, pale)
		r.box(limb(i+1), 0.015, 0, -0.23, 0.075, 0.078, 0.14, team)
		r.box(upright(bones[i+2].A, stance.z, stance.x), 0.08, 0, -0.015, 0.145, 0.07, 0.05, pale)
	}
}

func (r *Renderer) addMonster(m *Monster) {
	if m.SinceDeath >= CorpseSeconds || !r.inPicture(m.Pose.Bounds()) {
		return
	}
	pose, red := m.Pose, hex(0xff3b2a)
	r.ground(pose.Pos, 1.4*(1-progress(m.SinceDeath, CorpseSeconds-1, CorpseSeconds)))
	glow := lamp(red)
	if m.SinceDeath > 0 {
		t := square(progress(m.SinceDeath, 0, fallSeconds))
		pose.Pos.Z -= 1.2*t + 1.4*progress(m.SinceDeath, CorpseSeconds-1, CorpseSeconds)
		pose.Aim = geom.Angles{Yaw: pose.Aim.Yaw + 70*t, Pitch: geom.Lerp(pose.Aim.Pitch, -22, t)}
		pose.Phase = 0
		glow = rubber
	}
	bones, f := pose.Figure(), facing(pose.Center(), pose.Aim)
	hull, trim := armour(hex(0x463f58)).flashed(m.SinceHurt), armour(hex(0xc4372e)).flashed(m.SinceHurt)
	for i, b := range bones {
		coat := hull
		switch i {
		case body.MonsterEye:
			coat = glow
		case body.MonsterLeftClaw, body.MonsterRightClaw:
			coat = steel
		case body.MonsterLeftPod, body.MonsterRightPod:
			coat = trim
			pod := f
			pod.origin = b.A
			r.tube(pod, 0.2, 0.45, 0, 0, 0.215, gunmetal)
			r.tube(pod, -0.22, 0, 0, 0, 0.12, glow)
			r.tube(pod, 0.7, 0.95, 0, 0, 0.06, gunmetal)
			r.spot(glowSprite, pod.at(-0.3, 0, 0), 0.5, 0, shine(hex(0xff7a3a), float64(glow.glow)))
		}
		r.capsule(b.A, b.B, b.Radius, coat)
	}
	r.tube(f, 0.42, 0.64, 0, 0, 0.33, gunmetal)
	r.box(f, 0.85, 0, 0, 0.02, 0.03, 0.13, rubber)
	for i := range 3 {
		rib := f.moved(0.2-0.3*float64(i), 0, 0)
		r.box(rib.pitched(-18), -0.08, 0, 0.46, 0.2, 0.2, 0.05, trim)
		r.tube(rib, -0.06, -0.035, 0, 0, 0.485-0.01*float64(i), glow)
	}
	flare := float64(glow.glow) * (0.6 + 1.5*fading(m.SinceShot, 0.25))
	r.spot(glowSprite, pose.Eye(), 0.9, 0, shine(red, flare))
	r.addLight(f.at(1.1, 0, -0.3), red, flare, 4)
}
