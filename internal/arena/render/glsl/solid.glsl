VARYING vec3 pos, normal;
flat VARYING vec4 paint; // colour, and glow or a ghost's alpha
flat VARYING vec2 finish; // gloss or a ghost's wire, and rim light
#ifdef GHOST
VARYING vec3 local;
#endif

#ifndef FRAGMENT
layout(location=0) in vec4 Corner;
layout(location=1) in vec4 Outward;
layout(location=2) in vec4 Normal;
layout(location=3) in vec4 Center; // w is the radius
layout(location=4) in vec4 X; // w is the half size
layout(location=5) in vec4 Y;
layout(location=6) in vec4 Z;
layout(location=7) in vec4 Paint;
layout(location=8) in vec4 Finish;

void main() {
	mat3 axes = mat3(X.xyz, Y.xyz, Z.xyz);
	vec3 p = Corner.xyz * vec3(X.w, Y.w, Z.w) + Outward.xyz * Center.w;
#ifdef GHOST
	local = p;
#endif
	pos = Center.xyz + axes * p; normal = axes * Normal.xyz;
	paint = Paint; finish = Finish.xy;
	gl_Position = project(pos);
}

#elif defined(SHADOW)
void main() { Out = vec4(1); }

#elif defined(GHOST)
void main() {
	float rim = 1. - abs(dot(normalize(normal), normalize(pos - Eye)));
	vec3 d = abs(vec3(local.xy, (fract(local.z * 7. + .5) - .5) / 7.)) / (fwidth(local) + 1e-6);
	float wire = 1. - smoothstep(.2, 1., min(d.x, min(d.y, d.z)));
	float a = finish.x > 0. ? max(.06 + .8 * wire, smoothstep(.55, .8, rim)) : .22 + .9 * rim * rim;
	Out = vec4(paint.rgb + .15 * rim, .85) * min(a, 1.) * paint.a * smoothstep(.3, .9, distance(pos, Eye));
}

#else
void main() {
	vec3 n = normalize(normal), dir = pos - Eye, albedo = paint.rgb * paint.rgb;
	float metres = length(dir);
	dir /= metres;
	float facing = max(dot(n, Sun), 0.), lit = sunlight(pos, n) * min(facing * 6., 1.);
	float head = max(-dot(n, dir), 0.), rim = (1. - head) * (1. - head) * (1. - head);
	vec3 ambient = mix(Ambient * .45 + SunRGB * .08, Ambient * 1.4, n.z * .5 + .5) + .12 * head;
	vec3 c = albedo * (ambient + SunRGB * facing * lit + lamplight(pos, n));
#ifdef RICH
	c += finish.x * (SunRGB * lit * .6 * pow(max(dot(n, normalize(Sun - dir)), 0.), 48.)
		+ mix(Horizon, Ambient, .6) * (.035 + .25 * rim) * smoothstep(-.3, .5, reflect(dir, n).z));
	c = fog(c, dir, metres);
#endif
	c += finish.y * (albedo * .18 + (albedo + .15) * rim);
	Out = develop(mix(c, albedo * 2.2 + .08, paint.a));
}
#endif
