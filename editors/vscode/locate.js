"use strict";
// Where the pipelint program is. This file needs no editor, so a test can run it.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function expand(setting, folder, home) {
  return setting
    .replace(/^~(?=$|[\\/])/, () => home)
    .replaceAll("${userHome}", () => home)
    .replaceAll("${workspaceFolder}", () => folder);
}

/**
 * The path of the program, or undefined if there is none.
 *
 * `folders` are those of the workspace, and `interpreter` is the Python that is selected for it. The caller
 * leaves both out where the workspace is not trusted, since either would run a program that it brought.
 */
function locate({ setting, folders = [], interpreter, env = process.env, home = os.homedir() }) {
  const isWindows = process.platform === "win32";
  const named = (folder, name) => path.join(folder, isWindows && !path.extname(name) ? `${name}.exe` : name);
  const searched = (env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
  if (/^~|\$\{|[\\/]/.test(setting)) {
    const bases = folders.length ? folders : [home];
    const files = bases.map((base) => path.resolve(base, expand(setting, base, home)));
    return files.map((file) => named(path.dirname(file), path.basename(file))).find(isProgram);
  }
  if (setting) return searched.map((folder) => named(folder, setting)).find(isProgram);
  const environments = [
    ...folders.flatMap((folder) => [".venv", "venv"].map((name) => path.join(folder, name))),
    ...[env.VIRTUAL_ENV, env.CONDA_PREFIX].filter(Boolean),
  ];
  return [
    ...(interpreter && path.isAbsolute(interpreter) ? [path.dirname(interpreter)] : []),
    ...environments.map((environment) => path.join(environment, isWindows ? "Scripts" : "bin")),
    ...searched,
    path.join(home, ".local", "bin"), // pipx and uv put it here, and a desktop's PATH often lacks that
  ]
    .map((folder) => named(folder, "pipelint"))
    .find(isProgram);
}

module.exports = { locate };
