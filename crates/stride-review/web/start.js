// Starts the page, or says why it cannot. It needs no three.js itself, so it runs with no network.

import { element } from './dom.js';

const UNREACHABLE = 'This page loads three.js from cdn.jsdelivr.net, which cannot be reached, or sent other files than '
  + 'those that the page was made with.\n\nFor a page that needs no network, run `npm install three@{{three}}`, and give '
  + '`stride preview` the flag `--three node_modules/three`.';

import('./page.js').catch((error) => {
  // The browser's own words for a failed import hold the whole address of this page's script, which is its text.
  const text = String(error?.message).replace(/data:\S+/g, 'a script');
  const isOnline = element('imports', HTMLScriptElement).text.includes('https:');
  const isUnreachable = isOnline && error instanceof TypeError && /import|module/i.test(text);
  const shown = element('error', HTMLPreElement);
  shown.className = 'prose';
  shown.textContent = isUnreachable ? UNREACHABLE : `The player cannot start. It needs WebGL.\n\n${text}`;
  element('progress', HTMLParagraphElement).textContent = '';
});
