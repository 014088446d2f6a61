// The views that are graphs: their trees, their zooms, and the way through a search's matches.

import { byId, showMessage } from "./dom.js";
import { showNeighbours } from "./neighbours.js";
import { Tree } from "./tree.js";
import { nearestZoom, zoomsTo } from "./zooms.js";

/** @typedef {import("./page.js").Page} Page */

/** @param {Page} page @param {string} name @param {1 | -1} step @param {number} [frame] */
function keptTree(page, name, step, frame) {
  const { profile, selection, choice, state } = page;
  return page.keep(
    name,
    [choice, state.all, step, frame],
    () => new Tree(profile, selection, step, state.all ? null : page.skipped, frame),
  );
}

/** @param {Page} page */
function upperTree(page) {
  const { view, profile, state } = page;
  const frame = view === "callers" ? profile.frames.indexOf(state.function ?? "") : undefined;
  return keptTree(page, "upper", view === "flame" ? 1 : -1, frame);
}

/**
 * @param {Page} page
 * @param {import("./flame.js").FlameGraph} graph
 * @param {string} key of its zoom in the state
 * @param {Tree} tree
 */
function showGraph(page, graph, key, tree) {
  const wanted = page.state[key] ?? "";
  const { zoom, isSame } = nearestZoom(tree, wanted);
  if (!isSame) {
    const instead = zoom ? "; this is the same function under other callers" : "";
    page.notify(`The frame that was zoomed to is not shown in this selection${instead}.`);
  }
  // The frame may be back after the next refresh.
  if (zoom !== wanted && !page.isRefreshing) page.save({ [key]: zoom }, false);
  graph.show({ tree, zoom, kinds: page.classes.kinds, matches: page.search.matches });
  return [graph.canvas.id, "inspect"];
}

/** Gives the ids of the parts that it shows. @param {Page} page */
export function showGraphs(page) {
  const { profile, selection, state } = page;
  if (page.view !== "callers") {
    // The graph takes their room, and is laid out by its width.
    byId("callers").hidden = byId("lower").hidden = true;
    return showGraph(page, page.upper, "zoom", upperTree(page));
  }
  const frame = profile.frames.indexOf(state.function ?? "");
  if (frame < 0 || !upperTree(page).root.value) {
    const absent = state.function ? `${state.function} is not in this selection. ` : "";
    return showMessage(
      `${absent}Choose a function: right-click a frame, or click a name under Functions.`,
    );
  }
  const titles = { "upper-title": "Callers", "lower-title": "Callees" };
  for (const [id, text] of Object.entries(titles)) {
    byId(id).textContent = `${text} of ${state.function}`;
    byId(id).hidden = false;
  }
  showNeighbours(profile, selection, frame, -1, page.inspect);
  showNeighbours(profile, selection, frame, 1, page.inspect);
  return [
    ...Object.keys(titles),
    "callers",
    "callees",
    ...showGraph(page, page.lower, "lowerZoom", keptTree(page, "lower", 1, frame)),
    ...showGraph(page, page.upper, "zoom", upperTree(page)),
  ];
}

/** Zooms to the next place that matches, the widest first. @param {Page} page @param {1 | -1} step */
export function stepThroughMatches(page, step) {
  const { matches, isFound, isFolded } = page.search;
  if (!matches || !isFound || page.upper.canvas.hidden) return;
  if (isFolded && !page.state.all) page.update({ all: "1" });
  const { search, all, view, function: chosen, zoom } = page.state;
  const { zooms, isWhole } = page.keep("steps", [page.choice, search, all, view, chosen], () =>
    zoomsTo(upperTree(page), matches),
  );
  const current = zooms.indexOf(zoom ?? "");
  const next = (Math.max(current, step > 0 ? -1 : 0) + step + zooms.length) % zooms.length;
  if (zooms.length) page.update({ zoom: zooms[next] }, current < 0);
  byId("step").textContent = zooms.length
    ? `${next + 1} of ${zooms.length}${isWhole ? "" : " and more"}`
    : "none in this graph";
}
