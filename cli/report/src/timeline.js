// The timeline: playing, scrubbing, and the events that are marked on it.

import { ANOMALY_COLOUR, anomalies, anomalyText, showAnomaly } from './anomalies.js';
import { data, events, hasRun } from './data.js';
import { byId, clockText, make, numberText, penOf, roundUp, showTip } from './dom.js';
import { eventText, histories, titleOf, visit } from './npcs.js';
import { painters, state, update } from './state.js';

const strip = /** @type {HTMLCanvasElement} */ (byId('timeline'));
/** Pixels for the names of the lanes, and for each lane. */
const GUTTER = 66,
  LANE = 13;

/** @param {string[]} kinds */
const rowsOf = (...kinds) =>
  [...events.kind.keys()].filter((row) => kinds.includes(data.words.events[events.kind[row]]));

const LANES = [
  { name: 'deaths', colour: '#ff6b81', rows: rowsOf('died') },
  { name: 'alerts', colour: '#ff9f43', rows: rowsOf('alert_changed') },
  { name: 'decisions', colour: '#4d9fff', rows: rowsOf('plan_started', 'option_chosen', 'need_chosen') },
];
const lanes = () => [
  ...LANES,
  { name: state.npc < 0 ? '' : 'this NPC', colour: '#ffffff', rows: histories[state.npc] ?? [] },
];

/** The top of the lane of anomalies, which lies below the others if they were looked for. */
const ANOMALIES_TOP = 18 + (LANES.length + 1) * LANE;

/** @param {number} time */
const pixelOf = (time) => GUTTER + ((time - data.start) / (data.end - data.start)) * (strip.clientWidth - GUTTER - 8);
/** @param {number} x */
const timeAt = (x) =>
  Math.round(data.start + ((x - GUTTER) / (strip.clientWidth - GUTTER - 8)) * (data.end - data.start));

const marks = { canvas: make('canvas'), key: '' };

/** @param {CanvasRenderingContext2D} pen */
function paintAnomalyLane(pen) {
  Object.assign(pen, { fillStyle: '#97a3b4' }).fillText('anomalies', 0, ANOMALIES_TOP + 10);
  Object.assign(pen, { fillStyle: '#ffffff0a' }).fillRect(GUTTER, ANOMALIES_TOP, pixelOf(data.end) - GUTTER, LANE - 2);
  pen.fillStyle = ANOMALY_COLOUR;
  for (const { time } of anomalies) pen.fill(new Path2D(`M${pixelOf(time)} ${ANOMALIES_TOP}l6 ${LANE - 2}h-12z`));
}

function paintMarks() {
  const width = strip.clientWidth,
    pen = penOf(marks.canvas, width, strip.clientHeight),
    span = data.end - data.start;
  lanes().forEach(({ name, colour, rows }, nth) => {
    const counts = new Uint32Array(width),
      top = 18 + nth * LANE;
    rows.forEach(
      (row) => counts[Math.floor(GUTTER + ((events.time[row] - data.start) / span) * (width - GUTTER - 8))]++,
    );
    const most = Math.max(...counts);
    Object.assign(pen, { fillStyle: '#97a3b4' }).fillText(name, 0, top + 10);
    Object.assign(pen, { fillStyle: '#ffffff0a' }).fillRect(GUTTER, top, width - GUTTER - 8, LANE - 2);
    counts.forEach((count, x) => {
      const height = (LANE - 2) * (most > 6 ? Math.max(0.15, Math.sqrt(count / most)) : 1);
      if (count) Object.assign(pen, { fillStyle: colour }).fillRect(x, top + LANE - 2 - height, 1.5, height);
    });
  });
  if (data.anomalies) paintAnomalyLane(pen);
  const step = roundUp((span * 80) / width);
  Object.assign(pen, { fillStyle: '#97a3b4', textAlign: 'center' });
  for (let time = Math.ceil(data.start / step) * step; pixelOf(time) < width - 18; time += step) {
    pen.fillText(`${numberText(time / 1000)} s`, pixelOf(time), 11);
  }
  for (const { time } of data.checks.filter(({ held }) => !held)) {
    Object.assign(pen, { fillStyle: '#ff4d40' }).fill(new Path2D(`M${pixelOf(time)} 18l-7 -11h14zm-0.5 0h1v60h-1z`));
  }
}

function paintTimeline() {
  const key = `${strip.clientWidth} ${state.npc}`,
    pen = penOf(strip);
  if (marks.key !== key) paintMarks();
  marks.key = key;
  pen.drawImage(marks.canvas, 0, 0, strip.clientWidth, strip.clientHeight);
  Object.assign(pen, { fillStyle: '#58d68d' }).fillRect(pixelOf(state.time) - 1, 13, 2, strip.clientHeight);
}

/**
 * The row of the event that the pointer is on.
 * @param {MouseEvent} event
 */
function markAt({ offsetX, offsetY }) {
  const time = timeAt(offsetX),
    slack = timeAt(offsetX + 3) - time,
    gap = (/** @type {number} */ row) => Math.abs(events.time[row] - time);
  const rows = lanes()[Math.floor((offsetY - 18) / LANE)]?.rows ?? [];
  return rows
    .filter((row) => gap(row) <= slack)
    .sort((a, b) => gap(a) - gap(b))
    .at(0);
}

/**
 * The anomaly that the pointer is on.
 * @param {MouseEvent} event
 */
function anomalyAt({ offsetX, offsetY }) {
  if (offsetY < ANOMALIES_TOP) return undefined;
  const [from, to] = [timeAt(offsetX - 6), timeAt(offsetX + 6)];
  const gap = (/** @type {{time: number}} */ { time }) => Math.abs(2 * time - from - to);
  return anomalies
    .filter(({ time }) => time >= from && time <= to)
    .sort((a, b) => gap(a) - gap(b))
    .at(0);
}

/**
 * What the tip says of the mark that the pointer is on.
 * @param {MouseEvent} event
 */
function markText(event) {
  const anomaly = anomalyAt(event);
  if (anomaly) return `${anomalyText(anomaly)}\nClick to go there.`;
  const row = markAt(event);
  if (row === undefined) return '';
  return `${clockText(events.time[row])}, ${titleOf(events.npc[row])}: ${eventText(row)}\nDouble-click to go there.`;
}

/**
 * Goes to the next or the last event of the selected NPC, or with none by a second.
 * @param {number} way
 */
function skip(way) {
  const times = (histories[state.npc] ?? []).map((row) => events.time[row]);
  const next = way > 0 ? times.find((time) => time > state.time) : times.findLast((time) => time < state.time);
  update({ time: next ?? state.time + way * 1000, playing: false });
}

const togglePlay = () =>
  update({ playing: !state.playing, query: -1, time: state.time < data.end ? state.time : data.start });

export function setUpTimeline() {
  byId('time').hidden = !hasRun;
  if (!hasRun) return;
  const play = make('button', { onclick: togglePlay, title: 'Space' });
  const onchange = () => update({ time: Number(clock.value) * 1000 });
  const clock = make('input', { id: 'clock', type: 'number', step: '0.01', ariaLabel: 'Seconds', onchange });
  const speeds = [0.25, 1, 4, 16, 64].map((speed) =>
    make('option', { value: String(speed), selected: speed === 1 }, `${speed}×`),
  );
  const speed = make(
    'select',
    { ariaLabel: 'Speed', onchange: () => update({ speed: Number(speed.value) }) },
    ...speeds,
  );
  const back = make('button', { onclick: () => skip(-1), title: 'To the last event of the selected NPC (←)' }, '‹');
  const on = make('button', { onclick: () => skip(1), title: 'To the next event of the selected NPC (→)' }, '›');
  byId('transport').append(back, play, on, speed, clock, 's');

  if (data.anomalies) strip.style.height = `${ANOMALIES_TOP + LANE + 2}px`;
  strip.onpointerdown = (event) => {
    const anomaly = anomalyAt(event);
    if (anomaly) return showAnomaly(anomaly);
    strip.setPointerCapture(event.pointerId);
    update({ time: timeAt(event.offsetX), playing: false });
  };
  strip.onpointermove = (event) => {
    const isScrubbing = strip.hasPointerCapture(event.pointerId);
    if (isScrubbing) update({ time: timeAt(event.offsetX) });
    showTip(event, isScrubbing ? '' : markText(event));
  };
  strip.onpointerleave = (event) => showTip(event);
  strip.ondblclick = (event) => {
    const row = markAt(event);
    if (row !== undefined) visit(events.npc[row], events.time[row]);
  };
  document.onkeydown = (event) => {
    const act = { ' ': togglePlay, ArrowLeft: () => skip(-1), ArrowRight: () => skip(1) }[event.key];
    if (
      !act ||
      /** @type {Element} */ (event.target).matches(
        event.key === ' ' ? 'input, select, button, summary' : 'input, select',
      )
    )
      return;
    event.preventDefault();
    act();
  };

  let last = 0;
  painters.push(paintTimeline, () => {
    const now = performance.now();
    const word = state.playing ? 'Pause' : 'Play';
    // Some browsers lose a click if the text under the pointer is replaced.
    if (play.textContent !== word) play.textContent = word;
    if (document.activeElement !== clock) clock.value = (state.time / 1000).toFixed(2);
    if (state.playing)
      update({ time: state.time + (last && now - last) * state.speed, playing: state.time < data.end });
    last = state.playing ? now : 0;
  });
}
