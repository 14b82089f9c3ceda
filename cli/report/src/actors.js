// The layers that change with time: zones, objects, position queries, and what the selected NPC sees and intends.

import { paintAnomalies } from './anomalies.js';
import { asked, data, keys, partition, viewers } from './data.js';
import { PALETTE, ramp, redToGreen, swatch } from './dom.js';
import { PRESENCES, currentMind, poseOf, shownQuery, titleOf } from './npcs.js';
import { candidateText } from './query.js';
import { isOnFloor, state, update } from './state.js';
import { across, circle, down, isInView, labeller, MOST_NAMED, outline } from './view.js';

/**
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {{x: number, z: number, text: () => string, pick: () => void}} Target What the pointer can be on.
 * @typedef {{pen: Pen, targets: Target[], labels: Parameters<ReturnType<typeof labeller>>[], legend: HTMLElement[]}} Scene
 */

/** For how long a position query is marked on the map. */
const QUERY_LINGERS = 3000;

/**
 * A colour for each word: the commonest get the clearest, and each keeps its own all through the run.
 * @param {string[]} words
 */
function coloursOf(words) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  words.forEach((word) => counts.set(word, (counts.get(word) ?? 0) + 1));
  const colour = (/** @type {number} */ rank) => PALETTE[rank] ?? `hsl(${(rank * 137) % 360} 45% 62%)`;
  return new Map([...counts].sort((a, b) => b[1] - a[1]).map(([word], rank) => [word, colour(rank)]));
}

/** @param {number} npc */
const factionOf = (npc) => data.npcs[npc].faction || 'no faction';

/** @type {Record<string, {wordOf: (npc: number, pose: import('./npcs.js').Pose) => string, colours: Map<string, string>}>} */
export const COLOURINGS = {
  presence: {
    wordOf: (_, pose) => PRESENCES[pose.presence],
    colours: new Map([
      ['virtual', '#8f86c9'],
      ['bulk', '#48dbd0'],
      ['real', '#ff9f43'],
    ]),
  },
  faction: { wordOf: factionOf, colours: coloursOf(data.npcs.map((_, npc) => factionOf(npc))) },
  activity: {
    wordOf: (_, pose) => pose.doing,
    colours: coloursOf(Array.from(keys.doing, (name) => data.names[name] || 'idle')),
  },
};

/** @param {Scene} scene */
function paintZones({ pen, labels }) {
  for (const { name, colour, position, facing, size, from, to } of data.zones) {
    const isShown = position[1] < state.floor[1] && position[1] + size[1] > state.floor[0],
      pixels = Math.max(size[0], size[2]) * state.scale;
    if (from > state.time || to < state.time || !isShown || pixels < 4 || !isInView(position[0], position[2], pixels))
      continue;
    outline(pen, position, facing, size);
    Object.assign(pen, { fillStyle: `${colour}1c`, strokeStyle: `${colour}aa`, lineWidth: 1 }).fill();
    pen.stroke();
    if (pixels > 36)
      labels.push([
        name,
        across(position[0]),
        down(position[2]) - (Math.min(size[0], size[2]) * state.scale) / 2 - 4,
        colour,
      ]);
  }
}

/** @param {Scene} scene */
function paintObjects({ pen, targets, labels, legend }) {
  const { wordOf, colours } = COLOURINGS[state.colourBy],
    /** @type {Map<string, number>} */ counts = new Map();
  /** @type {Scene['labels']} */
  const names = [];
  const radius = Math.max(state.scale > 0.6 ? 3 : 1, Math.min(12, 0.45 * state.scale));
  for (let npc = 0; npc < data.npcs.length; npc++) {
    const pose = poseOf(npc);
    if (!pose || !isOnFloor(pose.y) || !isInView(pose.x, pose.z)) continue;
    const word = wordOf(npc, pose),
      colour = colours.get(word) ?? '#fff',
      x = across(pose.x),
      y = down(pose.z),
      isDead = pose.state === 'dead';
    counts.set(word, (counts.get(word) ?? 0) + 1);
    const text = () => `${titleOf(npc)}\n${PRESENCES[pose.presence]}, ${isDead ? 'dead' : pose.doing}`;
    targets.push({ x: pose.x, z: pose.z, text, pick: () => update({ npc, query: -1, candidate: -1 }) });
    pen.fillStyle = colour;
    if (radius < 3) {
      pen.fillRect(x - 1, y - 1, 2, 2);
    } else if (isDead) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: 2 }).stroke(new Path2D(`M${x - 4} ${y - 4}l8 8m0 -8l-8 8`));
    } else {
      pen.beginPath();
      pen.arc(x, y, radius, pose.angle + 0.9, pose.angle - 0.9);
      pen.lineTo(x + Math.cos(pose.angle) * radius * 1.7, y + Math.sin(pose.angle) * radius * 1.7);
      pen.closePath();
      pen.fill();
      Object.assign(pen, { strokeStyle: pose.state === 'suspended' ? '#fff' : '#11151c', lineWidth: 1.2 }).stroke();
    }
    const { name, type } = data.npcs[npc],
      doing = isDead || pose.state === 'suspended' ? '' : ` · ${pose.doing}`;
    if (npc === state.npc) labels.unshift([(name || type) + doing, x, y - radius - 9]);
    else if (state.scale > 5) names.push([(name || type) + doing, x, y - radius - 5, '#b9c3d1']);
  }
  if (names.length <= MOST_NAMED) labels.push(...names);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, 9);
  legend.push(
    ...commonest.map(([word, count]) => swatch(colours.get(word) ?? '#fff', `${word} ${count.toLocaleString('en')}`)),
  );
}

/** @param {Scene} scene */
function paintViewers({ pen, labels }) {
  const end = partition(0, viewers.count, (row) => viewers.time[row] <= state.time);
  for (let row = end - 1; row >= 0 && viewers.time[row] === viewers.time[end - 1] && state.scale < 3; row--) {
    circle(pen, viewers.x[row], viewers.z[row], 9);
    Object.assign(pen, { strokeStyle: '#fff', lineWidth: 1.5 }).stroke();
    labels.push(['viewer', across(viewers.x[row]), down(viewers.z[row]) - 14]);
  }
}

/**
 * Its trail, its cones, its route and what it knows.
 * @param {Scene} scene
 */
function paintSelection({ pen, labels }) {
  const pose = poseOf(state.npc);
  if (!pose) return;
  pen.beginPath();
  for (
    let ago = 0, past = poseOf(state.npc);
    past && ago < 15000;
    past = poseOf(state.npc, state.time - (ago += 100))
  ) {
    pen.lineTo(across(past.x), down(past.z));
  }
  Object.assign(pen, { strokeStyle: '#ffffff55', lineWidth: 1.5 }).setLineDash([2, 3]);
  pen.stroke();
  pen.setLineDash([]);
  for (const [kind, colour, ...numbers] of currentMind()?.strokes ?? []) {
    const [a, b, c, d] = numbers;
    Object.assign(pen, { strokeStyle: colour, fillStyle: `${colour}14`, lineWidth: 1.5 }).beginPath();
    if (kind === 'cone') {
      if (b < 6.28) pen.moveTo(across(pose.x), down(pose.z));
      pen.arc(across(pose.x), down(pose.z), a * state.scale, pose.angle - b / 2, pose.angle + b / 2);
      pen.closePath();
      Object.assign(pen, { strokeStyle: `${colour}55`, lineWidth: 1 });
      // A wide one would tint the whole map.
      if (b < 4 || a < 10) pen.fill();
    } else if (kind === 'line' || kind === 'ray') {
      if (kind === 'ray') pen.moveTo(across(pose.x), down(pose.z));
      for (let at = 0; at < numbers.length; at += 2) pen.lineTo(across(numbers[at]), down(numbers[at + 1]));
    } else if (kind === 'ball') {
      circle(pen, a, c, Math.max(4, d * state.scale));
    } else {
      labels.push([kind.slice(1), across(a), down(c) + Math.max(4, 0.6 * state.scale) + 13, colour]);
    }
    pen.stroke();
  }
  circle(pen, pose.x, pose.z, Math.max(7, Math.min(17, 0.45 * state.scale + 5)));
  Object.assign(pen, { strokeStyle: '#fff', lineWidth: 2 }).stroke();
}

/** @param {Scene} scene */
function paintQueryMarks({ pen, targets, legend }) {
  const before = targets.length;
  for (
    let row = partition(0, asked.count, (row) => asked.time[row] < state.time - QUERY_LINGERS);
    asked.time[row] <= state.time;
    row++
  ) {
    const npc = asked.npc[row],
      x = asked.x[row] + 14 / state.scale,
      z = asked.z[row] + 14 / state.scale;
    if (!isOnFloor(asked.y[row]) || !isInView(x, z)) continue;
    Object.assign(pen, { fillStyle: '#f7dc6f' }).fill(new Path2D(`M${across(x)} ${down(z) - 5}l5 5l-5 5l-5 -5z`));
    targets.push({
      x,
      z,
      text: () => `A position query of ${titleOf(npc)}`,
      pick: () => showQuery(npc, asked.time[row]),
    });
  }
  if (targets.length > before) legend.push(swatch('#f7dc6f', '◆ position query'));
}

/**
 * @param {number} npc
 * @param {number} time
 */
export const showQuery = (npc, time) => update({ npc, time, query: time, candidate: -1, playing: false, tab: 'map' });

/**
 * @param {Scene} scene
 * @param {import('./npcs.js').Query} query
 */
function paintCandidates({ pen, targets, labels, legend }, query) {
  const isScored = (/** @type {{dropped: string}} */ { dropped }) => !dropped || dropped === 'outscored';
  const scores = query.candidates.filter(isScored).map(({ score }) => score),
    low = Math.min(...scores),
    high = Math.max(...scores);
  const radius = Math.max(3, Math.min(8, 0.3 * state.scale));
  for (const [nth, candidate] of [...query.candidates.entries()].reverse()) {
    const [x, y, z] = candidate.position;
    if (!isOnFloor(y)) continue;
    circle(pen, x, z, isScored(candidate) ? radius : radius * 0.6);
    const share = high > low ? (candidate.score - low) / (high - low) : 1;
    Object.assign(pen, { fillStyle: isScored(candidate) ? redToGreen(share) : '#6b7585' }).fill();
    targets.push({ x, z, text: () => candidateText(candidate), pick: () => update({ candidate: nth }) });
    if (nth !== query.taken && nth !== state.candidate) continue;
    circle(pen, x, z, radius + 4);
    Object.assign(pen, { strokeStyle: '#fff', lineWidth: 2 }).stroke();
    labels.unshift([nth === query.taken ? 'taken' : 'this one', across(x), down(z) - radius - 8]);
  }
  if (scores.length) legend.push(ramp(`score ${low.toFixed(1)}`, redToGreen, high.toFixed(1)));
  legend.push(swatch('#6b7585', 'dropped'));
}

/**
 * The places that a level tool lists.
 * @param {Scene} scene
 */
function paintPlaces({ pen, labels }) {
  for (const {
    text,
    position: [x, y, z],
    bad,
  } of data.lists.flatMap(({ places }) => places)) {
    if (!isOnFloor(y)) continue;
    circle(pen, x, z, 8);
    Object.assign(pen, { fillStyle: bad ? '#e5352b' : '#2fae66', strokeStyle: '#fff', lineWidth: 2 }).fill();
    pen.stroke();
    if (state.scale > 2) labels.push([text.split(':')[0], across(x), down(z) - 14]);
  }
}

/** @param {Scene} scene */
export function paintActors(scene) {
  const query = shownQuery(),
    label = labeller(scene.pen);
  if (state.layers.zones) paintZones(scene);
  if (state.layers.anomalies) paintAnomalies(scene);
  if (state.npc >= 0) paintSelection(scene);
  if (query) paintCandidates(scene, query);
  else if (state.layers.queries && state.scale > 3) paintQueryMarks(scene);
  if (state.layers.objects) paintObjects(scene);
  paintViewers(scene);
  paintPlaces(scene);
  scene.labels.forEach((parts) => label(...parts));
}
