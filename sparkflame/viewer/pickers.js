// One searchable list for each label, whose entries add up to the whole.

import { byId, element } from "./dom.js";
import { printable } from "./format.js";
import { sampleText } from "./samples.js";
import { sumByLabel, sumText } from "./selection.js";
import { SHARED } from "./shared.js";
import { aboutLabel } from "./workload.js";

const PICKED = [
  "application",
  "query",
  "job",
  "stage",
  "executor",
  "task",
  "batch",
  "source",
  "thread",
];
const MOST_CHOICES = 300;

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {import("./state.js").State} state
 * @param {import("./controls.js").Update} update
 */
export function showPickers(profile, selection, state, update) {
  const focused = document.activeElement?.closest(".picker")?.id;
  const hasStages = selection.bySet.some(
    (value, set) =>
      value && !selection.misses[set].length && (profile.labels.stage?.[set] ?? null) !== null,
  );
  const pickers = PICKED.flatMap((name) => {
    const column = profile.labels[name];
    const sums = sumByLabel(
      profile,
      selection,
      [name],
      (set) => `${column?.[set] ?? SHARED.no_value}`,
    );
    const named = sums.filter(({ key }) => key !== SHARED.no_value).length;
    const needsTwo = ["application", "thread"].includes(name) || selection.role === "driver";
    const hasChoice = named > +needsTwo && !(name === "thread" && hasStages);
    // With no task to pick, its one entry says why.
    if (!state[name] && !hasChoice && !(name === "task" && hasStages)) return [];
    const every = named ? `Every ${name} (${named})` : `Every ${name}`;
    const title = state[name] ? `${name} ${state[name]}` : every;
    const summary = element(
      "summary",
      { className: state[name] ? "chosen" : "", title },
      printable(title),
    );
    const picker = element("details", { id: `pick-${name}`, className: "picker" }, summary);
    /** @param {string | undefined} value */
    const choose = (value) => {
      picker.open = false;
      summary.focus();
      update({ [name]: value });
    };
    picker.ontoggle = () => {
      if (!picker.open) return;
      closePickers(picker);
      const panel = choicesPanel(selection, name, sums, aboutLabel(profile, name), choose);
      picker.replaceChildren(summary, panel);
      panel.querySelector("input")?.focus();
    };
    picker.onkeydown = (event) => moveInPicker(picker, event);
    return [picker];
  });
  byId("pickers").replaceChildren(...pickers);
  pickers
    .find((picker) => picker.id === focused)
    ?.querySelector("summary")
    ?.focus();
}

/** @param {Element | null} except */
export function closePickers(except) {
  for (const picker of byId("pickers").querySelectorAll("details")) {
    if (picker !== except) picker.open = false;
  }
}

/** @param {HTMLDetailsElement} picker @param {KeyboardEvent} event */
function moveInPicker(picker, event) {
  if (!picker.open) return;
  event.stopPropagation();
  /** @type {HTMLElement[]} */
  const stops = [...picker.querySelectorAll("input"), ...picker.querySelectorAll("button")];
  const index = stops.indexOf(/** @type {HTMLElement} */ (event.target));
  if (event.key === "Escape") {
    picker.open = false;
    picker.querySelector("summary")?.focus();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    stops[index + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  } else if (event.key === "Enter" && index === 0) {
    stops[1]?.click();
  } else {
    return;
  }
  event.preventDefault();
}

/**
 * @param {import("./selection.js").Selection} selection
 * @param {string} name
 * @param {ReturnType<typeof sumByLabel>} sums
 * @param {(set: number) => string} about
 * @param {(value: string | undefined) => void} choose
 */
function choicesPanel(selection, name, sums, about, choose) {
  const whole = sums.reduce((sum, { value }) => sum + value, 0);
  const absent = name === "task" ? "tasks too short to be told apart, or no task" : `no ${name}`;
  const entries = sums.map((sum) => {
    const note = sum.key === SHARED.no_value ? absent : about(sum.set);
    return { ...sum, title: printable(`${name} ${sum.key}`), note: printable(note) };
  });
  /** @param {string} title @param {import("./selection.js").Sum} sum @param {string} note */
  const textOf = (title, sum, note) => {
    const samples = selection.samplesByStack && !selection.beforeByStack && sampleText(sum.samples);
    return [title, sumText(selection, sum, whole), samples, note].filter(Boolean).join(" · ");
  };
  const search = element("input", {
    type: "search",
    placeholder: `Find a ${name}`,
    ariaLabel: `Find a ${name}`,
  });
  const list = element("ul");
  const fill = () => {
    const words = search.value.toLowerCase().split(" ");
    const found = entries.filter(({ title, note }) =>
      words.every((word) => `${title} ${note}`.toLowerCase().includes(word)),
    );
    const items = found.slice(0, MOST_CHOICES).map((entry) => {
      const properties = { value: entry.key, onclick: () => choose(entry.key) };
      return element(
        "li",
        {},
        element("button", properties, textOf(entry.title, entry, entry.note)),
      );
    });
    const rest = found.slice(MOST_CHOICES);
    if (rest.length) {
      const sum = rest.reduce(
        (all, each) => ({
          value: all.value + each.value,
          before: all.before + each.before,
          samples: all.samples + each.samples,
        }),
        { value: 0, before: 0, samples: 0 },
      );
      items.push(element("li", {}, textOf(`${rest.length} others`, sum, "search to find one")));
    }
    const every = element(
      "li",
      {},
      element("button", { onclick: () => choose(undefined) }, `Every ${name}`),
    );
    list.replaceChildren(
      ...(search.value ? [] : [every]),
      ...items,
      found.length ? "" : "Nothing matches.",
    );
  };
  search.oninput = fill;
  fill();
  return element("div", { className: "choices" }, search, list);
}
