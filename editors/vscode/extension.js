"use strict";

const vscode = require("vscode");
const { CloseAction, ErrorAction, LanguageClient } = require("vscode-languageclient/node");
const { locate } = require("./locate");
const { activationEvents } = require("./package.json");

const languages = activationEvents.flatMap((event) => event.match(/^onLanguage:(.+)/)?.[1] ?? []);
const documentSelector = [
  ...["file", "untitled"].flatMap((scheme) => languages.map((language) => ({ scheme, language }))),
  // Other extensions give these files languages of many names.
  { scheme: "file", pattern: "**/*.{ll,mir,mlir,test}" },
];

let client;
let lastStart = Promise.resolve();
let output;
let status;
let problem = ""; // why there is no server
const releases = new Map(); // by the document

function showStatus() {
  const document = vscode.window.activeTextEditor?.document;
  const known = document && releases.get(document.uri.toString());
  if (problem && document && vscode.languages.match(documentSelector, document)) {
    status.text = "$(warning) pipelint";
    status.tooltip = problem;
    status.command = "pipelint.restart";
  } else if (known) {
    status.text = `pipelint: LLVM ${known.release}`;
    status.tooltip = known.isDefault
      ? "This is the default. Set `llvm` in pipelint.toml to check for another release."
      : "The release that the project's settings name.";
    status.command = undefined;
  } else {
    return status.hide();
  }
  status.show();
}

async function complain(message) {
  problem = message;
  showStatus();
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    vscode.commands.executeCommand("workbench.action.openSettings", "pipelint.path");
  }
}

// By itself, the library shows several messages for a server that does not start, and tries it five times.
class Client extends LanguageClient {
  error(message, data) {
    super.error(message, data, false);
  }
}

async function selectedPython() {
  try {
    const python = await vscode.extensions.getExtension("ms-python.python")?.activate();
    return python?.environments.getActiveEnvironmentPath().path;
  } catch {
    return undefined;
  }
}

async function deactivate() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

async function start() {
  await deactivate();
  problem = "";
  releases.clear();
  showStatus();
  const setting = vscode.workspace.getConfiguration("pipelint").get("path");
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const own = vscode.workspace.isTrusted ? { folders, interpreter: await selectedPython() } : {};
  const command = locate({ setting, ...own });
  if (!command) {
    const missing = setting
      ? `pipelint.path is "${setting}", but there is no such program.`
      : "pipelint was not found. Install it in the project's .venv or on PATH, or set pipelint.path.";
    return void complain(missing);
  }
  let hasStarted = false;
  let crashes = 0;
  const errorHandler = {
    error: () => ({ action: ErrorAction.Continue }),
    closed() {
      if (hasStarted && ++crashes <= 3) return { action: CloseAction.Restart, handled: true };
      if (hasStarted) complain("pipelint has stopped. Click its item in the status bar to start it again.");
      return { action: CloseAction.DoNotRestart, handled: true };
    },
  };
  const options = {
    documentSelector,
    outputChannel: output,
    initializationOptions: { tellsRelease: true },
    initializationFailedHandler: () => false,
    errorHandler,
  };
  client = new Client("pipelint", { command, args: ["lsp"] }, options);
  client.onNotification("pipelint/release", (told) => {
    releases.set(vscode.Uri.parse(told.uri).toString(), told);
    showStatus();
  });
  try {
    await client.start();
    hasStarted = true;
  } catch {
    complain(`"${command} lsp" did not start. The Output panel, under pipelint, says why.`);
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
  output = vscode.window.createOutputChannel("pipelint");
  status = vscode.window.createStatusBarItem("release", vscode.StatusBarAlignment.Right);
  status.name = "pipelint";
  context.subscriptions.push(
    output,
    status,
    vscode.window.onDidChangeActiveTextEditor(showStatus),
    vscode.workspace.onDidGrantWorkspaceTrust(() => wanted && restart()),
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
