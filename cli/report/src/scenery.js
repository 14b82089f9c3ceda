// The layers that do not change with time: navmesh, network, covers, static objects, and the spots of a level tool.

import { corners, covers, data, links, spots, statics } from './data.js';
import { redToGreen } from './dom.js';
import { isOnFloor, state } from './state.js';
import { across, boundsOf, down, indexRows, isInView, labeller, MOST_NAMED } from './view.js';

/** @typedef {CanvasRenderingContext2D} Pen */

/** With more links in view than this, a picture of the network is drawn instead. */
const MOST_LINKS = 70000;
export const HEIGHTS = ['open', 'low', 'normal', 'high'];
export const HEIGHT_COLOURS = ['#66728a', '#7fd6b0', '#6fb1ff', '#c39bff'];

/**
 * One past the last corner of the polygon that begins at `first`.
 * @param {number} first
 */
function endOf(first) {
  let end = first + 1;
  while (end < corners.count && !(corners.marks[end] & 1)) end++;
  return end;
}

/** @param {number} first */
const heightOf = (first) =>
  corners.y.subarray(first, endOf(first)).reduce((sum, y) => sum + y) / (endOf(first) - first);

const linksInView = indexRows(links, (row) => Math.abs(links.xStep[row]) + Math.abs(links.zStep[row]));
const polygonsInView = indexRows(corners, (first) => {
  let reach = -1;
  for (let row = first, end = corners.marks[first] & 1 ? endOf(first) : 0; row < end; row++)
    reach = Math.max(reach, Math.abs(corners.x[row] - corners.x[first]), Math.abs(corners.z[row] - corners.z[first]));
  return reach;
});
const coversInView = indexRows(covers),
  staticsInView = indexRows(statics);
export const spotsInView = indexRows(spots);

/** The heights at which most of the level lies, ascending, and at least 2 m apart. */
export const floors = (() => {
  /** @type {Map<number, number>} */
  const counts = new Map(),
    /** @type {number[]} */ found = [];
  (corners.count ? corners : links).y.forEach((y) =>
    counts.set(Math.round(y * 2) / 2, (counts.get(Math.round(y * 2) / 2) ?? 0) + 1),
  );
  for (const [y] of [...counts].sort((a, b) => b[1] - a[1])) {
    if (found.length < 60 && found.every((other) => Math.abs(other - y) >= 2)) found.push(y);
  }
  return found.sort((a, b) => a - b);
})();

/** The first corner and the height of each polygon in view, from the lowest up. */
const shownPolygons = () =>
  polygonsInView()
    .flat()
    .map((first) => [first, heightOf(first)])
    .filter(([, y]) => isOnFloor(y))
    .sort((a, b) => a[1] - b[1]);

/**
 * @param {Pen} pen
 * @param {number} first A polygon's first corner.
 * @param {string} colour
 */
function paintWalls(pen, first, colour) {
  pen.beginPath();
  for (let row = first, end = endOf(first); row < end; row++) {
    const next = row + 1 < end ? row + 1 : first;
    if (!(corners.marks[row] & 2)) continue;
    pen.moveTo(across(corners.x[row]), down(corners.z[row]));
    pen.lineTo(across(corners.x[next]), down(corners.z[next]));
  }
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5 }).stroke();
}

/** @param {Pen} pen */
function paintNavmesh(pen) {
  const rise = Math.max(4, floors[floors.length - 1] - floors[0]);
  for (const [first, y] of shownPolygons()) {
    const light = 19 + (14 * (y - floors[0])) / rise;
    pen.beginPath();
    for (let row = first, end = endOf(first); row < end; row++)
      pen.lineTo(across(corners.x[row]), down(corners.z[row]));
    pen.closePath();
    pen.fillStyle = corners.marks[first] & 4 ? '#6b5a35' : `hsl(215 26% ${light}%)`;
    pen.fill();
    if (state.scale < 1.5) continue;
    Object.assign(pen, { strokeStyle: `hsl(215 26% ${light + 4}%)`, lineWidth: 1 }).stroke();
    paintWalls(pen, first, '#8b9bb4');
  }
}

/** The whole network on the floor that is shown, as a picture. */
function rasterNetwork() {
  const side = 2048,
    [left, right, top, bottom] = boundsOf(links),
    span = Math.max(right - left, bottom - top, 1),
    scale = (side - 1) / span;
  const image = new ImageData(side, side),
    canvas = new OffscreenCanvas(side, side);
  new Uint32Array(image.data.buffer).fill(0xb08c6e);
  for (let row = 0; row < links.count; row++) {
    const steps = isOnFloor(links.y[row])
      ? Math.max(1, Math.round(Math.hypot(links.xStep[row], links.zStep[row]) * scale))
      : 0;
    for (let step = 0; step < steps; step++) {
      const x = links.x[row] + (links.xStep[row] * step) / steps,
        z = links.z[row] + (links.zStep[row] * step) / steps;
      image.data[4 * (Math.round((z - top) * scale) * side + Math.round((x - left) * scale)) + 3] += 60;
    }
  }
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return { canvas, left, top, span, floor: state.floor };
}

/** @type {ReturnType<typeof rasterNetwork> | null} */
let raster = null;

/** @param {Pen} pen */
function paintNetwork(pen) {
  const lists = linksInView();
  if (lists.reduce((sum, list) => sum + list.length, 0) > MOST_LINKS) {
    raster = raster?.floor === state.floor ? raster : rasterNetwork();
    pen.imageSmoothingQuality = 'high';
    pen.drawImage(
      raster.canvas,
      across(raster.left),
      down(raster.top),
      raster.span * state.scale,
      raster.span * state.scale,
    );
    return;
  }
  Object.assign(pen, { strokeStyle: corners.count ? '#6e8cb038' : '#6e8cb055', lineWidth: 1 });
  for (const list of lists) {
    pen.beginPath();
    for (const row of list.filter((row) => isOnFloor(links.y[row]))) {
      pen.moveTo(across(links.x[row]), down(links.z[row]));
      pen.lineTo(across(links.x[row] + links.xStep[row]), down(links.z[row] + links.zStep[row]));
    }
    pen.stroke();
  }
}

/**
 * Each cover is a T, whose bar lies along what one stands behind.
 * @param {Pen} pen
 */
function paintCovers(pen) {
  const shown = coversInView()
    .flat()
    .filter((row) => isOnFloor(covers.y[row]) && isInView(covers.x[row], covers.z[row]));
  const size = Math.max(2, 0.3 * state.scale);
  HEIGHT_COLOURS.forEach((colour, height) => {
    pen.beginPath();
    for (const row of shown.filter((row) => covers.height[row] === height && (height > 0 || state.scale > 12))) {
      const x = across(covers.x[row]),
        y = down(covers.z[row]),
        angle = (covers.angle[row] * Math.PI) / 32;
      const u = height ? Math.cos(angle) * size : 0.5,
        v = height ? Math.sin(angle) * size : 0;
      pen.moveTo(x, y);
      pen.lineTo(x + u, y + v);
      pen.moveTo(x + u - v, y + v + u);
      pen.lineTo(x + u + v, y + v - u);
    }
    Object.assign(pen, { strokeStyle: colour, lineWidth: state.scale > 8 ? 1.5 : 1 }).stroke();
  });
}

/** @param {Pen} pen */
function paintStatics(pen) {
  const half = Math.max(1, Math.min(5, 0.3 * state.scale)),
    label = labeller(pen);
  const shown = staticsInView()
    .flat()
    .filter((row) => isOnFloor(statics.y[row]) && isInView(statics.x[row], statics.z[row]));
  for (const row of shown) {
    const x = across(statics.x[row]),
      y = down(statics.z[row]);
    pen.fillStyle = '#a08c6999';
    pen.fillRect(x - half, y - half, 2 * half, 2 * half);
    if (state.scale > 6 && shown.length <= MOST_NAMED)
      label(data.names[statics.name[row]], x, y + half + 11, '#a8977a');
  }
}

export const spotValues = [spots.first, spots.second, spots.third];

/** @param {number} share Of the most that the measure on show has. */
export const spotColour = (share) => redToGreen(data.measures[state.measure].more_is_good ? share : 1 - share, 0.72);

/** @param {Pen} pen */
function paintSpots(pen) {
  const { factor, most } = data.measures[state.measure],
    half = Math.max(0.6, (data.spot_size * state.scale) / 2);
  const shown = spotsInView()
    .flat()
    .filter((row) => isOnFloor(spots.y[row]))
    .sort((a, b) => spots.y[a] - spots.y[b]);
  for (const row of shown) {
    const share = Math.min(1, (spotValues[state.measure][row] * factor) / most),
      gap = half > 4 ? 1 : 0;
    pen.fillStyle = spotColour(share);
    pen.fillRect(across(spots.x[row]) - half, down(spots.z[row]) - half, 2 * half - gap, 2 * half - gap);
  }
}

/** @param {Pen} pen */
export function paintScenery(pen) {
  const { layers, scale } = state;
  if (layers.navmesh) paintNavmesh(pen);
  if (spots.count) paintSpots(pen);
  if (spots.count && layers.navmesh && scale > 1.5)
    shownPolygons().forEach(([first]) => paintWalls(pen, first, '#e3e8ef'));
  if (layers.network) paintNetwork(pen);
  if (layers.covers && scale > 2) paintCovers(pen);
  if (layers.statics && scale > 1) paintStatics(pen);
}
