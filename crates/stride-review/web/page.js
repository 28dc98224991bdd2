// The page's controls.

import { element, offer } from './dom.js';
import { Viewer } from './viewer.js';
import { watch } from './watch.js';

/** @import { Model, Take } from './model.js' */

const ui = {
  error: element('error', HTMLPreElement),
  progress: element('progress', HTMLParagraphElement),
  notice: element('notice', HTMLDivElement),
  warnings: element('warnings', HTMLPreElement),
  time: element('time', HTMLInputElement),
  play: element('play', HTMLButtonElement),
  seconds: element('seconds', HTMLSpanElement),
  frame: element('frame', HTMLSpanElement),
  clip: element('clip', HTMLSelectElement),
  speed: element('speed', HTMLSelectElement),
  camera: element('camera', HTMLSelectElement),
  subject: element('subject', HTMLSelectElement),
  follow: element('follow', HTMLInputElement),
  skeleton: element('skeleton', HTMLInputElement),
  footprints: element('footprints', HTMLInputElement),
};
const panes = [...document.querySelectorAll('section')];
const viewer = new Viewer(panes[0]);
/** Of the file that is shown beside the first, once there has been one. @type {Viewer | undefined} */
let companion;

/** @type {Model | undefined} */
let model;
let time = 0;
let playing = false;
/** What the server last warned of. */
let warned = '';

/** @returns {Take | undefined} */
const current = () => model?.takes[ui.clip.selectedIndex];
const viewers = () => (companion && model?.companion ? [viewer, companion] : [viewer]);

/**
 * Shows a model. A new version of the same file keeps the view, the clip, the time and the switches.
 * @param {Model} next
 * @param {boolean} isSameFile
 */
async function show(next, isSameFile) {
  panes[1].hidden = !next.companion;
  if (next.companion) await (companion ??= viewer.pair(new Viewer(panes[1]))).load(next.companion);
  await viewer.load(next);
  model = next;
  document.title = next.name;
  if (!isSameFile) {
    for (const list of [ui.clip, ui.camera, ui.subject]) list.replaceChildren();
    [time, ui.follow.checked, ui.skeleton.checked] = [0, true, next.skeleton || !viewer.hasMesh];
    setPlaying(!matchMedia('(prefers-reduced-motion: reduce)').matches);
  }
  offer(ui.clip, next.takes.map((take, index) => take.name || `clip ${index + 1}`), next.first);
  offer(ui.camera, ['Free view', ...next.cameras.map((camera) => camera.name)], (next.camera ?? -1) + 1);
  ui.camera.hidden = next.cameras.length === 0;
  chooseTake();
  if (!isSameFile) resetView();
}

function chooseTake() {
  const take = current();
  if (!take) return;
  viewer.play(take);
  if (model?.companion) {
    const { takes, first } = model.companion;
    companion?.play(takes.find((twin) => twin.name === take.name) ?? takes[first]);
  }
  offer(ui.subject, take.subjects.map((subject, index) => (index > 0 ? subject.name : 'All actors')), 0);
  ui.subject.hidden = take.subjects.length < 2;
  ui.time.min = String(take.start);
  ui.time.max = String(take.end);
  warn(warned);
  seek(time);
}

/** @param {number} seconds */
function seek(seconds) {
  const take = current();
  if (!take) return;
  time = Math.min(Math.max(seconds, take.start), take.end);
  ui.time.value = String(time);
  ui.seconds.textContent = `${time.toFixed(2)} / ${take.end.toFixed(2)} s,`;
  ui.frame.textContent = `frame ${Math.round(time * take.rate)}`;
  const switches = { follow: ui.follow.checked, skeleton: ui.skeleton.checked, footprints: ui.footprints.checked };
  const camera = model?.cameras[ui.camera.selectedIndex - 1];
  ui.follow.disabled = ui.subject.disabled = camera !== undefined;
  viewer.pose(time, { ...switches, subject: ui.subject.selectedIndex, camera });
  // One switch serves both, so a file that has nothing but bones shows them regardless.
  if (model?.companion) companion?.pose(time, { ...switches, skeleton: switches.skeleton || !companion.hasMesh, subject: 0 });
}

function resetView() {
  viewers().reverse().forEach((each) => each.resetView());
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

/**
 * Shows the server's warnings and the page's own. Once dismissed, they stay away until they change.
 * @param {string} warnings
 */
function warn(warnings) {
  warned = warnings;
  const text = [warnings, ...viewers().flatMap((each) => each.shortfalls)].filter(Boolean).join('\n\n');
  if (text !== ui.warnings.textContent) [ui.warnings.textContent, ui.notice.hidden] = [text, !text];
}

function listen() {
  ui.play.onclick = () => setPlaying(!playing);
  ui.time.oninput = () => stopAt(ui.time.valueAsNumber);
  ui.clip.onchange = () => {
    time = 0;
    chooseTake();
  };
  ui.subject.onchange = () => {
    ui.follow.checked = true;
    seek(time);
  };
  for (const input of [ui.camera, ui.follow, ui.skeleton, ui.footprints]) input.onchange = () => seek(time);
  element('back', HTMLButtonElement).onclick = () => step(-1);
  element('forward', HTMLButtonElement).onclick = () => step(1);
  element('dismiss', HTMLButtonElement).onclick = () => (ui.notice.hidden = true);
  element('reset', HTMLButtonElement).onclick = () => {
    ui.camera.selectedIndex = 0;
    seek(time);
    resetView();
  };
}

function listenToKeys() {
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ' ': () => setPlaying(!playing),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    Home: () => stopAt(0),
    End: () => stopAt(Infinity),
  };
  // Space presses a control only for someone who came to it by Tab. A click leaves the focus there too.
  let isTabbing = false;
  addEventListener('pointerdown', () => (isTabbing = false));
  addEventListener('keydown', (event) => {
    isTabbing ||= event.key === 'Tab';
    const action = keys[event.key];
    const control = event.target instanceof HTMLElement && event.target.matches('button, select, label *') && event.target;
    const isPress = control && event.key === ' ';
    if (!action || (isPress && isTabbing) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    // Or the key's release would press it after all.
    if (isPress) control.blur();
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
  viewers().forEach((each) => each.draw());
  requestAnimationFrame((next) => animate(now, next));
}

listen();
listenToKeys();
animate(performance.now(), performance.now());
/** @type {import('./watch.js').Page} */
const page = {
  show,
  warn,
  fail: (text) => ui.error.textContent === text || (ui.error.textContent = text),
  wait: (text) => ui.progress.textContent === text || (ui.progress.textContent = text),
};
watch(page, JSON.parse(element('model', HTMLScriptElement).text));
