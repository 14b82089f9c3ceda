// Sets the page up. Its address keeps the moment and the NPC, so that a link can be passed on.

import { setUpCharts } from './charts.js';
import { setUpControls } from './controls.js';
import { data, hasRun } from './data.js';
import { byId } from './dom.js';
import { fitAction, setUpMap } from './map.js';
import { npcById, visit } from './npcs.js';
import { setUpPanel } from './panel.js';
import { setUpPlanner } from './planner.js';
import { painters, state, update } from './state.js';
import { setUpTimeline } from './timeline.js';

function followAddress() {
  const given = new URLSearchParams(location.hash.slice(1)),
    npc = npcById.get(given.get('npc') ?? '');
  update({ time: Math.round(Number(given.get('t')) * 1000) || data.start });
  if (npc !== undefined) visit(npc);
}

document.title = `${data.title} · Populace`;
byId('title').textContent = data.title;
[setUpControls, setUpMap, setUpTimeline, setUpPanel, setUpCharts, setUpPlanner, fitAction, followAddress].forEach(
  (setUp) => setUp(),
);
addEventListener('hashchange', followAddress);
addEventListener('resize', () => update());

let addressTimer = 0;
painters.push(() => {
  const npc = state.npc < 0 ? '' : `&npc=${data.npcs[state.npc].id}`;
  clearTimeout(addressTimer);
  if (hasRun)
    addressTimer = setTimeout(() => history.replaceState(null, '', `#t=${(state.time / 1000).toFixed(3)}${npc}`), 300);
  document.body.dataset.ready = 'true';
});
