// Shows a profile in the state that the user has chosen.

import { showPickers, showSwitch } from "./controls.js";
import { showCoverage, whyEmpty } from "./coverage.js";
import { byId, element } from "./dom.js";
import { showFindings } from "./findings.js";
import { FlameGraph } from "./flame.js";
import { amount, percent } from "./format.js";
import { showFunctions } from "./functions.js";
import { classify, foldedPlaces, KINDS } from "./kinds.js";
import { showPlans } from "./plan.js";
import { sampleText } from "./samples.js";
import { findInStacks, PICKED_LABELS, select } from "./selection.js";
import { putInUrl, stateInUrl } from "./state.js";
import { showTimeline } from "./timeline.js";
import { Tree } from "./tree.js";

export const VIEWS = {
  flame: "Flame graph",
  inverted: "Inverted",
  callers: "Callers and callees",
  functions: "Functions",
  plan: "Plan",
};

const FILTERS = [...PICKED_LABELS, "since", "until"];
export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, undefined]));
export const NO_ZOOM = { zoom: undefined, lowerZoom: undefined };

export class Page {
  /** @param {import("./segment.js").Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.state = stateInUrl();
    this.classes = classify(profile.frames);
    this.skipped = foldedPlaces(profile, this.classes);
    /** @type {Map<string, {key: string, value: any}>} */
    this.kept = new Map();
    /** @param {string} name */
    const inspect = (name) => this.update({ view: "callers", function: name, ...NO_ZOOM });
    this.upper = new FlameGraph(byId("graph"), (zoom) => this.update({ zoom }), inspect);
    this.lower = new FlameGraph(byId("lower"), (lowerZoom) => this.update({ lowerZoom }), inspect);
    showCoverage(profile);
    showFindings(profile.records.explanation);
    const legend = profile.labels.side ? { grew: "grew", shrank: "shrank" } : KINDS;
    byId("legend").replaceChildren(
      ...Object.entries(legend).map(([kind, text]) => {
        const chip = element("span", {}, text);
        chip.style.background = `var(--${kind})`;
        return chip;
      }),
    );
  }

  /** @param {import("./state.js").State} change */
  update(change, isNewEntry = true) {
    this.state = { ...this.state, ...change };
    putInUrl(this.state, isNewEntry);
    this.render();
  }

  /**
   * Works something out again only when the parts of the state that it depends on have changed.
   * @template T
   * @param {string} name @param {string[]} keys @param {() => T} compute
   * @returns {T}
   */
  keep(name, keys, compute) {
    const key = JSON.stringify(
      [...FILTERS, "metric", "role", ...keys].map((each) => this.state[each]),
    );
    if (this.kept.get(name)?.key !== key) this.kept.set(name, { key, value: compute() });
    return this.kept.get(name)?.value;
  }

  get selection() {
    return this.keep("selection", [], () => select(this.profile, this.state));
  }

  get view() {
    return Object.keys(VIEWS).find((name) => name === this.state.view) ?? "flame";
  }

  render() {
    const { state, selection } = this;
    const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
    document.documentElement.dataset.theme = state.theme ?? (prefersDark ? "dark" : "light");
    const isFiltered = FILTERS.some((name) => state[name]);
    byId("clear").hidden = !isFiltered;
    this.showControls();
    const matches = this.search();
    const parts = ["message", "upper-title", "graph", "lower-title", "lower", "table"];
    for (const id of parts) byId(id).hidden = true;
    byId("detail").textContent = "";
    if (!selection.total) {
      showMessage(whyEmpty(this.profile, selection, isFiltered));
    } else if (this.view === "functions") {
      const look = { kinds: this.classes.kinds, matches, sort: state.sort };
      showFunctions(this.profile, selection, look, (change) => this.update(change));
    } else if (this.view === "plan") {
      showPlans(this.profile, selection);
    } else {
      this.showGraphs(matches);
    }
  }

  showControls() {
    const { profile, state, selection } = this;
    /** @type {import("./controls.js").Update} */
    const update = (change) => this.update(change);
    const metrics = Object.fromEntries(
      Object.keys(profile.rows.values).map((name) => [name, name]),
    );
    showSwitch("metric", metrics, selection.metric, (metric) => update({ metric }));
    /** @type {Record<string, string>} */
    const roles = profile.labels.role?.includes("driver")
      ? { executors: "executors", driver: "driver" }
      : {};
    showSwitch("role", roles, selection.role, (role) =>
      update({ ...NO_FILTERS, ...NO_ZOOM, since: state.since, until: state.until, role }),
    );
    const hasPlans = profile.records.queries && !profile.labels.side;
    const views = Object.entries(VIEWS).filter(([name]) => name !== "plan" || hasPlans);
    showSwitch("view", Object.fromEntries(views), this.view, (view) =>
      update({ view, ...NO_ZOOM }),
    );
    this.keep("pickers", [], () => showPickers(profile, selection, state, update));
    showTimeline(profile, selection.byWindow, state, update);
    /** @type {HTMLInputElement} */ (byId("all")).checked = Boolean(state.all);
    /** @type {HTMLInputElement} */ (byId("search")).value = state.search ?? "";
    const { metric, total, beforeByStack } = selection;
    const before = beforeByStack?.reduce((sum, value) => sum + value, 0) ?? 0;
    const inTasks = metric === "wall" && selection.byLabel.stage?.size ? " of task time" : "";
    byId("total").textContent = beforeByStack
      ? `${amount(before, metric)} → ${amount(total - before, metric)}`
      : amount(total, metric) + inTasks;
    const samples = selection.samplesByStack?.reduce((sum, count) => sum + count, 0);
    byId("samples").textContent = samples === undefined ? "" : `from ${sampleText(samples)}`;
  }

  /** The frames that match the search. Its share counts folded frames too. */
  search() {
    const { profile, selection } = this;
    const text = this.state.search;
    return this.keep("search", ["search"], () => {
      byId("matched").textContent = "";
      if (!text) return null;
      const pattern = asPattern(text);
      const matches = Uint8Array.from(
        profile.frames,
        (frame) => +(frame.includes(text) || pattern.test(frame)),
      );
      let sum = 0;
      findInStacks(profile, selection, matches, (stack) => {
        sum += selection.byStack[stack];
      });
      byId("matched").textContent =
        `${amount(sum, selection.metric)} (${percent(sum, selection.total)}) matched`;
      return matches;
    });
  }

  /** @param {Uint8Array | null} matches */
  showGraphs(matches) {
    const { profile, selection, state, view } = this;
    const skipped = state.all ? null : this.skipped;
    const look = { kinds: this.classes.kinds, matches };
    /** @param {string} name @param {1 | -1} step @param {number} [frame] */
    const tree = (name, step, frame) =>
      this.keep(
        name,
        ["view", "all", "function"],
        () => new Tree(profile, selection, step, skipped, frame),
      );
    if (view !== "callers") {
      this.upper.show({
        tree: tree("upper", view === "flame" ? 1 : -1),
        zoom: state.zoom ?? "",
        ...look,
      });
      return;
    }
    const frame = profile.frames.indexOf(state.function ?? "");
    if (frame < 0 || !tree("upper", -1, frame).root.value) {
      showMessage("Choose a function: right-click a frame, or click a name under Functions.");
      return;
    }
    for (const [id, text] of [
      ["upper-title", "Callers"],
      ["lower-title", "Callees"],
    ]) {
      byId(id).textContent = `${text} of ${state.function}`;
      byId(id).hidden = false;
    }
    this.lower.show({ tree: tree("lower", 1, frame), zoom: state.lowerZoom ?? "", ...look });
    this.upper.show({ tree: tree("upper", -1, frame), zoom: state.zoom ?? "", ...look });
  }
}

/** @param {string} text */
export function showMessage(text) {
  byId("message").textContent = text;
  byId("message").hidden = false;
}

/** Half-typed patterns match as plain text only. @param {string} text */
function asPattern(text) {
  try {
    return new RegExp(text, /[A-Z]/.test(text) ? "" : "i");
  } catch {
    return /(?!)/;
  }
}
