// Plays the keys of materials and cameras (`KHR_animation_pointer`), which three.js's loader passes over.

import * as THREE from 'three';
import { setMetalness } from './load.js';

/** @import { Lens, Setting } from './model.js' */
/** @typedef {(material: THREE.MeshStandardMaterial, value: number[]) => void} Setter */

/** By glTF's name. @type {Record<string, Setter | undefined>} */
const MATERIAL = {
  baseColorFactor: (material, value) => ((material.opacity = value[3]), material.color.fromArray(value)),
  metallicFactor: (material, [value]) => setMetalness(material, value),
  roughnessFactor: (material, [value]) => (material.roughness = value),
  emissiveFactor: (material, value) => material.emissive?.fromArray(value),
  emissiveStrength: (material, [value]) => (material.emissiveIntensity = value),
  alphaCutoff: (material, [value]) => (material.alphaTest = value),
};

/** @type {Record<string, 'map' | 'emissiveMap' | 'normalMap' | undefined>} */
const TEXTURES = { baseColorTexture: 'map', emissiveTexture: 'emissiveMap', normalTexture: 'normalMap' };

/** @type {Record<string, ((texture: THREE.Texture, value: number[]) => void) | undefined>} */
const TRANSFORM = {
  offset: (texture, value) => texture.offset.fromArray(value),
  scale: (texture, value) => texture.repeat.fromArray(value),
  rotation: (texture, [value]) => (texture.rotation = value),
};

/** The settings that one take animates. */
export class Settings {
  /** The paths of those that the page cannot show. @type {Set<string>} */
  unplayed = new Set();
  /** @type {{ setting: Setting, at: (time: number) => number[], set?: Setter, meshes: THREE.Mesh[] }[]} */
  #tracks = [];
  /** What each mesh had before it was given a copy to animate. @type {Map<THREE.Mesh, THREE.Mesh['material']>} */
  #originals = new Map();

  /**
   * @param {Setting[]} settings
   * @param {THREE.Object3D} model
   */
  constructor(settings, model) {
    /** @type {THREE.Mesh[]} */
    const all = [];
    if (settings.length > 0) model.traverse((object) => object instanceof THREE.Mesh && all.push(object));
    for (const setting of settings) {
      const set = setting.subject === 'material' ? setter(setting.path) : undefined;
      if (!set && setting.subject !== 'camera') this.unplayed.add(`${setting.subject} ${setting.path.split('/').at(-1)}`);
      const meshes = set ? all.filter((mesh) => mesh.userData.material === setting.index) : [];
      meshes.filter((mesh) => !this.#originals.has(mesh)).forEach((mesh) => this.#detach(mesh));
      const keys = new THREE.NumberKeyframeTrack('.setting', setting.times, setting.values);
      const interpolant = setting.steps ? keys.InterpolantFactoryMethodDiscrete() : keys.InterpolantFactoryMethodLinear();
      this.#tracks.push({ setting, set, meshes, at: (time) => [...interpolant.evaluate(time)] });
    }
  }

  /** @param {number} time */
  update(time) {
    for (const { at, set, meshes } of this.#tracks) {
      for (const mesh of meshes) set?.(/** @type {THREE.MeshStandardMaterial} */ (mesh.material), at(time));
    }
  }

  /**
   * A camera's settings at a time.
   * @param {Lens} lens
   * @param {number} time
   * @returns {Lens['settings']}
   */
  of(lens, time) {
    const own = this.#tracks.filter(({ setting }) => setting.subject === 'camera' && setting.index === lens.camera);
    return { ...lens.settings, ...Object.fromEntries(own.map(({ setting, at }) => [setting.path.split('/').at(-1), at(time)[0]])) };
  }

  /** Leaves the materials as they were found, for the next take. */
  stop() {
    for (const [mesh, material] of this.#originals) mesh.material = material;
  }

  /** @param {THREE.Mesh} mesh */
  #detach(mesh) {
    const original = /** @type {THREE.MeshStandardMaterial} */ (mesh.material);
    const copy = Object.assign(original.clone(), { onBeforeCompile: original.onBeforeCompile });
    for (const slot of Object.values(TEXTURES)) if (slot) copy[slot] &&= copy[slot].clone();
    this.#originals.set(mesh, original);
    mesh.material = copy;
  }
}

/**
 * @param {string} path
 * @returns {Setter | undefined}
 */
function setter(path) {
  const parts = path.split('/');
  const [name, slot] = [parts.at(-1) ?? '', TEXTURES[parts.at(-4) ?? '']];
  const transform = TRANSFORM[name];
  return slot && transform ? (material, value) => material[slot] && transform(material[slot], value) : MATERIAL[name];
}
