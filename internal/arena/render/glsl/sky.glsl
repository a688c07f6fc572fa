VARYING vec3 ray;

#ifndef FRAGMENT
layout(location=0) in vec4 Corner;

void main() {
	ray = Forward + Right * Corner.x * U[14].w + Up * Corner.y * U[15].w;
	gl_Position = vec4(Corner.xy, 1, 1);
}

#elif !defined(RICH)
void main() {
	vec3 dir = normalize(ray);
	float low = 1. - max(dir.z, 0.);
	low *= low;
	Out = develop(mix(Zenith, haze(dir), low * low) + SunRGB * clamp((dot(dir, Sun) - .9993) * 3e4, 0., 9.));
}

#else
void main() {
	vec3 dir = normalize(ray), mist = haze(dir);
	float up = max(dir.z, 0.), toSun = max(dot(dir, Sun), 0.), low = (1. - up) * (1. - up);
	vec3 c = mix(Zenith, mist, low * low);
	c += SunRGB * (.1 * pow(toSun, 12.) + .5 * pow(toSun, 220.) + 9. * smoothstep(.9993, .9996, toSun));

	vec2 p = dir.xy / (up + .22) * vec2(2.2, 2.8) + vec2(Seconds * .012, 0);
	float cloud = .55 * smoothNoise(p) + .27 * smoothNoise(p * 2.3 + 9.);
	cloud += .12 * smoothNoise(p * 5.1) + .06 * noise(p.yx * 9.);
	vec3 vapour = mix(mist * .7 + SunRGB * .55, Ambient * .9 + mist * .3, smoothstep(.58, .85, cloud));
	c = mix(c, vapour, smoothstep(.5, .72, cloud) * smoothstep(0., .2, up) * .85);

	// Two ranges of hills, which rise from the mist, show from high places.
	if (dir.z < .2) {
		vec2 around = normalize(dir.xy + 1e-5);
		float rough = .025 * noise(around * 19.) + .008 * noise(around * 60.);
		float far = .03 + .13 * noise(around * 5.) + rough, near = .08 * noise(around * 3.5 + 20.) + rough * .7;
		c = mix(c, mix(mist, Ambient, .5 * smoothstep(-.05, .15, dir.z)), 1. - smoothstep(-.002, 0., dir.z - far));
		c = mix(c, mix(mist * .7, Ambient * .6, .35 + .4 * smoothstep(-.15, .08, dir.z)), 1. - smoothstep(-.002, 0., dir.z - near));
	}
	Out = develop(c) + (noise(mod(gl_FragCoord.xy, 256.)) - .5) / 200.; // dithered
}
#endif
