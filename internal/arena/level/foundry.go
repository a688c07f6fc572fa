package level

// foundry is a steel works at dusk. A red deck in the west faces a cyan one in
// the east, joined by a catwalk through the furnace. The store to the north has
// the door, and the monster roams the yard to the south.
func foundry() *Map {
	b := builder{Map: &Map{Name: "Foundry", Sky: Sky{
		Sun:      at(0.55, -0.65, 0.5).Unit(),
		SunColor: rgb(0xffc08a), Ambient: rgb(0x7f84b3), Zenith: rgb(0x232a5e), Horizon: rgb(0xf2976a),
	}}}
	var (
		ground, grating, steel = matte(0x70747d, Tiles), matte(0x9aa1ab, Panels), matte(0x7d8696, Panels)
		brick, rust, teal      = matte(0x8a6a62, Bricks), matte(0xb0483a, Panels), matte(0x2f8799, Panels)
		red, cyan, fire, lime  = glow(0xff4a4a), glow(0x39e1ff), glow(0xff9a2e), glow(0xa6f04a)
		olive                  = matte(0x76854f, Panels)
	)
	b.yard(28, 23, 8, ground, brick, [4]Material{cyan, lime, red, fire})

	// The furnace: a platform on four legs, under a hood and a chimney.
	b.deck(span(-5, 5, -5, 5, 3.375, 4), steel, grating, fire)
	b.banded(post(at(0, 0, 0), 1.25, 3.375), machine, fire)
	b.decor(span(-1.3, 1.3, -0.75, 0.75, 0.5, 2), fire)
	b.decor(span(-0.75, 0.75, -1.3, 1.3, 0.5, 2), fire)
	b.banded(span(-5.5, 5.5, -5.5, 5.5, 9, 9.75), steel, fire)
	b.pillar(at(0, 0, 9.75), 1.75, 9, brick, fire)
	b.decor(post(at(0, 0, 8.85), 1.5, 0.15), fire)
	b.decor(post(at(0, 0, 18.75), 2.1, 0.5), machine)
	b.crate(at(0, 0, 4), 0.75, 1.25, steel)

	for _, side := range [2]struct {
		turned      bool
		paint, trim Material
	}{{true, rust, red}, {false, teal, cyan}} {
		b.turned = side.turned
		b.pillar(at(4.5, 4.5, 0), 0.625, 9, steel, fire)
		b.pillar(at(4.5, -4.5, 0), 0.625, 9, steel, fire)

		// A deck with a gate, its catwalk, a ramp and a flight of steps.
		b.deck(span(20, 28, -9, 9, 0, 4), side.paint, grating, side.trim)
		b.banded(span(5, 20, -1.75, 1.75, 3.5, 4), grating, side.trim)
		b.pillar(at(12.5, 0, 0), 0.5, 3.5, steel, side.trim)
		b.pillar(at(20.75, 3, 4), 0.5, 5, side.paint, side.trim)
		b.pillar(at(20.75, -3, 4), 0.5, 5, side.paint, side.trim)
		b.banded(span(20, 21.5, -4, 4, 9, 10), side.paint, side.trim)
		b.solid(span(20, 20.5, 4.5, 9, 4, 5.125), side.paint)
		b.ramp(span(24, 28, 9, 18, 0, 4), south, grating)
		b.ramp(span(24, 28, -15, -9, 1.5, 4), north, grating)
		b.banded(span(24, 28, -19, -9, 0, 1.5), side.paint, side.trim)
		for i := 1.0; i <= 3; i++ {
			b.solid(span(21+i-1, 21+i, -19, -15, 0, i*0.375), grating)
		}
		b.decor(span(27.94, 28, -1.5, 1.5, 4.5, 6.5), side.trim)

		// Freight for cover.
		b.banded(span(11, 17, 9, 11.5, 0, 2.625), side.paint, machine)
		b.crate(at(10.25, 10.25, 0), 0.625, 1, olive)
		b.banded(span(12, 14.5, -17, -11, 0, 2.625), steel, side.trim)
		b.crate(at(17, 18, 0), 1, 2, olive)
		b.banded(span(8.5, 9.25, -8, -4.5, 0, 1.25), steel, machine)

		b.pickup(Health, at(25.5, 5, 4))
		b.pickup(Ammo, at(16, 0, 0))
		b.pickup(Ammo, at(18, -20, 0))
	}

	// North: the store, open to the sky between its beams and at both ends.
	for _, side := range [2]float64{-1, 1} {
		b.solid(span(side*1.5, side*9, 14, 15, 0, 4.5), olive)
		b.solid(span(side*8, side*9, 15, 19, 0, 4.5), olive)
		b.decor(span(side*2.5, side*8, 13.95, 14, 3.6, 3.8), lime)
		b.decor(span(side*4, side*4.5, 15, 23, 4, 4.4), machine)
	}
	b.solid(span(-1.5, 1.5, 14, 15, 3, 4.5), olive)
	b.door(at(0, 14.5, 0))
	b.teleporter(at(0, 22.25, 0), at(-25, 0, 4), 0)
	b.lift(at(18.5, -6.5, 0), at(22, -6.5, 4))
	b.pad(at(0, -11.5, 0), at(0, -3, 4), 6.25)

	b.Monster = Monster{at(0, -17.5, 0), span(-8, 8, -21, -14.5, 0, 4)}
	b.pickup(Health, at(-5, 18.5, 0))
	b.pickup(Ammo, at(5, 18.5, 0))
	b.pickup(Health, at(0, -3, 0))
	b.pickup(Ammo, at(0, 3, 4))
	return b.finish()
}
