import { input, onClick, select, text } from "./dom.ts";
import type { Names } from "./names.ts";

/** A live match comes in blocks of half a second, so this many seconds behind its end play is smooth. */
const liveLag = 0.8;

/** The Playhead is the time that is shown, and the controls that move it. */
export class Playhead {
	tick: number;
	playing = false;
	private first: number;
	private last: number;
	private animatedAt = 0;

	constructor(
		private readonly names: Names,
		private readonly moved: () => void,
	) {
		const { first_tick, ticks, live } = names.info;
		this.first = first_tick;
		this.last = first_tick + ticks;
		this.tick = this.first;
		onClick("play", () => this.setPlaying(!this.playing));
		onClick("back", () => this.seek(Math.ceil(this.tick) - 1));
		onClick("on", () => this.seek(Math.floor(this.tick) + 1));
		input("timeline").addEventListener("input", () => this.seek(input("timeline").valueAsNumber));
		input("tick").addEventListener("change", () => this.seek(input("tick").valueAsNumber));
		input("live").addEventListener("change", () => this.setPlaying(input("live").checked));
		text("live-choice").hidden = !live;
		input("live").checked = live;
		this.setPlaying(live);
		requestAnimationFrame((now) => this.animate(now));
	}

	/** Goes to a tick, and pauses. */
	seek(tick: number): void {
		this.setPlaying(false);
		this.moveTo(Number.isFinite(tick) ? tick : this.tick);
		input("tick").value = String(Math.floor(this.tick));
	}

	setRange(first: number, last: number): void {
		this.first = first;
		this.last = last;
		this.showTime();
	}

	private setPlaying(playing: boolean): void {
		if (playing && this.tick >= this.last && !this.names.info.live) {
			this.tick = this.first;
		}
		this.playing = playing;
		text("play").textContent = playing ? "Pause" : "Play";
		input("live").checked &&= playing;
	}

	private moveTo(tick: number): void {
		this.tick = Math.min(Math.max(tick, this.first), this.last);
		this.showTime();
		this.moved();
	}

	private animate(now: number): void {
		requestAnimationFrame((next) => this.animate(next));
		const { tick_rate: rate, live } = this.names.info;
		const elapsed = ((now - this.animatedAt) / 1000) * rate;
		this.animatedAt = now;
		if (!this.playing) {
			return;
		}
		if (input("live").checked) {
			const behind = this.last - this.tick - elapsed;
			this.moveTo(behind < 0 || behind > 2 * liveLag * rate ? Math.max(this.last - liveLag * rate, this.tick) : this.tick + elapsed);
			return;
		}
		this.moveTo(this.tick + elapsed * Number(select("speed").value));
		if (this.tick >= this.last && !live) {
			this.setPlaying(false);
		}
	}

	private showTime(): void {
		const timeline = input("timeline");
		timeline.min = String(this.first);
		timeline.max = String(this.last);
		timeline.value = String(Math.floor(this.tick));
		timeline.setAttribute("aria-valuetext", this.names.time(this.tick));
		text("clock").textContent = `${this.names.time(this.tick)} / ${this.names.time(this.last)}`;
		if (document.activeElement !== input("tick")) {
			input("tick").value = String(Math.floor(this.tick));
		}
	}
}
