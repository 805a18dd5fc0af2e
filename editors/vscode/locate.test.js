"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");
const { locate } = require("./locate");

const top = fs.mkdtempSync(path.join(os.tmpdir(), "pipelint-$&-"));
const at = (name) => path.join(top, name);
after(() => fs.rmSync(top, { recursive: true }));

for (const folder of ["project/.venv/bin", "project/tools", "home/bin", "home/.local/bin", "usr", "env/bin"]) {
  fs.mkdirSync(at(folder), { recursive: true });
  fs.writeFileSync(at(`${folder}/pipelint`), "", { mode: 0o755 });
}
fs.writeFileSync(at("project/notes"), "", { mode: 0o644 });

const usual = { setting: "", folders: [at("other"), at("project")], env: { PATH: at("usr") }, home: at("home") };
const cases = [
  ["the project's environment comes before PATH", {}, "project/.venv/bin"],
  ["the selected Python comes first", { interpreter: at("env/bin/python") }, "env/bin"],
  ["a Python without it is passed over", { interpreter: at("other/python") }, "project/.venv/bin"],
  ["an active environment", { folders: [], env: { VIRTUAL_ENV: at("env"), PATH: at("usr") } }, "env/bin"],
  ["PATH", { folders: [] }, "usr"],
  ["where pipx puts it", { folders: [], env: {} }, "home/.local/bin"],
  ["nowhere", { folders: [], env: {}, home: at("other") }],
  ["a name is looked up on PATH", { setting: "pipelint" }, "usr"],
  ["${workspaceFolder}", { setting: "${workspaceFolder}/tools/pipelint" }, "project/tools"],
  ["a relative path", { setting: "tools/pipelint" }, "project/tools"],
  ["~", { setting: "~/bin/pipelint" }, "home/bin"],
  ["${userHome}", { setting: "${userHome}/bin/pipelint", folders: [] }, "home/bin"],
  ["a wrong setting is not made up for", { setting: "~/none/pipelint" }],
  ["a folder is no program", { setting: "./tools" }],
  ["nor is a plain file", { setting: "./notes" }],
];
for (const [name, given, folder] of cases) {
  test(name, () => assert.equal(locate({ ...usual, ...given }), folder && at(`${folder}/pipelint`)));
}
