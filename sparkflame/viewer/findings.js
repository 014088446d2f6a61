// Shows what `sparkflame explain` found, or how to get it.

import { byId, element } from "./dom.js";
import { amount, percent, printable } from "./format.js";
import { asPlainText } from "./pattern.js";

const SMALLEST_PART = 0.005;

/**
 * @typedef {object} Explanation
 * @property {{kind: string, share: number, of: string, advice: string, evidence: {summary: string,
 *   source?: string, saving_ms?: number, stage?: number, function?: string, cause?: string,
 *   role?: string}}[]} findings
 * @property {{part: string, time: number, share: number}[]} elapsed
 * @property {{what: string, name: string, source: string | null, share: number}[]} costliest
 * @property {{category: string, share: number}[]} categories
 * @property {string[]} notes
 * @typedef {{absent: string, location: string | null}} Absence
 */

/** @param {string | null | undefined} source */
function at(source) {
  return source ? `, at ${printable(source)}` : "";
}

/** @param {number | undefined} millis */
function gain(millis) {
  return millis ? ` That could save about ${(millis / 1000).toFixed(1)} s.` : "";
}

/** @param {string} text */
function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** @param {Explanation["findings"][0]} finding @param {import("./controls.js").Update} show */
function findingItem({ kind, share, of, evidence, advice }, show) {
  const isDrivers = kind === "driver-bound" || "thread" in evidence || evidence.role === "driver";
  const onclick = () =>
    show({
      role: isDrivers ? "driver" : undefined,
      ...(evidence.cause === "python" && { metric: "memory" }),
      stage: evidence.stage?.toString(),
      search: evidence.function ? `^${asPlainText(evidence.function)}$` : undefined,
    });
  return element(
    "li",
    {},
    element("strong", {}, `${kind}: ${percent(share, 1)} of ${of}${at(evidence.source)}. `),
    `${printable(evidence.summary)} `,
    element("button", { onclick, className: "link" }, "Show its graph"),
    element("div", { className: "advice" }, `Try: ${advice}${gain(evidence.saving_ms)}`),
  );
}

/** @param {Explanation["elapsed"]} elapsed @param {import("./controls.js").Update} show */
function elapsedParts(elapsed, show) {
  const shown = elapsed.filter(({ share }) => share >= SMALLEST_PART);
  const bar = element("div", { className: "elapsed" });
  const keys = shown.map(({ part, time, share }) => {
    const isStages = part.startsWith("stages");
    const colour = isStages
      ? part.includes("idle")
        ? "native"
        : "generated"
      : part.includes("driver")
        ? "spark"
        : "marker";
    const piece = bar.appendChild(element("span", { title: part }));
    piece.style.cssText = `flex: ${share}; background: var(--${colour})`;
    const onclick = () => show({ role: isStages ? undefined : "driver" });
    const key = element(
      "button",
      { onclick, className: "key" },
      `${part} ${amount(1000 * time, "wall")}`,
    );
    key.style.setProperty("--kind", `var(--${colour})`);
    return key;
  });
  const whole = 1000 * elapsed.reduce((sum, { time }) => sum + time, 0);
  const title = element("strong", {}, `Elapsed: ${amount(whole, "wall")}`);
  return shown.length ? [bar, element("p", { className: "bar" }, title, ...keys)] : [];
}

/**
 * @param {Explanation | Absence} explanation
 * @param {import("./controls.js").Update} show
 */
export function showFindings(explanation, show) {
  if ("absent" in explanation) {
    const command = `sparkflame explain ${shellWord(explanation.location ?? location.href.replace(/[?#].*/, ""))}`;
    const why = `No findings here: ${explanation.absent}. To get them, run `;
    byId("findings").replaceChildren(element("p", {}, why, element("code", {}, command)));
    return;
  }
  const { findings, categories, notes, elapsed, costliest } = explanation;
  const shown = categories.filter(({ share }) => share >= SMALLEST_PART);
  const parts = shown.map(({ category, share }) => `${printable(category)} ${percent(share, 1)}`);
  const rest = 1 - shown.reduce((sum, { share }) => sum + share, 0);
  if (shown.length < categories.length) parts.push(`the rest ${percent(rest, 1)}`);
  const hottest = costliest.map(
    ({ what, name, source, share }) =>
      `${what}: ${printable(name)}${at(source)}, ${percent(share, 1)}`,
  );
  const quiet = { className: "quiet" };
  byId("findings").replaceChildren(
    element("ol", {}, ...findings.map((finding) => findingItem(finding, show))),
    ...notes.map((note) => element("p", {}, note)),
    ...elapsedParts(elapsed, show),
    element("p", quiet, hottest.length ? `The most expensive ${hottest.join(" · ")}` : ""),
    element("p", quiet, parts.length ? `Where the time went: ${parts.join(" · ")}` : ""),
  );
}
