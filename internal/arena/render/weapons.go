package render

import "github.com/hindcast/hindcast/geom"

// feel is how a weapon behaves when it fires.
type feel struct {
	kickMetres, kickDegrees, kickSeconds float64
	flashMetres                          float64
}

var feels = [...]feel{
	Rifle:           {0.035, 1.6, 0.11, 0.17},
	Shotgun:         {0.11, 9, 0.42, 0.28},
	RocketLauncher:  {0.13, 5, 0.5, 0.3},
	GrenadeLauncher: {0.07, 7, 0.35, 0.16},
}

func (w Weapon) feel() feel { return feels[min(w, GrenadeLauncher)] }

const muzzleX = 0.78

var flame = hex(0xffa63d)

// addWeapon builds a weapon along x, from the stock at 0 to the muzzle. The
// hands hold it at 0.17 and 0.38.
func (r *Renderer) addWeapon(f frame, w Weapon, color vec, detailed bool) {
	team, led := paint{color: color, gloss: 0.7}, lamp(color.Lerp(white, 0.2))
	if !detailed {
		r.box(f, 0.4, 0, 0, 0.38, 0.035, 0.05, gunmetal)
		return
	}
	r.box(f.moved(0.17, 0, -0.08).pitched(-15), 0, 0, 0, 0.022, 0.018, 0.06, rubber)
	switch w {
	case Rifle:
		r.box(f, 0.03, 0, -0.012, 0.08, 0.02, 0.04, rubber)
		r.box(f, 0.26, 0, 0, 0.16, 0.03, 0.042, gunmetal)
		r.box(f, 0.5, 0, 0.002, 0.12, 0.034, 0.036, plate)
		r.box(f, 0.27, 0, 0.004, 0.1, 0.034, 0.02, team)
		r.box(f, 0.5, 0, 0.008, 0.085, 0.0355, 0.005, led)
		r.box(f, 0.39, 0, 0.044, 0.22, 0.011, 0.007, rubber)
		for i := range 6 {
			r.box(f, 0.37+0.036*float64(i), 0, 0.051, 0.009, 0.014, 0.004, gunmetal)
		}
		r.box(f.moved(0.31, 0, -0.09).pitched(12), 0, 0, 0, 0.034, 0.018, 0.075, steel)
		r.tube(f, 0.22, 0.32, 0, 0.076, 0.021, gunmetal)
		r.tube(f, 0.218, 0.322, 0, 0.076, 0.014, lamp(color.Scale(0.7)))
		r.box(f, 0.27, 0, 0.054, 0.03, 0.012, 0.012, steel)
		r.box(f, 0.605, 0, 0.06, 0.008, 0.004, 0.022, gunmetal)
		r.tube(f, 0.6, 0.74, 0, 0.004, 0.012, steel)
		r.tube(f, 0.71, muzzleX, 0, 0.004, 0.019, gunmetal)
	case Shotgun:
		wood := matte(0x8a5330)
		r.box(f, 0.04, 0, -0.02, 0.1, 0.022, 0.04, wood)
		r.box(f, 0.24, 0, -0.002, 0.11, 0.042, 0.044, steel)
		r.box(f, 0.24, 0, 0.04, 0.085, 0.02, 0.01, team)
		r.box(f, 0.47, 0, -0.028, 0.11, 0.044, 0.026, wood)
		r.box(f, 0.55, 0, 0.036, 0.21, 0.006, 0.006, steel)
		r.box(f, 0.755, 0, 0.047, 0.006, 0.005, 0.007, led)
		r.box(f, 0.66, 0, 0.012, 0.012, 0.049, 0.028, team)
		for _, y := range [...]float64{-0.023, 0.023} {
			r.tube(f, 0.33, muzzleX, y, 0.014, 0.023, gunmetal)
		}
		for i := range 4 {
			shell := f.moved(0.19+0.03*float64(i), 0.05, 0).pitched(90)
			r.tube(shell, -0.03, 0.018, 0, 0, 0.011, matte(0xc8372d))
			r.tube(shell, 0.018, 0.03, 0, 0, 0.012, metal(0xe0b040))
		}
	case RocketLauncher:
		r.tube(f, -0.08, 0.7, 0, 0.02, 0.058, metal(0x566247))
		r.tube(f, 0.64, muzzleX, 0, 0.02, 0.074, gunmetal)
		r.tube(f, 0.615, 0.63, 0, 0.02, 0.064, lamp(flame))
		r.tube(f, muzzleX, muzzleX+0.002, 0, 0.02, 0.055, rubber)
		r.tube(f, 0.46, 0.54, 0, 0.02, 0.063, team)
		r.tube(f, 0.16, 0.24, 0, 0.02, 0.066, gunmetal)
		r.box(f, 0.34, 0, 0.078, 0.13, 0.022, 0.012, plate)
		r.box(f, 0.4, 0.075, 0.065, 0.04, 0.028, 0.024, gunmetal)
		r.box(f, 0.361, 0.075, 0.065, 0.003, 0.019, 0.015, led)
		r.box(f, 0.38, 0, -0.07, 0.02, 0.018, 0.05, rubber)
	default:
		r.box(f, 0.1, 0, -0.005, 0.14, 0.026, 0.036, gunmetal)
		r.box(f, 0.36, 0, 0.056, 0.17, 0.018, 0.012, team)
		r.tube(f, 0.42, 0.74, 0, 0.012, 0.038, gunmetal)
		r.tube(f, 0.7, muzzleX, 0, 0.012, 0.046, metal(0xe0a526))
		r.tube(f, 0.43, 0.45, 0, -0.025, 0.078, gunmetal)
		r.box(f, 0.56, 0, -0.03, 0.08, 0.036, 0.022, plate)
		r.box(f, 0.51, 0, 0.085, 0.004, 0.012, 0.022, steel)
		for i := range 6 {
			drum := f.moved(0, 0, -0.025).rolled(60 * float64(i))
			r.tube(drum, 0.28, 0.43, 0.05, 0, 0.027, steel)
			r.tube(drum, 0.274, 0.28, 0.05, 0, 0.016, lamp(grenadeGreen))
		}
	}
}

func (r *Renderer) addMuzzleFlash(f frame, w Weapon, sinceShot float64) {
	k := fading(sinceShot, 0.07)
	if k == 0 {
		return
	}
	size := w.feel().flashMetres * f.scale * (0.7 + 0.3*k)
	seed := random(r.seconds * 1000)
	at := f.at(muzzleX+0.06, 0, 0.01)
	r.spot(starSprite, at, size, seed.next(), shine(flame, 0.6+0.6*k))
	r.sprites.sprite(beamSprite, at.AddScaled(f.x, 2.2*size), at, size*0.3, 0, shine(flame, k))
	r.addLight(at.AddScaled(f.x, 0.3), flame, 1.3*k, 5)
}

// handsScale shrinks the first-person model toward the eye, where it looks the
// same but stays inside the player's hull and so out of walls.
const handsScale = 0.25

// handsState is what the first-person weapon remembers between frames.
type handsState struct {
	weapon       Weapon
	raised, pace float64
	aim, lag     geom.Angles
}

func (s *handsState) advance(h Hands, aim geom.Angles, seconds float64) {
	if h.Weapon != s.weapon || !h.Shown {
		s.weapon, s.raised = h.Weapon, 0
	}
	s.raised = min(s.raised+seconds/0.22, 1)
	keep := geom.Exp(-12 * seconds)
	s.pace = geom.Lerp(progress(h.Speed, 0, 7), s.pace, keep)
	turned := s.aim.To(aim)
	s.aim = aim
	s.lag = geom.Angles{Yaw: geom.Clamp(s.lag.Yaw*keep-turned.Yaw*0.1, -3, 3), Pitch: geom.Clamp(s.lag.Pitch*keep-turned.Pitch*0.1, -3, 3)}
}

const handsX, handsY, handsZ = 0.38, -0.31, -0.28

// Muzzle returns where the first-person weapon's muzzle appears from a camera:
// the place for the player's own tracers to start.
func (c Camera) Muzzle() geom.Vec3 {
	return facing(c.Pos, c.Aim).at(handsX+muzzleX, handsY+0.03, handsZ+0.03)
}

func (r *Renderer) addHands(h Hands) {
	s := &r.hands
	s.advance(h, r.scene.Camera.Aim, r.elapsed)
	if !h.Shown {
		return
	}
	feel, color := h.Weapon.feel(), colorOf(h.Color)
	kick := square(fading(h.SinceShot, feel.kickSeconds))
	low := max(square(1-s.raised), geom.Clamp(h.Lowered, 0, 1))
	sway := s.pace * 0.012 * geom.Sin(float64(h.Stride))
	bob := s.pace*0.007*geom.Cos(2*float64(h.Stride)) + 0.002*geom.Sin(100*r.seconds)
	f := r.view.frame
	f.scale = handsScale
	f = f.yawed(s.lag.Yaw).pitched(s.lag.Pitch).moved(handsX-kick*feel.kickMetres, handsY+sway, handsZ+bob-0.1*low)
	f = f.yawed(2.5 + 15*low).pitched(2 + kick*feel.kickDegrees - 24*low).rolled(-3)
	r.addWeapon(f, h.Weapon, color, true)
	r.addMuzzleFlash(f, h.Weapon, h.SinceShot)

	arm := func(hand, elbow vec) {
		r.capsule(hand, hand.Lerp(elbow, 0.1), 0.04*handsScale, rubber)
		r.capsule(hand, elbow, 0.033*handsScale, paint{color: suit.color, gloss: 0.3})
		cuff := upright(hand.Lerp(elbow, 0.55), hand.Sub(elbow), f.z)
		cuff.scale = handsScale
		r.box(cuff, 0, 0, 0, 0.042, 0.042, 0.12, paint{color: color, gloss: 0.7})
		r.box(cuff, 0.036, 0, 0.02, 0.012, 0.024, 0.07, plate)
	}
	arm(f.at(0.16, -0.005, -0.085), f.at(-0.2, -0.1, -0.2))
	arm(f.at(0.52, 0.012, -0.06), f.at(0.22, 0.26, -0.25))
}
