VARYING vec2 uv;
flat VARYING vec4 tint;
flat VARYING float kind; // a spriteKind, plus a seed

#ifndef FRAGMENT
layout(location=0) in vec4 Corner;
layout(location=1) in vec4 A; // w is the radius
layout(location=2) in vec4 B; // w is the kind
layout(location=3) in vec4 Tint;

void main() {
	uv = Corner.xy; tint = Tint; kind = B.w;
	vec3 p = A.xyz;
	if (kind < 4.) {
		// Drawn nearer and smaller, so that walls do not cut it.
		float metres = distance(p, Eye), angle = fract(kind) * 6.283;
		vec2 q = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * uv * A.w;
		p = mix(p + Right * q.x + Up * q.y, Eye, kind >= 2. && kind < 3. ? 0. : min(A.w / metres, .6));
		if (kind < 2.) tint *= smoothstep(.4, 1.6, metres / A.w);
	} else if (kind < 6.) {
		vec3 u = normalize(cross(B.xyz, abs(B.z) > .9 ? vec3(1, 0, 0) : vec3(0, 0, 1)));
		p += B.xyz * .015 + (u * uv.x + cross(B.xyz, u) * uv.y) * A.w;
	} else {
		p = uv.x < 0. ? A.xyz : B.xyz;
		vec3 side = cross(B.xyz - A.xyz, p - Eye);
		p += side / (length(side) + 1e-9) * uv.y * max(A.w, 1.7 * PixelAtAMetre * abs(dot(p - Eye, Forward)));
	}
	gl_Position = project(p);
}

#else
void main() {
	int k = int(kind);
	float r = length(uv), soft = max(1. - r, 0.), a = soft * soft, hot = 0.;
	if (k == 1) {
		vec2 p = uv * 2.2 + fract(kind) * 200.;
#ifdef RICH
		float lumps = .65 * smoothNoise(p) + .35 * noise(p * 2.6 - 260.);
#else
		float lumps = .5;
#endif
		a = smoothstep(0., .55, soft * (.3 + 1.2 * lumps) - .08);
		Out = vec4(tint.rgb * (.7 + .6 * lumps), tint.a) * a;
		return;
	} else if (k == 2) {
		float spikes = abs(uv.x * uv.y * (uv.x * uv.x - 3. * uv.y * uv.y)) / (r * r * r * r + 1e-6) * 1.4;
		a = smoothstep(0., .45, 1. - r * (1. + 1.5 * spikes)) + a * .6;
		hot = soft * soft * soft * 2.5;
	} else if (k == 3 || k == 5) {
		a = smoothstep(.6, .93, r) * smoothstep(0., .07, soft);
		a *= a;
	} else if (k == 4) {
		a = smoothstep(0., .8, soft);
	} else if (k == 6) {
		soft = 1. - abs(uv.y);
		a = soft * (.55 + .45 * uv.x);
		hot = a * a;
	} else if (k == 7) {
		a = min((1. - abs(uv.y)) * 2., 1.);
	}
	Out = tint * a + vec4(vec3(hot * tint.a * 2.), 0);
}
#endif
