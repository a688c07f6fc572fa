import type { Instant, Mark, Scene } from "./api.ts";
import { Camera } from "./camera.ts";
import { canvas, element, input, onClick, select, text } from "./dom.ts";
import { kindColor, type Names } from "./names.ts";
import { Plot, zoomStep } from "./plot.ts";

/** Past this many players their names would hide the plot. */
const mostNamed = 16;

/** World is the two plots, of the server and of a player's screen, which share one camera. */
export class World {
	readonly camera = new Camera();
	private readonly hidden = new Set<number>();
	private readonly truth = new Plot(canvas("truth"), this.camera, () => this.draw());
	private readonly screen = new Plot(canvas("screen"), this.camera, () => this.draw());
	private now: Instant | undefined;
	private who = 0;
	private entity = 0;

	constructor(
		private readonly names: Names,
		choose: (entity: number) => void,
	) {
		const pick = (mark: Mark) => choose(mark.id);
		this.truth.onPick(() => this.shown(this.now?.truth), pick);
		this.screen.onPick(() => this.shown(this.now?.screen), pick);
		onClick("zoom-in", () => this.zoom(zoomStep));
		onClick("zoom-out", () => this.zoom(1 / zoomStep));
		onClick("fit", () => this.fit());
		select("plane").addEventListener("change", () => this.fit());
		input("follow").addEventListener("change", () => this.draw());
		text("kinds").append(...names.info.kinds.map((_, kind) => this.kindSwitch(names.kind(kind), kind)));
	}

	private kindSwitch(name: string, kind: number): HTMLElement {
		const box = element("input", "");
		box.type = "checkbox";
		box.checked = true;
		box.addEventListener("change", () => {
			if (box.checked) {
				this.hidden.delete(kind);
			} else {
				this.hidden.add(kind);
			}
			this.draw();
		});
		const swatch = element("span", "swatch");
		swatch.style.background = kindColor(kind);
		return element("label", "", box, swatch, name);
	}

	private zoom(factor: number): void {
		this.camera.zoom(factor);
		this.draw();
	}

	private fit(): void {
		this.camera.reset();
		this.draw();
	}

	private shown(scene: Scene | undefined): Mark[] {
		return (scene?.marks ?? []).filter((mark) => !this.hidden.has(mark.kind));
	}

	show(now: Instant, who: number, entity: number): void {
		this.now = now;
		this.who = who;
		this.entity = entity;
		text("screen-title").textContent = who === 0 ? "A player's screen" : `The screen of ${this.names.player(who)}`;
		text("behind").textContent = now.screen ? `others ${now.behindMs.toFixed(0)} ms behind` : "";
		this.draw();
	}

	private draw(): void {
		if (!this.now) {
			return;
		}
		const { truth, screen } = this.now;
		this.aim(truth);
		this.paint(this.truth, truth);
		if (!truth.marks.some((mark) => mark.at)) {
			this.truth.notice("Nothing has a position.");
		}
		if (screen) {
			this.paint(this.screen, screen);
		} else {
			this.screen.begin([]);
			this.screen.notice(this.who === 0 ? "Choose a player." : "They are not in the match now.");
		}
	}

	private aim(truth: Scene): void {
		this.camera.plane = select("plane").value;
		// The game's own picture says where the match is played. Without one, the entities must.
		const outline = this.camera.plane === "side" ? [] : truth.shapes.flatMap((shape) => shape.points);
		const places = this.shown(truth).flatMap((mark) => (mark.at ? [mark.at] : []));
		this.camera.include([...outline, ...places]);
		const followed = truth.marks.find((mark) => mark.id === this.entity)?.at;
		if (followed && input("follow").checked) {
			this.camera.centre = this.camera.flatten(followed);
		}
	}

	private paint(plot: Plot, scene: Scene): void {
		plot.begin(scene.shapes);
		const named = new Set<number>([0]);
		const fewPlayers = (this.now?.players.length ?? 0) <= mostNamed;
		for (const { id, kind, owner, at, aim } of this.shown(scene)) {
			if (!at) {
				continue;
			}
			const first = !named.has(owner);
			named.add(owner);
			plot.dot(at, first || aim ? 5 : 3, kindColor(kind));
			if (aim) {
				plot.ray(at, aim, 15, kindColor(kind));
			}
			if (id === this.entity) {
				plot.ring(at, 9, "#1d2127");
			}
			if (first && (fewPlayers || owner === this.who)) {
				plot.label(at, this.names.player(owner));
			}
		}
	}
}
