// How many samples a figure rests on.
import { usualView } from "./filters.js";
import { printable } from "./format.js";
import { SHARED } from "./shared.js";

export const UNSAMPLED = "[unsampled]";

/**
 * Whether a figure in this metric has a count of samples worth showing.
 * @param {import("./segment.js").Profile} profile @param {string} metric
 */
export function hasCounts({ records }, metric) {
  const { counters = {}, samplers = {} } = records.coverage ?? {};
  const isOtherEvent = ["alloc", "lock"].includes(metric) && Object.keys(samplers).length > 0;
  return !["samples", "memory"].includes(metric) && !isOtherEvent && !counters.uncounted_inputs;
}

/**
 * What the metric does not measure, where a user might think that it does.
 * @param {import("./segment.js").Profile} profile @param {string} metric
 */
export function aboutMetric({ records }, metric) {
  const isOurs = metric === "memory" || Object.keys(records.coverage?.samplers ?? {}).length > 0;
  return (isOurs && SHARED[`about_${metric}`]) || "";
}

/** @param {number} count */
export function isFew(count) {
  return Math.round(count) < Number(SHARED.few_samples);
}

/** @param {number} count */
export function sampleText(count) {
  const whole = Math.round(count);
  const text = `${whole.toLocaleString("en-US")} sample${whole === 1 ? "" : "s"}`;
  return isFew(count) ? `only ${text}` : text;
}

export const WITHIN_NOISE = "within noise";

/**
 * In a comparison, says so if the function's change may be chance.
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {number} frame
 */
export function noiseNote(profile, { metric, role }, frame) {
  const judged = profile.records.comparison;
  if (!judged?.significant || frame < 0) return "";
  judged.view ??= usualView(profile);
  if (metric !== judged.view.metric || role !== judged.view.role) return "not judged for noise";
  judged.beyondNoise ??= new Set(judged.significant.map(printable));
  return judged.beyondNoise.has(profile.frames[frame]) ? "" : WITHIN_NOISE;
}
