// The windows over time, on which a range filters the graph.

import { byId, element, freshContext, themeColour } from "./dom.js";
import { TIME_FILTERS } from "./filters.js";
import { amount, clockTime } from "./format.js";
import { showMemory } from "./memory.js";

const TIMELINE_HEIGHT = 38;
const DAY = 864e8;
const PIXELS_PER_TIME = 220;

/** @typedef {{start: number, end: number, value: number, isIn: boolean}} Bar */

/**
 * In order. Several inputs may each have the same window.
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @returns {Bar[]}
 */
function barsOf({ windows }, { byWindow, inRange }) {
  const bars = new Map();
  windows.start.forEach((start, index) => {
    const [end, key] = [windows.end[index], `${start} ${windows.end[index]}`];
    const value = byWindow[index] + (bars.get(key)?.value ?? 0);
    if (end > 0) bars.set(key, { start, end, value, isIn: inRange[index] });
  });
  return [...bars.values()].sort((one, other) => one.start - other.start);
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {import("./controls.js").Update} update
 */
export function showTimeline(profile, selection, update) {
  // Two runs have no time in common.
  const bars = selection.beforeByStack ? [] : barsOf(profile, selection);
  byId("timeline-box").hidden = !bars.length;
  if (!bars.length) return;
  const canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
  const first = bars[0].start;
  const last = bars.reduce((most, each) => Math.max(most, each.end), 0);
  const scale = canvas.clientWidth / (last - first);
  // By rate, since compacted windows are wider than the others.
  const highest = bars.reduce(
    (most, each) => Math.max(most, each.value / (each.end - each.start)),
    0,
  );

  /** @param {(bar: Bar) => boolean} isChosen */
  function draw(isChosen) {
    const context = freshContext(canvas, TIMELINE_HEIGHT);
    const [inside, outside] = [themeColour("user"), themeColour("line")];
    context.strokeStyle = themeColour("warning");
    context.setLineDash([3, 3]);
    for (const bar of bars) {
      const { start, end, value } = bar;
      const height = 1 + (value ? ((TIMELINE_HEIGHT - 1) * value) / (end - start) / highest : 0);
      const width = (end - start) * scale;
      context.fillStyle = isChosen(bar) ? inside : outside;
      const x = (start - first) * scale;
      context.fillRect(x, TIMELINE_HEIGHT - height, width > 3 ? width - 1 : width + 0.3, height);
      if (end > profile.completeUntil)
        context.strokeRect(x + 0.5, 0.5, width - 1, TIMELINE_HEIGHT - 1);
    }
  }

  /** @param {Bar[]} chosen */
  function choose(chosen) {
    const end = chosen.reduce((most, each) => Math.max(most, each.end), 0);
    const [since, until] = chosen.length ? [`${chosen[0].start / 1e6}`, `${end / 1e6}`] : [];
    update({ since, until, last: undefined });
  }

  draw((bar) => bar.isIn);
  showMemory(profile, selection, first, last);
  /** @param {number} time */
  const label = (time) => clockTime(time, profile.zone, last - first > DAY);
  const steps = Math.max(1, Math.floor(canvas.clientWidth / PIXELS_PER_TIME));
  const times = Array.from({ length: steps + 1 }, (_, step) =>
    step ? label(first + ((last - first) * step) / steps) : clockTime(first, profile.zone, true),
  );
  byId("times").replaceChildren(
    ...times.map((text) => element("span", {}, element("span", {}, text))),
  );
  byId("rate").textContent = `Full height: ${amount(highest * 1e6, selection.metric)} a second`;
  const isRanged = selection.applied.some((each) => TIME_FILTERS.includes(each.split("=")[0]));
  const picked = isRanged ? bars.filter((bar) => bar.isIn) : [];
  byId("range").textContent = picked.length
    ? `${label(picked[0].start)} to ${label(picked[picked.length - 1].end)}; click to clear`
    : "Drag to select a time range";

  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Escape: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    const next =
      bars[
        picked.length
          ? bars.indexOf(picked[step < 0 ? 0 : picked.length - 1]) + step
          : step < 0
            ? bars.length - 1
            : 0
      ];
    if (!step) choose([]);
    else if (next)
      choose(bars.filter((bar) => bar === next || (event.shiftKey && picked.includes(bar))));
  };
  canvas.onpointerdown = (down) => {
    canvas.setPointerCapture(down.pointerId);
    /** @param {PointerEvent} event @returns {(bar: Bar) => boolean} */
    const isDraggedOver = (event) => {
      const [from, to] = [down.offsetX, event.offsetX]
        .sort((a, b) => a - b)
        .map((x) => first + x / scale);
      return (bar) =>
        Math.abs(event.offsetX - down.offsetX) > 3 && bar.end > from && bar.start < to;
    };
    canvas.onpointermove = (event) => draw(isDraggedOver(event));
    canvas.onpointerup = (event) => {
      canvas.onpointermove = canvas.onpointerup = null;
      choose(bars.filter(isDraggedOver(event)));
    };
  };
}
