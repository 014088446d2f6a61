// The windows over time, on which a dragged range filters the graph.

import { byId, freshContext, themeColour } from "./dom.js";
import { clockTime } from "./format.js";

const TIMELINE_HEIGHT = 38;
const DAY = 864e8;

/**
 * @param {import("./segment.js").Profile} profile
 * @param {Float64Array} byWindow
 * @param {import("./state.js").State} state
 * @param {(change: import("./state.js").State) => void} update
 */
export function showTimeline({ windows }, byWindow, state, update) {
  const timed = windows.start
    .map((start, index) => ({ start, end: windows.end[index], value: byWindow[index] }))
    .filter((each) => each.end > 0);
  byId("timeline-box").hidden = !timed.length;
  if (!timed.length) return;
  const canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
  const first = timed.reduce((least, each) => Math.min(least, each.start), Infinity);
  const last = timed.reduce((most, each) => Math.max(most, each.end), 0);
  const scale = canvas.clientWidth / (last - first);
  // By rate, since compacted windows are wider than the others.
  const highest = timed.reduce(
    (most, each) => Math.max(most, each.value / (each.end - each.start)),
    0,
  );

  /** @param {number} since @param {number} until */
  function draw(since, until) {
    const context = freshContext(canvas, TIMELINE_HEIGHT);
    const [inside, outside] = [themeColour("user"), themeColour("line")];
    for (const { start, end, value } of timed) {
      const height = 1 + (value ? ((TIMELINE_HEIGHT - 1) * value) / (end - start) / highest : 0);
      const width = (end - start) * scale;
      context.fillStyle = end > since && start < until ? inside : outside;
      const x = (start - first) * scale;
      context.fillRect(x, TIMELINE_HEIGHT - height, width > 3 ? width - 1 : width + 0.3, height);
    }
  }

  const since = Number(state.since ?? -Infinity) * 1e6;
  const until = Number(state.until ?? Infinity) * 1e6;
  draw(since, until);
  /** @param {number} time */
  const label = (time) => clockTime(time, last - first > DAY);
  byId("first-time").textContent = clockTime(first, true);
  byId("last-time").textContent = label(last);
  byId("range").textContent =
    state.since || state.until
      ? `${label(Math.max(first, since))} to ${label(Math.min(last, until))}; click to clear`
      : "Drag to select a time range";

  canvas.onpointerdown = (down) => {
    canvas.setPointerCapture(down.pointerId);
    /** @param {PointerEvent} event */
    const range = (event) =>
      [down.offsetX, event.offsetX].sort((a, b) => a - b).map((x) => first + x / scale);
    canvas.onpointermove = (event) => draw(range(event)[0], range(event)[1]);
    canvas.onpointerup = (event) => {
      canvas.onpointermove = canvas.onpointerup = null;
      const [from, to] = range(event);
      const chosen = timed.filter((each) => each.end > from && each.start < to);
      const isDrag = Math.abs(event.offsetX - down.offsetX) > 3 && chosen.length;
      const start = chosen.reduce((least, each) => Math.min(least, each.start), Infinity);
      const end = chosen.reduce((most, each) => Math.max(most, each.end), 0);
      update({
        since: isDrag ? `${start / 1e6}` : undefined,
        until: isDrag ? `${end / 1e6}` : undefined,
      });
    };
  };
}
