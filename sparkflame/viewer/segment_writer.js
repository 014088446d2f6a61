// Writes the selected rows as a segment; see docs/format.md. It holds no frame of any other row.

/**
 * Numbers the values in the order in which they are first seen.
 * @param {Iterable<number>} values
 */
function renumbered(values) {
  const used = [...new Set(values)];
  const numbers = new Map(used.map((value, index) => [value, index]));
  return { used, of: (/** @type {number} */ value) => numbers.get(value) };
}

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {number[]} stacks
 * @param {string} caption says what was selected
 */
export function writeSegment(
  { records, frames, flat, starts, rows, labels },
  selection,
  stacks,
  caption,
) {
  const ownStacks = renumbered(stacks);
  const chosen = [...rows.stack.keys()].filter(
    (row) => selection.has(row) && ownStacks.of(rows.stack[row]) !== undefined,
  );
  /** @param {number[]} column */
  const picked = (column) => chosen.map((row) => column[row]);
  const paths = stacks.map((stack) => flat.subarray(starts[stack], starts[stack + 1] - 1));
  const isUsed = new Uint8Array(frames.length);
  for (const path of paths) for (const frame of path) isUsed[frame] = 1;
  const ownFrames = renumbered([...frames.keys()].filter((frame) => isUsed[frame]));
  const entries = paths.map((path, index) => {
    const differs = path.findIndex((frame, depth) => frame !== paths[index - 1]?.[depth]);
    const shared = differs < 0 ? path.length : differs;
    return [shared, ...Array.from(path.subarray(shared), ownFrames.of)];
  });
  const sets = renumbered(picked(rows.labels));
  const columns = Object.entries(labels).map(([name, column]) => [
    name,
    sets.used.map((set) => column[set]),
  ]);
  const coverage = records.coverage ?? {};
  const own = {
    ...records,
    stacks: {
      kind: "stacks",
      frames: ownFrames.used.map((frame) => frames[frame]),
      stacks: entries,
    },
    labels: { kind: "labels", size: sets.used.length, columns: Object.fromEntries(columns) },
    samples: {
      kind: "samples",
      window: picked(rows.window),
      labels: picked(rows.labels).map(sets.of),
      stack: picked(rows.stack).map(ownStacks.of),
      line: picked(rows.line),
      count: picked(rows.count),
      // The other metrics have time in stacks that this one lacks.
      values: { [selection.metric]: picked(rows.values[selection.metric]) },
    },
    coverage: {
      ...coverage,
      kind: "coverage",
      notes: [...(coverage.notes ?? []), `saved from the page as ${caption}`],
    },
  };
  const text = new Blob(Object.values(own).map((record) => `${JSON.stringify(record)}\n`));
  return new Response(text.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}
