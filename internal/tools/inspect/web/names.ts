import type { Info, Instant, Mark } from "./api.ts";

const colors = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b07800", "#56b4e9", "#6a3d9a", "#59616c"];

/** The id of a predicted spawn has fifteen digits, of which a few tell it apart. */
const longestID = 7;
const shownDigits = 5;

export function kindColor(kind: number): string {
	return colors[kind % colors.length] ?? "black";
}

/** Names gives players, entities and times their words. */
export class Names {
	private readonly players = new Map<number, string>();

	constructor(readonly info: Info) {}

	learn(players: Instant["players"]): void {
		for (const player of players) {
			this.players.set(player.id, player.name);
		}
	}

	player(id: number): string {
		return this.players.get(id) || `player ${id}`;
	}

	/** Two kinds may have one struct, so the later ones are numbered. */
	kind(index: number): string {
		const name = this.info.kinds[index] ?? "";
		const earlier = this.info.kinds.slice(0, index).filter((other) => other === name).length;
		return earlier === 0 ? name : `${name} (${earlier + 1})`;
	}

	entity(mark: Mark): string {
		const id = String(mark.id);
		const name = `${this.kind(mark.kind)} ${id.length > longestID ? `…${id.slice(-shownDigits)}` : id}`;
		return mark.owner === 0 ? name : `${name}, of ${this.player(mark.owner)}`;
	}

	/** The time of a tick, since the page's first. */
	time(tick: number): string {
		const hundredths = Math.round((Math.max(tick - this.info.first_tick, 0) * 100) / this.info.tick_rate);
		return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
	}
}
