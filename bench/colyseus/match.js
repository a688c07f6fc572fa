// The game of bench/versus on a whole Colyseus server, and its clients.
//
//   node match.js serve PORTFILE PLAYERS SECONDS   prints what the server took, once all have joined
//   node match.js play PORT PLAYERS                plays until it is stopped
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { schema, t } from "@colyseus/schema";

const TICK_RATE = 60;
const WARM_UP_MS = 10_000;
const STEPS_A_METRE = 64;
const METRES_A_SECOND = 5;
const FULL_TURN = 65536;

const Input = schema({ forward: t.int8(), yaw: t.uint16() }, "Input");
const Runner = schema({ x: t.int16(), y: t.int16(), yaw: t.uint16() }, "Runner");
const State = schema({ runners: t.map(Runner) }, "State");

function run(runner, input, dt) {
  const pace = input.forward * METRES_A_SECOND * STEPS_A_METRE * dt;
  const angle = (2 * Math.PI * input.yaw) / FULL_TURN;
  runner.yaw = input.yaw;
  runner.x += Math.round(pace * Math.cos(angle));
  runner.y += Math.round(pace * Math.sin(angle));
}

async function serve(portFile, players, seconds) {
  const { Room, Server } = await import("@colyseus/core");
  const { WebSocketTransport } = await import("@colyseus/ws-transport");
  let joined = 0;
  let patches = 0;
  class Field extends Room {
    state = new State();
    inputs = this.defineInput(Input);

    onCreate() {
      this.allowRewindState({ maxRewindMs: 500 }).attachAll(this.state.runners, { fields: ["x", "y", "yaw"] });
      this.setFixedTimestep(({ dt }) => {
        this.state.runners.forEach((runner, id) => {
          for (const input of this.inputs.get(id)) run(runner, input, dt);
        });
        if (this.broadcastPatch()) patches++;
      }, TICK_RATE);
      // Its own timer gives only about 40 patches a second. This must follow the fixed step, or it
      // starts a second clock that takes that step's time.
      this.patchRate = null;
    }

    onJoin(client) {
      this.state.runners.set(client.sessionId, new Runner({ x: 0, y: 0, yaw: 0 }));
      joined++;
    }
  }

  const http = createServer();
  const sockets = [];
  http.on("upgrade", (_, socket) => sockets.push(socket));
  const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
  server.define("field", Field);
  await server.listen(0, "127.0.0.1");
  writeFileSync(portFile, String(http.address().port));
  while (joined < players) await sleep(50);
  await sleep(WARM_UP_MS);

  const read = () => {
    const { user, system } = process.cpuUsage();
    const sum = (key) => sockets.reduce((total, socket) => total + socket[key], 0);
    return { at: performance.now() / 1000, cpu: (user + system) / 1e6, patches, down: sum("bytesWritten"), up: sum("bytesRead") };
  };
  const before = read();
  await sleep(1000 * seconds);
  const after = read();
  const rate = (key) => (after[key] - before[key]) / (after.at - before.at);
  console.log(
    JSON.stringify({
      cpu_pct: 100 * rate("cpu"),
      snapshots_per_s: rate("patches"),
      down_bytes_per_s: rate("down") / players,
      up_bytes_per_s: rate("up") / players,
    }),
  );
  process.exit(0);
}

async function play(port, players) {
  globalThis.WebSocket ??= (await import("ws")).default;
  const { Client } = await import("@colyseus/sdk");
  const inputs = [];
  for (let i = 0; i < players; i++) {
    const room = await new Client(`ws://127.0.0.1:${port}`).joinOrCreate("field");
    inputs.push(room.input());
  }
  const start = performance.now();
  for (let tick = 1; ; tick++) {
    for (const input of inputs) {
      input.data.forward = 1;
      input.data.yaw = ((input.data.yaw ?? 0) + Math.round(((0.5 + Math.random()) * FULL_TURN) / 360)) % FULL_TURN;
      input.send();
    }
    await sleep(start + (1000 * tick) / TICK_RATE - performance.now());
  }
}

const [role, place, players, seconds] = process.argv.slice(2);
await { serve, play }[role](place, Number(players), Number(seconds));
