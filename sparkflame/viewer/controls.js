// Rows of buttons, of which one is chosen.

import { byId, element } from "./dom.js";

/** @typedef {(change: import("./state.js").State) => void} Update */

/**
 * @param {string} id also the key in the state
 * @param {Record<string, string>} choices labels by value
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function showSwitch(id, choices, chosen, choose) {
  const hadFocus = byId(id).contains(document.activeElement);
  const buttons = Object.entries(choices).map(([value, label]) =>
    element(
      "button",
      { value, ariaPressed: `${value === chosen}`, onclick: () => choose(value) },
      label,
    ),
  );
  byId(id).replaceChildren(...(buttons.length > 1 ? buttons : []));
  if (hadFocus) buttons.find((button) => button.value === chosen)?.focus();
}
