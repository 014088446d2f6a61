// Reads the one segment that holds the page's profile; see docs/format.md.

import { printable } from "./format.js";

/**
 * @typedef {object} Profile
 * @property {Record<string, any>} records by kind
 * @property {string[]} frames
 * @property {Int32Array} flat every stack's frames, root first, with END before and after each
 * @property {Int32Array} starts where each stack begins in `flat`, and one more for the end
 * @property {Record<string, (string | number | null)[]>} labels
 * @property {number} labelSets
 * @property {{start: number[], end: number[]}} windows
 * @property {{window: number[], labels: number[], stack: number[], line: number[],
 *   count: number[], values: Record<string, number[]>}} rows
 * @property {number} now when it was read; like the next two, in microseconds since the epoch
 * @property {number} takenAt the moment of its newest data, or 0 if that is unknown
 * @property {number} completeUntil windows that end later may still grow
 * @property {string | undefined} zone the time zone of Spark's own pages
 */

export const END = -1;

/** @param {BodyInit} gzipped @param {number} nowMillis @returns {Promise<Profile>} */
export async function readSegment(gzipped, nowMillis) {
  const body = /** @type {ReadableStream} */ (new Response(gzipped).body);
  const text = await new Response(body.pipeThrough(new DecompressionStream("gzip"))).text();
  /** @type {Record<string, any>} */
  const records = {};
  for (const line of text.split("\n").filter(Boolean)) {
    const record = JSON.parse(line);
    records[record.kind] = record;
  }
  const stacks = flatten(records.stacks.stacks);
  records.stacks.stacks = null;
  const { application, final, zone, window } = records.sparkflame;
  const { columns, size } = records.labels;
  if (application) columns.application ??= Array(size).fill(application);
  const takenAt = records.runs?.entries.at(-1).end ?? 0;
  const newest = records.windows.start.reduce(
    (/** @type {number} */ a, /** @type {number} */ b) => Math.max(a, b),
    0,
  );
  return {
    now: nowMillis * 1000,
    takenAt,
    completeUntil: final === false ? takenAt - (takenAt % window) || newest : Infinity,
    zone: knownZone(zone),
    records,
    frames: records.stacks.frames.map(printable),
    ...stacks,
    labels: columns,
    labelSets: size,
    windows: records.windows,
    rows: records.samples,
  };
}

/** Java writes a bare offset as GMT+08:00. @param {string | undefined} zone */
function knownZone(zone) {
  try {
    const timeZone = zone?.replace(/^GMT(?=[+-])/, "");
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/** @param {number[][]} entries each the depth shared with the stack before, then new frames */
function flatten(entries) {
  const starts = new Int32Array(entries.length + 1);
  starts[0] = 1;
  entries.forEach((entry, stack) => {
    starts[stack + 1] = starts[stack] + entry[0] + entry.length;
  });
  const flat = new Int32Array(starts[entries.length]);
  flat[0] = END;
  entries.forEach((entry, stack) => {
    const shared = entry[0];
    if (shared) flat.copyWithin(starts[stack], starts[stack - 1], starts[stack - 1] + shared);
    let position = starts[stack] + shared;
    for (let index = 1; index < entry.length; index++) flat[position++] = entry[index];
    flat[position] = END;
  });
  return { flat, starts };
}

/** @param {string} text */
export function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}
