// Sums the rows that the state selects: by stack, by window, and by set of labels.

import { readFilters } from "./filters.js";
import { amount, percent } from "./format.js";
import { hasCounts } from "./samples.js";

/**
 * @typedef {{value: number, before: number, samples: number}} Sum
 *   In a comparison, `value` is of both runs, and `before` is the earlier run's part of it.
 * @typedef {{value: number, native: number, running: number, samples: number}} LineSum
 *   The last three are of running Python only.
 * @typedef {object} Sums
 * @property {number} total
 * @property {number} totalBefore
 * @property {(row: number) => boolean} has
 * @property {Float64Array} byStack
 * @property {Float64Array | null} samplesByStack null where samples were not counted
 * @property {Float64Array | null} beforeByStack null outside a comparison
 * @property {Float64Array} byWindow ignores the time range
 * @property {Float64Array} bySet by set of labels; ignores the filters on labels
 * @property {Float64Array} samplesBySet
 * @property {string[][]} misses the filters that each set of labels fails
 * @property {Map<number, Map<string, LineSum>>} byLine by leaf frame, then by the user's line
 * @typedef {import("./filters.js").Filters & Sums} Selection
 */

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./state.js").State} state
 * @returns {Selection}
 */
export function select(profile, state) {
  const { rows, windows, labels, flat, starts } = profile;
  const filters = readFilters(profile, state);
  const { metric, inRange } = filters;
  const misses = Array.from({ length: profile.labelSets }, (_, set) =>
    filters.labels
      .filter(([name, test]) => !test(labels[name]?.[set] ?? null))
      .map(([name]) => name),
  );
  const isKept = new Float64Array(starts.length - 1).fill(1);
  if (filters.ignore)
    findInStacks(profile, isKept, filters.ignore, (stack) => isKept.fill(0, stack, stack + 1));
  const keptStacks = filters.focus ? stacksWith(profile, isKept, filters.focus) : isKept;

  const byStack = new Float64Array(isKept.length);
  const beforeByStack = labels.side ? new Float64Array(byStack.length) : null;
  const byWindow = new Float64Array(windows.start.length);
  const bySet = new Float64Array(profile.labelSets);
  /** @type {Selection["byLine"]} */
  const byLine = new Map();
  const samplesByStack = hasCounts(profile, metric) ? new Float64Array(byStack.length) : null;
  const samplesBySet = new Float64Array(profile.labelSets);
  let total = 0;
  rows.values[metric].forEach((value, row) => {
    const set = rows.labels[row];
    const stack = rows.stack[row];
    if (!keptStacks[stack]) return;
    if (!misses[set].length) byWindow[rows.window[row]] += value;
    if (!inRange[rows.window[row]]) return;
    bySet[set] += value;
    const samples = value && rows.count[row];
    samplesBySet[set] += samples;
    if (misses[set].length) return;
    total += value;
    byStack[stack] += value;
    if (samplesByStack) samplesByStack[stack] += samples;
    if (beforeByStack && labels.side[set] === "before") beforeByStack[stack] += value;
    const source = labels.source?.[set];
    if ((rows.line[row] || source) && value) {
      const leaf = flat[starts[stack + 1] - 2];
      const line = lineName(profile.frames[leaf], rows.line[row], `${source ?? ""}`);
      const lines = byLine.get(leaf) ?? new Map();
      const sum = lines.get(line) ?? { value: 0, native: 0, running: 0, samples: 0 };
      byLine.set(leaf, lines.set(line, sum));
      sum.value += value;
      if (labels.code?.[set]) {
        sum.native += labels.code[set] === "native" ? value : 0;
        sum.running += value;
        sum.samples += samples;
      }
    }
  });
  /** @param {number} row */
  const has = (row) =>
    inRange[rows.window[row]] &&
    !misses[rows.labels[row]].length &&
    keptStacks[rows.stack[row]] > 0;
  const totalBefore = beforeByStack?.reduce((sum, value) => sum + value, 0) ?? 0;
  const byStacks = { byStack, beforeByStack, samplesByStack };
  return {
    ...filters,
    ...byStacks,
    total,
    totalBefore,
    has,
    byWindow,
    byLine,
    bySet,
    samplesBySet,
    misses,
  };
}

/**
 * A number is enough for a line of the function itself.
 * @param {string} leaf @param {number} line @param {string} source
 */
function lineName(leaf, line, source) {
  const file = source.slice(0, source.lastIndexOf(":") + 1);
  return !source || (source === file + line && leaf.includes(`(${file}`)) ? `line ${line}` : source;
}

/**
 * Sums by a key of each set of labels, the largest first, as if those filters were not set.
 * @param {import("./segment.js").Profile} profile
 * @param {Selection} selection
 * @param {string[]} ignored
 * @param {(set: number) => string} keyOf
 * @returns {(Sum & {key: string, set: number})[]}
 */
export function sumByLabel({ labels }, { bySet, samplesBySet, misses }, ignored, keyOf) {
  const sums = new Map();
  bySet.forEach((value, set) => {
    if (value && misses[set].every((missed) => ignored.includes(missed))) {
      const key = keyOf(set);
      const sum = sums.get(key) ?? { key, set, value: 0, before: 0, samples: 0 };
      sum.value += value;
      sum.before += labels.side?.[set] === "before" ? value : 0;
      sum.samples += samplesBySet[set];
      sums.set(key, sum);
    }
  });
  return [...sums.values()].sort((one, other) => other.value - one.value);
}

/** @param {Selection} selection @param {Sum} sum @param {number} stack */
export function addStack({ byStack, beforeByStack, samplesByStack }, sum, stack) {
  sum.value += byStack[stack];
  if (beforeByStack) sum.before += beforeByStack[stack];
  if (samplesByStack) sum.samples += samplesByStack[stack];
}

/**
 * With its share of the whole or, in a comparison, as a change. Two runs are never added up.
 * @param {Selection} selection @param {Sum} sum @param {number} whole
 */
export function sumText({ metric, beforeByStack }, { value, before }, whole) {
  if (!beforeByStack) return `${amount(value, metric)} (${percent(value, whole)})`;
  const after = value - before;
  const change = before ? (after >= before ? "+" : "") + percent(after - before, before) : "new";
  return `${amount(before, metric)} → ${amount(after, metric)} (${change})`;
}

/**
 * Calls back with each stack that has a value and one of the frames, and the first place that does.
 * @param {import("./segment.js").Profile} profile
 * @param {Float64Array} byStack
 * @param {Uint8Array} wanted by frame
 * @param {(stack: number, place: number) => void} found
 * @param {1 | -1} step -1 looks from the leaf
 */
export function findInStacks({ flat, starts }, byStack, wanted, found, step = 1) {
  for (let stack = 0; stack < byStack.length; stack++) {
    if (!byStack[stack]) continue;
    let place = step > 0 ? starts[stack] : starts[stack + 1] - 2;
    while (flat[place] >= 0 && !wanted[flat[place]]) place += step;
    if (flat[place] >= 0) found(stack, place);
  }
}

/**
 * The values of the stacks that have one of the frames, and zero for the others.
 * @param {import("./segment.js").Profile} profile @param {Float64Array} byStack @param {Uint8Array} wanted
 */
export function stacksWith(profile, byStack, wanted) {
  const kept = new Float64Array(byStack.length);
  findInStacks(profile, byStack, wanted, (stack) => {
    kept[stack] = byStack[stack];
  });
  return kept;
}
