// The figures. Each is drawn round the origin, in a space where a cell is 1 wide.

import { FRIGHTENED, INVISIBLE, STEPS } from "./track.js";

/** @typedef {import("./track.js").Pose} Pose */

const GHOST_COLOURS = ["#ff5470", "#ff9de2", "#43e0ff", "#ffa23d"];

/** Frightened ghosts flash for this many ticks before they recover. */
const WARNING_TICKS = 600;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {string} colour
 * @returns {void}
 */
export function drawDisc(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Pose} pose
 * @returns {void}
 */
export function drawLambdaMan(pen, pose) {
  const facing = ((pose.direction - 1) * Math.PI) / 2;
  const gape = 0.05 + 0.7 * Math.abs(Math.cos((pose.x + pose.y) * Math.PI));
  pen.fillStyle = "#ffd83d";
  pen.beginPath();
  pen.moveTo(-0.1 * Math.cos(facing), -0.1 * Math.sin(facing));
  pen.arc(0, 0, 0.52, facing + gape, facing - gape);
  pen.fill();
}

/**
 * An eaten ghost is only its eyes.
 * @param {CanvasRenderingContext2D} pen
 * @param {Pose} pose
 * @param {number} index
 * @param {number} frightLeft in ticks
 * @returns {void}
 */
export function drawGhost(pen, pose, index, frightLeft) {
  if (pose.vitality !== INVISIBLE) {
    const isFlashing = frightLeft < WARNING_TICKS && frightLeft % 200 < 100;
    const frightColour = isFlashing ? "#c9d2ff" : "#3450ff";
    pen.fillStyle = pose.vitality === FRIGHTENED ? frightColour : GHOST_COLOURS[index % 4];
    pen.beginPath();
    pen.arc(0, -0.04, 0.48, Math.PI, 0);
    for (let point = 0; point <= 6; point++) pen.lineTo(0.48 - 0.16 * point, point % 2 ? 0.33 : 0.5);
    pen.fill();
  }
  const [towardsX, towardsY] = STEPS[pose.direction];
  for (const side of [-0.19, 0.19]) {
    drawDisc(pen, side + 0.05 * towardsX, -0.09 + 0.05 * towardsY, 0.15, "#ffffff");
    drawDisc(pen, side + 0.12 * towardsX, -0.09 + 0.12 * towardsY, 0.08, "#141a52");
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @returns {void}
 */
export function drawFruit(pen) {
  pen.strokeStyle = "#58d66b";
  pen.lineWidth = 0.07;
  pen.stroke(new Path2D("M-.2 .1 Q-.1 -.3 .2 -.4 Q.1 -.1 .2 .2"));
  drawDisc(pen, -0.2, 0.16, 0.21, "#ff3355");
  drawDisc(pen, 0.2, 0.24, 0.21, "#ff3355");
}

/**
 * Marks the cell in which he is being caught.
 * @param {CanvasRenderingContext2D} pen
 * @returns {void}
 */
export function drawRing(pen) {
  pen.strokeStyle = "#ff5470";
  pen.lineWidth = 0.1;
  pen.beginPath();
  pen.arc(0, 0, 0.9, 0, 2 * Math.PI);
  pen.stroke();
}

/**
 * Marks where a life was lost.
 * @param {CanvasRenderingContext2D} pen
 * @returns {void}
 */
export function drawCross(pen) {
  pen.strokeStyle = "#ff5470";
  pen.lineWidth = 0.16;
  pen.stroke(new Path2D("M-.35 -.35 L.35 .35 M.35 -.35 L-.35 .35"));
}

/**
 * Gives a canvas one pixel for each of the screen's, which also clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width in CSS pixels
 * @param {number} height in CSS pixels
 * @returns {CanvasRenderingContext2D}
 */
export function freshPen(canvas, width, height) {
  canvas.width = Math.max(1, Math.round(width * devicePixelRatio));
  canvas.height = Math.max(1, Math.round(height * devicePixelRatio));
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineCap = "round";
  return pen;
}
