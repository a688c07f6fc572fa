// Encodes recorded movement with @colyseus/schema and prints the figures that bench/codec prints.
//
//   npm ci && node bench.js TRACKS
//
// The state is a map of entities with five int16 fields, and each frame is one patch. A patch is
// always against the frame before, so it needs ordered delivery and there is no choice of age.
//
// encode_ns covers encode() and discardChanges(). Colyseus finds what changed as fields are
// assigned; that time is left out of encode_ns and printed as assign_ns. Each time is the mean over
// frames of that frame's median over passes, after passes that warm up the compiler.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Decoder, Encoder, schema, t } from "@colyseus/schema";

const SKIPPED_FRAMES = 12;
const WARM_UP_PASSES = 2;
const TIMED_PASSES = 7;
const COLUMNS = ["tick", "id", "x", "y", "z", "yaw", "pitch"];
const FIELDS = COLUMNS.slice(2);

const Entity = schema({ x: t.int16(), y: t.int16(), z: t.int16(), yaw: t.int16(), pitch: t.int16() }, "Entity");
const State = schema({ entities: t.map(Entity) }, "State");

const int16 = (v) => (Math.round(v) << 16) >> 16;

// Returns a map from id to fields for each tick, in order.
function readTracks(path) {
  let data = readFileSync(path);
  if (data[0] === 0x1f && data[1] === 0x8b) data = gunzipSync(data);
  const lines = data.toString().split("\n");
  const header = lines[0].split(",").map((name) => name.trim().toLowerCase());
  const missing = COLUMNS.filter((name) => !header.includes(name));
  if (missing.length > 0) throw new Error(`the first line lacks ${missing.join(", ")}; it must name ${COLUMNS}`);

  const frames = new Map();
  lines.forEach((line, i) => {
    if (i === 0 || line.trim() === "") return;
    const cells = line.split(",");
    if (cells.length > header.length) throw new Error(`line ${i + 1} has more fields than the header`);
    const [tick, id, x, y, z, yaw, pitch] = COLUMNS.map((name) => {
      const cell = cells[header.indexOf(name)]?.trim();
      if (!cell || !Number.isFinite(Number(cell))) throw new Error(`line ${i + 1}: ${name} is not a number`);
      return Number(cell);
    });
    const position = (v) => {
      if (int16(v * 8) !== Math.round(v * 8)) throw new Error(`line ${i + 1}: ${v} does not fit an int16 in eighths`);
      return int16(v * 8);
    };
    const angle = (v) => int16((v * 65536) / 360);
    if (!frames.has(tick)) frames.set(tick, new Map());
    const frame = frames.get(tick);
    if (frame.has(String(id))) throw new Error(`line ${i + 1}: id ${id} has two rows at tick ${tick}`);
    frame.set(String(id), { x: position(x), y: position(y), z: position(z), yaw: angle(yaw), pitch: angle(pitch) });
  });
  if (frames.size <= SKIPPED_FRAMES) throw new Error(`${frames.size} frames, and the first ${SKIPPED_FRAMES} are not counted`);
  return [...frames].sort((a, b) => a[0] - b[0]).map(([, frame]) => frame);
}

// Adds and removes entities, and returns each with its new fields, as a game would hold them.
function pair(entities, frame) {
  for (const id of [...entities.keys()]) if (!frame.has(id)) entities.delete(id);
  return Array.from(frame, ([id, fields]) => {
    if (!entities.has(id)) entities.set(id, new Entity());
    return [entities.get(id), fields];
  });
}

function assign(pairs) {
  for (const [entity, fields] of pairs) {
    entity.x = fields.x;
    entity.y = fields.y;
    entity.z = fields.z;
    entity.yaw = fields.yaw;
    entity.pitch = fields.pitch;
  }
}

function check(entities, frame, index) {
  const same = ([id, want]) => FIELDS.every((name) => entities.get(id)?.[name] === want[name]);
  if (entities.size !== frame.size || ![...frame].every(same)) throw new Error(`frame ${index} decoded wrongly`);
}

function pass(frames) {
  const [server, client] = [new State(), new State()];
  const [encoder, decoder] = [new Encoder(server), new Decoder(client)];
  const cost = { bytes: 0, entities: 0, assign: [], encode: [], decode: [] };
  frames.forEach((frame, index) => {
    const pairs = pair(server.entities, frame);
    const start = performance.now();
    assign(pairs);
    const assigned = performance.now();
    const patch = encoder.encode();
    encoder.discardChanges();
    const encoded = performance.now();
    decoder.decode(patch);
    const decoded = performance.now();
    check(client.entities, frame, index);
    if (index < SKIPPED_FRAMES) return;
    cost.bytes += patch.length;
    cost.entities += frame.size;
    cost.assign.push(assigned - start);
    cost.encode.push(encoded - assigned);
    cost.decode.push(decoded - encoded);
  });
  return cost;
}

function measure(frames) {
  const most = frames.reduce((n, frame) => Math.max(n, frame.size), 0);
  Encoder.BUFFER_SIZE = Math.max(Encoder.BUFFER_SIZE, 64 * most);
  const passes = Array.from({ length: WARM_UP_PASSES + TIMED_PASSES }, () => pass(frames)).slice(WARM_UP_PASSES);
  const median = (part, frame) => passes.map((p) => p[part][frame]).sort((a, b) => a - b)[TIMED_PASSES >> 1];
  const counted = frames.slice(SKIPPED_FRAMES);
  const ns = (part) => Math.round((counted.reduce((ms, _, frame) => ms + median(part, frame), 0) * 1e6) / counted.length);
  return {
    bytes_per_entity: Number((passes[0].bytes / passes[0].entities).toFixed(3)),
    encode_ns: ns("encode"),
    decode_ns: ns("decode"),
    assign_ns: ns("assign"),
  };
}

const args = process.argv.slice(2);
if (args.length !== 1 || args[0].startsWith("-")) {
  console.error("usage: node bench.js TRACKS");
  process.exit(2);
}
try {
  console.log(JSON.stringify(measure(readTracks(args[0]))));
} catch (error) {
  console.error(`${args[0]}: ${error.message}`);
  process.exit(1);
}
