// Drives the replay page in headless Chromium. LMAN names the binary, CHROMIUM the browser if it is
// not `chromium` on the PATH, and SCREENSHOTS a folder for pictures, if any are wanted.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const lman = resolve(process.env.LMAN ?? "target/release/lman");
const scratch = mkdtempSync(join(tmpdir(), "replay-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

function run(...words) {
  return execFileSync(lman, words, { cwd: scratch, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** Plays a game and opens its page. The test fails on any script error or further request. */
async function replay(context, ...words) {
  const result = JSON.parse(run("play", "--json", "--replay", "game.html", ...words));
  const page = await browser.newPage({ viewport: { width: 1180, height: 740 } });
  const url = pathToFileURL(join(scratch, "game.html")).href;
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "warning" || troubles.push(message.text()));
  page.on("request", (request) => request.url() === url || troubles.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(url);
  return { page, result };
}

async function number(page, id) {
  return Number((await page.textContent(`#${id}`)).replaceAll(",", ""));
}

async function photograph(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

/** The colour just above the middle of a cell, when the whole map is shown. */
function colourAt(page, [width, height], [x, y]) {
  return page.locator("#maze").evaluate((canvas, [width, height, x, y]) => {
    const scale = Math.min(canvas.width / width, canvas.height / height);
    const across = canvas.width / 2 + (x + 0.5 - width / 2) * scale;
    const down = canvas.height / 2 + (y + 0.08 - height / 2) * scale;
    return [...canvas.getContext("2d").getImageData(across, down, 1, 1).data].slice(0, 3);
  }, [width, height, x, y]);
}

test("the default game is small, and ends as it was played", async (context) => {
  const { page, result } = await replay(context);
  assert.ok(statSync(join(scratch, "game.html")).size < 1e6);
  assert.deepEqual([await number(page, "score"), await number(page, "lives")], [0, 3]);
  await page.fill("#scrubber", "28000");
  await photograph(page, "default");
  await page.keyboard.press("End");
  const shown = await Promise.all(["score", "lives", "tick", "move"].map((id) => number(page, id)));
  assert.deepEqual(shown, [result.score, result.lives, result.tick, result.moves]);
  assert.equal(await page.textContent("#state"), `The game is ${result.outcome}`);
  assert.equal(await page.locator("#markers .death").count(), 3 - result.lives);
});

test("the actors are drawn where the game had them", async (context) => {
  const frames = run("play", "--watch").split("\n\n").filter((frame) => frame.startsWith("tick"));
  const { page } = await replay(context);
  for (const frame of frames.filter((_, index) => index % 37 === 0)) {
    const [status, ...rows] = frame.split("\n").slice(0, -1);
    await page.fill("#scrubber", status.split(" ")[1].replaceAll(",", ""));
    const size = [rows[0].length, rows.length];
    for (const [y, row] of rows.entries()) {
      for (const { index: x, 0: symbol } of row.matchAll(/[=~]/g)) {
        const [red, green, blue] = await colourAt(page, size, [x, y]);
        const isFrightened = blue === 255 && red !== 67;
        assert.ok(red + green + blue > 300 && isFrightened === (symbol === "~"), `${status}: ${x}, ${y}`);
      }
    }
  }
});

test("the controls step, play, pause and change speed", async (context) => {
  const { page } = await replay(context);
  await page.keyboard.press("ArrowRight");
  assert.equal(await number(page, "tick"), 127);
  await page.keyboard.press("Shift+ArrowRight");
  await page.click("#back");
  assert.equal(await number(page, "move"), 10);
  await page.keyboard.press("ArrowUp");
  assert.equal(await page.inputValue("#speed"), "2×");
  await page.keyboard.press("Space");
  await page.waitForFunction(() => Number(document.getElementById("move").textContent) > 12);
  await page.click("#play");
  const paused = await number(page, "tick");
  await page.waitForTimeout(100);
  assert.equal(await number(page, "tick"), paused);
  await page.keyboard.press("Home");
  assert.equal(await page.textContent("#move"), "main");
});

test("names, traces and failures stay text", async (context) => {
  const markup = "</script><img src=x onerror=console.log(1)>{script}&amp;";
  const name = "<img src=x onerror=console.log(1)>&amp;<!--<script>.lm";
  writeFileSync(join(scratch, name), `
    (define (step count _world)
      (trace count)
      (assert (< count 2) "${markup}")
      (cons (+ count 1) 3))
    (define (main _world _ghosts) (cons 0 step))`);
  const { page } = await replay(context, "--lambdaman", name);
  assert.equal(await page.textContent("h1"), name);
  await page.keyboard.press("n");
  assert.match(await page.textContent("#traces"), /^(\d+) lambdaman 2\n\1 fault /);
  assert.ok((await page.textContent("#traces")).includes(`${markup}, in step at ${name}:4`));
  assert.equal(await number(page, "move"), 3);
  assert.ok((await page.locator("#markers .failure").count()) > 0);
  assert.equal(await page.locator("img").count(), 0);
  await photograph(page, "failures");
});

test("the largest map with the most ghosts plays to its end", async (context) => {
  writeFileSync(join(scratch, "large.txt"), run("map", "generate", "--size", "256x256", "--ghosts", "256"));
  const { page, result } = await replay(context, "--map", "large.txt");
  await page.fill("#scrubber", String(result.tick >> 1));
  await photograph(page, "large");
  await page.keyboard.press("z");
  await photograph(page, "large-whole");
  await page.selectOption("#speed", "256×");
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("state").textContent.startsWith("The game is"));
  assert.equal(await number(page, "score"), result.score);
});
