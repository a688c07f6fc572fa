// Plays the starter game's page with the keyboard and the mouse, and prints what the examples in C and C# do.
//
//	node starter.mjs BROWSER URL SECONDS [SCREENSHOT]

import { setTimeout as sleep } from "node:timers/promises";
import { withPage } from "./browser.mjs";

const [browser, url, seconds, screenshot] = process.argv.slice(2);

// This runs in the page, and keeps books on each frame that the game draws.
function watchFrames() {
	const books = { flown: 0, shots: 0, hits: 0, stallMs: 0 };
	const begin = client.frame.bind(client);
	let before;
	client.frame = () => {
		const frame = begin();
		const here = client.player.ownedBy(frame.me)?.value.pos;
		if (here && before) books.flown += Math.hypot(here.x - before.x, here.y - before.y);
		before = here;
		books.shots += client.shot.all().filter((shot) => shot.value.by === frame.me).length;
		books.hits += client.hit.verdicts().filter((hit) => hit.status === "confirmed").length;
		return frame;
	};
	globalThis.books = books;
}

function watchStalls() {
	let last = performance.now();
	setInterval(() => {
		books.stallMs = Math.max(books.stallMs, performance.now() - last);
		last = performance.now();
	}, 5);
}

// A ship's tag is at the point of the page where the ship is drawn.
function findTarget() {
	const tag = [...document.querySelectorAll(".tag")].find((each) => each.textContent === "Target");
	const { x, y } = tag?.getBoundingClientRect() ?? { x: 10, y: 10 };
	return { x, y, hits: books.hits };
}

function results() {
	const { corrections, roundTripMs } = client.stats();
	const ships = client.player
		.all()
		.map(
			({ id, owner, value: p }) => `ship ${id} of ${owner} at ${p.pos.x} ${p.pos.y} facing ${p.aim.yaw} health ${p.health} name ${p.name}`,
		);
	const { flown, shots, hits, stallMs } = books;
	const summary = `flew ${flown.toFixed(1)} m, fired ${shots} shots, landed ${hits} hits, with ${corrections} corrections at ${roundTripMs.toFixed(0)} ms`;
	return [`${summary}; stalled for up to ${stallMs.toFixed(0)} ms`, ...ships].join("\n");
}

// This takes the place of the next frame.
function leave() {
	return new Promise((left) => {
		globalThis.requestAnimationFrame = () => left(client.close());
	});
}

await withPage(browser, url, async (page) => {
	await page.waitForFunction(() => document.querySelector(".tag") || /cannot run/.test(document.body.textContent));
	await page.evaluate(watchFrames);
	await sleep(1000); // for the shaders
	await page.evaluate(watchStalls);
	const keys = ["d", "s", "a", "w"];
	const end = Date.now() + 1000 * Number(seconds);
	await page.mouse.move(10, 10);
	await page.mouse.down();
	for (let step = 0; step < keys.length || Date.now() < end; step++) {
		const { x, y, hits } = await page.evaluate(findTarget);
		if (hits >= 3) break;
		await page.mouse.move(x, y);
		await page.keyboard.down(keys[step % keys.length]);
		await sleep(300);
		await page.keyboard.up(keys[step % keys.length]);
	}
	if (screenshot) await page.screenshot({ path: screenshot });
	await page.mouse.up();
	await sleep((await page.evaluate(() => books.hits)) > 0 ? 3000 : 500); // for all to come to rest
	console.log(await page.evaluate(results));
	await page.evaluate(leave);
	await sleep(500);
});
