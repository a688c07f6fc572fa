// What the bindings of every game need: loading the module, calling it, and helpers for a page.

const errorCodes = [
	"failed",
	"mismatch",
	"staleHandle",
	"shortBuffer",
	"badArgument",
	"tooLong",
	"outOfRange",
	"queueFull",
	"notConnected",
	"panicked",
] as const;

/** Why a call failed. */
export type ErrorCode = (typeof errorCodes)[number];

/** What every call throws. */
export class HindcastError extends Error {
	override readonly name = "HindcastError";
	readonly code: ErrorCode;

	constructor(code: ErrorCode, message: string) {
		super(message);
		this.code = code;
	}
}

/** Where the two files of build-wasm are. By default they are beside the page, where play and serve have them. */
export interface ModuleSource {
	/** The module, or its URL. */
	wasm?: string | URL | Response | BufferSource;
	/** The URL of wasm_exec.js. It is not fetched if the page has already run it. */
	loader?: string | URL;
}

interface Exports {
	mem: WebAssembly.Memory;
	hindcast_arguments(size: number): number;
	hindcast_call(fingerprint: number, client: number, call: number): number;
	hindcast_result(): number;
	hindcast_result_size(): number;
}

interface Go {
	importObject: WebAssembly.Imports;
	exited: boolean;
	run(instance: WebAssembly.Instance): Promise<void>;
}

const checkCall = 0;
const connectCall = 1;
const closeCall = 2;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

async function newGo(loader: string | URL): Promise<Go> {
	const scope = globalThis as { Go?: new () => Go };
	if (!scope.Go) {
		const url = new URL(loader, globalThis.document?.baseURI ?? globalThis.location?.href).href;
		await import(/* @vite-ignore */ /* webpackIgnore: true */ url);
	}
	if (!scope.Go) throw new HindcastError("failed", `${loader} is not Go's wasm_exec.js`);
	return new scope.Go();
}

async function instantiate(wasm: NonNullable<ModuleSource["wasm"]>, go: Go): Promise<WebAssembly.Instance> {
	const source = typeof wasm === "string" || wasm instanceof URL ? await fetch(wasm) : wasm;
	if (!(source instanceof Response)) return (await WebAssembly.instantiate(source, go.importObject)).instance;
	if (!source.ok) throw new HindcastError("failed", `${source.url} gave ${source.status}: ${(await source.text()).slice(0, 200)}`);
	const typed = new Response(source.body, { headers: { "Content-Type": "application/wasm" } }); // not every host says so
	return (await WebAssembly.instantiateStreaming(typed, go.importObject)).instance;
}

/** A running module. */
export class Module {
	readonly #fingerprint: number;
	readonly #go: Go;
	readonly #exports: Exports;
	readonly #writer = new Writer();
	readonly #reader = new Reader();

	private constructor(fingerprint: number, go: Go, exports: Exports) {
		this.#fingerprint = fingerprint;
		this.#go = go;
		this.#exports = exports;
	}

	static async load(fingerprint: number, source: ModuleSource): Promise<Module> {
		const go = await newGo(source.loader ?? "wasm_exec.js");
		const instance = await instantiate(source.wasm ?? "hindcast.wasm", go);
		if (!("hindcast_call" in instance.exports)) throw new HindcastError("mismatch", "this module was not built by build-wasm");
		void go.run(instance);
		const module = new Module(fingerprint, go, instance.exports as unknown as Exports);
		module.call(0, checkCall);
		return module;
	}

	/** Returns the writer of the next call's arguments. */
	begin(size: number): Writer {
		return this.#writer.reset(size);
	}

	connect(): Connection {
		const r = this.call(0, connectCall);
		return new Connection(this, r.view.getUint32(r.start, true));
	}

	/** Returns the reader of the result, which lasts until the next call. */
	call(client: number, call: number): Reader {
		if (this.#go.exited) throw new HindcastError("panicked", "the module has stopped, and the console says why");
		const exports = this.#exports;
		const args = this.#writer.take();
		const where = exports.hindcast_arguments(args.length) >>> 0;
		if (args.length > 0) new Uint8Array(exports.mem.buffer).set(args, where);
		const code = exports.hindcast_call(this.#fingerprint, client, call);
		const start = exports.hindcast_result() >>> 0;
		if (code === 0) return this.#reader.reset(exports.mem.buffer, start);
		const size = exports.hindcast_result_size();
		throw new HindcastError(errorCodes[code - 1] ?? "failed", decoder.decode(new Uint8Array(exports.mem.buffer, start, size)));
	}
}

/** One client's handle. */
export class Connection {
	readonly #module: Module;
	readonly #handle: number;
	#open = true;
	// Without a goodbye, the player would stand there until the timeout.
	readonly #leave = () => this.close();

	constructor(module: Module, handle: number) {
		this.#module = module;
		this.#handle = handle;
		globalThis.addEventListener?.("pagehide", this.#leave);
	}

	begin(size: number): Writer {
		return this.#module.begin(size);
	}

	call(call: number): Reader {
		return this.#module.call(this.#handle, call);
	}

	close(): void {
		if (!this.#open) return;
		this.#open = false;
		globalThis.removeEventListener?.("pagehide", this.#leave);
		this.call(closeCall);
	}
}

const maxKnownTexts = 8192;
const maxKnownBytes = 128;

/** Reads a result where it lies in the module's memory. */
export class Reader {
	view: DataView = new DataView(new ArrayBuffer(0));
	start = 0;
	#bytes: Uint8Array = new Uint8Array(0);
	// Names come again in every frame, and comparing one is much faster than decoding it.
	readonly #known = new Map<number, { words: Int32Array; text: string }>();

	reset(memory: ArrayBuffer, start: number): this {
		if (this.view.buffer !== memory) {
			this.view = new DataView(memory);
			this.#bytes = new Uint8Array(memory);
		}
		this.start = start;
		return this;
	}

	bool(at: number): boolean {
		return this.view.getUint8(at) !== 0;
	}

	int8(at: number): number {
		return this.view.getInt8(at);
	}

	uint8(at: number): number {
		return this.view.getUint8(at);
	}

	int(at: number): number {
		const low = this.view.getInt32(at, true);
		const high = this.view.getInt32(at + 4, true);
		return high === low >> 31 ? low : high * 2 ** 32 + (low >>> 0);
	}

	uint(at: number): number {
		return this.view.getUint32(at + 4, true) * 2 ** 32 + this.view.getUint32(at, true);
	}

	choice<T>(at: number, values: readonly [T, ...T[]]): T {
		return values[this.uint8(at)] ?? values[0];
	}

	/** Returns where a list's first element is. */
	first(at: number): number {
		return this.start + this.view.getUint32(at, true);
	}

	count(at: number): number {
		return this.view.getUint32(at + 8, true);
	}

	bytes(at: number): Uint8Array {
		const first = this.first(at);
		return this.#bytes.slice(first, first + this.count(at));
	}

	text(at: number): string {
		const first = this.first(at);
		const size = this.count(at);
		if (size === 0) return "";
		if (size > maxKnownBytes) return this.#decode(first, size);
		const count = (size + 3) >> 2; // zeros follow a text
		let hash = 0;
		for (let i = 0; i < count; i++) {
			hash = Math.imul(hash ^ this.view.getInt32(first + 4 * i, true), 0x9e3779b1);
			hash ^= hash >>> 15;
		}
		const key = (hash << 7) ^ (size - 1); // whose low bits are the size alone
		const known = this.#known.get(key & 0x3fffffff);
		if (known && this.#matches(known.words, first)) return known.text;
		if (this.#known.size === maxKnownTexts) this.#known.clear();
		const text = this.#decode(first, size);
		this.#known.set(key & 0x3fffffff, {
			words: Int32Array.from({ length: count }, (_, i) => this.view.getInt32(first + 4 * i, true)),
			text,
		});
		return text;
	}

	#matches(words: Int32Array, first: number): boolean {
		for (let i = 0; i < words.length; i++) {
			if (words[i] !== this.view.getInt32(first + 4 * i, true)) return false;
		}
		return true;
	}

	#decode(first: number, size: number): string {
		return decoder.decode(this.#bytes.subarray(first, first + size));
	}
}

function expect(value: unknown, type: "boolean" | "number" | "bigint" | "string", what: string): void {
	if (typeof value !== type) throw new HindcastError("badArgument", `${what} must be a ${type}, not ${typeof value}`);
}

/** Lays out a call's arguments. It refuses a value that its field cannot hold, where a DataView would wrap it. */
export class Writer {
	#bytes = new Uint8Array(256);
	#view = new DataView(this.#bytes.buffer);
	#size = 0;

	reset(size: number): this {
		this.#size = 0;
		this.#reserve(size);
		return this;
	}

	/** Returns what has been written, and forgets it. */
	take(): Uint8Array {
		const written = this.#bytes.subarray(0, this.#size);
		this.#size = 0;
		return written;
	}

	#reserve(size: number): number {
		const at = this.#size;
		const end = at + Math.ceil(size / 8) * 8;
		if (end > this.#bytes.length) {
			const larger = new Uint8Array(2 * end);
			larger.set(this.#bytes);
			this.#bytes = larger;
			this.#view = new DataView(larger.buffer);
		}
		this.#bytes.fill(0, at, end);
		this.#size = end;
		return at;
	}

	bool(at: number, value: boolean, what: string): void {
		expect(value, "boolean", what);
		this.#bytes[at] = Number(value);
	}

	float32(at: number, value: number, what: string): void {
		expect(value, "number", what);
		this.#view.setFloat32(at, value, true);
	}

	float64(at: number, value: number, what: string): void {
		expect(value, "number", what);
		this.#view.setFloat64(at, value, true);
	}

	integer(at: number, value: number, size: number, signed: boolean, what: string): void {
		expect(value, "number", what);
		const span = 2 ** (8 * size);
		const least = signed ? -span / 2 : 0;
		if (!Number.isSafeInteger(value) || value < least || value >= least + span) {
			throw new HindcastError("outOfRange", `${what} is out of range: ${value} is not a whole number that it can hold`);
		}
		for (let i = 0; i < size; i++) this.#bytes[at + i] = Math.floor(value / 256 ** i); // which keeps the low 8 bits
	}

	bigint(at: number, value: bigint, signed: boolean, what: string): void {
		expect(value, "bigint", what);
		if (value !== (signed ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value))) {
			throw new HindcastError("outOfRange", `${what} is out of range: ${value} does not fit in 64 bits`);
		}
		this.#view.setBigInt64(at, value, true);
	}

	choice(at: number, value: string, values: readonly string[], what: string): void {
		const index = values.indexOf(value);
		if (index < 0) throw new HindcastError("badArgument", `${what} is ${value}, and must be one of ${values.join(", ")}`);
		this.#bytes[at] = index;
	}

	checkLength(length: number, most: number, what: string): void {
		if (length > most) throw new HindcastError("tooLong", `${what} is too long: it has ${length} elements, and the limit is ${most}`);
	}

	/** Makes room for a list's elements, and returns where the first goes. */
	list(at: number, count: number, elementSize: number): number {
		const first = this.#reserve(count * elementSize);
		this.#view.setUint32(at, first, true);
		this.#view.setUint32(at + 8, count, true);
		return first;
	}

	bytes(at: number, value: Uint8Array, what: string): void {
		if (!(value instanceof Uint8Array)) throw new HindcastError("badArgument", `${what} must be a Uint8Array`);
		const first = this.list(at, value.length, 1);
		this.#bytes.set(value, first);
	}

	text(at: number, value: string, what: string): void {
		expect(value, "string", what);
		this.bytes(at, encoder.encode(value), what);
	}
}

const pageParameters = ["name", "room", "password", "ticket", "link", "transport"] as const;
const secretParameters: readonly string[] = ["password", "ticket"];

type PageOptions = { [parameter in (typeof pageParameters)[number]]?: string };

/**
 * Returns options for connect from the page's URL: name, room, password, ticket, link and transport. Without
 * a link it has that of play --link. The password and the ticket move from the address, where they would
 * be seen and copied, to the history entry, where a reload finds them.
 */
export async function pageOptions(): Promise<PageOptions> {
	const address = new URL(location.href);
	const state: { [key: string]: unknown } = { ...history.state };
	const options: PageOptions = {};
	for (const name of pageParameters) {
		const secret = secretParameters.includes(name);
		const value = address.searchParams.get(name) ?? (secret ? state[name] : undefined);
		if (typeof value !== "string") continue;
		options[name] = value;
		if (!secret) continue;
		state[name] = value;
		address.searchParams.delete(name);
	}
	history.replaceState(state, "", address);
	if (options.link === undefined) {
		const answer = await fetch("link.txt").catch(() => undefined);
		const isLink = answer?.ok && answer.headers.get("Content-Type")?.startsWith("text/plain"); // some hosts answer all with the page
		if (isLink) options.link = await answer.text();
	}
	return options;
}

/** The settings of lockPointer. */
export interface PointerLockOptions {
	/** How far one count of the mouse turns, 0.1 degrees by default. It is read at each motion. */
	degreesPerCount?: number;
	/** Is told when the lock is gained, lost or refused. Browsers refuse for about a second after Esc. */
	onChange?: (locked: boolean) => void;
}

/**
 * Locks the pointer when an element is clicked, and from then on turns the client's aim with the mouse, without
 * the system's acceleration where the browser allows. It returns a function that stops.
 */
export function lockPointer(element: HTMLElement, client: { turn(yaw: number, pitch: number): void }, options: PointerLockOptions = {}) {
	const stopper = new AbortController();
	const listening = { signal: stopper.signal };
	const locked = () => document.pointerLockElement === element;
	const turn = (event: PointerEvent) => {
		const scale = options.degreesPerCount ?? 0.1;
		if (locked()) client.turn(-event.movementX * scale, -event.movementY * scale);
	};
	const request = async () => {
		try {
			await element.requestPointerLock({ unadjustedMovement: true });
		} catch (error) {
			if (!(error instanceof DOMException && error.name === "NotSupportedError")) throw error;
			await element.requestPointerLock();
		}
	};
	// Raw updates come sooner than moves, but some versions of Firefox put no motion in them.
	let rawMoves = false;
	const rawUpdate = (event: Event) => {
		if (!(event instanceof PointerEvent)) return;
		rawMoves ||= event.movementX !== 0 || event.movementY !== 0;
		turn(event);
	};
	element.addEventListener("pointerrawupdate", rawUpdate, listening);
	element.addEventListener("pointermove", (event) => rawMoves || turn(event), listening);
	element.addEventListener("click", () => locked() || request().catch(() => options.onChange?.(false)), listening);
	document.addEventListener("pointerlockchange", () => options.onChange?.(locked()), listening);
	return (): void => {
		stopper.abort();
		if (locked()) document.exitPointerLock();
	};
}

const hiddenUpdateMs = 50;

/** Calls a function on a worker's timer, which a hidden tab does not hold back. It returns a function that stops. */
function everyInterval(tick: () => void): () => void {
	const timer = setInterval(tick, hiddenUpdateMs); // for a page whose policy forbids the worker
	const url = URL.createObjectURL(new Blob([`setInterval(() => postMessage(0), ${hiddenUpdateMs})`], { type: "text/javascript" }));
	let worker: Worker | undefined;
	try {
		worker = new Worker(url);
		worker.onmessage = tick;
	} catch {
		// The timer is left.
	}
	return () => {
		clearInterval(timer);
		worker?.terminate();
		URL.revokeObjectURL(url);
	};
}

/**
 * Keeps a client in its match while the tab is hidden, and calls release when the page loses the keyboard, whose
 * keys would otherwise stay held. It returns a function that stops, which it does by itself once the client is closed.
 */
export function watchVisibility(client: { update(): void }, release: () => void): () => void {
	const stopper = new AbortController();
	let stopUpdates: (() => void) | undefined;
	const stop = () => {
		stopper.abort();
		stopUpdates?.();
	};
	const unlessClosed = (act: () => void) => () => {
		try {
			act();
		} catch (error) {
			stop();
			if (!(error instanceof HindcastError && error.code === "staleHandle")) throw error;
		}
	};
	const follow = () => {
		stopUpdates?.();
		stopUpdates = document.hidden ? everyInterval(unlessClosed(() => client.update())) : undefined;
		if (document.hidden) unlessClosed(release)();
	};
	document.addEventListener("visibilitychange", follow, { signal: stopper.signal });
	addEventListener("blur", unlessClosed(release), { signal: stopper.signal });
	follow();
	return stop;
}
