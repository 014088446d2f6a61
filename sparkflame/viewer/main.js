// Loads the profile, from the page itself or from Spark's UI, and wires up the controls.

import { byId, isServed, showMessage } from "./dom.js";
import { download } from "./download.js";
import { NO_FILTERS } from "./filters.js";
import { stepThroughMatches } from "./graphs.js";
import { Live } from "./live.js";
import { Page, VIEWS } from "./page.js";
import { asPlainText } from "./pattern.js";
import { closePickers } from "./pickers.js";
import { fromBase64, readSegment } from "./segment.js";
import { NO_ZOOM, stateInUrl } from "./state.js";

/** @type {Page | undefined} */
let shownPage;

/** @param {import("./segment.js").Profile} profile */
function showProfile(profile) {
  if (shownPage) {
    shownPage.refresh(profile);
  } else {
    shownPage = new Page(profile);
    listen(shownPage);
  }
  performance.mark("sparkflame-painted");
  return shownPage;
}

async function loadEmbedded() {
  try {
    const page = showProfile(
      await readSegment(fromBase64(byId("data").textContent ?? ""), Date.now()),
    );
    page.overview.setFindings(
      JSON.parse(new TextDecoder().decode(fromBase64(byId("found").textContent ?? ""))),
      0,
    );
  } catch (error) {
    showMessage(`The profile cannot be shown: ${error}`);
  }
}

/** @param {Page} page @returns {Record<string, () => void>} */
function keysOf(page) {
  const views = Object.keys(VIEWS).map((view, index) => [
    index + 1,
    () => page.update({ view, ...NO_ZOOM }),
  ]);
  return {
    ...Object.fromEntries(views),
    "/": () => byId("search").focus(),
    "?": () => /** @type {HTMLDialogElement} */ (byId("help")).showModal(),
    a: () => page.update({ all: page.state.all ? undefined : "1" }),
    d: () => download(page, /** @type {HTMLSelectElement} */ (byId("format")).value),
    m: () => {
      const metrics = Object.keys(page.profile.rows.values);
      page.update({
        metric: metrics[(metrics.indexOf(page.selection.metric) + 1) % metrics.length],
      });
    },
    n: () => stepThroughMatches(page, 1),
    N: () => stepThroughMatches(page, -1),
    t: () =>
      page.update(
        { theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark" },
        false,
      ),
  };
}

/** @param {Page} page */
function listen(page) {
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const keys = keysOf(page);
  byId("all").onchange = keys.a;
  byId("download").onclick = keys.d;
  byId("theme").onclick = keys.t;
  byId("help-button").onclick = keys["?"];
  byId("next").onclick = keys.n;
  byId("previous").onclick = keys.N;
  byId("as-text").onclick = () => page.update({ search: asPlainText(search.value) }, false);
  byId("clear").onclick = () => page.update(NO_FILTERS);
  byId("last-minute").onclick = () =>
    page.update({ since: "1min", until: undefined, last: undefined });
  // One search is one step back, however many letters it has.
  search.oninput = () => page.update({ search: search.value }, !page.state.search);
  window.onresize = () => page.render();
  window.onstorage = () => page.render();
  window.onpopstate = () => {
    page.state = stateInUrl();
    page.render();
  };
  document.onpointerdown = (event) =>
    closePickers(/** @type {Element} */ (event.target).closest(".picker"));
  document.onkeydown = (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog, select")) return;
    if (target === search) {
      if (event.key === "Enter") stepThroughMatches(page, event.shiftKey ? -1 : 1);
      if (event.key === "Enter" || event.key === "ArrowDown")
        page.upper.canvas.focus({ preventScroll: true });
      return;
    }
    const graph = target.id === "lower" ? page.lower : page.upper;
    const isButtonPress = event.key === "Enter" && target.matches("button, a, summary");
    if (!isButtonPress && !graph.canvas.hidden && graph.press(event.key)) {
      event.preventDefault();
      graph.canvas.focus({ preventScroll: true });
    } else if (Object.hasOwn(keys, event.key)) {
      event.preventDefault();
      keys[event.key]();
    }
  };
}

byId("spark-ui").hidden = byId("refresh").hidden = !isServed;
if (isServed) {
  const live = new Live(showProfile);
  byId("refresh").onclick = () => live.refresh(true);
  live.refresh(true);
} else {
  loadEmbedded();
}
