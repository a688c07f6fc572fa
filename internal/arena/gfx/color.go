package gfx

// Color is an sRGB colour with straight alpha, each part from 0 to 1.
type Color struct{ R, G, B, A float32 }

// Hex returns the opaque colour 0xRRGGBB.
func Hex(rgb uint32) Color {
	return Color{float32(rgb>>16&255) / 255, float32(rgb>>8&255) / 255, float32(rgb&255) / 255, 1}
}

// Fade multiplies the alpha by a.
func (c Color) Fade(a float32) Color {
	c.A *= a
	return c
}

// Mix goes from c at t = 0 to d at t = 1.
func (c Color) Mix(d Color, t float32) Color {
	return Color{c.R + (d.R-c.R)*t, c.G + (d.G-c.G)*t, c.B + (d.B-c.B)*t, c.A + (d.A-c.A)*t}
}
