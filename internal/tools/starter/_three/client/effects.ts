import * as THREE from "three";
import type { Client, Vec2 } from "./bindings/starter.js";
import { colourOf, inScene, type Stage } from "./stage.js";

/** A mark fades as its age goes from 0 to 1. */
interface Mark {
	mesh: THREE.Mesh<THREE.BufferGeometry, THREE.MeshBasicMaterial>;
	born: number;
	lifeMs: number;
	move: (age: number) => void;
}

const rod = new THREE.CylinderGeometry(1, 1, 1, 6).rotateX(Math.PI / 2).translate(0, 0, 0.5);
const spark = new THREE.OctahedronGeometry(0.08);
const wave = new THREE.RingGeometry(0.9, 1, 48).rotateX(-Math.PI / 2);

/**
 * What is only for show. It comes from events, each of which reaches a screen once however often its
 * tick is replayed, so it may use the clock and chance as it likes.
 */
export class Effects {
	readonly #stage: Stage;
	readonly #marks = new Set<Mark>();
	readonly #spare: THREE.MeshBasicMaterial[] = [];
	#now = 0;

	constructor(stage: Stage) {
		this.#stage = stage;
	}

	update(client: Client, me: number, now: number): void {
		const first = this.#now === 0;
		this.#now = now;
		// Black adds no light. It has the shaders compiled now, as that would hold up the input of the first shot.
		if (first) this.#beam({ x: 1, y: 1 }, { x: 2, y: 1 }, "#000000", "#000000");
		for (const { value } of client.shot.all()) this.#beam(value.from, value.to, colourOf(value.by, me), "#ffffff");
		for (const { value } of client.hit.all()) this.#sparks(value.at, 12, 1.5, "#ffffff");
		for (const { value } of client.blast.all()) this.#blast(value.at, colourOf(value.of, me));
		for (const mark of this.#marks) this.#age(mark);
	}

	#age(mark: Mark): void {
		const age = (this.#now - mark.born) / mark.lifeMs;
		mark.mesh.material.opacity = 1 - age;
		mark.move(age);
		if (age < 1) return;
		mark.mesh.removeFromParent();
		this.#spare.push(mark.mesh.material);
		this.#marks.delete(mark);
	}

	#add(shape: THREE.BufferGeometry, at: Vec2, colour: string, lifeMs: number, move: (mesh: THREE.Mesh, age: number) => void): THREE.Mesh {
		const glow =
			this.#spare.pop() ?? new THREE.MeshBasicMaterial({ transparent: true, blending: THREE.AdditiveBlending, depthWrite: false });
		const mesh = new THREE.Mesh(shape, glow);
		glow.color.set(colour);
		mesh.position.copy(inScene(at));
		this.#stage.scene.add(mesh);
		this.#marks.add({ mesh, born: this.#now, lifeMs, move: (age) => move(mesh, age) });
		return mesh;
	}

	#beam(from: Vec2, to: Vec2, colour: string, core: string): void {
		const length = inScene(from).distanceTo(inScene(to));
		this.#add(rod, from, colour, 250, (mesh, age) => mesh.scale.set(0.1 * (1 - age), 0.1 * (1 - age), length)).lookAt(inScene(to));
		this.#add(rod, from, core, 150, (mesh) => mesh.scale.set(0.025, 0.025, length)).lookAt(inScene(to));
		this.#sparks(to, 5, 0.9, colour);
	}

	#blast(at: Vec2, colour: string): void {
		this.#add(wave, at, colour, 500, (mesh, age) => mesh.scale.setScalar(0.6 + 3 * age));
		this.#sparks(at, 50, 4, colour);
	}

	#sparks(at: Vec2, count: number, reach: number, colour: string): void {
		for (let i = 0; i < count; i++) {
			const flight = new THREE.Vector3().randomDirection().multiplyScalar(reach * Math.random());
			const fly = (mesh: THREE.Mesh, age: number) => mesh.position.copy(inScene(at)).addScaledVector(flight, age * (2 - age));
			this.#add(spark, at, colour, 300 + 400 * Math.random(), fly);
		}
	}
}
