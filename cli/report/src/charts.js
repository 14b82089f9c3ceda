// Charts over the time of the run.

import { data, partition } from './data.js';
import { PALETTE, byId, clockText, make, numberText, penOf, roundUp, showTip, swatch } from './dom.js';
import { painters, state, update } from './state.js';

/** Pixels for the labels on the left. */
const AXIS = 48;

/**
 * A canvas with the run's time along it and a mark at the present. A click goes to a time.
 * @param {string} tab Where it is shown.
 * @param {(pen: CanvasRenderingContext2D, xOf: (time: number) => number, height: number) => void} paint
 * @param {(time: number, share: number) => string} describe It is told how far down the pointer is.
 */
export function timeCanvas(tab, paint, describe) {
  const canvas = make('canvas'),
    span = data.end - data.start;
  const timeOf = (/** @type {MouseEvent} */ { offsetX }) =>
    data.start + ((offsetX - AXIS) / (canvas.clientWidth - AXIS)) * span;
  canvas.onclick = (event) => update({ time: timeOf(event), playing: false });
  canvas.onpointermove = (event) => showTip(event, describe(timeOf(event), event.offsetY / (canvas.clientHeight - 18)));
  canvas.onpointerleave = (event) => showTip(event);
  painters.push(() => {
    if (state.tab !== tab) return;
    const pen = penOf(canvas),
      width = canvas.clientWidth,
      height = canvas.clientHeight - 18,
      step = roundUp((span * 70) / width);
    const xOf = (/** @type {number} */ time) => AXIS + ((time - data.start) / span) * (width - AXIS);
    paint(pen, xOf, height);
    Object.assign(pen, { fillStyle: '#97a3b4', textAlign: 'center' });
    for (let time = Math.ceil(data.start / step) * step; xOf(time) < width - 16; time += step) {
      pen.fillText(`${numberText(time / 1000)} s`, xOf(time), height + 14);
    }
    Object.assign(pen, { fillStyle: '#58d68d' }).fillRect(xOf(state.time) - 0.5, 0, 1, height);
  });
  return canvas;
}

/** @param {import('./data.js').Chart} chart */
function chartCard({ title, unit, stacked, limit, note, series }) {
  /** @type {number[][]} */
  const tops = [],
    times = data.chart_times;
  series.forEach(({ values }, nth) =>
    tops.push(values.map((value, at) => value + (stacked && nth ? tops[nth - 1][at] : 0))),
  );
  // The first frames fill the world, and would flatten all the rest.
  const peak = Math.max(1e-3, limit ?? 0, ...tops.map((values) => Math.max(...values.slice(values.length / 50)))),
    step = roundUp(peak / 4.5);
  /** @type {Parameters<typeof timeCanvas>[1]} */
  const paint = (pen, xOf, height) => {
    const yOf = (/** @type {number} */ value) => Math.max(0, height - (value / (peak * 1.1)) * height);
    for (let value = 0; value <= peak * 1.03; value += step) {
      Object.assign(pen, { fillStyle: '#ffffff14' }).fillRect(AXIS, yOf(value), pen.canvas.width, 1);
      Object.assign(pen, { fillStyle: '#97a3b4', textAlign: 'right' }).fillText(
        numberText(value),
        AXIS - 6,
        yOf(value) + 4,
      );
    }
    for (const [nth, values] of [...tops.entries()].reverse()) {
      Object.assign(pen, {
        fillStyle: PALETTE[nth],
        strokeStyle: PALETTE[nth],
        lineWidth: 1.3,
        lineJoin: 'round',
      }).beginPath();
      values.forEach((value, at) => pen.lineTo(xOf(times[at]), yOf(value)));
      if (!stacked) pen.stroke();
      [data.end, times[0]].forEach((time) => pen.lineTo(xOf(time), height));
      if (stacked) pen.fill();
    }
    if (limit === null) return;
    Object.assign(pen, { fillStyle: '#ff7b72', textAlign: 'right' }).fillRect(AXIS, yOf(limit), pen.canvas.width, 1);
    pen.fillText(unit === '%' ? 'budget' : `budget: ${numberText(limit)} ${unit}`, xOf(data.end) - 4, yOf(limit) - 4);
  };
  const describe = (/** @type {number} */ time) => {
    const at = partition(0, times.length - 1, (nth) => times[nth] < time);
    return [
      clockText(times[at]),
      ...series.map(({ name, values }) => `${name}: ${numberText(values[at])} ${unit}`),
    ].join('\n');
  };
  const legend = make('div', 'keys', ...series.map(({ name }, nth) => swatch(PALETTE[nth], name)));
  const heading = make('h3', {}, unit ? `${title} (${unit})` : title);
  return make(
    'div',
    series.length > 6 ? 'card wide' : 'card',
    heading,
    timeCanvas('charts', paint, describe),
    legend,
    make('p', 'dim', note),
  );
}

export const setUpCharts = () => byId('charts').append(...data.charts.map(chartCard));
