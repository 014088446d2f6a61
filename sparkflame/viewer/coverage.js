// Says what the profile is of, what it lacks, and why it may be empty.

import { byId, element } from "./dom.js";
import { amount, percent, printable } from "./format.js";

const EXECUTORS_NAMED = 10;
const WORTH_SAYING = 50_000;
const LOSSES = {
  truncated_us: "ends in [truncated]",
  coarsened_us: "lost its task label to keep the profile small",
  python_missing_us: "of waiting for Python has no Python frames",
};

/** @param {import("./segment.js").Profile} profile */
export function showCoverage({ records, labels }) {
  const { executors = {}, samplers = {}, counters = {}, notes = [] } = records.coverage ?? {};
  const header = records.sparkflame;
  const applications = [...new Set(labels.application ?? [header.application])].filter(Boolean);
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
    header.final === false && "still running",
  ]
    .filter(Boolean)
    .join(" · ");

  const gaps = [];
  for (const [status, what] of [
    ["seen", "nothing came"],
    ["lost", "the last data never came"],
  ]) {
    const names = having(status);
    const more =
      names.length > EXECUTORS_NAMED ? ` and ${names.length - EXECUTORS_NAMED} more` : "";
    if (names.length)
      gaps.push(`${what} from executors ${names.slice(0, EXECUTORS_NAMED).join(", ")}${more}`);
  }
  for (const [counter, what] of Object.entries(LOSSES)) {
    if (counters[counter] >= WORTH_SAYING)
      gaps.push(`${amount(counters[counter], "wall")} ${what}`);
  }
  byId("gaps").replaceChildren(
    ...[...gaps, ...notes].map((gap) => element("li", {}, printable(gap))),
  );
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {boolean} isFiltered
 */
export function whyEmpty({ records, labels }, { role, metric }, isFiltered) {
  if (isFiltered) return "No sample matches these filters.";
  if (labels.role?.some((each) => (each === "driver") === (role === "driver"))) {
    return `The samples have no ${metric}.`;
  }
  if (records.coverage?.counters?.dropped_us) return "The executors' data never arrived.";
  if (records.sparkflame.final === false)
    return "No task has been reported yet; a window appears a few seconds after it ends.";
  return labels.role?.includes("driver")
    ? "No task ran while this profile was taken. The driver has samples of its own."
    : "This profile has no samples: nothing ran while it was taken.";
}
