import type { Instant, Stretch } from "./api.ts";
import { element, input, offer, row, select, short, text } from "./dom.ts";
import type { Names } from "./names.ts";

const mostListed = 300;
const svgSpace = "http://www.w3.org/2000/svg";

function svg(tag: string, attributes: Record<string, string>): SVGElement {
	const made = document.createElementNS(svgSpace, tag);
	for (const [name, value] of Object.entries(attributes)) {
		made.setAttribute(name, value);
	}
	return made;
}

/** Entities is the list of them, and the chosen one's fields, each with its line over time. */
export class Entities {
	private now: Instant | undefined;
	private entity = 0;
	private stretch: Stretch | undefined;
	/** These are by field, and kept from one instant to the next. */
	private lines: HTMLElement[] = [];

	constructor(
		private readonly names: Names,
		choose: (entity: number) => void,
		private readonly seek: (tick: number) => void,
	) {
		select("entities").addEventListener("change", () => choose(Number(select("entities").value)));
		input("find").addEventListener("input", () => this.list());
	}

	show(now: Instant, entity: number): void {
		if (entity !== this.entity) {
			this.lines = [];
		}
		this.now = now;
		this.entity = entity;
		this.list();
		this.fields();
	}

	showStretch(stretch: Stretch, entity: number): void {
		this.stretch = stretch;
		this.entity = entity;
		this.lines = stretch.lines.map((values) => this.line(stretch, values));
		text("span").textContent = `${this.names.time(stretch.from)} to ${this.names.time(stretch.to)}`;
		this.fields();
	}

	private list(): void {
		const wanted = input("find").value.trim().toLowerCase();
		const all = (this.now?.truth.marks ?? []).map((mark) => ({ value: String(mark.id), label: this.names.entity(mark) }));
		const found = all.filter((choice) => choice.label.toLowerCase().includes(wanted) || choice.value === wanted);
		const choices = found.slice(0, mostListed);
		if (found.length > mostListed) {
			choices.push({ value: "0", label: `and ${found.length - mostListed} more: use Find` });
		}
		offer(select("entities"), choices, String(this.entity));
	}

	private fields(): void {
		if (!this.now) {
			return;
		}
		const { truth, screen, fields, tick } = this.now;
		const mark = truth.marks.find((m) => m.id === this.entity);
		const absent = this.entity === 0 ? "Choose an entity" : `Entity ${this.entity} does not exist now`;
		text("entity-title").textContent = mark ? this.names.entity(mark) : absent;
		const rows = fields.map((field, i) => {
			const unsent = element("span", "muted", screen ? "not sent" : "");
			const seen = field.screen === undefined ? unsent : element("span", field.screen === field.truth ? "" : "differs", field.screen);
			return row(field.name, field.truth, seen, this.lines[i] ?? "");
		});
		text("fields").replaceChildren(...rows);
		const x = String(tick - (this.stretch?.from ?? 0));
		for (const playhead of text("fields").querySelectorAll("line")) {
			playhead.setAttribute("x1", x);
			playhead.setAttribute("x2", x);
		}
	}

	private line({ from, to, ticks }: Stretch, values: number[]): HTMLElement {
		const least = Math.min(...values);
		const most = Math.max(...values);
		if (values.length === 0 || least === most) {
			return element("span", "muted", values.length === 0 ? "" : "steady");
		}
		const points = values.map((value, i) => `${(ticks[i] ?? from) - from},${(most - value) / (most - least)}`);
		const drawing = svg("svg", { viewBox: `0 -0.1 ${to - from} 1.2`, preserveAspectRatio: "none", "aria-hidden": "true" });
		drawing.append(svg("polyline", { points: points.join(" ") }), svg("line", { y1: "-1", y2: "2" }));
		drawing.addEventListener("pointerdown", (event) => {
			const box = drawing.getBoundingClientRect();
			this.seek(Math.round(from + ((to - from) * (event.clientX - box.left)) / box.width));
		});
		return element("div", "", drawing, element("small", "", `${short(least)} to ${short(most)}`));
	}
}
