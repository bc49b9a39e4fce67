// Starts `lman lsp` for our languages, and for JavaScript within a project.

const { dirname } = require("node:path");
const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @param {import("vscode").ExtensionContext} context */
async function activate(context) {
  const manifests = await workspace.findFiles("**/lman.toml", "**/node_modules/**");
  const scripts = manifests.map((manifest) => ({
    language: "javascript",
    pattern: `${dirname(manifest.fsPath).replaceAll("\\", "/").replace(/[[\]{}*?]/g, "[$&]")}/**`,
  }));
  const ours = ["lambdaman", "gasm", "gcc", "ghc"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  const watcher = workspace.createFileSystemWatcher("**/*.{lm,gasm,js}");
  context.subscriptions.push(watcher);
  client = new LanguageClient(
    "lambdaman",
    "Lambda-Man",
    { command: workspace.getConfiguration("lambdaman").get("path", "lman"), args: ["lsp"] },
    { documentSelector: [...ours, ...scripts], synchronize: { fileEvents: watcher } },
  );
  await client.start().catch(() => {
    window.showErrorMessage("Cannot start `lman lsp`. Put `lman` on the PATH, or give its path in the setting `lambdaman.path`.");
  });
}

/** @returns {Promise<void> | undefined} */
function deactivate() {
  return client?.stop();
}

module.exports = { activate, deactivate };
