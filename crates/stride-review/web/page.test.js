// Drives the page in headless Chromium.
// STRIDE names the command to test; CHROMIUM names the browser, if it is not on PATH.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { after, before, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const STRIDE = process.env.STRIDE ?? 'stride';
const THREE = fileURLToPath(new URL('node_modules/three', import.meta.url));
const MARKUP = '</script><img src=x>';

const source = (color) => `
rig stool {
  bone body { at: (0, 0.5, 0)m, shape: box((0.4, 0.2, 0.7)m), color: "${color}" }
  mirror {
    leg front { parent: body, through: [(0.2, 0.5, 0.3), (0.25, 0.25, 0.4), (0.25, 0, 0.3)]m, thickness: 6cm }
    leg hind { parent: body, through: [(0.2, 0.5, -0.3), (0.25, 0.25, -0.4), (0.25, 0, -0.3)]m, thickness: 6cm }
  }
}
path lane { through: [(0, 0), (0, 2)]m }
scene walk { actor stool { rig: stool, follow: lane, speed: 0.5m/s, step {} } }
scene "${MARKUP}" { actor stool { rig: stool, follow: lane, speed: 1m/s, in_place: true, step {} } }
`;

const folder = mkdtempSync(join(tmpdir(), 'stride-page-'));
const file = join(folder, 'stool.stride');
let browser;

before(async () => {
  const onPath = process.env.PATH.split(delimiter).map((place) => join(place, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  browser = await chromium.launch({ executablePath, args: ['--enable-unsafe-swiftshader', '--disable-quic'] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** A page at rest, which fails the test if it logs an error or asks for anything from elsewhere. */
async function open(context, address) {
  const page = await browser.newPage({ viewport: { width: 720, height: 420 }, reducedMotion: 'reduce' });
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  await page.route((url) => url.protocol.startsWith('http') && !url.href.startsWith(address), (route) => route.abort());
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  await page.getByText('frame 0').waitFor();
  return page;
}

/** What the canvas shows, without the messages over it. */
async function view(page) {
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  return (await page.locator('canvas').screenshot({ style: 'pre { display: none }' })).toString('base64');
}

async function changesView(page, action) {
  const before = await view(page);
  await action();
  assert.ok((await view(page)) !== before, `the view is the same after ${action}`);
}

async function orbit(page) {
  await page.mouse.move(300, 150);
  await page.mouse.down();
  await page.mouse.move(380, 170);
  await page.mouse.up();
}

test('a saved page orbits, scrubs, steps and switches with no network', async (context) => {
  writeFileSync(file, source('#cc4433'));
  const saved = join(folder, 'stool.html');
  execFileSync(STRIDE, ['preview', file, '-o', saved, '--three', THREE, '--quiet']);
  const page = await open(context, pathToFileURL(saved).href);
  const clock = () => page.locator('#clock').textContent();

  assert.deepEqual(await page.locator('#clip option').allTextContents(), ['walk', MARKUP]);
  assert.equal(await page.locator('img').count(), 0);
  await changesView(page, () => orbit(page));
  await changesView(page, () => page.getByLabel('Time').fill('2'));
  await changesView(page, () => page.getByLabel('One frame on').click());
  assert.equal(await clock(), '2.03 / 4.00 s, frame 61');
  await page.keyboard.press('ArrowLeft');
  assert.equal(await clock(), '2.00 / 4.00 s, frame 60');
  await changesView(page, () => page.getByLabel('Skeleton').check());
  await changesView(page, () => page.getByLabel('Footprints').uncheck());
  await changesView(page, () => page.getByLabel('Clip').selectOption({ index: 1 }));
  assert.equal(await clock(), '0.00 / 2.00 s, frame 0');
  await page.getByRole('button', { name: 'Play' }).click();
  await page.getByText(/frame [1-9]/).waitFor();
});

test('a watched page keeps its camera and time, and shows errors over the last good result', async (context) => {
  writeFileSync(file, source('#cc4433'));
  const command = ['preview', file, '--watch', '--port', '0', '--three', THREE];
  const server = spawn(STRIDE, command, { stdio: ['ignore', 'pipe', 'ignore'] });
  try {
    const [address] = await once(server.stdout, 'data');
    const page = await open(context, String(address).trim());
    await page.getByLabel('Clip').selectOption({ index: 1 });
    await page.getByLabel('Time').fill('1.5');
    await orbit(page);
    const good = await view(page);

    const breakAndMend = async (color) => {
      writeFileSync(file, `${source(color)}\nactor "${MARKUP}" { rig: nobody }`);
      await page.getByRole('alert').filter({ hasText: MARKUP }).waitFor();
      const underError = await view(page);
      writeFileSync(file, source(color));
      await page.locator('#error').waitFor({ state: 'hidden' });
      return [underError, await view(page)].map((shown) => shown === good);
    };
    assert.deepEqual(await breakAndMend('#3344cc'), [true, false]);
    assert.deepEqual(await breakAndMend('#cc4433'), [false, true]);
    assert.equal(await page.locator('#clock').textContent(), '1.50 / 2.00 s, frame 45');
    await page.close();
  } finally {
    server.kill();
  }
});
