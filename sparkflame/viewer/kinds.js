// Whose code each frame is, and which frames are folded away by default.

import { byId } from "./dom.js";

export const KINDS = {
  user: "your code",
  python: "Python library",
  generated: "generated",
  spark: "Spark",
  jdk: "JDK, Scala",
  native: "native",
};

/** @param {string[]} frames */
export function classify(frames) {
  /** @type {string[][]} */
  const table = JSON.parse(byId("kinds").textContent ?? "");
  const rules = table.map(([kind, glue, pattern]) => ({ kind, glue, test: new RegExp(pattern) }));
  const matches = frames.map((frame) => rules.find((rule) => rule.test.test(frame)));
  return {
    kinds: matches.map((rule) => rule?.kind ?? "user"),
    glue: Uint8Array.from(matches, (rule) => (rule?.glue ? 1 : 0)),
  };
}

/**
 * Marks the places in `flat` to skip. A run of framework frames that leads to the user's or to
 * generated code shrinks to its last telling frame; below that, only glue goes. Leaves always stay.
 * @param {import("./segment.js").Profile} profile
 * @param {ReturnType<typeof classify>} classes
 */
export function foldedPlaces({ flat, starts }, { kinds, glue }) {
  const stays = Uint8Array.from(kinds, (kind) => +!["spark", "jdk", "python"].includes(kind));
  const skipped = new Uint8Array(flat.length);
  for (let stack = 0; stack + 1 < starts.length; stack++) {
    const leaf = starts[stack + 1] - 2;
    let leadsToCode = stays[flat[leaf]];
    let runIsNamed = 0;
    for (let place = leaf - 1; place >= starts[stack]; place--) {
      const frame = flat[place];
      if (stays[frame]) {
        leadsToCode = 1;
        runIsNamed = 0;
      } else if (glue[frame] || runIsNamed) {
        skipped[place] = 1;
      } else {
        runIsNamed = leadsToCode;
      }
    }
  }
  return skipped;
}
