package ui

import (
	"math"

	"github.com/hindcast/hindcast/internal/arena/gfx"
)

const (
	quadFloats = 20
	maxQuads   = 1 << 16
)

// The kinds of quad, as the shaders number them.
const (
	boxQuad = iota
	glyphQuad
	lineQuad
	vignetteQuad
)

// Shape is a box's corners or a line's ends. Detail is a glyph's place in the
// atlas, or else radius, stroke and softness.
const vertexShader = `
layout(location=0) in vec4 Corner;
layout(location=1) in vec4 Shape;
layout(location=2) in vec4 Detail;
layout(location=3) in vec4 Color;
layout(location=4) in vec4 Clip;
layout(location=5) in vec4 Kind;
uniform vec4 U[1];
out vec2 p;
flat out vec4 shape, detail, color;
flat out int kind;
void main() {
	kind = int(Kind.x);
	float pad = kind == 0 ? Detail.z : kind == 2 ? Detail.x + 1. : 0.;
	p = mix(min(Shape.xy, Shape.zw) - pad, max(Shape.xy, Shape.zw) + pad, Corner.xy);
	p = clamp(p, Clip.xy, Clip.zw);
	gl_Position = vec4(p * U[0].xy + vec2(-1, 1), 0, 1);
	if (kind == 1) p = (p - Shape.xy + Detail.xy) * U[0].z;
	shape = Shape; detail = Detail; color = vec4(Color.rgb, 1) * Color.a;
}`

const fragmentShader = `
uniform sampler2D Image;
in vec2 p;
flat in vec4 shape, detail, color;
flat in int kind;
out vec4 Out;
void main() {
	float cover;
	vec2 span = shape.zw - shape.xy, q = p - shape.xy;
	if (kind == 0) {
		q = abs(q - span * .5) - span * .5 + detail.x;
		float d = length(max(q, 0.)) + min(max(q.x, q.y), 0.) - detail.x;
		if (detail.y > 0.) d = abs(d + detail.y * .5) - detail.y * .5;
		cover = 1. - smoothstep(-detail.z, detail.z, d);
	} else if (kind == 1) {
		Out = color * textureLod(Image, p, 0.);
		return;
	} else if (kind == 2) {
		float t = clamp(dot(q, span) / max(dot(span, span), 1e-6), 0., 1.);
		cover = clamp(detail.x + .5 - length(q - span * t), 0., 1.);
	} else {
		cover = smoothstep(.25, .75, length(q / span - .5));
	}
	Out = color * cover;
}`

func round(x float32) float32 { return float32(math.Floor(float64(x) + 0.5)) }

// quad adds one instance, in pixels.
func (u *UI) quad(kind, x0, y0, x1, y1 float32, detail [3]float32, c gfx.Color) {
	if c.A <= 0 || len(u.quads) >= maxQuads*quadFloats {
		return
	}
	k, s := u.clip, u.scale
	u.quads = append(u.quads, x0, y0, x1, y1, detail[0], detail[1], detail[2], 0, c.R, c.G, c.B, min(c.A, 1),
		k.X*s, k.Y*s, (k.X+k.W)*s, (k.Y+k.H)*s, kind, 0, 0, 0)
}

func (u *UI) box(r Rect, radius, stroke, softness float32, c gfx.Color) {
	s := u.scale
	x0, y0 := round(r.X*s), round(r.Y*s)
	x1, y1 := round((r.X+r.W)*s), round((r.Y+r.H)*s)
	if x1 > x0 && y1 > y0 {
		u.quad(boxQuad, x0, y0, x1, y1, [3]float32{min(radius*s, (x1-x0)/2, (y1-y0)/2), stroke * s, max(softness*s, 0.5)}, c)
	}
}

// Fill draws a rectangle with corners of that radius.
func (u *UI) Fill(r Rect, radius float32, c gfx.Color) { u.box(r, radius, 0, 0, c) }

// Stroke draws the outline of a rectangle, inside it.
func (u *UI) Stroke(r Rect, radius, width float32, c gfx.Color) { u.box(r, radius, width, 0, c) }

// Circle draws a ring of that width, or a disc if the width is 0.
func (u *UI) Circle(at Point, radius, width float32, c gfx.Color) {
	u.box(Rect{at.X - radius, at.Y - radius, 2 * radius, 2 * radius}, radius, width, 0, c)
}

// Line draws a line with round ends.
func (u *UI) Line(a, b Point, width float32, c gfx.Color) {
	s := u.scale
	u.quad(lineQuad, a.X*s, a.Y*s, b.X*s, b.Y*s, [3]float32{width * s / 2}, c)
}

// Vignette tints the edges of r and leaves its middle clear, as when hurt.
func (u *UI) Vignette(r Rect, c gfx.Color) {
	s := u.scale
	u.quad(vignetteQuad, r.X*s, r.Y*s, (r.X+r.W)*s, (r.Y+r.H)*s, [3]float32{}, c)
}

// Panel draws a dark card and returns the area inside its padding.
func (u *UI) Panel(r Rect) Rect {
	u.Fill(r, panelRadius, Surface.Fade(0.9))
	u.Stroke(r, panelRadius, 1, outline)
	return r.Inset(Padding, Padding)
}

// Bar draws a gauge filled to a fraction from 0 to 1.
func (u *UI) Bar(r Rect, fraction float32, c gfx.Color) {
	u.Fill(r, r.H/2, hover)
	r.W *= unit(fraction)
	u.Fill(r, r.H/2, c)
}

// unit clamps x to between 0 and 1, taking NaN as 0.
func unit(x float32) float32 {
	if x > 0 {
		return min(x, 1)
	}
	return 0
}
