package level

// citadel is a sandstone court by day. A keep with a beacon stands in the
// middle, with a blue gallery to the north, a green arcade to the west, an
// orange vault to the south and a rose terrace to the east.
func citadel() *Map {
	b := builder{Map: &Map{Name: "Citadel", Sky: Sky{
		Sun:      at(-0.45, -0.55, 0.7).Unit(),
		SunColor: rgb(0xfff1d6), Ambient: rgb(0x8496b5), Zenith: rgb(0x2f6fd0), Horizon: rgb(0xcfe2f2),
	}}}
	var (
		ground, paving          = matte(0x9a917f, Tiles), matte(0xc4bba5, Tiles)
		stone, pale, wood       = matte(0xc2a178, Bricks), matte(0xe0d5bd, Bricks), matte(0x9a6b3f, Panels)
		blue, green, orange     = glow(0x3fa9ff), glow(0x4be38a), glow(0xff8a2b)
		rose, white             = glow(0xff5c93), glow(0xfff4cf)
		slate, moss, clay, plum = matte(0x5b7ba3, Bricks), matte(0x6f9474, Bricks), matte(0xb8663f, Bricks), matte(0xa8667a, Bricks)
	)
	b.yard(26, 26, 7, ground, stone, [4]Material{rose, blue, green, orange})

	// The keep, its tower, and a ramp on either side.
	b.deck(span(-6, 6, -6, 6, 0, 4), pale, paving, white)
	b.pillar(at(0, 0, 4), 1.25, 9, pale, white)
	b.solid(post(at(0, 0, 13), 1.75, 0.5), machine)
	b.decor(post(at(0, 0, 13.5), 0.9, 1.75), white)
	b.decor(post(at(0, 0, 15.25), 1.4, 0.35), machine)
	b.decor(post(at(0, 0, 15.6), 0.12, 3), machine)
	for _, b.turned = range [2]bool{true, false} {
		b.ramp(span(6, 15, -2, 2, 0, 4), west, paving)
		b.solid(span(3, 6, 5.5, 6, 4, 5.125), pale)
		b.solid(span(-6, -3, 5.5, 6, 4, 5.125), pale)
		b.banded(span(9, 13, 8.5, 9.25, 0, 1.25), pale, machine)
		b.crate(at(-11, 7, 0), 1, 2, wood)
		b.crate(at(-12.75, 7.25, 0), 0.625, 1, wood)
	}

	// North: the gallery, reached by a bridge from the keep, a ramp and the lift.
	b.deck(span(-16, 14, 20, 26, 0, 4), slate, paving, blue)
	b.ramp(span(14, 23, 22, 26, 0, 4), west, paving)
	b.banded(span(-2, 2, 6, 20, 3.5, 4), paving, blue)
	b.pillar(at(0, 13, 0), 0.75, 3.5, slate, blue)
	b.pillar(at(-3, 20.75, 4), 0.5, 4, slate, blue)
	b.pillar(at(3, 20.75, 4), 0.5, 4, slate, blue)
	b.banded(span(-4, 4, 20, 21.5, 8, 8.75), slate, blue)
	b.solid(span(6, 11, 20, 20.5, 4, 5.125), slate)
	b.solid(span(-9, -6, 20, 20.5, 4, 5.125), slate)
	b.lift(at(-13, 18.5, 0), at(-13, 22, 4))
	b.crate(at(19, 15, 0), 1.25, 2.5, wood)
	b.crate(at(8, 16, 0), 0.625, 1, wood)

	// West: the arcade, a long lane behind columns.
	for y := -15.0; y <= 15; y += 6 {
		b.pillar(at(-20, y, 0), 0.625, 4.5, moss, green)
		b.decor(span(-26, -20.75, y-0.25, y+0.25, 4.75, 5.25), wood)
		b.decor(span(-20.5, -19.5, y-1.25, y+1.25, 4.1, 4.5), moss)
	}
	b.banded(span(-20.75, -19.25, -16.5, 16.5, 4.5, 5.5), moss, green)
	b.crate(at(-24.75, 6, 0), 0.75, 1.25, wood)
	b.crate(at(-18, -21, 0), 1.25, 2.5, wood)

	// South: the vault, with the door in front, a gap in each side and the
	// teleporter at the back.
	for _, side := range [2]float64{-1, 1} {
		b.solid(span(side*1.5, side*8, -18, -17, 0, 4), clay)
		b.solid(span(side*7, side*8, -22, -18, 0, 4), clay)
		b.decor(span(side*3.5, side*4.5, -17, -16.95, 1, 3.25), orange)
		b.decor(span(side*6.95, side*7, -21.5, -18.5, 2.5, 2.7), orange)
	}
	b.solid(span(-1.5, 1.5, -18, -17, 3, 4), clay)
	b.banded(span(-8.5, 8.5, -26, -16.5, 4, 4.625), clay, orange)
	b.door(at(0, -17.5, 0))
	b.teleporter(at(0, -25.25, 0), at(0, 24, 4), 270)
	b.pad(at(-7, -13, 0), at(-1, -3.5, 4), 7.5)

	// East: the terrace, up a flight of steps, under an obelisk.
	b.deck(span(20, 26, -10, 8, 0, 1.5), plum, paving, rose)
	for i := 1.0; i <= 3; i++ {
		b.solid(span(17+i-1, 17+i, -8, -4, 0, i*0.375), paving)
	}
	b.ramp(span(22, 26, 8, 12, 0, 1.5), south, paving)
	b.pillar(at(23, 0, 1.5), 0.875, 7, plum, rose)
	b.decor(post(at(23, 0, 8.5), 0.5, 1), rose)
	b.solid(span(20, 20.5, 1, 6, 1.5, 2.625), plum)

	b.Monster = Monster{at(17, -18, 0), span(11.5, 23, -23, -13, 0, 4)}
	b.pickup(Health, at(4, -21, 0))
	b.pickup(Health, at(-23, 0, 0))
	b.pickup(Health, at(9, 23.5, 4))
	b.pickup(Health, at(23, -6, 1.5))
	b.pickup(Ammo, at(3.5, 0, 4))
	b.pickup(Ammo, at(-4, -21, 0))
	b.pickup(Ammo, at(-22, 22, 0))
	b.pickup(Ammo, at(0, 9, 0))
	b.pickup(Ammo, at(23, 17, 0))
	b.pickup(Ammo, at(-23, -22, 0))
	return b.finish()
}
