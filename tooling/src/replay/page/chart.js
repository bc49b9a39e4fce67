// The cycles of each move against the limit, along the same axis as the scrubber.

import { freshPen } from "./sprites.js";

export class Chart {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./recording.js").Recorded} recorded
   */
  constructor(canvas, recorded) {
    this.canvas = canvas;
    this.recorded = recorded;
    this.peaks = new Float64Array(0);
  }

  /**
   * The costliest move under each column of pixels, so that no spike is lost in a long game.
   * @param {number} columns
   * @returns {Float64Array}
   */
  peaksFor(columns) {
    if (this.peaks.length === columns) return this.peaks;
    const { moves, lastTick } = this.recorded;
    this.peaks = new Float64Array(columns);
    const columnOf = (/** @type {number} */ tick) => Math.floor((tick / (lastTick + 1)) * columns);
    // The first run is `main`, which has a limit of its own.
    for (let number = 1; number < moves.length; number++) {
      const [tick, cycles] = moves[number];
      for (let column = columnOf(moves[number - 1][0] + 1); column <= columnOf(tick); column++) {
        this.peaks[column] = Math.max(this.peaks[column], cycles);
      }
    }
    return this.peaks;
  }

  /**
   * @param {number} tick
   * @returns {void}
   */
  draw(tick) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { cycleLimit, lastTick } = this.recorded;
    const pen = freshPen(this.canvas, width, height);
    const limitY = 16;
    // A square-root scale shows both a thrifty bot's spikes and how near a greedy one comes.
    const lengthOf = (/** @type {number} */ share) => Math.sqrt(share) * (height - limitY);
    this.peaksFor(width).forEach((cycles, column) => {
      const length = Math.ceil(lengthOf(cycles / cycleLimit));
      pen.fillStyle = cycles >= cycleLimit ? "#ff5470" : "#5b7bff";
      pen.fillRect(column, height - length, 1, length);
    });
    pen.font = "11px system-ui, sans-serif";
    pen.fillStyle = "#c3c9ec";
    const limit = `Cycles of each move: the limit is ${cycleLimit.toLocaleString("en")}`;
    for (const { share, label } of [{ share: 1, label: limit }, { share: 0.25, label: "25%" }]) {
      const y = Math.round(height - lengthOf(share));
      for (let x = 0; x < width; x += 8) pen.fillRect(x, y, 4 * Math.sqrt(share), 1);
      pen.fillText(label, 4, y - 4);
    }
    pen.fillStyle = "#ffd83d";
    pen.fillRect((tick / Math.max(1, lastTick)) * (width - 1), limitY, 1, height);
  }
}
