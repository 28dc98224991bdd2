// The VS Code extension: starts `stride lsp`, and offers the preview.

const { execFile } = require('node:child_process');
const { promisify } = require('node:util');
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');
const { Previews } = require('./preview.js');

/** @type {LanguageClient | undefined} */
let client;
/** Restarts take turns, so that two quick ones leave one server. */
let restarted = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const previews = new Previews(command);
  const restart = () => (restarted = restarted.then(deactivate).then(start).catch(complain));
  context.subscriptions.push(
    previews,
    vscode.commands.registerCommand('stride.preview', (uri) => previews.open(uri).catch(complain)),
    vscode.commands.registerCommand('stride.restart', restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('stride.path') && restart()),
  );
  restart();
}

async function deactivate() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

async function start() {
  // The client would report a missing or an old command in three messages, none of which says what to do.
  await promisify(execFile)(command(), ['lsp', '--help']);
  const documentSelector = ['file', 'untitled'].map((scheme) => ({ scheme, language: 'stride' }));
  client = new LanguageClient('stride', 'stride', { command: command(), args: ['lsp'] }, { documentSelector });
  await client.start();
}

function command() {
  return vscode.workspace.getConfiguration('stride').get('path', '') || 'stride';
}

/** @param {NodeJS.ErrnoException} error */
function complain(error) {
  const text = error.code === 'ENOENT'
    ? `The command '${command()}' was not found. Install stride, or say where it is in the setting stride.path.`
    : error.message;
  vscode.window.showErrorMessage(text, 'Open Settings').then((choice) => {
    if (choice) vscode.commands.executeCommand('workbench.action.openSettings', 'stride.');
  });
}

module.exports = { activate, deactivate };
