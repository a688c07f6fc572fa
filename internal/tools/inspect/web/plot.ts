import type { Mark, Point, Shape } from "./api.ts";
import type { Camera, Flat } from "./camera.ts";
import { short } from "./dom.ts";

export const zoomStep = 1.4;
/** In pixels. */
const panStep = 40;
const pickReach = 14;
const gridGap = 70;

const arrows: Record<string, Flat> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const zooms: Record<string, number> = { "+": zoomStep, "=": zoomStep, "-": 1 / zoomStep };

/** The unit vector of an aim, whose yaw runs from X toward Y. */
export function forward([yaw, pitch]: [number, number]): Point {
	const radians = Math.PI / 180;
	const level = Math.cos(pitch * radians);
	return [Math.cos(yaw * radians) * level, Math.sin(yaw * radians) * level, Math.sin(pitch * radians)];
}

/** A Plot is a canvas that shows what a camera does, and lets the mouse and the keys move it. */
export class Plot {
	private readonly pen: CanvasRenderingContext2D;
	private width = 1;
	private height = 1;
	private dragged = 0;

	constructor(
		private readonly canvas: HTMLCanvasElement,
		private readonly camera: Camera,
		private readonly redraw: () => void,
	) {
		const pen = canvas.getContext("2d");
		if (!pen) {
			throw new Error("this browser cannot draw on a canvas");
		}
		this.pen = pen;
		new ResizeObserver(redraw).observe(canvas);
		canvas.addEventListener("keydown", (event) => this.key(event));
		canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
		canvas.addEventListener("pointermove", (event) => this.drag(event));
		canvas.addEventListener("pointerdown", (event) => {
			this.dragged = 0;
			canvas.setPointerCapture(event.pointerId);
		});
	}

	private key(event: KeyboardEvent): void {
		const arrow = arrows[event.key];
		const zoom = zooms[event.key];
		if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || zoom)) {
			return;
		}
		if (arrow) {
			this.camera.pan((arrow[0] * panStep) / this.scale, (arrow[1] * panStep) / this.scale);
		}
		this.camera.zoom(zoom ?? 1);
		event.preventDefault();
		this.redraw();
	}

	/** The wheel zooms only a plot that has the focus, so that it can still scroll the page. */
	private wheel(event: WheelEvent): void {
		if (document.activeElement === this.canvas) {
			event.preventDefault();
			this.camera.zoom(zoomStep ** (-Math.sign(event.deltaY) / 2));
			this.redraw();
		}
	}

	private drag(event: PointerEvent): void {
		if (event.buttons === 1) {
			this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
			this.camera.pan(-event.movementX / this.scale, event.movementY / this.scale);
			this.redraw();
		}
	}

	/** Calls chosen with the mark that is clicked on. */
	onPick(marks: () => Mark[], chosen: (mark: Mark) => void): void {
		this.canvas.addEventListener("click", (event) => {
			const gap = (mark: Mark) => {
				const [x, y] = mark.at ? this.place(mark.at) : [Infinity, Infinity];
				return Math.hypot(x - event.offsetX, y - event.offsetY);
			};
			const [nearest] = marks()
				.filter((mark) => gap(mark) < pickReach)
				.sort((a, b) => gap(a) - gap(b));
			if (nearest && this.dragged < pickReach) {
				chosen(nearest);
			}
		});
	}

	/** Pixels to one unit of the game. */
	private get scale(): number {
		return Math.min(this.width / this.camera.span[0], this.height / this.camera.span[1]);
	}

	private place(p: Point | Flat): Flat {
		return this.placeFlat(this.camera.flatten(p));
	}

	private placeFlat([x, y]: Flat): Flat {
		const { centre } = this.camera;
		return [this.width / 2 + (x - centre[0]) * this.scale, this.height / 2 - (y - centre[1]) * this.scale];
	}

	/** Starts a picture, with the game's own shapes and a grid. */
	begin(shapes: Shape[]): void {
		this.width = Math.max(this.canvas.clientWidth, 1);
		this.height = Math.max(this.canvas.clientHeight, 1);
		this.canvas.width = this.width * devicePixelRatio;
		this.canvas.height = this.height * devicePixelRatio;
		this.pen.scale(devicePixelRatio, devicePixelRatio);
		this.pen.font = "11px system-ui, sans-serif";
		for (const shape of this.camera.plane === "side" ? [] : shapes) {
			this.shape(shape);
		}
		this.grid();
	}

	private shape({ points, radius, color, label }: Shape): void {
		const [x, y] = this.place(points[0] ?? [0, 0]);
		this.pen.fillStyle = color;
		if (points.length === 2) {
			this.line(points, color, 2);
		} else if (points.length === 1) {
			this.pen.beginPath();
			this.pen.arc(x, y, Math.abs(radius) * this.scale, 0, 2 * Math.PI);
			this.pen.fill();
		} else {
			this.trace(points.map((p) => this.place(p)));
			this.pen.fill();
		}
		this.write(label, x, y, "#1d2127");
	}

	private grid(): void {
		const power = 10 ** Math.floor(Math.log10(gridGap / this.scale));
		const step = power * ([1, 2, 5].find((round) => round * power * this.scale >= gridGap) ?? 10);
		const [centreX, centreY] = this.camera.centre.map((v) => Math.round(v / step)) as Flat;
		const lines = Math.ceil(Math.max(this.width, this.height) / gridGap / 2);
		this.pen.lineWidth = 1;
		this.pen.strokeStyle = "#0001";
		for (let i = -lines; i <= lines; i++) {
			const value: Flat = [(centreX + i) * step, (centreY + i) * step];
			const [x, y] = this.placeFlat(value);
			this.pen.strokeRect(x, -1, 0, this.height + 2);
			this.pen.strokeRect(-1, y, this.width + 2, 0);
			this.write(short(value[0]), x + 3, this.height - 4, "#59616c");
			this.write(short(this.camera.plane === "down" ? -value[1] : value[1]), 3, y - 3, "#59616c");
		}
	}

	private trace(points: Flat[]): void {
		this.pen.beginPath();
		for (const [x, y] of points) {
			this.pen.lineTo(x, y);
		}
	}

	private write(words: string, x: number, y: number, color: string): void {
		this.pen.fillStyle = color;
		this.pen.fillText(words, x, y);
	}

	line(points: (Point | Flat)[], color: string, width: number): void {
		this.trace(points.map((p) => this.place(p)));
		this.pen.lineWidth = width;
		this.pen.strokeStyle = color;
		this.pen.stroke();
	}

	/** Draws a line of so many pixels along an aim. */
	ray(from: Point, aim: [number, number], pixels: number, color: string): void {
		const [x, y, z] = forward(aim).map((v) => (v * pixels) / this.scale) as Point;
		this.line([from, [from[0] + x, from[1] + y, from[2] + z]], color, 1.5);
	}

	dot(at: Point, radius: number, color: string): void {
		this.pen.beginPath();
		this.pen.arc(...this.place(at), radius, 0, 2 * Math.PI);
		this.pen.fillStyle = color;
		this.pen.fill();
	}

	ring(at: Point, radius: number, color: string): void {
		this.pen.beginPath();
		this.pen.arc(...this.place(at), radius, 0, 2 * Math.PI);
		this.pen.lineWidth = 2;
		this.pen.strokeStyle = color;
		this.pen.stroke();
	}

	square(at: Point, half: number, color: string): void {
		const [x, y] = this.place(at);
		this.pen.fillStyle = color;
		this.pen.fillRect(x - half, y - half, 2 * half, 2 * half);
	}

	label(at: Point, words: string): void {
		const [x, y] = this.place(at);
		this.write(words, x + 9, y - 8, "#1d2127");
	}

	notice(words: string): void {
		this.pen.font = "14px system-ui, sans-serif";
		this.pen.textAlign = "center";
		this.write(words, this.width / 2, this.height / 2, "#1d2127");
	}
}
