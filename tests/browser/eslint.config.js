// Run from the repository's root, so that it covers all the JavaScript there.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "compiler/tests/javascript/"] },
  js.configs.recommended,
  { files: ["tooling/src/**"], languageOptions: { globals: globals.browser } },
  { files: ["tooling/editors/**"], languageOptions: { globals: globals.node, sourceType: "commonjs" } },
  { files: ["tests/wasm/**"], languageOptions: { globals: globals.node } },
  { files: ["tests/browser/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
