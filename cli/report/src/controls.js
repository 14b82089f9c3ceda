// The tabs, the list of layers and the search box.

import { COLOURINGS } from './actors.js';
import { anomalies } from './anomalies.js';
import { asked, corners, covers, data, hasRun, links, statics } from './data.js';
import { anchor, byId, make } from './dom.js';
import { HEAT_MAPS } from './heat.js';
import { PRESENCES, poseOf, titleOf, visit } from './npcs.js';
import { floors } from './scenery.js';
import { painters, state, update } from './state.js';

function setUpTabs() {
  for (const tab of hasRun ? ['map', 'charts', 'planner'] : []) {
    const button = make('button', { onclick: () => update({ tab }) }, tab[0].toUpperCase() + tab.slice(1));
    byId('tabs').append(button);
    painters.push(() => {
      button.ariaPressed = String(state.tab === tab);
      byId(tab).hidden = state.tab !== tab;
    });
  }
}

/**
 * @param {string} title
 * @param {string[]} words
 * @param {(nth: number) => void} choose
 */
function addChoice(title, words, choose, first = 0) {
  const select = make(
    'select',
    { onchange: () => choose(select.selectedIndex) },
    ...words.map((word) => make('option', {}, word)),
  );
  select.selectedIndex = first;
  if (words.length > 1) byId('layers').append(make('label', {}, title, select));
}

function setUpLayers() {
  /** @type {[string, string, number][]} */
  const layers = [
    ['network', 'Network', links.count],
    ['navmesh', 'Navmesh', corners.count],
    ['covers', 'Covers', covers.count],
    ['zones', 'Zones', data.zones.length],
    ['statics', 'Static objects', statics.count],
    ['objects', 'Objects', data.npcs.length],
    ['queries', 'Position queries', asked.count],
    ['anomalies', 'Anomalies', anomalies.length],
  ];
  // Where there is a navmesh, that shows the level better.
  state.layers.network = !corners.count || links.count > 50000;
  for (const [layer, title] of layers.filter(([, , count]) => count)) {
    const onchange = () => update({ layers: { ...state.layers, [layer]: !state.layers[layer] } });
    byId('layers').append(
      make('label', {}, make('input', { type: 'checkbox', checked: state.layers[layer], onchange }), title),
    );
  }
  const between = (/** @type {number} */ nth) => (floors[nth - 1] + floors[nth]) / 2;
  const bands =
    floors.length > 1
      ? floors.map((_, nth) => [nth ? between(nth) : -Infinity, nth + 1 < floors.length ? between(nth + 1) : Infinity])
      : [];
  addChoice('Floor', ['all', ...bands.map((_, nth) => `at ${floors[nth]} m`)], (nth) =>
    update({ floor: bands[nth - 1] ?? [-Infinity, Infinity] }),
  );
  addChoice(
    'Show',
    data.measures.map(({ name }) => name),
    (measure) => update({ measure }),
  );
  if (!hasRun) return;
  const colourings = Object.keys(COLOURINGS),
    maps = ['', ...Object.keys(HEAT_MAPS)];
  const isTeamGame = new Set(data.npcs.map(({ faction }) => faction).filter(Boolean)).size > 1;
  state.colourBy = data.npcs.length > 1000 ? 'presence' : isTeamGame ? 'faction' : 'activity';
  addChoice('Colour', colourings, (nth) => update({ colourBy: colourings[nth] }), colourings.indexOf(state.colourBy));
  addChoice(
    'Heat',
    maps.map((map) => map || 'none'),
    (nth) => update({ heat: maps[nth] }),
  );
}

function setUpSearch() {
  const box = /** @type {HTMLInputElement} */ (byId('search')),
    found = byId('found');
  box.hidden = !hasRun;
  box.oninput = box.onfocus = () => {
    const words = box.value.toLowerCase().split(' ').filter(Boolean);
    const fits = data.npcs.flatMap(({ id, name, type, faction }, npc) => {
      const pose = poseOf(npc),
        text =
          `${name} ${type} ${faction} ${pose ? `${pose.doing} ${pose.state} ${PRESENCES[pose.presence]}` : ''}`.toLowerCase();
      return words.every((word) => id.startsWith(word) || text.includes(word)) ? [{ npc, pose }] : [];
    });
    const best = fits.sort((a, b) => (b.pose?.presence ?? -1) - (a.pose?.presence ?? -1)).slice(0, 12);
    const rows = best.map(({ npc, pose }) =>
      anchor(`${titleOf(npc)} · ${pose?.doing ?? 'not there now'}`, () => (visit(npc), box.blur())),
    );
    found.replaceChildren(...rows, make('div', 'dim', `${fits.length.toLocaleString('en')} found`));
    found.hidden = !words.length;
  };
  box.onkeydown = ({ key }) => void (key === 'Enter' && found.querySelector('a')?.click());
  box.onblur = () => (found.hidden = true);
  // The box keeps the focus until the click has come.
  found.onmousedown = (event) => event.preventDefault();
}

export function setUpControls() {
  setUpTabs();
  setUpLayers();
  setUpSearch();
  /** @type {HTMLDetailsElement} */ (byId('layers')).open = innerWidth > 1100;
}
