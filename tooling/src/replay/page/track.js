// Where one actor was at any moment, from the text that track.rs describes.

/** @typedef {{x: number, y: number, direction: number, vitality: number}} Pose */

export const FRIGHTENED = 1;
export const INVISIBLE = 2;

/** A step in each direction. */
export const STEPS = [[0, -1], [1, 0], [0, 1], [-1, 0]];

/** No step takes longer, so an actor that moves later than this stood still first. */
const LONGEST_STEP = 204;

/**
 * How many items have come by `tick`.
 * @param {number} length
 * @param {(index: number) => number} tickOf rises with the index
 * @param {number} tick
 * @returns {number}
 */
export function countUntil(length, tickOf, tick) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (tickOf(middle) <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Track {
  /** @param {string} text */
  constructor(text) {
    // An entry has at least one character, so this is room enough.
    this.ticks = new Uint32Array(text.length);
    this.poses = new Uint32Array(text.length);
    this.length = 0;
    let [tick, interval, x, y, vitality] = [0, 0, 0, 0, 0];
    for (const entry of text.matchAll(/(\d+)?(?:\((\d+),(\d+)\))?([-~_])?(?:([urdl])|([URDL]))/g)) {
      const [, ticks, newX, newY, state, step, turn] = entry;
      const direction = step ? "urdl".indexOf(step) : "URDL".indexOf(turn);
      if (ticks) interval = Number(ticks);
      if (newX) [x, y] = [Number(newX), Number(newY)];
      if (state) vitality = "-~_".indexOf(state);
      if (step) {
        x += STEPS[direction][0];
        y += STEPS[direction][1];
      }
      tick += interval;
      this.ticks[this.length] = tick;
      this.poses[this.length++] = x | (y << 8) | (direction << 16) | (vitality << 18);
    }
  }

  /**
   * @param {number} index
   * @returns {Pose}
   */
  entry(index) {
    const bits = this.poses[index];
    return { x: bits & 255, y: (bits >> 8) & 255, direction: (bits >> 16) & 3, vitality: bits >> 18 };
  }

  /**
   * The pose on a tick. A `gliding` actor is shown part of the way to its next cell.
   * @param {number} tick
   * @param {boolean} gliding
   * @returns {Pose}
   */
  at(tick, gliding) {
    const next = countUntil(this.length, (index) => this.ticks[index], tick);
    const from = this.entry(next - 1);
    if (!gliding || next === this.length) return from;
    const to = this.entry(next);
    const start = Math.max(this.ticks[next - 1], this.ticks[next] - LONGEST_STEP);
    if (tick <= start || Math.abs(to.x - from.x) + Math.abs(to.y - from.y) !== 1) return from;
    const share = (tick - start) / (this.ticks[next] - start);
    return {
      x: from.x + (to.x - from.x) * share,
      y: from.y + (to.y - from.y) * share,
      direction: to.direction,
      vitality: from.vitality,
    };
  }
}
