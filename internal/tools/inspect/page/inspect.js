// Code generated from ../web by npm run build. DO NOT EDIT.

// api.ts
async function ask(name, question) {
  const query = new URLSearchParams(Object.entries(question).map(([key, value]) => [key, String(value)]));
  const response = await fetch(`${name}?${query}`).catch(() => {
    throw new Error("the command that serves this page has stopped");
  });
  if (!response.ok) {
    throw new Error((await response.text()).trim());
  }
  return response.json();
}
function oneAtATime(job, failed) {
  let running = false;
  let wanted = false;
  const drain = async () => {
    running = true;
    while (wanted) {
      wanted = false;
      await job().catch(failed);
    }
    running = false;
  };
  return () => {
    wanted = true;
    if (!running) {
      void drain();
    }
  };
}

// dom.ts
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${id}`);
  }
  return found;
}
var text = (id) => byId(id, HTMLElement);
var input = (id) => byId(id, HTMLInputElement);
var select = (id) => byId(id, HTMLSelectElement);
var canvas = (id) => byId(id, HTMLCanvasElement);
function onClick(id, listener) {
  byId(id, HTMLButtonElement).addEventListener("click", listener);
}
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}
function row(...cells) {
  return element("tr", "", ...cells.map((cell) => element("td", "", cell)));
}
function offer(list, choices, chosen) {
  const same = (choice, i) => list.options[i]?.value === choice.value && list.options[i]?.textContent === choice.label;
  if (choices.length !== list.length || !choices.every(same)) {
    list.replaceChildren(...choices.map((choice) => new Option(choice.label, choice.value)));
  }
  if (list.value !== chosen) {
    list.value = chosen;
  }
}
function short(n) {
  return String(Number(n.toPrecision(5)));
}

// entities.ts
var mostListed = 300;
var svgSpace = "http://www.w3.org/2000/svg";
function svg(tag, attributes) {
  const made = document.createElementNS(svgSpace, tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, value);
  }
  return made;
}
var Entities = class {
  constructor(names, choose, seek) {
    this.names = names;
    this.seek = seek;
    select("entities").addEventListener("change", () => choose(Number(select("entities").value)));
    input("find").addEventListener("input", () => this.list());
  }
  names;
  seek;
  now;
  entity = 0;
  stretch;
  /** These are by field, and kept from one instant to the next. */
  lines = [];
  show(now, entity) {
    if (entity !== this.entity) {
      this.lines = [];
    }
    this.now = now;
    this.entity = entity;
    this.list();
    this.fields();
  }
  showStretch(stretch, entity) {
    this.stretch = stretch;
    this.entity = entity;
    this.lines = stretch.lines.map((values) => this.line(stretch, values));
    text("span").textContent = `${this.names.time(stretch.from)} to ${this.names.time(stretch.to)}`;
    this.fields();
  }
  list() {
    const wanted = input("find").value.trim().toLowerCase();
    const all = (this.now?.truth.marks ?? []).map((mark) => ({ value: String(mark.id), label: this.names.entity(mark) }));
    const found = all.filter((choice) => choice.label.toLowerCase().includes(wanted) || choice.value === wanted);
    const choices = found.slice(0, mostListed);
    if (found.length > mostListed) {
      choices.push({ value: "0", label: `and ${found.length - mostListed} more: use Find` });
    }
    offer(select("entities"), choices, String(this.entity));
  }
  fields() {
    if (!this.now) {
      return;
    }
    const { truth, screen, fields, tick } = this.now;
    const mark = truth.marks.find((m) => m.id === this.entity);
    const absent = this.entity === 0 ? "Choose an entity" : `Entity ${this.entity} does not exist now`;
    text("entity-title").textContent = mark ? this.names.entity(mark) : absent;
    const rows = fields.map((field, i) => {
      const unsent = element("span", "muted", screen ? "not sent" : "");
      const seen = field.screen === void 0 ? unsent : element("span", field.screen === field.truth ? "" : "differs", field.screen);
      return row(field.name, field.truth, seen, this.lines[i] ?? "");
    });
    text("fields").replaceChildren(...rows);
    const x = String(tick - (this.stretch?.from ?? 0));
    for (const playhead of text("fields").querySelectorAll("line")) {
      playhead.setAttribute("x1", x);
      playhead.setAttribute("x2", x);
    }
  }
  line({ from, to, ticks }, values) {
    const least = Math.min(...values);
    const most = Math.max(...values);
    if (values.length === 0 || least === most) {
      return element("span", "muted", values.length === 0 ? "" : "steady");
    }
    const points = values.map((value, i) => `${(ticks[i] ?? from) - from},${(most - value) / (most - least)}`);
    const drawing = svg("svg", { viewBox: `0 -0.1 ${to - from} 1.2`, preserveAspectRatio: "none", "aria-hidden": "true" });
    drawing.append(svg("polyline", { points: points.join(" ") }), svg("line", { y1: "-1", y2: "2" }));
    drawing.addEventListener("pointerdown", (event) => {
      const box = drawing.getBoundingClientRect();
      this.seek(Math.round(from + (to - from) * (event.clientX - box.left) / box.width));
    });
    return element("div", "", drawing, element("small", "", `${short(least)} to ${short(most)}`));
  }
};

// names.ts
var colors = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b07800", "#56b4e9", "#6a3d9a", "#59616c"];
var longestID = 7;
var shownDigits = 5;
function kindColor(kind) {
  return colors[kind % colors.length] ?? "black";
}
var Names = class {
  constructor(info) {
    this.info = info;
  }
  info;
  players = /* @__PURE__ */ new Map();
  learn(players) {
    for (const player of players) {
      this.players.set(player.id, player.name);
    }
  }
  player(id) {
    return this.players.get(id) || `player ${id}`;
  }
  /** Two kinds may have one struct, so the later ones are numbered. */
  kind(index) {
    const name = this.info.kinds[index] ?? "";
    const earlier = this.info.kinds.slice(0, index).filter((other) => other === name).length;
    return earlier === 0 ? name : `${name} (${earlier + 1})`;
  }
  entity(mark) {
    const id = String(mark.id);
    const name = `${this.kind(mark.kind)} ${id.length > longestID ? `\u2026${id.slice(-shownDigits)}` : id}`;
    return mark.owner === 0 ? name : `${name}, of ${this.player(mark.owner)}`;
  }
  /** The time of a tick, since the page's first. */
  time(tick) {
    const hundredths = Math.round(Math.max(tick - this.info.first_tick, 0) * 100 / this.info.tick_rate);
    return `${Math.floor(hundredths / 6e3)}:${(hundredths % 6e3 / 100).toFixed(2).padStart(5, "0")}`;
  }
};

// playhead.ts
var liveLag = 0.8;
var Playhead = class {
  constructor(names, moved) {
    this.names = names;
    this.moved = moved;
    const { first_tick, ticks, live: live2 } = names.info;
    this.first = first_tick;
    this.last = first_tick + ticks;
    this.tick = this.first;
    onClick("play", () => this.setPlaying(!this.playing));
    onClick("back", () => this.seek(Math.ceil(this.tick) - 1));
    onClick("on", () => this.seek(Math.floor(this.tick) + 1));
    input("timeline").addEventListener("input", () => this.seek(input("timeline").valueAsNumber));
    input("tick").addEventListener("change", () => this.seek(input("tick").valueAsNumber));
    input("live").addEventListener("change", () => this.setPlaying(input("live").checked));
    text("live-choice").hidden = !live2;
    input("live").checked = live2;
    this.setPlaying(live2);
    requestAnimationFrame((now) => this.animate(now));
  }
  names;
  moved;
  tick;
  playing = false;
  first;
  last;
  animatedAt = 0;
  /** Goes to a tick, and pauses. */
  seek(tick) {
    this.setPlaying(false);
    this.moveTo(Number.isFinite(tick) ? tick : this.tick);
    input("tick").value = String(Math.floor(this.tick));
  }
  setRange(first, last) {
    this.first = first;
    this.last = last;
    this.showTime();
  }
  setPlaying(playing) {
    if (playing && this.tick >= this.last && !this.names.info.live) {
      this.tick = this.first;
    }
    this.playing = playing;
    text("play").textContent = playing ? "Pause" : "Play";
    input("live").checked &&= playing;
  }
  moveTo(tick) {
    this.tick = Math.min(Math.max(tick, this.first), this.last);
    this.showTime();
    this.moved();
  }
  animate(now) {
    requestAnimationFrame((next) => this.animate(next));
    const { tick_rate: rate, live: live2 } = this.names.info;
    const elapsed = (now - this.animatedAt) / 1e3 * rate;
    this.animatedAt = now;
    if (!this.playing) {
      return;
    }
    if (input("live").checked) {
      const behind = this.last - this.tick - elapsed;
      this.moveTo(behind < 0 || behind > 2 * liveLag * rate ? Math.max(this.last - liveLag * rate, this.tick) : this.tick + elapsed);
      return;
    }
    this.moveTo(this.tick + elapsed * Number(select("speed").value));
    if (this.tick >= this.last && !live2) {
      this.setPlaying(false);
    }
  }
  showTime() {
    const timeline = input("timeline");
    timeline.min = String(this.first);
    timeline.max = String(this.last);
    timeline.value = String(Math.floor(this.tick));
    timeline.setAttribute("aria-valuetext", this.names.time(this.tick));
    text("clock").textContent = `${this.names.time(this.tick)} / ${this.names.time(this.last)}`;
    if (document.activeElement !== input("tick")) {
      input("tick").value = String(Math.floor(this.tick));
    }
  }
};

// sent.ts
var mostNews = 50;
function showSent(names, now, who) {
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
function showNews(names, news, tick, who) {
  text("news-title").textContent = who === 0 ? "Events and messages" : `Events and messages shown to ${names.player(who)}`;
  const latest = news.filter((item) => item.tick <= tick).slice(-mostNews);
  text("news").replaceChildren(...latest.reverse().map((item) => row(String(item.tick), item.type, item.values)));
}

// camera.ts
var leastSpan = 4;
var margin = 1.15;
var Camera = class {
  plane = "up";
  centre = [0, 0];
  /** How much of the world must fit across and up. */
  span = [leastSpan, leastSpan];
  /** Whether the user has moved it since it was last fitted. */
  moved = false;
  bounds;
  /** Turns a point of the world into the plane that is shown, with its second axis upward. */
  flatten(p) {
    if (this.plane === "side") {
      return [p[0], p[2] ?? 0];
    }
    return [p[0], this.plane === "down" ? -p[1] : p[1]];
  }
  reset() {
    this.bounds = void 0;
    this.moved = false;
  }
  /** Widens the view to hold some points, unless the user has chosen it. It never narrows, so that playing is steady. */
  include(points) {
    if (this.moved) {
      return;
    }
    for (const [x, y] of points.map((p) => this.flatten(p))) {
      const { least, most } = this.bounds ?? { least: [x, y], most: [x, y] };
      this.bounds = { least: [Math.min(least[0], x), Math.min(least[1], y)], most: [Math.max(most[0], x), Math.max(most[1], y)] };
    }
    if (this.bounds) {
      const { least, most } = this.bounds;
      this.centre = [(least[0] + most[0]) / 2, (least[1] + most[1]) / 2];
      this.span = [Math.max((most[0] - least[0]) * margin, leastSpan), Math.max((most[1] - least[1]) * margin, leastSpan)];
    }
  }
  zoom(factor) {
    const scaled = (span) => Math.min(Math.max(span / factor, 1e-3), 1e12);
    this.span = [scaled(this.span[0]), scaled(this.span[1])];
    this.moved = true;
  }
  pan(x, y) {
    this.centre = [this.centre[0] + x, this.centre[1] + y];
    this.moved = true;
  }
};

// plot.ts
var zoomStep = 1.4;
var panStep = 40;
var pickReach = 14;
var gridGap = 70;
var arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
var zooms = { "+": zoomStep, "=": zoomStep, "-": 1 / zoomStep };
function forward([yaw, pitch]) {
  const radians = Math.PI / 180;
  const level = Math.cos(pitch * radians);
  return [Math.cos(yaw * radians) * level, Math.sin(yaw * radians) * level, Math.sin(pitch * radians)];
}
var Plot = class {
  constructor(canvas2, camera, redraw) {
    this.canvas = canvas2;
    this.camera = camera;
    this.redraw = redraw;
    const pen = canvas2.getContext("2d");
    if (!pen) {
      throw new Error("this browser cannot draw on a canvas");
    }
    this.pen = pen;
    new ResizeObserver(redraw).observe(canvas2);
    canvas2.addEventListener("keydown", (event) => this.key(event));
    canvas2.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    canvas2.addEventListener("pointermove", (event) => this.drag(event));
    canvas2.addEventListener("pointerdown", (event) => {
      this.dragged = 0;
      canvas2.setPointerCapture(event.pointerId);
    });
  }
  canvas;
  camera;
  redraw;
  pen;
  width = 1;
  height = 1;
  dragged = 0;
  key(event) {
    const arrow = arrows[event.key];
    const zoom = zooms[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || zoom)) {
      return;
    }
    if (arrow) {
      this.camera.pan(arrow[0] * panStep / this.scale, arrow[1] * panStep / this.scale);
    }
    this.camera.zoom(zoom ?? 1);
    event.preventDefault();
    this.redraw();
  }
  /** The wheel zooms only a plot that has the focus, so that it can still scroll the page. */
  wheel(event) {
    if (document.activeElement === this.canvas) {
      event.preventDefault();
      this.camera.zoom(zoomStep ** (-Math.sign(event.deltaY) / 2));
      this.redraw();
    }
  }
  drag(event) {
    if (event.buttons === 1) {
      this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      this.camera.pan(-event.movementX / this.scale, event.movementY / this.scale);
      this.redraw();
    }
  }
  /** Calls chosen with the mark that is clicked on. */
  onPick(marks, chosen) {
    this.canvas.addEventListener("click", (event) => {
      const gap = (mark) => {
        const [x, y] = mark.at ? this.place(mark.at) : [Infinity, Infinity];
        return Math.hypot(x - event.offsetX, y - event.offsetY);
      };
      const [nearest] = marks().filter((mark) => gap(mark) < pickReach).sort((a, b) => gap(a) - gap(b));
      if (nearest && this.dragged < pickReach) {
        chosen(nearest);
      }
    });
  }
  /** Pixels to one unit of the game. */
  get scale() {
    return Math.min(this.width / this.camera.span[0], this.height / this.camera.span[1]);
  }
  place(p) {
    return this.placeFlat(this.camera.flatten(p));
  }
  placeFlat([x, y]) {
    const { centre } = this.camera;
    return [this.width / 2 + (x - centre[0]) * this.scale, this.height / 2 - (y - centre[1]) * this.scale];
  }
  /** Starts a picture, with the game's own shapes and a grid. */
  begin(shapes) {
    this.width = Math.max(this.canvas.clientWidth, 1);
    this.height = Math.max(this.canvas.clientHeight, 1);
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "11px system-ui, sans-serif";
    for (const shape of this.camera.plane === "side" ? [] : shapes) {
      this.shape(shape);
    }
    this.grid();
  }
  shape({ points, radius, color, label }) {
    const [x, y] = this.place(points[0] ?? [0, 0]);
    this.pen.fillStyle = color;
    if (points.length === 2) {
      this.line(points, color, 2);
    } else if (points.length === 1) {
      this.pen.beginPath();
      this.pen.arc(x, y, Math.abs(radius) * this.scale, 0, 2 * Math.PI);
      this.pen.fill();
    } else {
      this.trace(points.map((p) => this.place(p)));
      this.pen.fill();
    }
    this.write(label, x, y, "#1d2127");
  }
  grid() {
    const power = 10 ** Math.floor(Math.log10(gridGap / this.scale));
    const step = power * ([1, 2, 5].find((round) => round * power * this.scale >= gridGap) ?? 10);
    const [centreX, centreY] = this.camera.centre.map((v) => Math.round(v / step));
    const lines = Math.ceil(Math.max(this.width, this.height) / gridGap / 2);
    this.pen.lineWidth = 1;
    this.pen.strokeStyle = "#0001";
    for (let i = -lines; i <= lines; i++) {
      const value = [(centreX + i) * step, (centreY + i) * step];
      const [x, y] = this.placeFlat(value);
      this.pen.strokeRect(x, -1, 0, this.height + 2);
      this.pen.strokeRect(-1, y, this.width + 2, 0);
      this.write(short(value[0]), x + 3, this.height - 4, "#59616c");
      this.write(short(this.camera.plane === "down" ? -value[1] : value[1]), 3, y - 3, "#59616c");
    }
  }
  trace(points) {
    this.pen.beginPath();
    for (const [x, y] of points) {
      this.pen.lineTo(x, y);
    }
  }
  write(words, x, y, color) {
    this.pen.fillStyle = color;
    this.pen.fillText(words, x, y);
  }
  line(points, color, width) {
    this.trace(points.map((p) => this.place(p)));
    this.pen.lineWidth = width;
    this.pen.strokeStyle = color;
    this.pen.stroke();
  }
  /** Draws a line of so many pixels along an aim. */
  ray(from, aim, pixels, color) {
    const [x, y, z] = forward(aim).map((v) => v * pixels / this.scale);
    this.line([from, [from[0] + x, from[1] + y, from[2] + z]], color, 1.5);
  }
  dot(at, radius, color) {
    this.pen.beginPath();
    this.pen.arc(...this.place(at), radius, 0, 2 * Math.PI);
    this.pen.fillStyle = color;
    this.pen.fill();
  }
  ring(at, radius, color) {
    this.pen.beginPath();
    this.pen.arc(...this.place(at), radius, 0, 2 * Math.PI);
    this.pen.lineWidth = 2;
    this.pen.strokeStyle = color;
    this.pen.stroke();
  }
  square(at, half, color) {
    const [x, y] = this.place(at);
    this.pen.fillStyle = color;
    this.pen.fillRect(x - half, y - half, 2 * half, 2 * half);
  }
  label(at, words) {
    const [x, y] = this.place(at);
    this.write(words, x + 9, y - 8, "#1d2127");
  }
  notice(words) {
    this.pen.font = "14px system-ui, sans-serif";
    this.pen.textAlign = "center";
    this.write(words, this.width / 2, this.height / 2, "#1d2127");
  }
};

// shots.ts
var seenColor = "#0072b2";
var judgedColor = "#d55e00";
var realColor = "#59616c";
var mostTargets = 5;
var lineOfFire = 5e3;
var nameOf = (shot) => `${shot.tick}.${shot.number}`;
var minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
var dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
var placeIn = (marks, id) => marks.find((mark) => mark.id === id)?.at;
function shooterOf({ judged, shot }) {
  const own = judged.filter((mark) => mark.owner === shot.who && shot.who !== 0);
  return own.find((mark) => mark.aim) ?? own[0];
}
function lineOf(detail) {
  const [first, second] = detail.path;
  if (first && second && Math.hypot(...minus(second, first)) > 0) {
    const step = minus(second, first);
    return { from: first, along: step.map((v) => v / Math.hypot(...step)) };
  }
  const shooter = shooterOf(detail);
  return shooter?.aim ? { from: shooter.at, along: forward(shooter.aim) } : { from: first ?? shooter?.at };
}
function targetsOf(detail) {
  const { from, along } = lineOf(detail);
  const miss = (mark) => {
    const to = minus(placeIn(detail.seen, mark.id) ?? mark.at ?? [0, 0, 0], from ?? [0, 0, 0]);
    const ahead = along ? Math.max(dot(to, along), 0) : 0;
    return dot(to, to) - ahead * ahead;
  };
  const others = detail.judged.filter((mark) => mark.owner !== detail.shot.who);
  return others.sort((a, b) => miss(a) - miss(b)).slice(0, mostTargets);
}
var Shots = class {
  constructor(names, choose) {
    this.names = names;
    select("shots").addEventListener("change", () => {
      const shot = this.listed.find((s) => nameOf(s) === select("shots").value);
      if (shot) {
        choose(shot);
      }
    });
    select("plane").addEventListener("change", () => this.fit());
  }
  names;
  camera = new Camera();
  plot = new Plot(canvas("shot-plot"), this.camera, () => this.draw());
  listed = [];
  detail;
  chosen = "";
  shapes = [];
  /** Marks a shot in the list, ahead of its detail. */
  mark(shot) {
    this.chosen = nameOf(shot);
    this.list(this.listed);
  }
  /** The listed shot before or after the chosen one, if it is of the same tick. */
  neighbour(tick, step) {
    const i = this.listed.findIndex((shot) => nameOf(shot) === this.chosen && shot.tick === tick);
    const next = i < 0 ? void 0 : this.listed[i + step];
    return next?.tick === tick ? next : void 0;
  }
  list(shots) {
    this.listed = shots;
    const choices = shots.map((shot) => ({
      value: nameOf(shot),
      label: `${this.names.time(shot.tick)}  ${this.who(shot)}: ${shot.cause}${shot.inexact ? " (inexact)" : ""}`
    }));
    offer(select("shots"), choices.length > 0 ? choices : [{ value: "none", label: "None near this time" }], this.chosen);
  }
  who(shot) {
    return shot.name || (shot.who === 0 ? "A bot" : this.names.player(shot.who));
  }
  /** Gives the plot the game's own picture, if it is of the shot's tick. */
  setShapes(tick, shapes) {
    if (this.chosen.startsWith(`${tick}.`)) {
      this.shapes = shapes;
      this.draw();
    }
  }
  show(detail) {
    this.detail = detail;
    text("verdict").textContent = this.verdict(detail);
    text("shot").hidden = false;
    const flat = [...detail.judged, ...detail.real].every((mark) => mark.at?.[2] === 0);
    const spell = (at) => at?.slice(0, flat ? 2 : 3).map((v) => v.toFixed(2)).join(", ") ?? "absent";
    const rows = targetsOf(detail).map((mark) => {
      const changes = detail.changes.filter((change) => change.id === mark.id).map((change) => change.text);
      const places = [detail.seen, detail.judged, detail.real].map((marks) => spell(placeIn(marks, mark.id)));
      return row(this.names.entity(mark), ...places, changes.join("; "));
    });
    text("targets").replaceChildren(...rows);
    text("shot-events").replaceChildren(...detail.events.map((event) => element("li", "", `${event.type}: ${event.values}`)));
    this.fit();
  }
  verdict({ shot, path }) {
    const what = `${this.who(shot)}: ${shot.cause}, at tick ${shot.tick}.`;
    const depth = `${shot.depthMs.toFixed(0)} ms`;
    if (path.length > 0) {
      return `${what} It began ${depth} in the past, and the server flew it up to the present.`;
    }
    if (shot.present) {
      return `${what} A bot, or a player who has dropped, sees the present, so nothing was rewound.`;
    }
    if (shot.inexact) {
      return `${what} Their view was ${shot.ageMs.toFixed(0)} ms old and the server went back ${depth}: ${shot.inexact}.`;
    }
    return `${what} The server went back ${depth}, and judged the very picture that they drew.`;
  }
  fit() {
    if (!this.detail) {
      return;
    }
    const { seen, judged, real, path } = this.detail;
    const ids = [shooterOf(this.detail), targetsOf(this.detail)[0]].flatMap((mark) => mark ? [mark.id] : []);
    const places = [...seen, ...judged, ...real].flatMap((mark) => mark.at && ids.includes(mark.id) ? [mark.at] : []);
    this.camera.plane = select("plane").value;
    this.camera.reset();
    this.camera.include([...places, ...path]);
    this.camera.zoom(0.8);
    this.draw();
  }
  draw() {
    if (!this.detail) {
      return;
    }
    const { seen, judged, real, path } = this.detail;
    const { plot } = this;
    plot.begin(this.shapes);
    const shooter = shooterOf(this.detail);
    if (shooter?.at && shooter.aim) {
      plot.ray(shooter.at, shooter.aim, lineOfFire, judgedColor);
    }
    plot.line(path, judgedColor, 2);
    const reals = new Map(real.map((mark) => [mark.id, mark.at]));
    for (const { id, at } of judged) {
      const now = reals.get(id);
      if (at && now) {
        plot.line([at, now], realColor, 1);
        plot.square(now, 4, realColor);
      }
      if (at) {
        plot.dot(at, 5, judgedColor);
      }
    }
    for (const { at } of seen) {
      if (at) {
        plot.ring(at, 9, seenColor);
      }
    }
    for (const mark of [shooter, ...targetsOf(this.detail)]) {
      if (mark?.at) {
        plot.label(mark.at, mark.aim && mark.owner !== 0 ? this.names.player(mark.owner) : this.names.entity(mark));
      }
    }
  }
};

// world.ts
var mostNamed = 16;
var World = class {
  constructor(names, choose) {
    this.names = names;
    const pick = (mark) => choose(mark.id);
    this.truth.onPick(() => this.shown(this.now?.truth), pick);
    this.screen.onPick(() => this.shown(this.now?.screen), pick);
    onClick("zoom-in", () => this.zoom(zoomStep));
    onClick("zoom-out", () => this.zoom(1 / zoomStep));
    onClick("fit", () => this.fit());
    select("plane").addEventListener("change", () => this.fit());
    input("follow").addEventListener("change", () => this.draw());
    text("kinds").append(...names.info.kinds.map((_, kind) => this.kindSwitch(names.kind(kind), kind)));
  }
  names;
  camera = new Camera();
  hidden = /* @__PURE__ */ new Set();
  truth = new Plot(canvas("truth"), this.camera, () => this.draw());
  screen = new Plot(canvas("screen"), this.camera, () => this.draw());
  now;
  who = 0;
  entity = 0;
  kindSwitch(name, kind) {
    const box = element("input", "");
    box.type = "checkbox";
    box.checked = true;
    box.addEventListener("change", () => {
      if (box.checked) {
        this.hidden.delete(kind);
      } else {
        this.hidden.add(kind);
      }
      this.draw();
    });
    const swatch = element("span", "swatch");
    swatch.style.background = kindColor(kind);
    return element("label", "", box, swatch, name);
  }
  zoom(factor) {
    this.camera.zoom(factor);
    this.draw();
  }
  fit() {
    this.camera.reset();
    this.draw();
  }
  shown(scene) {
    return (scene?.marks ?? []).filter((mark) => !this.hidden.has(mark.kind));
  }
  show(now, who, entity) {
    this.now = now;
    this.who = who;
    this.entity = entity;
    text("screen-title").textContent = who === 0 ? "A player's screen" : `The screen of ${this.names.player(who)}`;
    text("behind").textContent = now.screen ? `others ${now.behindMs.toFixed(0)} ms behind` : "";
    this.draw();
  }
  draw() {
    if (!this.now) {
      return;
    }
    const { truth, screen } = this.now;
    this.aim(truth);
    this.paint(this.truth, truth);
    if (!truth.marks.some((mark) => mark.at)) {
      this.truth.notice("Nothing has a position.");
    }
    if (screen) {
      this.paint(this.screen, screen);
    } else {
      this.screen.begin([]);
      this.screen.notice(this.who === 0 ? "Choose a player." : "They are not in the match now.");
    }
  }
  aim(truth) {
    this.camera.plane = select("plane").value;
    const outline = this.camera.plane === "side" ? [] : truth.shapes.flatMap((shape) => shape.points);
    const places = this.shown(truth).flatMap((mark) => mark.at ? [mark.at] : []);
    this.camera.include([...outline, ...places]);
    const followed = truth.marks.find((mark) => mark.id === this.entity)?.at;
    if (followed && input("follow").checked) {
      this.camera.centre = this.camera.flatten(followed);
    }
  }
  paint(plot, scene) {
    plot.begin(scene.shapes);
    const named = /* @__PURE__ */ new Set([0]);
    const fewPlayers = (this.now?.players.length ?? 0) <= mostNamed;
    for (const { id, kind, owner, at, aim } of this.shown(scene)) {
      if (!at) {
        continue;
      }
      const first = !named.has(owner);
      named.add(owner);
      plot.dot(at, first || aim ? 5 : 3, kindColor(kind));
      if (aim) {
        plot.ray(at, aim, 15, kindColor(kind));
      }
      if (id === this.entity) {
        plot.ring(at, 9, "#1d2127");
      }
      if (first && (fewPlayers || owner === this.who)) {
        plot.label(at, this.names.player(owner));
      }
    }
  }
};

// inspector.ts
var livePoll = 500;
var addressDelay = 300;
function complain(error) {
  const words = error instanceof Error ? error.message : String(error);
  text("status").textContent = `${words.charAt(0).toUpperCase()}${words.slice(1)}.`;
}
var Inspector = class {
  constructor(info, room) {
    this.room = room;
    const chooseEntity = (id) => {
      this.entity = id;
      this.refresh();
    };
    this.names = new Names(info);
    this.playhead = new Playhead(this.names, this.refresh);
    this.world = new World(this.names, chooseEntity);
    this.entities = new Entities(this.names, chooseEntity, (tick) => this.playhead.seek(tick));
    this.shots = new Shots(this.names, (shot) => this.chooseShot(shot));
    select("who").addEventListener("change", () => {
      this.who = Number(select("who").value);
      this.refresh();
    });
    select("seconds").addEventListener("change", this.refreshStretch);
    input("own-shots").addEventListener("change", this.refreshStretch);
    onClick("earlier-shot", () => void this.findShot(-1).catch(complain));
    onClick("later-shot", () => void this.findShot(1).catch(complain));
    if (info.live) {
      setInterval(this.refresh, livePoll);
    }
    this.readAddress();
    this.refresh();
  }
  room;
  names;
  playhead;
  world;
  entities;
  shots;
  /** These are undefined until the user chooses, or there is something to choose for them. */
  who;
  entity;
  shot;
  stretch;
  addressTimer = 0;
  refresh = oneAtATime(() => this.loadInstant(), complain);
  refreshStretch = oneAtATime(() => this.loadStretch(), complain);
  refreshShot = oneAtATime(() => this.loadShot(), complain);
  /** The address keeps the place, for a reload or a colleague. */
  readAddress() {
    const place = new URLSearchParams(location.hash.slice(1));
    const whole = (name) => /^\d{1,15}$/.test(place.get(name) ?? "") ? Number(place.get(name)) : void 0;
    const { first_tick, tick_rate, live: live2 } = this.names.info;
    this.who = whole("who");
    this.entity = whole("entity");
    if (!live2) {
      this.playhead.seek(whole("tick") ?? first_tick + tick_rate);
    }
  }
  writeAddress() {
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => {
      const chosen = Object.entries({ tick: Math.floor(this.playhead.tick), who: this.who, entity: this.entity });
      const parts = chosen.flatMap(([name, value]) => value === void 0 ? [] : [`${name}=${value}`]);
      history.replaceState(null, "", `#${parts.join("&")}`);
    }, addressDelay);
  }
  async loadInstant() {
    const who = this.who ?? 0;
    const entity = this.entity ?? 0;
    const now = await ask("instant", { room: this.room, tick: this.playhead.tick, who, entity });
    text("status").textContent = "";
    this.names.learn(now.players);
    this.playhead.setRange(now.first, now.last);
    this.chooseDefaults(now);
    this.offerPlayers(now);
    this.world.show(now, who, entity);
    this.entities.show(now, entity);
    this.shots.setShapes(now.tick, now.truth.shapes);
    showSent(this.names, now, who);
    showNews(this.names, this.stretch?.answer.news ?? [], now.tick, who);
    document.body.dataset.tick = String(now.tick);
    this.writeAddress();
    if (!this.stretchServes(now)) {
      this.refreshStretch();
    }
  }
  chooseDefaults({ players, truth }) {
    const [first] = players;
    if (this.who === void 0 && first) {
      this.who = first.id;
      this.refresh();
    }
    const body = truth.marks.find((mark) => mark.owner === this.who && mark.at);
    if (this.entity === void 0 && body) {
      this.entity = body.id;
      this.refresh();
    }
  }
  offerPlayers({ players }) {
    const who = this.who ?? 0;
    const ids = [.../* @__PURE__ */ new Set([...players.map((player) => player.id), who])].filter((id) => id !== 0);
    const choices = ids.map((id) => ({ value: String(id), label: this.names.player(id) }));
    offer(select("who"), [{ value: "0", label: "Nobody" }, ...choices], String(who));
  }
  stretchQuestion() {
    const who = this.who ?? 0;
    return { room: this.room, who, entity: this.entity ?? 0, seconds: select("seconds").value, shooter: this.shooter() };
  }
  shooter() {
    return input("own-shots").checked ? this.who ?? 0 : 0;
  }
  /** Whether the stretch that is held is of the same things, and was asked for near enough to this time. */
  stretchServes({ tick }) {
    if (this.stretch?.question !== JSON.stringify(this.stretchQuestion())) {
      return false;
    }
    const quarter = Number(select("seconds").value) * this.names.info.tick_rate / 4;
    const outrun = this.names.info.live && tick > this.stretch.answer.to;
    return Math.abs(tick - this.stretch.tick) < quarter && !outrun;
  }
  async loadStretch() {
    const question = this.stretchQuestion();
    const { tick } = this.playhead;
    const answer = await ask("stretch", { ...question, tick });
    this.stretch = { answer, question: JSON.stringify(question), tick };
    if (question.entity === (this.entity ?? 0)) {
      this.entities.showStretch(answer, question.entity);
    }
    this.shots.list(answer.shots);
    showNews(this.names, answer.news, this.playhead.tick, question.who);
  }
  chooseShot(shot) {
    this.shot = shot;
    this.who = shot.who;
    this.shots.mark(shot);
    this.playhead.seek(shot.tick);
    this.refreshShot();
  }
  async loadShot() {
    if (this.shot) {
      this.shots.show(await ask("shot", { room: this.room, tick: this.shot.tick, number: this.shot.number }));
    }
  }
  /** Searches a stretch at a time, until it finds a shot, reaches the end, or the user goes elsewhere. */
  async findShot(step) {
    this.playhead.seek(Math.round(this.playhead.tick));
    const from = this.playhead.tick;
    let found = { tick: from, shot: this.shots.neighbour(from, step), atEnd: false };
    while (!found.shot && !found.atEnd && this.playhead.tick === from) {
      const answer = await ask("next", { room: this.room, tick: found.tick, shooter: this.shooter(), back: step < 0 ? 1 : 0 });
      found = { shot: void 0, ...answer };
    }
    if (found.shot && this.playhead.tick === from) {
      this.chooseShot(found.shot);
    } else if (found.atEnd) {
      text("verdict").textContent = `There is no ${step < 0 ? "earlier" : "later"} shot.`;
      text("shot").hidden = true;
    }
  }
};

// main.ts
var roomPoll = 1e3;
var pause = () => new Promise((resolve) => setTimeout(resolve, roomPoll));
async function listRooms() {
  const rooms = await ask("rooms", {});
  const room = new URLSearchParams(location.search).get("room") ?? rooms[0];
  const names = [.../* @__PURE__ */ new Set([...rooms, room ?? ""])];
  text("room-choice").hidden = names.length === 1 && names[0] === "";
  offer(
    select("room"),
    names.map((name) => ({ value: name, label: name || "(default)" })),
    room ?? ""
  );
  return room;
}
function describe(info) {
  document.title = `${info.game}: Hindcast inspector`;
  text("game").textContent = info.game;
  const facts = [info.name, info.version && `version ${info.version}`, `${info.tick_rate} ticks a second`];
  text("about").textContent = [...facts, !info.live && !info.complete && "cut short"].filter(Boolean).join(" \xB7 ");
}
async function open() {
  for (; ; ) {
    try {
      const room = await listRooms();
      if (room === void 0) {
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
var { live } = await open();
while (live) {
  await pause();
  await listRooms().catch(complain);
}
