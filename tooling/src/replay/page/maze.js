// The view of the maze: the whole of it, or a closer look that follows Lambda-Man.

import { drawCross, drawDisc, drawFruit, drawGhost, drawLambdaMan, drawRing, freshPen } from "./sprites.js";

/** @typedef {import("./recording.js").Recording} Recording */

/**
 * The part of the map in view, in cells, and the pixels that a cell takes.
 * @typedef {{left: number, top: number, columns: number, rows: number, scale: number}} Camera
 */

/** The cell size of a closer look, in pixels. A map whose cells fit below a third of it starts so. */
const CLOSE_SCALE = 26;
const LARGEST_SCALE = 96;

/** For how many ticks the place of a death stays marked. */
const DEATH_MARK_TICKS = 1200;

/**
 * Where to draw each figure, and at what share of its size. Those in one place stand in a circle.
 * @param {{x: number, y: number}[]} poses
 * @param {number} size of a figure, in cells
 * @returns {{x: number, y: number, share: number}[]}
 */
function spread(poses, size) {
  /** @type {Map<string, number[]>} */
  const byPlace = new Map();
  const keys = poses.map(({ x, y }) => `${Math.round(2 * x)} ${Math.round(2 * y)}`);
  keys.forEach((key, index) => byPlace.set(key, [...(byPlace.get(key) ?? []), index]));
  return poses.map(({ x, y }, index) => {
    const together = byPlace.get(keys[index]) ?? [];
    if (together.length < 2) return { x, y, share: 1 };
    const angle = Math.PI * (1 + (2 * together.indexOf(index)) / together.length);
    const share = together.length === 2 ? 0.66 : 0.54;
    return { x: x + 0.33 * size * Math.cos(angle), y: y + 0.33 * size * Math.sin(angle), share };
  });
}

export class Maze {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Recording} recording
   */
  constructor(canvas, recording) {
    this.canvas = canvas;
    this.recording = recording;
    /** The pixels for a cell, or 0 to fit the whole map. */
    this.scale = this.fittingScale() < CLOSE_SCALE / 3 ? CLOSE_SCALE : 0;
    // The walls are the costly part of a large map, so they are kept while the camera rests.
    this.walls = document.createElement("canvas");
    this.wallsCamera = "";
  }

  /** @returns {number} */
  fittingScale() {
    const { width, height } = this.recording;
    return Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height, LARGEST_SCALE);
  }

  /** @returns {void} */
  toggleZoom() {
    this.scale = this.scale ? 0 : Math.max(CLOSE_SCALE, 2 * this.fittingScale());
  }

  /**
   * @param {number} factor
   * @returns {void}
   */
  zoomBy(factor) {
    const scale = Math.min((this.scale || this.fittingScale()) * factor, LARGEST_SCALE);
    this.scale = scale > this.fittingScale() ? scale : 0;
  }

  /**
   * @param {{x: number, y: number}} focus
   * @returns {Camera}
   */
  camera(focus) {
    const scale = this.scale || this.fittingScale() || 1;
    const [columns, rows] = [this.canvas.clientWidth / scale, this.canvas.clientHeight / scale];
    /** @type {(centre: number, shown: number, whole: number) => number} */
    const edge = (centre, shown, whole) =>
      shown >= whole ? (whole - shown) / 2 : Math.max(0, Math.min(centre - shown / 2, whole - shown));
    const { width, height } = this.recording;
    return { left: edge(focus.x, columns, width), top: edge(focus.y, rows, height), columns, rows, scale };
  }

  /**
   * @param {number} tick
   * @param {boolean} gliding whether to show the actors between their cells
   * @returns {void}
   */
  draw(tick, gliding) {
    const { recording } = this;
    const lambdaMan = recording.lambdaMan.at(tick, gliding);
    const camera = this.camera(lambdaMan);
    if (this.wallsCamera !== JSON.stringify(camera)) {
      this.wallsCamera = JSON.stringify(camera);
      this.drawWalls(this.penOn(this.walls, camera), camera);
    }
    const pen = this.penOn(this.canvas, camera);
    pen.drawImage(this.walls, camera.left - 0.5, camera.top - 0.5, camera.columns, camera.rows);
    this.drawFood(pen, camera, tick);

    // Figures stay large enough to find on a map of tiny cells.
    const size = Math.max(1, 9 / camera.scale);
    /** @type {(at: {x: number, y: number, share?: number}, drawFigure: () => void) => void} */
    const place = ({ x, y, share = 1 }, drawFigure) => {
      pen.save();
      pen.transform(size * share, 0, 0, size * share, x, y);
      drawFigure();
      pen.restore();
    };
    for (const [diedAt, [x, y]] of recording.recorded.deaths) {
      if (diedAt === tick) place({ x, y }, () => drawRing(pen));
      else if (diedAt < tick && tick < diedAt + DEATH_MARK_TICKS) place({ x, y }, () => drawCross(pen));
    }
    const frightLeft = recording.status(tick).frightEnds - tick;
    const poses = [...recording.ghosts.map((track) => track.at(tick, gliding)), lambdaMan];
    spread(poses, size).forEach((at, index) => {
      const pose = poses[index];
      place(at, () => (pose === lambdaMan ? drawLambdaMan(pen, pose) : drawGhost(pen, pose, index, frightLeft)));
    });
  }

  /**
   * A pen on a cleared canvas, for which (x, y) is the middle of that cell.
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @returns {CanvasRenderingContext2D}
   */
  penOn(canvas, camera) {
    const pen = freshPen(canvas, this.canvas.clientWidth, this.canvas.clientHeight);
    pen.scale(camera.scale, camera.scale);
    pen.translate(0.5 - camera.left, 0.5 - camera.top);
    return pen;
  }

  /**
   * @param {Camera} camera
   * @param {(x: number, y: number, symbol: string) => void} visit
   * @returns {void}
   */
  forCellsInView(camera, visit) {
    const { width, height, recorded } = this.recording;
    const right = Math.min(width, camera.left + camera.columns + 1);
    const bottom = Math.min(height, camera.top + camera.rows + 1);
    for (let y = Math.max(0, Math.floor(camera.top) - 1); y < bottom; y++) {
      for (let x = Math.max(0, Math.floor(camera.left) - 1); x < right; x++) visit(x, y, recorded.rows[y][x]);
    }
  }

  /**
   * Joins neighbouring walls by a wide stroke, and a narrower one over that leaves their outline.
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   * @returns {void}
   */
  drawWalls(pen, camera) {
    /** @type {(x: number, y: number) => boolean} */
    const isWall = (x, y) => this.recording.recorded.rows[y]?.[x] === "#";
    for (const { colour, width } of [{ colour: "#4163ff", width: 0.62 }, { colour: "#101a52", width: 0.46 }]) {
      pen.strokeStyle = pen.fillStyle = colour;
      pen.lineWidth = width;
      this.forCellsInView(camera, (x, y) => {
        if (!isWall(x, y)) return;
        const [right, below] = [Number(isWall(x + 1, y)), Number(isWall(x, y + 1))];
        pen.beginPath();
        pen.moveTo(x + right, y);
        pen.lineTo(x, y);
        pen.moveTo(x, y);
        pen.lineTo(x, y + below + 0.001);
        pen.stroke();
        if (right && below && isWall(x + 1, y + 1)) pen.fillRect(x, y, 1, 1);
      });
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   * @param {number} tick
   * @returns {void}
   */
  drawFood(pen, camera, tick) {
    const { eatenAt, width } = this.recording;
    const colour = "#ffe3c2";
    pen.fillStyle = colour;
    this.forCellsInView(camera, (x, y, symbol) => {
      if (eatenAt[y * width + x] <= tick) return;
      if (symbol === "." && camera.scale < 12) pen.fillRect(x - 0.15, y - 0.15, 0.3, 0.3);
      else if (symbol === ".") drawDisc(pen, x, y, 0.1, colour);
      else if (symbol === "o") drawDisc(pen, x, y, 0.3, colour);
      else if (symbol === "%" && this.recording.status(tick).hasFruit) {
        pen.save();
        pen.translate(x, y);
        drawFruit(pen);
        pen.restore();
      }
    });
  }
}
