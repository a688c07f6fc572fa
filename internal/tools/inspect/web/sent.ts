import type { Instant, News } from "./api.ts";
import { element, row, text } from "./dom.ts";
import type { Names } from "./names.ts";

const mostNews = 50;

/** Shows how much of each kind a player had, and which fields are kept from some. */
export function showSent(names: Names, now: Instant, who: number): void {
	const { kinds, withheld, fog } = names.info;
	text("sent-title").textContent = who === 0 ? "Sent to players" : `Sent to ${names.player(who)}`;
	text("fog").hidden = fog;
	const rows = kinds.map((_, kind) => {
		const had = now.screen?.counts[kind];
		const all = now.truth.counts[kind];
		const fields = (withheld[kind] ?? []).map(({ field, to }) => `${field} (${to})`);
		return row(names.kind(kind), String(all), element("span", had === all ? "" : "differs", String(had ?? "")), fields.join(", "));
	});
	text("sent").replaceChildren(...rows);
}

/** Shows the latest events and messages up to a tick, newest first. */
export function showNews(names: Names, news: News[], tick: number, who: number): void {
	text("news-title").textContent = who === 0 ? "Events and messages" : `Events and messages shown to ${names.player(who)}`;
	const latest = news.filter((item) => item.tick <= tick).slice(-mostNews);
	text("news").replaceChildren(...latest.reverse().map((item) => row(String(item.tick), item.type, item.values)));
}
