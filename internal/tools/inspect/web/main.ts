import { ask, type Info } from "./api.ts";
import { offer, select, text } from "./dom.ts";
import { complain, Inspector } from "./inspector.ts";

/** In milliseconds. */
const roomPoll = 1000;

const pause = () => new Promise((resolve) => setTimeout(resolve, roomPoll));

/** Lists the rooms, and returns the one to show: that of the address, or else the first. */
async function listRooms(): Promise<string | undefined> {
	const rooms = await ask("rooms", {});
	const room = new URLSearchParams(location.search).get("room") ?? rooms[0];
	const names = [...new Set([...rooms, room ?? ""])];
	text("room-choice").hidden = names.length === 1 && names[0] === "";
	offer(
		select("room"),
		names.map((name) => ({ value: name, label: name || "(default)" })),
		room ?? "",
	);
	return room;
}

function describe(info: Info): void {
	document.title = `${info.game}: Hindcast inspector`;
	text("game").textContent = info.game;
	const facts = [info.name, info.version && `version ${info.version}`, `${info.tick_rate} ticks a second`];
	text("about").textContent = [...facts, !info.live && !info.complete && "cut short"].filter(Boolean).join(" · ");
}

/** Waits for a match, as a server has none until someone joins. */
async function open(): Promise<Info> {
	for (;;) {
		try {
			const room = await listRooms();
			if (room === undefined) {
				throw new Error("no match is running yet");
			}
			const info = await ask("info", { room });
			describe(info);
			if (info.live) {
				history.replaceState(null, "", `?${new URLSearchParams({ room })}${location.hash}`);
			}
			new Inspector(info, room);
			return info;
		} catch (error) {
			complain(error);
			await pause();
		}
	}
}

select("room").addEventListener("change", () => location.assign(`?${new URLSearchParams({ room: select("room").value })}`));
const { live } = await open();
while (live) {
	await pause();
	await listRooms().catch(complain);
}
