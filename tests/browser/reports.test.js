// Drives the flame graph and the tournament's page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, photograph, run } from "./support.js";

test("the flame graph names its game, and is one stop for Tab", async (context) => {
  run("profile", "--map", "example:small", "--flame", "flame.html");
  const page = await open(context, "flame.html");
  assert.equal(await page.textContent("h1"), "Profile of example:bots/wave.lm on example:maps/small.txt");
  const focused = () => page.evaluate(() => document.activeElement.title?.split(":")[0] || document.activeElement.tagName);
  const after = async (key) => (await page.keyboard.press(key), focused());
  await page.locator(".graph span").first().focus();
  assert.equal(await after("ArrowUp"), "step");
  const heaviest = await after("ArrowUp");
  assert.notEqual(await after("ArrowRight"), heaviest);
  assert.equal(await after("ArrowLeft"), heaviest);
  await photograph(page, "flame");
  assert.equal(await after("ArrowDown"), "step");
  assert.equal(await after("Escape"), "all");
  assert.equal(await after("Tab"), "SUMMARY");
});

test("on a phone, the tournament's tables scroll under their names", async (context) => {
  const names = ["a-team-with-a-name-that-is-much-too-long-for-any-phone.zip", "short.zip"];
  run("pack", "example:wave", "example:patrol", "-o", names[0]);
  run("pack", "example:starter", "example:tiny", "-o", names[1]);
  run("tournament", ...names, "--html", "league.html");
  const page = await open(context, "league.html");
  await page.setViewportSize({ width: 390, height: 720 });
  await photograph(page, "league");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 390));
  const standings = page.locator(".scrolls").first();
  assert.match(await standings.textContent(), /mean score.*mean conceded/);
  assert.match(await standings.evaluate((table) => getComputedStyle(table).backgroundAttachment), /local/);
  await standings.evaluate((table) => (table.scrollLeft = 1000));
  assert.ok(await standings.evaluate((table) => table.scrollLeft > 0));
  const name = await standings.locator("tr:nth-child(2) th").boundingBox();
  assert.ok(name.x >= 0 && name.width < 195, JSON.stringify(name));

  await page.click("summary");
  assert.match(await page.textContent("summary"), /^\S+ beats \S+, [\d,]+ to [\d,]+$/);
  const [, ...words] = (await page.textContent("details code")).split(" ");
  const { score } = JSON.parse(run(...words, "--json"));
  assert.ok((await page.textContent("details p")).includes(`as Lambda-Man: ${score.toLocaleString("en")}, `));
});
