// What the reader is looking at. Every view is painted from this.

import { data } from './data.js';

export const state = {
  tab: 'map',
  time: data.start,
  playing: false,
  speed: 1,
  /** The selected NPC, or -1. */
  npc: -1,
  follows: false,
  wholeTree: false,
  /** When the position query of that NPC which is on show was answered, or -1; and its selected candidate. */
  query: -1,
  candidate: -1,
  /** The middle of the map, and pixels to the metre. */
  x: 0,
  z: 0,
  scale: 1,
  /** The heights that are shown. */
  floor: [-Infinity, Infinity],
  /** @type {Record<string, boolean>} */
  layers: {
    network: true,
    navmesh: true,
    covers: true,
    zones: true,
    statics: true,
    objects: true,
    queries: true,
    anomalies: true,
  },
  colourBy: 'faction',
  heat: '',
  measure: 0,
};

/** @type {(() => void)[]} */
export const painters = [];
let isDue = false;

/**
 * Changes the state, and paints it in the next frame.
 * @param {Partial<typeof state>} change
 */
export function update(change = {}) {
  Object.assign(state, change);
  state.time = Math.min(data.end, Math.max(data.start, state.time));
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    painters.forEach((paint) => paint());
  });
}

/** @param {number} y */
export const isOnFloor = (y) => y >= state.floor[0] && y < state.floor[1];
