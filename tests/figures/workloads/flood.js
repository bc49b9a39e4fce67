// flood.lm in JavaScript.
const WALL = 0, FLOOR = 1, PILL = 2;
const DX = [0, 1, 0, -1];
const DY = [-1, 0, 1, 0];

function tileAt(side, x, y) {
  if (x === 0 || y === 0 || x === side - 1 || y === side - 1) return WALL;
  if (x % 2 === 0 && y % 2 === 0) return WALL;
  if ((x + y) % 2 === 1 && (x * 7 + y * 13 + x * y) % 7 === 0) return WALL;
  return (x + 3 * y) % 5 === 0 ? PILL : FLOOR;
}

function survey(maze, startX, startY) {
  const distances = maze.map((row) => new Array(row.length).fill(-1));
  const waiting = [{ x: startX, y: startY, steps: 0, firstStep: 0 }];
  distances[startY][startX] = 0;
  let worth = 0;
  while (waiting.length > 0) {
    const { x, y, steps, firstStep } = waiting.shift();
    if (maze[y][x] === PILL) worth += (firstStep + 1) * Math.floor(1000 / (steps + 1));
    for (let way = 0; way < 4; way++) {
      const nx = x + DX[way];
      const ny = y + DY[way];
      if (maze[ny][nx] === WALL || distances[ny][nx] >= 0) continue;
      distances[ny][nx] = steps + 1;
      waiting.push({ x: nx, y: ny, steps: steps + 1, firstStep: steps === 0 ? way : firstStep });
    }
  }
  return worth;
}

export function main(n) {
  const maze = Array.from({ length: n }, (_, y) => Array.from({ length: n }, (_, x) => tileAt(n, x, y)));
  let sum = 0;
  for (let i = 1; i < n - 1; i += 4) sum = (sum * 31 + survey(maze, i, n - 1 - i)) % 1000003;
  return sum;
}
