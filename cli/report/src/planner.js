// Planner analytics, and their export.

import { timeCanvas } from './charts.js';
import { data } from './data.js';
import { anchor, bar, byId, counted, grid, make } from './dom.js';
import { npcById, titleOf, visit } from './npcs.js';
import { update } from './state.js';

/** The most rows of a table or a chart. The export has all. */
const MOST_ROWS = 200;

/**
 * @param {string} title
 * @param {import('./dom.js').Child[]} children
 */
const card = (title, children) =>
  make(
    'div',
    'card',
    make('h3', {}, title),
    make('div', 'scroll', ...(children.length ? children : [make('p', 'dim', 'None.')])),
  );

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  make('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}

/**
 * @param {string} id
 * @param {number} seconds
 */
function npcLink(id, seconds) {
  const npc = npcById.get(id);
  return npc === undefined ? id : anchor(titleOf(npc), () => visit(npc, seconds * 1000));
}

/** @param {import('./data.js').Share[]} shares */
const shareRows = (shares) =>
  shares.map(({ name, count, share, cumulative }) =>
    bar(name, `${count} · ${(share * 100).toFixed(1)}% · ${(cumulative * 100).toFixed(0)}% so far`, cumulative),
  );

/** @param {import('./data.js').Planner[]} npcs */
function activityCard(npcs) {
  const shown = npcs
    .filter(({ active }) => active.length)
    .slice(0, MOST_ROWS)
    .sort((a, b) => a.active[0][0] - b.active[0][0]);
  const rows = shown.length;
  /** @type {Parameters<typeof timeCanvas>[1]} */
  const paint = (pen, xOf, height) =>
    shown.forEach(({ id, active }, nth) => {
      const top = (nth * height) / rows,
        thickness = Math.max(1, height / rows - 2);
      if (thickness > 9) Object.assign(pen, { fillStyle: '#97a3b4' }).fillText(id, 0, top + thickness / 2 + 4);
      pen.fillStyle = '#4d9fff';
      active.forEach(([from, to]) =>
        pen.fillRect(xOf(from * 1000), top, Math.max(1, xOf(to * 1000) - xOf(from * 1000) - 1), thickness),
      );
    });
  const describe = (/** @type {number} */ _, /** @type {number} */ share) =>
    shown.slice(Math.floor(share * rows)).map(({ type, id }) => `${type} ${id}`)[0] ?? '';
  const canvas = timeCanvas('planner', paint, describe);
  canvas.style.height = `${Math.min(260, 18 * rows + 22)}px`;
  return make('div', 'card wide', make('h3', {}, 'Who had a plan, and when'), canvas);
}

export function setUpPlanner() {
  if (!data.analytics) return;
  const { plans, lengths, npcs, failures, busiest, actions, options, unused_actions, unused_options } = data.analytics;
  const exports = make(
    'div',
    'actions',
    make('button', { onclick: () => download('planner.csv', data.csv) }, 'Export CSV'),
    make('button', { onclick: () => download('planner.json', JSON.stringify(data.analytics, null, 1)) }, 'Export JSON'),
  );
  const chips = (/** @type {string[]} */ names) => names.map((name) => make('span', 'chip', name));
  const failed = failures
    .slice(0, MOST_ROWS)
    .map((it) => [
      `${it.goal}: ${it.reason.replaceAll('_', ' ')} ${it.cause}`,
      String(it.count),
      npcLink(it.npc, it.first),
    ]);
  const each = npcs
    .slice(0, MOST_ROWS)
    .map((it) => [npcLink(it.id, it.active[0]?.[0] ?? 0), ...[it.plans, it.done, it.failed].map(String)]);
  const peaks = busiest.map(({ window, npcs, at }) => [
    window ? `${window} s` : 'one frame',
    String(npcs),
    anchor(`${at.toFixed(2)} s`, () => update({ time: at * 1000 })),
  ]);
  const ofPlans = () => [
    activityCard(npcs),
    card(
      'Plan lengths',
      lengths.map((it) => bar(counted(it.steps, 'step'), String(it.plans), it.plans / plans)),
    ),
    card('The most NPCs planning within a window', [grid(['Window', 'NPCs', 'Ending at'], peaks)]),
    card('Plans for each NPC', [grid(['NPC', 'Plans', 'Done', 'Failed'], each)]),
    card('Failed plans', failed.length ? [grid(['Goal and reason', 'Times', 'First'], failed)] : []),
    card('Actions, with their cumulative share', shareRows(actions)),
  ];
  byId('planner').append(
    make(
      'div',
      'card wide',
      exports,
      make(
        'h2',
        {},
        npcs.length ? `${counted(plans, 'plan')}, by ${counted(npcs.length, 'NPC')}` : 'No NPC planned in this run',
      ),
    ),
    ...(npcs.length ? ofPlans() : []),
    card('Actions that were never used', chips(unused_actions)),
    card('Options, with their cumulative share', shareRows(options)),
    card('Options that were never chosen', chips(unused_options)),
  );
}
