// Says what the profile is of, what it lacks, and why it may be empty.

import { byId, element } from "./dom.js";
import { amount, clockTime, percent, printable } from "./format.js";
import { SHARED } from "./shared.js";

const IN_HEADLINE = ["gap_dropped_us", "gap_stacks_cut"];

/** @param {import("./segment.js").Profile} profile */
export function showCoverage({ records, labels }) {
  const { executors = {}, samplers = {}, counters = {}, notes = [] } = records.coverage ?? {};
  const header = records.sparkflame;
  const applications = [...new Set(labels.application)].filter(Boolean);
  const subject = applications.length > 2 ? [`${applications.length} applications`] : applications;
  const title = printable([header.name, ...subject].filter(Boolean).join(" · "));
  byId("title").textContent = title;
  document.title = title ? `${title} · sparkflame` : "sparkflame";

  /** @param {string} status */
  const having = (status) => Object.keys(executors).filter((name) => executors[name] === status);
  const seen = Object.keys(executors).length;
  const ran = [...new Set(Object.values(samplers))];
  byId("coverage").textContent = [
    seen && `${seen - having("seen").length} of ${seen} executors reported`,
    ran.length && `${amount(counters.dropped_us ?? 0, "wall")} dropped`,
    ran.length && `${counters.stacks_cut ?? 0} stacks cut`,
    ran.length && `sampler ${ran.join(", ")}`,
    counters.task_us && `cost ${percent(counters.cost_us ?? 0, counters.task_us)} of task time`,
    !counters.task_us && counters.cost_us && `cost ${amount(counters.cost_us, "cpu")}`,
    header.final === false && "not finished",
  ]
    .filter(Boolean)
    .join(" · ");

  /** @param {string} gap a status or a counter */
  const amountOf = (gap) => {
    const [names, most] = [having(gap), Number(SHARED.executors_named)];
    const more = names.length > most ? ` and ${names.length - most} more` : "";
    if (names.length) return names.slice(0, most).join(", ") + more;
    if (!gap.endsWith("_us")) return counters[gap];
    return counters[gap] >= Number(SHARED.smallest_gap_us) && amount(counters[gap], "wall");
  };
  const gaps = Object.keys(SHARED)
    .filter((name) => !IN_HEADLINE.includes(name))
    .filter((name) => name.startsWith("gap_") && amountOf(name.slice(4)))
    .map((name) => SHARED[name].replace("{}", () => amountOf(name.slice(4))));
  byId("gaps").replaceChildren(
    ...[...gaps, ...notes].map((gap) => element("li", {}, printable(gap))),
  );
}

/** @param {import("./segment.js").Profile} profile */
export function showComparison({ records, labels }) {
  if (!labels.side) return;
  const { names: [before, after] = ["before", "after"], significant } = records.comparison ?? {};
  const noise = significant
    ? "Only functions that changed beyond noise, over the whole runs, have a colour. Other metrics and roles are not judged."
    : "Without sample counts, no change can be told from noise.";
  byId("comparison").textContent = printable(
    `Before: ${before} → after: ${after}. A frame is as wide as its part of both. ${noise}`,
  );
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 */
export function whyUnfinished({ records, completeUntil, zone }, { labels, isOpenEnded }) {
  if (completeUntil === Infinity || !isOpenEnded) return [];
  const isOver = labels.some(([name, test]) => {
    /** @type {{id: number, running?: boolean, end: number}[]} */
    const entries = records[{ query: "queries", stage: "stages" }[name] ?? ""]?.entries ?? [];
    const chosen = entries.filter(({ id }) => test(id));
    return chosen.length && chosen.every(({ running, end }) => !running && end <= completeUntil);
  });
  if (isOver) return [];
  const since = completeUntil
    ? `The window from ${clockTime(completeUntil, zone, false)}`
    : "The first window";
  return [`${since} is unfinished, so these figures may lack the work since then.`];
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {boolean} isFiltered
 */
export function whyEmpty({ records, labels }, { role, metric }, isFiltered) {
  if (isFiltered) {
    const mayCome =
      records.sparkflame.final === false
        ? " yet; data comes a few seconds after its window ends"
        : "";
    return `No sample matches these filters${mayCome}.`;
  }
  if (labels.role?.some((each) => (each === "driver") === (role === "driver"))) {
    return metric === "memory" ? "No Python process grew." : `The samples have no ${metric}.`;
  }
  if (records.coverage?.counters?.dropped_us) return "The executors' data never arrived.";
  if (records.sparkflame.final === false)
    return "No task has been reported yet; a window appears a few seconds after it ends.";
  return labels.role?.includes("driver")
    ? "No task ran while this profile was taken. The driver has samples of its own."
    : "This profile has no samples: nothing ran while it was taken.";
}
