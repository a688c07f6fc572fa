// Runs tour.ts in a browser, and lends it a mouse and another tab.
//
//	node tour.mjs BROWSER PAGE SERVER

import { setTimeout as sleep } from "node:timers/promises";
import { withPage } from "./browser.mjs";

const [name, url, server] = process.argv.slice(2);

await withPage(name, `${url}/?password=&name=Ash`, async (page, browser) => {
	await page.waitForFunction(() => globalThis.tour);
	await page.evaluate((server) => tour.begin(server), server);
	console.log(await page.evaluate(() => tour.timeReads()));

	await page.mouse.click(100, 100);
	await page.waitForFunction(() => document.pointerLockElement, { timeout: 20_000 });
	for (let x = 110; x <= 200; x += 10) await page.mouse.move(x, 100);
	await page.evaluate(() => tour.checkTurned());

	const other = await browser.newPage();
	await other.bringToFront();
	await sleep(3000);
	await other.close();
	await page.bringToFront();
	console.log(await page.evaluate(() => tour.checkHidden()));

	await page.evaluate(() => tour.end());
});
