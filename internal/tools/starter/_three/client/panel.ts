import { type Client, HindcastError } from "./bindings/starter.js";
import { element, isTyping } from "./dom.js";

const refreshMs = 250;
/** How long the server is given to switch rewind, before the box shows what it really has. */
const patienceMs = 2000;

/** The netcode panel: the client's figures, its simulated link, and a switch for each technique. */
export class Panel {
	readonly #client: Client;
	readonly #box = element("panel", HTMLElement);
	readonly #rewind = element("rewind", HTMLInputElement);
	#refreshedAt = 0;
	#askedAt = -patienceMs;

	constructor(client: Client, link: string) {
		this.#client = client;
		const linkField = element("link", HTMLInputElement);
		linkField.value = link;
		linkField.addEventListener("input", () => linkField.setCustomValidity(""));
		linkField.addEventListener("change", () => attempt(linkField, () => client.setLink(linkField.value)));
		this.#rewind.addEventListener("change", () => {
			this.#askedAt = performance.now();
			attempt(this.#rewind, () => client.rewindWish.send({ on: this.#rewind.checked }));
		});
		this.#box.addEventListener("change", () => this.#tune());
		linkField.addEventListener("keydown", (event) => event.key === "Enter" && linkField.blur()); // so that the keys fly the ship again
		addEventListener("keydown", (event) => {
			if (event.code === "KeyN" && !event.repeat && !isTyping(event)) this.#box.hidden = !this.#box.hidden;
		});
	}

	update(now: number): void {
		if (this.#box.hidden || now - this.#refreshedAt < refreshMs) return;
		this.#refreshedAt = now;
		const s = this.#client.stats();
		if (now - this.#askedAt > patienceMs) this.#rewind.checked = s.rewind;
		element("figures", HTMLElement).textContent = `round trip ${s.roundTripMs.toFixed(0)} ms, loss ${(100 * s.lossDown).toFixed(0)}%
			others are drawn after ${s.delayMs.toFixed(0)} ms
			${(s.downRate / 1000).toFixed(1)} kB/s down, ${(s.upRate / 1000).toFixed(1)} up
			${s.corrections} corrections`;
	}

	#tune(): void {
		const off = (id: string) => !element(id, HTMLInputElement).checked;
		this.#client.tune({
			noPrediction: off("prediction"),
			noReconciliation: off("reconciliation"),
			noSmoothing: off("smoothing"),
			noInterpolation: off("interpolation"),
		});
	}
}

/** Makes a call, and shows at a field why it was refused. */
function attempt(field: HTMLInputElement, call: () => void): void {
	field.setCustomValidity("");
	try {
		call();
	} catch (error) {
		if (!(error instanceof HindcastError)) throw error;
		field.setCustomValidity(error.message);
		field.reportValidity();
	}
}
