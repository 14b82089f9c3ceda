// A position query in words: why one place won, and why others were dropped.

import { data } from './data.js';
import { anchor, bar, fold, grid, labelled, make, signed } from './dom.js';
import { HEIGHTS } from './scenery.js';
import { state, update } from './state.js';

/** @typedef {import('./npcs.js').Candidate} Candidate */

/** @type {Record<string, string>} */
const DROPPED = {
  kind: 'is the wrong kind of position',
  reach: 'is too far from the NPC, or too near',
  range: 'is too near to the target, or too far',
  behind: 'is behind the target',
  exposed: 'does not protect against the target',
  taken: 'is held by another',
  ally: 'is too near to an ally',
  hazard: 'lies in or beyond a hazard',
  zone: 'is outside its zone',
  searched: 'has been searched',
  no_route: 'has no short enough way to it',
  no_sight: 'has no sight of the target',
  past_target: 'can be reached only past the target',
  outscored: 'scored too low to have its path tested',
  straight: 'lies too straight toward the target',
};

/** @param {Candidate} candidate */
const termsOf = ({ terms }) =>
  terms.flatMap((term, nth) => (term ? [`${data.words.terms[nth]} ${signed(term)}`] : [])).join(', ');

/** @param {Candidate} candidate */
const placeOf = ({ height, position: [x, , z] }) =>
  `${HEIGHTS[height]} ${height ? 'cover' : 'ground'} at ${x.toFixed(1)}, ${z.toFixed(1)}`;

/** @param {Candidate} candidate */
export function candidateText(candidate) {
  const fate = candidate.dropped ? `Dropped: it ${DROPPED[candidate.dropped] ?? candidate.dropped}.` : 'Kept.';
  return `The ${placeOf(candidate)}\n${fate}\nScore ${candidate.score.toFixed(1)}: ${termsOf(candidate)}`;
}

/** @param {import('./npcs.js').Query} query */
export function whyTaken({ preset, taken, candidates }) {
  const own = candidates[taken],
    count = `${candidates.length} candidates of the query ${preset}`;
  if (!own)
    return candidates[0]?.dropped === ''
      ? `It got none of the ${count}: others had them first, or it moved on.`
      : `All ${count} were dropped.`;
  const rank = taken ? `number ${taken + 1} of ${count}; others got the better ones first` : `the best of ${count}`;
  const rival = candidates.slice(taken + 1).find(({ dropped }) => !dropped || dropped === 'outscored');
  const leads = own.terms.map((term, nth) => term - (rival?.terms[nth] ?? 0)),
    lead = data.words.terms[leads.indexOf(Math.max(...leads))];
  const versus = !rival
    ? 'No other was left.'
    : `The next scored ${signed(rival.score)}${own.score > rival.score ? `, and lost most on ${lead}` : ''}.`;
  return `It took the ${placeOf(own)}, ${rank}. That scored ${signed(own.score)}: ${termsOf(own)}. ${versus}`;
}

/** @param {import('./npcs.js').Query} query */
export function queryParts(query) {
  const { candidates } = query,
    chosen = candidates[state.candidate];
  const reasons = [
    ...Map.groupBy(
      candidates.filter(({ dropped }) => dropped),
      ({ dropped }) => dropped,
    ),
  ].sort((a, b) => b[1].length - a[1].length);
  const row = (/** @type {Candidate} */ it, /** @type {number} */ nth) => [
    anchor(placeOf(it), () => update({ candidate: nth })),
    it.score.toFixed(1),
    nth === query.taken ? 'taken' : it.dropped.replaceAll('_', ' ') || 'kept',
  ];
  return [
    make('p', { id: 'why' }, whyTaken(query)),
    fold(
      'This candidate',
      chosen
        ? [
            make('p', {}, candidateText(chosen).split('\n', 2).join('. ')),
            ...chosen.terms.map((term, nth) => term !== 0 && labelled(signed(term), data.words.terms[nth])),
          ]
        : [],
    ),
    fold('The best', candidates.length ? [grid(['Position', 'Score', ''], candidates.slice(0, 8).map(row))] : []),
    fold(
      'Why others were dropped',
      reasons.map(([word, all]) =>
        bar(`It ${DROPPED[word] ?? word}`, String(all.length), all.length / candidates.length),
      ),
    ),
  ];
}
