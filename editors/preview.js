// The live preview: a `stride preview --watch` for each file, shown in a panel for as long as that is open.

const { spawn } = require('node:child_process');
const { basename, dirname } = require('node:path');
const { createInterface } = require('node:readline');
const vscode = require('vscode');

class Previews {
  /** By the file's path. @type {Map<string, vscode.WebviewPanel>} */
  #panels = new Map();
  #command;

  /** @param {() => string} command */
  constructor(command) {
    this.#command = command;
  }

  /** @param {vscode.Uri} [uri] by default, the file being edited */
  async open(uri = vscode.window.activeTextEditor?.document.uri) {
    if (uri?.scheme !== 'file') return void vscode.window.showInformationMessage('Save the file to preview it.');
    const file = uri.fsPath;
    const shown = this.#panels.get(file);
    if (shown) return shown.reveal(undefined, true);

    const three = vscode.workspace.getConfiguration('stride').get('preview.three', '');
    const flags = ['--watch', '--port', '0', '--quiet', ...(three ? ['--three', three] : [])];
    const cwd = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? dirname(file);
    const server = spawn(this.#command(), ['preview', file, ...flags], { cwd });
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, retainContextWhenHidden: true };
    const panel = vscode.window.createWebviewPanel('stride.preview', `Preview ${basename(file)}`, place, options);
    this.#panels.set(file, panel);
    panel.onDidDispose(() => {
      this.#panels.delete(file);
      server.kill();
    });
    try {
      // On a remote machine, this forwards the port.
      const address = await vscode.env.asExternalUri(vscode.Uri.parse(await addressOf(server)));
      panel.webview.html = frame(address);
    } catch (error) {
      const wasClosed = this.#panels.get(file) !== panel;
      panel.dispose();
      if (!wasClosed) throw error;
    }
  }

  dispose() {
    for (const panel of this.#panels.values()) panel.dispose();
  }
}

/**
 * The first line that a server prints or, if it ends first, its complaint.
 * @param {import('node:child_process').ChildProcessWithoutNullStreams} server
 * @returns {Promise<string>}
 */
function addressOf(server) {
  let complaint = '';
  // Read for as long as it runs, or a full pipe would stop it. The page shows the later errors.
  server.stderr.on('data', (text) => (complaint = `${complaint}${text}`.slice(-2000)));
  return new Promise((resolve, reject) => {
    createInterface({ input: server.stdout }).once('line', resolve);
    server.once('error', reject).once('close', () => reject(new Error(complaint)));
  });
}

/** @param {vscode.Uri} address */
function frame(address) {
  const { href, origin } = new URL(address.toString(true));
  return `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; frame-src ${origin}">
<iframe title="The preview" src="${href}" style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"></iframe>`;
}

module.exports = { Previews };
