// The clock of the replay, and the controls that set it.

import { Chart } from "./chart.js";
import { Maze } from "./maze.js";
import { describe, element, introduce, say } from "./panel.js";
import { Recording } from "./recording.js";
import { countUntil } from "./track.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16, 64, 256];

/** At a speed of 1, this makes about eight moves a second. */
const TICKS_A_MILLISECOND = 1;

const recording = new Recording(JSON.parse(element("recording", HTMLScriptElement).text));
const { lastTick } = recording.recorded;
const maze = new Maze(element("maze", HTMLCanvasElement), recording);
const chart = new Chart(element("chart", HTMLCanvasElement), recording.recorded);
const scrubber = element("scrubber", HTMLInputElement);
const speed = element("speed", HTMLSelectElement);

let now = 0;
/** The pending animation frame while the replay plays, else 0. */
let frame = 0;

/** @returns {void} */
function render() {
  // A paused replay shows the game's true cells.
  maze.draw(now, frame !== 0);
  chart.draw(now);
  describe(recording, Math.floor(now));
  scrubber.valueAsNumber = now;
  say("play", frame ? "Pause" : "Play");
}

/**
 * Pauses on a tick.
 * @param {number} tick
 * @returns {void}
 */
function goTo(tick) {
  cancelAnimationFrame(frame);
  frame = 0;
  now = Math.max(0, Math.min(Math.floor(tick), lastTick));
  render();
}

/** @returns {void} */
function togglePlaying() {
  if (frame) return goTo(now);
  if (now === lastTick) now = 0;
  let before = performance.now();
  // Playing stops at each catch.
  const stop = recording.recorded.deaths.find(([tick]) => tick > now)?.[0] ?? lastTick;
  /** @type {FrameRequestCallback} */
  const advance = (time) => {
    // A hidden tab gets no frames, and should not find the game over on coming back.
    now += Math.max(0, Math.min(time - before, 250)) * TICKS_A_MILLISECOND * SPEEDS[speed.selectedIndex];
    before = time;
    if (now >= stop) return goTo(stop);
    frame = requestAnimationFrame(advance);
    render();
  };
  advance(before);
}

/**
 * Goes so many of these ticks forward, or back if negative.
 * @param {number[]} ticks
 * @param {number} count
 * @returns {void}
 */
function skip(ticks, count) {
  const passed = countUntil(ticks.length, (index) => ticks[index], count > 0 ? now : now - 1);
  goTo(ticks[count > 0 ? passed + count - 1 : passed + count] ?? (count > 0 ? lastTick : 0));
}

/**
 * @param {number} steps
 * @returns {void}
 */
function changeSpeed(steps) {
  speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + steps, SPEEDS.length - 1));
}

/** @returns {void} */
function toggleZoom() {
  maze.toggleZoom();
  render();
}

/** @type {Record<string, ((event: KeyboardEvent) => void) | undefined>} */
const KEYS = {
  " ": togglePlaying,
  arrowleft: (event) => skip(recording.stops, event.shiftKey ? -10 : -1),
  arrowright: (event) => skip(recording.stops, event.shiftKey ? 10 : 1),
  arrowup: () => changeSpeed(1),
  arrowdown: () => changeSpeed(-1),
  p: () => skip(recording.markers, -1),
  n: () => skip(recording.markers, 1),
  home: () => goTo(0),
  end: () => goTo(lastTick),
  z: toggleZoom,
};

/** The keys that a control with the focus needs for itself. The slider steps by moves, like the page. */
const OWN_KEYS = [
  { control: "button", keys: [" "] },
  { control: "select", keys: [" ", "arrowup", "arrowdown", "arrowleft", "arrowright", "home", "end"] },
  { control: "input", keys: ["arrowup", "arrowdown"] },
  { control: "#traces, aside", keys: [" ", "arrowup", "arrowdown", "home", "end"] },
];

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const act = KEYS[key];
  const isTaken = OWN_KEYS.some(({ control, keys }) => keys.includes(key) && document.activeElement?.matches(control));
  if (!act || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act(event);
});
addEventListener("resize", render);
element("play", HTMLElement).addEventListener("click", togglePlaying);
element("back", HTMLElement).addEventListener("click", () => skip(recording.stops, -1));
element("forward", HTMLElement).addEventListener("click", () => skip(recording.stops, 1));
element("previous-marker", HTMLElement).addEventListener("click", () => skip(recording.markers, -1));
element("next-marker", HTMLElement).addEventListener("click", () => skip(recording.markers, 1));
element("zoom", HTMLElement).addEventListener("click", toggleZoom);
scrubber.addEventListener("input", () => goTo(scrubber.valueAsNumber));
chart.canvas.addEventListener("click", (event) => goTo(chart.tickAt(event.offsetX)));
maze.canvas.addEventListener("wheel", (event) => {
  // With Ctrl, the wheel zooms the whole page.
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  maze.zoomBy(event.deltaY < 0 ? 1.2 : 1 / 1.2);
  render();
});

scrubber.max = String(lastTick);
speed.append(...SPEEDS.map((factor) => new Option(`${factor}×`, undefined, false, factor === 1)));
introduce(recording, goTo);
render();
