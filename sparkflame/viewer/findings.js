// Shows what `sparkflame explain` found. Only a page that Python wrote has it.

import { byId, element } from "./dom.js";
import { percent, printable } from "./format.js";

const SMALLEST_CATEGORY = 0.005;

/**
 * @typedef {object} Explanation
 * @property {{kind: string, share: number, of: string, advice: string,
 *   evidence: {summary: string}}[]} findings
 * @property {{category: string, share: number}[]} categories
 * @property {string[]} notes
 */

/** @param {Explanation | undefined} explanation */
export function showFindings(explanation) {
  byId("findings").hidden = !explanation?.categories.length && !explanation?.findings.length;
  if (!explanation) return;
  const { findings, categories, notes } = explanation;
  const items = findings.map(({ kind, share, of, evidence, advice }) =>
    element(
      "li",
      {},
      element("strong", {}, `${kind}: ${percent(share, 1)} of ${of}. `),
      printable(evidence.summary),
      element("div", { className: "advice" }, `Try: ${advice}`),
    ),
  );
  const shown = categories.filter(({ share }) => share >= SMALLEST_CATEGORY);
  const parts = shown.map(({ category, share }) => `${printable(category)} ${percent(share, 1)}`);
  const rest = 1 - shown.reduce((sum, { share }) => sum + share, 0);
  if (shown.length < categories.length) parts.push(`the rest ${percent(rest, 1)}`);
  byId("findings").replaceChildren(
    element("summary", {}, `Findings in the whole profile (${findings.length})`),
    element("ol", {}, ...items),
    ...notes.map((note) => element("p", {}, note)),
    element("p", {}, parts.length ? `Where the time went: ${parts.join(" · ")}` : ""),
  );
  /** @type {HTMLDetailsElement} */ (byId("findings")).open = findings.length > 0;
}
