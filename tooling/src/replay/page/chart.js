// The cycles of each move against the limit, along the same axis as the scrubber.

import { freshPen } from "./sprites.js";

/** In pixels. */
const POINTER_WIDTH = 5;

export class Chart {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./recording.js").Recorded} recorded
   */
  constructor(canvas, recorded) {
    this.canvas = canvas;
    this.recorded = recorded;
    this.peaks = new Uint32Array(0);
  }

  /**
   * The number of the costliest move under each column of pixels, or 0 for none, so that no spike is
   * lost in a long game. A move's bar reaches from its own tick to the next move.
   * @returns {Uint32Array}
   */
  peakMoves() {
    const columns = this.canvas.clientWidth;
    if (this.peaks.length === columns) return this.peaks;
    const { moves, lastTick } = this.recorded;
    this.peaks = new Uint32Array(columns);
    const columnOf = (/** @type {number} */ tick) => Math.floor((tick / (lastTick + 1)) * columns);
    // The first run is `main`, which has a limit of its own.
    for (let number = 1; number < moves.length; number++) {
      const [[tick, cycles], [nextTick] = [lastTick + 1]] = moves.slice(number, number + 2);
      for (let column = columnOf(tick); column <= columnOf(nextTick - 1); column++) {
        if (!this.peaks[column] || cycles > moves[this.peaks[column]][1]) this.peaks[column] = number;
      }
    }
    return this.peaks;
  }

  /**
   * The tick of the costliest move under the pointer. Where bars are thin, the pointer covers several.
   * @param {number} x in pixels
   * @returns {number}
   */
  tickAt(x) {
    const [peaks, { moves }] = [this.peakMoves(), this.recorded];
    const reach = peaks.length < POINTER_WIDTH * moves.length ? POINTER_WIDTH >> 1 : 0;
    const column = Math.min(Math.floor(x), peaks.length - 1);
    const near = [peaks[column], ...peaks.subarray(Math.max(0, column - reach), column + reach + 1)].filter(Boolean);
    return moves[near.reduce((best, number) => (moves[number][1] > moves[best][1] ? number : best), near[0] ?? 0)][0];
  }

  /**
   * @param {number} tick
   * @returns {void}
   */
  draw(tick) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { cycleLimit, lastTick, moves } = this.recorded;
    const pen = freshPen(this.canvas, width, height);
    const limitY = 16;
    // A square-root scale shows both a thrifty bot's spikes and how near a greedy one comes.
    const lengthOf = (/** @type {number} */ share) => Math.sqrt(share) * (height - limitY);
    this.peakMoves().forEach((number, column) => {
      const cycles = number && moves[number][1];
      const length = Math.ceil(lengthOf(cycles / cycleLimit));
      pen.fillStyle = cycles >= cycleLimit ? "#ff5470" : "#5b7bff";
      pen.fillRect(column, height - length, 1, length);
    });
    pen.font = "11px system-ui, sans-serif";
    pen.fillStyle = "#c3c9ec";
    const limit = `${width < 500 ? "Cycles" : "Cycles of each move"}: the limit is ${cycleLimit.toLocaleString("en")}`;
    for (const { share, label } of [{ share: 1, label: limit }, { share: 0.25, label: "25%" }]) {
      const y = Math.round(height - lengthOf(share));
      for (let x = 0; x < width; x += 8) pen.fillRect(x, y, 4 * Math.sqrt(share), 1);
      if (share === 1 || height > 60) pen.fillText(label, 4, y - 4);
    }
    pen.fillStyle = "#ffd83d";
    pen.fillRect((tick / Math.max(1, lastTick)) * (width - 1), limitY, 1, height);
  }
}
