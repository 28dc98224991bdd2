// Where the model comes from: the page itself, or `stride preview --watch`.
//
// The server is asked over and over. A browser keeps only six connections to one server, so a stream for each tab
// would leave none for the sixth to load its model by.

/** @import { Model } from './model.js' */

/**
 * @typedef {object} Page
 * @property {(model: Model, isSameFile: boolean) => Promise<void>} show
 * @property {(text: string) => void} warn
 * @property {(text: string) => void} fail
 * @property {(text: string) => void} wait says what the user is waiting for
 */

/**
 * What `preview/server.rs` sends.
 * @typedef {object} Status
 * @property {string} file
 * @property {string | null} revision of the last good result, which stays up under any error
 * @property {boolean} working
 * @property {string} error
 * @property {string} warnings
 */

/** In milliseconds. */
const INTERVAL = 150;
const INTERVAL_WHEN_STOPPED = 1000;

/**
 * @param {Page} page
 * @param {Model | null} embedded
 */
export async function watch(page, embedded) {
  if (embedded) {
    page.fail(await page.show(embedded, false).then(() => '', explain));
    return page.wait('');
  }
  /** @type {Partial<Status>} */
  const shown = {};
  let fault = '';
  for (;;) {
    /** @type {Status | undefined} */
    const status = await get('status.json');
    if (status?.revision && status.revision !== shown.revision) {
      page.wait('Loading…');
      const model = await get('model.json');
      if (model) {
        fault = await page.show(model, status.file === shown.file).then(() => '', explain);
        Object.assign(shown, fault ? { revision: status.revision } : status);
      }
    }
    if (status) page.fail(status.error || fault);
    page.warn(status?.warnings ?? 'stride preview has stopped, so this may be out of date.');
    page.wait(status?.working ? 'Loading…' : '');
    await new Promise((resume) => setTimeout(resume, status ? INTERVAL : INTERVAL_WHEN_STOPPED));
  }
}

/**
 * Nothing, if the server has stopped.
 * @param {string} address
 */
function get(address) {
  return fetch(address).then((answer) => answer.json()).catch(() => undefined);
}

/** @param {unknown} error */
function explain(error) {
  return `The scene cannot be shown: ${error instanceof Error ? error.message : String(error)}`;
}
