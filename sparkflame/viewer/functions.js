// The sortable table of functions.

import { byId, element } from "./dom.js";
import { amount, percent, printable } from "./format.js";
import { isFew, noiseNote, sampleText, UNSAMPLED } from "./samples.js";
import { SHARED } from "./shared.js";

const MOST_FUNCTIONS = 500;
const LINES_SHOWN = 3;

/**
 * Self and total by frame; a recursive function counts once in each stack.
 * @param {import("./segment.js").Profile} profile
 * @param {Float64Array} byStack
 */
function sumByFunction({ frames, flat, starts }, byStack) {
  const self = new Float64Array(frames.length);
  const total = new Float64Array(frames.length);
  const countedIn = new Int32Array(frames.length).fill(-1);
  byStack.forEach((value, stack) => {
    if (!value) return;
    const leaf = starts[stack + 1] - 2;
    self[flat[leaf]] += value;
    for (let place = starts[stack]; place <= leaf; place++) {
      if (countedIn[flat[place]] !== stack) total[flat[place]] += value;
      countedIn[flat[place]] = stack;
    }
  });
  return { self, total };
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {{kinds: string[], matches: Uint8Array | null, sort: string | undefined}} look
 * @param {import("./controls.js").Update} update
 */
export function showFunctions(profile, selection, { kinds, matches, sort = "self" }, update) {
  const { frames } = profile;
  const { metric, byStack, beforeByStack } = selection;
  const present = sumByFunction(profile, byStack);
  const sums = beforeByStack
    ? sumByFunction(
        profile,
        byStack.map((both, stack) => both - 2 * beforeByStack[stack]),
      )
    : present;
  const counts =
    selection.samplesByStack && !beforeByStack && sumByFunction(profile, selection.samplesByStack);
  const key = sort.replace("-", "");
  const column = key === "total" ? sums.total : sums.self;
  const listed = [...frames.keys()].filter(
    (frame) => present.total[frame] && (matches?.[frame] ?? 1),
  );
  listed.sort((a, b) =>
    key === "function"
      ? frames[a].localeCompare(frames[b])
      : Math.abs(column[b]) - Math.abs(column[a]) || sums.total[b] - sums.total[a],
  );
  if (sort.startsWith("-")) listed.reverse();

  const whole = beforeByStack ? selection.totalBefore : selection.total;
  /** @param {string} name */
  const heading = (name) => {
    const onclick = () => update({ sort: sort === name ? `-${name}` : name });
    const isFigure = name !== "function";
    const label = beforeByStack && isFigure ? `${name} change` : name;
    const arrow = key === name ? (sort === name ? " ▾" : " ▴") : "";
    const cell = { className: isFigure ? "figure" : "", colSpan: isFigure ? 2 : 1 };
    return element("th", cell, element("button", { onclick }, label + arrow));
  };
  /** @param {number} frame @param {"self" | "total"} kind */
  const figures = (frame, kind) => {
    const value = sums[kind][frame];
    const isCounted = counts && value && frames[frame] !== UNSAMPLED;
    const mark = isCounted && isFew(counts[kind][frame]) ? "~" : "";
    const title = isCounted ? sampleText(counts[kind][frame]) : "";
    return [mark + amount(value, metric), percent(value, whole)].map((text) =>
      element("td", { className: "figure", title }, text),
    );
  };
  const rows = listed.slice(0, MOST_FUNCTIONS).map((frame) => {
    const onclick = () => update({ view: "callers", function: frames[frame], zoom: undefined });
    const name = element("button", { onclick }, frames[frame]);
    name.style.setProperty("--kind", `var(--${kinds[frame]})`);
    const lines = [...((!beforeByStack && selection.byLine.get(frame)) || [])]
      .sort((one, other) => other[1].value - one[1].value)
      .slice(0, LINES_SHOWN)
      .map(([line, { value, native, running, samples }]) => {
        const code = isFew(samples) ? "" : `, ${Math.round((100 * native) / running)}% native`;
        return `${printable(line)} (${percent(value, present.self[frame])}${code})`;
      });
    const cells = [
      element("td", {}, name),
      element(
        "td",
        { className: "lines" },
        frames[frame] === UNSAMPLED ? SHARED.unsampled : lines.join(", "),
      ),
      element(
        "td",
        { className: "figure" },
        counts
          ? `${Math.round(counts.self[frame])} / ${Math.round(counts.total[frame])}`
          : noiseNote(profile, selection, frame),
      ),
    ];
    return element("tr", {}, ...figures(frame, "self"), ...figures(frame, "total"), ...cells);
  });
  const headings = [
    ...["self", "total", "function"].map(heading),
    element("th", {}, "hottest lines"),
    element("th", { className: "figure" }, counts ? "samples: self / total" : ""),
  ];
  const head = element("thead", {}, element("tr", {}, ...headings));
  const rest = listed.length - rows.length;
  byId("table").replaceChildren(
    element("table", {}, head, element("tbody", {}, ...rows)),
    element("p", {}, rest ? `${rest} more functions; search to find one.` : ""),
    element(
      "p",
      {},
      counts ? `~ marks a figure that rests on fewer than ${SHARED.few_samples} samples.` : "",
    ),
  );
  byId("table").hidden = false;
}
