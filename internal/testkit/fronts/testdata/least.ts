import { load, pageOptions } from "./duel.js";

const game = await load();
const client = game.connect(await pageOptions());

addEventListener("pointerdown", () => client.tap("fire"));

function draw() {
	const frame = client.frame();
	for (const { id, owner, value } of client.player.all()) console.log(id, owner === frame.me, value.pos.x, value.name);
	for (const { value } of client.shot.all()) console.log("a beam from", value.from, "to", value.to);
	client.report({ move: { x: 1, y: 0 } });
	requestAnimationFrame(draw);
}
draw();
