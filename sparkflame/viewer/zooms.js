// Finds the places of frames in a tree, as the paths that a zoom holds.

import { stacksWith } from "./selection.js";
import { frameKey } from "./state.js";

const MOST_ZOOMS = 200;
const MOST_NODES_SEARCHED = 20_000;

/** @typedef {import("./tree.js").Tree} Tree */

/**
 * Keeps the lightest first.
 * @param {import("./tree.js").TreeNode[]} nodes @param {import("./tree.js").TreeNode} node
 */
function insertByValue(nodes, node) {
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (nodes[middle].value <= node.value) low = middle + 1;
    else high = middle;
  }
  nodes.splice(low, 0, node);
}

/** The outermost places of these frames, the widest first. @param {Tree} whole @param {Uint8Array} wanted */
export function zoomsTo(whole, wanted) {
  const tree = whole.withStacks(stacksWith(whole.profile, whole.selection.byStack, wanted));
  const open = [tree.root];
  /** @type {string[]} */
  const zooms = [];
  for (
    let searched = 0;
    zooms.length < (searched < MOST_NODES_SEARCHED ? MOST_ZOOMS : 1);
    searched++
  ) {
    const node = open.pop();
    if (!node) break;
    if (node.parent && wanted[node.frame]) {
      zooms.push(tree.zoomOf(node));
    } else if (searched < MOST_NODES_SEARCHED) {
      for (const child of tree.childrenOf(node)) insertByValue(open, child);
    } else {
      // In so wide a tree, going straight down finds at least one.
      open.push(...tree.childrenOf(node).slice(0, 1));
    }
  }
  return { zooms, isWhole: !open.length };
}

/** @param {string[]} part @param {string[]} keys */
function isAmong(part, keys) {
  return keys.reduce((found, key) => found + +(key === part[found]), 0) === part.length;
}

/**
 * That path, with frames folded or unfolded. Else the widest place of its last frame, else none.
 * @param {Tree} tree @param {string} zoom
 */
export function nearestZoom(tree, zoom) {
  if (tree.nodeAt(zoom)) return { zoom, isSame: true };
  const keys = zoom.split(".");
  const wanted = Uint8Array.from(
    tree.profile.frames,
    (frame) => +(frameKey(frame) === keys.at(-1)),
  );
  const { zooms } = zoomsTo(tree, wanted);
  const same = zooms.find(
    (each) => isAmong(keys, each.split(".")) || isAmong(each.split("."), keys),
  );
  return { zoom: same ?? zooms[0] ?? "", isSame: same !== undefined };
}
