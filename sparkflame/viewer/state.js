// What the page shows. It lives in the URL, so that Back and shared links work.

import { sharedWords } from "./shared.js";

/** @typedef {Record<string, string | undefined>} State */

export const NO_ZOOM = { zoom: undefined, lowerZoom: undefined };

// A notebook's frame has no URL of its own.
const hasUrl = location.protocol !== "about:";

/** @param {string} text @param {boolean} areOurs */
function parameters(text, areOurs) {
  const foreign = sharedWords("foreign_parameters");
  return [...new URLSearchParams(text.slice(1))].filter(
    ([name]) => foreign.includes(name) !== areOurs,
  );
}

/** It may follow a ? or a #, and is always written after the #. @returns {State} */
export function stateInUrl() {
  return Object.fromEntries([
    ...parameters(location.search, true),
    ...parameters(location.hash, true),
  ]);
}

/** @param {State} state @param {boolean} isNewEntry */
export function putInUrl(state, isNewEntry) {
  const given = /** @type {string[][]} */ (Object.entries(state).filter(([, value]) => value));
  const url = new URL(location.href);
  url.search = `${new URLSearchParams(parameters(location.search, false))}`;
  url.hash = `${new URLSearchParams(given)}`;
  if (hasUrl && url.href !== location.href)
    history[isNewEntry ? "pushState" : "replaceState"](null, "", url);
}

/**
 * A short name for a frame in a zoom's path, which stays the same when live data grows.
 * @param {string} frame
 */
export function frameKey(frame) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < frame.length; index++) {
    hash = Math.imul(hash ^ frame.charCodeAt(index), 0x01000193);
  }
  return (hash >>> 0).toString(36);
}
