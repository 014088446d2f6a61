// The values of rules/shared.tsv, which Java and Python read too.
import { byId } from "./dom.js";

/** @type {Record<string, string>} */
export const SHARED = Object.fromEntries(JSON.parse(byId("shared").textContent ?? ""));

/** @param {string} name */
export function sharedWords(name) {
  return SHARED[name].split(" ");
}
