// From metres to the pixels of the map, and finding what is in view.

import { byId } from './dom.js';
import { state } from './state.js';

export const mapCanvas = /** @type {HTMLCanvasElement} */ (byId('canvas'));
/** The size of the map, as of when it was last on show. */
export const screen = { width: 1, height: 1 };

/** @param {number} x */
export const across = (x) => (x - state.x) * state.scale + screen.width / 2;
/** @param {number} z */
export const down = (z) => (z - state.z) * state.scale + screen.height / 2;

/**
 * @param {number} x
 * @param {number} z
 */
export const isInView = (x, z, margin = 20) =>
  Math.abs(x - state.x) * state.scale < screen.width / 2 + margin &&
  Math.abs(z - state.z) * state.scale < screen.height / 2 + margin;

/**
 * The least and the most X, and then Z.
 * @param {{x: ArrayLike<number>, z: ArrayLike<number>}[]} tables
 */
export function boundsOf(...tables) {
  const bounds = [Infinity, -Infinity, Infinity, -Infinity];
  for (const { x, z } of tables) {
    for (let row = 0; row < x.length; row++) {
      if (x[row] < bounds[0]) bounds[0] = x[row];
      if (x[row] > bounds[1]) bounds[1] = x[row];
      if (z[row] < bounds[2]) bounds[2] = z[row];
      if (z[row] > bounds[3]) bounds[3] = z[row];
    }
  }
  return bounds[0] > bounds[1] ? [0, 1, 0, 1] : bounds;
}

/** With more of a kind in view than this, their names would hide the map. */
export const MOST_NAMED = 30;

const CELLS = 96;

/**
 * Sorts rows into cells, and gives a function for the lists of those that may be in view.
 * @param {{x: Float64Array, z: Float64Array}} table
 * @param {(row: number) => number} reachOf How far a row extends from its point. Below zero, it is left out.
 */
export function indexRows(table, reachOf = () => 0) {
  const [left, right, top, bottom] = boundsOf(table),
    side = Math.max(right - left, bottom - top, 1000) / (CELLS - 1);
  /** @type {number[][]} The last has the rows that are larger than a cell. */
  const cells = Array.from({ length: CELLS * CELLS + 1 }, () => []);
  const cellOf = (/** @type {number} */ metres) => Math.max(0, Math.min(CELLS - 1, Math.floor(metres / side)));
  table.x.forEach((x, row) => {
    const reach = reachOf(row);
    if (reach >= 0)
      cells[reach > side ? CELLS * CELLS : cellOf(table.z[row] - top) * CELLS + cellOf(x - left)].push(row);
  });
  return () => {
    const [wide, high] = [screen.width, screen.height].map((pixels) => pixels / 2 / state.scale + side),
      lists = cells.slice(-1);
    for (let line = cellOf(state.z - high - top); line <= cellOf(state.z + high - top); line++) {
      lists.push(
        ...cells.slice(line * CELLS + cellOf(state.x - wide - left), line * CELLS + cellOf(state.x + wide - left) + 1),
      );
    }
    return lists;
  };
}

/**
 * Begins a path with a circle whose radius is in pixels.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} x
 * @param {number} z
 * @param {number} radius
 */
export function circle(pen, x, z, radius) {
  pen.beginPath();
  pen.arc(across(x), down(z), radius, 0, 2 * Math.PI);
}

/**
 * Begins a path with the outline of an upright box.
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} position
 * @param {number[]} facing
 * @param {number[]} size
 */
export function outline(pen, [x, , z], [ahead, , aside], [length, , width]) {
  pen.beginPath();
  for (const [u, v] of [
    [length, width],
    [-length, width],
    [-length, -width],
    [length, -width],
  ]) {
    pen.lineTo(across(x + (ahead * u - aside * v) / 2), down(z + (aside * u + ahead * v) / 2));
  }
  pen.closePath();
}

/**
 * Gives a function that writes a label centred on a pixel, unless that would overlap one that it wrote before.
 * @param {CanvasRenderingContext2D} pen
 */
export function labeller(pen) {
  /** @type {number[][]} */
  const written = [];
  return (/** @type {string} */ text, /** @type {number} */ x, /** @type {number} */ y, colour = '#e3e8ef') => {
    const half = written.length < 150 ? pen.measureText(text).width / 2 + 3 : 0;
    if (!half || written.some(([u, v, other]) => Math.abs(u - x) < half + other && Math.abs(v - y) < 13)) return;
    written.push([x, y, half]);
    Object.assign(pen, {
      textAlign: 'center',
      lineWidth: 3,
      lineJoin: 'round',
      strokeStyle: '#11151ccc',
      fillStyle: colour,
    });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  };
}
