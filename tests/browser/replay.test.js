// Drives the replay page.

import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { open, photograph, run, scratch } from "./support.js";

/** Plays a game and opens its page. */
async function replay(context, ...words) {
  const result = JSON.parse(run("play", "--json", "--replay", "game.html", ...words));
  return { page: await open(context, "game.html"), result };
}

async function number(page, id) {
  return Number((await page.textContent(`#${id}`)).replaceAll(",", ""));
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
  assert.ok((await page.textContent("#state")).startsWith(`The game is ${result.outcome}`));
  assert.match(await page.textContent("#ghosts"), /on example:maps\/default.txt$/);
  assert.equal(await page.locator("#markers .death").count(), 3 - result.lives);
});

test("the actors are drawn where the game had them", async (context) => {
  const frames = run("play", "--watch").split("\n\n").filter((frame) => frame.startsWith("tick"));
  const { page } = await replay(context);
  for (const frame of frames.filter((_, index) => index % 37 === 0)) {
    const [status, ...rows] = frame.split("\n").slice(0, -1);
    await page.fill("#scrubber", status.split(" ")[1].replaceAll(",", ""));
    const size = [rows[0].length, rows.length];
    // Ghosts that share a cell are drawn beside its middle.
    if (rows.join("").match(/[=~]/g).length < 4) continue;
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
  await page.click("h1");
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
  while (!(await page.textContent("#state")).startsWith("The game is")) {
    await page.click("#play");
    await page.waitForFunction(() => document.getElementById("play").textContent === "Play");
  }
  assert.equal(await number(page, "score"), result.score);
});

/** The colours of the figures that are drawn, each with the middle of its pixels. */
function figures(page) {
  return page.locator("#maze").evaluate((canvas) => {
    const names = { "255,216,61": "lambdaMan", "255,157,226": "ghost1", "67,224,255": "ghost2", "255,162,61": "ghost3" };
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const found = {};
    for (let index = 0; index < data.length; index += 4) {
      const name = names[data.subarray(index, index + 3).join()];
      if (name) (found[name] ??= []).push([(index / 4) % canvas.width, Math.floor(index / 4 / canvas.width)]);
    }
    const middle = (pixels, axis) => pixels.reduce((sum, pixel) => sum + pixel[axis], 0) / pixels.length;
    return Object.fromEntries(Object.entries(found).map(([name, pixels]) => [name, [middle(pixels, 0), middle(pixels, 1)]]));
  });
}

const STANDS_STILL = "(define (main _world _ghosts) (cons 0 (lambda (state _world) (cons state 0))))";

test("playing stops on the catch, which shows where it was and by whom", async (context) => {
  const { page, result } = await replay(context, "--lambdaman", "example:starter", "--map", "example:city");
  const [death] = result.deaths;
  await page.click("#zoom");
  await page.selectOption("#speed", "256×");
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("play").textContent === "Play");
  assert.equal(await number(page, "tick"), death.tick);
  assert.equal(await page.textContent("#state"), `Caught by ghost ${death.ghost} (example:ghosts/patrol.gasm)`);
  await photograph(page, "catch");
  const { lambdaMan: caught } = await figures(page);
  await page.fill("#scrubber", String(death.tick - 1));
  const { lambdaMan: before } = await figures(page);
  assert.ok(Math.hypot(caught[0] - before[0], caught[1] - before[1]) < 60, `from ${before} to ${caught}`);
  await page.click("#next-marker");
  await page.click("#next-marker");
  assert.equal(await number(page, "tick"), result.deaths[1].tick);
  await page.click("#previous-marker");
  assert.equal(await number(page, "tick"), death.tick);
});

test("ghosts in one cell are all seen, and a game that is lost on time says so", async (context) => {
  writeFileSync(join(scratch, "still.lm"), STANDS_STILL);
  writeFileSync(join(scratch, "idle.ghc"), "hlt\n");
  writeFileSync(join(scratch, "apart.txt"), "#########\n##=###\\##\n#= =##.##\n##=###%##\n#########\n");
  const { page } = await replay(context, "--lambdaman", "still.lm", "--ghost", "idle.ghc", "--map", "apart.txt");
  await page.fill("#scrubber", "140");
  assert.deepEqual(Object.keys(await figures(page)).sort(), ["ghost1", "ghost2", "ghost3", "lambdaMan"]);
  await photograph(page, "one-cell");
  await page.keyboard.press("End");
  assert.equal(await page.textContent("#state"), "The game is lost: time ran out");
});

test("a click on a bar opens its move, and the costliest of several", async (context) => {
  writeFileSync(join(scratch, "spike.lm"), `
    (import integer)
    (define (step count _world)
      (when (= (mod count 300) 4) (for (i from 0 below 50000) (breakpoint)))
      (cons (+ count 1) 0))
    (define (main _world _ghosts) (cons 0 step))`);
  for (const lastTick of [1500, 80000]) {
    const words = ["--lambdaman", "spike.lm", "--ghost", "idle.ghc", "--map", "apart.txt", "--until-tick", String(lastTick)];
    const { page, result } = await replay(context, ...words);
    const move = lastTick > 1500 ? 305 : 5;
    const { x, y, width } = await page.locator("#chart").boundingBox();
    await page.mouse.click(x + (width * (move + 0.5) * 127) / (result.tick + 1) + 2, y + 40);
    assert.equal(await number(page, "move"), move);
  }
});

test("a failed move has its cause in the status line, also when the traces are cut", async (context) => {
  writeFileSync(join(scratch, "noisy.lm"), `
    (import list)
    (define (step count _world)
      (log "count" count "rest" (list 1 2))
      (for (_ from 0 below 20) (trace (range 0 5000)))
      (assert (< count 20) "too late" count)
      (cons (+ count 1) 0))
    (define (main _world _ghosts) (cons 0 step))`);
  const { page } = await replay(context, "--lambdaman", "noisy.lm", "--until-tick", "3000");
  await page.keyboard.press("ArrowRight");
  assert.match(await page.textContent("#traces"), /^127 count 0 rest \(1 2\)\n/);
  await page.keyboard.press("n");
  assert.match(await page.textContent("#traces"), /no room for further traces/);
  assert.match(await page.textContent("#state"), /^The move failed: too late: 20, in step/);
});

test("a control with the focus keeps its keys, and the browser keeps its zoom", async (context) => {
  const { page } = await replay(context);
  await page.focus("#forward");
  await page.keyboard.press("Space");
  assert.deepEqual([await number(page, "move"), await page.textContent("#play")], [1, "Play"]);
  await page.focus("#speed");
  await page.keyboard.press("ArrowDown");
  assert.equal(await page.inputValue("#speed"), "2×");
  await page.focus("#traces");
  await page.keyboard.press("End");
  assert.equal(await number(page, "move"), 1);
  const reachesBrowser = (ctrlKey) => page.locator("#maze").evaluate(
    (canvas, ctrlKey) => canvas.dispatchEvent(new WheelEvent("wheel", { ctrlKey, deltaY: -1, cancelable: true })), ctrlKey);
  assert.deepEqual([await reachesBrowser(true), await reachesBrowser(false)], [true, false]);
});

test("on a phone, every part is on the screen and large enough", async (context) => {
  const { page } = await replay(context, "--lambdaman", "example:starter");
  await page.click("#next-marker");
  for (const [width, height] of [[390, 720], [667, 330]]) {
    await page.setViewportSize({ width, height });
    await photograph(page, `phone-${width}`);
    const heights = { maze: 180, score: 15, state: 12, traces: 36, markers: 24, legend: 10, "next-marker": 28, zoom: 28 };
    for (const [id, least] of Object.entries(heights)) {
      const box = await page.locator(`#${id}`).boundingBox();
      const isInside = box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height;
      assert.ok(isInside && box.height >= least, `${id} at ${width} x ${height}: ${JSON.stringify(box)}`);
    }
  }
});
