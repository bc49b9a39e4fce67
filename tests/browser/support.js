// Opens our pages in headless Chromium. LMAN names the binary, CHROMIUM the browser if it is
// not `chromium` on the PATH, and SCREENSHOTS a folder for pictures, if any are wanted.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const lman = resolve(process.env.LMAN ?? "target/release/lman");
export const scratch = mkdtempSync(join(tmpdir(), "replay-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export function run(...words) {
  return execFileSync(lman, words, { cwd: scratch, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** Opens a page of the scratch folder. The test fails on any script error or further request. */
export async function open(context, name) {
  const page = await browser.newPage({ viewport: { width: 1180, height: 740 } });
  const url = pathToFileURL(join(scratch, name)).href;
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "warning" || troubles.push(message.text()));
  page.on("request", (request) => request.url() === url || troubles.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(url);
  return page;
}

export async function photograph(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}
