VARYING vec3 pos;
VARYING vec4 uv; // on the face in metres, and in the lightmap
flat VARYING vec3 normal;
flat VARYING vec4 material; // colour, and level.Pattern or -1 for a glow
flat VARYING vec4 sizes; // of the face, and cells to a metre

#ifndef FRAGMENT
layout(location=0) in vec4 Pos;
layout(location=1) in vec4 Normal;
layout(location=2) in vec4 Material;
layout(location=3) in vec4 Face;

void main() {
	pos = Pos.xyz; normal = Normal.xyz; material = Material;
	uv = vec4(Face.xy, Pos.w, Normal.w);
	// Cells are stretched to fit the face a whole number of times.
	vec2 cell = Material.w == 1. ? vec2(2) : Material.w == 2. ? vec2(1.2, .5) : Material.w == 3. ? vec2(1.5, 2) : vec2(1e3);
	sizes = vec4(Face.zw, max(floor(Face.zw / cell + .5), 1.) / Face.zw);
	gl_Position = project(pos);
}

#elif defined(SHADOW)
void main() { Out = vec4(1); }

#elif !defined(RICH)
void main() {
	vec2 at = uv.xy * sizes.zw, pixel = fwidth(at) + 1e-5;
	at.x += float(material.w == 2.) * fract(floor(at.y) * .5);
	vec2 seam = clamp((abs(fract(at) - .5) - .5) / pixel + 1., 0., 1.) * min(.02 * sizes.zw / pixel, 1.);
	float shade = .88 + .2 * fract(dot(floor(at), vec2(.618, .414))) - .6 * max(seam.x, seam.y);
	vec3 baked = textureLod(Image, uv.zw, 0.).rgb;
	vec3 light = baked * baked * 3. + SunRGB * (max(dot(normal, Sun), 0.) * sunlight(pos, normal)) + lamplight(pos, normal);
	vec3 c = material.rgb * mix(light * shade, vec3(1.8), float(material.w < 0.));
	Out = develop(mix(c, Horizon * .8, min(.0015 / gl_FragCoord.w, 1.)));
}

#else
// band is how much of a pixel lies within a width of a line that is d away.
float band(vec2 d, float width, vec2 pixel) {
	vec2 w = max(pixel, width), c = clamp((w - d) / pixel + .3, 0., 1.) * width / w;
	return max(c.x, c.y);
}

void main() {
	vec2 size = sizes.xy, pixel = fwidth(uv.xy) + 1e-5, edge = min(uv.xy, size - uv.xy);
	vec3 dir = pos - Eye;
	float metres = length(dir);
	dir /= metres;

	if (material.w < 0.) {
		// Thin trims have a hot core. Wide panels ripple behind louvres.
		float core = smoothstep(0., .09, min(edge.x, edge.y)), wide = step(.7, min(size.x, size.y));
		float ripple = smoothNoise(uv.xy * vec2(2.5, 1.2) - vec2(0, mod(Seconds, 200.) * 1.5));
		float louvre = band(vec2(9, abs(fract(uv.y * 5.) - .5) / 5.), .025, pixel);
		vec3 c = material.rgb * mix(1.3 + core, (.45 + 1.9 * ripple * ripple) * (1. - .6 * louvre), wide) + core * .1 * (1. - .7 * wide);
		Out = develop(c);
		return;
	}

	int pattern = int(material.w + .5);
	vec2 cell = 1. / sizes.zw, at = uv.xy * sizes.zw;
	if (pattern == 2) at.x += .5 * mod(floor(at.y), 2.);
	vec2 within = fract(at), seam = min(within, 1. - within) * cell;
	float lot = noise(floor(at) + floor(size * 3.) + .5);
	vec2 spread = uv.xy + size;

	float shade = .86 + .24 * lot;
	shade *= .86 + .28 * noise(spread * .6);
	shade *= 1. + (noise(spread * 5.) - .5) * .1 * max(1. - 5. * pixel.y, 0.) + (noise(mod(spread, 16.) * 30.) - .5) * .12 * max(1. - 30. * pixel.y, 0.);
	float inner = smoothstep(.03, .06, min(edge.x, edge.y));
	shade *= 1. - .5 * band(seam, .014, pixel) * inner;
	shade *= 1. + .16 * band(vec2(within.x, 1. - within.y) * cell, .05, pixel);
	shade *= 1. + .3 * band(edge, .03, pixel);
	float gloss = .1 + .15 * lot;
	if (pattern == 1) {
		shade *= 1. - .12 * mod(floor(at.x) + floor(at.y), 2.);
	} else if (pattern == 3) {
		float plate = smoothstep(.2, .2 + pixel.y + .015, min(seam.x, seam.y));
		shade *= 1.05 - .17 * plate - .45 * band(vec2(9, length(seam - .1)), .022, pixel.yy) * max(1. - 20. * pixel.y, 0.);
		gloss += .3;
	}

	vec3 baked = textureLod(Image, uv.zw, 0.).rgb;
	float facing = max(dot(normal, Sun), 0.), lit = sunlight(pos, normal) * min(facing * 8., 1.);
	vec3 c = material.rgb * shade * (baked * baked * 3. + SunRGB * facing * lit + lamplight(pos, normal));
	c += SunRGB * lit * gloss * shade * pow(max(dot(normal, normalize(Sun - dir)), 0.), 40.);
	Out = develop(fog(c, dir, metres));
}
#endif
