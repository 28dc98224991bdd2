// The 3D view: a model on its ground, posed at any time.

import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Bones, Footprints, ground, ruleGround } from './marks.js';

/**
 * What `picture/page.rs` sends.
 * @typedef {object} Model
 * @property {string} name
 * @property {string} glb in Base64
 * @property {Take[]} takes
 * @property {number} first the take to begin with
 * @property {boolean} skeleton whether to begin with the bones shown
 */

/**
 * One clip, or the rest pose of a file that has none. Lengths are in metres and times in seconds.
 * @typedef {object} Take
 * @property {string} name
 * @property {number | null} animation its index in the GLB
 * @property {number} start
 * @property {number} end
 * @property {number} rate frames a second
 * @property {number} size the diagonal of one actor
 * @property {number} reach the diagonal of all that the camera should take in
 * @property {number[]} aim from any of `places` to the middle of all that
 * @property {number | null} tile the side of the ground's squares, unless it has a pattern of its own
 * @property {number | null} floor the height of a level floor, where there is no terrain
 * @property {number[]} terrain the corners of a ground that the GLB lacks
 * @property {number[][]} places for the camera to follow, evenly spaced from start to end
 * @property {{ actor: string, frames: number[][] }[]} travels x, y, z and the heading's sine and cosine, likewise
 * @property {import('./marks.js').Footprint[]} footprints
 */

const BACKGROUND = 0xf6f7f9;
const UP = new THREE.Vector3(0, 1, 0);

export class Viewer {
  #scene = new THREE.Scene();
  #camera = new THREE.PerspectiveCamera(30);
  #sun = new THREE.DirectionalLight(0xffffff, 1.9);
  #fog = new THREE.Fog(BACKGROUND);
  #model = new THREE.Group();
  /** What belongs to one take. */
  #setting = new THREE.Group();
  #mixer = new THREE.AnimationMixer(this.#model);
  #bones = new Bones(this.#model);
  #footprints = new Footprints([], 1);
  /** @type {THREE.AnimationClip[]} */
  #animations = [];
  /** @type {THREE.AnimationAction | undefined} */
  #action;
  /** @type {Take | undefined} */
  #take;
  /** Groups put above actors that are held in place, by the actor's name. @type {Map<string, THREE.Group>} */
  #carriers = new Map();
  /** Where the subject was when last posed. */
  #place = new THREE.Vector3();
  #stale = true;
  #renderer;
  #controls;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.#controls.addEventListener('change', () => (this.#stale = true));
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(2048);
    this.#sun.shadow.radius = 3;
    this.#scene.background = new THREE.Color(BACKGROUND);
    this.#scene.fog = this.#fog;
    this.#scene.add(new THREE.HemisphereLight(0xffffff, 0x9aa3b0, 1.6), this.#sun, this.#sun.target);
    new ResizeObserver(() => {
      this.#renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
      this.#camera.aspect = canvas.clientWidth / Math.max(canvas.clientHeight, 1);
      this.#stale = true;
      this.draw();
    }).observe(canvas);
  }

  /**
   * Replaces the model, or throws and leaves it. Call `play` next.
   * @param {Model} model
   */
  async load(model) {
    const bytes = await (await fetch(`data:model/gltf-binary;base64,${model.glb}`)).arrayBuffer();
    const gltf = await new GLTFLoader().parseAsync(bytes, '');
    discard(this.#model);
    discard(this.#bones.group);
    this.#model = gltf.scene;
    this.#animations = gltf.animations;
    this.#mixer = new THREE.AnimationMixer(gltf.scene);
    this.#bones = new Bones(gltf.scene);
    this.#carriers.clear();
    prepare(gltf.scene, model.takes[model.first].tile);
    this.#scene.add(gltf.scene, this.#bones.group);
  }

  /** @param {Take} take */
  play(take) {
    this.#take = take;
    this.#mixer.stopAllAction();
    const animation = this.#animations[take.animation ?? -1];
    this.#action = animation && this.#mixer.clipAction(animation).play();
    for (const carrier of this.#carriers.values()) {
      carrier.position.setScalar(0);
      carrier.quaternion.identity();
    }
    discard(this.#setting);
    this.#footprints = new Footprints(take.footprints, take.size);
    this.#setting = new THREE.Group().add(this.#footprints.mesh, ...ground(take));
    this.#scene.add(this.#setting);
  }

  /**
   * @param {number} time
   * @param {{ follow: boolean, skeleton: boolean, footprints: boolean }} switches
   */
  pose(time, switches) {
    const take = this.#take;
    if (!take) return;
    // With no time passing the mixer never wraps round, so the clip's last pose can be seen.
    if (this.#action) this.#action.time = time;
    this.#mixer.update(0);
    const share = (time - take.start) / (take.end - take.start);
    for (const { actor, frames } of take.travels) {
      const [x, y, z, sine, cosine] = sample(frames, share);
      const carrier = this.#carrier(actor);
      carrier.position.set(x, y, z);
      carrier.quaternion.setFromAxisAngle(UP, Math.atan2(sine, cosine));
    }
    this.#model.updateMatrixWorld();
    this.#bones.update(switches.skeleton, take.size);
    this.#footprints.update(switches.footprints, time);

    const place = new THREE.Vector3().fromArray(sample(take.places, share));
    if (switches.follow) {
      const shift = place.clone().sub(this.#place);
      this.#camera.position.add(shift);
      this.#controls.target.add(shift);
    }
    this.#place = place;
    this.#stale = true;
  }

  /** Looks at the subject from ahead, to its right and above. */
  resetView() {
    if (!this.#take) return;
    const { aim, reach } = this.#take;
    this.#controls.target.fromArray(aim).add(this.#place);
    const distance = (2.6 * reach) / Math.min(this.#camera.aspect, 1);
    this.#camera.position.set(-0.74, 0.33, 0.58).multiplyScalar(distance).add(this.#controls.target);
    this.#controls.update();
  }

  /** Draws the view if it has changed. */
  draw() {
    if (!this.#stale) return;
    this.#stale = false;
    const { target } = this.#controls;
    const distance = this.#camera.position.distanceTo(target);
    Object.assign(this.#camera, { near: distance / 50, far: distance * 8 }).updateProjectionMatrix();
    Object.assign(this.#fog, { near: distance * 1.5, far: distance * 5 });

    const half = distance * 0.7;
    this.#sun.target.position.copy(target);
    this.#sun.position.set(-0.3, 1, 0.35).multiplyScalar(distance).add(target);
    this.#sun.shadow.normalBias = distance / 500;
    const lit = { left: -half, right: half, bottom: -half, top: half, near: 0, far: 3 * distance };
    Object.assign(this.#sun.shadow.camera, lit).updateProjectionMatrix();
    this.#renderer.render(this.#scene, this.#camera);
  }

  /** @param {string} actor */
  #carrier(actor) {
    let carrier = this.#carriers.get(actor);
    if (!carrier) {
      // The loader rewrites names, and keeps the file's own in `userData`.
      const tops = this.#model.children.filter((child) => child.userData.name === actor);
      carrier = new THREE.Group().add(...(tops.length > 0 ? tops : this.#model.children));
      this.#model.add(carrier);
      this.#carriers.set(actor, carrier);
    }
    return carrier;
  }
}

/**
 * Readies a loaded scene for a plain studio.
 * @param {THREE.Object3D} object
 * @param {number | null} tile
 * @param {boolean} isGround
 */
function prepare(object, tile, isGround = false) {
  isGround ||= Boolean(object.userData.stride?.ground);
  if (object instanceof THREE.Light) object.intensity = 0;
  if (object instanceof THREE.Mesh) {
    // A skinned mesh's bounds stay where it was bound.
    Object.assign(object, { castShadow: !isGround, receiveShadow: true, frustumCulled: false });
    if (isGround) object.material = ruleGround(object.material.clone(), tile);
    // With no surroundings to mirror, metal would be black.
    const { material } = object;
    if (material instanceof THREE.MeshStandardMaterial) material.metalness = Math.min(material.metalness, 0.3);
  }
  for (const child of object.children) prepare(child, tile, isGround);
}

/**
 * The value at `share` of the way through evenly spaced rows.
 * @param {number[][]} rows
 * @param {number} share
 */
function sample(rows, share) {
  const place = THREE.MathUtils.clamp(share || 0, 0, 1) * (rows.length - 1);
  const after = rows[Math.ceil(place)];
  return rows[Math.floor(place)].map((value, column) => THREE.MathUtils.lerp(value, after[column], place % 1));
}

/**
 * Takes an object off the scene and frees what it holds on the GPU, which a long watch would otherwise fill.
 * @param {THREE.Object3D} top
 */
function discard(top) {
  top.removeFromParent().traverse((object) => {
    if (object instanceof THREE.SkinnedMesh) object.skeleton.dispose();
    if (object instanceof THREE.InstancedMesh) object.dispose();
    if (!(object instanceof THREE.Mesh)) return;
    const textures = Object.values(object.material).filter((value) => value instanceof THREE.Texture);
    for (const held of [object.geometry, object.material, ...textures]) held.dispose();
  });
}
