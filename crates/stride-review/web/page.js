// The page's controls, and its link to `stride preview --watch`.

import { Viewer } from './viewer.js';

/** @import { Model, Take } from './viewer.js' */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

const ui = {
  name: element('name', HTMLHeadingElement),
  error: element('error', HTMLPreElement),
  warnings: element('warnings', HTMLPreElement),
  time: element('time', HTMLInputElement),
  play: element('play', HTMLButtonElement),
  clock: element('clock', HTMLOutputElement),
  clip: element('clip', HTMLSelectElement),
  speed: element('speed', HTMLSelectElement),
  follow: element('follow', HTMLInputElement),
  skeleton: element('skeleton', HTMLInputElement),
  footprints: element('footprints', HTMLInputElement),
};
const viewer = new Viewer(element('view', HTMLCanvasElement));

/** @type {Take[]} */
let takes = [];
let time = 0;
let playing = false;

/** @returns {Take | undefined} */
const current = () => takes[ui.clip.selectedIndex];

/**
 * Shows a model. One that replaces another keeps the camera, the clip, the time and the switches.
 * @param {Model} model
 */
async function show(model) {
  await viewer.load(model);
  const before = current();
  const kept = model.takes[ui.clip.selectedIndex]?.name === before?.name
    ? ui.clip.selectedIndex
    : model.takes.findIndex((take) => take.name === before?.name);
  takes = model.takes;
  document.title = ui.name.textContent = model.name;
  ui.clip.replaceChildren(...takes.map((take, index) => new Option(take.name || `clip ${index + 1}`)));
  ui.clip.selectedIndex = kept < 0 ? model.first : kept;
  if (!before) {
    ui.skeleton.checked = model.skeleton;
    setPlaying(!matchMedia('(prefers-reduced-motion: reduce)').matches);
  }
  chooseTake();
  if (!before) viewer.resetView();
}

function chooseTake() {
  const take = current();
  if (!take) return;
  viewer.play(take);
  ui.time.min = String(take.start);
  ui.time.max = String(take.end);
  seek(time);
}

/** @param {number} seconds */
function seek(seconds) {
  const take = current();
  if (!take) return;
  time = Math.min(Math.max(seconds, take.start), take.end);
  ui.time.value = String(time);
  ui.clock.value = `${time.toFixed(2)} / ${take.end.toFixed(2)} s, frame ${Math.round(time * take.rate)}`;
  viewer.pose(time, { follow: ui.follow.checked, skeleton: ui.skeleton.checked, footprints: ui.footprints.checked });
}

/** @param {boolean} on */
function setPlaying(on) {
  playing = on;
  ui.play.textContent = on ? 'Pause' : 'Play';
}

/** @param {number} seconds */
function stopAt(seconds) {
  setPlaying(false);
  seek(seconds);
}

/** @param {number} frames */
function step(frames) {
  const rate = current()?.rate ?? 1;
  stopAt((Math.round(time * rate) + frames) / rate);
}

function listen() {
  ui.play.onclick = () => setPlaying(!playing);
  ui.time.oninput = () => stopAt(ui.time.valueAsNumber);
  ui.clip.onchange = () => {
    time = 0;
    chooseTake();
  };
  for (const box of [ui.follow, ui.skeleton, ui.footprints]) box.onchange = () => seek(time);
  element('back', HTMLButtonElement).onclick = () => step(-1);
  element('forward', HTMLButtonElement).onclick = () => step(1);
  element('reset', HTMLButtonElement).onclick = () => viewer.resetView();

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ' ': () => setPlaying(!playing),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    Home: () => stopAt(0),
    End: () => stopAt(Infinity),
  };
  addEventListener('keydown', (event) => {
    const action = keys[event.key];
    const isPressable = event.target instanceof Element && event.target.matches('button, select, label *');
    if (!action || (isPressable && event.key === ' ') || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
}

/**
 * @param {number} last the time of the frame before, in milliseconds
 * @param {number} now
 */
function animate(last, now) {
  const take = current();
  if (playing && take && take.end > take.start) {
    const later = time + (Math.max(now - last, 0) / 1000) * Number(ui.speed.value);
    seek(take.start + ((later - take.start) % (take.end - take.start)));
  }
  viewer.draw();
  requestAnimationFrame((next) => animate(now, next));
}

/** @param {unknown} error */
function report(error) {
  ui.error.textContent = `The scene cannot be shown: ${error instanceof Error ? error.message : String(error)}`;
}

/** Follows the server's events. `revision` counts the good results, the last of which stays up under any error. */
function watch() {
  const events = new EventSource('events');
  let shown = 0;
  // One at a time, so that a slow model cannot replace a later one.
  let queue = Promise.resolve();
  events.onmessage = (event) => {
    /** @type {{ revision: number, error: string, warnings: string }} */
    const status = JSON.parse(event.data);
    const update = async () => {
      if (status.revision > 0 && status.revision !== shown) await show(await (await fetch('model.json')).json());
      shown = status.revision;
      ui.error.textContent = status.error;
      ui.warnings.textContent = status.warnings;
    };
    queue = queue.then(update).catch(report);
  };
  events.onerror = () => {
    // A server that is started again counts from 1 again.
    shown = 0;
    ui.warnings.textContent = 'stride preview --watch has stopped, so this may be out of date.';
  };
}

listen();
animate(performance.now(), performance.now());
/** @type {Model | null} */
const embedded = JSON.parse(element('model', HTMLScriptElement).text);
if (embedded) show(embedded).catch(report);
else watch();
