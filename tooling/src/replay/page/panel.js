// The page's words. They go in as text, never as markup, since names and traces may hold anything.

/** @typedef {import("./recording.js").Recording} Recording */

/** The timeline has room for about this many markers of one kind. */
const MARKER_SLOTS = 200;

/** More lines than this would make playing stutter. */
const MAX_TRACE_LINES = 1000;

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} called ${id}`);
  return found;
}

/**
 * Leaves equal text alone, so that a selection in it survives.
 * @param {string} id
 * @param {string | number} value
 * @returns {void}
 */
export function say(id, value) {
  const [target, text] = [element(id, HTMLElement), value.toLocaleString("en")];
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Fills in what never changes.
 * @param {Recording} recording
 * @param {(tick: number) => void} goTo
 * @returns {void}
 */
export function introduce({ recorded }, goTo) {
  document.title = `${recorded.lambdaManName} on ${recorded.mapName} · Lambda-Man replay`;
  say("lambda-man", recorded.lambdaManName);
  say("ghosts", `against ${recorded.ghostNames.join(", ")}, on ${recorded.mapName}`);
  const kinds = [
    { kind: "death", symbol: "✕", title: "Life lost", ticks: recorded.deaths.map(([tick]) => tick) },
    { kind: "failure", symbol: "▲", title: "Failed move", ticks: recorded.failures.map(([tick]) => tick) },
  ];
  for (const { kind, symbol, title, ticks } of kinds) {
    let lastSlot = -1;
    for (const tick of ticks) {
      const share = tick / Math.max(1, recorded.lastTick);
      if (Math.floor(share * MARKER_SLOTS) === lastSlot) continue;
      lastSlot = Math.floor(share * MARKER_SLOTS);
      const marker = document.createElement("button");
      Object.assign(marker, { className: kind, textContent: symbol, title: `${title} on tick ${tick}`, tabIndex: -1 });
      marker.style.left = `${100 * share}%`;
      marker.addEventListener("click", () => goTo(tick));
      element("markers", HTMLElement).append(marker);
    }
  }
}

/**
 * @param {Recording} recording
 * @param {number} tick
 * @returns {void}
 */
export function describe(recording, tick) {
  const [status, move] = [recording.status(tick), recording.move(tick)];
  say("score", status.score);
  say("lives", status.lives);
  say("tick", tick);
  say("move", move.number || "main");
  const share = ((100 * move.cycles) / recording.recorded.cycleLimit).toFixed(1);
  say("cycles", `${move.cycles.toLocaleString("en")} cycles${move.number ? `, ${share}% of the limit` : ""}`);
  say("state", stateOfPlay(recording, tick));
  say("traces", traceText(recording, tick));
}

/**
 * @param {Recording} recording
 * @param {number} tick
 * @returns {string}
 */
function stateOfPlay(recording, tick) {
  const { lastTick, outcome, isOutOfTime, ghostNames } = recording.recorded;
  const [{ frightEnds }, ghost, cause] = [recording.status(tick), recording.catcher(tick), recording.failure(tick)];
  const ending = outcome ? `The game is ${outcome}${isOutOfTime ? ": time ran out" : ""}` : "The recording ends here, before the game";
  const sentences = [
    tick === lastTick && ending,
    ghost !== undefined && `Caught by ghost ${ghost} (${ghostNames[ghost % ghostNames.length]})`,
    cause && `The move failed: ${cause}`,
    tick < lastTick && frightEnds && `Fright mode for ${(frightEnds - tick).toLocaleString("en")} ticks`,
  ];
  return sentences.filter(Boolean).join(". ");
}

/**
 * @param {Recording} recording
 * @param {number} tick
 * @returns {string}
 */
function traceText(recording, tick) {
  const traces = recording.traces(tick);
  const lines = traces.slice(-MAX_TRACE_LINES).map((trace) => trace.join(" "));
  if (traces.length > lines.length) lines.unshift(`(${traces.length - lines.length} earlier lines: see --trace)`);
  if (tick >= (recording.recorded.tracesCutAt ?? Infinity)) lines.push("(no room for further traces: see --trace)");
  return lines.join("\n");
}
