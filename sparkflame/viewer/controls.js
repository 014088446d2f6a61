// The switches and the pickers.

import { byId, element } from "./dom.js";
import { amount, percent, printable } from "./format.js";
import { sampleText } from "./samples.js";
import { PICKED_LABELS } from "./selection.js";

const MOST_CHOICES = 300;
/** @type {Record<string, string>} */
const PLURALS = { query: "queries", stage: "stages" };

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

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {import("./state.js").State} state
 * @param {Update} update
 */
export function showPickers(profile, selection, state, update) {
  const focused = document.activeElement?.id;
  /** @type {HTMLElement[]} */
  const pickers = PICKED_LABELS.filter((name) => isWorthPicking(name, selection, state)).map(
    (name) => {
      const sums = selection.byLabel[name] ?? new Map();
      const ranked = [...sums].sort((one, other) => other[1] - one[1]).map(([value]) => value);
      const values = new Set(ranked.slice(0, MOST_CHOICES));
      if (state[name]) values.add(state[name]);
      const notes = notesOn(profile, name);
      const options = [...values].map((value) => {
        const sum = sums.get(value) ?? 0;
        const share = `${percent(sum, selection.labelTotals[name])}, ${amount(sum, selection.metric)}`;
        const samples =
          selection.samplesByStack && sampleText(selection.samplesByLabel[name]?.get(value) ?? 0);
        const text = [`${name} ${value}`, share, samples, notes.get(value)]
          .filter(Boolean)
          .join(" · ");
        return element("option", { value }, printable(text));
      });
      const all = `Every ${name} (${ranked.length > MOST_CHOICES ? `top ${MOST_CHOICES} of ` : ""}${ranked.length})`;
      const properties = {
        id: `pick-${name}`,
        ariaLabel: name,
        className: state[name] ? "chosen" : "",
      };
      const picker = element(
        "select",
        properties,
        element("option", { value: "" }, all),
        ...options,
      );
      picker.value = state[name] ?? "";
      picker.onchange = () => update({ [name]: picker.value || undefined });
      return picker;
    },
  );
  byId("pickers").replaceChildren(...pickers);
  pickers.find((picker) => picker.id === focused)?.focus();
}

/**
 * @param {string} name
 * @param {import("./selection.js").Selection} selection
 * @param {import("./state.js").State} state
 */
function isWorthPicking(name, selection, state) {
  const choices = selection.byLabel[name]?.size ?? 0;
  if (state[name]) return true;
  if (name === "thread") return choices > 1 && !selection.byLabel.stage?.size;
  return choices > (name === "application" || selection.role === "driver" ? 1 : 0);
}

/**
 * What a number stands for: a query's or a stage's description, and a task's stage.
 * @param {import("./segment.js").Profile} profile
 * @param {string} name
 */
function notesOn({ labels, records }, name) {
  const source = { query: "description", stage: "description", task: "stage", executor: "host" }[
    name
  ];
  /** @type {Map<string, string>} */
  const notes = new Map();
  labels[source ?? ""]?.forEach((note, set) => {
    const text = source === "stage" ? `stage ${note}` : `${note}`;
    if (note !== null) notes.set(`${labels[name]?.[set]}`, text.slice(0, 120));
  });
  for (const { id, description, name: site } of records[PLURALS[name]]?.entries ?? []) {
    // Adaptive execution names its stages after Spark's own plumbing.
    const text = description ?? site;
    if (!notes.has(`${id}`) && !text.startsWith("$")) notes.set(`${id}`, text.slice(0, 120));
  }
  return notes;
}
