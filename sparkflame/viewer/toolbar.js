// The controls above the graph, and the total of what they select.

import { showSwitch } from "./controls.js";
import { byId, isServed } from "./dom.js";
import { FILTERS, NO_FILTERS, onlyTime } from "./filters.js";
import { amount, printable } from "./format.js";
import { showPickers } from "./pickers.js";
import { aboutMetric, sampleText } from "./samples.js";
import { NO_ZOOM } from "./state.js";
import { showTimeline } from "./timeline.js";
import { sparkLink } from "./workload.js";

/** @param {import("./page.js").Page} page */
export function showToolbar(page) {
  const { profile, state, selection } = page;
  /** @type {import("./controls.js").Update} */
  const update = (change) => page.update(change);
  const metrics = Object.fromEntries(Object.keys(profile.rows.values).map((name) => [name, name]));
  showSwitch("metric", metrics, selection.metric, (metric) => update({ metric }));
  /** @type {Record<string, string>} */
  const roles = profile.labels.role?.includes("driver")
    ? { executors: "executors", driver: "driver" }
    : {};
  showSwitch("role", roles, selection.role, (role) =>
    update({ ...NO_FILTERS, ...onlyTime(state), role }),
  );
  showSwitch("view", page.views, page.view, (view) => update({ view, ...NO_ZOOM }));
  page.keep("pickers", page.choice, () => showPickers(profile, selection, state, update));
  showTimeline(profile, selection, update);
  byId("clear").hidden = !FILTERS.some((name) => state[name]);
  byId("last-minute").hidden = !isServed || profile.records.sparkflame.final;
  const links = ["query", "job", "stage"].flatMap((name) => sparkLink(name, state[name]));
  const filters = page.filterNames();
  byId("filters").replaceChildren(
    filters.length ? printable(`Only ${filters.join(", ")}`) : "",
    ...links,
  );
  /** @type {HTMLInputElement} */ (byId("all")).checked = Boolean(state.all);
  /** @type {HTMLInputElement} */ (byId("search")).value = state.search ?? "";
  const { metric, total, totalBefore, beforeByStack, samplesByStack } = selection;
  byId("about").textContent = aboutMetric(profile, metric);
  const inTasks = metric === "wall" && profile.labels.stage && selection.role !== "driver";
  byId("total").textContent = beforeByStack
    ? `${amount(totalBefore, metric)} → ${amount(total - totalBefore, metric)}`
    : amount(total, metric) + (inTasks ? " of task time" : "");
  const samples = beforeByStack
    ? undefined
    : samplesByStack?.reduce((sum, count) => sum + count, 0);
  byId("samples").textContent = samples === undefined ? "" : `from ${sampleText(samples)}`;
}
