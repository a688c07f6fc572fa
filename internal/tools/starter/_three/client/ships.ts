import * as THREE from "three";
import type { Departure, PlayerEntity, Scenery } from "./bindings/starter.js";
import { element } from "./dom.js";
import { colourOf, inScene, type Stage } from "./stage.js";

interface Ship {
	model: THREE.Group;
	paint: THREE.MeshLambertMaterial;
	/** Its name and its health, on the page. */
	tag: HTMLElement;
	name: HTMLElement;
}

/** Keeps a model for each player's entity, from the frame in which it comes until it departs. */
export class Ships {
	readonly #stage: Stage;
	readonly #scenery: Scenery;
	readonly #hull: THREE.BufferGeometry;
	readonly #ring: THREE.BufferGeometry;
	readonly #byId = new Map<bigint, Ship>();

	constructor(stage: Stage, scenery: Scenery) {
		const { radius } = scenery;
		this.#stage = stage;
		this.#scenery = scenery;
		this.#hull = new THREE.ConeGeometry(0.75 * radius, 2 * radius, 4)
			.rotateZ(-Math.PI / 2)
			.scale(1, 0.6, 1)
			.translate(0.3 * radius, 0, 0);
		this.#ring = new THREE.TorusGeometry(radius, 0.03, 6, 32).rotateX(Math.PI / 2);
	}

	update(players: PlayerEntity[], departures: Departure[], me: number): void {
		for (const { id } of departures) this.#remove(id);
		for (const { id, owner, value } of players) {
			const ship = this.#byId.get(id) ?? this.#add(id, colourOf(owner, me));
			const onPage = this.#stage.toPage(value.pos);
			ship.model.visible = value.health > 0;
			ship.model.position.copy(inScene(value.pos));
			ship.model.rotation.y = -THREE.MathUtils.degToRad(value.aim.yaw);
			ship.tag.hidden = !ship.model.visible;
			ship.tag.style.translate = `${onPage.x}px ${onPage.y}px`;
			ship.tag.style.setProperty("--health", `${(100 * value.health) / this.#scenery.maxHealth}%`);
			if (ship.name.textContent !== value.name) ship.name.textContent = value.name;
		}
	}

	#add(id: bigint, colour: string): Ship {
		const paint = new THREE.MeshLambertMaterial({ color: colour, emissive: colour, emissiveIntensity: 0.25, flatShading: true });
		const ship = { model: new THREE.Group(), paint, tag: document.createElement("div"), name: document.createElement("span") };
		ship.model.add(new THREE.Mesh(this.#hull, paint), new THREE.Mesh(this.#ring, paint));
		ship.tag.className = "tag";
		ship.tag.style.color = colour;
		ship.tag.append(ship.name, document.createElement("i"));
		this.#stage.scene.add(ship.model);
		element("tags", HTMLElement).append(ship.tag);
		this.#byId.set(id, ship);
		return ship;
	}

	#remove(id: bigint): void {
		const ship = this.#byId.get(id);
		ship?.model.removeFromParent();
		ship?.paint.dispose();
		ship?.tag.remove();
		this.#byId.delete(id);
	}
}
