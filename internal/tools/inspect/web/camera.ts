import type { Point } from "./api.ts";

export type Flat = [number, number];

/** The least that a fit shows, in the game's units, so that one point is not magnified without end. */
const leastSpan = 4;
const margin = 1.15;

/** A Camera is the part of the world that one or more plots show. */
export class Camera {
	plane = "up";
	centre: Flat = [0, 0];
	/** How much of the world must fit across and up. */
	span: Flat = [leastSpan, leastSpan];
	/** Whether the user has moved it since it was last fitted. */
	moved = false;
	private bounds: { least: Flat; most: Flat } | undefined;

	/** Turns a point of the world into the plane that is shown, with its second axis upward. */
	flatten(p: Point | Flat): Flat {
		if (this.plane === "side") {
			return [p[0], p[2] ?? 0];
		}
		return [p[0], this.plane === "down" ? -p[1] : p[1]];
	}

	reset(): void {
		this.bounds = undefined;
		this.moved = false;
	}

	/** Widens the view to hold some points, unless the user has chosen it. It never narrows, so that playing is steady. */
	include(points: (Point | Flat)[]): void {
		if (this.moved) {
			return;
		}
		for (const [x, y] of points.map((p) => this.flatten(p))) {
			const { least, most } = this.bounds ?? { least: [x, y], most: [x, y] };
			this.bounds = { least: [Math.min(least[0], x), Math.min(least[1], y)], most: [Math.max(most[0], x), Math.max(most[1], y)] };
		}
		if (this.bounds) {
			const { least, most } = this.bounds;
			this.centre = [(least[0] + most[0]) / 2, (least[1] + most[1]) / 2];
			this.span = [Math.max((most[0] - least[0]) * margin, leastSpan), Math.max((most[1] - least[1]) * margin, leastSpan)];
		}
	}

	zoom(factor: number): void {
		const scaled = (span: number) => Math.min(Math.max(span / factor, 1e-3), 1e12);
		this.span = [scaled(this.span[0]), scaled(this.span[1])];
		this.moved = true;
	}

	pan(x: number, y: number): void {
		this.centre = [this.centre[0] + x, this.centre[1] + y];
		this.moved = true;
	}
}
