// The first screen: the findings, and then the queries and stages.

import { byId, isServed } from "./dom.js";
import { FILTERS, NO_FILTERS, onlyTime } from "./filters.js";
import { showFindings } from "./findings.js";
import { clockTime, printable } from "./format.js";
import { select } from "./selection.js";
import { NO_ZOOM } from "./state.js";
import { showWorkload } from "./workload.js";

export class Overview {
  /** @param {import("./page.js").Page} page */
  constructor(page) {
    this.page = page;
    this.box = /** @type {HTMLDetailsElement} */ (byId("overview"));
    this.findingsTitle = isServed ? "Findings are being worked out…" : "";
    this.hasFindings = false;
    /** From here to a graph. @type {import("./controls.js").Update} */
    this.goTo = (change) => {
      const rest = { role: undefined, search: undefined, view: undefined, overview: "0" };
      page.update({ ...NO_FILTERS, ...NO_ZOOM, ...onlyTime(page.state), ...rest, ...change });
      page.upper.canvas.focus({ preventScroll: true });
    };
    byId("overview-title").onclick = (event) => {
      event.preventDefault();
      page.update({ overview: this.box.open ? "0" : "1" }, false);
    };
  }

  /** A link to a part of the profile opens on its graph. @param {import("./state.js").State} state */
  static isOpenIn(state) {
    const isChosen = [...FILTERS, "view", "zoom", "search"].some((name) => state[name]);
    return state.overview ? state.overview === "1" : !isChosen;
  }

  /**
   * Earlier findings stay if newer ones cannot be had; their title says how old they are.
   * @param {import("./findings.js").Explanation | import("./findings.js").Absence | null} found
   * @param {number} upTo the moment of the newest data in them, while the job runs
   */
  setFindings(found, upTo) {
    if (!found || ("absent" in found && this.hasFindings)) return;
    showFindings(found, this.goTo);
    const { records, zone } = this.page.profile;
    const filters = records.filters?.filters.join(", ");
    const scope = filters ? `for ${filters}` : "in the whole profile";
    const time = upTo ? ` up to ${clockTime(upTo, zone, false)}` : "";
    this.hasFindings = !("absent" in found);
    this.findingsTitle =
      "absent" in found ? "No findings" : `Findings ${scope}${time} (${found.findings.length})`;
    this.show();
  }

  show() {
    const { page } = this;
    const { profile, state, choice } = page;
    const wide = { ...onlyTime(state), metric: state.metric };
    // Two runs number their stages differently.
    const hasTables =
      !profile.labels.side &&
      page.keep("workload", [wide], () => {
        const isWide = choice.every(([name]) => name in wide);
        return showWorkload(profile, isWide ? page.selection : select(profile, wide), this.goTo);
      });
    const title = [this.findingsTitle, hasTables && "queries and stages"]
      .filter(Boolean)
      .join(" · ");
    byId("overview-title").textContent = printable(title);
    this.box.hidden = !title;
    this.box.open = Overview.isOpenIn(state);
  }
}
