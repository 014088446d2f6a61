// What a search matches, by the rule of --focus.

import { byId } from "./dom.js";
import { printable } from "./format.js";
import { matchingFrames } from "./pattern.js";
import { addStack, findInStacks, sumText } from "./selection.js";

/**
 * @typedef {object} Search
 * @property {Uint8Array | null} matches by frame
 * @property {string} summary its share, which counts folded frames too, or what is wrong with it
 * @property {boolean} isFound
 * @property {boolean} isFolded whether any match is among the frames that are folded away
 * @property {boolean} fitsAsText whether frames hold this very text, which matches none as a pattern
 */

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {Uint8Array} skipped
 * @param {string | undefined} text
 * @returns {Search}
 */
export function searchFrames(profile, selection, skipped, text) {
  /** @type {Search} */
  const result = { matches: null, summary: "", isFound: false, isFolded: false, fitsAsText: false };
  if (!text) return result;
  try {
    result.matches = matchingFrames(profile.frames, text);
    const sum = { value: 0, before: 0, samples: 0 };
    findInStacks(profile, selection.byStack, result.matches, (stack, place) => {
      addStack(selection, sum, stack);
      result.isFolded ||= skipped[place] > 0;
    });
    result.isFound = sum.value > 0;
    result.summary = result.isFound
      ? `${sumText(selection, sum, selection.total)} matched`
      : "No match; case counts, unless (?i) comes first";
  } catch (error) {
    result.summary = printable(/** @type {Error} */ (error).message);
  }
  result.fitsAsText =
    !result.matches?.includes(1) && profile.frames.some((frame) => frame.includes(text));
  return result;
}

/** @param {Search} search @param {boolean} hasGraph */
export function showSearch({ summary, isFound, fitsAsText }, hasGraph) {
  byId("matched").textContent = summary;
  byId("steps").hidden = !isFound || !hasGraph;
  byId("as-text").hidden = !fitsAsText;
}
