// From a model to objects that are ready for a plain studio.

import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { element } from './dom.js';
import { dressGround } from './marks.js';

/** @import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js' */
/** @import { GLTFParser } from 'three/addons/loaders/GLTFLoader.js' */

/** One for the page, as each starts workers of its own. @type {KTX2Loader | undefined} */
let ktx2;

/**
 * @param {import('./model.js').Model} model
 * @param {THREE.WebGLRenderer} renderer
 */
export async function load(model, renderer) {
  const bytes = await (await fetch(`data:model/gltf-binary;base64,${model.glb}`)).arrayBuffer();
  /** What the page cannot show of it. @type {Set<string>} */
  const shortfalls = new Set();
  const loader = new GLTFLoader().register((parser) => ({
    name: 'KHR_texture_basisu',
    loadTexture: (index) => loadKtx2(parser, index, renderer, shortfalls),
  }));
  const { scene, animations, parser } = await loader.parseAsync(bytes, '');
  prepare(scene, parser, model.takes[model.first].tile);
  /** @type {THREE.Object3D[]} */
  const mounts = await Promise.all(model.cameras.map(({ node }) => parser.getDependency('node', node)));
  return { scene, animations, mounts: new Map(model.cameras.map((lens, index) => [lens, mounts[index]])), shortfalls };
}

/**
 * Stands in for the loader's own plugin, so that the decoder is fetched only for a scene that needs it, and so that
 * the scene is shown even if that fails.
 * @param {GLTFParser} parser
 * @param {number} index
 * @param {THREE.WebGLRenderer} renderer
 * @param {Set<string>} shortfalls
 * @returns {Promise<THREE.Texture> | null}
 */
function loadKtx2(parser, index, renderer, shortfalls) {
  const source = parser.json.textures[index].extensions?.KHR_texture_basisu?.source;
  if (source === undefined) return null;
  const decoded = decoder(renderer).then((loader) => parser.loadTextureImage(index, source, loader));
  return decoded.catch(() => null).then((texture) => {
    if (!texture) shortfalls.add('A KTX2 texture could not be decoded, and is left out.');
    // The loader takes none for a texture that is missing, though its types do not say so.
    return /** @type {THREE.Texture} */ (texture);
  });
}

/** @param {THREE.WebGLRenderer} renderer */
async function decoder(renderer) {
  if (ktx2) return ktx2;
  const { KTX2Loader } = await import('three/addons/loaders/KTX2Loader.js');
  // These are no modules, so the browser would not check them against the import map's hashes by itself.
  const { imports, integrity } = JSON.parse(element('imports', HTMLScriptElement).text);
  const checked = async (/** @type {string} */ name) => {
    const answer = await fetch(imports[name], { integrity: integrity[imports[name]] ?? '' });
    return URL.createObjectURL(await answer.blob());
  };
  const [script, binary] = await Promise.all(['basis_transcoder.js', 'basis_transcoder.wasm'].map(checked));
  const manager = new THREE.LoadingManager().setURLModifier((name) => (name.endsWith('.js') ? script : binary));
  return (ktx2 ??= new KTX2Loader(manager).detectSupport(renderer));
}

/**
 * @param {THREE.Object3D} object
 * @param {GLTFParser} parser
 * @param {number | null} tile
 * @param {boolean} isGround
 */
function prepare(object, parser, tile, isGround = false) {
  isGround ||= Boolean(object.userData.stride?.ground);
  for (const child of object.children) prepare(child, parser, tile, isGround);
  object.visible = object.userData.gltfExtensions?.KHR_node_visibility?.visible !== false;
  if (object instanceof THREE.Light) object.intensity = 0;
  if (object instanceof THREE.Mesh) {
    // A skinned mesh's bounds stay where it was bound.
    Object.assign(object, { castShadow: !isGround, receiveShadow: true, frustumCulled: false });
    Object.assign(object.userData, { isGround, material: parser.associations.get(object.material)?.materials });
    if (isGround) dressGround(object, tile);
    if (object.material instanceof THREE.MeshStandardMaterial) setMetalness(object.material, object.material.metalness);
  }
}

/**
 * With no surroundings to mirror, metal would be black.
 * @param {THREE.MeshStandardMaterial} material
 * @param {number} metalness
 */
export function setMetalness(material, metalness) {
  material.metalness = Math.min(metalness, 0.3);
}

/**
 * Takes an object off the scene and frees what it holds on the GPU, which a long watch would otherwise fill.
 * @param {THREE.Object3D} top
 */
export function discard(top) {
  top.removeFromParent().traverse((object) => {
    if (object instanceof THREE.SkinnedMesh) object.skeleton.dispose();
    if (object instanceof THREE.InstancedMesh) object.dispose();
    if (!(object instanceof THREE.Mesh || object instanceof THREE.Line)) return;
    const textures = Object.values(object.material).filter((value) => value instanceof THREE.Texture);
    for (const held of [object.geometry, object.material, ...textures]) held.dispose();
  });
}
