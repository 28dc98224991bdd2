// The bar, the keys and the view.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { THREE, changesView, colors, isFramed, open, orbit, save, stool, view, write } from './browser.js';

const MARKUP = '</script><img src=x>';
const WALKS = `${stool('stool', '#f00')}
path lane { through: [(0, 0), (0, 6)]m }
scene walk { actor stool { rig: stool, follow: lane, speed: 0.5m/s, step {} } }
scene "${MARKUP}" { actor stool { rig: stool, follow: lane, speed: 1m/s, in_place: true, step {} } }
`;

const show = (context, text, options) => open(context, save(write('shown.stride', text)).address, options);
const clock = (page) => page.locator('#clock').textContent();

test('a saved page orbits, scrubs, steps and switches with no network', async (context) => {
  const page = await show(context, WALKS);
  assert.deepEqual(await page.locator('#clip option').allTextContents(), ['walk', MARKUP]);
  assert.equal(await page.locator('img').count(), 0);
  await changesView(page, () => orbit(page));
  await changesView(page, () => page.getByLabel('Time').fill('2'));
  await changesView(page, () => page.getByLabel('One frame on').click());
  assert.equal(await clock(page), '2.03 / 12.00 s, frame 61');
  await page.keyboard.press('ArrowLeft');
  assert.equal(await clock(page), '2.00 / 12.00 s, frame 60');
  await changesView(page, () => page.getByLabel('Skeleton').check());
  await changesView(page, () => page.getByLabel('Footprints').uncheck());
  await changesView(page, () => page.getByLabel('Clip').selectOption({ index: 1 }));
  assert.equal(await clock(page), '0.00 / 6.00 s, frame 0');
  await page.getByRole('button', { name: 'Play' }).click();
  await page.getByText(/frame [1-9]/).waitFor();
});

test('ticking Follow finds the actor again, and any actor can be chosen', async (context) => {
  const page = await show(context, `${stool('red', '#f00')}${stool('blue', '#00f')}scene { duration: 8s }
    actor one { rig: red, speed: 1m/s }
    actor two { rig: blue, at: (9, 0)m, speed: -1m/s }`);
  assert.deepEqual(await page.locator('#subject option').allTextContents(), ['All actors', 'one', 'two']);
  await page.getByLabel('Actor').selectOption('one');
  await page.getByLabel('Follow').uncheck();
  await page.keyboard.press('End');
  assert.equal((await colors(page)).red.share, 0);
  await page.getByLabel('Follow').check();
  assert.ok(await isFramed(page, 'red'));
  await page.getByLabel('Actor').selectOption('two');
  assert.ok(await isFramed(page, 'blue'));
});

test('a bone that carries the travel is followed, however short the way', async (context) => {
  const page = await show(context, `${stool('stool', '#f00')}actor stool { rig: stool, root: body, speed: 0.7m/s }`);
  await page.keyboard.press('End');
  assert.ok(await isFramed(page, 'red'));
});

test('Space plays and pauses after a click on any control, and presses one that was tabbed to', async (context) => {
  const page = await show(context, WALKS);
  const state = async () => [await page.locator('#play').textContent(), await page.getByLabel('Skeleton').isChecked()];
  for (const control of ['#skeleton', '#forward', '#reset', '#time', '#speed']) {
    await page.locator(control).click();
    if (control === '#speed') await page.keyboard.press('Enter');
    for (const offered of ['Pause', 'Play']) {
      await page.keyboard.press('Space');
      assert.deepEqual(await state(), [offered, true], control);
    }
  }
  await page.getByLabel('Follow').focus();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Space');
  assert.deepEqual(await state(), ['Play', false]);
});

test('on a phone nothing moves as the clock grows, and each control fits a finger', async (context) => {
  const long = `${stool('stool', '#f00')}scene { duration: 120s }\nactor stool { rig: stool }`;
  const page = await show(context, long, { viewport: { width: 360, height: 640 } });
  const controls = page.locator('footer :is(button, select, label, #time):visible');
  const boxes = () => controls.evaluateAll((all) => all.map((control) => control.getBoundingClientRect().toJSON()));
  const before = await boxes();
  await page.keyboard.press('End');
  assert.deepEqual(await boxes(), before);
  assert.deepEqual(before.filter((box) => Math.min(box.width, box.height) < 44 || box.right > 360 || box.bottom > 640), []);
  assert.ok(await page.locator('#clock').evaluate((clock) => clock.scrollWidth <= clock.clientWidth));
});

test('long names of clips keep the part that tells them apart', async (context) => {
  const names = ['Idle', ...['Walk', 'Gallop_Jump'].map((name) => `AnimalArmature|AnimalArmature|${name}|BaseLayer`)];
  const scenes = names.map((name) => `scene "${name}" {}\n`).join('');
  const page = await show(context, `${stool('stool', '#f00')}actor stool { rig: stool }\n${scenes}`);
  assert.deepEqual(await page.locator('#clip option').allTextContents(), ['Idle', '…Walk…', '…Gallop_Jump…']);
  assert.equal(await page.locator('#clip option').nth(1).getAttribute('title'), names[1]);
});

test('stairs show their steps, going up or down', async (context) => {
  const darkness = async (rise) => {
    const page = await show(context, `${stool('stool', '#fff')}path way { through: [(0, 0), (0, 3)]m }
      ground { stairs { at: (0, -1)m, count: 20, rise: ${rise}, run: 30cm } }
      actor stool { rig: stool, follow: way }`);
    return (await colors(page)).dark.share;
  };
  const level = await darkness('1e-4mm');
  for (const rise of ['15cm', '-15cm']) assert.ok((await darkness(rise)) > level + 0.01, rise);
});

test('another file is shown beside the first, as large, and turns with it', async (context) => {
  const walker = (color, more) => `${stool('stool', color, more)}scene { duration: 2s }\nactor stool { rig: stool, speed: 2m/s }`;
  const flags = ['--three', THREE, '--with', write('giant.stride', walker('#00f', 'scale: 50'))];
  const page = await open(context, save(write('small.stride', walker('#f00')), flags).address);
  assert.deepEqual(await page.locator('h1').allTextContents(), ['small.stride', 'giant.stride']);
  const before = await view(page, 1);
  await orbit(page);
  assert.notEqual(await view(page, 1), before);
  await page.keyboard.press('End');
  const [{ red }, { blue }] = [await colors(page, 0), await colors(page, 1)];
  assert.ok(red.share > 0.01 && Math.abs(blue.share / red.share - 1) < 0.1, `${red.share} and ${blue.share}`);
});
