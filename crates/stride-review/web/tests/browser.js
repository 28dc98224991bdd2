// Drives the page in headless Chromium.
// STRIDE names the command to test; CHROMIUM names the browser, if it is not on PATH.

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { after } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const STRIDE = process.env.STRIDE ?? 'stride';
export const THREE = fileURLToPath(new URL('../node_modules/three', import.meta.url));

const folder = mkdtempSync(join(tmpdir(), 'stride-page-'));
const onPath = process.env.PATH.split(delimiter).map((place) => join(place, 'chromium'));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
const args = ['--enable-unsafe-swiftshader', '--disable-quic', '--disable-background-networking'];
const browser = await chromium.launch({ executablePath, args });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** A rig on four legs, whose body has a colour. */
export const stool = (name, color, more = '') => `
rig ${name} {
  ${more}
  bone body { at: (0, 0.5, 0)m, shape: box((0.4, 0.2, 0.7)m), color: "${color}" }
  mirror {
    leg front { parent: body, through: [(0.2, 0.5, 0.3), (0.25, 0.25, 0.4), (0.25, 0, 0.3)]m, color: "#888" }
    leg hind { parent: body, through: [(0.2, 0.5, -0.3), (0.25, 0.25, -0.4), (0.25, 0, -0.3)]m, color: "#888" }
  }
}
`;

export function write(name, text) {
  writeFileSync(join(folder, name), text);
  return name;
}

/** The address of a file's saved page, and what the command said. */
export function save(file, flags = ['--three', THREE]) {
  const run = spawnSync(STRIDE, ['preview', file, '-o', `${file}.html`, ...flags], { cwd: folder, encoding: 'utf8' });
  assert.equal(run.status, 0, run.stderr);
  return { address: pathToFileURL(join(folder, `${file}.html`)).href, said: run.stderr };
}

/** A server that lasts until it is stopped, or the test ends. */
export async function serve(context, file, flags = ['--watch', '--port', '0']) {
  const server = spawn(STRIDE, ['preview', file, '--three', THREE, ...flags], { cwd: folder, stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(server, 'exit');
  const stop = () => (server.kill(), ended);
  context.after(stop);
  return { address: String(await once(server.stdout, 'data')).trim(), stop };
}

/** A window whose pages are at rest, and which fails the test if one throws. It can reach only `address`. */
export async function window(context, address, options = {}) {
  const opened = await browser.newContext({ viewport: { width: 720, height: 460 }, reducedMotion: 'reduce', ...options });
  opened.setDefaultTimeout(120_000);
  const faults = [];
  opened.on('weberror', (fault) => faults.push(fault.error().message));
  // Tests stop servers, and spoil scripts and textures, on purpose.
  const isMeant = (text) => /Failed to (load|find a valid digest)|Couldn't load texture/.test(text);
  opened.on('console', (log) => log.type() === 'error' && !isMeant(log.text()) && faults.push(log.text()));
  await opened.route((url) => url.protocol.startsWith('http') && !url.href.startsWith(address), (route) => route.abort());
  context.after(async () => {
    await opened.close();
    assert.deepEqual(faults, []);
  });
  return opened;
}

/** A new tab, once it shows its model. */
export async function tab(opened, address) {
  const page = await opened.newPage();
  await page.goto(address);
  await page.getByText('frame 0').waitFor();
  return page;
}

export const open = async (context, address, options) => tab(await window(context, address, options), address);

/** What a canvas shows, without the messages over it. */
export async function view(page, pane = 0) {
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  const style = '#error, #notice, #progress, h1 { display: none !important }';
  return (await page.locator('canvas').nth(pane).screenshot({ style })).toString('base64');
}

export async function changesView(page, action) {
  const before = await view(page);
  await action();
  assert.ok((await view(page)) !== before, `the view is the same after ${action}`);
}

/** The share of the view that is mainly of each colour, and how far across it the middle of that part is. */
export async function colors(page, pane = 0) {
  const count = async (png) => {
    const picture = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
    const pen = new OffscreenCanvas(picture.width, picture.height).getContext('2d');
    pen.drawImage(picture, 0, 0);
    const { data } = pen.getImageData(0, 0, picture.width, picture.height);
    const isMainly = (own) => (pixel) => pixel.every((level, channel) => channel === own || pixel[own] > 2 * level + 30);
    const tests = { red: isMainly(0), green: isMainly(1), blue: isMainly(2), dark: (pixel) => Math.max(...pixel) < 185 };
    return Object.fromEntries(Object.entries(tests).map(([name, is]) => {
      let [pixels, columns] = [0, 0];
      for (let at = 0; at < data.length / 4; at += 1) {
        if (is(data.subarray(4 * at, 4 * at + 3))) [pixels, columns] = [pixels + 1, columns + (at % picture.width)];
      }
      return [name, { share: pixels / (data.length / 4), across: columns / pixels / picture.width }];
    }));
  };
  return page.evaluate(count, await view(page, pane));
}

/** Whether something of a colour stands in the middle of the view, at a size to be looked at. */
export async function isFramed(page, color, pane = 0) {
  const { share, across } = (await colors(page, pane))[color];
  return share > 0.01 && share < 0.3 && Math.abs(across - 0.5) < 0.1;
}

export async function orbit(page) {
  await page.mouse.move(200, 150);
  await page.mouse.down();
  await page.mouse.move(280, 170);
  await page.mouse.up();
}
