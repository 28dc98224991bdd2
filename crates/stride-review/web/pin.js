// Rewrites the version and the hashes in `three.json`, from the copy of three.js that is installed.

import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';

const read = (/** @type {string} */ path) => readFileSync(new URL(path, import.meta.url));
const pins = JSON.parse(String(read('three.json')));
pins.version = JSON.parse(String(read('node_modules/three/package.json'))).version;
for (const file of pins.files) {
  file.integrity = `sha384-${createHash('sha384').update(read(`node_modules/three/${file.path}`)).digest('base64')}`;
}
writeFileSync(new URL('three.json', import.meta.url), `${JSON.stringify(pins, null, 2)}\n`);
