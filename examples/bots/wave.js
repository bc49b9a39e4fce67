// A flood-fill bot. One wave spreads from the dangerous ghosts, to see how soon they could be
// anywhere. Another spreads from Lambda-Man, through the cells that he would reach before them,
// until it meets a frightened ghost or something to eat.

import * as game from "game";

/** @typedef {import("game").World} World */
/** @typedef {import("game").Position} Position */

/** How many steps ahead the ghosts are foreseen. */
const HORIZON = 8;

/** How many cells a wave may visit in a move, which keeps large maps within the cycle limit. */
const WAVE_LIMIT = 400;

const NONE = -1;

// A spot is the index of a cell in reading order.

/** @type {number[]} The map, kept up to date. */
const cells = [];
let width = 0;

/** @param {Position} position */
const spotOf = (position) => game.positionY(position) * width + game.positionX(position);

/** @type {(spot: number, direction: number) => number} */
function beside(spot, direction) {
  switch (direction) {
    case game.up:
      return spot - width;
    case game.right:
      return spot + 1;
    case game.down:
      return spot + width;
    default:
      return spot - 1;
  }
}

/** A breadth-first search. Its marks carry the number of the search, so they need no clearing. */
function makeWave() {
  const marks = new Array(cells.length).fill(0);
  const distances = new Array(cells.length).fill(0);
  let search = 0;

  return {
    /** @param {number} spot */
    distanceTo: (spot) => (marks[spot] === search ? distances[spot] : NONE),

    /**
     * Gives the first spot that is wanted, or else the last that was reached, with its distance
     * and the start that led there.
     * @param {number[]} starts
     * @param {(spot: number, steps: number) => boolean} mayEnter
     * @param {(spot: number, steps: number) => boolean} isWanted
     */
    spread(starts, mayEnter, isWanted) {
      search++;
      /** @type {{ spot: number, steps: number, start: number }[]} */
      const queue = [];
      /** @type {(spot: number, steps: number, start: number) => void} */
      const reach = (spot, steps, start) => {
        if (cells[spot] !== game.wall && marks[spot] !== search && mayEnter(spot, steps)) {
          marks[spot] = search;
          distances[spot] = steps;
          queue.push({ spot, steps, start });
        }
      };
      for (const start of starts) reach(start, 1, start);

      let latest = null;
      for (let next = 0; next < queue.length && next < WAVE_LIMIT; next++) {
        latest = queue[next];
        if (isWanted(latest.spot, latest.steps)) break;
        for (let direction = 0; direction < 4; direction++) {
          reach(beside(latest.spot, direction), latest.steps + 1, latest.start);
        }
      }
      return latest;
    },
  };
}

/** @typedef {ReturnType<typeof makeWave>} Wave */
/** @typedef {{ threat: Wave, reach: Wave, visits: number[] }} Memory */

/**
 * Sorts the ghosts that are near into those to flee from and those to chase.
 * @param {World} world
 */
function surveyGhosts(world) {
  const fright = game.lambdaManFrightTicks(world);
  const hunters = [];
  const prey = [];
  for (const ghost of game.worldGhosts(world)) {
    const position = game.ghostPosition(ghost);
    const distance = game.manhattanDistance(position, game.lambdaManPosition(world));
    if (game.isGhostDangerous(ghost) || fright < 3 * game.eatingTicks) {
      if (distance <= HORIZON) hunters.push(spotOf(position));
    } else if (game.isGhostEdible(ghost) && 2 * distance * game.eatingTicks < fright) {
      // A frightened ghost runs, so it is worth a chase only within half the steps that are left.
      if (prey.length < 8) prey.push(spotOf(position));
    }
  }
  return { hunters, prey };
}

/** @type {(memory: Memory, world: World, options: number[]) => number} */
function chooseSpot({ threat, reach, visits }, world, options) {
  const { hunters, prey } = surveyGhosts(world);
  threat.spread(hunters, (_, steps) => steps <= HORIZON + 1, () => false);

  /** @type {(spot: number, steps: number) => boolean} */
  const isSafe = (spot, steps) => {
    const distance = threat.distanceTo(spot);
    return distance === NONE || distance > steps + 1;
  };
  /** @type {(spot: number) => boolean} */
  const isFood = (spot) =>
    game.isEdible(cells[spot]) || (cells[spot] === game.fruit && game.worldFruitTicks(world) > 0);
  /** @type {(spot: number) => boolean} */
  const isWanted = (spot) => (prey.length > 0 ? prey.includes(spot) : isFood(spot));
  /** @type {(spot: number, steps: number) => boolean} */
  const isHaven = (spot, steps) => steps === HORIZON || cells[spot] === game.powerPill;
  /** @type {(spot: number) => number} How many safe steps there are, if the first goes there. */
  const roomToRun = (spot) => {
    const farthest = reach.spread([spot], isSafe, isHaven);
    if (farthest === null) return 0;
    return isHaven(farthest.spot, farthest.steps) ? HORIZON : farthest.steps;
  };

  let roomy = options;
  if (hunters.length > 0) {
    const room = options.map(roomToRun);
    const most = Math.max(...room);
    roomy = options.filter((_, index) => room[index] === most);
  }
  const found = reach.spread(roomy, isSafe, isWanted);
  if (found !== null && isWanted(found.spot)) return found.start;
  // With nothing in range, he takes the least visited cell, and so explores the whole maze in time.
  return roomy.reduce((best, spot) => (visits[spot] < visits[best] ? spot : best));
}

/** @type {(memory: Memory, world: World) => import("game").Move} */
function step(memory, world) {
  const here = spotOf(game.lambdaManPosition(world));
  if (game.isEdible(cells[here])) cells[here] = game.empty;
  memory.visits[here]++;

  const around = [0, 1, 2, 3].map((direction) => beside(here, direction));
  const options = around.filter((spot) => cells[spot] !== game.wall);
  const direction = options.length > 0 ? around.indexOf(chooseSpot(memory, world, options)) : 0;
  return game.makeMove(memory, direction);
}

/** @param {World} world */
export function main(world) {
  width = game.worldWidth(world);
  for (const row of game.worldMap(world)) {
    for (const cell of row) cells.push(cell);
  }
  const visits = new Array(cells.length).fill(0);
  return game.makeBot({ threat: makeWave(), reach: makeWave(), visits }, step);
}
