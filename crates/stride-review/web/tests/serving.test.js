// Where the page gets three.js and its model from.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { THREE, isFramed, open, orbit, save, serve, stool, tab, view, window, write } from './browser.js';

const MARKUP = '</script><img src=x>';

const source = (color, more) => `${stool('stool', color, more)}
path lane { through: [(0, 0), (0, 2)]m }
scene walk { actor stool { rig: stool, follow: lane, speed: 0.5m/s, step {} } }
scene run { actor stool { rig: stool, follow: lane, speed: 1m/s, in_place: true, step {} } }
`;

/** The default page, in a window to which the installed package stands in for the CDN, as `alter` leaves each file. */
async function online(context, alter) {
  const { address, said } = save(write('online.stride', source('#f00')), []);
  assert.match(said, /needs a network/);
  const opened = await window(context, address);
  const { version } = JSON.parse(readFileSync(join(THREE, 'package.json')));
  const cdn = `https://cdn.jsdelivr.net/npm/three@${version}/`;
  await opened.route(`${cdn}**`, (route) => {
    const path = route.request().url().slice(cdn.length);
    const body = alter(path, readFileSync(join(THREE, path), 'utf8'));
    const headers = { 'Access-Control-Allow-Origin': '*' };
    return body ? route.fulfill({ body, headers, contentType: 'text/javascript' }) : route.abort();
  });
  const page = await opened.newPage();
  await page.goto(address);
  return page;
}

test('the default page plays with the files that it is pinned to, and refuses any other', async (context) => {
  const asked = [];
  const page = await online(context, (path, text) => (asked.push(path), text));
  await page.getByText('frame 0').waitFor();
  assert.ok(await isFramed(page, 'red'));
  assert.equal(asked.length, 6);
  for (const spoilt of asked) {
    const refusing = await online(context, (path, text) => (path === spoilt ? `${text}\n// changed` : text));
    await refusing.getByRole('alert').filter({ hasText: 'sent other files' }).waitFor();
  }
});

test('with no network, the page says so in a few lines', async (context) => {
  const alert = (await online(context, () => undefined)).getByRole('alert');
  await alert.waitFor();
  assert.match(await alert.textContent(), /^[^]{0,200}cannot be reached[^]{0,200}--three node_modules\/three`\.$/);
});

test('a watched page keeps its camera and time, and shows errors over the last good result', async (context) => {
  const { address } = await serve(context, write('stool.stride', source('#f00')));
  const page = await open(context, address);
  await page.getByLabel('Clip').selectOption({ index: 1 });
  await page.getByLabel('Time').fill('1.5');
  await orbit(page);
  const good = await view(page);

  const breakAndMend = async (color) => {
    write('stool.stride', `${source(color)}\nactor "${MARKUP}" { rig: nobody }`);
    await page.getByRole('alert').filter({ hasText: MARKUP }).waitFor();
    const underError = await view(page);
    write('stool.stride', source(color));
    await page.locator('#error').waitFor({ state: 'hidden' });
    return [underError, await view(page)].map((shown) => shown === good);
  };
  assert.deepEqual(await breakAndMend('#00f'), [true, false]);
  assert.deepEqual(await breakAndMend('#f00'), [false, true]);
  assert.equal(await page.locator('#clock').textContent(), '1.50 / 2.00 s, frame 45');
});

test('the view keeps up with a new height, and starts afresh for another file on the same port', async (context) => {
  const { address, stop } = await serve(context, write('stool.stride', source('#f00')));
  const page = await open(context, address);
  write('stool.stride', `${source('#00f', 'height: 3cm')}scene added { actor stool { rig: stool } }`);
  await page.locator('#clip option[title=added]').waitFor({ state: 'attached' });
  assert.ok(await isFramed(page, 'blue'));

  await page.getByLabel('Follow').uncheck();
  await stop();
  await page.getByText('has stopped').waitFor();
  // With no flag at all, it serves too.
  const far = write('far.stride', `${stool('stool', '#0f0')}actor stool { rig: stool, at: (40, 0)m }`);
  await serve(context, far, ['--port', new URL(address).port]);
  await page.getByRole('heading', { name: 'far.stride' }).waitFor();
  assert.ok(await isFramed(page, 'green'));
});

test('seven tabs all follow a save', async (context) => {
  const { address } = await serve(context, write('tabs.stride', source('#f00')));
  const [opened, pages] = [await window(context, address, { viewport: { width: 240, height: 400 } }), []];
  while (pages.length < 7) pages.push(await tab(opened, address));
  write('tabs.stride', `${source('#f00')}scene added { actor stool { rig: stool } }`);
  for (const page of pages) await page.locator('#clip option[title=added]').waitFor({ state: 'attached' });
});

test('the page says that it is loading, and a dismissed warning stays away until it changes', async (context) => {
  const warned = (name) => `${source('#f00')}path ${name} { through: [(0, 0), (0, 1), (1, 1)]m, corners: 5m }`;
  const { address } = await serve(context, write('warned.stride', warned('bend')));
  const page = await (await window(context, address)).newPage();
  const held = new Promise((hold) => page.route('**/model.json', hold, { times: 1 }));
  await page.goto(address);
  const route = await held;
  assert.ok(await page.getByText('Loading…').isVisible());
  await route.continue();
  await page.getByText('Loading…').waitFor({ state: 'hidden' });

  await page.getByLabel('Dismiss').click();
  for (let asked = 0; asked < 2; asked += 1) await page.waitForResponse('**/status.json');
  assert.ok(await page.locator('#warnings').isHidden());
  write('warned.stride', warned('corner'));
  await page.locator('#warnings').filter({ hasText: 'path corner' }).waitFor();
});
