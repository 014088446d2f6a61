// Shows what `sparkflame explain` found. Only a page that Python wrote has it.

import { byId, element } from "./dom.js";
import { amount, percent, printable } from "./format.js";

const SMALLEST_CATEGORY = 0.005;

/**
 * @typedef {object} Explanation
 * @property {{kind: string, share: number, of: string, advice: string,
 *   evidence: {summary: string, source?: string, saving_ms?: number}}[]} findings
 * @property {{part: string, time: number}[]} [elapsed]
 * @property {{what: string, name: string, source: string | null, share: number}[]} [costliest]
 * @property {{category: string, share: number}[]} categories
 * @property {string[]} notes
 */

/** @param {string | null | undefined} source */
function at(source) {
  return source ? `, at ${printable(source)}` : "";
}

/** @param {number | undefined} millis */
function gain(millis) {
  return millis ? ` That could save about ${(millis / 1000).toFixed(1)} s.` : "";
}

/** @param {Explanation | undefined} explanation */
export function showFindings(explanation) {
  byId("findings").hidden = !explanation?.categories.length && !explanation?.findings.length;
  if (!explanation) return;
  const { findings, categories, notes, elapsed = [], costliest = [] } = explanation;
  const items = findings.map(({ kind, share, of, evidence, advice }) =>
    element(
      "li",
      {},
      element("strong", {}, `${kind}: ${percent(share, 1)} of ${of}${at(evidence.source)}. `),
      printable(evidence.summary),
      element("div", { className: "advice" }, `Try: ${advice}${gain(evidence.saving_ms)}`),
    ),
  );
  const shown = categories.filter(({ share }) => share >= SMALLEST_CATEGORY);
  const parts = shown.map(({ category, share }) => `${printable(category)} ${percent(share, 1)}`);
  const rest = 1 - shown.reduce((sum, { share }) => sum + share, 0);
  if (shown.length < categories.length) parts.push(`the rest ${percent(rest, 1)}`);
  const spans = elapsed.map(({ part, time }) => `${part} ${amount(1000 * time, "wall")}`);
  const hottest = costliest.map(
    ({ what, name, source, share }) =>
      `${what}: ${printable(name)}${at(source)}, ${percent(share, 1)}`,
  );
  byId("findings").replaceChildren(
    element("summary", {}, `Findings in the whole profile (${findings.length})`),
    element("p", {}, spans.length ? `Elapsed: ${spans.join(" · ")}` : ""),
    element("p", {}, hottest.length ? `The most expensive ${hottest.join(" · ")}` : ""),
    element("ol", {}, ...items),
    ...notes.map((note) => element("p", {}, note)),
    element("p", {}, parts.length ? `Where the time went: ${parts.join(" · ")}` : ""),
  );
  /** @type {HTMLDetailsElement} */ (byId("findings")).open = findings.length > 0;
}
