// Where each NPC was, what happened to it, and what it thought.

import { data, events, keys, partition, readJson } from './data.js';
import { anchor } from './dom.js';
import { state, update } from './state.js';

/**
 * @typedef {{x: number, y: number, z: number, angle: number, presence: number, doing: string, state: string}} Pose
 * @typedef {{position: import('./data.js').Point, dropped: string, score: number, terms: number[], height: number}} Candidate
 * @typedef {{time: number, preset: string, taken: number, candidates: Candidate[]}} Query
 * @typedef {{topic: string, verdict: string, depth: number, value: number, text: string}} Note
 * @typedef {[string, string, ...number[]]} Stroke A kind, a colour and its numbers.
 * @typedef {{time: number, notes: Note[], strokes: Stroke[]}} Mind
 * @typedef {[number, ...(string | [number, number])[]]} Edit A time; then new lines, and runs of the last mind's lines.
 * @typedef {{minds: Edit[], queries: [number, string, number, number[][]][]}} Packed
 */

export const PRESENCES = ['virtual', 'bulk', 'real'];
const GONE = 3;
/** One that gets farther than this many metres in a millisecond was teleported. */
const FASTEST = 0.06;

const firstKeys = Array.from({ length: data.npcs.length + 1 }, (_, npc) =>
  partition(0, keys.count, (row) => keys.npc[row] < npc),
);
export const npcById = new Map(data.npcs.map(({ id }, npc) => [id, npc]));

/**
 * @param {number} npc
 * @returns {Pose | null}
 */
export function poseOf(npc, time = state.time) {
  const next = partition(firstKeys[npc], firstKeys[npc + 1], (row) => keys.time[row] <= time),
    row = next - 1;
  if (!(row >= firstKeys[npc]) || keys.presence[row] === GONE) return null;
  const span = keys.time[next] - keys.time[row];
  const moves =
    next < firstKeys[npc + 1] && Math.hypot(keys.x[next] - keys.x[row], keys.z[next] - keys.z[row]) < FASTEST * span;
  const along = (/** @type {Float64Array} */ axis) =>
    axis[row] + (moves ? ((axis[next] - axis[row]) * (time - keys.time[row])) / span : 0);
  return {
    x: along(keys.x),
    y: along(keys.y),
    z: along(keys.z),
    angle: (keys.angle[row] * Math.PI) / 32,
    presence: keys.presence[row],
    doing: data.names[keys.doing[row]] || 'idle',
    state: data.words.states[keys.state[row]],
  };
}

/** @param {number} npc */
export function titleOf(npc) {
  const { name, type, id } = data.npcs[npc];
  return `${name || type} ${id}`;
}

/**
 * Selects an NPC and brings it into view. If it is not there at that time, this goes to when it first was.
 * @param {number} npc
 */
export function visit(npc, time = state.time) {
  if (!poseOf(npc, time) && time < keys.time[firstKeys[npc]]) time = keys.time[firstKeys[npc]];
  const last = firstKeys[npc + 1] - 1,
    { x, z } = poseOf(npc, time) ?? { x: keys.x[last], z: keys.z[last] };
  update({
    npc,
    time,
    x,
    z,
    scale: Math.max(state.scale, Math.min(innerWidth * 0.7, innerHeight) / 75),
    tab: 'map',
    playing: false,
    query: -1,
    candidate: -1,
  });
}

/**
 * `text`, with each id in it as a link.
 * @param {string} text
 */
export function linked(text) {
  return text.split(/\b(\d+v\d+)\b/).map((part, nth) => {
    const npc = nth % 2 ? npcById.get(part) : undefined;
    return npc === undefined ? part : anchor(titleOf(npc), () => visit(npc));
  });
}

/** @type {number[][]} The rows of each NPC's events. */
export const histories = data.npcs.map(() => []);
events.npc.forEach((npc, row) => histories[npc].push(row));

/** @param {number} row */
export function eventText(row) {
  const [name, place, cause] = [events.name, events.place, events.cause].map((column) => data.names[column[row]]);
  const why = `${data.words.reasons[events.reason[row]].replaceAll('_', ' ')} ${cause}`.trim();
  const parts = [data.words.events[events.kind[row]].replaceAll('_', ' '), name, place && `at ${place}`];
  const other = events.other[row] < 0 ? '' : ` → ${data.npcs[events.other[row]].id}`;
  return parts.filter(Boolean).join(' ') + other + (why && ` (${why})`);
}

/** @param {Packed} packed */
function unpack({ minds, queries }) {
  /** @type {string[]} */
  let last = [];
  const whole = minds.map(([time, ...edits]) => {
    const before = last;
    last = edits.flatMap((edit) => (typeof edit === 'string' ? edit : before.slice(edit[0], edit[0] + edit[1])));
    return { time, lines: last };
  });
  /** @type {(row: number[]) => Candidate} */
  const candidate = ([x, y, z, height, dropped, ...tenths]) => {
    const terms = tenths.map((tenth) => tenth / 10),
      score = terms.reduce((sum, term) => sum + term, 0);
    return { position: [x / 20, y / 20, z / 20], height, dropped: data.words.dropped[dropped], terms, score };
  };
  return {
    minds: whole,
    queries: queries.map(([time, preset, taken, rows]) => ({ time, preset, taken, candidates: rows.map(candidate) })),
  };
}

/** @type {{npc: number, file: ReturnType<typeof unpack> | null}} */
let opened = { npc: -1, file: null };

/** The minds and the queries of the selected NPC. The first call begins to unpack those, and gives null. */
export function dossier() {
  if (opened.npc !== state.npc) {
    const own = (opened = /** @type {typeof opened} */ ({ npc: state.npc, file: null }));
    const chunk = partition(0, data.chunks.length, (nth) => data.chunks[nth] <= own.npc) - 1;
    if (chunk >= 0) {
      readJson(`minds${chunk}`).then((all) => {
        own.file = unpack(/** @type {Packed[]} */ (all)[own.npc - data.chunks[chunk]]);
        update();
      });
    }
  }
  return opened.file;
}

/**
 * The last that was noted of the selected NPC.
 * @returns {Mind | null}
 */
export function currentMind() {
  const minds = dossier()?.minds ?? [],
    mind = minds[partition(0, minds.length, (nth) => minds[nth].time <= state.time) - 1];
  if (!mind) return null;
  /** @type {(line: string) => Note} */
  const note = (line) => {
    const [topic, verdict, depth] = [0, 1, 2].map((at) => line.charCodeAt(at) - 48),
      gap = line.indexOf(' ', 3);
    return {
      topic: data.words.topics[topic],
      verdict: data.words.verdicts[verdict],
      depth,
      value: Number(line.slice(3, gap)),
      text: line.slice(gap + 1),
    };
  };
  const isStroke = (/** @type {string} */ line) => line[0] === '[';
  return {
    time: mind.time,
    notes: mind.lines.filter((line) => !isStroke(line)).map(note),
    strokes: mind.lines.filter(isStroke).map((line) => JSON.parse(line)),
  };
}

/** The position query that is on show. */
export const shownQuery = () => dossier()?.queries.find(({ time }) => time === state.query) ?? null;
