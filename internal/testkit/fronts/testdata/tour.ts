// The zoo's tour in TypeScript. tour.mjs calls its stages in order.

import * as stale from "./stale.js";
import * as zoo from "./zoo.js";

function spell(value: unknown): string {
	return JSON.stringify(value, (_, v) => (typeof v === "bigint" ? `${v}n` : v instanceof Uint8Array ? `bytes ${v}` : v));
}

function same<T>(what: string, got: T, want: T): void {
	if (spell(got) !== spell(want)) throw new Error(`${what}: got ${spell(got)}, want ${spell(want)}`);
}

async function fails(code: zoo.ErrorCode, words: string, call: () => unknown): Promise<void> {
	try {
		await call();
	} catch (error) {
		if (error instanceof zoo.HindcastError && error.code === code && error.message.includes(words)) return;
		throw error;
	}
	throw new Error(`no ${code} from ${call}`);
}

const sample: zoo.Specimen = {
	flag: true,
	i8: -128,
	i16: -32768,
	i32: -2147483648,
	i64: -9223372036854775807n,
	count: -5000000000,
	u8: 255,
	u16: 65535,
	u32: 4294967295,
	u64: 18446744073709551614n,
	size: 5000000000,
	f32: 1.5,
	f64: -2.25,
	stepped: 7.75,
	label: "Zoë 🦓",
	mood: 3,
	wait: 3000000000n,
	target: 9223372036854775809n,
	who: 7,
	flat: { x: 1, y: 2 },
	solid: { x: 3, y: 4, z: 5 },
	heading: 90,
	gaze: { yaw: 180, pitch: -45 },
	turn: { x: 0, y: 0, z: 0, w: 1 },
	matrix: [
		[1, 2, 3],
		[4, 5, -6],
	],
	names: ["", "8 bytes!"],
	never: {},
	nothing: {},
	inner: { depth: 4 },
	bytes: Uint8Array.of(0, 255, 7),
	floats: [0.5, -8],
	flags: [false, true],
	triples: [
		[1, 2, 3],
		[4, 5, 6],
	],
	shelves: [
		{ row: 1, items: [] },
		{
			row: 2,
			items: [
				{ name: "hay", amount: 9 },
				{ name: "fish", amount: 99 },
			],
		},
	],
	pair: { first: -1, second: 9007199254740993n },
	keywords: {
		class: 1,
		int: 2,
		default: 3,
		function: 4,
		new: 5,
		struct: 6,
		this: 7,
		namespace: 8,
		errno: 9,
		linux: 10,
		constructor: 11,
		equals: 12,
		toString: 13,
		getType: 14,
		finalize: 15,
		keywords: 16,
		url: 17,
		url2: 18,
		größe: 19,
	},
	client: { text: { bool: true } },
};

let game: zoo.Game;
let client: zoo.Client;
let options: Partial<zoo.ConnectOptions>;
let me = 0;
let readInGo: () => number;

/** Draws frames until one has something. */
async function until<T>(what: string, find: () => T | undefined | false): Promise<T> {
	for (const end = Date.now() + 60_000; Date.now() < end; await new Promise((go) => setTimeout(go, 10))) {
		me = client.frame().me;
		const found = find();
		if (found) return found;
	}
	throw new Error(`still waiting for ${what}: ${spell(client.status())}`);
}

const keeper = () => client.keeper.ownedBy(me)?.value;

/** Loads the module, and finds in it the export that the bindings do not know. */
async function loadZoo(): Promise<zoo.Game> {
	const instantiate = WebAssembly.instantiateStreaming;
	WebAssembly.instantiateStreaming = async (source, imports) => {
		const made = await instantiate(source, imports);
		readInGo = made.instance.exports.zoo_read_flock as () => number;
		return made;
	};
	const loaded = await zoo.load();
	WebAssembly.instantiateStreaming = instantiate;
	return loaded;
}

async function checkValues(): Promise<void> {
	same("the singleton before joining", client.statsSingleton.get(), { motto: "do not feed", samples: 0 });
	await fails("notConnected", "", () => client.stow.do({ item: { name: "", amount: 0 } }));
	const specimen = await until("the specimen", () => keeper() && client.specimenKind.all()[0]);
	same("the specimen", specimen.value, sample);
	same("by its id", client.specimenKind.get(specimen.id), specimen);
	same("the hero", keeper()?.hero, { name: "Ash", level: 4 });
	same("the hat's parent", client.hat.ownedBy(me)?.parent, client.keeper.ownedBy(me)?.id);
	client.specimenRequest.send(sample);
	same("the echo", await until("the echo", () => client.specimenMessage.all()[0]), sample);
	await until("the server's opinion", () => client.statsSingleton.get().samples === 1);
}

async function checkInput(): Promise<void> {
	client.face(90, -45);
	client.report({ move: { x: 1, y: 0 }, fire: true, emote: "wave" });
	client.tap("hotbar1");
	const k = await until("the input", () => (keeper()?.pos.x ?? 0) > 0.2 && keeper());
	same("the keeper", [k.fired, k.released, k.slots, k.emote, k.aim], [1, 0, 1, "wave", { yaw: 90, pitch: -45 }]);

	client.stow.do({ item: { name: "hay", amount: 9 } });
	const event = await until("the event", () => client.stowed.all()[0]);
	const verdict = await until("the verdict", () => client.stowed.verdicts()[0]);
	same("the event", [event.status, event.value, event.was], ["predicted", { amount: 9 }, undefined]);
	same("the verdict", [verdict.key, verdict.status, verdict.value, verdict.was], [event.key, "confirmed", { amount: 10 }, { amount: 9 }]);
	same("the bag", keeper()?.bag, [{ name: "hay", amount: 9 }]);
	same("tiles", client.uint8Grid.read(32, 2, 2, 1), Uint8Array.of(0, 9));
	same("a region", client.uint8Grid.regions()[0]?.from, [32, 0, 0]);
	same("a voxel", client.voxelGrid.get(1, 2, 5), { solid: true, height: -9 });
}

async function checkTransfer(): Promise<void> {
	const data = Uint8Array.from({ length: 6000 }, (_, i) => i);
	client.photo.upload({ title: "lion" }, data);
	const photo = await until("the photo", () => client.photo.all().find((p) => p.done && !p.upload));
	same("the photo", [photo.header, photo.data], [{ title: "lion" }, data]);
}

async function checkErrors(): Promise<void> {
	await fails("mismatch", "do not match", () => stale.load());
	await fails("failed", "not an http", () => game.connect({ server: "ftp://127.0.0.1/" }));
	await fails("tooLong", "Item.Name", () => client.stow.do({ item: { name: "far too long", amount: 0 } }));
	await fails("outOfRange", "Item.Amount", () => client.stow.do({ item: { name: "", amount: 100 } }));
	await fails("outOfRange", "Specimen.u8", () => client.specimenRequest.send({ ...sample, u8: 256 }));
	await fails("outOfRange", "Specimen.count", () => client.specimenRequest.send({ ...sample, count: 0.5 }));
	await fails("outOfRange", "Specimen.u64", () => client.specimenRequest.send({ ...sample, u64: -1n }));
	await fails("tooLong", "limit is 2", () => client.specimenRequest.send({ ...sample, names: ["", "", ""] }));
	await fails("badArgument", "bigint", () => client.keeper.get(1 as unknown as bigint));
}

function readFlock(): number {
	let sum = 0;
	for (const { value } of client.sheep.all()) sum += value.pos.x + value.health + value.name.length;
	return sum;
}

function microsecondsEach(read: () => number): number {
	const start = performance.now();
	for (let i = 0; i < 50; i++) read();
	return (performance.now() - start) * 20;
}

const hidden = { releases: 0, ms: 0, bytes: 0 };

const tour = {
	async begin(server: string): Promise<void> {
		game = await loadZoo();
		options = { ...(await zoo.pageOptions()), server };
		same("the page's options", [options.name, options.password, options.link, location.search], ["Ash", "", "rtt=50ms", "?name=Ash"]);
		client = game.connect(options, { name: "Ash", level: 4 });
		await checkValues();
		await checkInput();
		await checkTransfer();
		await checkErrors();
		zoo.lockPointer(document.body, client);
		document.addEventListener("visibilitychange", () => {
			hidden.bytes = client.stats().bytesUp - hidden.bytes;
			hidden.ms = performance.now() - hidden.ms;
		});
		zoo.watchVisibility(client, () => {
			hidden.releases++;
			client.report({});
		});
	},

	async timeReads(): Promise<string> {
		client.herd.send({ count: 1000 });
		await until("the flock", () => client.sheep.all().length === 1000);
		same("the flock's sum", readFlock(), readInGo());
		let [ours, inGo] = [Infinity, Infinity];
		for (let round = 0; round < 30; round++) {
			ours = Math.min(ours, microsecondsEach(readFlock));
			inGo = Math.min(inGo, microsecondsEach(readInGo));
			await new Promise((go) => setTimeout(go, 0));
		}
		client.herd.send({ count: 0 });
		let departures = 0;
		await until("the departures", () => {
			departures += client.sheep.departures().filter((d) => d.removed).length;
			return departures === 1000;
		});
		return `1,000 entities: ${ours.toFixed(0)} µs, and ${inGo.toFixed(0)} in Go: ${(ours / inGo).toFixed(2)} times`;
	},

	async checkTurned(): Promise<void> {
		await until("a turn of the mouse", () => keeper()?.aim.yaw !== 90);
	},

	async checkHidden(): Promise<string> {
		await until("the tab to show", () => !document.hidden);
		await until("the button's release", () => keeper()?.released === 1);
		const mostPacketBytes = 60; // of a client that has only commands to send
		const rate = (1000 * hidden.bytes) / mostPacketBytes / hidden.ms;
		same("while hidden", [hidden.releases > 0, rate > 5, client.stats().disconnects], [true, true, 0]);
		return `hidden for ${hidden.ms.toFixed(0)} ms, it sent at least ${rate.toFixed(0)} packets a second`;
	},

	async end(): Promise<void> {
		client.trip.do({});
		await fails("panicked", "nil pointer", () => until("the panic", () => false));
		same("the status", client.status().state, "closed");
		client.close();
		client.close();
		await fails("staleHandle", "closed", () => client.frame());
		client = game.connect(options);
		await until("another client", keeper);
		client.close();
	},
};

Object.assign(globalThis, { tour });
