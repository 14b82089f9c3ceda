// Heat maps. Their cells follow the zoom.

import { data, heat } from './data.js';
import { numberText, ramp, roundUp } from './dom.js';
import { poseOf } from './npcs.js';
import { isOnFloor, state } from './state.js';
import { across, down, isInView } from './view.js';

/** @type {Record<string, string>} What each counts. All but the first have their number in the table. */
export const HEAT_MAPS = {
  population: 'objects now',
  deaths: 'deaths in the whole run',
  planning: 'plans made or failed in the whole run',
  cost: 'ms in the whole run, with each frame shared evenly among its real NPCs',
};

/** @param {number} share */
const heatColour = (share) =>
  `hsl(${Math.round(280 + 130 * share)} 90% ${Math.round(42 + 20 * share)}% / ${0.45 + 0.45 * share})`;

/**
 * Paints the heat map that is chosen, and gives its key.
 * @param {CanvasRenderingContext2D} pen
 */
export function paintHeat(pen) {
  const side = roundUp(Math.max(2, 14 / state.scale)),
    map = Object.keys(HEAT_MAPS).indexOf(state.heat) - 1;
  /** @type {Map<number, {x: number, z: number, sum: number}>} */
  const cells = new Map();
  /** @type {(x: number, y: number, z: number, weight: number) => void} */
  const add = (x, y, z, weight) => {
    const column = Math.floor(x / side),
      line = Math.floor(z / side),
      key = column * 65536 + line;
    if (!isOnFloor(y) || !isInView(x, z, side * state.scale)) return;
    cells.set(key, { x: column * side, z: line * side, sum: (cells.get(key)?.sum ?? 0) + weight });
  };
  for (let npc = 0; map < 0 && npc < data.npcs.length; npc++) {
    const pose = poseOf(npc);
    if (pose && pose.state !== 'dead') add(pose.x, pose.y, pose.z, pose.presence ? 1 : data.one_in);
  }
  heat.map.forEach(
    (its, row) =>
      its === map && add(heat.x[row], heat.y[row], heat.z[row], heat.weight[row] / (state.heat === 'cost' ? 1000 : 1)),
  );
  const most = [...cells.values()].reduce((most, { sum }) => Math.max(most, sum), 0);
  for (const { x, z, sum } of cells.values()) {
    pen.fillStyle = heatColour(Math.sqrt(sum / most));
    pen.fillRect(across(x), down(z), side * state.scale, side * state.scale);
  }
  return ramp('0', heatColour, `${numberText(most)} in a ${side} m cell: ${HEAT_MAPS[state.heat]}`);
}
