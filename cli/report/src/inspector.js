// The selected NPC: what it does, why, and why not something else.

import { showQuery } from './actors.js';
import { ownAnomaliesPart } from './anomalies.js';
import { data, events } from './data.js';
import { anchor, bar, clockText, fold, labelled, make } from './dom.js';
import { PRESENCES, currentMind, dossier, eventText, histories, linked, poseOf } from './npcs.js';
import { whyTaken } from './query.js';
import { state, update } from './state.js';

/** The most options that are listed as scoring over the one that runs. */
const MOST_RIVALS = 5;

/** @typedef {import('./npcs.js').Note} Note */

/**
 * What comes before the first colon, without its first `skipped` words, and what comes after.
 * @param {string} text
 */
function halves(text, skipped = 0) {
  const at = text.indexOf(': ');
  return [text.slice(0, Math.max(0, at)).split(' ').slice(skipped).join(' '), text.slice(at < 0 ? 0 : at + 2)];
}

/** @param {Note} note */
const plainRow = ({ text }) => labelled(make('span', {}, ...linked(halves(text)[0])), ...linked(halves(text)[1]));

/** @param {Note} note */
function needRow({ text }) {
  const [name, rest] = halves(text, 1),
    [urgency, ...buts] = rest.replace('urgency ', '').split(', ');
  return bar(make('span', {}, name, make('span', 'dim', ` ${buts.join(', ')}`)), urgency, Number(urgency) / 2);
}

/**
 * For each node, the place of its parent.
 * @param {Note[]} nodes
 */
function parentsOf(nodes) {
  /** @type {number[]} */
  const path = [];
  return nodes.map(({ depth }, nth) => ((path[depth] = nth), path[depth - 1] ?? -1));
}

/** @param {Note[]} nodes */
function treeRows(nodes) {
  const parents = parentsOf(nodes),
    isRunning = (/** @type {number} */ nth) => nth < 0 || nodes[nth].verdict === 'running';
  const rows = nodes.flatMap(({ depth, text, verdict }, nth) => {
    const row = make('div', `node ${verdict}`, text);
    row.style.marginLeft = `${Math.min(depth, 20) * 7}px`;
    return state.wholeTree || isRunning(parents[nth]) ? [row] : [];
  });
  const toggle = () => update({ wholeTree: !state.wholeTree });
  return nodes.length
    ? [
        ...rows,
        make('p', {}, anchor(state.wholeTree ? 'Only the running branch' : `All ${nodes.length} nodes`, toggle)),
      ]
    : [];
}

/**
 * The branches that would come before the running one, the goals that it has no plan for, and options that score more.
 * @param {Note[]} notes
 */
function whyNotRows(notes) {
  const nodes = notes.filter(({ topic }) => topic === 'node'),
    parents = parentsOf(nodes);
  const passed = nodes.flatMap((node, nth) => {
    const isPassed =
      node.verdict !== 'running' &&
      /^(\S+: )?select/.test(nodes[parents[nth]]?.text ?? '') &&
      nodes.some((later, other) => other > nth && parents[other] === parents[nth] && later.verdict === 'running');
    const condition = / (?:if|when) (.*) \(false\)$/.exec(node.text)?.[1];
    const why = condition
      ? ['needs ', make('code', {}, condition)]
      : [node.verdict === 'cooling' ? node.text : 'nothing in it can start'];
    return isPassed
      ? [labelled(node.text.startsWith('tree ') ? node.text.split(' ')[1] : firstLeaf(nodes, nth), ...why)]
      : [];
  });
  const best = notes.find(({ topic, verdict }) => topic === 'option' && verdict === 'running')?.value ?? Infinity;
  const goals = notes.filter(({ topic, verdict }) => topic === 'goal' && verdict !== 'running');
  const better = notes
    .filter(({ topic, value }) => topic === 'option' && value > best)
    .sort((a, b) => b.value - a.value);
  const nameOf = (/** @type {Note} */ { text }) => text.split(/[ :]/)[1];
  const options = better.filter((note, nth) => better.findIndex((other) => nameOf(other) === nameOf(note)) === nth);
  const rows = [...goals, ...options.slice(0, MOST_RIVALS)].map(({ text }) =>
    make('div', {}, make('span', 'dim', ...linked(halves(text, 1)[0]), ' '), ...linked(halves(text)[1])),
  );
  const rest = options.length - MOST_RIVALS;
  return [...passed, ...rows, rest > 0 && make('div', 'dim', `${rest} more options score higher too.`)];
}

/**
 * The first task or subtree in a branch.
 * @param {Note[]} nodes
 * @param {number} nth
 */
function firstLeaf(nodes, nth) {
  while (
    /^(select|sequence|parallel|random|repeat|retry|timeout|cooldown|states)\b/.test(nodes[nth].text) &&
    nodes[nth + 1]
  )
    nth++;
  return nodes[nth].text.replace(/^tree /, '').split(/ (?:if|when) /)[0];
}

/**
 * @param {Note[]} notes
 * @param {boolean} canRun Whether it is those that could be chosen now, or the others.
 */
function optionRows(notes, canRun) {
  const options = notes.flatMap((note, nth) => (note.topic === 'option' ? [{ note, nth }] : []));
  const rank = (/** @type {Note} */ { verdict }) =>
    verdict === 'running' ? 2 : Number(verdict === 'outranked' || verdict === 'waiting');
  // One that cannot be chosen now may score far more than all that can.
  const most = Math.max(1, ...options.filter(({ note }) => rank(note)).map(({ note }) => note.value));
  return options
    .filter(({ note }) => rank(note) > 0 === canRun)
    .sort((a, b) => rank(b.note) - rank(a.note) || b.note.value - a.note.value)
    .flatMap(({ note, nth }) => {
      const end = notes.findIndex(({ topic }, other) => other > nth && topic !== 'part'),
        parts = notes.slice(nth + 1, end < 0 ? undefined : end);
      const [name, rest] = halves(note.text, 1),
        why = make('span', 'dim', ' ', ...linked(rest.slice(rest.indexOf(', ') + 2).replace(/ against \d+v\d+/, '')));
      const tint = rank(note) === 2 ? '#58d68d66' : '#4d9fff55';
      const row = bar(
        make('span', {}, ...linked(name), why),
        note.value.toFixed(1),
        rank(note) && note.value / most,
        tint,
      );
      return [row, parts.length > 1 && make('div', 'parts', parts.map(({ text }) => text).join(' · '))];
    });
}

function historyRows() {
  const past = histories[state.npc]
    .filter((row) => events.time[row] <= state.time)
    .slice(-60)
    .reverse();
  return past.map((row) =>
    labelled(
      anchor(clockText(events.time[row]), () => update({ time: events.time[row] })),
      ...linked(eventText(row)),
    ),
  );
}

function positionRows() {
  const past = (dossier()?.queries ?? []).filter(({ time }) => time <= state.time),
    last = past.at(-1);
  const link = (/** @type {import('./npcs.js').Query} */ { time, preset }) =>
    anchor(`${preset} at ${clockText(time)}`, () => showQuery(state.npc, time));
  return last
    ? [
        make('p', { id: 'why' }, whyTaken(last)),
        ...past
          .slice(-4)
          .reverse()
          .map((query) => make('div', {}, 'Candidates: ', link(query))),
      ]
    : [];
}

export function npcParts() {
  const pose = poseOf(state.npc),
    mind = pose && currentMind(),
    notes = mind?.notes ?? [],
    { type, faction } = data.npcs[state.npc];
  const about = (/** @type {string[]} */ ...topics) => notes.filter(({ topic }) => topics.includes(topic));
  const isNeed = (/** @type {Note} */ { text }) => text.startsWith('need '),
    facts = new Map(about('fact').map(({ text }) => /** @type {[string, string]} */ (halves(text, 1))));
  const chips = [
    type,
    faction,
    ...(pose ? [PRESENCES[pose.presence], pose.state, pose.doing] : ['not in the world now']),
  ];
  const plan = about('goal', 'step').filter(({ topic, verdict }) => topic === 'step' || verdict === 'running');
  return [
    make('div', {}, ...[...new Set(chips)].map((chip) => chip && make('span', 'chip', chip))),
    pose &&
      make(
        'p',
        'dim',
        mind ? `Its mind as of ${clockText(mind.time)}.` : 'Nothing of its mind was kept for this moment.',
      ),
    facts.has('alertness') &&
      bar(
        `Alertness: ${facts.get('alert')}`,
        facts.get('alertness') ?? '',
        Number(facts.get('alertness')) / 100,
        '#ff9f4366',
      ),
    ownAnomaliesPart(),
    fold(
      'Now',
      about('state')
        .filter((note) => !isNeed(note))
        .map(plainRow),
    ),
    fold('Why this position', positionRows()),
    fold('Needs', about('state').filter(isNeed).map(needRow)),
    fold(
      'Plan',
      plan.map(({ text, verdict }) => make('div', `node ${verdict}`, ...linked(text))),
    ),
    fold('Options', optionRows(notes, true)),
    fold('Options that cannot run now', optionRows(notes, false), false),
    fold('Why not something else', whyNotRows(notes)),
    fold('Tree', treeRows(about('node'))),
    fold('Whom it knows of', about('contact').map(plainRow)),
    fold(
      'Facts',
      [...facts].map(([name, value]) => labelled(name, value)),
      false,
    ),
    fold('History', historyRows()),
  ];
}
