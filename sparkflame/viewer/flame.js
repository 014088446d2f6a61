// Draws a tree on a canvas, root at the top, and follows the pointer and the keys on it.

import { byId, element, freshContext, themeColour } from "./dom.js";
import { fittedName, tickText, tickUnit } from "./format.js";
import { KINDS } from "./kinds.js";
import { noiseNote, sampleText, UNSAMPLED, WITHIN_NOISE } from "./samples.js";
import { sumText } from "./selection.js";
import { SHARED } from "./shared.js";
import { pathTo } from "./tree.js";

export const ROW = 19;
export const FRAME_FONT = "11px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const PIXELS_PER_TICK = 110;
const NARROWEST = 1;
const MOST_ROWS = 400;
const ANCESTORS_SHOWN = 4;
const CHARACTER = 6.7;

/**
 * @typedef {import("./tree.js").TreeNode} GraphNode
 * @typedef {{node: GraphNode, x: number, width: number}} Box
 * @typedef {{x: number, y: number, width: number, label: string, layers: [string, number][],
 *   node?: GraphNode, title?: string}} Shape a layer is a colour and its opacity
 * @typedef {object} Scene
 * @property {import("./tree.js").Tree} tree
 * @property {string} zoom the path to the frame that fills the width
 * @property {string[]} kinds by frame
 * @property {Uint8Array | null} matches by frame
 */

export class FlameGraph {
  /** The footer describes this one, while it shows. @type {FlameGraph | null} */
  static lastUsed = null;

  /**
   * @param {HTMLElement} canvas
   * @param {(zoom: string) => void} onZoom
   * @param {(frame: string) => void} onInspect
   */
  constructor(canvas, onZoom, onInspect) {
    this.canvas = /** @type {HTMLCanvasElement} */ (canvas);
    this.scale = byId(`${canvas.id}-scale`);
    this.onZoom = onZoom;
    this.onInspect = onInspect;
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {Box[][]} */
    this.rows = [];
    /** @type {GraphNode | null} */
    this.cursor = null;
    canvas.onfocus = () => {
      FlameGraph.lastUsed = this;
    };
    canvas.onclick = (event) => this.zoomTo(this.nodeAt(event));
    canvas.oncontextmenu = (event) => !this.inspect(this.nodeAt(event));
    canvas.onmousemove = (event) => this.hover(event);
    canvas.onmouseleave = () => {
      byId("tooltip").hidden = true;
    };
  }

  /** @param {Scene} scene */
  show(scene) {
    const { tree } = scene;
    const zoomed = tree.nodeAt(scene.zoom) ?? tree.root;
    const staysZoomed = this.scene?.zoom === scene.zoom && this.cursor;
    const cursor = staysZoomed && tree.nodeAt(this.scene?.tree.zoomOf(staysZoomed) ?? "");
    this.scene = scene;
    this.canvas.hidden = false;
    const width = this.canvas.clientWidth;
    const above = [tree.root, ...pathTo(zoomed).slice(-ANCESTORS_SHOWN - 1)];
    this.rows = above.map((node) => [{ node, x: 0, width }]);
    this.firstZoomedRow = above.length - 1;
    while (this.rows.length < MOST_ROWS) {
      const row = this.rows[this.rows.length - 1].flatMap((box) => boxesBelow(tree, box));
      if (!row.length) break;
      this.rows.push(row);
    }
    this.zoomed = zoomed;
    this.showScale(zoomed, width);
    const isDrawn = cursor && this.rows.some((row) => row.some((box) => box.node === cursor));
    this.moveCursor(isDrawn ? cursor : zoomed);
  }

  /** A comparison has none, since its widths are of both runs. @param {GraphNode} zoomed @param {number} width */
  showScale({ value }, width) {
    const { metric, beforeByStack } = /** @type {Scene} */ (this.scene).tree.selection;
    const least = (value * PIXELS_PER_TICK) / width;
    const [size] = tickUnit(least, metric);
    const power = size * 10 ** Math.floor(Math.log10(least / size));
    const step = power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
    const count = beforeByStack ? 0 : Math.floor((value - least / 2) / step) + 1;
    const ticks = Array.from({ length: count }, (_, index) => {
      const tick = element("span", {}, index ? tickText(index * step, metric) : "0");
      tick.style.left = `${(100 * index * step) / value}%`;
      return tick;
    });
    this.scale.replaceChildren(...ticks);
  }

  /** The stacks that pass through the frame that fills the width. */
  zoomedStacks() {
    const { tree, zoom } = /** @type {Scene} */ (this.scene);
    return tree.withStacks(tree.selection.byStack).nodeAt(zoom)?.stacks ?? [];
  }

  /** @returns {Shape[]} */
  shapes() {
    const { tree, kinds, matches } = /** @type {Scene} */ (this.scene);
    const names = [...Object.keys(KINDS), "marker", "match", "grew", "shrank"];
    const colours = Object.fromEntries(names.map((name) => [name, themeColour(name)]));
    const isComparison = Boolean(tree.selection.beforeByStack);
    return this.rows.flatMap((row, depth) =>
      row.map(({ node, x, width }) => {
        const opacity = depth < (this.firstZoomedRow ?? 0) ? 0.5 : 1;
        const kind = isComparison ? "marker" : (kinds[node.frame] ?? "marker");
        /** @type {Shape["layers"]} */
        const layers = [[matches?.[node.frame] ? colours.match : colours[kind], opacity]];
        if (
          isComparison &&
          !matches?.[node.frame] &&
          node.frame >= 0 &&
          noiseNote(tree.profile, tree.selection, node.frame) !== WITHIN_NOISE
        ) {
          const change = (node.value - 2 * node.before) / node.value;
          layers.push([
            change > 0 ? colours.grew : colours.shrank,
            opacity * Math.min(1, 2 * Math.abs(change)),
          ]);
        }
        const room = Math.floor((width - 6) / CHARACTER);
        const mark = node.hidesFrames && room > 12 ? "⋯ " : "";
        const label = room > 2 ? mark + fittedName(tree.nameOf(node), room - mark.length) : "";
        return { node, x, y: depth * ROW, width: Math.max(width - 1, 0.6), layers, label };
      }),
    );
  }

  draw() {
    const context = freshContext(this.canvas, this.rows.length * ROW);
    const shapes = this.shapes();
    paint(context, shapes);
    const chosen = shapes.find(({ node }) => node === this.cursor && node.parent);
    context.strokeStyle = themeColour("text");
    if (chosen) context.strokeRect(chosen.x + 0.5, chosen.y + 0.5, chosen.width - 1, ROW - 2);
  }

  /** @param {MouseEvent} event */
  nodeAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor(offsetY / ROW)] ?? [];
    return row.find((box) => box.x <= offsetX && offsetX < box.x + box.width)?.node;
  }

  /** @param {GraphNode} node */
  describe(node) {
    const { tree } = /** @type {Scene} */ (this.scene);
    return [tree.nameOf(node), sumText(tree.selection, node, tree.selection.total)];
  }

  /** How sure its figures are. @param {GraphNode} node */
  certainty(node) {
    const { tree } = /** @type {Scene} */ (this.scene);
    if (tree.nameOf(node) === UNSAMPLED) return [SHARED.unsampled];
    if (tree.selection.beforeByStack)
      return [noiseNote(tree.profile, tree.selection, node.frame)].filter(Boolean);
    return tree.selection.samplesByStack ? [sampleText(node.samples)] : [];
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const node = this.nodeAt(event);
    const tooltip = byId("tooltip");
    tooltip.hidden = !node;
    if (node) {
      const folded = node.hidesFrames ? ["⋯ framework frames before it are folded"] : [];
      tooltip.textContent = [...this.describe(node), ...this.certainty(node), ...folded].join("\n");
      tooltip.style.left = "0";
      const room = innerWidth - tooltip.offsetWidth - 24;
      tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, room))}px`;
      // Clear of the frame's row, and of the next one, which shows what it calls.
      const top = event.clientY - (event.offsetY % ROW);
      const fitsAbove = top - 4 >= tooltip.offsetHeight;
      tooltip.style.top = `${fitsAbove ? top - 4 - tooltip.offsetHeight : top + 2 * ROW}px`;
    }
  }

  /** @param {GraphNode | null | undefined} node */
  moveCursor(node) {
    if (node) {
      this.cursor = node;
      this.draw();
      const { lastUsed } = FlameGraph;
      if (lastUsed && lastUsed !== this && !lastUsed.canvas.hidden) return;
      byId("detail").textContent = this.describe(node).reverse().join("  ");
      byId("inspect").hidden = node.frame < 0;
      byId("inspect").onclick = () => this.inspect(node);
    }
  }

  /** @param {GraphNode | null | undefined} node */
  zoomTo(node) {
    const tree = this.scene?.tree;
    byId("tooltip").hidden = true;
    if (node && tree) this.onZoom(tree.zoomOf(node));
  }

  /** @param {GraphNode | null | undefined} node */
  inspect(node) {
    if (!node || node.frame < 0 || !this.scene) return false;
    this.onInspect(this.scene.tree.nameOf(node));
    return true;
  }

  /** Tells whether the key was one of its own. @param {string} key */
  press(key) {
    const depth = this.rows.findIndex((row) => row.some((box) => box.node === this.cursor));
    const row = this.rows[depth] ?? [];
    const index = row.findIndex((box) => box.node === this.cursor);
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ArrowUp: () =>
        this.moveCursor(this.rows[depth - 1]?.findLast((box) => box.x <= row[index].x)?.node),
      ArrowDown: () =>
        this.moveCursor(this.rows[depth + 1]?.find((box) => box.x >= row[index].x)?.node),
      ArrowLeft: () => this.moveCursor(row[index - 1]?.node),
      ArrowRight: () => this.moveCursor(row[index + 1]?.node),
      Enter: () => this.zoomTo(this.cursor),
      Escape: () => this.onZoom(""),
      c: () => this.inspect(this.cursor),
    };
    actions[key]?.();
    if (key.startsWith("Arrow")) this.scrollToCursor();
    return key in actions;
  }

  scrollToCursor() {
    const depth = this.rows.findIndex((row) => row.some((box) => box.node === this.cursor));
    const y = this.canvas.getBoundingClientRect().top + depth * ROW;
    scrollBy(0, Math.min(0, y - innerHeight / 4) + Math.max(0, y + 4 * ROW - innerHeight));
  }
}

/** @param {CanvasRenderingContext2D} context @param {Shape[]} shapes */
export function paint(context, shapes) {
  const text = themeColour("text");
  context.font = FRAME_FONT;
  context.textBaseline = "middle";
  for (const { x, y, width, layers, label } of shapes) {
    for (const [colour, opacity] of layers) {
      context.globalAlpha = opacity;
      context.fillStyle = colour;
      context.fillRect(x, y, width, ROW - 1);
    }
    context.globalAlpha = 1;
    context.fillStyle = text;
    if (label) context.fillText(label, x + 3, y + ROW / 2, width - 4);
  }
}

/** @param {import("./tree.js").Tree} tree @param {Box} box */
function boxesBelow(tree, box) {
  const boxes = [];
  let x = box.x;
  for (const node of tree.childrenOf(box.node)) {
    const width = (box.width * node.value) / box.node.value;
    if (width < NARROWEST) break;
    boxes.push({ node, x, width });
    x += width;
  }
  return boxes;
}
