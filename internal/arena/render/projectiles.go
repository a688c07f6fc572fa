package render

const (
	maxTrails   = 128
	maxPuffs    = 1024
	puffMetres  = 0.3 // between the puffs of a trail
	puffSeconds = 0.9
	leapMetres  = 8 // a projectile that moves further in a frame leaves no trail there
)

var (
	grenadeGreen = hex(0x9dff4a)
	boltRed      = hex(0xff4060)
	smokeGrey    = hex(0xb9b6b4)
)

// trail is where a projectile last left a puff.
type trail struct {
	id   uint64
	at   vec
	seen bool
}

type puff struct {
	at   vec
	born float64
	kind ProjectileKind
	live bool
}

func (r *Renderer) addProjectiles() {
	e := &r.effects
	for _, p := range r.scene.Projectiles {
		e.extendTrail(p, r.seconds)
	}
	kept := e.trails[:0]
	for _, t := range e.trails {
		if t.seen {
			kept = append(kept, trail{id: t.id, at: t.at})
		}
	}
	e.trails = kept
	for i := range e.puffs {
		if p := &e.puffs[i]; p.live {
			t := (r.seconds - p.born) / puffSeconds
			p.live = t > -0.2 && t < 1
			if p.live {
				r.addPuff(p, max(t, 0), random(i))
			}
		}
	}
	for _, p := range r.scene.Projectiles {
		if p.Pos.Dist(r.view.origin) > 0.6 { // not while it is in the shooter's face
			r.addProjectile(p)
		}
	}
}

func (e *effects) extendTrail(p Projectile, now float64) {
	for i := range e.trails {
		t := &e.trails[i]
		if t.id != p.ID {
			continue
		}
		t.seen = true
		if !(t.at.Dist(p.Pos) < leapMetres) {
			t.at = p.Pos
		}
		for t.at.Dist(p.Pos) > puffMetres {
			t.at = t.at.AddScaled(p.Pos.Sub(t.at).Unit(), puffMetres)
			e.puffs[e.nextPuff] = puff{t.at, now - min(t.at.Dist(p.Pos)/(p.Vel.Len()+1), 0.2), p.Kind, true}
			e.nextPuff = (e.nextPuff + 1) % maxPuffs
		}
		return
	}
	if len(e.trails) < maxTrails {
		e.trails = append(e.trails, trail{p.ID, p.Pos, true})
	}
}

func (r *Renderer) addPuff(p *puff, t float64, seed random) {
	switch p.kind {
	case Rocket:
		at := p.at.AddScaled(seed.direction().Add(zenith), 0.25*t)
		near := progress(at.Dist(r.view.origin), 1, 4) // the shooter must still see the target
		r.spot(smokeSprite, at, 0.34+0.5*t, seed.next(), veil(flame.Lerp(smokeGrey, progress(t, 0, 0.14)), 0.6*square(1-t)*near))
	case Grenade:
		r.spot(glowSprite, p.at, 0.22*(1-t), 0, shine(grenadeGreen, square(1-t)))
	default:
		r.spot(glowSprite, p.at, 0.4*(1-t), 0, shine(boltRed, 1-progress(t, 0, 0.4)))
	}
}

func (r *Renderer) addProjectile(p Projectile) {
	f := upright(p.Pos, p.Vel, zenith).pitched(90)
	switch p.Kind {
	case Rocket:
		r.tube(f, -0.22, 0.1, 0, 0, 0.06, plate)
		r.capsule(f.at(0.08, 0, 0), f.at(0.16, 0, 0), 0.058, armour(hex(0xe0402e)))
		r.box(f, -0.18, 0, 0, 0.06, 0.12, 0.008, gunmetal)
		r.box(f, -0.18, 0, 0, 0.06, 0.008, 0.12, gunmetal)
		r.sprites.sprite(beamSprite, f.at(-1.1, 0, 0), f.at(-0.2, 0, 0), 0.1, 0, shine(flame, 1.5))
		r.spot(glowSprite, f.at(-0.3, 0, 0), 0.6, 0, shine(flame, 1.8))
		r.addLight(p.Pos, flame, 1.6, 5.5)
	case Grenade:
		r.capsule(f.at(-0.03, 0, 0), f.at(0.03, 0, 0), 0.09, gunmetal)
		r.tube(f, -0.02, 0.02, 0, 0, 0.096, lamp(grenadeGreen))
		r.spot(glowSprite, p.Pos, 0.45, 0, shine(grenadeGreen, 1-0.7*r.cycle(5, 0, 1)))
		r.addLight(p.Pos, grenadeGreen, 0.7, 2.5)
	default:
		r.capsule(p.Pos, p.Pos, 0.13, lamp(boltRed.Lerp(white, 0.4)))
		r.spot(glowSprite, p.Pos, 0.8, 0, shine(boltRed, 1.6))
		r.addLight(p.Pos, boltRed, 1.4, 4.5)
	}
}
