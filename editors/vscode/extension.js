"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { activationEvents } = require("./package.json");

const languages = activationEvents.flatMap((event) => event.match(/^onLanguage:(.+)/)?.[1] ?? []);
const documentSelector = [
  ...["file", "untitled"].flatMap((scheme) => languages.map((language) => ({ scheme, language }))),
  // Other extensions give these files languages of many names.
  { scheme: "file", pattern: "**/*.{ll,mir,mlir,test}" },
];

let client;
let lastStart = Promise.resolve();

async function deactivate() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

async function start() {
  await deactivate();
  const command = vscode.workspace.getConfiguration("pipelint").get("path");
  client = new LanguageClient("pipelint", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot run "${command} lsp": install pipelint, or set pipelint.path.`);
  }
}

// One at a time, or two quick changes of the setting would leave a server behind.
const restart = () => (lastStart = lastStart.then(start, start));

// No event names a pattern of files, so the extension is activated in every window, and the server waits for
// a document that it would serve.
let wanted = false;

function startFor(document) {
  if (wanted || !vscode.languages.match(documentSelector, document)) return;
  wanted = true;
  restart();
}

function activate(context) {
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.commands.registerCommand("pipelint.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (wanted && change.affectsConfiguration("pipelint.path")) restart();
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
  return lastStart;
}

module.exports = { activate, deactivate };
