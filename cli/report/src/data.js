// What the command packed into the page. `cli/src/report/page.rs` writes it. Times are milliseconds from the start.

/**
 * @typedef {[number, number, number]} Point Metres, with Y up.
 * @typedef {{id: string, type: string, faction: string, name: string}} Npc
 * @typedef {{name: string, held: boolean, time: number, count: number, npc: number | null}} Check
 * @typedef {{name: string, colour: string, position: Point, facing: Point, size: Point, from: number, to: number}} Zone
 * @typedef {{name: string, values: number[]}} Series
 * @typedef {{title: string, unit: string, stacked: boolean, limit: number | null, note: string, series: Series[]}} Chart
 * @typedef {{name: string, count: number, share: number, cumulative: number}} Share
 * @typedef {{id: string, type: string, plans: number, done: number, failed: number, active: [number, number][]}} Planner
 * @typedef {{
 *   plans: number, lengths: {steps: number, plans: number}[], npcs: Planner[],
 *   failures: {goal: string, reason: string, cause: string, count: number, first: number, npc: string}[],
 *   busiest: {window: number, npcs: number, at: number}[], actions: Share[], options: Share[],
 *   unused_actions: string[], unused_options: string[],
 * }} Analytics Its times are seconds.
 * @typedef {{name: string, unit: string, factor: number, most: number, more_is_good: boolean}} Measure
 * @typedef {{text: string, position: Point, bad: boolean}} Place
 * @typedef {{kind: string, time: number, npc: number | null, position: Point, detail: string}} Anomaly
 * @typedef {{
 *   title: string, about: string[], start: number, end: number, names: string[], npcs: Npc[], chunks: number[],
 *   words: Record<'events' | 'reasons' | 'topics' | 'verdicts' | 'dropped' | 'states' | 'terms', string[]>,
 *   one_in: number, zones: Zone[], checks: Check[], omitted: {what: string, flag: string}[],
 *   chart_times: number[], charts: Chart[], analytics: Analytics | null, csv: string,
 *   spot_size: number, measures: Measure[], lists: {title: string, places: Place[]}[],
 *   anomalies: Anomaly[] | null,
 * }} Data Its `anomalies` are in the order of time, or null if none were looked for.
 */

/** Tables count positions in these parts of a metre. */
const PARTS = 20;

/** @param {string} name */
async function inflate(name) {
  const text = atob(document.getElementById(`blob-${name}`)?.textContent ?? '');
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @param {string} name
 * @returns {Promise<unknown>}
 */
export async function readJson(name) {
  return JSON.parse(new TextDecoder().decode(await inflate(name)));
}

/**
 * A count of rows, and then each column as differences. The columns that begin with x, y or z become metres.
 * @template {string} K
 * @param {string} name
 * @param {K[]} columns
 * @returns {Promise<Record<K, Float64Array> & {count: number}>}
 */
async function readTable(name, columns) {
  const bytes = await inflate(name);
  let at = 0;
  const next = () => {
    let value = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) value |= ((byte = bytes[at++]) & 127) << shift;
    return (value >>> 1) ^ -(value & 1);
  };
  const count = next();
  const all = columns.map((column) => {
    const values = new Float64Array(count),
      parts = 'xyz'.includes(column[0]) ? PARTS : 1;
    for (let row = 0, value = 0; row < count; row++) values[row] = (value = (value + next()) | 0) / parts;
    return [column, values];
  });
  return { ...Object.fromEntries(all), count };
}

export const data = /** @type {Data} */ (await readJson('data'));
export const links = await readTable('links', ['x', 'y', 'z', 'xStep', 'zStep']);
/** Bits of `marks`: 1 begins a polygon, 2 a wall follows, 4 it is a door. */
export const corners = await readTable('corners', ['x', 'y', 'z', 'marks']);
/** `angle` is in 64ths of a turn from X toward Z. */
export const covers = await readTable('covers', ['x', 'y', 'z', 'angle', 'height']);
export const statics = await readTable('statics', ['x', 'y', 'z', 'name']);
/** By NPC, then by time. `presence` is 0 virtual, 1 bulk, 2 real, 3 gone. */
export const keys = await readTable('keys', ['npc', 'time', 'x', 'y', 'z', 'angle', 'presence', 'doing', 'state']);
export const viewers = await readTable('viewers', ['time', 'x', 'y', 'z']);
export const events = await readTable('events', ['time', 'npc', 'kind', 'name', 'other', 'place', 'reason', 'cause']);
export const asked = await readTable('queries', ['time', 'npc', 'x', 'y', 'z']);
/** Weights for the heat maps. `map` is 0 deaths, 1 planning, 2 cost in microseconds. */
export const heat = await readTable('heat', ['map', 'x', 'y', 'z', 'weight']);
export const spots = await readTable('spots', ['x', 'y', 'z', 'first', 'second', 'third']);

/** Whether there is a run to play, and not only a level. */
export const hasRun = data.end > data.start;

/**
 * The first place from `low` up to `high` that is not `isBefore`.
 * @param {number} low
 * @param {number} high
 * @param {(place: number) => boolean} isBefore
 */
export function partition(low, high, isBefore) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
