// What other tools' files hold.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createDefaultContainer, write as writeKtx2 } from 'three/addons/libs/ktx-parse.module.js';
import { THREE, changesView, colors, open, save, write } from './browser.js';

const embedded = (bytes, type) => `data:${type};base64,${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('base64')}`;

/** A glTF file of a red square, a metre each way. `more` gives what to add, from a maker of accessors. */
function square(more) {
  const [accessors, bufferViews, buffers] = [[], [], []];
  const numbers = (type, rows) => {
    const bytes = new Float32Array(rows.flat());
    const buffer = buffers.push({ byteLength: bytes.byteLength, uri: embedded(bytes, 'application/octet-stream') }) - 1;
    bufferViews.push({ buffer, byteLength: bytes.byteLength });
    return accessors.push({ bufferView: buffer, componentType: 5126, count: rows.length, type }) - 1;
  };
  const corners = [[-0.5, 0], [0.5, 0], [0.5, 1], [-0.5, 0], [0.5, 1], [-0.5, 1]];
  const attributes = { POSITION: numbers('VEC3', corners.map(([x, y]) => [x, y, 0])), TEXCOORD_0: numbers('VEC2', corners) };
  Object.assign(accessors[0], { min: [-0.5, 0, 0], max: [0.5, 1, 0] });
  /** One second, from one value to another. */
  const clip = (name, pointer, from, to) => ({
    name,
    samplers: [{ input: numbers('SCALAR', [0, 1]), output: numbers(from.length ? `VEC${from.length}` : 'SCALAR', [from, to]) }],
    channels: [{ sampler: 0, target: pointer.node === undefined ? { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } } : pointer }],
  });
  const paint = (baseColorFactor) => ({ doubleSided: true, pbrMetallicRoughness: { baseColorFactor, metallicFactor: 0 } });
  const file = {
    asset: { version: '2.0' },
    extensionsUsed: ['KHR_animation_pointer', 'KHR_node_visibility', 'KHR_texture_basisu'],
    materials: [paint([1, 0, 0, 1]), paint([0, 0, 1, 1])],
    meshes: [0, 1].map((material) => ({ primitives: [{ attributes, material }] })),
    nodes: [{ name: 'square', mesh: 0 }],
    ...more(clip),
  };
  const scenes = [{ nodes: file.nodes.map((_, index) => index) }];
  return write('square.gltf', JSON.stringify({ ...file, scenes, scene: 0, accessors, bufferViews, buffers }));
}

const show = (context, more, flags = []) => open(context, save(square(more), ['--three', THREE, ...flags]).address);

/** The colours that can be seen. */
async function seen(page) {
  const all = await colors(page);
  return ['red', 'green', 'blue'].filter((color) => all[color].share > 0).join();
}

test('each clip plays its own keys, by pointer too, and a clip of a material shifts no other', async (context) => {
  const page = await show(context, (clip) => ({
    animations: [
      clip('blush', '/materials/0/pbrMetallicRoughness/baseColorFactor', [1, 0, 0, 1], [0, 1, 0, 1]),
      clip('shrink', { node: 0, path: 'scale' }, [1, 1, 1], [0.5, 0.5, 0.5]),
      clip('vanish', '/nodes/0/scale', [1, 1, 1], [1e-4, 1e-4, 1e-4]),
    ],
  }));
  const whole = (await colors(page)).red.share;
  const ending = async (name) => {
    await page.getByLabel('Clip').selectOption(name);
    await page.keyboard.press('End');
    return Math.round((4 * (await colors(page)).red.share) / whole) / 4;
  };
  assert.deepEqual([await ending('blush'), await seen(page)], [0, 'green']);
  assert.deepEqual([await ending('shrink'), await ending('vanish')], [0.25, 0]);
});

test('keys that the page cannot play are named, in a warning that can be dismissed', async (context) => {
  const page = await show(context, (clip) => ({
    materials: [{ extensions: { KHR_materials_ior: { ior: 1.2 } } }, {}],
    animations: [clip('bend', '/materials/0/extensions/KHR_materials_ior/ior', 1, 2)],
  }));
  await page.getByText('does not play these keys of the clip: material ior').waitFor();
  await page.getByLabel('Dismiss').click();
  assert.ok(await page.locator('#warnings').isHidden());
});

test('a hidden mesh is not drawn', async (context) => {
  const hidden = { mesh: 1, translation: [0, 0, 0.1], extensions: { KHR_node_visibility: { visible: false } } };
  assert.equal(await seen(await show(context, () => ({ nodes: [{ mesh: 0 }, hidden] }))), 'red');
});

test('a KTX2 texture is decoded, and one that cannot be is left out with a warning', async (context) => {
  // One block of UASTC in mode 8, which is five bits and then a single colour: opaque green.
  const block = new Uint8Array(16);
  new DataView(block.buffer).setBigUint64(0, 0x17n | (0xff00ff00n << 5n), true);
  const picture = { ...createDefaultContainer(), pixelWidth: 4, pixelHeight: 4, levelCount: 1, levels: [{ levelData: block, uncompressedByteLength: 16 }] };
  const samples = [{ bitOffset: 0, bitLength: 127, channelType: 0, samplePosition: [0, 0, 0, 0], sampleLower: 0, sampleUpper: 0xffffffff }];
  Object.assign(picture.dataFormatDescriptor[0], { colorModel: 166, texelBlockDimension: [3, 3, 0, 0], bytesPlane: [16, 0, 0, 0, 0, 0, 0, 0], samples });
  const textured = (bytes) => () => ({
    extensionsRequired: ['KHR_texture_basisu'],
    images: [{ uri: embedded(bytes, 'image/ktx2'), mimeType: 'image/ktx2' }],
    textures: [{ extensions: { KHR_texture_basisu: { source: 0 } } }],
    materials: [{ doubleSided: true, pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }, {}],
  });
  const bytes = writeKtx2(picture);
  assert.equal(await seen(await show(context, textured(bytes))), 'green');

  const page = await show(context, textured(bytes.subarray(0, 40)));
  await page.getByText('A KTX2 texture could not be decoded').waitFor();
  assert.ok(await page.locator('#error').isHidden());
});

test("the page looks through a scene's camera, in its shape and with its lens", async (context) => {
  // From one metre, 90 degrees take in two metres of height.
  const camera = { type: 'perspective', perspective: { yfov: Math.PI / 2, aspectRatio: 1, znear: 0.01 } };
  const page = await show(context, (clip) => ({
    cameras: [camera],
    nodes: [{ mesh: 0 }, { name: 'main', camera: 0, translation: [0, 0.5, 1] }],
    animations: [clip('zoom', '/cameras/0/perspective/yfov', Math.PI / 2, 2 * Math.atan(0.25))],
  }), ['--camera', 'main']);
  const { width, height } = await page.locator('canvas').boundingBox();
  const filled = async () => Math.round((20 * (await colors(page)).red.share * width) / height) / 20;
  assert.equal(await filled(), 0.25);
  await page.keyboard.press('End');
  assert.equal(await filled(), 1);
  await changesView(page, () => page.getByLabel('Camera').selectOption('Free view'));
});

test('a file that has only bones begins with Skeleton ticked, and the box hides them', async (context) => {
  const joint = 'ROOT hip { OFFSET 0 1 0 CHANNELS 1 Xrotation JOINT head { OFFSET 0 1 0 CHANNELS 0 End Site { OFFSET 0 1 1 } } }';
  const page = await open(context, save(write('nod.bvh', `HIERARCHY\n${joint}\nMOTION\nFrames: 2\nFrame Time: 0.5\n0\n30\n`)).address);
  assert.ok(await page.getByLabel('Skeleton').isChecked());
  await changesView(page, () => page.getByLabel('Skeleton').uncheck());
});
