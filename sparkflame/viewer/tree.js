// The call tree, in either direction. A node's children are worked out only once they are drawn.

import { END } from "./segment.js";
import { addStack, findInStacks } from "./selection.js";
import { frameKey } from "./state.js";

/**
 * @typedef {object} TreeNode
 * @property {number} frame END for the root of all stacks
 * @property {TreeNode | null} parent
 * @property {number} value
 * @property {number} samples
 * @property {number} before in a comparison, the earlier run's part of the value
 * @property {boolean} hidesFrames whether frames were folded away between it and its parent
 * @property {number[]} stacks the stacks that pass through it
 * @property {number[]} places where each does so in `flat`
 * @property {TreeNode[] | null} children
 */

/** @param {number} frame @param {TreeNode | null} parent @returns {TreeNode} */
function newNode(frame, parent) {
  const sums = { value: 0, samples: 0, before: 0, hidesFrames: false };
  return { frame, parent, ...sums, stacks: [], places: [], children: null };
}

export class Tree {
  /**
   * @param {import("./segment.js").Profile} profile
   * @param {import("./selection.js").Selection} selection
   * @param {1 | -1} step 1 walks towards callees, and -1 towards callers
   * @param {Uint8Array | null} skipped the places that are folded away
   * @param {number} frame the function to start from, or END for whole stacks
   */
  constructor(profile, selection, step, skipped, frame = END) {
    this.profile = profile;
    this.selection = selection;
    this.step = step;
    this.skipped = skipped;
    this.root = newNode(frame, null);
    if (frame === END) {
      selection.byStack.forEach((value, stack) => {
        if (value) this.enter(this.root, stack, profile.starts[step > 0 ? stack : stack + 1] - 1);
      });
    } else {
      const wanted = Uint8Array.from(profile.frames, (_, each) => +(each === frame));
      /** @param {number} stack @param {number} place */
      const enter = (stack, place) => this.enter(this.root, stack, place);
      // Of a recursive function, callees are those of the innermost call, as on the command line.
      findInStacks(profile, selection.byStack, wanted, enter, step > 0 ? -1 : 1);
    }
  }

  /** @param {TreeNode} node @param {number} stack @param {number} place */
  enter(node, stack, place) {
    addStack(this.selection, node, stack);
    node.stacks.push(stack);
    node.places.push(place);
  }

  /** The heaviest first. @param {TreeNode} node */
  childrenOf(node) {
    if (node.children) return node.children;
    const { flat, frames } = this.profile;
    const { skipped, step } = this;
    const { stacks, places } = node;
    /** @type {Map<number, TreeNode>} */
    const byFrame = new Map();
    /** @type {TreeNode | undefined} */
    let child;
    for (let index = 0; index < stacks.length; index++) {
      let place = places[index] + step;
      while (skipped?.[place]) place += step;
      const frame = flat[place];
      if (frame === END) continue;
      // Stacks are sorted, so most belong to the same child as the one before.
      if (child?.frame !== frame) {
        child = byFrame.get(frame) ?? newNode(frame, node);
        byFrame.set(frame, child);
      }
      child.hidesFrames ||= place !== places[index] + step;
      this.enter(child, stacks[index], place);
    }
    node.stacks = [];
    node.places = [];
    node.children = [...byFrame.values()].sort(
      (one, other) => other.value - one.value || (frames[one.frame] < frames[other.frame] ? -1 : 1),
    );
    return node.children;
  }

  /** The path to a node, as the state holds it. @param {TreeNode} node */
  zoomOf(node) {
    return pathTo(node)
      .map((each) => frameKey(this.nameOf(each)))
      .join(".");
  }

  /** @param {string} zoom @returns {TreeNode | undefined} */
  nodeAt(zoom) {
    /** @type {TreeNode | undefined} */
    let node = this.root;
    for (const key of zoom ? zoom.split(".") : []) {
      node = node && this.childrenOf(node).find((child) => frameKey(this.nameOf(child)) === key);
    }
    return node;
  }

  /** A new tree, whose nodes still know their stacks. @param {Float64Array} byStack */
  withStacks(byStack) {
    return new Tree(
      this.profile,
      { ...this.selection, byStack },
      this.step,
      this.skipped,
      this.root.frame,
    );
  }

  /** @param {TreeNode} node */
  nameOf(node) {
    return node.frame === END ? "all" : this.profile.frames[node.frame];
  }
}

/** From below the root down to the node. @param {TreeNode} node @returns {TreeNode[]} */
export function pathTo(node) {
  return node.parent ? [...pathTo(node.parent), node] : [];
}
