// The free view: a camera that the user turns, and that keeps its subject in sight.

import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { sample } from './model.js';

/** @import { Subject } from './model.js' */

/** A subject that grows or shrinks by less than this factor leaves the zoom alone, so small edits do not jog it. */
const REFIT = 1.25;

export class Orbit {
  camera = new THREE.PerspectiveCamera(30);
  controls;
  /** What it was last aimed at, if anything. @type {Subject | undefined} */
  #fitted;
  /** Where that was, unless the view has let it go. @type {THREE.Vector3 | undefined} */
  #place;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.controls = new OrbitControls(this.camera, canvas);
  }

  /**
   * Keeps up with a subject. One that is new, has been let go or has changed size is found again, from the same side.
   * @param {Subject} subject
   * @param {number} share of the take
   * @param {boolean} follows
   */
  track(subject, share, follows) {
    const place = new THREE.Vector3().fromArray(sample(subject.places, share));
    const growth = subject.reach / (this.#fitted ?? subject).reach;
    const isOther = subject.name !== this.#fitted?.name || Math.max(growth, 1 / growth) > REFIT;
    if (isOther || (follows && !this.#place)) {
      this.#aim(subject, place, this.offset().multiplyScalar(isOther ? growth : 1));
    } else if (follows && this.#place) {
      const shift = place.clone().sub(this.#place);
      this.camera.position.add(shift);
      this.controls.target.add(shift);
    }
    this.#place = follows ? place : undefined;
  }

  /**
   * Looks at a subject from its right and above: from ahead or, if it climbs, from behind, where the risers show.
   * @param {Subject} subject
   * @param {number} share of the take
   */
  reset(subject, share) {
    const { places, reach } = subject;
    const [first, last] = [0, 1].map((end) => new THREE.Vector3().fromArray(sample(places, end)));
    const climb = last.sub(first);
    const side = new THREE.Vector3(-0.74, 0.33, 0.58);
    if (climb.y > 0.15 * reach && side.x * climb.x + side.z * climb.z > 0) side[Math.abs(climb.z) > Math.abs(climb.x) ? 'z' : 'x'] *= -1;
    const distance = (2.6 * reach) / Math.min(this.camera.aspect, 1);
    this.#aim(subject, new THREE.Vector3().fromArray(sample(places, share)), side.multiplyScalar(distance));
  }

  /**
   * Turns and zooms as another does, in proportion to their subjects.
   * @param {Orbit} other
   */
  match(other) {
    if (!this.#fitted || !other.#fitted) return;
    this.camera.position.copy(this.controls.target).addScaledVector(other.offset(), this.#fitted.reach / other.#fitted.reach);
    this.camera.lookAt(this.controls.target);
  }

  /** From what it looks at to the camera. */
  offset() {
    return this.camera.position.clone().sub(this.controls.target);
  }

  /**
   * @param {Subject} subject
   * @param {THREE.Vector3} place
   * @param {THREE.Vector3} offset
   */
  #aim(subject, place, offset) {
    this.#fitted = subject;
    this.controls.target.fromArray(subject.aim).add(place);
    this.camera.position.copy(this.controls.target).add(offset);
    this.controls.update();
  }
}
