// RICH is undefined on the lower tiers. It is no uniform, because a software
// rasteriser pays for both sides of a branch.

// The layout of U is that of uniforms.go.
uniform vec4 U[24];
#define Eye U[7].xyz
#define Seconds U[7].w
#define Sun U[8].xyz
#define SunRGB U[9].rgb
#define Ambient U[10].rgb
#define Zenith U[11].rgb
#define Horizon U[12].rgb
#define Forward U[13].xyz
#define PixelAtAMetre U[13].w
#define Right U[14].xyz
#define Up U[15].xyz

vec3 toShadow(vec3 p) {
	vec4 q = vec4(p, 1);
	return vec3(dot(U[4], q), dot(U[5], q), dot(U[6], q));
}

#ifndef FRAGMENT
#define VARYING out

vec4 project(vec3 p) {
#ifdef SHADOW
	return vec4(toShadow(p) * 2. - 1., 1);
#else
	vec4 q = vec4(p, 1);
	return vec4(dot(U[0], q), dot(U[1], q), dot(U[2], q), dot(U[3], q));
#endif
}

#else
#define VARYING in
out vec4 Out;

#ifndef SHADOW
uniform sampler2D Image;

// noise has one random value at each whole p, for 512 each way.
float noise(vec2 p) { return textureLod(Image, p / 1024. + .5, 0.).a; }

float smoothNoise(vec2 p) {
	vec2 f = fract(p);
	return noise(floor(p) + .5 + f * f * (3. - 2. * f));
}

// develop rolls off the highlights and encodes for the screen.
vec4 develop(vec3 c) {
	c = c * (1.05 + .9 * c) / (1. + c * (.45 + .88 * c));
	return vec4(sqrt(c), 1);
}

vec3 haze(vec3 dir) {
	float toSun = max(dot(dir, Sun), 0.);
	return Horizon + SunRGB * .3 * toSun * toSun * toSun;
}
#endif

#ifdef LIT
uniform sampler2DShadow Shadow;

float sunlight(vec3 p, vec3 n) {
	vec3 s = toShadow(p + n * .07 + Sun * .04);
#ifndef RICH
	return textureLod(Shadow, s, 0.);
#else
	const vec3 d = vec3(.9, .35, 0) / 2048., e = vec3(-.35, .9, 0) / 2048.;
	return .25 * (textureLod(Shadow, s + d, 0.) + textureLod(Shadow, s - d, 0.) + textureLod(Shadow, s + e, 0.) + textureLod(Shadow, s - e, 0.));
#endif
}

vec3 lamp(vec4 place, vec4 color, vec3 p, vec3 n) {
	vec3 to = place.xyz - p;
	float d2 = dot(to, to) + 1e-4, fall = max(1. - d2 * place.w, 0.);
	return color.rgb * (fall * fall * fall * max(dot(n, to) * inversesqrt(d2) * .8 + .2, 0.));
}

vec3 lamplight(vec3 p, vec3 n) {
	vec3 sum = lamp(U[16], U[17], p, n);
#ifdef RICH
	sum += lamp(U[18], U[19], p, n) + lamp(U[20], U[21], p, n) + lamp(U[22], U[23], p, n);
#endif
	return sum;
}

vec3 fog(vec3 c, vec3 dir, float metres) { return mix(c, haze(dir) * .8, metres * metres / (metres * metres + 26000.)); }
#endif
#endif
