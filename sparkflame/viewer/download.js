// Saves what is shown: the filtered and zoomed stacks, or a picture of them.

import { element } from "./dom.js";
import { graphAsPng, graphAsSvg } from "./picture.js";
import { writeSegment } from "./segment_writer.js";

/** Below this, whole milliseconds would lose most stacks. */
const SHORTEST_IN_MILLIS = 100_000;

/**
 * As `sparkflame merge` would print them. The unit is in the file's name, where readers look for it.
 * @param {import("./segment.js").Profile} profile
 * @param {import("./selection.js").Selection} selection
 * @param {number[]} stacks
 * @returns {[Blob, string]}
 */
function asFolded({ frames, flat, starts }, { byStack, beforeByStack, metric }, stacks) {
  const names = frames.map((frame) => frame.replaceAll(";", ","));
  const total = stacks.reduce((sum, stack) => sum + byStack[stack], 0);
  const unit =
    { samples: "", alloc: "bytes.", memory: "bytes." }[metric] ??
    (total < SHORTEST_IN_MILLIS ? "us." : "ms.");
  /** @type {string[]} */
  const lines = [];
  const carried = [500, 500];
  for (const stack of stacks) {
    const both = byStack[stack];
    const sides = beforeByStack ? [beforeByStack[stack], both - beforeByStack[stack]] : [both];
    const values = sides.map((value, side) => {
      const sum = carried[side] + value;
      carried[side] = sum % 1000;
      return unit === "ms." ? Math.floor(sum / 1000) : value;
    });
    if (values.some(Boolean)) {
      const path = Array.from(
        flat.subarray(starts[stack], starts[stack + 1] - 1),
        (frame) => names[frame],
      );
      lines.push(`${path.join(";")} ${values.join(" ")}\n`);
    }
  }
  return [new Blob(lines, { type: "text/plain" }), `${unit}folded`];
}

/**
 * @param {import("./page.js").Page} page
 * @param {string} format
 * @returns {Promise<[Blob, string]>} the content, and the end of its name
 */
async function contentOf(page, format) {
  const { profile, selection } = page;
  const graphs = [page.upper, page.lower].filter((graph) => !graph.canvas.hidden);
  if (!selection.total) throw new Error("nothing is selected");
  if (format === "svg" || format === "png") {
    if (!graphs.length) throw new Error("this view has no graph");
    const draw = format === "svg" ? graphAsSvg : graphAsPng;
    return [await draw(graphs, page.caption()), format];
  }
  const ofGraphs = graphs.map((graph) => new Set(graph.zoomedStacks()));
  const stacks = [...selection.byStack.keys()].filter(
    (stack) => selection.byStack[stack] && ofGraphs.every((own) => own.has(stack)),
  );
  if (!stacks.length) throw new Error("no stack is in both zooms");
  if (format === "folded") return asFolded(profile, selection, stacks);
  if (selection.beforeByStack) throw new Error("a segment holds one profile, and not a comparison");
  return [await writeSegment(profile, selection, stacks, page.caption()), "jsonl.gz"];
}

/** @param {import("./page.js").Page} page @param {string} format */
export async function download(page, format) {
  try {
    const [content, ending] = await contentOf(page, format);
    const href = URL.createObjectURL(content);
    element("a", { href, download: `sparkflame-${page.selection.metric}.${ending}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    page.notify(`Nothing was downloaded: ${/** @type {Error} */ (error).message}.`);
  }
}
