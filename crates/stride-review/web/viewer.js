// The 3D view: a model on its ground, posed at any time.

import * as THREE from 'three';
import { discard, load } from './load.js';
import { Bones, Footprints, ground } from './marks.js';
import { sample } from './model.js';
import { Orbit } from './orbit.js';
import { Settings } from './settings.js';

/** @import { Lens, Model, Take } from './model.js' */

/**
 * @typedef {object} Switches
 * @property {boolean} follow
 * @property {boolean} skeleton
 * @property {boolean} footprints
 * @property {number} subject which of the take's to follow
 * @property {Lens} [camera] the one to look through, in place of the free view
 */

const BACKGROUND = 0xf6f7f9;
/** Round the picture of a camera that has a shape of its own. */
const MATTE = 0x2b3240;
const UP = new THREE.Vector3(0, 1, 0);

export class Viewer {
  #scene = new THREE.Scene();
  #sun = new THREE.DirectionalLight(0xffffff, 1.9);
  #fog = new THREE.Fog(BACKGROUND);
  /** @type {Awaited<ReturnType<typeof load>>} */
  #model = { scene: new THREE.Group(), animations: [], mounts: new Map(), shortfalls: new Set() };
  /** What belongs to one take. */
  #setting = new THREE.Group();
  #mixer = new THREE.AnimationMixer(this.#model.scene);
  #bones = new Bones(this.#model.scene);
  #settings = new Settings([], this.#model.scene);
  #footprints = new Footprints([], 1);
  /** @type {THREE.AnimationAction | undefined} */
  #action;
  /** @type {Take | undefined} */
  #take;
  /** Groups put above actors that are held in place, by the actor's name. @type {Map<string, THREE.Group>} */
  #carriers = new Map();
  /** What it was last posed for. @type {(Switches & { time: number, share: number }) | undefined} */
  #posed;
  #stale = true;
  #pane;
  #renderer;
  #orbit;

  /** @param {HTMLElement} pane which holds a heading for the file's name */
  constructor(pane) {
    const canvas = document.createElement('canvas');
    canvas.ariaLabel = 'The scene. Drag to orbit, and scroll to zoom.';
    pane.prepend(canvas);
    this.#pane = pane;
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    this.#orbit = new Orbit(canvas);
    this.#orbit.controls.addEventListener('change', () => (this.#stale = true));
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(2048);
    this.#sun.shadow.radius = 3;
    this.#scene.background = new THREE.Color(BACKGROUND);
    this.#scene.fog = this.#fog;
    this.#scene.add(new THREE.HemisphereLight(0xffffff, 0x9aa3b0, 1.6), this.#sun, this.#sun.target);
    new ResizeObserver(() => {
      this.#fit();
      this.draw();
    }).observe(canvas);
  }

  get hasMesh() {
    return this.#bones.hasMesh;
  }

  /** What the page cannot show of the model and the take, in sentences. */
  get shortfalls() {
    const unplayed = [...this.#settings.unplayed].join(', ');
    return [...this.#model.shortfalls, ...(unplayed ? [`This page does not play these keys of the clip: ${unplayed}.`] : [])];
  }

  /**
   * Has another viewer turn with this one, and this one with it.
   * @param {Viewer} other
   */
  pair(other) {
    for (const [leader, follower] of [[this, other], [other, this]]) {
      leader.#orbit.controls.addEventListener('change', () => {
        follower.#orbit.match(leader.#orbit);
        follower.#stale = true;
      });
    }
    return other;
  }

  /**
   * Replaces the model, or throws and leaves it. Call `play` next.
   * @param {Model} model
   */
  async load(model) {
    const loaded = await load(model, this.#renderer);
    this.#settings.stop();
    discard(this.#model.scene);
    discard(this.#bones.group);
    this.#model = loaded;
    this.#mixer = new THREE.AnimationMixer(loaded.scene);
    this.#bones = new Bones(loaded.scene);
    this.#carriers.clear();
    this.#scene.add(loaded.scene, this.#bones.group);
    this.#pane.querySelector('h1')?.replaceChildren(model.name);
  }

  /** @param {Take} take */
  play(take) {
    this.#take = take;
    this.#mixer.stopAllAction();
    const animation = this.#model.animations[take.animation ?? -1];
    this.#action = animation && this.#mixer.clipAction(animation).play();
    for (const carrier of this.#carriers.values()) {
      carrier.position.setScalar(0);
      carrier.quaternion.identity();
    }
    this.#settings.stop();
    this.#settings = new Settings(take.settings, this.#model.scene);
    discard(this.#setting);
    this.#footprints = new Footprints(take.footprints, take.size);
    this.#setting = new THREE.Group().add(this.#footprints.mesh, ...ground(take));
    this.#scene.add(this.#setting);
  }

  /**
   * @param {number} time
   * @param {Switches} switches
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
    this.#model.scene.updateMatrixWorld();
    this.#settings.update(time);
    this.#bones.update(switches.skeleton, take.size);
    this.#footprints.update(switches.footprints, time);
    this.#orbit.track(take.subjects[switches.subject], share, switches.follow);
    this.#orbit.controls.enabled = !switches.camera;
    this.#posed = { ...switches, time, share };
    this.#stale = true;
  }

  resetView() {
    this.#fit();
    if (this.#take && this.#posed) this.#orbit.reset(this.#take.subjects[this.#posed.subject], this.#posed.share);
  }

  /** Draws the view if it has changed. */
  draw() {
    if (!this.#stale) return;
    this.#stale = false;
    const size = this.#renderer.getSize(new THREE.Vector2());
    const through = this.#through(size.x / size.y);
    const camera = through?.camera ?? this.#orbit.camera;
    const target = through?.target ?? this.#orbit.controls.target;
    const distance = Math.max(camera.position.distanceTo(target), through ? 2 * (this.#take?.size ?? 0) : 0);
    if (!through) Object.assign(camera, { near: distance / 50, far: distance * 8 }).updateProjectionMatrix();
    Object.assign(this.#fog, through ? { near: distance * 4, far: distance * 20 } : { near: distance * 1.5, far: distance * 5 });

    const half = distance * (through ? 1.2 : 0.7);
    this.#sun.target.position.copy(target);
    this.#sun.position.set(-0.3, 1, 0.35).multiplyScalar(distance).add(target);
    this.#sun.shadow.normalBias = distance / 500;
    const lit = { left: -half, right: half, bottom: -half, top: half, near: 0, far: 3 * distance };
    Object.assign(this.#sun.shadow.camera, lit).updateProjectionMatrix();

    const width = through ? Math.min(size.x, size.y * through.aspect) : size.x;
    const height = through ? width / through.aspect : size.y;
    const frame = new THREE.Vector4((size.x - width) / 2, (size.y - height) / 2, width, height);
    this.#renderer.setScissorTest(false);
    this.#renderer.setClearColor(MATTE);
    this.#renderer.clear();
    this.#renderer.setViewport(frame);
    this.#renderer.setScissor(frame);
    this.#renderer.setScissorTest(through !== undefined);
    this.#renderer.render(this.#scene, camera);
  }

  #fit() {
    const { clientWidth, clientHeight } = this.#renderer.domElement;
    this.#renderer.setDrawingBufferSize(clientWidth, clientHeight, devicePixelRatio);
    this.#orbit.camera.aspect = Math.max(clientWidth, 1) / Math.max(clientHeight, 1);
    this.#stale = true;
  }

  /**
   * The camera of the scene that is looked through, if one is, and the place round which it needs shadows.
   * @param {number} usualAspect
   */
  #through(usualAspect) {
    const [take, posed] = [this.#take, this.#posed];
    const mount = posed?.camera && this.#model.mounts.get(posed.camera);
    if (!take || !posed?.camera || !mount) return undefined;
    const { yfov, aspectRatio, xmag, ymag, znear, zfar } = this.#settings.of(posed.camera, posed.time);
    const [near, far] = [znear ?? 0, zfar ?? 1e4 * take.size];
    const aspect = xmag && ymag ? Math.abs(xmag / ymag) : (aspectRatio ?? usualAspect);
    const camera = xmag && ymag
      ? new THREE.OrthographicCamera(-xmag, xmag, ymag, -ymag, near, far)
      : new THREE.PerspectiveCamera(THREE.MathUtils.radToDeg(yfov ?? 1), aspect, near, far);
    // A camera takes no scale from its node.
    mount.matrixWorld.decompose(camera.position, camera.quaternion, new THREE.Vector3());
    return { camera, aspect, target: new THREE.Vector3().fromArray(sample(take.subjects[0].places, posed.share)) };
  }

  /** @param {string} actor */
  #carrier(actor) {
    let carrier = this.#carriers.get(actor);
    if (!carrier) {
      // The loader rewrites names, and keeps the file's own in `userData`.
      const { children } = this.#model.scene;
      const tops = children.filter((child) => child.userData.name === actor);
      carrier = new THREE.Group().add(...(tops.length > 0 ? tops : children));
      this.#model.scene.add(carrier);
      this.#carriers.set(actor, carrier);
    }
    return carrier;
  }
}
