// The map: painting it, panning, zooming and pointing.

import { paintActors } from './actors.js';
import { corners, covers, data, keys, links, spots } from './data.js';
import { byId, make, numberText, penOf, ramp, roundUp, showTip, swatch } from './dom.js';
import { paintHeat } from './heat.js';
import { PRESENCES, poseOf } from './npcs.js';
import { HEIGHTS, HEIGHT_COLOURS, paintScenery, spotColour, spotValues, spotsInView } from './scenery.js';
import { isOnFloor, painters, state, update } from './state.js';
import { across, boundsOf, down, mapCanvas, screen } from './view.js';

/** The scenery as it was last painted. If that was slow, it is only moved and stretched until the view rests. */
const backdrop = { canvas: make('canvas'), x: 0, z: 0, scale: 1, settings: '', took: 0, timer: 0 };
/** @type {import('./actors.js').Target[]} */
let pointable = [];

/** @param {CanvasRenderingContext2D} pen */
function paintBackdrop(pen) {
  const { x, z, scale } = state,
    settings = JSON.stringify([state.layers, state.floor, state.measure, screen]);
  const hasMoved = x !== backdrop.x || z !== backdrop.z || scale !== backdrop.scale;
  if (settings !== backdrop.settings || (hasMoved && backdrop.took < 8)) {
    const start = performance.now();
    paintScenery(penOf(backdrop.canvas, screen.width, screen.height));
    Object.assign(backdrop, { x, z, scale, settings, took: performance.now() - start });
  } else if (hasMoved) {
    if (!state.playing) clearTimeout(backdrop.timer);
    if (!state.playing || !backdrop.timer)
      backdrop.timer = setTimeout(() => (Object.assign(backdrop, { took: 0, timer: 0 }), update()), 120);
  }
  const [width, height] = [screen.width, screen.height].map((side) => (side * scale) / backdrop.scale);
  pen.drawImage(backdrop.canvas, across(backdrop.x) - width / 2, down(backdrop.z) - height / 2, width, height);
}

/** @param {CanvasRenderingContext2D} pen */
function paintRuler(pen) {
  const metres = roundUp(45 / state.scale),
    right = screen.width - 14,
    y = screen.height - 14;
  Object.assign(pen, { strokeStyle: '#e3e8ef', fillStyle: '#e3e8ef', lineWidth: 1.5, textAlign: 'right' });
  pen.stroke(new Path2D(`M${right} ${y - 4}v4h${-metres * state.scale}v-4`));
  pen.fillText(metres < 1000 ? `${numberText(metres)} m` : `${metres / 1000} km`, right - 4, y - 5);
}

function paintMap() {
  if (state.tab !== 'map') return;
  Object.assign(screen, { width: mapCanvas.clientWidth, height: mapCanvas.clientHeight });
  const followed = state.follows && state.npc >= 0 && poseOf(state.npc);
  if (followed) [state.x, state.z] = [followed.x, followed.z];
  /** @type {import('./actors.js').Scene} */
  const scene = { pen: penOf(mapCanvas), targets: [], labels: [], legend: [] },
    measure = data.measures[state.measure];
  paintBackdrop(scene.pen);
  if (state.heat) scene.legend.push(paintHeat(scene.pen));
  if (measure) scene.legend.push(ramp('0', spotColour, `${numberText(measure.most)} or more ${measure.unit}`));
  paintActors(scene);
  if (state.layers.covers && covers.count && state.scale > 2) {
    scene.legend.push(
      make('span', 'dim', 'cover:'),
      ...[1, 2, 3].map((height) => swatch(HEIGHT_COLOURS[height], HEIGHTS[height])),
    );
  }
  paintRuler(scene.pen);
  byId('legend').replaceChildren(...scene.legend);
  pointable = scene.targets;
}

/** Brings into view where the NPCs went, if that is a small part of the level, and else all of it. */
export function fitAction() {
  const whole = boundsOf(links, corners, keys);
  const isReal = (/** @type {number} */ _, /** @type {number} */ row) => PRESENCES[keys.presence[row]] === 'real';
  const span = (/** @type {number[]} */ [left, right, top, bottom]) => Math.max(right - left, bottom - top);
  const casts = [keys, ...(data.npcs.length < 200 ? [{ x: keys.x.filter(isReal), z: keys.z.filter(isReal) }] : [])];
  const stages = casts
    .filter(({ x }) => x.length)
    .map((cast) => boundsOf(cast).map((edge, nth) => edge + (nth % 2 ? 15 : -15)));
  fit(stages.find((bounds) => span(bounds) < span(whole) * 0.7) ?? whole);
}

/** @param {number[]} bounds */
function fit([left, right, top, bottom]) {
  const { clientWidth, clientHeight } = mapCanvas;
  // The list of layers takes the left edge.
  const margin = /** @type {HTMLDetailsElement} */ (byId('layers')).open ? byId('layers').offsetWidth + 10 : 0;
  const scale = Math.min(
    (clientWidth - margin - 40) / (right - left + 2),
    (clientHeight - 90) / (bottom - top + 2),
    40,
  );
  update({ x: (left + right) / 2 - margin / 2 / scale, z: (top + bottom) / 2 + 10 / scale, scale, follows: false });
}

/** @param {number} factor */
function zoom(factor, x = screen.width / 2, y = screen.height / 2) {
  const scale = Math.max(0.01, Math.min(200, state.scale * factor)),
    shift = 1 / state.scale - 1 / scale;
  update({ scale, x: state.x + (x - screen.width / 2) * shift, z: state.z + (y - screen.height / 2) * shift });
}

/** @param {MouseEvent} event */
function targetAt({ offsetX, offsetY }) {
  const gap = (/** @type {{x: number, z: number}} */ { x, z }) => Math.hypot(across(x) - offsetX, down(z) - offsetY);
  return pointable.filter((target) => gap(target) < 13).sort((a, b) => gap(a) - gap(b))[0];
}

/** @param {MouseEvent} event */
function spotText({ offsetX, offsetY }) {
  const half = Math.max(1, (data.spot_size * state.scale) / 2);
  const isUnder = (/** @type {number} */ row) =>
    Math.abs(across(spots.x[row]) - offsetX) <= half &&
    Math.abs(down(spots.z[row]) - offsetY) <= half &&
    isOnFloor(spots.y[row]);
  const row = spotsInView()
    .flatMap((list) => list.filter(isUnder))
    .sort((a, b) => spots.y[b] - spots.y[a])[0];
  if (row === undefined) return '';
  const values = data.measures.map(({ factor, unit }, nth) => `${numberText(spotValues[nth][row] * factor)} ${unit}`);
  return [...values, `at ${[spots.x, spots.y, spots.z].map((axis) => axis[row].toFixed(1)).join(', ')}`].join('\n');
}

export function setUpMap() {
  /** How far the pointer has been dragged, in pixels. */
  let dragged = 0;
  /** @type {import('./actors.js').Target | undefined} What it was pressed on. That may have walked away by the release. */
  let pressed;
  mapCanvas.onpointerdown = (event) => {
    pressed = targetAt(event);
    dragged = 0;
    mapCanvas.setPointerCapture(event.pointerId);
  };
  mapCanvas.onpointermove = (event) => {
    const { buttons, movementX, movementY } = event,
      target = buttons ? undefined : targetAt(event);
    showTip(event, buttons ? '' : (target?.text() ?? spotText(event)));
    mapCanvas.style.cursor = target ? 'pointer' : '';
    if (buttons && (dragged += Math.hypot(movementX, movementY)) > 3) {
      update({ x: state.x - movementX / state.scale, z: state.z - movementY / state.scale, follows: false });
    }
  };
  mapCanvas.onpointerleave = (event) => showTip(event);
  mapCanvas.onclick = () => dragged <= 3 && pressed?.pick();
  mapCanvas.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), event.offsetX, event.offsetY);
    },
    { passive: false },
  );
  byId('zoom').append(
    make('button', { onclick: () => zoom(2), title: 'Zoom in' }, '+'),
    make('button', { onclick: () => zoom(0.5), title: 'Zoom out' }, '−'),
    make('button', { onclick: () => fit(boundsOf(links, corners, keys)) }, 'Whole level'),
  );
  painters.push(paintMap);
}
