import type { Mark, Point, Shape, Shot, ShotDetail } from "./api.ts";
import { Camera } from "./camera.ts";
import { canvas, element, offer, row, select, text } from "./dom.ts";
import type { Names } from "./names.ts";
import { forward, Plot } from "./plot.ts";

const seenColor = "#0072b2";
const judgedColor = "#d55e00";
const realColor = "#59616c";
const mostTargets = 5;
/** In pixels: longer than any plot. */
const lineOfFire = 5000;

const nameOf = (shot: Shot) => `${shot.tick}.${shot.number}`;
const minus = (a: Point, b: Point): Point => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const dot = (a: Point, b: Point) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const placeIn = (marks: Mark[], id: number) => marks.find((mark) => mark.id === id)?.at;

function shooterOf({ judged, shot }: ShotDetail): Mark | undefined {
	const own = judged.filter((mark) => mark.owner === shot.who && shot.who !== 0);
	return own.find((mark) => mark.aim) ?? own[0];
}

/** Where a shot came from, and which way it went if the recording can tell. */
function lineOf(detail: ShotDetail): { from?: Point | undefined; along?: Point } {
	const [first, second] = detail.path;
	if (first && second && Math.hypot(...minus(second, first)) > 0) {
		const step = minus(second, first);
		return { from: first, along: step.map((v) => v / Math.hypot(...step)) as Point };
	}
	const shooter = shooterOf(detail);
	return shooter?.aim ? { from: shooter.at, along: forward(shooter.aim) } : { from: first ?? shooter?.at };
}

/** The entities that the shot most likely concerned: those nearest its line, or without one nearest its start. */
function targetsOf(detail: ShotDetail): Mark[] {
	const { from, along } = lineOf(detail);
	const miss = (mark: Mark) => {
		const to = minus(placeIn(detail.seen, mark.id) ?? mark.at ?? [0, 0, 0], from ?? [0, 0, 0]);
		const ahead = along ? Math.max(dot(to, along), 0) : 0;
		return dot(to, to) - ahead * ahead;
	};
	const others = detail.judged.filter((mark) => mark.owner !== detail.shot.who);
	return others.sort((a, b) => miss(a) - miss(b)).slice(0, mostTargets);
}

/** Shots is the list of those near the playhead, and the chosen one as seen, judged and real. */
export class Shots {
	private readonly camera = new Camera();
	private readonly plot = new Plot(canvas("shot-plot"), this.camera, () => this.draw());
	private listed: Shot[] = [];
	private detail: ShotDetail | undefined;
	private chosen = "";
	private shapes: Shape[] = [];

	constructor(
		private readonly names: Names,
		choose: (shot: Shot) => void,
	) {
		select("shots").addEventListener("change", () => {
			const shot = this.listed.find((s) => nameOf(s) === select("shots").value);
			if (shot) {
				choose(shot);
			}
		});
		select("plane").addEventListener("change", () => this.fit());
	}

	/** Marks a shot in the list, ahead of its detail. */
	mark(shot: Shot): void {
		this.chosen = nameOf(shot);
		this.list(this.listed);
	}

	/** The listed shot before or after the chosen one, if it is of the same tick. */
	neighbour(tick: number, step: number): Shot | undefined {
		const i = this.listed.findIndex((shot) => nameOf(shot) === this.chosen && shot.tick === tick);
		const next = i < 0 ? undefined : this.listed[i + step];
		return next?.tick === tick ? next : undefined;
	}

	list(shots: Shot[]): void {
		this.listed = shots;
		const choices = shots.map((shot) => ({
			value: nameOf(shot),
			label: `${this.names.time(shot.tick)}  ${this.who(shot)}: ${shot.cause}${shot.inexact ? " (inexact)" : ""}`,
		}));
		offer(select("shots"), choices.length > 0 ? choices : [{ value: "none", label: "None near this time" }], this.chosen);
	}

	private who(shot: Shot): string {
		return shot.name || (shot.who === 0 ? "A bot" : this.names.player(shot.who));
	}

	/** Gives the plot the game's own picture, if it is of the shot's tick. */
	setShapes(tick: number, shapes: Shape[]): void {
		if (this.chosen.startsWith(`${tick}.`)) {
			this.shapes = shapes;
			this.draw();
		}
	}

	show(detail: ShotDetail): void {
		this.detail = detail;
		text("verdict").textContent = this.verdict(detail);
		text("shot").hidden = false;
		const flat = [...detail.judged, ...detail.real].every((mark) => mark.at?.[2] === 0);
		const spell = (at: Point | undefined) =>
			at
				?.slice(0, flat ? 2 : 3)
				.map((v) => v.toFixed(2))
				.join(", ") ?? "absent";
		const rows = targetsOf(detail).map((mark) => {
			const changes = detail.changes.filter((change) => change.id === mark.id).map((change) => change.text);
			const places = [detail.seen, detail.judged, detail.real].map((marks) => spell(placeIn(marks, mark.id)));
			return row(this.names.entity(mark), ...places, changes.join("; "));
		});
		text("targets").replaceChildren(...rows);
		text("shot-events").replaceChildren(...detail.events.map((event) => element("li", "", `${event.type}: ${event.values}`)));
		this.fit();
	}

	private verdict({ shot, path }: ShotDetail): string {
		const what = `${this.who(shot)}: ${shot.cause}, at tick ${shot.tick}.`;
		const depth = `${shot.depthMs.toFixed(0)} ms`;
		if (path.length > 0) {
			return `${what} It began ${depth} in the past, and the server flew it up to the present.`;
		}
		if (shot.present) {
			return `${what} A bot, or a player who has dropped, sees the present, so nothing was rewound.`;
		}
		if (shot.inexact) {
			return `${what} Their view was ${shot.ageMs.toFixed(0)} ms old and the server went back ${depth}: ${shot.inexact}.`;
		}
		return `${what} The server went back ${depth}, and judged the very picture that they drew.`;
	}

	private fit(): void {
		if (!this.detail) {
			return;
		}
		const { seen, judged, real, path } = this.detail;
		const ids = [shooterOf(this.detail), targetsOf(this.detail)[0]].flatMap((mark) => (mark ? [mark.id] : []));
		const places = [...seen, ...judged, ...real].flatMap((mark) => (mark.at && ids.includes(mark.id) ? [mark.at] : []));
		this.camera.plane = select("plane").value;
		this.camera.reset();
		this.camera.include([...places, ...path]);
		this.camera.zoom(0.8);
		this.draw();
	}

	private draw(): void {
		if (!this.detail) {
			return;
		}
		const { seen, judged, real, path } = this.detail;
		const { plot } = this;
		plot.begin(this.shapes);
		const shooter = shooterOf(this.detail);
		if (shooter?.at && shooter.aim) {
			plot.ray(shooter.at, shooter.aim, lineOfFire, judgedColor);
		}
		plot.line(path, judgedColor, 2);
		const reals = new Map(real.map((mark) => [mark.id, mark.at]));
		for (const { id, at } of judged) {
			const now = reals.get(id);
			if (at && now) {
				plot.line([at, now], realColor, 1);
				plot.square(now, 4, realColor);
			}
			if (at) {
				plot.dot(at, 5, judgedColor);
			}
		}
		for (const { at } of seen) {
			if (at) {
				plot.ring(at, 9, seenColor);
			}
		}
		for (const mark of [shooter, ...targetsOf(this.detail)]) {
			if (mark?.at) {
				plot.label(mark.at, mark.aim && mark.owner !== 0 ? this.names.player(mark.owner) : this.names.entity(mark));
			}
		}
	}
}
