// The recorded game, and what held on any tick of it.

import { Track, countUntil } from "./track.js";

/**
 * What mod.rs writes.
 * @typedef {object} Recorded
 * @property {string} lambdaManName
 * @property {string[]} ghostNames
 * @property {string} mapName
 * @property {string[]} rows
 * @property {number} cycleLimit
 * @property {string[]} tracks
 * @property {[number, [number, number, number, boolean]][]} statuses
 * @property {[number, number][]} moves
 * @property {[number, [number, number]][]} eaten
 * @property {[number, [number, number], number][]} deaths
 * @property {[number, number][]} failures
 * @property {string[]} causes
 * @property {[number, string][]} traces
 * @property {number | null} tracesCutAt
 * @property {number} lastTick
 * @property {string | null} outcome
 * @property {boolean} isOutOfTime
 */

/**
 * How many items have come by `tick`.
 * @param {[number, ...unknown[]][]} timed
 * @param {number} tick
 * @returns {number}
 */
function countTimed(timed, tick) {
  return countUntil(timed.length, (index) => timed[index][0], tick);
}

export class Recording {
  /** @param {Recorded} recorded */
  constructor(recorded) {
    this.recorded = recorded;
    this.width = recorded.rows[0].length;
    this.height = recorded.rows.length;
    this.lambdaMan = new Track(recorded.tracks[0]);
    this.ghosts = recorded.tracks.slice(1).map((text) => new Track(text));

    /** When each cell's pill went, in reading order. */
    this.eatenAt = new Float64Array(this.width * this.height).fill(Infinity);
    for (const [tick, [x, y]] of recorded.eaten) this.eatenAt[y * this.width + x] = tick;

    const ticksOf = (/** @type {[number, ...unknown[]][]} */ timed) => timed.map(([tick]) => tick);
    const rising = (/** @type {number[]} */ ticks) => [...new Set(ticks)].sort((a, b) => a - b);
    this.markers = rising([...ticksOf(recorded.deaths), ...ticksOf(recorded.failures)]);
    /** The ticks that stepping goes through. */
    this.stops = rising([...ticksOf(recorded.moves), ...ticksOf(recorded.traces), ...this.markers, recorded.lastTick]);
  }

  /**
   * @param {number} tick
   * @returns {{score: number, lives: number, frightEnds: number, hasFruit: boolean}}
   */
  status(tick) {
    const { statuses } = this.recorded;
    const [score, lives, frightEnds, hasFruit] = statuses[countTimed(statuses, tick) - 1][1];
    return { score, lives, frightEnds, hasFruit };
  }

  /**
   * Lambda-Man's latest run. Number 0 is `main`.
   * @param {number} tick
   * @returns {{number: number, tick: number, cycles: number}}
   */
  move(tick) {
    const number = countTimed(this.recorded.moves, tick) - 1;
    const [movedAt, cycles] = this.recorded.moves[number];
    return { number, tick: movedAt, cycles };
  }

  /**
   * Why Lambda-Man's latest run failed, if it did.
   * @param {number} tick
   * @returns {string | undefined}
   */
  failure(tick) {
    const { failures, causes } = this.recorded;
    const latest = failures[countTimed(failures, tick) - 1];
    return latest?.[0] === this.move(tick).tick ? causes[latest[1]] : undefined;
  }

  /**
   * The index of the ghost that catches him on this tick, if one does.
   * @param {number} tick
   * @returns {number | undefined}
   */
  catcher(tick) {
    return this.recorded.deaths.find(([diedAt]) => diedAt === tick)?.[2];
  }

  /**
   * The traces of this tick, after those since Lambda-Man's latest move.
   * @param {number} tick
   * @returns {[number, string][]}
   */
  traces(tick) {
    const { traces } = this.recorded;
    return traces.slice(countTimed(traces, this.move(tick).tick - 1), countTimed(traces, tick));
  }
}
