import type { Client, FrameInfo, PlayerEntity } from "./bindings/starter.js";
import { element } from "./dom.js";
import { colourOf } from "./stage.js";

/** The scores and the banner. Players choose their names, so those are set as text, and never as HTML. */
export class Hud {
	readonly #client: Client;
	readonly #scores = element("scores", HTMLElement);
	readonly #banner = element("banner", HTMLElement);
	#listed = "";

	constructor(client: Client) {
		this.#client = client;
	}

	update(frame: FrameInfo, players: PlayerEntity[], mine: PlayerEntity | undefined): void {
		const banner = this.#bannerOf(frame, mine);
		if (this.#banner.textContent !== banner) this.#banner.textContent = banner;

		const best = players.toSorted((a, b) => b.value.score - a.value.score).slice(0, 8);
		const listed = best.map((p) => `${p.owner} ${p.value.score} ${p.value.name}`).join("\n");
		if (listed !== this.#listed) this.#scores.replaceChildren(...best.map((p) => scoreLine(p, frame.me)));
		this.#listed = listed;
	}

	#bannerOf(frame: FrameInfo, mine: PlayerEntity | undefined): string {
		if (frame.state === "playing" && mine) return mine.value.health === 0 ? "Shot down" : "";
		const { reason, message, state } = this.#client.status();
		if (reason === "needPassword") return "This match needs its password: add ?password=… to the address";
		return reason === "none" ? "Connecting" : `${message} (${state})`;
	}
}

function scoreLine(player: PlayerEntity, me: number): HTMLElement {
	const line = document.createElement("div");
	const name = document.createElement("bdi");
	const score = document.createElement("b");
	name.textContent = [...player.value.name].slice(0, 16).join("");
	score.textContent = String(player.value.score);
	line.style.color = colourOf(player.owner, me);
	line.append(name, score);
	return line;
}
