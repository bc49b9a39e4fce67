// A first bot: it walks to the nearest pill, and keeps a step away from the ghosts.

import * as game from "game";

/** @typedef {import("game").World} World */

// He watches the ghosts that are within SIGHT steps, and enters no cell within CLEARANCE of one.
const SIGHT = 6;
const CLEARANCE = 1;

/** The most cells that one move searches, which keeps large maps within the cycle limit. */
const SEARCH_LIMIT = 1000;

// How x and y change in each direction: up, right, down and left.
const DX = [0, 1, 0, -1];
const DY = [-1, 0, 1, 0];

/** @type {{ kind: number, seen: number }[][]} The map, with the move that last searched each cell. */
const cells = [];

/** @type {(position: import("game").Position, x: number, y: number) => number} */
const distance = (position, x, y) =>
  Math.abs(game.positionX(position) - x) + Math.abs(game.positionY(position) - y);

/**
 * The first step towards the nearest pill, or else towards the farthest cell that he can reach.
 * @type {(x: number, y: number, ghosts: import("game").Position[], move: number) => number}
 */
function towardsPill(x, y, ghosts, move) {
  const queue = [{ x, y, first: game.up }];
  cells[y][x].seen = move;
  for (let next = 0; next < queue.length && next < SEARCH_LIMIT; next++) {
    const from = queue[next];
    if (cells[from.y][from.x].kind === game.pill) return from.first;
    for (let direction = 0; direction < 4; direction++) {
      const to = { x: from.x + DX[direction], y: from.y + DY[direction], first: next === 0 ? direction : from.first };
      const cell = cells[to.y][to.x];
      if (cell.kind === game.wall || cell.seen === move) continue;
      cell.seen = move;
      if (ghosts.every((ghost) => distance(ghost, to.x, to.y) > CLEARANCE)) queue.push(to);
    }
  }
  return queue[queue.length - 1].first;
}

/** @type {(move: number, world: World) => import("game").Move} The state is the number of the move. */
function step(move, world) {
  const here = game.lambdaManPosition(world);
  const x = game.positionX(here);
  const y = game.positionY(here);
  cells[y][x].kind = game.empty;

  const ghosts = [];
  for (const ghost of game.worldGhosts(world)) {
    const position = game.ghostPosition(ghost);
    if (game.isGhostDangerous(ghost) && distance(position, x, y) <= SIGHT) ghosts.push(position);
  }
  return game.makeMove(move + 1, towardsPill(x, y, ghosts, move));
}

/**
 * Runs once. It gives the first state, and the function that makes each move.
 * @param {World} world
 */
export function main(world) {
  for (const kinds of game.worldMap(world)) {
    const row = [];
    for (const kind of kinds) row.push({ kind, seen: 0 });
    cells.push(row);
  }
  return game.makeBot(1, step);
}
