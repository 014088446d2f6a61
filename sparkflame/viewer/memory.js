// One process's memory over time, under the timeline and on its scale, with the stages.

import { byId, element, freshContext, themeColour } from "./dom.js";
import { byteText, clockTime, printable } from "./format.js";
import { SHARED } from "./shared.js";

const CHART_HEIGHT = 56;
const STAGES_HEIGHT = 14;
const NARROWEST_NAMED = 50;
const MEMORY_PARTS = { python: "Python", spark: "JVM", generated: "its heap after collection" };

/**
 * @typedef {Record<"application" | "role" | "executor", string> & Record<"start" | "end" | "heap" |
 *   "jvm" | "python" | "total" | "limit" | "enforced", number>} MemoryPoint
 * @typedef {{id: number, start: number, end: number, source?: string, executor?: string,
 *   application?: string}} Span
 */

/**
 * The points of each process that the selection allows, the largest process first.
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @returns {{points: MemoryPoint[], peak: MemoryPoint}[]}
 */
function processesOf({ records }, { labels }) {
  const { memory, sparkflame } = records;
  const columns = Object.entries(memory).filter(([, column]) => Array.isArray(column));
  const tests = labels.filter(([name]) => ["application", "role", "executor"].includes(name));
  const processes = new Map();
  for (let index = 0; index < memory.start.length; index++) {
    const point = Object.fromEntries(columns.map(([name, column]) => [name, column[index]]));
    point.application ??= sparkflame.application;
    if (tests.every(([name, test]) => test(point[name] ?? null))) {
      const key = `${point.application} ${point.role} ${point.executor}`;
      const process = processes.get(key) ?? { points: [], peak: point };
      process.points.push(point);
      if (point.total > process.peak.total) process.peak = point;
      processes.set(key, process);
    }
  }
  return [...processes.values()].sort((one, other) => other.peak.total - one.peak.total);
}

/** @param {MemoryPoint} point */
function figuresOf({ total, jvm, python, heap, limit, enforced }) {
  const parts = `Python ${byteText(python)}, JVM ${byteText(jvm)}, heap ${byteText(heap)}`;
  const bound = limit ? byteText(limit) + (enforced ? "" : ", not enforced") : "not known";
  return `${byteText(total)} (${parts}); limit ${bound}`;
}

/**
 * @param {MemoryPoint[]} points @param {MemoryPoint} peak
 * @param {Span[]} stages @param {Span[]} failures @param {(time: number) => number} xOf
 */
function drawMemory(points, peak, stages, failures, xOf) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("memory"));
  const context = freshContext(canvas, CHART_HEIGHT + STAGES_HEIGHT);
  /** @param {number} bytes */
  const yOf = (bytes) =>
    CHART_HEIGHT - ((CHART_HEIGHT - 2) * bytes) / Math.max(peak.total, peak.limit);
  /** @param {{start: number, end: number}} span @param {number} top @param {number} bottom */
  const fill = ({ start, end }, top, bottom) =>
    context.fillRect(xOf(start), top, Math.max(1, xOf(end) - xOf(start) + 0.3), bottom - top);
  for (const [colour, figure] of /** @type {const} */ ([
    ["python", "total"],
    ["spark", "jvm"],
    ["generated", "heap"],
  ])) {
    context.fillStyle = themeColour(colour);
    for (const point of points) fill(point, yOf(point[figure]), CHART_HEIGHT);
  }
  context.fillStyle = themeColour("warning");
  context.fillRect(0, yOf(peak.limit) - 1, canvas.clientWidth, 1);
  context.fillStyle = themeColour("grew");
  for (const { end } of failures) context.fillRect(xOf(end) - 1, 0, 2, CHART_HEIGHT);
  const [band, text] = [themeColour("line"), themeColour("text")];
  context.font = "10px system-ui, sans-serif";
  for (const { id, start, end } of stages) {
    const width = xOf(end) - xOf(start);
    context.fillStyle = band;
    context.fillRect(xOf(start), CHART_HEIGHT + 1, Math.max(1, width - 1), STAGES_HEIGHT - 1);
    context.fillStyle = text;
    if (width >= NARROWEST_NAMED)
      context.fillText(`stage ${id}`, xOf(start) + 2, CHART_HEIGHT + STAGES_HEIGHT - 3, width - 4);
  }
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {number} first the timeline's start, as `last` is its end
 * @param {number} last
 */
export function showMemory(profile, selection, first, last) {
  const { records, zone } = profile;
  const processes = records.memory ? processesOf(profile, selection) : [];
  const canvas = byId("memory");
  canvas.hidden = !processes.length;
  if (!processes.length) {
    const isOurs = Object.keys(records.coverage?.samplers ?? {}).length > 0;
    byId("memory-text").textContent = isOurs && !records.memory ? SHARED.no_memory : "";
    byId("memory-keys").replaceChildren();
    return;
  }
  const [{ points, peak }] = processes;
  /** @param {string} kind @returns {Span[]} */
  const entries = (kind) =>
    (records[kind]?.entries ?? []).filter(
      (/** @type {Span} */ each) => (each.application ?? peak.application) === peak.application,
    );
  const stages = entries("stages");
  const failures = entries("failures").filter(({ executor }) =>
    peak.role === "driver" ? !executor : executor === peak.executor,
  );
  const scale = canvas.clientWidth / (last - first);
  drawMemory(points, peak, stages, failures, (time) => (time - first) * scale);

  const keys = { ...MEMORY_PARTS, warning: "limit", ...(failures.length && { grew: "failure" }) };
  byId("memory-keys").replaceChildren(
    ...Object.entries(keys).map(([colour, text]) => {
      const key = element("span", { className: "key" }, text);
      key.style.setProperty("--kind", `var(--${colour})`);
      return key;
    }),
  );
  const name = peak.role === "driver" ? "the driver" : `executor ${peak.executor}`;
  const among = processes.length > 1 ? `, the largest of ${processes.length},` : "";
  /** @param {string} text */
  const tell = (text) => {
    byId("memory-text").textContent = printable(`Memory of ${name}${text}`);
  };
  const tellPeak = () => tell(`${among} at its peak: ${figuresOf(peak)}`);
  tellPeak();
  canvas.onpointerleave = tellPeak;
  canvas.onpointermove = ({ offsetX }) => {
    const time = first + offsetX / scale;
    /** @param {{start: number, end: number}} span */
    const holds = ({ start, end }) => start <= time && time <= end;
    const [point, stage] = [points.find(holds), stages.findLast(holds)];
    const during = stage ? `, in stage ${stage.id}${stage.source ? ` (${stage.source})` : ""}` : "";
    tell(` at ${clockTime(time, zone, false)}${during}: ${point ? figuresOf(point) : "not known"}`);
  };
}
