import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";

const programs = { chromium: "chromium", firefox: "firefox-esr" };

// Firefox asks Mozilla for this and that unless it is told not to, and has WebGL in software only if it is forced.
const firefoxPreferences = {
	"webgl.force-enabled": true,
	"network.captive-portal-service.enabled": false,
	"network.connectivity-service.enabled": false,
};
const chromiumFlags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-component-update", "--no-first-run"];

/** Opens a page in a browser, runs a function on it, and fails if the page reported an error. */
export async function withPage(name, url, use, { headless = true } = {}) {
	const browser = await puppeteer.launch({
		browser: name === "firefox" ? "firefox" : "chrome",
		executablePath: execFileSync("which", [programs[name]], { encoding: "utf8" }).trim(),
		args: name === "firefox" ? [] : [...chromiumFlags, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
		ignoreDefaultArgs: [
			"--disable-background-timer-throttling",
			"--disable-backgrounding-occluded-windows",
			"--disable-renderer-backgrounding",
		],
		extraPrefsFirefox: firefoxPreferences,
		defaultViewport: { width: Number(process.env.FRONTS_WIDTH ?? 480), height: (Number(process.env.FRONTS_WIDTH ?? 480) * 9) / 16 },
		headless,
		timeout: 120_000,
		protocolTimeout: 300_000,
	});
	try {
		const page = await browser.newPage();
		const errors = [];
		page.on("pageerror", (error) => errors.push(String(error)));
		page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
		page.setDefaultTimeout(240_000);
		try {
			await page.goto(url);
			await use(page, browser);
		} finally {
			for (const error of errors) console.error(error);
		}
		if (errors.length > 0) throw new Error("the page reported errors");
	} finally {
		await browser.close();
	}
}
