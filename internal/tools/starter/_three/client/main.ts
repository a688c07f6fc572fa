// The game's page. It reports the devices to the client, and draws the client's frames. The rules are in the module.

import { load, pageOptions } from "./bindings/starter.js";
import { element } from "./dom.js";
import { Effects } from "./effects.js";
import { Hud } from "./hud.js";
import { Input } from "./input.js";
import { Panel } from "./panel.js";
import { Ships } from "./ships.js";
import { Stage } from "./stage.js";

function fail(error: unknown): void {
	element("banner", HTMLElement).textContent = `The game cannot run: ${error instanceof Error ? error.message : error}`;
	console.error(error);
}

async function run(): Promise<void> {
	const [game, options] = await Promise.all([load(), pageOptions()]);
	const client = game.connect(options);
	Object.assign(globalThis, { client }); // try client.stats() in the console

	const scenery = client.scenery.get();
	const stage = new Stage(element("scene", HTMLCanvasElement), scenery);
	const ships = new Ships(stage, scenery);
	const effects = new Effects(stage);
	const input = new Input(client, stage);
	const hud = new Hud(client);
	const panel = new Panel(client, options.link ?? "");

	const draw = (now: number) => {
		const frame = client.frame();
		const players = client.player.all();
		const mine = players.find((p) => p.owner === frame.me);
		if (mine) input.aimFrom(mine.value.pos);
		ships.update(players, client.player.departures(), frame.me);
		effects.update(client, frame.me, now);
		hud.update(frame, players, mine);
		panel.update(now);
		stage.render();
	};
	for (;;) draw(await new Promise<number>(requestAnimationFrame));
}

// Leaving the page closes the client, so one that the Back button restores must start again.
addEventListener("pageshow", (event) => event.persisted && location.reload());

run().catch(fail);
