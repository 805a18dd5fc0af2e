"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { activationEvents } = require("./package.json");

const languages = activationEvents.map((event) => event.replace("onLanguage:", ""));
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

function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("pipelint.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("pipelint.path")) restart();
    }),
  );
  return restart();
}

module.exports = { activate, deactivate };
