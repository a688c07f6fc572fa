import { type Client, type Vec2, watchVisibility } from "./bindings/starter.js";
import { isTyping } from "./dom.js";
import type { Stage } from "./stage.js";

/** Reports each key and click as it happens, so that none waits for a frame or is lost between two. */
export class Input {
	readonly #client: Client;
	readonly #stage: Stage;
	readonly #keys = new Set<string>();
	#fire = false;
	#pointer: Vec2 | undefined; // on the page
	#ship: Vec2 | undefined; // as last drawn

	constructor(client: Client, stage: Stage) {
		this.#client = client;
		this.#stage = stage;
		addEventListener("keydown", (event) => {
			if (!isTyping(event)) this.#keys.add(event.code);
			this.#report();
		});
		addEventListener("keyup", (event) => {
			this.#keys.delete(event.code);
			this.#report();
		});
		const point = (event: PointerEvent) => {
			this.#pointer = { x: event.clientX, y: event.clientY };
			this.#fire = (event.buttons & 1) !== 0 && (this.#fire || event.target === stage.canvas);
			this.#report();
		};
		for (const type of ["pointermove", "pointerdown", "pointerup", "pointercancel"] as const) addEventListener(type, point);
		watchVisibility(client, () => {
			this.#keys.clear();
			this.#fire = false;
			this.#report();
		});
	}

	/** Keeps the aim on the pointer as the ship moves. */
	aimFrom(ship: Vec2): void {
		this.#ship = ship;
		this.#aim();
	}

	#aim(): void {
		const mark = this.#pointer && this.#stage.toLevel(this.#pointer);
		if (!mark || !this.#ship) return;
		this.#client.face((Math.atan2(mark.y - this.#ship.y, mark.x - this.#ship.x) * 180) / Math.PI, 0);
	}

	#report(): void {
		const held = (code: string) => Number(this.#keys.has(code));
		this.#aim();
		this.#client.report({ move: { x: held("KeyD") - held("KeyA"), y: held("KeyS") - held("KeyW") }, fire: this.#fire });
	}
}
