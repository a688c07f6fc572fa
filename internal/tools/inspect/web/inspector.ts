import { ask, type Info, type Instant, oneAtATime, type Shot, type Stretch } from "./api.ts";
import { input, offer, onClick, select, text } from "./dom.ts";
import { Entities } from "./entities.ts";
import { Names } from "./names.ts";
import { Playhead } from "./playhead.ts";
import { showNews, showSent } from "./sent.ts";
import { Shots } from "./shots.ts";
import { World } from "./world.ts";

/** In milliseconds. */
const livePoll = 500;
const addressDelay = 300;

export function complain(error: unknown): void {
	const words = error instanceof Error ? error.message : String(error);
	text("status").textContent = `${words.charAt(0).toUpperCase()}${words.slice(1)}.`;
}

/** The Inspector holds what the user has chosen, asks for it, and hands the answers to the parts of the page. */
export class Inspector {
	private readonly names: Names;
	private readonly playhead: Playhead;
	private readonly world: World;
	private readonly entities: Entities;
	private readonly shots: Shots;

	/** These are undefined until the user chooses, or there is something to choose for them. */
	private who: number | undefined;
	private entity: number | undefined;
	private shot: Shot | undefined;
	private stretch: { answer: Stretch; question: string; tick: number } | undefined;
	private addressTimer = 0;

	private readonly refresh = oneAtATime(() => this.loadInstant(), complain);
	private readonly refreshStretch = oneAtATime(() => this.loadStretch(), complain);
	private readonly refreshShot = oneAtATime(() => this.loadShot(), complain);

	constructor(
		info: Info,
		private readonly room: string,
	) {
		const chooseEntity = (id: number) => {
			this.entity = id;
			this.refresh();
		};
		this.names = new Names(info);
		this.playhead = new Playhead(this.names, this.refresh);
		this.world = new World(this.names, chooseEntity);
		this.entities = new Entities(this.names, chooseEntity, (tick) => this.playhead.seek(tick));
		this.shots = new Shots(this.names, (shot) => this.chooseShot(shot));
		select("who").addEventListener("change", () => {
			this.who = Number(select("who").value);
			this.refresh();
		});
		select("seconds").addEventListener("change", this.refreshStretch);
		input("own-shots").addEventListener("change", this.refreshStretch);
		onClick("earlier-shot", () => void this.findShot(-1).catch(complain));
		onClick("later-shot", () => void this.findShot(1).catch(complain));
		if (info.live) {
			setInterval(this.refresh, livePoll);
		}
		this.readAddress();
		this.refresh();
	}

	/** The address keeps the place, for a reload or a colleague. */
	private readAddress(): void {
		const place = new URLSearchParams(location.hash.slice(1));
		const whole = (name: string) => (/^\d{1,15}$/.test(place.get(name) ?? "") ? Number(place.get(name)) : undefined);
		const { first_tick, tick_rate, live } = this.names.info;
		this.who = whole("who");
		this.entity = whole("entity");
		if (!live) {
			this.playhead.seek(whole("tick") ?? first_tick + tick_rate); // a match starts with nobody in it
		}
	}

	private writeAddress(): void {
		clearTimeout(this.addressTimer);
		this.addressTimer = setTimeout(() => {
			const chosen = Object.entries({ tick: Math.floor(this.playhead.tick), who: this.who, entity: this.entity });
			const parts = chosen.flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
			history.replaceState(null, "", `#${parts.join("&")}`);
		}, addressDelay);
	}

	private async loadInstant(): Promise<void> {
		const who = this.who ?? 0;
		const entity = this.entity ?? 0;
		const now = await ask("instant", { room: this.room, tick: this.playhead.tick, who, entity });
		text("status").textContent = "";
		this.names.learn(now.players);
		this.playhead.setRange(now.first, now.last);
		this.chooseDefaults(now);
		this.offerPlayers(now);
		this.world.show(now, who, entity);
		this.entities.show(now, entity);
		this.shots.setShapes(now.tick, now.truth.shapes);
		showSent(this.names, now, who);
		showNews(this.names, this.stretch?.answer.news ?? [], now.tick, who);
		document.body.dataset.tick = String(now.tick);
		this.writeAddress();
		if (!this.stretchServes(now)) {
			this.refreshStretch();
		}
	}

	private chooseDefaults({ players, truth }: Instant): void {
		const [first] = players;
		if (this.who === undefined && first) {
			this.who = first.id;
			this.refresh();
		}
		const body = truth.marks.find((mark) => mark.owner === this.who && mark.at);
		if (this.entity === undefined && body) {
			this.entity = body.id;
			this.refresh();
		}
	}

	private offerPlayers({ players }: Instant): void {
		const who = this.who ?? 0;
		const ids = [...new Set([...players.map((player) => player.id), who])].filter((id) => id !== 0);
		const choices = ids.map((id) => ({ value: String(id), label: this.names.player(id) }));
		offer(select("who"), [{ value: "0", label: "Nobody" }, ...choices], String(who));
	}

	private stretchQuestion() {
		const who = this.who ?? 0;
		return { room: this.room, who, entity: this.entity ?? 0, seconds: select("seconds").value, shooter: this.shooter() };
	}

	private shooter(): number {
		return input("own-shots").checked ? (this.who ?? 0) : 0;
	}

	/** Whether the stretch that is held is of the same things, and was asked for near enough to this time. */
	private stretchServes({ tick }: Instant): boolean {
		if (this.stretch?.question !== JSON.stringify(this.stretchQuestion())) {
			return false;
		}
		const quarter = (Number(select("seconds").value) * this.names.info.tick_rate) / 4;
		const outrun = this.names.info.live && tick > this.stretch.answer.to;
		return Math.abs(tick - this.stretch.tick) < quarter && !outrun;
	}

	private async loadStretch(): Promise<void> {
		const question = this.stretchQuestion();
		const { tick } = this.playhead;
		const answer = await ask("stretch", { ...question, tick });
		this.stretch = { answer, question: JSON.stringify(question), tick };
		if (question.entity === (this.entity ?? 0)) {
			this.entities.showStretch(answer, question.entity);
		}
		this.shots.list(answer.shots);
		showNews(this.names, answer.news, this.playhead.tick, question.who);
	}

	private chooseShot(shot: Shot): void {
		this.shot = shot;
		this.who = shot.who;
		this.shots.mark(shot);
		this.playhead.seek(shot.tick);
		this.refreshShot();
	}

	private async loadShot(): Promise<void> {
		if (this.shot) {
			this.shots.show(await ask("shot", { room: this.room, tick: this.shot.tick, number: this.shot.number }));
		}
	}

	/** Searches a stretch at a time, until it finds a shot, reaches the end, or the user goes elsewhere. */
	private async findShot(step: number): Promise<void> {
		this.playhead.seek(Math.round(this.playhead.tick));
		const from = this.playhead.tick;
		let found = { tick: from, shot: this.shots.neighbour(from, step), atEnd: false };
		while (!found.shot && !found.atEnd && this.playhead.tick === from) {
			const answer = await ask("next", { room: this.room, tick: found.tick, shooter: this.shooter(), back: step < 0 ? 1 : 0 });
			found = { shot: undefined, ...answer };
		}
		if (found.shot && this.playhead.tick === from) {
			this.chooseShot(found.shot);
		} else if (found.atEnd) {
			text("verdict").textContent = `There is no ${step < 0 ? "earlier" : "later"} shot.`;
			text("shot").hidden = true;
		}
	}
}
