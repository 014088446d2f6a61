// Draws a tree on a canvas, root at the top, and follows the pointer and the keys on it.

import { byId, freshContext, themeColour } from "./dom.js";
import { amount, fittedName, percent } from "./format.js";
import { KINDS } from "./kinds.js";
import { sampleText, UNSAMPLED } from "./samples.js";
import { SHARED } from "./shared.js";
import { frameKey } from "./state.js";
import { pathTo } from "./tree.js";

const ROW = 19;
const NARROWEST = 1;
const MOST_ROWS = 400;
const ANCESTORS_SHOWN = 4;
const CHARACTER = 6.7;

/**
 * @typedef {import("./tree.js").TreeNode} GraphNode
 * @typedef {{node: GraphNode, x: number, width: number}} Box
 * @typedef {object} Scene
 * @property {import("./tree.js").Tree} tree
 * @property {string} zoom the path to the frame that fills the width
 * @property {string[]} kinds by frame
 * @property {Uint8Array | null} matches by frame
 */

export class FlameGraph {
  /**
   * @param {HTMLElement} canvas
   * @param {(zoom: string) => void} onZoom
   * @param {(frame: string) => void} onInspect
   */
  constructor(canvas, onZoom, onInspect) {
    this.canvas = /** @type {HTMLCanvasElement} */ (canvas);
    this.onZoom = onZoom;
    this.onInspect = onInspect;
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {Box[][]} */
    this.rows = [];
    /** @type {GraphNode | null} */
    this.cursor = null;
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
    let zoomed = tree.root;
    for (const key of scene.zoom.split(".")) {
      const next = tree.childrenOf(zoomed).find((child) => frameKey(tree.nameOf(child)) === key);
      if (!next) break;
      zoomed = next;
    }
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
    this.moveCursor(zoomed);
  }

  draw() {
    const { tree, kinds, matches } = /** @type {Scene} */ (this.scene);
    const context = freshContext(this.canvas, this.rows.length * ROW);
    const names = [...Object.keys(KINDS), "marker", "match", "text", "grew", "shrank"];
    const colours = Object.fromEntries(names.map((name) => [name, themeColour(name)]));
    const isComparison = Boolean(tree.selection.beforeByStack);
    context.font = "11px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
    context.textBaseline = "middle";
    context.strokeStyle = colours.text;
    this.rows.forEach((row, depth) => {
      const y = depth * ROW;
      const opacity = depth < (this.firstZoomedRow ?? 0) ? 0.5 : 1;
      for (const { node, x, width } of row) {
        const inner = Math.max(width - 1, 0.6);
        const kind = isComparison ? "marker" : (kinds[node.frame] ?? "marker");
        context.globalAlpha = opacity;
        context.fillStyle = matches?.[node.frame] ? colours.match : colours[kind];
        context.fillRect(x, y, inner, ROW - 1);
        if (isComparison && !matches?.[node.frame]) {
          const change = (node.value - 2 * node.before) / node.value;
          context.globalAlpha = opacity * Math.min(1, 2 * Math.abs(change));
          context.fillStyle = change > 0 ? colours.grew : colours.shrank;
          context.fillRect(x, y, inner, ROW - 1);
        }
        context.globalAlpha = 1;
        const room = Math.floor((width - 6) / CHARACTER);
        if (room > 2) {
          const mark = node.hidesFrames && room > 12 ? "⋯ " : "";
          context.fillStyle = colours.text;
          context.fillText(
            mark + fittedName(tree.nameOf(node), room - mark.length),
            x + 3,
            y + ROW / 2,
            width - 5,
          );
        }
        if (node === this.cursor && node.parent)
          context.strokeRect(x + 0.5, y + 0.5, inner - 1, ROW - 2);
      }
    });
  }

  /** @param {MouseEvent} event */
  nodeAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor(offsetY / ROW)] ?? [];
    return row.find((box) => box.x <= offsetX && offsetX < box.x + box.width)?.node;
  }

  /** @param {GraphNode} node */
  describe(node) {
    const { tree } = /** @type {Scene} */ (this.scene);
    const { metric, total, beforeByStack } = tree.selection;
    const name = tree.nameOf(node);
    if (beforeByStack) {
      const after = node.value - node.before;
      const change = node.before ? percent(after - node.before, node.before) : "new";
      const sign = node.before && after >= node.before ? "+" : "";
      return [name, `${amount(node.before, metric)} → ${amount(after, metric)} (${sign}${change})`];
    }
    return [name, `${amount(node.value, metric)} (${percent(node.value, total)})`];
  }

  /** How sure its figures are. @param {GraphNode} node */
  certainty(node) {
    const { tree } = /** @type {Scene} */ (this.scene);
    if (tree.nameOf(node) === UNSAMPLED) return [SHARED.unsampled];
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
      tooltip.style.top = `${Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight)}px`;
    }
  }

  /** @param {GraphNode | null | undefined} node */
  moveCursor(node) {
    if (node) {
      this.cursor = node;
      byId("detail").textContent = this.describe(node).reverse().join("  ");
      this.draw();
    }
  }

  /** @param {GraphNode | null | undefined} node */
  zoomTo(node) {
    const tree = this.scene?.tree;
    byId("tooltip").hidden = true;
    if (node && tree) {
      const keys = pathTo(node).map((each) => frameKey(tree.nameOf(each)));
      this.onZoom(keys.join("."));
    }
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
    return key in actions;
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
