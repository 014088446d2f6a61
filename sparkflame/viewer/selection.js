// Sums the rows that the state selects: by stack, by window, and by each picker's label.

import { hasCounts } from "./samples.js";

export const PICKED_LABELS = [
  "application",
  "query",
  "stage",
  "executor",
  "task",
  "batch",
  "source",
  "thread",
];

/**
 * @typedef {object} Selection
 * @property {string} metric
 * @property {string} role
 * @property {number} total
 * @property {(row: number) => boolean} has
 * @property {Float64Array} byStack
 * @property {Float64Array | null} samplesByStack null where samples were not counted
 * @property {Record<string, Map<string, number>>} samplesByLabel
 * @property {Float64Array | null} beforeByStack in a comparison, the earlier run's part of it
 * @property {Float64Array} byWindow ignores the time range
 * @property {Record<string, Map<string, number>>} byLabel each ignores its own picker
 * @property {Record<string, number>} labelTotals
 * @property {Map<number, Map<string, number>>} byLine by leaf frame, then by the user's line
 */

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./state.js").State} state
 * @returns {Selection}
 */
export function select(profile, state) {
  const { rows, windows, labels, flat, starts } = profile;
  const metrics = Object.keys(rows.values);
  const metric = metrics.find((name) => name === state.metric) ?? metrics[0];
  const opensOnDriver = profile.records.sparkflame.opens === "driver";
  const role = (state.role ? state.role === "driver" : opensOnDriver) ? "driver" : "executors";
  const since = Number(state.since ?? -Infinity) * 1e6;
  const until = Number(state.until ?? Infinity) * 1e6;
  const inRange = windows.start.map((start, index) => windows.end[index] > since && start < until);
  const misses = Array.from({ length: profile.labelSets }, (_, set) =>
    (labels.role?.[set] === "driver") !== (role === "driver")
      ? ["role"]
      : PICKED_LABELS.filter((name) => state[name] && `${labels[name]?.[set]}` !== state[name]),
  );

  const byStack = new Float64Array(starts.length - 1);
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
      byLine.set(leaf, lines.set(line, (lines.get(line) ?? 0) + value));
    }
  });
  const shares = {
    ...sumByLabel(profile, bySet, misses),
    samplesByStack,
    samplesByLabel: sumByLabel(profile, samplesBySet, misses).byLabel,
  };
  /** @param {number} row */
  const has = (row) => inRange[rows.window[row]] && !misses[rows.labels[row]].length;
  return { metric, role, total, has, byStack, beforeByStack, byWindow, byLine, ...shares };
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
 * @param {import("./segment.js").Profile} profile
 * @param {Float64Array} bySet
 * @param {string[][]} misses the filters that each set of labels fails
 */
function sumByLabel({ labels }, bySet, misses) {
  /** @type {Selection["byLabel"]} */
  const byLabel = {};
  /** @type {Selection["labelTotals"]} */
  const labelTotals = {};
  for (const name of PICKED_LABELS.filter((each) => labels[each])) {
    const sums = new Map();
    labelTotals[name] = 0;
    bySet.forEach((value, set) => {
      if (value && misses[set].every((missed) => missed === name)) {
        labelTotals[name] += value;
        const key = labels[name][set];
        if (key !== null) sums.set(`${key}`, (sums.get(`${key}`) ?? 0) + value);
      }
    });
    byLabel[name] = sums;
  }
  return { byLabel, labelTotals };
}

/**
 * Calls back with each selected stack that has one of the frames, and the first place that does.
 * @param {import("./segment.js").Profile} profile
 * @param {Selection} selection
 * @param {Uint8Array} wanted by frame
 * @param {(stack: number, place: number) => void} found
 */
export function findInStacks({ flat, starts }, { byStack }, wanted, found) {
  for (let stack = 0; stack < byStack.length; stack++) {
    const end = byStack[stack] ? starts[stack + 1] - 1 : 0;
    for (let place = starts[stack]; place < end; place++) {
      if (wanted[flat[place]]) {
        found(stack, place);
        break;
      }
    }
  }
}
