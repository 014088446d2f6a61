// How many samples a figure rests on.
import { SHARED } from "./shared.js";

export const UNSAMPLED = "[unsampled]";

/**
 * Whether a figure in this metric has a count of samples worth showing.
 * @param {import("./segment.js").Profile} profile @param {string} metric
 */
export function hasCounts({ records }, metric) {
  const { counters = {}, samplers = {} } = records.coverage ?? {};
  const isOtherEvent = ["alloc", "lock"].includes(metric) && Object.keys(samplers).length > 0;
  return metric !== "samples" && !isOtherEvent && !counters.uncounted_inputs;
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
