// Loads the profile, from the page itself or from the live driver, and wires up the controls.

import { byId } from "./dom.js";
import { downloadFolded } from "./download.js";
import { NO_FILTERS, NO_ZOOM, Page, showMessage, VIEWS } from "./page.js";
import { fromBase64, readSegment } from "./segment.js";
import { stateInUrl } from "./state.js";

const embedded = document.getElementById("data");

async function fetchLive() {
  const response = await fetch("api/segment");
  if (!response.ok) throw new Error(`the driver answered ${response.status}`);
  return response.arrayBuffer();
}

async function load() {
  try {
    const bytes = embedded ? fromBase64(embedded.textContent ?? "") : await fetchLive();
    const page = new Page(await readSegment(bytes));
    listen(page);
    page.render();
    performance.mark("sparkflame-painted");
  } catch (error) {
    showMessage(`The profile cannot be shown: ${error}`);
  }
}

/** Handlers are assigned, not added, so that a refresh replaces them. @param {Page} page */
function listen(page) {
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const metrics = Object.keys(page.profile.rows.values);
  /** @type {Record<string, () => void>} */
  const keys = {
    "/": () => search.focus(),
    "?": () => /** @type {HTMLDialogElement} */ (byId("help")).showModal(),
    a: () => page.update({ all: page.state.all ? undefined : "1", ...NO_ZOOM }),
    d: () => downloadFolded(page.profile, page.selection),
    m: () =>
      page.update({
        metric: metrics[(metrics.indexOf(page.selection.metric) + 1) % metrics.length],
      }),
    t: () =>
      page.update(
        { theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark" },
        false,
      ),
  };
  Object.keys(VIEWS).forEach((view, index) => {
    keys[index + 1] = () => page.update({ view, ...NO_ZOOM });
  });
  byId("all").onchange = keys.a;
  byId("download").onclick = keys.d;
  byId("theme").onclick = keys.t;
  byId("help-button").onclick = keys["?"];
  byId("clear").onclick = () => page.update(NO_FILTERS);
  // One search is one step back, however many letters it has.
  search.oninput = () => page.update({ search: search.value }, !page.state.search);
  window.onresize = () => page.render();
  window.onpopstate = () => {
    page.state = stateInUrl();
    page.render();
  };
  document.onkeydown = (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog, select")) return;
    if (target === search) {
      if (event.key === "Enter") search.blur();
      return;
    }
    const graph = target.id === "lower" ? page.lower : page.upper;
    const isButtonPress = event.key === "Enter" && target.matches("button, a");
    if (!isButtonPress && !graph.canvas.hidden && graph.press(event.key)) {
      event.preventDefault();
      graph.canvas.focus({ preventScroll: true });
    } else if (Object.hasOwn(keys, event.key)) {
      event.preventDefault();
      keys[event.key]();
    }
  };
}

byId("spark-ui").hidden = byId("refresh").hidden = Boolean(embedded);
byId("refresh").onclick = load;
load();
