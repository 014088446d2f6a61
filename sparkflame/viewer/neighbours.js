// The lists of a function's callers and callees, as `top --callers` and `--callees` give them.

import { byId, element } from "./dom.js";
import { addStack, findInStacks, sumText } from "./selection.js";

const MOST_NEIGHBOURS = 50;

/**
 * Of a recursive function, the callers of the outermost call, or the callees of the innermost.
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {number} frame
 * @param {1 | -1} step 1 for callees
 * @param {(name: string) => void} inspect
 */
export function showNeighbours(profile, selection, frame, step, inspect) {
  /** @type {Map<number, import("./selection.js").Sum>} */
  const sums = new Map();
  const wanted = Uint8Array.from(profile.frames, (_, each) => +(each === frame));
  let whole = 0;
  /** @param {number} stack @param {number} place */
  const add = (stack, place) => {
    const neighbour = profile.flat[place + step];
    const sum = sums.get(neighbour) ?? { value: 0, before: 0, samples: 0 };
    addStack(selection, sum, stack);
    sums.set(neighbour, sum);
    whole += selection.byStack[stack];
  };
  findInStacks(profile, selection.byStack, wanted, add, step > 0 ? -1 : 1);
  const ranked = [...sums].sort((one, other) => other[1].value - one[1].value);
  const rows = ranked.slice(0, MOST_NEIGHBOURS).map(([neighbour, sum]) => {
    const name = profile.frames[neighbour];
    const cell = name
      ? element("button", { className: "link", onclick: () => inspect(name) }, name)
      : step > 0
        ? "(self)"
        : "(root)";
    const figure = element("td", { className: "figure" }, sumText(selection, sum, whole));
    return element("tr", {}, figure, element("td", {}, cell));
  });
  const list = byId(step > 0 ? "callees" : "callers");
  const more = ranked.length - rows.length;
  list.replaceChildren(element("table", {}, ...rows), more ? `and ${more} more` : "");
  list.hidden = false;
}
