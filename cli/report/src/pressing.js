// Keeping a part of the page usable while it is built again and again.

import { update } from './state.js';

/**
 * Gives a function that says whether a button or the space bar is held down in `part`. A click needs its press and its
 * release on one element, so the part must stay as it is meanwhile. The page is painted again on release.
 * @param {HTMLElement} part
 */
export function watchPresses(part) {
  let isPressed = false;
  const release = () => {
    if (isPressed) update();
    isPressed = false;
  };
  part.addEventListener('pointerdown', () => (isPressed = true));
  part.addEventListener('keydown', ({ key }) => void (isPressed ||= key === ' '));
  for (const kind of ['pointerup', 'pointercancel', 'keyup', 'blur']) addEventListener(kind, release);
  // A context menu takes the release for itself.
  addEventListener('pointermove', ({ buttons }) => buttons || release());
  return () => isPressed;
}

/**
 * Replaces all that is in `part`. The keyboard's focus passes to the new element with the same text.
 * @param {HTMLElement} part
 * @param {(Node | string)[]} children
 */
export function refill(part, children) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const twins = () =>
    [...part.querySelectorAll('a, button, summary')].filter(({ textContent }) => textContent === focused?.textContent);
  const nth = focused ? twins().indexOf(focused) : -1;
  part.replaceChildren(...children);
  if (nth >= 0) /** @type {HTMLElement | undefined} */ (twins()[nth])?.focus({ preventScroll: true });
}
