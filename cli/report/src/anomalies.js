// Anomalies: their rows in the panel, their marks on the map, and going to one.

import { data } from './data.js';
import { anchor, clockText, counted, fold, labelled, make, swatch } from './dom.js';
import { linked, titleOf, visit } from './npcs.js';
import { isOnFloor, state, update } from './state.js';
import { across, down, isInView } from './view.js';

/** @typedef {import('./data.js').Anomaly} Anomaly */

export const anomalies = data.anomalies ?? [];
export const ANOMALY_COLOUR = '#ff5cf0';
/** For how long before and after its time an anomaly's mark on the map is filled. */
const ANOMALY_LINGERS = 5000;
/** Pixels from its place to its mark, down and to the left, so that the NPC there can still be clicked. */
const ANOMALY_OFFSET = 16;
/** The most of one kind that the overview lists. */
const MOST_OF_A_KIND = 50;

/** @param {Anomaly} anomaly */
const kindOf = ({ kind }) => kind.replaceAll('_', ' ');

/** @param {Anomaly} anomaly */
export function anomalyText(anomaly) {
  const who = anomaly.npc === null ? 'It' : titleOf(anomaly.npc);
  return `Anomaly at ${clockText(anomaly.time)}: ${kindOf(anomaly)}\n${who} ${anomaly.detail}`;
}

/** @param {Anomaly} anomaly */
export function showAnomaly({ npc, time, position: [x, , z] }) {
  if (npc !== null) visit(npc, time);
  update({ time, x, z, tab: 'map', playing: false });
}

/** @param {Anomaly} anomaly */
function anomalyRow(anomaly) {
  const who = state.npc < 0 && anomaly.npc !== null ? `: ${titleOf(anomaly.npc)}` : '';
  return labelled(
    clockText(anomaly.time),
    Object.assign(
      anchor(kindOf(anomaly) + who, () => showAnomaly(anomaly)),
      { className: 'anomaly' },
    ),
    make('span', 'dim', ' ', ...linked(anomaly.detail)),
  );
}

/** The part of the overview that lists them, if they were looked for. */
export function allAnomaliesPart() {
  if (!data.anomalies) return null;
  const kinds = [...Map.groupBy(anomalies, kindOf)];
  const listed = kinds.flatMap(([, all]) => all.slice(0, MOST_OF_A_KIND)).sort((a, b) => a.time - b.time);
  const rests = kinds
    .filter(([, all]) => all.length > MOST_OF_A_KIND)
    .map(([kind, all]) =>
      make(
        'p',
        'dim',
        `The timeline and the map have ${counted(all.length - MOST_OF_A_KIND, 'more mark')} for “${kind}”.`,
      ),
    );
  return fold('Anomalies', listed.length ? [...listed.map(anomalyRow), ...rests] : ['None.']);
}

/** The part of an NPC's panel that lists its own, all through the run. */
export const ownAnomaliesPart = () =>
  fold('Its anomalies', anomalies.filter(({ npc }) => npc === state.npc).map(anomalyRow));

/** @param {import('./actors.js').Scene} scene */
export function paintAnomalies({ pen, targets, legend }) {
  const gap = (/** @type {Anomaly} */ { time }) => Math.abs(time - state.time);
  // Of several in one place, the pointer takes the first: the one that is nearest in time.
  const shown = anomalies
    .filter(({ position: [x, y, z] }) => isOnFloor(y) && isInView(x, z))
    .sort((a, b) => gap(a) - gap(b));
  const offset = ANOMALY_OFFSET / state.scale;
  for (const anomaly of shown) {
    const [x, , z] = anomaly.position;
    targets.push({ x: x - offset, z: z + offset, text: () => anomalyText(anomaly), pick: () => showAnomaly(anomaly) });
  }
  for (const anomaly of shown.reverse()) {
    const isNow = gap(anomaly) <= ANOMALY_LINGERS;
    const x = across(anomaly.position[0]) - ANOMALY_OFFSET;
    const y = down(anomaly.position[2]) + ANOMALY_OFFSET;
    const colour = isNow ? ANOMALY_COLOUR : '#a8489f';
    const sign = new Path2D(`M${x} ${y - 9}l9 15h-18z`);
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5, fillStyle: isNow ? colour : '#11151c' });
    pen.stroke(new Path2D(`M${x} ${y}l${ANOMALY_OFFSET} ${-ANOMALY_OFFSET}`));
    pen.fill(sign);
    pen.stroke(sign);
    pen.fillStyle = isNow ? '#11151c' : colour;
    pen.fill(new Path2D(`M${x - 1} ${y - 4}h2v5h-2zm0 6.5h2v2h-2z`));
  }
  if (shown.length) legend.push(swatch(ANOMALY_COLOUR, '▲ anomaly'));
}
