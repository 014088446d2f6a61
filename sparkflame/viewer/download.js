// Saves the selection as folded stacks, as `sparkflame merge` would print them.

import { element } from "./dom.js";

/**
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 */
export function downloadFolded({ frames, flat, starts }, { byStack, beforeByStack, metric }) {
  const names = frames.map((frame) => frame.replaceAll(";", ","));
  const isTime = metric !== "samples" && metric !== "alloc";
  /** @type {string[]} */
  const lines = [];
  const carried = [500, 500];
  byStack.forEach((both, stack) => {
    const sides = beforeByStack ? [beforeByStack[stack], both - beforeByStack[stack]] : [both];
    const values = sides.map((value, side) => {
      const sum = carried[side] + value;
      carried[side] = sum % 1000;
      return isTime ? Math.floor(sum / 1000) : value;
    });
    if (values.some(Boolean)) {
      const path = Array.from(
        flat.subarray(starts[stack], starts[stack + 1] - 1),
        (frame) => names[frame],
      );
      lines.push(`${path.join(";")} ${values.join(" ")}\n`);
    }
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "text/plain" }));
  element("a", { href, download: `${metric}.folded` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
