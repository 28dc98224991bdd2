// What the viewer adds to a model: bones, footprints and a ruled ground.

import * as THREE from 'three';

/** @import { Footprint, Take } from './model.js' */

const GROUND = 0xd8dde4;
const EDGE = 0x6b7585;
/** The least angle between two faces, in degrees, whose edge is drawn. */
const SHARP = 50;
/** Finding the edges of more triangles would hold the page up for seconds. */
const MOST_EDGED = 100_000;
const UP = new THREE.Vector3(0, 1, 0);

/** A model's skeleton, drawn over it. */
export class Bones {
  group = new THREE.Group();
  /** Each joint with its parent. @type {[THREE.Object3D, THREE.Object3D][]} */
  #links = [];
  hasMesh = false;
  #mesh;

  /** @param {THREE.Object3D} model */
  constructor(model) {
    const hasBones = model.getObjectByProperty('isBone', true) !== undefined;
    /** @param {THREE.Object3D} object */
    const isJoint = (object) => object !== model && (object instanceof THREE.Bone || !hasBones);
    model.traverseVisible((object) => (this.hasMesh ||= object instanceof THREE.Mesh && !object.userData.isGround));
    model.traverse((object) => {
      if (object.parent && isJoint(object) && isJoint(object.parent)) this.#links.push([object.parent, object]);
    });
    // Being transparent puts it after every mesh, whose depths it then clears in order to show through them.
    const material = new THREE.MeshLambertMaterial({ color: 0xf06e28, flatShading: true, transparent: true });
    const outline = [new THREE.Vector2(0, 0), new THREE.Vector2(1, 0.2), new THREE.Vector2(0, 1)];
    this.#mesh = new THREE.InstancedMesh(new THREE.LatheGeometry(outline, 4), material, this.#links.length);
    Object.assign(this.#mesh, { renderOrder: 1, frustumCulled: false, castShadow: !this.hasMesh });
    this.#mesh.onBeforeRender = (renderer) => renderer.clearDepth();
    this.group.add(this.#mesh);
  }

  /**
   * @param {boolean} shown
   * @param {number} size
   */
  update(shown, size) {
    this.group.visible = shown;
    if (!this.group.visible) return;
    const bone = new THREE.Object3D();
    const along = new THREE.Vector3();
    this.#links.forEach(([parent, child], index) => {
      bone.position.setFromMatrixPosition(parent.matrixWorld);
      const length = along.setFromMatrixPosition(child.matrixWorld).sub(bone.position).length();
      const radius = Math.min(0.15 * length, (this.hasMesh ? 0.009 : 0.02) * size);
      bone.quaternion.setFromUnitVectors(UP, along.normalize());
      bone.scale.set(radius, length, radius);
      bone.updateMatrix();
      this.#mesh.setMatrixAt(index, bone.matrix);
    });
    this.#mesh.instanceMatrix.needsUpdate = true;
  }
}

/** A disc for every plant of a foot: pale ahead of time, strong once it has been trodden, and large under the foot. */
export class Footprints {
  #footprints;
  #radius;

  /**
   * @param {Footprint[]} footprints
   * @param {number} size
   */
  constructor(footprints, size) {
    this.#footprints = footprints;
    this.#radius = 0.022 * size;
    const disc = new THREE.CircleGeometry(1, 24).rotateX(-Math.PI / 2).translate(0, 0.05, 0);
    this.mesh = new THREE.InstancedMesh(disc, new THREE.MeshBasicMaterial(), footprints.length);
    this.mesh.frustumCulled = false;
  }

  /**
   * @param {boolean} shown
   * @param {number} time
   */
  update(shown, time) {
    this.mesh.visible = shown && this.#footprints.length > 0;
    if (!this.mesh.visible) return;
    const disc = new THREE.Object3D();
    const [color, pale, normal] = [new THREE.Color(), new THREE.Color(GROUND), new THREE.Vector3()];
    this.#footprints.forEach((print, index) => {
      disc.position.fromArray(print.place);
      disc.quaternion.setFromUnitVectors(UP, normal.fromArray(print.normal));
      disc.scale.setScalar(this.#radius * (print.start <= time && time <= print.end ? 1.6 : 1));
      disc.updateMatrix();
      this.mesh.setMatrixAt(index, disc.matrix);
      this.mesh.setColorAt(index, color.set(print.color).lerp(pale, time < print.start ? 0.55 : 0));
    });
    this.mesh.instanceMatrix.needsUpdate = true;
    if (this.mesh.instanceColor) this.mesh.instanceColor.needsUpdate = true;
  }
}

/**
 * The ground of a take, unless the model holds it.
 * @param {Take} take
 * @returns {THREE.Mesh[]}
 */
export function ground({ floor, terrain, tile, size, subjects: [{ places }] }) {
  if (floor === null && terrain.length === 0) return [];
  const [x, , z] = places[0];
  const width = 300 * size + 4 * Math.max(...places.map((place) => Math.hypot(place[0] - x, place[2] - z)));
  const geometry = floor === null
    ? new THREE.BufferGeometry().setAttribute('position', new THREE.Float32BufferAttribute(terrain, 3))
    : new THREE.PlaneGeometry(width, width, 32, 32).rotateX(-Math.PI / 2).translate(x, floor - size / 2000, z);
  geometry.computeVertexNormals();
  const side = floor === null ? THREE.DoubleSide : THREE.FrontSide;
  const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color: GROUND, side }));
  mesh.receiveShadow = true;
  dressGround(mesh, tile, floor !== null);
  return [mesh];
}

/**
 * Rules a ground, and draws its sharp edges: treads are all of one shade, so from above stairs would look flat.
 * @param {THREE.Mesh} mesh
 * @param {number | null} tile
 * @param {boolean} isLevel
 */
export function dressGround(mesh, tile, isLevel = false) {
  const material = ruled(/** @type {THREE.Material} */ (mesh.material).clone(), tile);
  mesh.material = material;
  const corners = (mesh.geometry.index ?? mesh.geometry.attributes.position).count;
  if (isLevel || corners > 3 * MOST_EDGED) return;
  // Behind its own edges, so that they do not flicker.
  Object.assign(material, { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 });
  mesh.add(new THREE.LineSegments(new THREE.EdgesGeometry(mesh.geometry, SHARP), new THREE.LineBasicMaterial({ color: EDGE })));
}

/**
 * Gives a material squares in plan, against which a sliding foot shows.
 * @param {THREE.Material} material
 * @param {number | null} tile
 */
function ruled(material, tile) {
  if (tile === null) return material;
  material.onBeforeCompile = (shader) => {
    shader.uniforms.tile = { value: tile };
    shader.vertexShader = `varying vec2 plan;\n${shader.vertexShader}`.replace(
      '#include <project_vertex>',
      '$&\nplan = (modelMatrix * vec4(transformed, 1.0)).xz;',
    );
    shader.fragmentShader = `varying vec2 plan;\nuniform float tile;\n${shader.fragmentShader}`.replace(
      '#include <color_fragment>',
      `$&
      vec2 at = plan / tile, pixel = fwidth(at) + 1e-4;
      vec2 ahead = abs(fract(0.5 * at + 0.25 * pixel) - 0.5), behind = abs(fract(0.5 * at - 0.25 * pixel) - 0.5);
      vec2 wave = 2.0 * (ahead - behind) / pixel;
      diffuseColor.rgb *= 1.0 + 0.06 * wave.x * wave.y;`,
    );
  };
  return material;
}
