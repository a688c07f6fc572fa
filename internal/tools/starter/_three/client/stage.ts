import * as THREE from "three";
import type { Scenery, Vec2 } from "./bindings/starter.js";

const flightHeight = 0.5;
const wallHeight = 1;
const fieldOfView = 32;

/** Returns where a point of the level is in the scene, whose Y is up. */
export function inScene(point: Vec2): THREE.Vector3 {
	return new THREE.Vector3(point.x, flightHeight, point.y);
}

const rivals = ["#ff5d66", "#ffb347", "#b88cff", "#7dff9b", "#ff7ad9", "#ffe95c"];

/** Returns a player's colour. */
export function colourOf(player: number, me: number): string {
	return player === me ? "#3fe0ff" : (rivals[player % rivals.length] ?? "#ffffff");
}

/** The level, the lights and the camera. */
export class Stage {
	readonly scene = new THREE.Scene();
	readonly canvas: HTMLCanvasElement;
	readonly #camera = new THREE.PerspectiveCamera(fieldOfView, 1, 1, 500);
	readonly #renderer: THREE.WebGLRenderer;
	readonly #scenery: Scenery;

	constructor(canvas: HTMLCanvasElement, scenery: Scenery) {
		this.canvas = canvas;
		this.#scenery = scenery;
		this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
		this.scene.background = new THREE.Color("#0a0e18");
		const sun = new THREE.DirectionalLight("#ffffff", 2);
		sun.position.set(-1, 3, 1);
		this.scene.add(sun, new THREE.HemisphereLight("#9fb8ff", "#10182a", 1.2));
		this.#addFloor();
		this.#addWalls();
		this.#fit();
		addEventListener("resize", () => this.#fit());
	}

	render(): void {
		this.#renderer.render(this.scene, this.#camera);
	}

	/** Returns the point of the level that is under a point of the page. */
	toLevel(point: Vec2): Vec2 | undefined {
		const caster = new THREE.Raycaster();
		caster.setFromCamera(new THREE.Vector2((2 * point.x) / innerWidth - 1, 1 - (2 * point.y) / innerHeight), this.#camera);
		const hit = caster.ray.intersectPlane(new THREE.Plane(new THREE.Vector3(0, 1, 0), -flightHeight), new THREE.Vector3());
		return hit ? { x: hit.x, y: hit.z } : undefined;
	}

	/** Undoes toLevel. */
	toPage(point: Vec2): Vec2 {
		const seen = inScene(point).project(this.#camera);
		return { x: ((1 + seen.x) * innerWidth) / 2, y: ((1 - seen.y) * innerHeight) / 2 };
	}

	#addFloor(): void {
		const { width, height } = this.#scenery;
		const floor = new THREE.PlaneGeometry(width, height).rotateX(-Math.PI / 2).translate(width / 2, -0.02, height / 2);
		const lines: number[] = [];
		for (let x = 2; x < width; x += 2) lines.push(x, 0, 0, x, 0, height);
		for (let y = 2; y < height; y += 2) lines.push(0, 0, y, width, 0, y);
		const grid = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(lines, 3));
		this.scene.add(
			new THREE.Mesh(floor, new THREE.MeshBasicMaterial({ color: "#111a2e" })),
			new THREE.LineSegments(grid, new THREE.LineBasicMaterial({ color: "#1d2b4a" })),
			new THREE.LineSegments(new THREE.EdgesGeometry(floor), new THREE.LineBasicMaterial({ color: "#4a6fc0" })),
		);
	}

	#addWalls(): void {
		const faces = new THREE.MeshLambertMaterial({ color: "#2c4078" });
		const edges = new THREE.LineBasicMaterial({ color: "#7fa4ff" });
		for (const { min, max } of this.#scenery.walls) {
			const box = new THREE.BoxGeometry(max.x - min.x, wallHeight, max.y - min.y);
			box.translate((min.x + max.x) / 2, wallHeight / 2, (min.y + max.y) / 2);
			this.scene.add(new THREE.Mesh(box, faces), new THREE.LineSegments(new THREE.EdgesGeometry(box), edges));
		}
	}

	// Moves the camera back until the whole level is in the window.
	#fit(): void {
		const { width, height } = this.#scenery;
		const camera = this.#camera;
		camera.aspect = innerWidth / innerHeight;
		const span = 1.2 * Math.max(0.9 * height, width / camera.aspect);
		const distance = span / 2 / Math.tan(THREE.MathUtils.degToRad(fieldOfView / 2));
		const centre = new THREE.Vector3(width / 2, 0, height / 2 + 0.5);
		camera.position.set(0, 0.85, 0.55).setLength(distance).add(centre);
		camera.far = 3 * distance;
		camera.lookAt(centre);
		camera.updateProjectionMatrix();
		camera.updateMatrixWorld();
		this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
		this.#renderer.setSize(innerWidth, innerHeight, false);
	}
}
