// What the Go side answers. Its types have the same names, and say what each field means.

export type Point = [number, number, number];

export interface Info {
	game: string;
	version: string;
	format: number;
	tick_rate: number;
	first_tick: number;
	ticks: number;
	complete: boolean;
	kinds: string[];
	name: string;
	live: boolean;
	fog: boolean;
	withheld: { field: string; to: string }[][];
}

export interface Mark {
	id: number;
	kind: number;
	owner: number;
	at?: Point;
	aim?: [number, number];
}

export interface Shape {
	points: [number, number][];
	radius: number;
	color: string;
	label: string;
}

export interface Scene {
	marks: Mark[];
	shapes: Shape[];
	counts: number[];
}

export interface Instant {
	tick: number;
	first: number;
	last: number;
	players: { id: number; name: string }[];
	truth: Scene;
	screen?: Scene;
	behindMs: number;
	fields: { name: string; truth: string; screen?: string }[];
}

export interface Shot {
	tick: number;
	number: number;
	who: number;
	name: string;
	cause: string;
	ageMs: number;
	depthMs: number;
	inexact: string;
	present: boolean;
}

export interface News {
	tick: number;
	type: string;
	values: string;
}

export interface Stretch {
	from: number;
	to: number;
	ticks: number[];
	lines: number[][];
	shots: Shot[];
	news: News[];
}

export interface ShotDetail {
	shot: Shot;
	seen: Mark[];
	judged: Mark[];
	real: Mark[];
	path: Point[];
	changes: { id: number; text: string }[];
	events: News[];
}

interface Answers {
	rooms: string[];
	info: Info;
	instant: Instant;
	stretch: Stretch;
	shot: ShotDetail;
	next: { tick: number; shot?: Shot; atEnd: boolean };
}

export type Question = Record<string, string | number>;

export async function ask<Name extends keyof Answers>(name: Name, question: Question): Promise<Answers[Name]> {
	const query = new URLSearchParams(Object.entries(question).map(([key, value]) => [key, String(value)]));
	const response = await fetch(`${name}?${query}`).catch(() => {
		throw new Error("the command that serves this page has stopped");
	});
	if (!response.ok) {
		throw new Error((await response.text()).trim());
	}
	return response.json();
}

/** Returns a function that runs a job, or if that is running has it run once more, so that the last wish wins. */
export function oneAtATime(job: () => Promise<void>, failed: (error: unknown) => void): () => void {
	let running = false;
	let wanted = false;
	const drain = async () => {
		running = true;
		while (wanted) {
			wanted = false;
			await job().catch(failed);
		}
		running = false;
	};
	return () => {
		wanted = true;
		if (!running) {
			void drain();
		}
	};
}
