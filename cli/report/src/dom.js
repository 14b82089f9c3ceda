// Elements, canvases and colours. Text from content only ever goes into text nodes.

/** @typedef {Node | string | null | false} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, unknown> | string} properties Or else its classes.
 * @param {Child[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(
    document.createElement(tag),
    typeof properties === 'string' ? { className: properties } : properties,
  );
  element.append(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/**
 * @param {string} text
 * @param {() => void} act
 */
export function anchor(text, act) {
  return make('a', { href: '#', onclick: (/** @type {Event} */ event) => (event.preventDefault(), act()) }, text);
}

/**
 * @param {Child} label
 * @param {Child[]} values
 */
export const labelled = (label, ...values) => make('div', 'row', make('span', {}, label), make('span', {}, ...values));

/**
 * @param {Child} label
 * @param {string} value
 * @param {number} share
 */
export function bar(label, value, share, tint = '#4d9fff55') {
  const element = make('div', 'bar', make('span', {}, label), make('span', {}, value));
  element.style.cssText = `--share: ${Math.max(0, Math.min(1, share || 0)) * 100}%; --tint: ${tint}`;
  return element;
}

/**
 * @param {string[]} heads
 * @param {Child[][]} rows
 */
export function grid(heads, rows) {
  const body = rows.map((cells) => make('tr', {}, ...cells.map((cell) => make('td', {}, cell))));
  return make('table', {}, make('tr', {}, ...heads.map((head) => make('th', {}, head))), ...body);
}

/** @type {Map<string, HTMLDetailsElement>} The latest part with each title. */
const folds = new Map();

/**
 * A part of the panel that stays folded or unfolded from one painting to the next. With nothing in it, it is left out.
 * @param {string} title
 * @param {Child[]} children
 */
export function fold(title, children, open = true) {
  if (!children.some(Boolean)) return null;
  const element = make('details', { open: folds.get(title)?.open ?? open }, make('summary', {}, title), ...children);
  element.dataset.part = title;
  folds.set(title, element);
  return element;
}

/**
 * @param {string} colour
 * @param {string} text
 */
export function swatch(colour, text) {
  const box = make('span', 'swatch');
  box.style.background = colour;
  return make('span', {}, box, text);
}

/**
 * @param {string} low
 * @param {(share: number) => string} colourOf
 * @param {string} high
 */
export function ramp(low, colourOf, high) {
  const box = make('span', 'ramp');
  box.style.background = `linear-gradient(90deg, ${[0, 0.25, 0.5, 0.75, 1].map((share) => colourOf(share)).join()})`;
  return make('span', {}, low, box, high);
}

/**
 * Clears a canvas, and gives it as many pixels as it covers. Drawing on it is then in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function penOf(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const [across, down] = [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '11px system-ui, sans-serif';
  return pen;
}

/**
 * Shows `text` by the pointer, or with none hides it.
 * @param {MouseEvent} event
 */
export function showTip(event, text = '') {
  const tip = Object.assign(byId('tip'), { textContent: text, hidden: !text });
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${event.clientY + tip.offsetHeight + 20 > innerHeight ? event.clientY - tip.offsetHeight - 10 : event.clientY + 14}px`;
}

export const PALETTE = [
  '#4d9fff',
  '#ff9f43',
  '#58d68d',
  '#ff6b81',
  '#c39bff',
  '#f7dc6f',
  '#48dbd0',
  '#ff9ff3',
  '#b5d455',
  '#c9a27e',
  '#9fb4ff',
  '#d0d7e2',
];

/**
 * From red through yellow to green. It also grows lighter, for those who cannot tell the two apart.
 * @param {number} share
 * @param {number} strength Less than 1 for a ground that other things are drawn on.
 */
export const redToGreen = (share, strength = 1) =>
  `hsl(${Math.round(share * 130)} ${68 * strength}% ${(46 + share * 16) * strength}%)`;

/** @param {number} time */
export const clockText = (time) => `${(time / 1000).toFixed(2)} s`;

/** @param {number} value */
export const numberText = (value) =>
  value.toLocaleString('en', Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} value */
export const signed = (value) => `${value < 0 ? '−' : '+'}${Math.abs(value).toFixed(1)}`;

/**
 * The least of 1, 2 or 5 times a power of ten that is at least `value`.
 * @param {number} value
 */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}
