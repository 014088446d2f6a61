// Shows a profile in the state that the user has chosen.

import { showComparison, showCoverage, whyEmpty, whyUnfinished } from "./coverage.js";
import { byId, element, isServed, keepingPlace, showMessage, showTheme } from "./dom.js";
import { usualView } from "./filters.js";
import { FlameGraph } from "./flame.js";
import { printable } from "./format.js";
import { showFunctions } from "./functions.js";
import { showGraphs } from "./graphs.js";
import { classify, foldedPlaces, KINDS } from "./kinds.js";
import { Overview } from "./overview.js";
import { showPlans } from "./plan.js";
import { searchFrames, showSearch } from "./search.js";
import { select } from "./selection.js";
import { sharedWords } from "./shared.js";
import { NO_ZOOM, putInUrl, stateInUrl } from "./state.js";
import { showToolbar } from "./toolbar.js";
import { filterForReferrer } from "./workload.js";

export const VIEWS = {
  flame: "Flame graph",
  inverted: "Inverted",
  callers: "Callers and callees",
  functions: "Functions",
  plan: "Plan",
};

const PARTS = [
  "message",
  "upper-title",
  "graph",
  "callers",
  "lower-title",
  "lower",
  "callees",
  "table",
  "inspect",
];
const NOT_SELECTING = sharedWords("view_keys");

export class Page {
  /** @param {import("./segment.js").Profile} profile */
  constructor(profile) {
    /** @type {import("./state.js").State} */
    this.state = stateInUrl();
    if (isServed && !Object.keys(this.state).length) this.state = filterForReferrer();
    /** @type {Map<string, {key: string, value: any}>} */
    this.kept = new Map();
    this.profile = profile;
    this.isRefreshing = false;
    this.overview = new Overview(this);
    /** @param {string} name */
    this.inspect = (name) => this.update({ view: "callers", function: name, ...NO_ZOOM });
    this.upper = new FlameGraph(byId("graph"), (zoom) => this.update({ zoom }), this.inspect);
    this.lower = new FlameGraph(
      byId("lower"),
      (lowerZoom) => this.update({ lowerZoom }),
      this.inspect,
    );
    this.save({}, false);
    this.setProfile(profile);
    this.render();
  }

  /** Newer data leaves the view as it is. @param {import("./segment.js").Profile} profile */
  refresh(profile) {
    this.setProfile(profile);
    this.isRefreshing = true;
    keepingPlace(() => this.render());
    this.isRefreshing = false;
  }

  /** @param {import("./segment.js").Profile} profile */
  setProfile(profile) {
    this.profile = profile;
    this.kept.clear();
    showCoverage(profile);
    showComparison(profile);
    const legend = profile.labels.side
      ? { grew: "grew", shrank: "shrank", marker: "within noise" }
      : KINDS;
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
    // The first screen never opens or closes under the user's hand.
    const { open } = this.overview.box;
    const moves = open !== Overview.isOpenIn({ ...this.state, ...change });
    this.save({ ...(moves && { overview: open ? "1" : "0" }), ...change }, isNewEntry);
    this.render();
  }

  /** @param {import("./state.js").State} change @param {boolean} isNewEntry */
  save(change, isNewEntry) {
    this.state = { ...this.state, ...change };
    // The command line has other defaults than a report that was made for a metric or a role.
    const { metric, role } = usualView(this.profile);
    if (metric !== "wall" && "wall" in this.profile.rows.values) this.state.metric ||= metric;
    if (role !== "executors") this.state.role ||= role;
    putInUrl(this.state, isNewEntry);
  }

  /**
   * Works something out again only when the data, or the key, has changed.
   * @template T
   * @param {string} name @param {unknown[]} parts of the key @param {() => T} compute
   * @returns {T}
   */
  keep(name, parts, compute) {
    const key = JSON.stringify(parts);
    if (this.kept.get(name)?.key !== key) this.kept.set(name, { key, value: compute() });
    return this.kept.get(name)?.value;
  }

  /** The part of the state that chooses rows. */
  get choice() {
    return Object.entries(this.state).filter(
      ([name, value]) => value && !NOT_SELECTING.includes(name),
    );
  }

  get selection() {
    return this.keep("selection", this.choice, () => select(this.profile, this.state));
  }

  get classes() {
    return this.keep("classes", [], () => classify(this.profile.frames));
  }

  get skipped() {
    return this.keep("skipped", [], () => foldedPlaces(this.profile, this.classes));
  }

  get search() {
    const { profile, selection, state } = this;
    return this.keep("search", [this.choice, state.search], () =>
      searchFrames(profile, selection, this.skipped, state.search),
    );
  }

  /** Their titles, by name. */
  get views() {
    const hasPlans = this.profile.records.queries && !this.profile.labels.side;
    return Object.fromEntries(
      Object.entries(VIEWS).filter(([name]) => name !== "plan" || hasPlans),
    );
  }

  get view() {
    return Object.keys(this.views).find((name) => name === this.state.view) ?? "flame";
  }

  /** @param {string} text stays until the page changes */
  notify(text) {
    byId("notices").append(element("li", {}, printable(text)));
  }

  render() {
    const { profile, state, selection, view } = this;
    showTheme(state.theme);
    byId("notices").replaceChildren();
    for (const text of [...selection.problems, ...whyUnfinished(profile, selection)])
      this.notify(text);
    if (state.view && state.view !== view) this.notify(`This profile has no view ${state.view}.`);
    this.overview.show();
    showToolbar(this);
    const { matches } = this.search;
    const shown = this.showView(matches);
    // Hiding what is shown again would lose the focus, and the place on the page.
    for (const id of PARTS.filter((each) => !shown.includes(each))) byId(id).hidden = true;
    for (const graph of [this.upper, this.lower]) graph.scale.hidden = graph.canvas.hidden;
    if (!shown.includes("graph")) byId("detail").textContent = "";
    showSearch(this.search, shown.includes("graph"));
    if (!this.isRefreshing) byId("step").textContent = "";
  }

  /** The ids of the parts that it shows. @param {Uint8Array | null} matches */
  showView(matches) {
    const { profile, state, selection, view } = this;
    if (!selection.total)
      return showMessage(whyEmpty(profile, selection, selection.applied.length > 0));
    if (view === "functions") {
      const look = { kinds: this.classes.kinds, matches, sort: state.sort };
      showFunctions(profile, selection, look, (change) => this.update(change));
    } else if (view === "plan") {
      showPlans(profile, selection);
    } else {
      return showGraphs(this);
    }
    return ["table"];
  }

  /** Those that the report was made with, and those chosen on the page. @returns {string[]} */
  filterNames() {
    return [...(this.profile.records.filters?.filters ?? []), ...this.selection.applied];
  }

  /** Says what is shown, for a download. */
  caption() {
    const { metric, role } = this.selection;
    const zooms = [this.upper, this.lower]
      .filter((graph) => !graph.canvas.hidden && graph.zoomed)
      .map((graph) =>
        graph.describe(/** @type {import("./tree.js").TreeNode} */ (graph.zoomed)).join(" "),
      );
    const subject = byId("comparison").textContent || byId("title").textContent;
    return printable(
      [subject, `${metric} of the ${role}`, ...this.filterNames(), ...zooms]
        .filter(Boolean)
        .join(" · "),
    );
  }
}
