// The side panel: the run as a whole, or the selected NPC, or one of its position queries.

import { allAnomaliesPart } from './anomalies.js';
import { data, events, hasRun, partition } from './data.js';
import { anchor, byId, clockText, counted, fold, labelled, make } from './dom.js';
import { npcParts } from './inspector.js';
import { dossier, histories, poseOf, shownQuery, titleOf, visit } from './npcs.js';
import { refill, watchPresses } from './pressing.js';
import { queryParts } from './query.js';
import { painters, state, update } from './state.js';

/** @param {import('./data.js').Check} check */
function checkRow({ name, held, time, count, npc }) {
  const go = () => (npc === null ? update({ time, playing: false }) : visit(npc, time));
  const detail = held
    ? ''
    : ` It counted ${count} at ${clockText(time)}${npc === null ? '' : `: see ${titleOf(npc)}`}.`;
  return labelled(
    make('span', held ? 'good' : 'bad', held ? 'held' : 'FAILED'),
    anchor(name, go),
    make('span', 'dim', detail),
  );
}

/** @param {import('./data.js').Place} place */
function placeRow({ text, position: [x, , z], bad }) {
  const go = () => update({ x, z, scale: Math.max(state.scale, 16 / data.spot_size) });
  return make('div', {}, make('span', bad ? 'bad' : 'good', '● '), anchor(text, go));
}

function overviewParts() {
  const [failed, held] = [false, true].map((wanted) => data.checks.filter(({ held }) => held === wanted));
  return [
    make('h2', {}, data.title),
    ...data.about.map((line) => make('p', {}, line)),
    hasRun && make('p', 'dim', 'Click an NPC on the map, or search for one. Drag to pan, and scroll to zoom.'),
    fold('Expectations that failed', failed.map(checkRow)),
    allAnomaliesPart(),
    fold(`${counted(held.length, 'expectation')} held`, held.map(checkRow), held.length < 8),
    ...data.lists.map(({ title, places }) => fold(title, places.length ? places.map(placeRow) : ['None.'])),
    fold('What was left out', [
      ...data.omitted.map(({ what }) => make('p', {}, what)),
      ...[...new Set(data.omitted.map(({ flag }) => flag))]
        .filter(Boolean)
        .map((flag) =>
          make(
            'p',
            'dim',
            ...flag.split(/(--\S+ [A-Z,]*[A-Z])/).map((part, nth) => (nth % 2 ? make('code', 'flag', part) : part)),
          ),
        ),
    ]),
  ];
}

/** All that the panel depends on. It is built again only when this changes. */
function panelKey() {
  if (state.npc < 0) return '';
  const minds = dossier()?.minds,
    rows = histories[state.npc],
    pose = poseOf(state.npc);
  const mind = minds && partition(0, minds.length, (nth) => minds[nth].time <= state.time);
  const past = partition(0, rows.length, (nth) => events.time[rows[nth]] <= state.time);
  return [
    state.npc,
    mind,
    past,
    pose?.doing,
    pose?.presence,
    state.query,
    state.candidate,
    state.follows,
    state.wholeTree,
  ].join();
}

export function setUpPanel() {
  /** @type {string | null} */
  let last = null;
  const isPressed = watchPresses(byId('panel'));
  const close = () => update(state.query < 0 ? { npc: -1, follows: false } : { query: -1, candidate: -1 });
  addEventListener('keydown', ({ key }) => key === 'Escape' && close());
  painters.push(() => {
    const key = panelKey(),
      query = shownQuery();
    if (key === last || isPressed()) return;
    last = key;
    const follow = make(
      'button',
      { ariaPressed: String(state.follows), onclick: () => update({ follows: !state.follows }) },
      'Follow',
    );
    const actions = make(
      'div',
      'actions',
      !query && follow,
      make('button', { onclick: close }, query ? 'Back' : 'Close'),
    );
    const title = () =>
      make('h2', {}, query ? `${titleOf(state.npc)}: query at ${clockText(query.time)}` : titleOf(state.npc));
    const parts = state.npc < 0 ? overviewParts() : [actions, title(), ...(query ? queryParts(query) : npcParts())];
    refill(
      byId('panel'),
      parts.flatMap((part) => (part ? [part] : [])),
    );
  });
}
