// Reads the state's filters as the command line reads its options.

import { matchingFrames } from "./pattern.js";
import { SHARED, sharedWords } from "./shared.js";

const LABELS = sharedWords("labels").filter((name) => name !== "role");
const ROLES = ["executor", "driver", "jvm"];
/** @type {Record<string, number>} */
const MICROS_IN = { ns: 1e-3, us: 1, ms: 1e3, s: 1e6, m: 6e7, min: 6e7, h: 36e8, d: 864e8 };

export const TIME_FILTERS = ["since", "until", "last"];
export const FILTERS = [...LABELS, ...TIME_FILTERS, "focus", "ignore"];
export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, undefined]));

const KNOWN_KEYS = [...FILTERS, "metric", "role", ...sharedWords("view_keys")];

/**
 * @typedef {(value: string | number | null) => boolean} LabelTest
 * @typedef {object} Filters
 * @property {string} metric
 * @property {string} role as the state gives it, or the default
 * @property {[string, LabelTest][]} labels
 * @property {boolean[]} inRange by window
 * @property {boolean} isOpenEnded whether the range reaches into windows that may still grow
 * @property {Uint8Array | null} focus by frame
 * @property {Uint8Array | null} ignore by frame
 * @property {string[]} applied each as name=value
 * @property {string[]} problems why others were not
 */

/** @param {import("./state.js").State} state */
export function onlyTime(state) {
  return Object.fromEntries(TIME_FILTERS.map((name) => [name, state[name]]));
}

/** What the report was made for. @param {import("./segment.js").Profile} profile */
export function usualView({ rows, records }) {
  /** @type {string | undefined} */
  const named = records.filters?.filters.findLast((/** @type {string} */ each) =>
    /^role=.*driver/.test(each),
  );
  const role =
    records.sparkflame.opens === "driver" ? "driver" : (named?.split("=")[1] ?? "executors");
  return { metric: Object.keys(rows.values)[0], role };
}

/** @param {string} name @param {string} text @returns {LabelTest} */
function labelTest(name, text) {
  let choices = sharedWords("text_labels").includes(name)
    ? [text]
    : text.split(",").map((each) => each.trim());
  const takesNone = choices.includes(SHARED.no_value);
  if (sharedWords("numeric_labels").includes(name)) {
    choices = choices.filter((each) => each !== SHARED.no_value).map((each) => `${whole(each)}`);
  }
  return (value) => {
    if (value === null) return takesNone;
    const own = `${value}`;
    if (name === "description") return own.includes(text);
    return (name === "tags" ? own.split(",") : [own]).some((each) => choices.includes(each));
  };
}

/** @param {string} text */
function whole(text) {
  if (!/^\d+$/.test(text)) throw new Error(`${text} is not a whole number`);
  return Number(text);
}

/** @param {string} text @param {number} now in microseconds, as the result is */
function moment(text, now) {
  if (/^\d+(\.\d*)?$/.test(text)) return Number(text) * 1e6;
  const [, length, unit] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(text) ?? [];
  if (Object.hasOwn(MICROS_IN, unit)) return now - Number(length) * MICROS_IN[unit];
  // Without a time of day, a date would be read as UTC.
  const time = /^\d{4}-\d\d-\d\d/.test(text)
    ? Date.parse(`${text}${text[10] ? "" : "T00:00"}`)
    : NaN;
  if (Number.isNaN(time)) {
    throw new Error("expected a time such as 2026-03-01T14:30:00, epoch seconds, or 10min (ago)");
  }
  return time * 1000;
}

/**
 * The driver's own samples run ahead of the tasks', so its newest windows do not count.
 * @param {import("./segment.js").Profile} profile
 * @param {boolean[]} inRange @param {number} count @param {boolean} namesRole
 */
function lastWindows({ rows, windows, labels }, inRange, count, namesRole) {
  if (!count) throw new Error("the number of last windows must be at least 1");
  let reached = 0;
  rows.window.forEach((window, row) => {
    if (inRange[window] && (namesRole || labels.role?.[rows.labels[row]] !== "driver")) {
      reached = Math.max(reached, windows.start[window]);
    }
  });
  const starts = [...new Set(windows.start.filter((_, window) => inRange[window]))];
  starts.sort((one, other) => one - other);
  const ahead = starts.filter((start) => start > reached).length;
  const [first] = starts.slice(-count - Math.min(ahead, Number(SHARED.windows_in_flight)));
  return inRange.map((isIn, window) => isIn && windows.start[window] >= first);
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./state.js").State} state
 * @returns {Filters}
 */
export function readFilters(profile, state) {
  const { windows, frames } = profile;
  /** @type {string[][]} */
  const [applied, problems] = [[], []];
  /**
   * @template T
   * @param {string} name @param {(text: string) => T} read
   * @returns {T | null}
   */
  const given = (name, read) => {
    try {
      const value = state[name] ? read(state[name]) : null;
      if (state[name] && FILTERS.includes(name)) applied.push(`${name}=${state[name]}`);
      return value;
    } catch (error) {
      problems.push(
        `${name}=${state[name]} is not applied: ${/** @type {Error} */ (error).message}.`,
      );
      return null;
    }
  };
  /** @param {string[]} choices @param {string[]} chosen */
  const among = (choices, chosen) => {
    if (!chosen.every((each) => choices.includes(each))) {
      throw new Error(`the choices are ${choices.join(", ")}`);
    }
    return chosen.join(",");
  };
  for (const name of Object.keys(state).filter((each) => !KNOWN_KEYS.includes(each))) {
    given(name, () => {
      throw new Error("there is no such filter");
    });
  }
  const metrics = Object.keys(profile.rows.values);
  const usual = usualView(profile);
  const metric = given("metric", (text) => among(metrics, [text])) ?? usual.metric;
  const role =
    given("role", (text) => (text === "executors" ? text : among(ROLES, text.split(",")))) ??
    usual.role;
  /** @type {Filters["labels"]} */
  const labels = [["role", role === "executors" ? (x) => x !== "driver" : labelTest("role", role)]];
  for (const name of LABELS) given(name, (text) => labels.push([name, labelTest(name, text)]));

  const [since, until] = ["since", "until"].map((name) =>
    given(name, (x) => moment(x, profile.now)),
  );
  const isTimed = since !== null || until !== null;
  const timed = windows.end.map(
    (end, window) => end > (since ?? 0) && windows.start[window] < (until ?? Infinity),
  );
  const last = given("last", (text) =>
    lastWindows(profile, timed, whole(text), role !== "executors"),
  );
  const inRange = last ?? (isTimed ? timed : timed.map(() => true));
  if ((last || isTimed) && windows.end.includes(0)) {
    problems.push("Samples that have no time are left out by the time filter.");
  }
  const isLocalTime = ["since", "until"].some((name) =>
    /^\d{4}-[\d-]+([T ][\d:.]+)?$/.test(state[name] ?? ""),
  );
  if (isLocalTime && profile.zone !== Intl.DateTimeFormat().resolvedOptions().timeZone) {
    problems.push(
      "A time with no offset is read in this computer's zone, which is not the timeline's.",
    );
  }
  const [focus, ignore] = ["focus", "ignore"].map((name) =>
    given(name, (text) => matchingFrames(frames, text)),
  );
  const isOpenEnded = until === null || until > profile.completeUntil;
  return { metric, role, isOpenEnded, labels, inRange, focus, ignore, applied, problems };
}
